"""The columns of a sample sheet as factors and numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cormod.core.arrays import Bools, Floats
from cormod.prepare.roles import Role, role_of
from cormod.tables.cells import spell
from cormod.tables.limits import MIN_SAMPLES

MAX_LEVELS = 100
_MOST_NUMBERED = 24
_REFERENCE = re.compile(
    r"(?i)(?<![a-z])(?:control|ctr?l|wt|wild.?type|mock|sham|vehicle|dmso|placebo|normal|healthy"
    r"|baseline|(?:un|non).?(?:treated|infected|stimulated|responder))(?![a-z])"
    r"|^(?:pre|before|alive|living|none|no|false|neg(?:ative)?)$"
)


class Untestable(Exception):
    """Why a column of the sample sheet cannot be tested."""


@dataclass(frozen=True, eq=False)
class Trait:
    name: str
    values: Floats
    """Numbers, or positions among the levels; NaN where unknown."""
    levels: tuple[str, ...] = ()
    degree: int = 1
    """Of the polynomial in a number."""

    @classmethod
    def of(cls, column: pd.Series, order: Sequence[str] = ()) -> "Trait":
        """Text and any two numbers are levels. `order` is that of the levels in the sheet."""
        name = str(column.name)
        if column.dtype.kind in "iuf":
            values = column.to_numpy(float, na_value=np.nan)
            trait = cls(name, np.where(np.isfinite(values), values, np.nan))
            return trait.as_factor() if trait.count <= 2 else trait
        codes, found = pd.factorize(column)
        texts = list(map(spell, found))
        levels = in_order([*(level for level in order if level in set(texts)), *texts])
        places = np.r_[pd.Index(levels).get_indexer(texts), np.nan]
        return cls(name, places[codes], levels)

    @cached_property
    def known(self) -> Bools:
        return ~np.isnan(self.values)

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self.values[self.known])

    @property
    def count(self) -> int:
        return len(self.distinct)

    @property
    def role(self) -> Role | None:
        return role_of(self.name)

    @property
    def is_numbered(self) -> bool:
        """Whether it is a few numbers that each have replicates, as batches, days and doses are."""
        if self.levels or not 0 < self.count <= _MOST_NUMBERED:
            return False
        return bool(np.unique(self.values[self.known], return_counts=True)[1].min() > 1)

    def as_factor(self) -> "Trait":
        if self.levels:
            return self
        places = np.where(self.known, np.searchsorted(self.distinct, self.values), np.nan)
        return replace(self, values=places, levels=tuple(map(spell, self.distinct)))

    def matrix(self, values: Floats) -> Floats:
        """Its columns in a model, for some of its values: one for each level or power."""
        if self.levels:
            return (values[:, None] == np.unique(values)).astype(float)
        if self.degree > 1:
            values = (values - values.mean()) / (values.std() or 1)
        return values[:, None] ** np.arange(1, self.degree + 1)

    def require_testable(self) -> None:
        if self.known.sum() < MIN_SAMPLES:
            raise Untestable(f"known for fewer than {MIN_SAMPLES} samples")
        if self.count == 1:
            raise Untestable("one value only")
        if len(self.levels) > min(self.known.sum() / 2, MAX_LEVELS):
            raise Untestable("too many levels")


def in_order(levels: Sequence[str]) -> tuple[str, ...]:
    """Controls first, then as given; but by number where only that differs: C5, C20, C120."""
    parts = {level: re.split(r"(\d+(?:\.\d+)?)", level) for level in levels}
    shapes = {
        shape: i for i, shape in enumerate(dict.fromkeys(tuple(p[::2]) for p in parts.values()))
    }

    def key(level: str) -> tuple[int, int, list[float]]:
        words, numbers = parts[level][::2], parts[level][1::2]
        return -len(_REFERENCE.findall(level)), shapes[tuple(words)], list(map(float, numbers))

    return tuple(sorted(parts, key=key))


def is_id(trait: Trait, samples: pd.Index) -> bool:
    """Whether a column only names or numbers samples, subjects or replicates."""
    if trait.levels:
        return trait.role in (Role.ID, Role.SUBJECT)
    if (trait.distinct % 1).any():
        return False
    if trait.role in (Role.ID, Role.SUBJECT):
        return True
    if trait.count < 0.9 * len(samples):
        return False
    digits = pd.to_numeric(samples.str.extract(r"(\d+)\D*$")[0], errors="coerce")
    return trait.role is not Role.TIME and np.mean(digits.to_numpy() == trait.values) > 0.9
