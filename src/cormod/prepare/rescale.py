"""The small fitted steps of which the normalisations are made."""

from dataclasses import dataclass

import numpy as np

from cormod.core.arrays import Bools, Floats
from cormod.core.errors import InputError
from cormod.prepare.fitted import Sheet, Transform


@dataclass(frozen=True)
class Log:
    """log2(scale · x + offset). A new value below `least` is raised to it."""

    offset: float
    least: float = 0
    scale: float = 1

    def apply(self, values: Floats, sheet: Sheet) -> Floats:
        np.maximum(values, self.least, out=values)
        values *= self.scale
        values += self.offset
        return np.log2(values, out=values)


@dataclass(frozen=True)
class Unlog:
    """From log(count + 1) back to counts."""

    base: float

    def apply(self, values: Floats, sheet: Sheet) -> Floats:
        counts = self.base**values - 1
        return np.where(np.abs(counts - counts.round()) < 0.1, counts.round(), counts)


@dataclass(frozen=True)
class CentreLogs:
    """From log2 values to natural log-ratios to the sample's geometric mean."""

    def apply(self, values: Floats, sheet: Sheet) -> Floats:
        values -= values.mean(axis=1, keepdims=True, dtype=np.float64)
        values *= np.log(2)
        return values


@dataclass(frozen=True)
class Reads:
    """From proportions to reads, where each sample's smallest value is one read."""

    def apply(self, values: Floats, sheet: Sheet) -> Floats:
        values /= values.min(axis=1, keepdims=True, where=values > 0, initial=np.inf)
        return values


@dataclass(frozen=True, eq=False)
class WholeSamples:
    """Steps that need all of a sample's values. Meanwhile, gaps hold what its level predicts."""

    means: Floats
    transforms: tuple[Transform, ...] = ()

    def fill(self, values: Floats) -> Bools:
        """Fill the gaps in place, and return them."""
        gaps = np.isnan(values)
        if gaps.any():
            np.nan_to_num(values, copy=False)
            expected = np.einsum("ij,j->i", ~gaps, self.means)
            levels = values.sum(axis=1) / np.where(expected > 0, expected, 1)
            rows, columns = np.nonzero(gaps)
            values[rows, columns] = levels[rows] * self.means[columns]
        return gaps

    def apply(self, values: Floats, sheet: Sheet) -> Floats:
        if (values < 0).any():
            raise InputError(
                "These samples have negative values, and the table that was fitted held counts or "
                "abundances. Give them on that scale."
            )
        gaps = self.fill(values)
        for step in self.transforms:
            values = step.apply(values, sheet)
        values[gaps] = np.nan
        return values
