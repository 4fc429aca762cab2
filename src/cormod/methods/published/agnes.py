"""AGNES (Mestres, Bochkina and Mayer 2018): the network whose neighbourhoods cluster best."""

from dataclasses import dataclass

import numpy as np

from cormod.core.arrays import Floats, Ints, kernel
from cormod.core.bits import count_bits
from cormod.core.errors import InputError
from cormod.methods.contract import Modules
from cormod.methods.effort import announce, bounded_map
from cormod.methods.published.selector import Selector
from cormod.networks.network import Network, pair_count
from cormod.prepare.design import Design

MAX_NODES = 20_000  # The dissimilarities and SciPy's copy of them take 3.2 GB.
_FEWEST_NODES = 31


@dataclass(frozen=True, kw_only=True)
class Agnes(Selector):
    detector: str = "walktrap"

    criterion = ("the AGNES coefficient", "Mestres et al. 2018")

    def select(self, values: Floats, design: Design) -> Modules:
        grid = self.candidates(values)
        path = self.estimator.path(values, grid)
        linked = np.array([np.count_nonzero(network.degree) for network in path])
        if linked.max() > MAX_NODES:
            raise InputError(
                f"--select agnes would cluster {linked.max():,} linked features, and the limit is "
                f"{MAX_NODES:,}. Use fewer features (--top) or a lower --max-density."
            )
        announce(5e-8 * linked @ linked)
        scores = bounded_map(coefficient, path, label="Candidates", memory=8 * linked.max() ** 2)
        table = self.score_table(grid, [network.density for network in path], scores, linked=linked)
        best = int(np.argmax(scores))
        if scores[best] == 0:
            return self.refuse(
                values.shape[1],
                table,
                f"No candidate links the {_FEWEST_NODES} distinct features that AGNES needs.",
            )
        verdict = f"This network has the largest agglomerative coefficient, {scores[best]:.3f}."
        return self.conclude(table, best, path[best], verdict)


def coefficient(network: Network) -> float:
    """The agglomerative coefficient of the linked nodes, times their share of all nodes."""
    from scipy.cluster.hierarchy import linkage

    degree = network.degree
    size = int(np.count_nonzero(degree))
    if size < _FEWEST_NODES:
        return 0.0
    number, apart = np.cumsum(degree > 0) - 1, np.empty(pair_count(size))
    _dissimilarities(number[network.source], number[network.target], degree[degree > 0], apart)
    merges = linkage(apart, "average")
    height, leaves = merges[:, 2], (merges[:, :2] < size).sum(axis=1)
    return float(leaves @ (1 - height / height[-1]) / network.size) if height[-1] > 0 else 0.0


@kernel
def _dissimilarities(source: Ints, target: Ints, degree: Ints, apart: Floats) -> None:
    """One minus the cosine between every two neighbourhoods, which include their own node."""
    size = len(degree)
    sets = np.zeros((size, (size + 63) // 64), np.uint64)
    for node in range(size):
        sets[node, node >> 6] = np.uint64(1) << np.uint64(node & 63)
    for edge in range(len(source)):
        for i, j in ((source[edge], target[edge]), (target[edge], source[edge])):
            sets[i, j >> 6] |= np.uint64(1) << np.uint64(j & 63)
    pair = 0
    for i in range(size):
        for j in range(i + 1, size):
            shared = 0
            for word in range(sets.shape[1]):
                shared += count_bits(sets[i, word] & sets[j, word])
            apart[pair] = 1 - shared / np.sqrt((degree[i] + 1) * (degree[j] + 1))
            pair += 1
