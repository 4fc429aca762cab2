"""A sparse undirected network, as a list of edges and as a graph for the detectors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cormod.core.arrays import Floats, Ints, kernel


class Graph(NamedTuple):
    """Symmetric CSR arrays (int64, int32, float64) without self-loops."""

    indptr: Ints
    indices: Ints
    weights: Floats

    @property
    def size(self) -> int:
        return len(self.indptr) - 1

    @property
    def strength(self) -> Floats:
        """Each node's summed weight."""
        strength, linked = np.zeros(self.size), np.diff(self.indptr) > 0
        strength[linked] = np.add.reduceat(self.weights, self.indptr[:-1][linked])
        return strength


@dataclass(frozen=True, eq=False)
class Network:
    """Edges with source < target, strongest first, so that a sparser network is a prefix."""

    size: int
    source: Ints
    target: Ints
    weight: Floats

    @classmethod
    def from_edges(cls, size: int, source: Ints, target: Ints, weight: Floats) -> "Network":
        """Sort edges of non-negative weight; ties keep their order."""
        weight = np.asarray(weight, np.float32)
        # Non-negative floats sort as their bits do, and one packed sort beats a stable argsort.
        keys = (~weight.view(np.uint32)).astype(np.uint64) << np.uint64(32)
        keys |= np.arange(len(keys), dtype=np.uint64)
        keys.sort()
        order = keys.astype(np.uint32)
        ends = (np.asarray(end, np.int32)[order] for end in (source, target))
        return cls(size, next(ends), next(ends), weight[order])

    @classmethod
    def empty(cls, size: int) -> "Network":
        return cls(size, np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))

    def __len__(self) -> int:
        return len(self.weight)

    @property
    def density(self) -> float:
        return len(self) / max(pair_count(self.size), 1)

    @property
    def degree(self) -> Ints:
        left, right = (np.bincount(end, minlength=self.size) for end in (self.source, self.target))
        return left + right

    def strongest(self, count: int) -> "Network":
        return Network(self.size, self.source[:count], self.target[:count], self.weight[:count])

    def above(self, threshold: float) -> "Network":
        """The edges whose weight is at least the threshold."""
        weaker = np.searchsorted(self.weight[::-1], np.float32(threshold))
        return self.strongest(len(self) - int(weaker))

    def graph(self, weighted: bool = True) -> Graph:
        indptr = np.r_[0, np.cumsum(self.degree)]
        weight = self.weight if weighted else np.ones_like(self.weight)
        graph = Graph(indptr, np.empty(indptr[-1], np.int32), np.empty(indptr[-1]))
        _fill_rows(self.source, self.target, weight, indptr[:-1].copy(), *graph[1:])
        return graph


def pair_count(size: int) -> int:
    return size * (size - 1) // 2


@kernel
def _fill_rows(
    source: Ints, target: Ints, weight: Floats, cursor: Ints, indices: Ints, weights: Floats
) -> None:
    for edge in range(len(source)):
        i, j = source[edge], target[edge]
        indices[cursor[i]], indices[cursor[j]] = j, i
        weights[cursor[i]] = weights[cursor[j]] = weight[edge]
        cursor[i] += 1
        cursor[j] += 1
