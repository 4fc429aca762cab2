// One level, of modules or of supermodules: its map and its traits.

const { mark, noun } = level;
const modules = rowsOf(level.modules);
const traits = level.traits?.list ?? [];
const titleOf = (module) => module.name || module.hubs;
const part = (id) => byId(mark === "M" ? id : `super-${id}`);

const steps = (values, colour, text) => values.map((value) => [colour(value), text(value)]);
const effectScale = (trait) =>
  steps(hasLevels(trait) ? [0, 0.4, 0.8] : [-0.8, -0.4, 0, 0.4, 0.8], (value) => effectColour(trait, value), String);
// The keyboard reaches the same pages through the list, without a stop at every mark.
const plotLink = (href, ...children) => svg("a", { href, tabindex: -1 }, children);
const narrow = matchMedia("(max-width: 820px)");

/** The ways to colour the map: a name, each module's colour, and the legend's entries. */
function mapColourings() {
  const share = (name, key) => {
    const colour = (value) => tint("#5fb0dc", 0.1 + 0.9 * value);
    return { name, of: (module) => colour(module[key]), entries: steps([0, 0.5, 1], colour, percent) };
  };
  const family = ({ supermodule }) =>
    supermodule ? tint(palette[(supermodule - 1) % palette.length], 0.7) : "#dde2e7";
  const repeats = modules.some((module) => module.supermodule > palette.length)
    ? `; the colours repeat after ${palette.length} supermodules` : "";
  const byTrait = (trait) => ({
    name: trait.name,
    of: ({ module }) => effectColour(trait, trait.effect[module - 1]),
    entries: effectScale(trait),
  });
  return [
    modules.some((module) => module.supermodule) &&
      { name: "supermodule", of: family, entries: [["#dde2e7", `in no supermodule${repeats}`]] },
    level.modules.stability && share("stability", "stability"),
    share("variance explained", "variance_explained"),
    ...traits.map(byTrait),
  ].filter(Boolean);
}

function showMap(colouring) {
  const { x, y, radius, source, target, correlation } = level.map;
  const span = (values) => [
    Math.min(...values.map((value, at) => value - radius[at])),
    Math.max(...values.map((value, at) => value + radius[at])),
  ];
  const [[left, right], [top, bottom]] = [span(x), span(y)];
  const zoom = Math.min(1100 / (right - left), Math.min(580, 140 * Math.sqrt(x.length)) / (bottom - top));
  const place = (at) => [560 + (x[at] - (left + right) / 2) * zoom, 10 + (y[at] - top) * zoom];
  const lines = source.map((from, at) => svg("path", {
    d: `M${place(from)}L${place(target[at])}`, stroke: signed(correlation[at]), opacity: 0.4,
  }));
  const discs = modules.slice(0, x.length).map((module, at) => {
    const [[cx, cy], r] = [place(at), radius[at] * zoom];
    const hub = cut(module.hubs.split(", ")[0], Math.floor(r / 3.6));
    const family = module.supermodule ? `, in supermodule ${module.supermodule}` : "";
    const size = { "font-size": Math.min(14, Math.max(8, r * 0.8)) };
    return plotLink(`#${mark}${module.module}`,
      svg("circle", { cx, cy, r, fill: colouring.of(module), stroke: "#6b7680", "stroke-width": 0.6 }),
      r > 6 && label(cx, cy - (r > 26 ? 7 : 0), (r > 17 ? mark : "") + module.module, "middle", 0, size),
      r > 26 && label(cx, cy + 9, hub, "middle", 0, { "font-size": 10, "font-style": "italic" }),
      tip(`${mark}${module.module}: ${module.size} features${family}\n${titleOf(module)}`));
  });
  const plot = picture(1120, (bottom - top) * zoom + 20, "Map of the modules", lines, discs);
  fill(part("map-plot"), plot, legend(colouring.entries));
}

