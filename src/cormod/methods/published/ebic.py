"""The extended Bayesian information criterion (Foygel and Drton 2010) on a graphical lasso path."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from cormod.core.arrays import Floats
from cormod.core.executor import parallel_map
from cormod.methods.contract import Modules, candidate_table
from cormod.methods.published.selector import UNTESTED, Selector
from cormod.networks.glasso import GraphicalLasso, log_likelihood
from cormod.prepare.design import Design

GAMMA = 0.5
_CANDIDATES = 20


@dataclass(frozen=True, kw_only=True)
class Ebic(Selector):
    criterion = ("the extended BIC", "Foygel and Drton 2010")
    works_on = ("glasso",)
    needs = "it needs a likelihood"
    uses_weights = True

    def select(self, values: Floats, design: Design) -> Modules:
        estimator, grid = cast(GraphicalLasso, self.estimator), self.candidates(values, _CANDIDATES)
        precisions = estimator.precisions(values, grid)
        samples, size = values.shape
        # One at a time, because each factorisation may take a features × features matrix.
        likelihood = samples * np.array(list(map(log_likelihood, precisions, grid)))
        edges = np.array([len(precision.value) for precision in precisions])
        scores = -2 * likelihood + edges * (np.log(samples) + 4 * GAMMA * np.log(size))

        path = [precision.network(estimator.positive) for precision in precisions]
        partitions = parallel_map(self.final_partition, path, label="Candidates")
        counts = [self.modules(*pair).max() for pair in zip(path, partitions, strict=True)]
        density = [network.density for network in path]
        table = candidate_table(
            estimator.measure, grid, density, counts, scores, log_likelihood=likelihood, edges=edges
        )
        best = int(np.argmin(scores))
        verdict = f"This penalty has the smallest extended BIC (γ = {GAMMA}), {scores[best]:,.1f}."
        if counts[best] == 0:
            verdict += (
                " Its network is too sparse for modules. EBIC keeps few edges unless samples far"
                " outnumber features; --select auto judges the modules instead."
            )
        else:
            verdict += f" {UNTESTED}"
        return self.choose(table, best, path[best], partitions[best], verdict)
