// Elements, scales and charts. Data enters the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { palette, positive: POSITIVE, negative: NEGATIVE } = data.colours;
const GREY = "#8a949e";
const FOUND = "#b34700";
const FDR = 0.05;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}
const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const fill = (element, ...children) => element.replaceChildren(html("div", {}, children));
const tip = (text) => svg("title", {}, text);
const note = (...text) => html("p", { class: "quiet" }, text);
const range = (count) => Array.from({ length: count }, (_, index) => index);
const cut = (text, most) => (text.length > most ? text.slice(0, most - 1) + "…" : text);
const count = (number) => number.toLocaleString("en");
const percent = (share) => `${Math.round(100 * share)}%`;
const probability = (p) => (p === 0 ? "<1e-300" : p < 1e-3 ? p.toExponential(0) : p.toPrecision(2));
const signed = (value) => (value < 0 ? NEGATIVE : POSITIVE);
const decode = (text, index) => (text.charCodeAt(index) - 94) / 31;
const known = (values) => values.filter((value) => value !== null);
const rowsOf = (table) =>
  range(Object.values(table)[0].length).map((row) =>
    Object.fromEntries(Object.entries(table).map(([name, column]) => [name, column[row]])),
  );

function tint(colour, share) {
  const channel = (at) => 247 + (parseInt(colour.slice(at, at + 2), 16) - 247) * Math.min(1, share);
  return `rgb(${[1, 3, 5].map((at) => Math.round(channel(at)))})`;
}
const diverging = (value) => tint(signed(value), Math.abs(value));
const hasLevels = (trait) => trait.test.startsWith("anova");
const effectColour = (trait, effect) =>
  hasLevels(trait) ? tint("#6a3d9a", effect) : diverging(1.15 * effect);
const effectText = (trait, module) =>
  `${hasLevels(trait) ? "eta" : "r"} = ${trait.effect[module - 1].toFixed(2)}`;

function picture(width, height, name, ...children) {
  const plot = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": name }, children);
  return saveable(plot, name);
}

function label(x, y, text, anchor = "middle", turn = 0, style = {}) {
  const place = { x, y, dy: "0.35em", "text-anchor": anchor, transform: `rotate(${turn} ${x} ${y})` };
  return svg("text", { ...place, ...style }, text);
}

function legend(entries) {
  const entry = ([colour, text]) => {
    const dot = colour && html("i");
    if (dot) dot.style.background = colour;
    return html("span", {}, dot, text);
  };
  return html("div", { class: "legend" }, entries.map(entry));
}

function menu(text, names, chosen, onChange) {
  const options = names.map((name) => html("option", {}, name));
  const select = html("select", { onchange: () => onChange(select.selectedIndex) }, options);
  select.selectedIndex = chosen;
  return html("label", {}, text + " ", select);
}

function table(headings, rows, attributes = () => ({})) {
  const line = (tag, cells, extra) => html("tr", extra, cells.map((cell) => html(tag, {}, cell)));
  const body = rows.map((cells, index) => line("td", cells, attributes(index)));
  return html("div", { class: "scroll" }, html("table", {}, line("th", headings, {}), body));
}

/** A function from values to pixels, with `ticks` as [value, text] pairs. */
function scale({ values, log, levels }, from, to) {
  const along = log ? Math.log10 : (value) => value;
  const points = known(values).map(along);
  let [low, high] = points.length ? [Math.min(...points), Math.max(...points)] : [0, 1];
  const margin = 0.06 * (high - low || Math.abs(high) || 1);
  [low, high] = levels?.length ? [-0.5, levels.length - 0.5] : [low - margin, high + margin];
  const place = (value) => from + ((along(value) - low) / (high - low)) * (to - from);
  const rough = (high - low) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const marks = log
    ? range(36).map((index) => [1, 2, 5][index % 3] * 10 ** (Math.floor(low) + Math.floor(index / 3)))
    : range(8).map((index) => (Math.ceil(low / step) + index) * step);
  place.ticks = levels?.length
    ? levels.map((level, index) => [index, cut(level, 16)])
    : marks
        .filter((mark) => along(mark) >= low && along(mark) <= high)
        .map((mark) => [mark, String(+mark.toPrecision(8))]);
  return place;
}

/** Axes around the marks that `draw(x, y)` returns. Each axis is {label, values, log, levels}. */
function chart(across, up, draw, width = 540) {
  const levels = across.levels ?? [];
  const longest = Math.min(16, Math.max(0, ...levels.map((level) => level.length)));
  const turned = levels.length * longest * 7.5 > width - 70;
  const [left, right, top, bottom] = [58, width - 10, 10, 260];
  const height = bottom + 44 + (turned ? longest * 5.5 : 0);
  const [x, y] = [scale(across, left, right), scale(up, bottom, top)];
  const small = levels.length > 25 ? { "font-size": 8 } : {};
  return picture(
    width, height, `${up.label} against ${across.label}`,
    y.ticks.map(([value, text]) => [
      svg("path", { d: `M${left} ${y(value)}H${right}`, stroke: "#eaedf0" }),
      label(left - 6, y(value), text, "end"),
    ]),
    x.ticks.map(([value, text]) =>
      label(x(value), bottom + 12, text, turned ? "end" : "middle", turned ? -55 : 0, small)),
    svg("path", { d: `M${left} ${top}V${bottom}H${right}`, stroke: GREY, fill: "none" }),
    label((left + right) / 2, height - 10, cut(across.label, 60)),
    label(9, (top + bottom) / 2, cut(up.label, 40), "middle", -90),
    draw(x, y),
  );
}

const dot = (cx, cy, colour, text, r = data.places ? 1.6 : 3.5) =>
  svg("circle", { cx, cy, r, fill: colour, "fill-opacity": 0.75 }, tip(text));
const ring = (cx, cy, r = 8) =>
  svg("circle", { cx, cy, r, fill: "none", stroke: "black", "stroke-width": 1.5 });
