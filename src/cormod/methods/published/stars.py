"""StARS (Liu, Roeder and Wasserman 2010): the densest network whose edges subsamples agree on."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cormod.core.arrays import Floats, Ints, kernel
from cormod.core.errors import InputError
from cormod.core.executor import parallel_map, stream
from cormod.methods.contract import Modules
from cormod.methods.effort import EDGE_BYTES, EDGE_SECONDS, announce, bounded_map
from cormod.methods.published.selector import Selector
from cormod.networks.network import Network, pair_count
from cormod.networks.pairs import MAX_EDGES
from cormod.prepare.design import Design

LIMIT = 0.1  # On the mean of 4θ(1 − θ), which is the paper's 0.05 on 2θ(1 − θ).
_MAX_CHANGES = 4 * MAX_EDGES  # Eight bytes each.
_SLICE = 4_000_000


@dataclass(frozen=True, kw_only=True)
class Stars(Selector):
    detector: str = "walktrap"
    replicates: int = 20

    criterion = ("StARS", "Liu et al. 2010")

    def select(self, values: Floats, design: Design) -> Modules:
        grid, draws = self.candidates(values), self.replicates
        path, seconds = self.timed_path(values, grid)
        first = self._subsample_changes(values, design, grid, 0)
        if len(first) * draws > _MAX_CHANGES:
            raise InputError(
                f"--select stars would compare about {len(first) * draws:,} edges over {draws} "
                f"subsamples, and the limit is {_MAX_CHANGES:,}. Use fewer features (--top), "
                "a lower --max-density or fewer --replicates."
            )
        announce(draws * (seconds + EDGE_SECONDS * len(first)))
        memory = EDGE_BYTES * len(first) + 2 * values.nbytes
        rest = bounded_map(
            self._subsample_changes,
            range(1, draws),
            values,
            design,
            grid,
            label="Subsamples",
            memory=memory,
        )
        scores = instability([first, *rest], path[0].size, len(grid))
        del rest
        table = self.score_table(grid, [network.density for network in path], scores)
        best = last_stable(scores)
        verdict = (
            f"This is the densest network before the instability over {draws} subsamples reaches "
            f"{LIMIT}; its own is {scores[best]:.3f}."
        )
        if scores[best] >= LIMIT:
            verdict = (
                f"Even the sparsest candidate has an instability of {scores[0]:.3f}, over {LIMIT}."
            )
        return self.conclude(table, best, path[best], verdict)

    def _subsample_changes(self, values: Floats, design: Design, grid: Floats, draw: int) -> Ints:
        samples = len(values)
        size = int(10 * np.sqrt(samples) if samples > 144 else 0.8 * samples)
        rows = design.subsample(size, stream(self.seed, "stars", draw))
        return changes(self.estimator.path(values[rows], grid))


def last_stable(scores: Floats, limit: float = LIMIT) -> int:
    """The candidate before the first that reaches the limit; the densest, if none does."""
    return max(int(np.sum(np.maximum.accumulate(scores) < limit)) - 1, 0)


def changes(path: list[Network]) -> Ints:
    """Each time that an edge enters or leaves the path, as sorted keys: pair, candidate, enters."""
    keys, before = [], path[0].strongest(0)
    for row, network in enumerate(path):
        start = network.strongest(len(before))
        if np.array_equal(start.source, before.source) and np.array_equal(
            start.target, before.target
        ):
            entering = _pairs(network, len(before))
        else:
            old, new = _pairs(before), _pairs(network)
            entering = np.setdiff1d(new, old, assume_unique=True)
            keys.append(2 * (np.setdiff1d(old, new, assume_unique=True) * len(path) + row))
        keys.append(2 * (entering * len(path) + row) + 1)
        before = network
    return np.sort(np.concatenate(keys))


def _pairs(network: Network, start: int = 0) -> Ints:
    return network.source[start:].astype(np.int64) * network.size + network.target[start:]


def instability(subsamples: list[Ints], size: int, candidates: int) -> Floats:
    """At each candidate, the mean of 4θ(1 − θ) over pairs, θ being the share that has the edge."""
    slices = sum(map(len, subsamples)) // _SLICE + 1
    bounds = np.linspace(0, size**2, slices + 1).astype(np.int64) * 2 * candidates
    steps = sum(parallel_map(_slice_steps, pairwise(bounds), subsamples, candidates))
    return 4 * np.cumsum(steps) / (len(subsamples) ** 2 * pair_count(size))


def _slice_steps(subsamples: list[Ints], candidates: int, span: tuple[int, int]) -> Ints:
    keys = np.concatenate([keys[slice(*keys.searchsorted(span))] for keys in subsamples])
    keys.sort()
    return _disagreement_steps(keys, candidates, len(subsamples))


@kernel
def _disagreement_steps(keys: Ints, candidates: int, draws: int) -> Ints:
    """How the sum of c·(draws − c) changes at each candidate, where c subsamples have an edge."""
    steps, previous, count = np.zeros(candidates, np.int64), -1, 0
    for key in keys:
        pair, row = divmod(key >> 1, candidates)
        if pair != previous:
            previous, count = pair, 0
        steps[row] -= count * (draws - count)
        count += 2 * (key & 1) - 1
        steps[row] += count * (draws - count)
    return steps
