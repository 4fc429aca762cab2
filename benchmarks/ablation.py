"""What each step of the default method is worth: the scores with that step left out."""

from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
from models import NOISE, PLANTED, false_modules, pair_f1
from public_data import data_folder

import cormod
import cormod.tables
from cormod.methods.default import (
    mixture,
    profiles,
    scan,
    significance,
    start,
)
from cormod.methods.default.mixture import Mixture

REAL = {"E. coli": "ecoli.tsv.gz", "S. aureus": "saureus.tsv.gz", "stocks": "stocks.csv.gz"}


def unchanged(_, labels, **__):
    return labels


# What is left out: options of the run, and what to replace in the code.
STEPS = {
    "nothing": ({}, None),
    "ranks": ({"measure": "pearson"}, None),
    "taming outliers": ({}, (profiles, "_tame", lambda rows: None)),
    "balancing samples": ({}, (profiles, "_balance", lambda rows: None)),
    "damping the network": ({"damping": "none"}, None),
    "views of few components": ({}, (scan, "_views", lambda _, own: [scan.View(own.measure)])),
    "factors owned by modules": ({}, (profiles.Profiles, "has_factors", lambda *_: False)),
    "test for slices": ({}, (start, "_owners", lambda *given: np.ones_like(given[-1]))),
    "reassigning": ({}, (Mixture, "reassign", unchanged)),
    "heavy-tailed background": ({}, (mixture, "_TAILS", (1e4,))),
    "merging": ({}, (Mixture, "merge", unchanged)),
    "second search": ({}, (start, "suggest", lambda *given: given[-1])),
    "test of each module": ({}, (significance, "FDR", 1)),
}


def group_score(modules, groups):
    """The harmonic mean of recovery and relevance (Saelens et al. 2018), for groups from 5 up."""
    known = {frozenset(modules.index.intersection(members)) for members in groups.values()}
    known = np.array([modules.index.isin(group) for group in known if len(group) >= 5], float)
    labels = modules.to_numpy() * known.any(axis=0)
    found = labels[:, None] == np.flatnonzero(np.bincount(labels)[1:] >= 5) + 1
    if found.size == 0:
        return 0.0
    shared = known @ found
    jaccard = shared / (known.sum(axis=1)[:, None] + found.sum(axis=0) - shared)
    return 2 / (1 / jaccard.max(axis=1).mean() + 1 / jaccard.max(axis=0).mean())


def scores(folder, step):
    options, replacement = STEPS[step]

    def run(table, **more):
        result = cormod.find_modules(table, no_report=True, threads=1, **options, **more)
        return result.modules.set_index("feature")["module"]

    row = {"left out": step}
    with patch.object(*replacement) if replacement else nullcontext():
        for name, file in REAL.items():
            groups = cormod.tables.read_gene_sets(folder / "truth" / f"{file.split('.')[0]}.gmt")
            features = "columns" if name == "stocks" else "rows"
            row[name] = group_score(run(folder / "truth" / file, features=features), groups)
        tables = [model(np.random.default_rng([6, i])) for i, model in enumerate(PLANTED.values())]
        pairs = [(truth, run(values).to_numpy()) for values, truth in tables]
        row["F1"] = pd.Series([pair_f1(*pair) for pair in pairs], PLANTED)
        row["false modules"] = np.concatenate([false_modules(*pair) for pair in pairs]).mean()
        noise = [
            model(np.random.default_rng([7, i]), 50, 500)
            for i, model in enumerate([*NOISE.values()] * 2)
        ]
        row["noise with modules"] = np.mean([run(values).any() for values in noise])
    return row


def main():
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(partial(scores, data_folder(__doc__)), STEPS))
    whole = rows[0]["F1"]
    for row in rows:
        each = row.pop("F1")
        row["planted F1"] = each.mean()
        row["largest loss"] = f"{(whole - each).max():.2f}, {(whole - each).idxmax()}"
    print(pd.DataFrame(rows).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
