// The plots of the whole result: the choice of network, the samples, the map and the traits.

const samples = rowsOf(data.samples);
const modules = rowsOf(data.modules);

function selectionPlot(panel) {
  const { curves, chosen } = panel;
  const colour = (index) => palette[index % palette.length];
  const bound = (curve, side) => curve.y.map((y, at) => y === null ? y : y + side * curve.se[at]);
  const heights = curves.flatMap((c) => (c.null ? [c.y, c.null] : [bound(c, 1), bound(c, -1)]));
  const plot = chart(
    { label: panel.x_label, values: curves.flatMap((curve) => curve.x), log: panel.log },
    { label: panel.y_label, values: heights.flat() },
    (x, y) => {
      const drawCurve = (curve, index) => {
        const stroke = colour(index);
        const points = (values) =>
          known(values.map((value, at) => (value === null ? null : [x(curve.x[at]), y(value)])));
        const line = (values, style) =>
          svg("polyline", { points: points(values).join(" "), fill: "none", stroke, ...style });
        const band = () => [...points(bound(curve, 1)), ...points(bound(curve, -1)).reverse()];
        return [
          curve.null
            ? line(curve.null, { "stroke-dasharray": "5 4" })
            : svg("polygon", { points: band().join(" "), fill: stroke, opacity: 0.2 }),
          points(curve.null ?? []).map((place) => dot(...place, stroke, "null", 1.5)),
          line(curve.y, { "stroke-width": 1.8 }),
          points(curve.y).map((place) => dot(...place, stroke, curve.name, 4)),
        ];
      };
      const marks = chosen.filter((point) => point[1] !== null);
      return [curves.flatMap(drawCurve), marks.map(([across, up]) => ring(x(across), y(up)))];
    },
  );
  const entries = curves.map((curve, index) => [colour(index), curve.name]);
  const nulls = curves.some((curve) => curve.null) && note("Dashes: the same search on null data, which have no modules.");
  return html("div", {}, plot, legend(entries), nulls);
}

/** A colour for each sample, and the legend's entries. */
function sampleColours(trait) {
  if (!trait) return [() => palette[0], []];
  const [low, high] = [Math.min(...known(trait.values)), Math.max(...known(trait.values))];
  const colour = trait.levels.length
    ? (value) => palette[value % palette.length]
    : (value) => tint("#08306b", 0.15 + (0.85 * (value - low)) / (high - low || 1));
  const entries = trait.levels.length
    ? trait.levels.map((level, index) => [colour(index), cut(level, 24)])
    : [low, high].map((value) => [colour(value), String(+value.toPrecision(4))]);
  const of = (row) => (trait.values[row] === null ? "#e3d9c6" : colour(trait.values[row]));
  return [of, entries.length <= palette.length ? entries : []];
}

function showSamples(trait) {
  const [colour, entries] = sampleColours(trait);
  const flagged = (sample) => sample.outlier || sample.duplicate_of;
  const named = samples.filter(flagged).sort((a, b) => b.outlier_score - a.outlier_score).slice(0, 6);
  const scatter = (across, up) =>
    chart(across, up, (x, y) =>
      samples.map((sample, row) => {
        const [cx, cy] = [x(across.values[row]), y(up.values[row])];
        const copy = sample.duplicate_of ? `, a likely duplicate of ${sample.duplicate_of}` : "";
        const [shift, anchor] = cx > 380 ? [-10, "end"] : [10, "start"];
        return [
          dot(cx, cy, colour(row), sample.sample + copy),
          flagged(sample) && ring(cx, cy, 6),
          named.includes(sample) && label(cx + shift, cy, cut(sample.sample, 22), anchor),
        ];
      }));
  const components = scatter(
    { label: "PC1", values: data.samples.pc1 },
    { label: "PC2", values: data.samples.pc2 },
  );
  const remoteness = scatter(
    { label: "samples, in the order of the input", values: range(samples.length) },
    { label: "outlier score", values: data.samples.outlier_score },
  );
  const partial = samples.length < data.totals.samples &&
    note(`The plots show ${count(samples.length)} of the ${count(data.totals.samples)} samples.`);
  byId("sample-plots").replaceChildren(
    html("div", {}, components, legend(entries)),
    html("div", {}, remoteness, partial),
  );
}

