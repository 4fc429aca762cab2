// One module's page.

const features = rowsOf(level.features).map((feature, row) => ({ ...feature, row }));
const enriched = level.enrichment ? rowsOf(level.enrichment) : [];
const link = (module, text = `${mark}${module}`) => html("a", { href: `#${mark}${module}` }, text);
const links = (list) => list.map((module, at) => [at ? ", " : "", link(module)]);

for (const module of modules) Object.assign(module, level.pages[module.module - 1], { members: [], sets: [] });
for (const feature of features) modules[feature.module - 1]?.members.push(feature);
for (const hit of enriched) modules[hit.module - 1].sets.push(hit);

/** The positions of the traits, the one that a module tracks best first. */
const rankedTraits = ({ module }) =>
  range(traits.length).sort((a, b) => traits[a].p[module - 1] - traits[b].p[module - 1]);

const LOW_STABILITY = 0.3;
const FEW_SAMPLES = 40;
const unstable = (module) => (module.stability ?? 1) < LOW_STABILITY;

function stabilityWarning(module) {
  const advice = data.allSamples < FEW_SAMPLES
    ? `With only ${data.allSamples} samples that is expected, even of a real module.`
    : "Treat its list of members as tentative.";
  return unstable(module) && html("p", { class: "warning" },
    `Low stability: this ${noun} seldom returns when half of the samples are analysed. ${advice}`);
}

function facts(module) {
  const fact = (value, text) => html("div", {}, html("b", {}, value), text);
  return html("div", { class: "facts" },
    fact(count(module.size), module.negative ? `features, ${module.negative} of them opposite` : "features"),
    fact(percent(module.variance_explained), "of their variation is in the summary profile (eigengene)"),
    "stability" in module && fact(module.stability.toFixed(2), "stability with half of the samples"),
    "fdr" in module && fact(probability(module.fdr), `false discovery rate (FDR) against chance (p ${probability(module.p)})`));
}

function relatives(module) {
  const siblings = modules.filter((other) =>
    module.supermodule && other.supermodule === module.supermodule && other !== module);
  const finer = data.levels.at(-1).modules;
  const inside = mark === "S" ? finer.module.filter((_, at) => finer.supermodule?.[at] === module.module) : [];
  const guests = features.filter((feature) => feature.second_module === module.module);
  return [
    module.supermodule > 0 && note(
      "In ", html("a", { href: `#S${module.supermodule}` }, `supermodule ${module.supermodule}`),
      siblings.length > 0 && [", with ", links(siblings.map((other) => other.module))], "."),
    inside.length > 0 && note("Modules with their largest part in it: ", inside.map((number, at) =>
      [at ? ", " : "", html("a", { href: `#M${number}` }, `M${number}`)]), "."),
    module.submodules > 0 && note(
      `It holds ${module.submodules} submodule${module.submodules > 1 ? "s" : ""}: members that ` +
      "have more in common than the module explains. The table marks them."),
    guests.length > 0 && note(
      `It is the second module of ${count(guests.length)} feature${guests.length > 1 ? "s" : ""} from elsewhere: `,
      guests.slice(0, 12).map((guest, at) => [at ? ", " : "", link(guest.module, nameOf(guest))]),
      guests.length > 12 ? ", …" : "."),
  ];
}

/** The few searched members that the plots and the notes have room for. */
const sought = (module) => module.members.filter(matches).slice(0, 8);
const emphasis = (member) => (matches(member) ? { class: "found", fill: FOUND, "font-weight": 700 } : {});

function soughtSection(module) {
  const [shown, all] = [sought(module), module.members.filter(matches).length];
  return all > 0 && html("div", { class: "sought" },
    shown.map((member) => html("p", {}, html("b", {}, nameOf(member)), member.name && ` (${member.feature})`,
      ` is member ${count(module.members.indexOf(member) + 1)} of ${count(module.size)}, ` +
        `with a membership of ${member.membership.toFixed(2)}. `, neighbourList(member))),
    !data.genes.profiles && !data.places && note("To stay small, this page holds only the profiles of the leading hubs."),
    all > shown.length && note(`The table marks ${count(all - shown.length)} more.`));
}

