"""Scores of a result on real tables: known gene sets, known responses, and unseen samples.

A result is a frame with `module`, `supermodule` and `submodule` for each feature.
"""

from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse, stats

from cormod.tables import read_gene_sets

SMALLEST = 5


def indicator(labels):
    """Groups × features, largest first, without label 0 and small groups."""
    names, sizes = np.unique(labels[labels > 0], return_counts=True)
    names = names[np.argsort(-sizes, kind="stable")][: np.sum(sizes >= SMALLEST)]
    return sparse.csr_array(names[:, None] == np.asarray(labels), dtype=np.float32)


def overlap(first, second):
    """The Jaccard index of every two rows."""
    shared = (first @ second.T).toarray()
    return shared / (np.add.outer(first.sum(axis=1), second.sum(axis=1)) - shared)


def broadest(result):
    """The supermodule, or the module of a feature that has none."""
    own = (result["module"] + result["supermodule"].max()).where(result["module"] > 0, 0)
    return result["supermodule"].where(result["supermodule"] > 0, own)


def every_group(result):
    finest = (1000 * result["module"] + result["submodule"]).where(result["submodule"] > 0, 0)
    levels = [indicator(level).toarray() for level in (broadest(result), result["module"], finest)]
    return sparse.csr_array(np.unique(np.vstack(levels), axis=0))


@cache
def gene_sets(files, features, largest=np.inf, thinned=False):
    """Sets × features. Thinned, none is more than half the same as a smaller one."""
    index = pd.Index(features)
    listed = (index.get_indexer(ids) for file in files for ids in read_gene_sets(file).values())
    sets = sorted({(np.sum(rows >= 0), *np.sort(rows[rows >= 0])) for rows in listed})
    sets = [rows for size, *rows in sets if SMALLEST <= size <= largest]
    where = np.repeat(np.arange(len(sets)), list(map(len, sets))), np.concatenate(sets)
    matrix = sparse.csr_array((np.ones(len(where[0]), "f4"), where), (len(sets), len(index)))
    kept = np.ones(len(sets), bool)
    for row, alike in enumerate(np.triu(overlap(matrix, matrix) > 0.5, 1) if thinned else ()):
        kept &= ~(alike & kept[row])
    return matrix[kept]


def found(result, sets):
    """The sets that some group is enriched for, at a family-wise error rate of 5%."""
    known = sets.sum(axis=0) > 0
    groups, sets = every_group(result)[:, known], sets[:, known]
    shared = (sets @ groups.T).tocoo()
    rows, columns, counts = (each[shared.data >= 3] for each in (*shared.coords, shared.data))
    sizes = sets.sum(axis=1)[rows], groups.sum(axis=1)[columns]
    expected = sizes[0] * sizes[1] / known.sum()
    some = counts > expected + 3 * np.sqrt(expected)
    p = stats.hypergeom.sf(counts[some] - 1, known.sum(), sizes[0][some], sizes[1][some])
    return len(np.unique(rows[some][p < 0.05 / np.prod(shared.shape)]))


def response(result, responses):
    """The mean F1 between the genes that rise, or fall, with a condition and their best group."""
    best = overlap(responses, every_group(result)).max(axis=1, initial=0)
    return np.mean(2 * best / (1 + best))


def explained(result, seen, unseen):
    """The variance in unseen samples that fellow members predict, in the 30 largest groups."""
    seen, unseen = (np.nan_to_num(stats.zscore(half.to_numpy(), axis=1)) for half in (seen, unseen))
    total = 0
    for rows in indicator(broadest(result))[:30].toarray() > 0:
        weights = np.linalg.svd(seen[rows], full_matrices=False)[0][:, :1]
        fellows = stats.zscore(weights.T @ unseen[rows] - weights * unseen[rows], axis=1)
        total += np.sum((np.sign(weights) * fellows * unseen[rows]).mean(axis=1).clip(0) ** 2)
    return total / len(seen)


def replicated(first, second):
    """The modules that two results share, at a Jaccard index of a third."""
    matched = overlap(indicator(first["module"]), indicator(second["module"])) >= 1 / 3
    return np.mean([matched.any(axis=axis).sum() for axis in (0, 1)])


def steady(first, second):
    """The best Jaccard index of a member's module with one of the second result, on average."""
    modules = indicator(first["module"])
    best = overlap(modules, indicator(second["module"])).max(axis=1, initial=0)
    return np.average(best, weights=modules.sum(axis=1)) if len(best) else 0


def regulons(result, sets):
    """The harmonic mean of recovery and relevance (Saelens et al. 2018)."""
    matches = overlap(sets, indicator(result["module"] * (sets.sum(axis=0) > 0)))
    return stats.hmean([matches.max(axis=axis).mean() for axis in (0, 1)]) if matches.size else 0
