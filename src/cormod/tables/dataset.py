"""A table as it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cormod.core.arrays import Bools, Floats
from cormod.tables.sparse import Sparse


@dataclass(frozen=True, eq=False)
class Dataset:
    """Values and their labels, in the input's order."""

    values: Floats
    """Samples × features; NaN where a value is missing. It has no rows if `sparse` has them."""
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
    sparse: Sparse | None = None
    embedding: Floats | None = None
    """Samples × 2: a UMAP or the like that came with them."""

    def dense(self) -> "Dataset":
        """With all the values in `values`."""
        if self.sparse is None:
            return self
        return replace(self, values=self.sparse.dense(len(self.features)), sparse=None)

    def take(self, kept: Bools) -> "Dataset":
        """Some of the samples."""
        return replace(
            self,
            values=np.compress(kept, self.values, axis=0) if len(self.values) else self.values,
            sparse=self.sparse and self.sparse.take(kept),
            samples=self.samples[kept],
            sheet=None if self.sheet is None else self.sheet[kept],
            embedding=None if self.embedding is None else self.embedding[kept],
        )

    def to_frame(self) -> pd.DataFrame:
        """The values as a samples × features frame."""
        return pd.DataFrame(self.dense().values, self.samples, self.features)
