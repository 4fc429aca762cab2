"""What preparing a table learned, so that new samples can go through the same steps."""

from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats, Ints

Sheet: TypeAlias = pd.DataFrame | None


class Transform(Protocol):
    """One fitted step. It treats each sample on its own, and may change `values` in place."""

    def apply(self, values: Floats, sheet: Sheet) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Keep:
    columns: Ints

    def apply(self, values: Floats, sheet: Sheet) -> Floats:
        return values.take(self.columns, axis=1)


@dataclass(frozen=True, eq=False)
class Preparation:
    """The fitted steps of one table, in order."""

    transforms: tuple[Transform, ...]

    def transform(self, values: Floats, sheet: Sheet = None) -> Floats:
        """Samples × analysed features, from samples × the features of the table as it was read.

        What was drawn at random to keep false modules out of the search (thinned reads, broken
        ties, drawn gaps) is left at its typical value.
        """
        values = np.asarray(values, float)
        for step in self.transforms:  # The first is a `Keep`, which copies.
            values = step.apply(values, sheet)
        return values