function memberTable(module) {
  const some = (key) => module.members.some((member) => member[key]);
  const ranks = new Map(module.members.map((member, at) => [member, at + 1]));
  const columns = [
    ["rank", (member) => ranks.get(member)],
    some("name") && ["name", (member) => html("b", {}, member.name)],
    ["feature", (member) => member.feature],
    ["membership", (member) => member.membership.toFixed(2)],
    ["degree", (member) => member.degree],
    some("submodule") && ["submodule", (member) => member.submodule || ""],
    some("second_module") && ["second module", (member) => member.second_module > 0 && link(member.second_module)],
    some("about") && ["description", (member) => member.about],
  ].filter(Boolean);
  const shown = module.members.filter((member, at) => at < 1000 || matches(member)).slice(0, 2000);
  const rows = shown.map((member) => columns.map(([, cell]) => cell(member)));
  return [
    html("h3", {}, "Members, hubs first"),
    html("div", { class: "controls" },
      some("name") && listButtons(mark + module.module, "names", [...new Set(module.members.map(nameOf))]),
      listButtons(mark + module.module, "ids", module.members.map((member) => member.feature)),
      module.members.length < module.size && `These lists hold only the first ${count(module.members.length)}.`),
    table(columns.map(([name]) => name), rows, (at) => (matches(shown[at]) ? { class: "found" } : {})),
    shown.length < module.size && note(`${count(shown.length)} of the ${count(module.size)} are shown; ${mark === "S" ? "supermodules/" : ""}modules.tsv has all.`),
  ];
}

/** The hubs' ring and edges, joined by the searched members and their neighbours in the module. */
function networkOf(module) {
  const order = [...module.ring];
  const edges = module.source.map((source, at) => [source, module.target[at], module.correlation[at]]);
  const searched = sought(module);
  for (const member of searched) {
    const rank = module.members.indexOf(member);
    if (!order.includes(rank)) order.push(rank);
    for (const [at, { feature, r }] of neighboursOf(member).entries()) {
      const other = module.members.findIndex((each) => each.feature === feature);
      // More newcomers than this would crowd the ring.
      if (other >= 0 && !order.includes(other) && at < 8 / searched.length) order.push(other);
      const drawn = edges.some(([a, b]) => (a === rank && b === other) || (a === other && b === rank));
      if (order.includes(other) && !drawn) edges.push([rank, other, r]);
    }
  }
  return { order, edges };
}

function networkPlot(module) {
  const { order, edges } = networkOf(module);
  const angle = (rank) => (360 * order.indexOf(rank)) / order.length;
  const place = (rank, distance) =>
    [Math.cos, Math.sin].map((wave) => 230 + distance * wave((angle(rank) * Math.PI) / 180));
  const chords = edges.map(([source, target, strength]) => {
    const [from, to] = [place(source, 115), place(target, 115)];
    const bend = from.map((value, axis) => 230 + 0.3 * (value + to[axis] - 460));
    return svg("path", {
      d: `M${from}Q${bend} ${to}`, fill: "none", stroke: signed(strength), opacity: 0.45,
      "stroke-width": 0.5 + 1.6 * strength ** 2,
    }, tip(`r = ${strength}`));
  });
  const nodes = order.filter((rank) => module.members[rank]).map((rank) => {
    const member = module.members[rank];
    const left = angle(rank) > 90 && angle(rank) < 270;
    const weight = { "font-weight": rank < 5 ? 700 : 400, "font-size": nameOf(member).length > 13 ? 9.5 : 12 };
    return [
      dot(...place(rank, 115), signed(member.membership), nameOf(member), 3 + 5 * member.membership ** 2),
      label(...place(rank, 127), cut(nameOf(member), 18), left ? "end" : "start", angle(rank) + 180 * left,
        { ...weight, ...emphasis(member) }),
      matches(member) && ring(...place(rank, 115), 10),
    ];
  });
  return picture(460, 460, `Network of ${mark}${module.module}`, chords, nodes);
}

