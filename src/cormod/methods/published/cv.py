"""Module-based cross-validation (Neuman, Jonsson, Calatayud and Rosvall 2022): the network whose
modules, found in half of the samples, best compress the network of the other half."""

from dataclasses import dataclass, replace

import numpy as np

from cormod import communities
from cormod.communities.map_equation import savings
from cormod.core.arrays import Floats, Ints
from cormod.core.errors import InputError
from cormod.core.executor import stream
from cormod.methods.contract import Modules, candidate_table
from cormod.methods.effort import EDGE_BYTES, EDGE_SECONDS, announce, bounded_map
from cormod.methods.published.selector import Selector
from cormod.networks.network import Network, pair_count
from cormod.prepare.design import Design

THRESHOLDS = np.arange(90, 9, -5) / 100
MIN_HALF = 3
# The published thresholds reach nearly complete graphs. Those above the first size, which is
# all pairs of 4,000 features, are scored only if they could win, and those above the second never.
_ALWAYS_EDGES, _MOST_EDGES = 8_000_000, 20_000_000
_PILOT = 500
# What is measured for each split and candidate.
_SAVINGS, _TRAIN_SAVINGS, _TRAIN_MODULES, _LARGEST, _CEILING = range(5)


@dataclass(frozen=True, kw_only=True)
class CrossValidation(Selector):
    measure: str = "spearman"
    replicates: int = 10

    criterion = ("module-based cross-validation", "Neuman et al. 2022")
    uses_weights = True

    def select(self, values: Floats, design: Design) -> Modules:
        rngs = (stream(self.seed, "cv", split) for split in range(self.replicates))
        splits = list(map(design.split, rngs))
        _check_halves(splits)
        published = self.usual_thresholds
        grid = THRESHOLDS if published else self.candidates(values, len(THRESHOLDS))
        edges = self._expected_edges(values, splits[0][1], grid)
        stages = [len(grid)]
        if published:
            stages = [int(np.sum(edges <= most)) for most in (_ALWAYS_EDGES, _MOST_EDGES)]
            _check_sparsest(edges[0])

        path: list[Network] = []
        found = np.empty((len(splits), 0, 5))
        for end in stages:
            if end > len(path) and _denser_could_win(found):
                rows = slice(len(path), end)
                networks, seconds = self.timed_path(values, grid[rows])
                announce(len(splits) * (2 * seconds + EDGE_SECONDS * edges[rows].sum()))
                memory = EDGE_BYTES * edges[end - 1] + 2 * values.nbytes
                tasks = list(enumerate(splits))
                more = bounded_map(
                    self._validate, tasks, values, grid[rows], label="Splits", memory=memory
                )
                path, found = path + networks, np.concatenate([found, more], axis=1)
        chosen = self._conclude(grid[: len(path)], path, found)
        if len(path) == len(grid):
            return chosen
        left = f"Thresholds below {grid[len(path) - 1]:g} were left out: "
        if not _denser_could_win(found):
            return replace(chosen, verdict=f"{chosen.verdict} {left}they are too dense to win.")
        left += (
            f"they keep over {_MOST_EDGES:,} edges. To score them, use --top or list them "
            "in --grid."
        )
        return replace(chosen, warnings=(*chosen.warnings, left))

    def _conclude(self, grid: Floats, path: list[Network], found: Floats) -> Modules:
        memory = EDGE_BYTES * len(path[-1])
        partitions = bounded_map(self.final_partition, path, label="Candidates", memory=memory)
        modules = [self.modules(*pair) for pair in zip(path, partitions, strict=True)]
        mean, spread = found.mean(axis=0).T, found[:, :, _SAVINGS].std(axis=0, ddof=1)
        table = candidate_table(
            self.measure,
            grid,
            [network.density for network in path],
            [labels.max() for labels in modules],
            mean[_SAVINGS],
            spread / np.sqrt(len(found)),
            covered=[np.mean(labels > 0) for labels in modules],
            train_savings=mean[_TRAIN_SAVINGS],
            train_modules=mean[_TRAIN_MODULES],
        )
        scores = _admissible(found)
        best = int(np.argmax(scores))
        if scores[best] == 0:
            return self.refuse(
                path[0].size,
                table,
                "Cross-validation has no solution: at no candidate do the modules of "
                "half the samples "
                "compress the network of the other half. More samples might help.",
            )
        verdict = (
            f"Modules from half the samples compress the other half's network most here: by "
            f"{scores[best]:.1%} over {len(found)} splits. They cover {table['covered'][best]:.1%} "
            "of the features."
        )
        return self.choose(table, best, path[best], partitions[best], verdict)

    def _validate(
        self, values: Floats, grid: Floats, task: tuple[int, tuple[Ints, Ints]]
    ) -> list[Floats]:
        split, halves = task
        paths = [self.estimator.path(values[half], grid) for half in halves]
        found = []
        for train, test in zip(*paths, strict=True):
            graph = train.graph()
            partition = communities.detector(self.detector)(
                graph, stream(self.seed, "cv search", split)
            )
            sizes = np.bincount(partition, np.diff(graph.indptr) > 0)
            fitted, modules = savings(graph, partition), np.count_nonzero(sizes)
            # One module saves nothing, and it is the densest networks that have only one.
            held_out = savings(test.graph(), partition) if partition.any() else 0.0
            found.append(
                np.array([held_out, fitted, modules, sizes.max() / train.size, _ceiling(test)])
            )
        return found

    def _expected_edges(self, values: Floats, half: Ints, grid: Floats) -> Floats:
        """The size of a half's networks, from a sample of the features."""
        size = values.shape[1]
        if self.network != "threshold" or size <= _PILOT:
            return np.zeros(len(grid))
        columns = stream(0, "pilot").choice(size, _PILOT, replace=False)
        path = self.estimator.path(values[np.ix_(half, columns)], grid)
        return np.array([network.density for network in path]) * pair_count(size)


def _admissible(found: Floats) -> Floats:
    """The mean savings, or 0 unless they are positive and come from more than one module."""
    mean = found.mean(axis=0).T
    return np.where(mean[_TRAIN_MODULES] > 1, np.maximum(mean[_SAVINGS], 0), 0)


def _denser_could_win(found: Floats) -> bool:
    """Not if no partition could save enough, nor if the features are one module already."""
    if found.size == 0:
        return True
    densest = found[:, -1].T
    return densest[_CEILING].mean() > _admissible(found).max() and densest[_LARGEST].min() < 0.99


def _ceiling(network: Network) -> float:
    """No partition saves more, here or at any lower threshold.

    No code beats the entropy rate of the walk, which is at least log(mean strength / top weight).
    """
    choices = 2 * network.weight.sum() / network.weight[0] / network.size if len(network) else 0
    return 1 - np.log(max(choices, 1)) / np.log(network.size)


def _check_halves(splits: list[tuple[Ints, Ints]]) -> None:
    smallest = min(len(half) for split in splits for half in split)
    if smallest < MIN_HALF:
        raise InputError(
            f"--select cv needs {MIN_HALF} samples in each half of a split, with replicates kept "
            f"together, and one half has {smallest}. Use more samples or the default selector."
        )


def _check_sparsest(edges: float) -> None:
    if edges > _MOST_EDGES:
        raise InputError(
            f"In half of these samples, even the threshold {THRESHOLDS[0]} keeps about "
            f"{edges:,.0f} edges, and --select cv stops at {_MOST_EDGES:,}. Use fewer features "
            "(--top), higher thresholds (--grid) or the default selector."
        )
