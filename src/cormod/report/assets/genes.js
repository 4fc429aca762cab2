// What is known of a single feature. The last level holds it for both.

const nameOf = (feature) => feature.name || feature.feature;
const finest = data.levels.length ? rowsOf(data.levels.at(-1).features) : [];
const finestById = new Map(finest.map((feature, row) => [feature.feature, { row, aliases: data.genes.aliases[row] }]));
const details = (feature) => finestById.get(feature.feature);
const profileOf = (feature) => data.genes.profiles?.[details(feature)?.row];

/** The other ends of a feature's strongest edges, each with its correlation r. */
function neighboursOf(feature) {
  const pairs = data.genes.neighbours[details(feature)?.row] ?? [];
  return range(pairs.length / 2).map((at) => ({ ...finest[pairs[2 * at]], r: pairs[2 * at + 1] / 100 }));
}

function neighbourList(feature) {
  const items = neighboursOf(feature).map((other, at) => {
    const home = data.levels.at(-1).mark + other.module;
    return [at ? ", " : "", `${nameOf(other)} (r = ${other.r.toFixed(2)}`,
      other.module > 0 && [", ", html("a", { href: `#${home}` }, home)], ")"];
  });
  return items.length > 0 && ["Closest neighbours: ", items, "."];
}
