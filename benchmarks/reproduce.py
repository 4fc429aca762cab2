"""Reproduce both papers: prints the tables of docs/reproduction.md and draws its figures.

Each repeat is saved as it ends, so a run that was stopped goes on where it was.
"""

import argparse
import os
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from public_data import expression
from timing import best_time

import cormod
from cormod import networks
from cormod.communities.walktrap import walktrap
from cormod.core.workers import workers
from cormod.methods import choose
from cormod.methods.published.path_connectivity import relative_changes
from cormod.methods.published.stars import last_stable
from cormod.networks.network import Network
from cormod.prepare import Design, normal_scores
from cormod.simulate import ami, edge_scores, generate, nmi

GRAPHS = ("cluster", "hub", "scale-free", "random")
SAMPLES = (30, 50, 70, 90, 100, 150, 200, 400, 800)


def select(values, **options):
    return choose(**options).find(values, Design.independent(len(values)))


def at(values, value, network="threshold"):
    return networks.estimator(network, "pearson", False).path(values, np.array([value]))[0]


def communities(network):
    return walktrap(network.graph(weighted=False))


def criteria(values, limit=0.05, subsamples=50, nulls=("permute", "random-graph"), **shared):
    """The value that each criterion takes from one grid, with the settings of Gap-com's scripts."""
    gaps = {null: select(values, select="gap", null=null, **shared) for null in nulls}
    grid = gaps[nulls[0]].candidates["value"].to_numpy()
    shared = {**shared, "grid": tuple(grid), "max_density": None}
    stars = select(values, select="stars", replicates=subsamples, **shared).candidates["score"]
    pc = select(values, select="pc", **shared)
    chosen = {f"gap ({null})": gap.value for null, gap in gaps.items()} | {
        "StARS": grid[last_stable(stars.to_numpy(), limit)],
        "PC": pc.value,
        "PC, reversed": grid[
            np.nanargmax(relative_changes(pc.candidates["path_length"].to_numpy()))
        ],
        "AGNES": select(values, select="agnes", **shared).value,
    }
    return chosen, gaps[nulls[0]].candidates


def true_network(truth):
    ends = (truth.modules.index.get_indexer(truth.edges[end]) for end in ("source", "target"))
    return Network.from_edges(len(truth.modules), *ends, np.ones(len(truth.edges)))


def recovery(real, real_labels, network):
    edges = (pd.DataFrame({"source": n.source, "target": n.target}) for n in (real, network))
    core = network.degree > 1  # The authors count clusters after deleting the other nodes.
    kept = core[network.source] & core[network.target]
    pruned = Network(network.size, network.source[kept], network.target[kept], network.weight[kept])
    return edge_scores(*edges, network.size)._asdict() | {
        "nmi": nmi(real_labels, communities(network)),
        "clusters": len(np.unique(communities(pruned)[core])),
    }


def table1(seed, network="threshold", **parameters):
    for model in GRAPHS:
        truth = generate(model, seed=seed, **parameters)
        values, real, grid = truth.table.to_numpy(), true_network(truth), ()
        if network == "glasso":
            grid = np.abs(np.triu(np.corrcoef(values.T), 1)).max() * np.geomspace(1, 0.4, 50)
        labels = communities(real)
        for criterion, value in criteria(values, network=network, grid=tuple(grid), seed=seed)[
            0
        ].items():
            scores = recovery(real, labels, at(values, value, network))
            yield {"model": model, "criterion": criterion, "true": labels.max() + 1} | scores


def table2(seed):
    return table1(seed, "glasso")


def orphans(seed):
    return table1(seed, drop_edges=0.25)


def detectors(seed):
    for model, name in product(GRAPHS[:3], ("walktrap", "fast-greedy", "label-propagation")):
        truth = generate(model, seed=seed)
        chosen = select(truth.table.to_numpy(), select="gap", detector=name, seed=seed)
        real = true_network(truth)
        scores = recovery(real, communities(real), chosen.network)
        yield {"model": model, "criterion": name, "value": chosen.value} | scores


def early_stop(seed):
    for model, null in product(GRAPHS, ("permute", "random-graph")):
        values = generate(model, seed=seed).table.to_numpy()
        early, full = (
            select(values, select="gap", null=null, replicates=draws, seed=seed)
            for draws in (None, 50)
        )
        share = early.candidates["draws"].mean() / 50
        yield {"model": model, "null": null, "same": early.value == full.value, "drawn": share}


def hundred_stars(seed):
    values = generate("hub", samples=1000, modules=100, seed=seed).table.to_numpy()
    for null in ("permute", "random-graph"):
        table = select(values, select="gap", null=null, replicates=50, seed=seed).candidates
        yield from table.assign(null=null).to_dict("records")