/** The ways to colour the map: a name, each module's colour, and the legend's entries. */
function mapColourings() {
  const steps = (values, colour, text) => values.map((value) => [colour(value), text(value)]);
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
    entries: steps(hasLevels(trait) ? [0, 0.4, 0.8] : [-0.8, -0.4, 0, 0.4, 0.8],
      (value) => effectColour(trait, value), String),
  });
  return [
    modules.some((module) => module.supermodule) &&
      { name: "supermodule", of: family, entries: [["#dde2e7", `in no supermodule${repeats}`]] },
    data.modules.stability && share("stability", "stability"),
    share("variance explained", "variance_explained"),
    ...traits.map(byTrait),
  ].filter(Boolean);
}

function showMap(colouring) {
  const { x, y, radius, source, target, correlation } = data.map;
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
    return svg("a", { href: `#M${module.module}` },
      svg("circle", { cx, cy, r, fill: colouring.of(module), stroke: "#6b7680", "stroke-width": 0.6 }),
      r > 6 && label(cx, cy - (r > 26 ? 7 : 0), (r > 17 ? "M" : "") + module.module, "middle", 0, size),
      r > 26 && label(cx, cy + 9, hub, "middle", 0, { "font-size": 10, "font-style": "italic" }),
      tip(`M${module.module}: ${module.size} features${family}\n${module.hubs}`));
  });
  const plot = picture(1120, (bottom - top) * zoom + 20, "Map of the modules", lines, discs);
  fill(byId("map-plot"), plot, legend(colouring.entries));
}

function showTraits() {
  const { rows, columns } = data.traits;
  const longest = Math.min(24, Math.max(...columns.map((column) => traits[column].name.length)));
  const [left, top, high] = [230, 22 + 5.6 * longest, 21];
  const wide = Math.min(70, 830 / columns.length);
  const cell = (row, column, x, y) => {
    const trait = traits[column];
    const [effect, fdr] = [trait.effect[row], trait.fdr[row]];
    const style = { "font-size": 9.5, fill: Math.abs(effect) > 0.55 ? "white" : "black" };
    return svg("a", { href: `#M${row + 1}/${column}` },
      svg("rect", { x, y, width: wide - 1, height: high - 1, fill: effectColour(trait, effect) }),
      fdr <= FDR && label(x + wide / 2, y + high / 2, effect.toFixed(2).replace("0.", "."), "middle", 0, style),
      tip(`M${row + 1} and ${trait.name}: ${effectText(trait, row + 1)}, ` +
        `FDR ${probability(fdr)}, n = ${trait.n[row]}`));
  };
  const line = (row, at) => {
    const y = top + at * high;
    return [
      label(0, y + high / 2, `M${row + 1}`, "start", 0, { "font-weight": 600 }),
      label(44, y + high / 2, cut(`(${modules[row].size}) ${modules[row].hubs}`, 24), "start", 0,
        { fill: "#56626e", "font-size": 11 }),
      columns.map((column, across) => cell(row, column, left + across * wide, y)),
    ];
  };
  const heading = (column, at) =>
    label(left + (at + 0.4) * wide, top - 7, cut(traits[column].name, 24), "start", -55);
  fill(byId("trait-plot"),
    picture(1130, top + rows.length * high, "Modules against traits", columns.map(heading), rows.map(line)));
}

byId("choice-plots")?.prepend(...data.selection.map(selectionPlot));
showSamples();
if (traits.length) {
  const names = ["nothing", ...traits.map((trait) => trait.name)];
  fill(byId("sample-controls"), menu("Colour by", names, 0, (index) => showSamples(traits[index - 1])));
  showTraits();
}
if (modules.length) {
  const colourings = mapColourings();
  const names = colourings.map((colouring) => colouring.name);
  fill(byId("map-controls"), menu("Colour by", names, 0, (index) => showMap(colourings[index])));
  showMap(colourings[0]);
}
