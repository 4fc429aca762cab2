"""What every method is given, and what it returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from cormod import communities
from cormod.core.arrays import Floats, Ints
from cormod.core.errors import InputError
from cormod.core.executor import stream
from cormod.core.record import Step
from cormod.networks.network import Network
from cormod.prepare.design import Design


@dataclass(frozen=True, eq=False, kw_only=True)
class Modules:
    """What a method found among the analysed features, and how."""

    labels: Ints
    """Each feature's module: 1 is the largest, 0 is none."""
    reasons: list[str]
    """Why each feature would be in module 0."""
    network: Network
    measure: str
    verdict: str
    """How sure the modules are, or why there are none, in a sentence or two."""
    steps: tuple[Step, ...]
    candidates: pd.DataFrame
    """One row for each network that was considered; see `candidate_table`."""
    parameter: str = "threshold"
    """What the candidates' values are."""
    value: float | None = None
    """The value at which `Fixed` gives the same network, if there is one."""
    warnings: tuple[str, ...] = ()
    score: float = 0
    """The criterion at the choice; for the default method, the evidence for each feature."""
    least_evidence: float = -np.inf
    """What a module needed to be kept, if the method has such a measure."""
    p: Floats | None = None
    """For each module from 1, if the method tests them against chance; so is `fdr`."""
    fdr: Floats | None = None
    submodule: Ints | None = None
    """For each feature, if the method has this level; so are the next two."""
    supermodule: Ints | None = None
    second_module: Ints | None = None
    given: list[str] | None = None
    """Each module's label, if the modules came from elsewhere."""

    def broad(self) -> "Modules":
        """The supermodules in the place of the modules."""
        assert self.supermodule is not None
        finer: dict[str, Any] = dict.fromkeys(
            ["p", "fdr", "submodule", "supermodule", "second_module"]
        )
        reasons = ["it follows no main pattern"] * len(self.labels)
        return replace(self, labels=self.supermodule, reasons=reasons, **finer)


@dataclass(frozen=True, kw_only=True)
class Method(ABC):
    """A way to find modules. Its fields are its parameters, named as their options are."""

    sign: str = "both"
    grid: tuple[float, ...] = ()
    max_density: float | None = None
    detector: str = "infomap"
    min_size: int = 5
    seed: int = 0

    def __post_init__(self) -> None:
        """Refuse what cannot work, before any table is read."""
        if self.grid and self.max_density:
            raise InputError("--grid and --max-density both set the candidates; give only one.")
        communities.detector(self.detector)

    @abstractmethod
    def find(self, values: Floats, design: Design) -> Modules:
        """The modules of prepared samples × features."""

    @abstractmethod
    def again(self, values: Floats, found: Modules) -> Ints:
        """The labels of a quick new search in some of the samples, with the choices of `found`."""

    @property
    def positive(self) -> bool:
        return self.sign == "positive"

    def partition(self, network: Network, weighted: bool, *identity: int | str) -> Ints:
        """Run the detector, with a random stream that belongs to this task."""
        detect = communities.detector(self.detector)
        return detect(network.graph(weighted), stream(self.seed, *identity))

    def modules(self, network: Network, partition: Ints, min_size: int | None = None) -> Ints:
        """A detector's partition as it is reported. A feature with no edge is in no module."""
        labels = np.where(network.degree > 0, partition + 1, 0)
        return number_modules(labels, min_size or self.min_size)


def check_thresholds(grid: tuple[float, ...]) -> None:
    if (value := max(grid, default=0)) > 1:
        raise InputError(f"A threshold (--at, --grid) lies from 0 to 1, not at {value:g}.")


def candidate_table(
    view: Any,
    value: Any,
    density: Any,
    modules: Any,
    score: Any,
    score_se: Any = np.nan,
    **own: Any,
) -> pd.DataFrame:
    """The columns that every selector reports, then its own. The view is the measure's name."""
    common = {"view": view, "value": value, "density": density, "modules": modules}
    return pd.DataFrame({**common, "score": score, "score_se": score_se, "chosen": False, **own})


def at_the_edge(table: pd.DataFrame, row: int) -> tuple[str, ...]:
    """A warning, if the optimum is the first or the last of several candidates."""
    if len(table) == 1 or 0 < row < len(table) - 1:
        return ()
    return (
        f"The optimum is at the edge of the grid (its {'densest' if row else 'sparsest'} "
        f"candidate, {table['value'].iloc[row]:.3g}), so a better one may lie beyond; see --grid.",
    )


def number_modules(labels: Ints, min_size: int) -> Ints:
    """Number modules by size, ties by first member; label 0 and small modules become 0."""
    names, first, inverse, sizes = np.unique(labels, True, True, True)
    sizes[(names == 0) | (sizes < min_size)] = 0
    number = np.empty(len(names), np.int64)
    number[np.lexsort((first, -sizes))] = np.arange(1, len(names) + 1)
    return np.where(sizes > 0, number, 0)[inverse]


def shared_members(first: Ints, second: Ints) -> Ints:
    """Modules of the first labels × those of the second. If these have none, one empty column."""
    shape = first.max() + 1, max(second.max(), 1) + 1
    return np.bincount(first * shape[1] + second, minlength=np.prod(shape)).reshape(shape)[1:, 1:]