def threads(seed):
    values = generate("hub", features=1000, seed=seed).table.to_numpy()
    for null, count in product(("permute", "random-graph"), range(1, os.cpu_count() + 1)):
        with workers(threads=count):
            seconds, _ = best_time(
                lambda null=null: select(values, select="gap", null=null, replicates=50), 1, False
            )
        yield {"null": null, "threads": count, "seconds": seconds}


def saureus(seed, data):
    table = expression(data, "expression/dream5_saureus_averaged.tsv.gz")
    names = pd.read_csv(data / "expression/dream5_saureus_gene_ids.tsv", sep="	", index_col=0)
    regulators = (data / "expression/dream5_saureus_regulators.tsv").read_text().split()
    genes, values = names.iloc[:, 0].reindex(table.columns), normal_scores(table.to_numpy())
    chosen, curve = criteria(values, 0.2, 100, ("random-graph",), max_density=0.3, seed=seed)
    yield from curve.to_dict("records")
    for criterion, value in chosen.items():
        network = at(values, value)
        hubs = genes.iloc[np.argsort(-network.degree, kind="stable")[:100]]
        yield {
            "criterion": criterion,
            "value": value,
            "density": network.density,
            "communities": communities(network).max() + 1,
            "isolated": np.sum(network.degree == 0),
            "hubs": " ".join(hubs.iloc[:10]),
            "top hundred": " ".join(hubs),
            "regulators": " ".join(hubs[hubs.index.isin(regulators)]),
        }


def blocks(seed):
    for correlation, samples in product((0.1, 0.2, 0.3, 0.5), SAMPLES):
        truth = generate("blocks", samples=samples, correlation=correlation, seed=seed)
        chosen = select(truth.table.to_numpy(), select="cv", seed=seed)
        run = {"correlation": correlation, "samples": samples, "solved": chosen.value is not None}
        yield from chosen.candidates.assign(**run, ami=ami(truth.modules, chosen.labels)).to_dict(
            "records"
        )


def ecoli(seed, data):
    table = expression(data, "truth/ecoli.tsv.gz")
    values = table.to_numpy()
    chosen = select(values, select="cv", seed=seed)
    yield from chosen.candidates.assign(part="cv").to_dict("records")
    curve = cormod.score_by_samples(table, seed=seed, threads=1, normalize="none").table
    yield from curve.assign(part="samples").to_dict("records")
    fits = select(values, select="scale-free", network="soft").candidates
    yield from fits.assign(part="fit").to_dict("records")
    for power in (4, 8, 12):
        soft = select(values, network="soft", at=power, seed=seed)
        yield {"part": "soft", "value": power, "modules": soft.labels.max()}


# Each study's default number of repeats.
STUDIES = {
    table1: 100,
    blocks: 20,
    hundred_stars: 1,
    saureus: 1,
    ecoli: 1,
    orphans: 20,
    detectors: 10,
    early_stop: 1,
    table2: 10,
    threads: 1,
}


def show(frame):
    cells = frame.round(2).reset_index().astype(str)
    for row in (cells.columns, ["---"] * cells.shape[1], *cells.to_numpy()):
        print("|", " | ".join(map(str, row)), "|")


def show_recovery(results):
    groups = results.groupby(["model", "criterion"], sort=False)
    table = groups[["sensitivity", "precision", "mcc", "nmi"]].mean()
    table["mcc sd"], table["nmi sd"] = groups["mcc"].std(), groups["nmi"].std()
    show(table.join(groups[results.columns.intersection(["clusters", "true", "value"])].median()))


def panels(path, count):
    """Yields each panel of a figure, then saves it."""
    figure = Figure(figsize=(3.1 * count, 2.7), layout="constrained")
    for axes in figure.subplots(1, count):
        yield axes
        axes.legend(fontsize=7, title=axes.get_label(), title_fontsize=7, frameon=False)
    figure.savefig(path, dpi=80)


def lines(axes, frame, x, y, by):
    for name, part in frame.groupby(by):
        axes.plot(part.groupby(x)[y].mean(), label=name)
    axes.set(xlabel=x, ylabel=y, label=by)
    if x == "samples":
        ticks = [30, 100, 200, 400, 800]
        axes.set(xscale="log", xticks=ticks, xticklabels=ticks)
        axes.minorticks_off()


