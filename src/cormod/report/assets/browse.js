// The list of modules, its search, and links such as #M3.

const browsing = { trait: undefined, open: modules[0] };
const sortedBy = () => browsing.trait && traits.indexOf(browsing.trait);
const address = ({ module }, trait) => `#${mark}${module}` + (trait === undefined ? "" : `/${trait}`);

function entry({ module, text }) {
  const trait = browsing.trait ?? traits[rankedTraits(module)[0]];
  const tracks = trait && (browsing.trait || trait.fdr[module.module - 1] <= FDR);
  const tags = [
    module.caution && "may be technical",
    tracks && `${trait.name} ${effectText(trait, module.module)}`,
  ].filter(Boolean);
  const href = address(module, sortedBy());
  return html("a", { href, "data-module": module.module },
    html("b", {}, `${mark}${module.module}`), ` · ${count(module.size)} features`,
    unstable(module) && html("span", { class: "flag" }, "low stability"),
    html("small", {}, text), tags.length > 0 && html("small", {}, tags.join(" · ")));
}

function showList() {
  const [{ query, missing }, { trait }] = [search, browsing];
  const order = ({ module }) => (trait ? trait.p[module.module - 1] : module.module);
  const found = modules
    .map((module) => ({ module, ...(query ? answer(module) : { rank: 0, text: titleOf(module) }) }))
    .filter(({ text }) => text !== undefined)
    .sort((a, b) => a.rank - b.rank || b.hits - a.hits || order(a) - order(b));
  const outside = features.filter((feature) => feature.module === 0 && matches(feature));
  fill(part("module-list"),
    missing.length > 0 && note(`Not found: ${missing.join(", ")}.`),
    found.map(entry),
    outside.slice(0, 10).map((feature) =>
      note(`${nameOf(feature)} is in no ${noun}: ${feature.reason}. `,
        feature.supermodule > 0 && ["See ", html("a", { href: `#S${feature.supermodule}` }, `S${feature.supermodule}`), ". "],
        neighbourList(feature))),
    outside.length > 10 && note(`${count(outside.length - 10)} more are in no ${noun}.`),
    found.length + outside.length + missing.length === 0 && note("Nothing matches."),
    features.length < level.totals.features &&
      note(`This page holds ${count(features.length)} of the ${count(level.totals.features)} features, ` +
        `and ${count(modules.length)} of the ${count(level.totals.modules)} ${noun}s; modules.tsv has all.`));
  return found[0]?.module;
}

const items = () => [...part("module-list").querySelectorAll("a[data-module]")];

/** The list is one tab stop, and the arrow keys move within it. */
function step(event) {
  const all = items();
  const at = all.indexOf(event.target);
  const next = all[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: all.length - 1 }[event.key]];
  if (at < 0 || !next) return;
  event.preventDefault();
  choose(modules[next.dataset.module - 1], sortedBy());
  next.focus();
}

function open(module, trait) {
  browsing.open = module;
  const all = items();
  const current = all.find((item) => +item.dataset.module === module.module);
  for (const item of all) {
    item.classList.toggle("open", item === current);
    item.tabIndex = item === (current ?? all[0]) ? 0 : -1;
  }
  showModule(module, trait, (chosen) => choose(module, chosen));
}

/** Opens a module without a link. The address follows, but typing must not fill the history. */
function choose(module, trait) {
  open(module, trait);
  const hash = address(module, trait);
  if (hash !== location.hash) history.replaceState(null, "", hash);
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
    searchFor(event.target.value);
    choose(showList() ?? browsing.open, sortedBy());
  };
  if (traits.length) {
    const names = ["size", ...traits.map((trait) => trait.name)];
    fill(part("list-controls"), menu("Sort by", names, 0, (index) => {
      browsing.trait = traits[index - 1];
      choose(showList() ?? browsing.open, sortedBy());
    }));
  }
  part("module-list").onkeydown = step;
  addEventListener("hashchange", () => follow(location.hash));
  // A link to the module that the address already names fires no hashchange.
  addEventListener("click", (event) => {
    if (event.target.closest("a")?.getAttribute("href") === location.hash) follow(location.hash);
  });
  open(showList());
  follow(location.hash);
}