function profilePlot(module, trait) {
  const { eigengene, profile, members } = module;
  const key = (row) => (trait ? (trait.values[row] ?? Infinity) : 0);
  const order = range(samples.length);
  if (!data.inTime) order.sort((a, b) => key(a) - key(b) || eigengene[a] - eigengene[b]);
  const [left, wide, top, high] = [125, 335 / order.length, 130, 23];
  const tallest = Math.max(1, ...eigengene.map(Math.abs));
  const bars = order.map((row, at) => {
    const height = (55 * Math.abs(eigengene[row])) / tallest;
    const y = eigengene[row] > 0 ? 65 - height : 65;
    const box = { x: left + at * wide, y, width: wide * 0.85, height, fill: signed(eigengene[row]) };
    return svg("rect", box, tip(samples[row].sample));
  });
  const hubs = members.slice(0, profile.length);
  const shown = [...hubs, ...sought(module).filter((member) => !hubs.includes(member) && profileOf(member))];
  const lines = shown.map((member, rank) => [
    label(left - 6, top + (rank + 0.5) * high, cut(nameOf(member), 18), "end", 0,
      { "font-size": 10.5, ...emphasis(member) }),
    order.map((row, at) => svg("rect", {
      x: left + at * wide, y: top + rank * high, width: wide, height: high - 1,
      fill: diverging(1.2 * decode(profile[rank] ?? profileOf(member), row)), "shape-rendering": "crispEdges",
    })),
    matches(member) &&
      svg("rect", { x: left, y: top + rank * high, width: 335, height: high - 1, fill: "none", stroke: "black" }),
  ]);
  const sorting = data.inTime ? "time" : trait ? trait.name : "the eigengene";
  const bottom = top + shown.length * high;
  const groups = data.inTime || !trait ? [] : [...new Set(known(trait.values))];
  const spans = (groups.length <= 12 ? groups : []).map((value) => {
    const [from, size] = [order.findIndex((row) => key(row) === value), order.filter((row) => key(row) === value).length];
    return [
      svg("path", { d: `M${left + from * wide + 1} ${bottom + 3}h${size * wide - 2}`, stroke: "black" }),
      size * wide > 12 && label(left + (from + size / 2) * wide, bottom + 12,
        cut(trait.levels[value] ?? String(value), Math.floor((size * wide) / 6)), "middle", 0, { "font-size": 10.5 }),
    ];
  });
  return picture(460, bottom + 40, `Profile of ${mark}${module.module}`,
    label(left - 6, 65, "eigengene", "end"), bars, lines, spans,
    label(460, bottom + 29, `samples by ${cut(sorting, 30)}; red is high, blue low`, "end"));
}

function embeddingPlot({ module, eigengene }) {
  const [across, up] = data.places.map((name) => ({ label: name, values: data.samples[name] }));
  const order = range(samples.length).sort((a, b) => Math.abs(eigengene[a]) - Math.abs(eigengene[b]));
  const colour = (score) => (Math.abs(score) < 0.3 ? "#dde2e7" : diverging(score / 3 + 0.1 * Math.sign(score)));
  const plot = chart(across, up, (x, y) => order.map((row) =>
    svg("circle", { cx: x(across.values[row]), cy: y(up.values[row]), r: 2, fill: colour(eigengene[row] / 100) })), 420);
  return [plot, legend([["", `${mark}${module} score (SD):`], ...steps([-3, 0, 1.5, 3], colour, String)])];
}

function survivalPlot(trait, { lines, text }) {
  const colours = [NEGATIVE, POSITIVE];
  const plot = chart(
    { label: trait.label, values: lines.flatMap((line) => line.x) },
    { label: "share without the event", values: [0, 1] },
    (x, y) => lines.map((line, at) => {
      const steps = line.x.map((time, step) => `H${x(time)}V${y(line.y[step])}`).join("");
      const ticks = line.censored.map((step) => `M${x(line.x[step])} ${y(line.y[step]) - 3}v6`).join("");
      return svg("path", { d: `M${x(0)} ${y(1)}${steps}${ticks}`, fill: "none", stroke: colours[at] });
    }),
    420,
  );
  return html("div", {}, plot, legend(lines.map((line, at) => [colours[at], `eigengene ${line.name}`])), note(text));
}

