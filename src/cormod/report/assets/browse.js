// The list of modules, its search, and links such as #M3.

const browsing = { query: "", trait: undefined, open: modules[0] };

const holds = (text) => browsing.query !== "" && text.toLowerCase().includes(browsing.query);
const matches = (feature) => holds(feature.feature) || holds(feature.name) || holds(feature.about);

/** Why a module answers the search, and how well; undefined if it does not. */
function answer(module) {
  if ([`${mark.toLowerCase()}${module.module}`, `${module.module}`].includes(browsing.query)) return { rank: 0, text: titleOf(module) };
  const found = module.members.filter(matches);
  const exact = found.some((f) => [f.feature, f.name].some((text) => text.toLowerCase() === browsing.query));
  const texts = [...module.sets.map((hit) => hit.set).filter(holds), ...found.map(nameOf)];
  return texts.length ? { rank: exact ? 1 : 2, text: texts.slice(0, 8).join(", ") } : undefined;
}

function entry({ module, text }) {
  const trait = browsing.trait ?? traits[rankedTraits(module)[0]];
  const tracks = trait && (browsing.trait || trait.fdr[module.module - 1] <= FDR);
  const tags = [
    module.caution && "may be technical",
    tracks && `${trait.name} ${effectText(trait, module.module)}`,
  ].filter(Boolean);
  const href = `#${mark}${module.module}` + (browsing.trait ? `/${traits.indexOf(trait)}` : "");
  return html("a", { href, "data-module": module.module, class: module === browsing.open ? "open" : "" },
    html("b", {}, `${mark}${module.module}`), ` · ${count(module.size)} features`,
    html("small", {}, text), tags.length > 0 && html("small", {}, tags.join(" · ")));
}

function showList() {
  const { query, trait } = browsing;
  const order = ({ module }) => (trait ? trait.p[module.module - 1] : module.module);
  const found = modules
    .map((module) => ({ module, ...(query ? answer(module) : { rank: 0, text: titleOf(module) }) }))
    .filter(({ text }) => text !== undefined)
    .sort((a, b) => a.rank - b.rank || order(a) - order(b));
  const outside = features.filter((feature) => feature.module === 0 && matches(feature)).slice(0, 10);
  fill(part("module-list"),
    found.map(entry),
    outside.map((feature) => note(`${nameOf(feature)} is in no ${noun}: ${feature.reason}.`)),
    found.length + outside.length === 0 && note("Nothing matches."),
    features.length < level.totals.features &&
      note(`This page holds ${count(features.length)} of the ${count(level.totals.features)} features, ` +
        `and ${count(modules.length)} of the ${count(level.totals.modules)} ${noun}s; modules.tsv has all.`));
  return found[0]?.module;
}

function open(module, trait) {
  browsing.open = module;
  for (const item of part("module-list").querySelectorAll("a")) {
    item.classList.toggle("open", +item.dataset.module === module.module);
  }
  showModule(module, matches, trait);
}

function follow(hash) {
  const [, number, trait] = hash.match(`^#${mark}(\\d+)(?:/(\\d+))?$`) ?? [];
  if (!modules[number - 1]) return;
  open(modules[number - 1], traits[trait] ? +trait : undefined);
  part("module-list").querySelector(".open")?.scrollIntoView({ block: "nearest" });
  part("modules").scrollIntoView();
}

if (modules.length) {
  part("search").oninput = (event) => {
    browsing.query = event.target.value.trim().toLowerCase();
    open(showList() ?? browsing.open);
  };
  if (traits.length) {
    const names = ["size", ...traits.map((trait) => trait.name)];
    fill(part("list-controls"), menu("Sort by", names, 0, (index) => {
      browsing.trait = traits[index - 1];
      open(showList() ?? browsing.open, index ? index - 1 : undefined);
    }));
  }
  addEventListener("hashchange", () => follow(location.hash));
  // A link to the module that the address already names fires no hashchange.
  addEventListener("click", (event) => {
    if (event.target.closest("a")?.getAttribute("href") === location.hash) follow(location.hash);
  });
  open(showList());
  follow(location.hash);
}
