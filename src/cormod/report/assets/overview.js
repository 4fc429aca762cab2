// The plots of the whole result: the networks and the samples.

const samples = rowsOf(data.samples);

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
  const nulls = curves.some((curve) => curve.null) && note("Dashes: the same search on null tables, which are made to have no modules.");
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
  const embedded = () => scatter(...data.places.map((name) => ({ label: name, values: data.samples[name] })));
  const remoteness = () => scatter(
    { label: "samples, in the order of the input", values: range(samples.length) },
    { label: "outlier score", values: data.samples.outlier_score },
  );
  const partial = samples.length < data.allSamples &&
    note(`The plots show ${count(samples.length)} of the ${count(data.allSamples)} samples.`);
  byId("sample-plots").replaceChildren(
    html("div", {}, components, legend(entries)),
    html("div", {}, data.places ? data.places[0] !== "pc1" && embedded() : remoteness(), partial),
  );
}

byId("choice-plots")?.prepend(...data.selection.map(selectionPlot));
showSamples();
const sampleTraits = (data.levels[0]?.traits?.list ?? []).filter((trait) => trait.label === trait.name);
if (sampleTraits.length) {
  const names = ["nothing", ...sampleTraits.map((trait) => trait.name)];
  fill(byId("sample-controls"), menu("Colour by", names, 0, (index) => showSamples(sampleTraits[index - 1])));
}
