"""The principal components of a table's profiles, and the views that reweigh them."""

from dataclasses import dataclass

import numpy as np

from cormod.core.arrays import Floats
from cormod.core.executor import parallel_map
from cormod.methods.default.tuning import Tuning
from cormod.prepare.scores import evenly

_BAND = 4096
_PROBES = 200


def unit(rows: Floats) -> Floats:
    """Scale each row to length 1, in place."""
    rows /= np.maximum(lengths(rows), 1e-12)
    return rows


def lengths(rows: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]


def _band_gram(matrix: Floats, start: int) -> Floats:
    return matrix[start : start + _BAND].T @ matrix[start : start + _BAND]


def gram(rows: Floats) -> Floats:
    """The inner products along the shorter side, which has all the eigenvalues."""
    matrix = rows if len(rows) >= rows.shape[1] else rows.T
    total, starts = np.zeros((matrix.shape[1],) * 2), range(0, len(matrix), _BAND)
    for first in range(0, len(starts), 8):  # A few bands at a time bound the memory.
        total += sum(parallel_map(_band_gram, starts[first : first + 8], matrix))
    return total


def dimensions(rows: Floats) -> float:
    """The number of independent samples at which unit rows would correlate so much by chance.

    It is that of the median feature, so that a crowd of near copies does not decide it.
    """
    squares = np.square(rows[evenly(len(rows), _PROBES)] @ rows[evenly(len(rows), _BAND)].T)
    others = squares.sum(axis=1) - squares.max(axis=1)  # The largest may be the feature itself.
    return (squares.shape[1] - 1) / max(float(np.median(others)), 1e-9)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Unit rows, features × samples, as `scores @ axes`."""

    rows: Floats
    scores: Floats
    variances: Floats
    """Of the components, largest first, in features' worth."""
    axes: Floats | None
    """Components × samples. A table with more samples than features goes without."""

    @classmethod
    def of(cls, rows: Floats) -> "Spectrum":
        values, vectors = np.linalg.eigh(gram(rows))
        kept = np.flatnonzero(values >= 1e-6 * values[-1])[::-1]
        values, vectors = values[kept].astype(np.float32), vectors[:, kept].astype(np.float32)
        values = np.maximum(values, 1e-12)
        if len(rows) < rows.shape[1]:
            return cls(rows, vectors * np.sqrt(values), values, None)
        return cls(rows, rows @ vectors, values, vectors.T)

    def damped(self, tuning: Tuning) -> Floats:
        """Unit rows in which a component of variance λ is scaled by 1 / √(λ + the knee's)."""
        knee = min(tuning.knee * len(self.variances), len(self.rows) / tuning.features_per_factor)
        return unit(self.scores / np.sqrt(self.variances + self.variances[int(knee)]))

    def above_noise(self) -> int:
        """How many components exceed the largest of independent features (Marchenko–Pastur)."""
        features, samples = self.rows.shape
        return int(np.sum(self.variances > (1 + np.sqrt(features / samples)) ** 2))

    def factors(self) -> int:
        """How many lie above the Marchenko–Pastur edge of the components after them."""
        values, (features, samples) = self.variances, self.rows.shape
        left = np.arange(len(values), 0, -1)
        longer = max(features, samples - 1, len(values)) - np.arange(len(values))
        rest = np.cumsum(values[::-1])[::-1] / left
        above = values > rest * (1 + np.sqrt(left / longer)) ** 2 * (1 + 2 / longer ** (2 / 3))
        # Equal factors hide each other, so the count goes on from the last one that shows.
        shown = int(np.flatnonzero(np.r_[True, above[: 2 * len(values) // 3]])[-1])
        count = shown + int(np.argmin(above[shown:]))
        # Very many samples also tell apart the features' unequal shares of noise.
        return min(count, self.above_noise()) if samples > 2 * features else count

    def bands(self, tuning: Tuning) -> list[slice]:
        """Runs of components with about the same variance."""
        values, ends = self.variances, [0]
        while ends[-1] < len(values):
            alike = int(np.sum(values >= values[ends[-1]] / tuning.band_ratio))
            end = max(alike, ends[-1] + tuning.band_width)
            ends.append(end if end + tuning.band_width <= len(values) else len(values))
        return list(map(slice, ends[:-1], ends[1:]))
