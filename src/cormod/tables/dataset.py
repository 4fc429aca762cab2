"""A table as it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from cormod.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Dataset:
    """Values and their labels, in the input's order."""

    values: Floats
    """Samples × features; NaN where a value is missing."""
    samples: pd.Index
    """Distinct ids, as text."""
    features: pd.Index
    """Distinct ids, as text."""
    annotations: pd.DataFrame
    """The input's annotation columns, one row per feature; it may have no columns."""
    sheet: pd.DataFrame | None = None
    """Sample annotations and traits, one row per sample; numeric columns have a numeric type."""
    sha256: str = ""
    notes: tuple[str, ...] = ()
    """How the input was understood, in sentences."""
    warnings: tuple[str, ...] = ()
    kind: str = ""
    """What the format says the values are: "counts", "composition", "intensities", "spectra"."""
    repeated: tuple[str, ...] = ()
    """The ids that stood for several features, or several samples, in the input."""
    left_out: tuple[str, ...] = ()
    """For each feature, why the table rules it out, if it does. Empty if it rules out none."""
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For columns of text in `sheet`, the values in the order in which the sheet gave them."""
    files: tuple[Path, ...] = ()
    """Those that it was read from."""

    def to_frame(self) -> pd.DataFrame:
        """The values as a samples × features frame."""
        return pd.DataFrame(self.values, self.samples, self.features)
