"""The largest savings of the regularized map equation (Neuman, Smiljanić and Rosvall 2025)."""

from dataclasses import dataclass

import numpy as np

from cormod import communities
from cormod.communities.infomap import infomap
from cormod.communities.map_equation import savings
from cormod.core.arrays import Floats, Ints
from cormod.core.executor import parallel_map, stream
from cormod.methods.contract import Method, Modules, candidate_table
from cormod.methods.published.selector import UNTESTED, Selector
from cormod.networks.network import Network
from cormod.prepare.design import Design

_CANDIDATES = 20


def regularized_savings(method: Method, network: Network) -> tuple[float, Ints]:
    """The savings of the unweighted network, and the partition that gives them."""
    graph, rng = network.graph(weighted=False), stream(method.seed, "savings")
    if method.detector == "infomap":
        partition = infomap(graph, rng, regularized=True)
    else:
        partition = communities.detector(method.detector)(graph, rng)
    return savings(graph, partition, regularized=True), partition


@dataclass(frozen=True, kw_only=True)
class Savings(Selector):
    criterion = ("the codelength savings of the regularized map equation", "Neuman et al. 2025")

    def select(self, values: Floats, design: Design) -> Modules:
        if self.usual_thresholds:
            grid: Floats = np.arange(90, 9, -2) / 100
        else:
            grid = self.candidates(values, _CANDIDATES)
        path = self.estimator.path(values, grid)
        results = parallel_map(regularized_savings, path, self, label="Candidates")
        scores, partitions = zip(*results, strict=True)
        counts = [self.modules(*pair).max() for pair in zip(path, partitions, strict=True)]
        density = [network.density for network in path]
        table = candidate_table(self.measure, grid, density, counts, scores)
        # The published scan runs upwards from the lowest threshold and takes the first maximum.
        best = len(scores) - 1 - int(np.argmax(scores[::-1]))
        if scores[best] <= 0:
            return self.refuse(
                values.shape[1], table, "At no candidate do modules shorten the regularized code."
            )
        verdict = (
            f"This network has the largest regularized codelength savings, {scores[best]:.1%}."
        )
        return self.choose(table, best, path[best], partitions[best], f"{verdict} {UNTESTED}")