function groupPlot(module, trait) {
  const heights = module.eigengene.map((value) => value / 100);
  const colour = (series) => palette[series % palette.length];
  const means = (x, y) => trait.means.map((groups, series) => {
    const points = groups.x.map((place, at) => [x(place), y(groups.y[module.module - 1][at])]);
    const line = trait.seriesNames[series] || !trait.levels.length ? `M${points.join("L")}` : "";
    const bars = points.map(([across, up]) => `M${across - 9} ${up}h18`).join("");
    return points.length > 0 && svg("path", { d: line + bars, fill: "none", stroke: colour(series), "stroke-width": 1.6 });
  });
  const plot = chart(
    { label: trait.label, values: trait.values, levels: trait.levels },
    { label: "eigengene (SD)", values: heights },
    (x, y) => [
      means(x, y),
      trait.places.map((place, row) =>
        place !== null && dot(x(place), y(heights[row]), colour(trait.series[row]), samples[row].sample)),
    ],
    420,
  );
  return html("div", {}, plot, trait.seriesNames.length > 1 && legend(trait.seriesNames.map((name, at) => [colour(at), name])));
}

function traitPlots(module, trait) {
  const bySample = trait.curves ? survivalPlot(trait, trait.curves[module.module - 1]) : groupPlot(module, trait);
  if (data.places) return bySample;
  const members = module.members.slice(0, 2000);
  const effects = members.map((member) => (decode(trait.members, member.row) + 1) / 2);
  const strengths = members.map((member) => Math.abs(member.membership));
  const byMember = chart(
    { label: "|membership| of each feature", values: strengths },
    { label: `|effect| of ${trait.name}`, values: effects },
    (x, y) => members.map((member, at) =>
      dot(x(strengths[at]), y(effects[at]), signed(member.membership), nameOf(member))),
    420,
  );
  return html("div", { class: "pair" }, bySample, byMember);
}

function traitSection(module, position, onTrait) {
  const [ranked, trait, row] = [rankedTraits(module), traits[position], module.module - 1];
  const names = ranked.map((at) => `${traits[at].name} (${effectText(traits[at], module.module)})`);
  const contrast = trait.contrast ? `; ${trait.contrast}` : "";
  return [
    html("h3", {}, "Traits"),
    html("div", { class: "controls" },
      menu("Against", names, ranked.indexOf(position), (index) => onTrait(ranked[index])),
      `p ${probability(trait.p[row])}, FDR ${probability(trait.fdr[row])}, ` +
        `n = ${trait.n[row]} (${trait.test}${contrast})`),
    traitPlots(module, trait),
  ];
}

function enrichmentSection(module) {
  const row = (hit) => [
    html("b", {}, hit.set), hit.sign === "both" ? "all" : hit.sign, `${hit.overlap} of ${hit.set_size}`,
    `${hit.fold}×`, probability(hit.fdr),
    hit.features,
  ];
  return [
    html("h3", {}, "Gene sets"),
    module.sets.length
      ? table(["set", "members", "overlap", "fold", "FDR", "genes"], module.sets.map(row))
      : note("No gene set is enriched at a false discovery rate (FDR) of 10%."),
  ];
}

function showModule(module, chosen, onTrait) {
  const position = chosen ?? rankedTraits(module)[0];
  const trait = traits[position];
  const tracked = trait && trait.fdr[module.module - 1] <= FDR ? trait : undefined;
  fill(part("module-page"),
    html("h2", {}, `${mark}${module.module}: ${titleOf(module)}`),
    module.name && note(`Hubs: ${module.hubs}`),
    module.caution && html("p", { class: "warning" }, `It may be technical: ${module.caution}.`),
    stabilityWarning(module),
    facts(module),
    soughtSection(module),
    relatives(module),
    html("div", { class: "pair" },
      html("div", {}, html("h3", {}, "Edges among the hubs"), networkPlot(module),
        note("Each hub's three strongest correlations to the others; blue is opposite.",
          new Set([...module.source, ...module.target]).size < module.ring.length &&
            " A hub without a line has its edges elsewhere in the network.")),
      data.places
        ? html("div", {}, html("h3", {}, "Score in each cell"), embeddingPlot(module))
        : html("div", {}, html("h3", {}, "Profile"), profilePlot(module, tracked))),
    trait && traitSection(module, position, onTrait),
    level.enrichment && enrichmentSection(module),
    memberTable(module));
  // The table keeps its order, so it scrolls to the first searched member.
  const row = part("module-page").querySelector("tr.found");
  if (row) row.closest(".scroll").scrollTop = row.offsetTop - 60;
}
