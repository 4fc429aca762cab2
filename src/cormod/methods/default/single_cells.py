"""The default method for single cells, of which only some genes vary beyond counting noise."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from cormod.core.arrays import Bools, Floats, Ints
from cormod.methods.contract import Modules, candidate_table
from cormod.methods.default import Default
from cormod.methods.default.tuning import Tuning
from cormod.networks.network import Network
from cormod.prepare.design import Design

# Noise weakens all correlations between genes, so the main patterns take lower ones. And the
# components hide most of it, so a module asks more of a member.
TUNING = Tuning(caution=300, family=0.3, least_pattern=0.25)
_NOISE = "it is not among the genes that vary with others most clearly beyond counting noise"


@dataclass(frozen=True, kw_only=True, eq=False)
class InCells(Default):
    """Takes mixtures of principal components for samples, and searches the `shared` features."""

    shared: Bools

    @classmethod
    def of(cls, method: Default, shared: Bools) -> "InCells":
        given = {each.name: getattr(method, each.name) for each in fields(method)}
        return replace(cls(shared=shared, **given), measure="pearson", tuning=TUNING)

    def find(self, values: Floats, design: Design) -> Modules:
        size, rows = len(self.shared), np.flatnonzero(self.shared)
        if len(rows) < max(self.min_size, 3):
            return Modules(
                labels=(none := np.zeros(size, np.int64)),
                reasons=np.where(self.shared, "it follows no module", _NOISE).tolist(),
                network=Network.empty(size),
                measure=self.measure,
                verdict="The genes vary together no more than depth and counting noise explain.",
                steps=(),
                candidates=candidate_table([], [], [], [], []),
                submodule=none,
                supermodule=none,
                second_module=none,
            )
        found = super().find(values[:, rows], Design.independent(len(values)))
        each = ("labels", "submodule", "supermodule", "second_module")
        edges = found.network
        return replace(
            found,
            reasons=self._spread(np.array(found.reasons, object), _NOISE).tolist(),
            network=Network.from_edges(size, rows[edges.source], rows[edges.target], edges.weight),
            verdict=found.verdict.partition(" A table of this size")[0],
            warnings=(),
            **{name: self._spread(getattr(found, name), 0) for name in each},
        )

    def again(self, values: Floats, found: Modules) -> Ints:
        """Untested, since a main cell type is near the limit however clear its members are."""
        untested = replace(found, least_evidence=-np.inf)
        return self._spread(super().again(values[:, self.shared], untested), 0)

    def _spread(self, values: Any, rest: Any) -> Any:
        every = np.full(len(self.shared), rest, values.dtype)
        every[self.shared] = values
        return every
