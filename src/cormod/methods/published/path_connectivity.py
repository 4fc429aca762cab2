"""Path connectivity (Mestres, Bochkina and Mayer 2018): the network just past the sharpest change
in the sum of shortest paths."""

from dataclasses import dataclass

import numpy as np

from cormod.communities.components import components
from cormod.core.arrays import Floats, Ints, kernel
from cormod.core.bits import count_bits
from cormod.core.errors import InputError
from cormod.methods.contract import Modules
from cormod.methods.effort import EDGE_BYTES, announce, bounded_map
from cormod.methods.published.selector import CANDIDATES, Selector
from cormod.networks.network import Network
from cormod.prepare.design import Design

_FEWEST = 5


@dataclass(frozen=True, kw_only=True)
class PathConnectivity(Selector):
    detector: str = "walktrap"

    criterion = ("path connectivity", "Mestres et al. 2018")

    def select(self, values: Floats, design: Design) -> Modules:
        grid = self.candidates(values)
        if not self.grid:  # The method's differences presume equal steps.
            grid = np.unique(np.linspace(grid[-1], grid[0], CANDIDATES))[::-1]
        if len(grid) < _FEWEST:
            raise InputError(
                f"--select pc needs at least {_FEWEST} candidates, not {len(grid)}. "
                "Give more in --grid, or raise --max-density."
            )
        path = self.estimator.path(values, grid)
        announce(1e-10 * path[0].size * sum(map(len, path)))
        memory = EDGE_BYTES * len(path[-1])
        lengths = np.array(bounded_map(path_length, path, label="Candidates", memory=memory))
        scores = relative_changes(lengths[::-1])[::-1]
        density = [network.density for network in path]
        table = self.score_table(grid, density, scores, path_length=lengths)
        if np.isnan(scores).all():
            return self.refuse(
                values.shape[1], table, "The candidates are too sparse for their paths to change."
            )
        best = len(scores) - 1 - int(np.nanargmax(scores[::-1]))
        verdict = (
            "On the step to this network, the sum of shortest paths changes "
            f"{scores[best]:.3g} times "
            "as much as on an average sparser step."
        )
        return self.conclude(table, best, path[best], verdict)


def relative_changes(lengths: Ints) -> Floats:
    """From dense to sparse: the change on reaching each network, over the mean of those to come."""
    scores, kept = np.full(len(lengths), np.nan), lengths[: np.count_nonzero(lengths)]
    if len(kept) > 1:
        mean = (kept[-1] - kept[:-1]) / np.arange(len(kept) - 1, 0, -1)
        np.divide(np.diff(kept), mean, out=scores[1 : len(kept)], where=mean != 0)
    return np.abs(scores)


def path_length(network: Network) -> int:
    """The sum of shortest paths over connected pairs; 0 if no node has three neighbours."""
    if network.degree.max() < 3:
        return 0
    graph = network.graph(weighted=False)
    return _sum_distances(graph.indptr, graph.indices, *components(graph)) // 2


@kernel
def _sum_distances(indptr: Ints, indices: Ints, order: Ints, bounds: Ints) -> int:
    """Breadth-first searches from 64 nodes at a time, one in each bit of a word."""
    seen, arriving = np.zeros(len(indptr), np.uint64), np.zeros(len(indptr), np.uint64)
    total = 0
    for component in range(len(bounds) - 1):
        nodes = order[bounds[component] : bounds[component + 1]]
        for first in range(0, len(nodes), 64):
            seen[nodes], everyone = 0, np.uint64(0)
            for bit, node in enumerate(nodes[first : first + 64]):
                seen[node] = np.uint64(1) << np.uint64(bit)
                everyone |= seen[node]
            # A pair at distance d is still apart in d rounds.
            waiting, count = nodes.copy(), len(nodes)
            while count > 0:
                for node in waiting[:count]:
                    word = seen[node]
                    total += count_bits(everyone ^ word)
                    for edge in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                        word |= seen[np.uint32(indices[edge])]
                        if word == everyone:
                            break
                    arriving[node] = word
                left = 0
                for node in waiting[:count]:
                    seen[node], waiting[left] = arriving[node], node
                    left += arriving[node] != everyone
                count = left
    return total
