// What a search means: some features by any of their ids, or else a phrase.

const search = { query: "", found: new Set(), exact: false, missing: [] };
const holds = (text) => search.query !== "" && text.toLowerCase().includes(search.query);
const matches = (feature) => search.found.has(feature);
const idsOf = (feature) => [feature.feature, feature.name, ...(details(feature)?.aliases.split("\t") ?? [])];

let index; // Made at the first search, so that a large page opens sooner.
function called(id) {
  if (!index) {
    index = new Map();
    for (const feature of features) {
      for (const key of new Set(idsOf(feature).filter(Boolean).map((text) => text.toLowerCase()))) {
        if (!index.get(key)?.push(feature)) index.set(key, [feature]);
      }
    }
  }
  return index.get(id.toLowerCase()) ?? [];
}

const namesHeld = (module) => [...new Set([module.name ?? "", ...module.sets.map((hit) => hit.set)])].filter(holds);

function searchFor(text) {
  search.query = text.trim().toLowerCase();
  const terms = [...new Set(text.split(/[\s,;]+/).filter(Boolean))];
  const whole = called(search.query);
  const partly = whole.length ? [] : features.filter((feature) => [...idsOf(feature), feature.about].some(holds));
  // "T cell activation" is a phrase if the page holds it, although T is a gene.
  const phrase = partly.length > 0 || modules.some((module) => namesHeld(module).length);
  const listed = whole.length || phrase ? whole : terms.flatMap(called);
  search.exact = listed.length > 0;
  search.found = new Set(search.exact ? listed : partly);
  search.missing = search.exact && !whole.length ? terms.filter((term) => !called(term).length) : [];
}

/** Why a module answers the search, and how well; undefined if it does not. */
function answer(module) {
  if ([`${mark.toLowerCase()}${module.module}`, `${module.module}`].includes(search.query)) {
    return { rank: 0, hits: 0, text: titleOf(module) };
  }
  const found = module.members.filter(matches);
  const texts = [...namesHeld(module), ...found.map(nameOf)];
  const hits = search.exact ? found.length : 0;
  const rank = hits ? 1 : holds(module.name ?? "") ? 2 : 3;
  return texts.length ? { rank, hits, text: texts.slice(0, 8).join(", ") } : undefined;
}