function showTraits() {
  const { rows, columns } = level.traits;
  const longest = Math.min(24, Math.max(...columns.map((column) => traits[column].name.length)));
  const [left, top, high] = [narrow.matches ? 135 : 230, 22 + 5.6 * longest, 21];
  const wide = narrow.matches ? 30 : Math.min(70, 830 / columns.length);
  const width = narrow.matches ? left + wide * columns.length + 4 * longest : 1130;
  const cell = (row, column, x, y) => {
    const trait = traits[column];
    const [effect, fdr] = [trait.effect[row], trait.fdr[row]];
    const style = { "font-size": 9.5, fill: Math.abs(effect) > 0.55 ? "white" : "black" };
    return plotLink(`#${mark}${row + 1}/${column}`,
      svg("rect", { x, y, width: wide - 1, height: high - 1, fill: effectColour(trait, effect) }),
      fdr <= FDR && label(x + wide / 2, y + high / 2, effect.toFixed(2).replace("0.", "."), "middle", 0, style),
      tip(`${mark}${row + 1} and ${trait.name}: ${effectText(trait, row + 1)}, ` +
        `FDR ${probability(fdr)}, n = ${trait.n[row]}`));
  };
  const line = (row, at) => {
    const y = top + at * high;
    return [
      label(0, y + high / 2, `${mark}${row + 1}`, "start", 0, { "font-weight": 600 }),
      label(44, y + high / 2, cut(`(${modules[row].size}) ${titleOf(modules[row])}`, narrow.matches ? 14 : 28), "start", 0,
        { fill: "#56626e", "font-size": 11 }),
      columns.map((column, across) => cell(row, column, left + across * wide, y)),
    ];
  };
  const heading = (column, at) =>
    label(left + (at + 0.4) * wide, top - 7, cut(traits[column].name, 24), "start", -55);
  const plot = picture(width, top + rows.length * high, "Modules against traits", columns.map(heading), rows.map(line));
  // On a phone it keeps its size and scrolls in its frame, as shrinking would make it unreadable.
  if (narrow.matches) plot.querySelector("svg").style.width = `${width}px`;
  const shown = columns.map((column) => traits[column]);
  const scales = [["r:", shown.find((trait) => !hasLevels(trait))], ["eta:", shown.find(hasLevels)]];
  fill(part("trait-plot"), plot, legend(scales.flatMap(([name, trait]) => (trait ? [["", name], ...effectScale(trait)] : []))));
}

function showGroups({ levels, rows, means }) {
  const [left, top, high] = [300, 22 + 5.6 * Math.min(24, Math.max(...levels.map((name) => name.length))), 17];
  const [wide, colour] = [Math.min(60, 780 / levels.length), (mean) => diverging(mean / 3)];
  const line = (row, at) => plotLink(`#${mark}${row + 1}`,
    label(0, top + (at + 0.5) * high, cut(`${mark}${row + 1} ${titleOf(modules[row])}`, 38), "start"),
    means[at].map((mean, across) =>
      svg("rect", { x: left + across * wide, y: top + at * high, width: wide - 1, height: high - 1, fill: colour(mean) },
        tip(`${levels[across]}: ${mean}`))));
  const heading = (name, at) => label(left + (at + 0.4) * wide, top - 7, cut(name, 24), "start", -55);
  const plot = picture(1130, top + rows.length * high, "Mean scores by group", levels.map(heading), rows.map(line));
  if (narrow.matches) plot.querySelector("svg").style.width = "1130px";
  fill(part("group-plot"), plot, legend([["", "mean score (SD):"], ...steps([-3, -1.5, 0, 1.5, 3], colour, String)]));
}

if (level.groups) showGroups(level.groups);
if (traits.length) {
  showTraits();
  narrow.addEventListener("change", showTraits);
}
if (part("map")) {
  const colourings = mapColourings();
  const names = colourings.map((colouring) => colouring.name);
  fill(part("map-controls"), menu("Colour by", names, 0, (index) => showMap(colourings[index])));
  showMap(colourings[0]);
}
