"""A published method is an estimator, a criterion that chooses from its path, and a detector."""

from abc import abstractmethod
from dataclasses import dataclass
from time import perf_counter
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from cormod import networks
from cormod.core.arrays import Floats, Ints
from cormod.core.errors import InputError
from cormod.core.record import Step, counted
from cormod.methods import wording
from cormod.methods.contract import Method, Modules, at_the_edge, candidate_table, check_thresholds
from cormod.networks.estimator import Estimator
from cormod.networks.measures import MEASURES
from cormod.networks.network import Network
from cormod.prepare.design import Design

CANDIDATES = 50
UNTESTED = "The modules were not tested against chance."


@dataclass(frozen=True, kw_only=True)
class Selector(Method):
    """A subclass is one criterion, and its defaults are those of its paper."""

    network: str = "threshold"
    measure: str = "pearson"

    criterion: ClassVar[tuple[str, ...]]
    """What the record calls it, then its sources."""
    works_on: ClassVar[tuple[str, ...]] = ("threshold", "glasso", "neighborhood", "clime")
    needs: ClassVar[str] = "it compares the edges of sparse networks"
    """Why other networks make no sense."""
    uses_weights: ClassVar[bool] = False
    """Whether the detector sees the edges' weights."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.network == "soft":
            if self.max_density:
                raise InputError("--network soft links every pair, so it takes no --max-density.")
            if 0 in self.grid:
                raise InputError(
                    "A power (--at, --grid) must be above 0: at 0 all pairs are alike."
                )
        if self.network == "threshold":
            check_thresholds(self.grid)
        networks.estimator(self.network, self.measure, self.positive)

    def find(self, values: Floats, design: Design) -> Modules:
        MEASURES[self.measure].announce(*values.shape)
        return self.select(values, design)

    def again(self, values: Floats, found: Modules) -> Ints:
        """At the chosen value; but as many edges, since chance lifts more over a threshold."""
        if self.network == "threshold":
            network = self.estimator.similarity(values).strongest(len(found.network))
        else:
            (network,) = self.estimator.path(values, np.array([found.value]))
        return self.modules(network, self.final_partition(network))

    @abstractmethod
    def select(self, values: Floats, design: Design) -> Modules:
        """Score the candidates, and end with `choose`, `conclude` or `refuse`."""

    @property
    def estimator(self) -> Estimator:
        return networks.estimator(self.network, self.measure, self.positive)

    @property
    def usual_thresholds(self) -> bool:
        """Whether the candidates are thresholds, and left to the criterion."""
        return self.network == "threshold" and not (self.grid or self.max_density)

    def candidates(self, values: Floats, count: int = CANDIDATES) -> Floats:
        """The user's candidates, or else the estimator's; sparsest first."""
        if self.grid:
            return np.unique(self.grid)[::-1]
        return self.estimator.grid(values, count, self.max_density)

    def timed_path(self, values: Floats, grid: Floats) -> tuple[list[Network], float]:
        """A path and its seconds, which foretell those of resampled paths for any estimator."""
        start = perf_counter()
        return self.estimator.path(values, grid), perf_counter() - start

    def final_partition(self, network: Network) -> Ints:
        return self.partition(network, getattr(self, "weighted", self.uses_weights), "final")

    def score_table(self, grid: Floats, density: Any, score: Any, **own: Any) -> pd.DataFrame:
        """The candidates of a criterion that never looks at communities."""
        return candidate_table(self.measure, grid, density, np.nan, score, **own)

    def conclude(
        self, table: pd.DataFrame, row: int, network: Network, verdict: str, *warnings: str
    ) -> Modules:
        """Choose a row of a `score_table`, and partition its network alone."""
        partition = self.final_partition(network)
        count = self.modules(network, partition).max()
        table = table.assign(modules=np.where(np.arange(len(table)) == row, count, np.nan))
        return self.choose(table, row, network, partition, f"{verdict} {UNTESTED}", *warnings)

    def choose(
        self,
        table: pd.DataFrame,
        row: int,
        network: Network,
        partition: Ints,
        verdict: str,
        *warnings: str,
    ) -> Modules:
        """End with one row of the table."""
        value, parameter = float(table["value"].iloc[row]), wording.NETWORKS[self.network][1]
        partitioned = wording.citing(
            f"The network at a {parameter} of {value:.3g} had {counted(len(network), 'edge')}, "
            "and was partitioned by {}.",
            *wording.DETECTORS[self.detector],
        )
        dropped = Step(f"Modules of fewer than {self.min_size} features were dropped.")
        return Modules(
            labels=self.modules(network, partition),
            reasons=np.where(network.degree > 0, "module too small", "no edge").tolist(),
            network=network,
            measure=self.measure,
            verdict=verdict,
            steps=(*self._steps(), partitioned, dropped),
            candidates=table.assign(chosen=np.arange(len(table)) == row),
            parameter=parameter,
            value=value,
            score=float(table["score"].iloc[row]),
            warnings=warnings + at_the_edge(table, row),
        )

    def refuse(self, size: int, table: pd.DataFrame, verdict: str, *warnings: str) -> Modules:
        """End with no modules among so many features."""
        return Modules(
            labels=np.zeros(size, np.int64),
            reasons=["no modules found"] * size,
            network=Network.empty(size),
            measure=self.measure,
            verdict=verdict,
            steps=self._steps(),
            candidates=table,
            parameter=wording.NETWORKS[self.network][1],
            warnings=warnings,
        )

    def _steps(self) -> tuple[Step, ...]:
        steps = [wording.estimated(self.network, self.measure, self.positive)]
        if self.criterion:
            compared = f"Values of the {wording.NETWORKS[self.network][1]} were compared by {{}}."
            steps.append(wording.citing(compared, *self.criterion))
        return tuple(steps)
