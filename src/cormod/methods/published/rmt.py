"""The random-matrix threshold (Luo et al. 2007, with KINC's constants): the lowest threshold at
which the eigenvalues are still spaced like those of independent modules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from cormod.communities.components import components
from cormod.core.arrays import Floats
from cormod.core.executor import parallel_map
from cormod.core.progress import track
from cormod.methods.contract import Modules
from cormod.methods.effort import announce
from cormod.methods.published.selector import Selector
from cormod.networks.network import Network
from cormod.prepare.design import Design

THRESHOLDS = np.arange(990, 499, -1) / 1000
POISSON = 99.607  # χ² with 60 degrees of freedom at the level 0.001.
MAX_NODES = 5000  # In one component; each threshold needs all of its eigenvalues.
_STOP = 200
_FEWEST_EIGENVALUES = 50
_BINS = np.linspace(0, 3, 61)
_AHEAD, _BATCH = 64, 4  # Thresholds whose networks, and whose spectra, are computed together.


@dataclass(frozen=True, kw_only=True)
class RandomMatrix(Selector):
    criterion = ("random matrix theory", "Luo et al. 2007")
    works_on = ("threshold",)
    needs = "it reads a thresholded matrix"
    uses_weights = True

    def select(self, values: Floats, design: Design) -> Modules:
        grid = THRESHOLDS if self.usual_thresholds else self.candidates(values, len(THRESHOLDS))
        scores: list[float] = []
        density, best, ended = [], None, False
        for network, score in track(self._scan(values, grid), len(grid), "Thresholds"):
            if score < POISSON:
                best = len(scores), network
            density.append(network.density)
            scores.append(score)
            if ended := best is not None and score >= _STOP:
                break
        table = self.score_table(grid[: len(scores)], density, scores)
        warnings = []
        if not ended and len(scores) < len(grid):
            warnings.append(
                f"The scan stopped at the threshold {grid[len(scores)]:.3g}, which joins more than "
                f"{MAX_NODES:,} features in one component. To go lower, use fewer features (--top)."
            )
        if best is None:
            verdict = (
                f"At no threshold are there {_FEWEST_EIGENVALUES} distinct eigenvalues "
                "whose spacings "
                "follow the Poisson law."
            )
            return self.refuse(values.shape[1], table, verdict, *warnings)
        verdict = (
            "This is the lowest threshold at which the eigenvalue spacings follow the Poisson law "
            f"(χ² = {scores[best[0]]:.1f}, below {POISSON})."
        )
        return self.conclude(table, *best, verdict, *warnings)

    def _scan(self, values: Floats, grid: Floats) -> Iterator[tuple[Network, float]]:
        """Each network and its χ², computed only as far as they are asked for and small enough."""
        estimators, told = (self.estimator, replace(self.estimator, positive=True)), False
        for start in range(0, len(grid), _AHEAD):
            path, rising = (each.path(values, grid[start : start + _AHEAD]) for each in estimators)
            for first in range(0, len(path), _BATCH):
                batch = list(zip(path, rising, strict=True))[first : first + _BATCH]
                largest = np.diff(components(batch[-1][0].graph())[1]).max(initial=0)
                if largest > MAX_NODES:
                    return
                if largest > MAX_NODES / 4 and not told:
                    announce(5e-11 * min(path[0].size, MAX_NODES) ** 3 * _AHEAD)
                    told = True
                yield from zip(path[first:], parallel_map(_score, batch), strict=False)


def _score(networks: tuple[Network, Network]) -> float:
    return chi_square(spectrum(*networks))


def spectrum(network: Network, rising: Network) -> Floats:
    """The eigenvalues of the linked nodes' signed matrix, given which edges are positive."""
    from scipy.sparse import csr_array

    graph = network.graph()
    order, bounds = components(graph)
    absolute, positive = (csr_array(g[::-1], (graph.size,) * 2) for g in (graph, rising.graph()))
    signed = (2 * positive - absolute)[order][:, order]
    blocks = (signed[i:j, i:j].toarray() for i, j in pairwise(bounds))
    return 1 + np.sort(np.concatenate([[], *map(np.linalg.eigvalsh, blocks)]))


def chi_square(eigenvalues: Floats) -> float:
    """How far the unfolded spacings are from exp(−x); NaN if there are too few."""
    from scipy.interpolate import Akima1DInterpolator

    distinct = eigenvalues[np.diff(eigenvalues, prepend=-np.inf) > 1e-6]
    count = len(distinct)
    if count < _FEWEST_EIGENVALUES:
        return np.nan
    expected, scores = -np.diff(np.exp(-_BINS)) * (count - 1), []
    for pace in range(10, min(40, count // 5) + 1):
        knots = np.r_[np.arange(count // pace - 1) * pace, count - 1]
        spacings = np.diff(Akima1DInterpolator(distinct[knots], knots)(distinct))
        scores.append(np.sum((np.histogram(spacings, _BINS)[0] - expected) ** 2 / expected))
    return float(np.mean(scores))
