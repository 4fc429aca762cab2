"""Sample-sheet columns as terms of a linear model."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum, auto

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats, Numbers
from cormod.core.errors import InputError
from cormod.prepare.draft import Draft
from cormod.tables.cells import spell
from cormod.tables.ids import listed


def sheet_column(draft: Draft, name: str, option: str) -> pd.Series:
    """The column that an option names, for the analysed samples."""
    return finite(named_column(draft.dataset.sheet, name, option).iloc[draft.sample_rows])


def named_column(sheet: pd.DataFrame | None, name: str, option: str) -> pd.Series:
    if sheet is None:
        raise InputError(
            f"{option} {name!r} names a column of a sample sheet. Give one with --samples."
        )
    if name not in sheet.columns:
        names = [str(column) for column in sheet.columns]
        near = "".join(f" Did you mean {n!r}?" for n in get_close_matches(str(name), names, 1))
        raise InputError(
            f"{option} {name!r}: the sample sheet has no such column.{near} "
            f"Its columns are {listed(names, 30)}."
        )
    return sheet[name]


def finite(column: pd.Series) -> pd.Series:
    return column.mask(column.isin([np.inf, -np.inf]))


class Kind(Enum):
    """What a column of the sheet holds."""

    LEVELS = auto()
    """Text, or two numbers."""
    NUMBERED = auto()
    """A few whole numbers, as of batches or doses: levels that also have an order."""
    NUMBERS = auto()

    @classmethod
    def of(cls, column: pd.Series) -> "Kind":
        levels = column.dropna().unique()
        if column.dtype.kind not in "iuf" or len(levels) <= 2:
            return cls.LEVELS
        few = len(levels) <= min(len(column) / 3, 24) and (levels % 1 == 0).all()
        return cls.NUMBERED if few else cls.NUMBERS


@dataclass(frozen=True, eq=False)
class Covariate:
    """A column as terms of a model. Samples without a value form a level of their own."""

    name: str
    levels: pd.Index | None
    """None if its effect is linear."""
    mean: float = 0

    @classmethod
    def fit(cls, column: pd.Series) -> "Covariate":
        # Batches 1 to 4 are not points on a line.
        if Kind.of(column) is Kind.NUMBERS:
            return cls(str(column.name), None, column.mean())
        return cls(str(column.name), _labels(column).unique())

    @property
    def width(self) -> int:
        return 2 if self.levels is None else len(self.levels) - 1

    def values(self, column: pd.Series) -> Numbers:
        """Its numbers, or the positions of its levels, with −1 for a new one."""
        if self.levels is None:
            return column.to_numpy(float, na_value=np.nan)
        return self.levels.get_indexer(_labels(column))

    def terms(self, values: Numbers) -> Floats:
        """A new level lies in the middle of the known ones."""
        if self.levels is None:
            return np.column_stack([np.nan_to_num(values - self.mean), np.isnan(values)])
        own = values[:, None] == np.arange(1, len(self.levels))
        return np.where(values[:, None] < 0, 1 / len(self.levels), own)

    def encode(self, column: pd.Series) -> Floats:
        values = self.values(column)
        if self.levels is not None and (values < 0).any():
            raise InputError(
                f"The effect of {self.name} was learned without the level "
                f"{listed(column[values < 0].unique())}, so it cannot be removed from them."
            )
        return self.terms(values)


def require_columns(sheet: pd.DataFrame, names: list[str]) -> None:
    if not set(names) <= set(sheet):
        raise InputError(f"These samples need {listed(names)} in a sample sheet (--samples).")


def _labels(column: pd.Series) -> pd.Index:
    """As text, so that 1 and 1.0 are one level, and any level can be saved."""
    codes, found = pd.factorize(column)
    return pd.Index([*(str(spell(level)) for level in found), ""], dtype=object)[codes]


def terms(column: pd.Series) -> Floats:
    """Centred model columns of unit length."""
    matrix = Covariate.fit(column).encode(column)
    matrix = matrix[:, np.ptp(matrix, axis=0) > 0]
    matrix -= matrix.mean(axis=0)
    return matrix / np.linalg.norm(matrix, axis=0)


def basis(matrices: Iterable[Floats], samples: int) -> Floats:
    """Orthonormal columns that span all the terms."""
    vectors, lengths, _ = np.linalg.svd(np.hstack([np.empty((samples, 0)), *matrices]), False)
    return vectors[:, lengths > 1e-8]


def overlap(first: Floats, second: Floats) -> float:
    """The largest squared correlation between combinations of two orthonormal bases."""
    return float(np.linalg.svd(first.T @ second, compute_uv=False).max(initial=0) ** 2)
