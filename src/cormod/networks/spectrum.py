"""The dominant factors of a set of profiles: how to damp them, and how to imitate them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba.extending import register_jitable

from cormod.core.arrays import Floats
from cormod.core.executor import parallel_map

_BAND = 4096


def unit(rows: Floats) -> Floats:
    """Scale each row to length 1, in place."""
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-20)[:, None]
    return rows


@register_jitable
def without_self(product: Any, length: Any, weight: Any) -> Any:
    """A unit row's correlation with a sum that holds it `weight` times, once it is left out.

    `product` is their inner product, and `length` the squared length of the sum.
    """
    remaining = np.maximum(length - 2 * weight * product + weight**2, 1e-12)
    return np.minimum(np.maximum((product - weight) / np.sqrt(remaining), -0.9999), 0.9999)


def _band_gram(matrix: Floats, start: int) -> Floats:
    band = matrix[start : start + _BAND]
    return band.T @ band


def _eigen(matrix: Floats) -> tuple[Floats, Floats]:
    """The positive eigenvalues of matrixᵀ·matrix, largest first, and their vectors."""
    gram = np.zeros((matrix.shape[1],) * 2)
    starts = range(0, len(matrix), _BAND)
    for first in range(0, len(starts), 8):  # A few bands at a time bound the memory.
        gram += sum(parallel_map(_band_gram, starts[first : first + 8], matrix))
    values, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(values > 1e-6 * values[-1])[::-1]
    return values[kept], vectors[:, kept].astype(np.float32)


def compress(rows: Floats) -> Floats:
    """Rows with the same inner products, in no more dimensions than there are rows."""
    if rows.shape[1] <= len(rows):
        return rows
    values, vectors = _eigen(rows.T)
    short = np.zeros((len(rows), len(rows)), np.float32)
    short[:, : len(values)] = vectors * np.sqrt(values)
    return short


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The principal components of unit rows. The first `factors` stand out of the noise."""

    values: Floats
    vectors: Floats
    features: int
    samples: int
    factors: int

    @classmethod
    def of(cls, rows: Floats, samples: int) -> "Spectrum":
        values, vectors = _eigen(rows)
        values, vectors = values[: samples - 1], vectors[:, : samples - 1]  # Rows are centred.
        # A factor lies above the Marchenko–Pastur edge of the components after it.
        left = np.arange(len(values), 0, -1)
        longer = max(len(rows), samples - 1) - np.arange(len(values))
        rest = np.cumsum(values[::-1])[::-1] / left
        above = values > rest * (1 + np.sqrt(left / longer)) ** 2 * (1 + 2 / longer ** (2 / 3))
        # Equal factors hide each other, so the count goes on from the last one that shows.
        shown = int(np.flatnonzero(np.r_[True, above[: 2 * len(values) // 3]])[-1])
        return cls(values, vectors, len(rows), samples, shown + int(np.argmin(above[shown:])))

    @property
    def floor(self) -> float:
        """The variance of a component that is no factor."""
        return float(self.values[self.factors :].mean())

    @property
    def dimensions(self) -> float:
        """The number of independent samples that gives correlations of this size by chance."""
        squares = (self.values @ self.values - self.features) / (
            self.features * (self.features - 1)
        )
        return float(np.clip(1 / np.maximum(squares, 1e-12), 2, self.samples - 1))

    def leading(self, rows: Floats, count: int, damped: bool = True) -> Floats:
        """The rows in the first components; if damped, these weigh about the same."""
        axes = self.vectors[:, :count]
        if damped:
            knee = self.values[min(count, len(self.values) // 2)]
            axes = axes / np.sqrt(self.values[:count] + knee).astype(np.float32)
        return unit(rows @ axes)

    def whiten(self, rows: Floats) -> Floats:
        """Bring the factors down to the level of the noise, as far as the features allow.

        With under two features for each dimension, whitening would erase the features themselves.
        """
        levels = np.maximum(self.values[: self.factors + 1], self.floor)
        levels[-1] = self.floor
        dimensions = np.minimum(self.values / levels[:, None], 1).sum(axis=1)
        allowed = np.flatnonzero(dimensions <= self.features / 2)
        # The strongest factor always comes down to the next, however few the features.
        level = levels[max(allowed.max(initial=0), min(1, self.factors))]
        return self.flatten(rows, level)

    def flatten(self, rows: Floats, level: float) -> Floats:
        """Cap the variance of every factor at a level. The columns keep their meaning."""
        axes = self.vectors[:, : self.factors]
        loss = np.minimum(np.sqrt(level / self.values[: self.factors]) - 1, 0).astype(np.float32)
        return unit(rows + (rows @ axes * loss) @ axes.T)

    def imitate(self, noise: Floats, rng: np.random.Generator) -> Floats:
        """Give unit noise these factors, with Gaussian loadings that know nothing of modules."""
        excess = (self.values[: self.factors] - self.floor) / self.features
        loadings = rng.standard_normal((len(noise), self.factors), np.float32)
        factors = (self.vectors[:, : self.factors] * np.sqrt(excess)).astype(np.float32)
        if len(self.values) < min(self.features, self.samples - 1):
            # Copied samples span fewer dimensions than shuffled ones do.
            noise = unit(noise @ self.vectors @ self.vectors.T)
        return unit(noise * np.float32(np.sqrt(max(1 - excess.sum(), 0))) + loadings @ factors.T)