def draw_correlations(folder):
    varied = {
        "samples": (50, 100, 400),
        "modules": (2, 8, 32),
        "correlation": (0.1, 0.3, 0.5),
        "module size": (15, 30, 60),
    }
    for axes, name in zip(panels(folder / "cv-correlations.png", 4), varied, strict=True):
        for value in varied[name]:
            given = {"modules": 8, "module size": 30, name: value}
            table = generate(
                "blocks", features=given.pop("module size") * given["modules"], **given
            )
            matrix = table.table.rank().corr().abs().to_numpy()
            pairs = matrix[np.triu_indices(len(matrix), 1)]
            axes.hist(pairs, 40, range=(0, 0.8), density=True, histtype="step", label=str(value))
        axes.set(xlabel="absolute correlation", ylabel="density", label=name)


def show_blocks(results, folder):
    draw_correlations(folder)
    results = results.rename(columns={"value": "threshold", "score": "savings"})
    runs = results.groupby(["correlation", "samples", "seed"])[["solved", "ami", "savings"]].max()
    runs = runs.assign(savings=runs["savings"].clip(0)).reset_index()
    show(runs.query("correlation == 0.3").groupby("samples")[["solved", "savings", "ami"]].mean())
    plots = [
        (results.query("correlation == 0.3 and 50 <= samples <= 150"), "threshold", "savings"),
        (runs, "samples", "savings"),
        (runs, "samples", "ami"),
    ]
    for axes, (frame, x, y) in zip(panels(folder / "cv-blocks.png", 3), plots, strict=True):
        lines(axes, frame, x, y, "correlation" if frame is runs else "samples")


def draw_gap(results, path):
    """The counts against the threshold, and the gap against the count, for each null."""
    plots = list(product(results.groupby("null"), ("counts", "gap")))
    for axes, ((null, part), kind) in zip(panels(path, len(plots)), plots, strict=True):
        x = "value" if kind == "counts" else "communities"
        if kind == "counts":
            axes.plot(part[x], part["communities"], ".-", label="observed")
            axes.plot(part[x], part["null_communities"], "--", label="null")
        else:
            axes.errorbar(part[x], part["score"], part["score_se"], fmt=".-", label="gap")
        axes.axvline(part.query("chosen == True")[x].item(), color="grey", linestyle=":")
        axes.set(xlabel=x.replace("value", "threshold"), ylabel=kind, label=null)


def show_hundred_stars(results, folder):
    show(results.query("chosen").set_index("null")[["value", "communities", "score"]])
    draw_gap(results, folder / "gap-stars.png")


def show_saureus(results, folder):
    networks = results.dropna(subset="criterion").set_index("criterion").dropna(axis=1, how="all")
    show(networks.assign(density=100 * networks["density"]).drop(columns=["top hundred", "seed"]))
    draw_gap(results.dropna(subset="score").assign(null="random-graph"), folder / "gap-saureus.png")


def show_ecoli(results, folder):
    part = {name: rows.dropna(axis=1, how="all") for name, rows in results.groupby("part")}
    for rows in part.values():
        show(rows.drop(columns="seed").set_index("part"))
    plots = [
        ("cv", "value", "threshold", {"train_savings": "training", "score": "test"}),
        ("samples", "samples", "samples", {"score": "best test savings"}),
        ("fit", "value", "power", {"score": "scale-free fit"}),
    ]
    for axes, (name, x, label, ys) in zip(panels(folder / "cv-ecoli.png", 3), plots, strict=True):
        for y, text in ys.items():
            axes.plot(part[name][x], part[name][y], ".-", label=text)
        axes.set(xlabel=label)


SUMMARIES = {
    blocks: show_blocks,
    hundred_stars: show_hundred_stars,
    saureus: show_saureus,
    ecoli: show_ecoli,
    early_stop: lambda results, _: show(results.groupby("model")[["same", "drawn"]].mean()),
    threads: lambda results, _: show(results.pivot(index="threads", columns="null")["seconds"]),
}


def main():
    names = {study.__name__: study for study in STUDIES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the public data folder")
    parser.add_argument("--out", type=Path, default="out/reproduction", help="numbers, figures")
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="these studies")
    parser.add_argument("--repeats", type=int, help="instead of each study's own number")
    parser.add_argument("--threads", help="(default: all cores)")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for name in args.only:
        study = names[name]
        files = [args.out / f"{name}-{i}.tsv" for i in range(args.repeats or STUDIES[study])]
        for seed, file in enumerate(files):
            if not file.exists():
                with workers(threads=args.threads):
                    rows = list(
                        study(seed, args.data) if study in (saureus, ecoli) else study(seed)
                    )
                pd.DataFrame(rows).assign(seed=seed).to_csv(file, sep="\t", index=False)
        print(f"\n{name}, {len(files)} repeats\n", flush=True)
        results = pd.concat([pd.read_csv(file, sep="\t") for file in files], ignore_index=True)
        SUMMARIES.get(study, lambda results, _: show_recovery(results))(results, args.out)


if __name__ == "__main__":
    main()
