"""What each step of the default method is worth: the scores with that step left out.

Scores on the panel's tables are geometric means of ratios to the best peer on each table.
"""

from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np
import pandas as pd
import real_tables as real
from models import NOISE, PLANTED, pair_f1
from public_data import data_folder
from scipy.stats import gmean

from cormod.core.workers import workers
from cormod.methods.default import Default, Tuning
from cormod.prepare import Recipe, prepare
from cormod.tables import as_dataset

KNOWN = {"E. coli": "ecoli.tsv.gz", "S. aureus": "saureus.tsv.gz", "stocks": "stocks.csv.gz"}
STEPS = {
    "nothing": {},
    "ranks where they help": {"rank_gain": np.inf},
    "scaling down far samples": {"heaviest_sample": np.inf},
    "damping": {"knee": 0},
    "dropping a long table's noise": {"drop_noise": False},
    "searching what is left over": {"left_over": 2},
    "reassigning": {"reassign": False},
    "merging": {"same_eigengene": 9},
    "least membership": {"least_membership": -1},
    "the test": {"fdr": 1, "first": -np.inf},
    "the evidence asked of a first module": {"first": -np.inf},
    "its bands": {"band_ratio": 1e9},
    "its winsorising": {"winsorise": 1e3},
    "its Tyler steps": {"tyler_steps": 0},
    "gaps": {"gap_groups": 0},
    "the rule against one sample": {"one_sample": 2},
    "refining supermodules": {"rounds": 0},
    "the test of supermodules": {"beyond_noise": -np.inf},
}


def find(method, table):
    features, prepared = table
    found = method.find(prepared.values, prepared.design)
    levels = {"submodule": found.submodule, "supermodule": found.supermodule}
    return pd.DataFrame({"module": found.labels, **levels}, features)


def ready(data, features=None):
    dataset = as_dataset(data, features=features)
    prepared = prepare(dataset, Recipe())
    return dataset.features[prepared.feature_rows], prepared


@cache
def panel_tables(folder, file, genes):
    """The scored genes, the halves, and the prepared whole, halves and table less one sample."""
    if genes:
        return (folder / genes).read_text().split(), None, [ready(folder / file)]
    frame = pd.read_csv(folder / file, sep="\t", index_col=0)
    order = np.random.default_rng(0).permutation(frame.shape[1])
    parts = [frame.iloc[:, np.sort(part)] for part in (*np.array_split(order, 2), order[1:])]
    return frame.index, parts[:2], [ready(part.T) for part in (frame, *parts)]


def panel_scores(method, folder, case):
    genes, halves, tables = panel_tables(folder, case.file, case.genes)
    whole, *others = (find(method, table).reindex(genes, fill_value=0) for table in tables)
    sets = real.gene_sets(tuple(folder / f for f in case.sets.split()), tuple(genes), 500, True)
    scores = {"found": real.found(whole, sets)}
    if case.response:
        responses = real.gene_sets((folder / case.response,), tuple(genes))
        scores["response"] = real.response(whole, responses)
    if halves:
        both = zip(others, halves, halves[::-1], strict=False)
        scores["explained"] = np.mean([real.explained(*each) for each in both])
        scores["replicated"] = real.replicated(*others[:2])
        scores["steady"] = real.steady(whole, others[2])
    return scores


def scores(folder, step):
    method, panel = Default(tuning=Tuning(**STEPS[step])), folder / "panel"
    cases = pd.read_csv(panel / "cases.tsv", sep="\t", index_col=0, keep_default_na=False)
    peers = pd.read_csv(panel / "peers.tsv", sep="\t").groupby(["case", "score"])["value"].max()
    with workers(1):
        bulk = cases[cases["kind"] != "cells"].itertuples()
        own = pd.DataFrame({case.Index: panel_scores(method, panel, case) for case in bulk}).T
        extra = own.columns.isin(["found", "replicated"])  # Or small counts would decide alone.
        ratios = ((own + extra) / (peers.unstack().loc[own.index, own.columns] + extra)).clip(0.05)
        row = {"left out": step, **ratios.apply(gmean, nan_policy="omit")}
        for name, file in KNOWN.items():
            table = ready(folder / "truth" / file, "columns" if name == "stocks" else "rows")
            sets = real.gene_sets(
                (folder / "truth" / f"{file.split('.')[0]}.gmt",), tuple(table[0])
            )
            row[name] = real.regulons(find(method, table), sets)
        f1 = {}
        for index, (kind, model) in enumerate(PLANTED.items()):
            values, truth = model(np.random.default_rng([6, index]))
            found = find(method, ready(values))["module"]
            f1[kind] = pair_f1(truth, found.reindex(map(str, range(len(truth))), fill_value=0))
        noise = [
            find(method, ready(model(np.random.default_rng([7, index]), 30, 3000))).any()
            for index, model in enumerate(NOISE.values())
        ]
    return row | {"F1": pd.Series(f1), **pd.DataFrame(noise)[["module", "supermodule"]].sum()}


def main():
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(partial(scores, data_folder(__doc__)), STEPS))
    whole = rows[0]["F1"]
    for row in rows:
        each = row.pop("F1")
        row["planted F1"] = each.mean()
        row["largest loss"] = f"{(whole - each).max():.2f}, {(whole - each).idxmax()}"
    print(f"`module` and `supermodule` count the {len(NOISE)} noise tables that have any.")
    print(pd.DataFrame(rows).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
