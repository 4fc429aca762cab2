"""A table that is ready for network estimation."""

from dataclasses import dataclass

import pandas as pd

from cormod.core.arrays import Bools, Floats, Ints
from cormod.core.record import Step
from cormod.prepare.design import Design
from cormod.prepare.fitted import Preparation
from cormod.prepare.residuals import CellTable, Residuals


@dataclass(frozen=True, eq=False)
class SingleCells:
    """The cells themselves, where the prepared values are mixtures of their components."""

    table: CellTable
    shared: Bools
    """The features that vary with others beyond counting noise."""
    halves: list[Floats]
    """The prepared values of each half of the cells."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """The analysed features, sorted by id; so are the samples, unless they are a time series."""

    values: Floats
    """Samples × analysed features: normalised, adjusted, finite, and none constant."""
    missing: Bools | None
    """Where `values` was imputed; None for a complete table."""
    feature_rows: Ints
    """Each analysed feature's position in the dataset."""
    sample_rows: Ints
    """Each analysed sample's position in the dataset."""
    reasons: list[str]
    """For each feature of the dataset, why it was left out; empty if it was not."""
    design: Design
    checks: pd.DataFrame
    """Per analysed sample: sample, pc1, pc2, outlier_score, outlier, duplicate_of, block."""
    preparation: Preparation | Residuals | None
    """The fitted steps, for new samples."""
    steps: tuple[Step, ...]
    """What was done to the data, and why."""
    warnings: tuple[str, ...]
    abundance: Floats | None = None
    """For counts: the share of the analysed features that have fewer than each."""
    cells: SingleCells | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(map(str, self.steps))
