"""Per-feature rescalings: ranks, normal scores and unit length."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cormod.core.arrays import Floats, Ints, kernel

_CHUNK_VALUES = 2**16


def chunks(values: Floats) -> Iterator[slice]:
    """Runs of columns whose temporary arrays stay in the processor's cache."""
    width = max(16, _CHUNK_VALUES // max(1, len(values)))
    return (slice(start, start + width) for start in range(0, values.shape[1], width))


def evenly(length: int, most: int) -> Ints:
    """Up to `most` positions, spread over the whole length."""
    return np.linspace(0, length - 1, min(length, most)).round().astype(np.intp)


def variances(values: Floats) -> Floats:
    """Of each column's observed values."""
    return np.concatenate([np.nanvar(values[:, c], axis=0, dtype=float) for c in chunks(values)])


def ranks(values: Floats) -> Floats:
    """Each column's ranks from 1, ties averaged: float32, in column-major order."""
    ranked = np.empty(values.shape[::-1], np.float32)
    for chunk in chunks(values):
        rows = np.array(values[:, chunk].T, np.float64, order="C")
        _average_ties(rows, rows.argsort(axis=1), ranked[chunk])
    return ranked.T


@dataclass(frozen=True, eq=False)
class NormalScores:
    """The nonparanormal transform, Φ⁻¹(rank / (n + 1)), by rank among the fitted values."""

    ordered: Floats
    """Features × samples."""

    @classmethod
    def fit(cls, values: Floats) -> "NormalScores":
        return cls(np.sort(values.T, axis=1))

    def apply(self, values: Floats, sheet: object = None) -> Floats:
        from scipy.special import ndtri

        # Ranks are whole or half numbers, so a small table holds every possible score.
        steps = 2 * self.ordered.shape[1] + 2
        table = ndtri(np.arange(steps) / steps).astype(np.float32)
        scores = np.empty(values.shape, np.float32)
        for known, column, out in zip(self.ordered, values.T, scores.T, strict=True):
            out[:] = table[known.searchsorted(column) + known.searchsorted(column, "right") + 1]
        return scores


@dataclass(frozen=True, eq=False)
class Standardize:
    """Puts new values on the scale on which the fitted ones are centred and of unit length."""

    mean: Floats
    length: Floats

    @classmethod
    def fit(cls, values: Floats) -> "Standardize":
        mean = values.mean(axis=0, dtype=float)
        # Each column's length, as its product with its own direction, which cannot overflow.
        parts = (
            np.einsum("ij,ji->j", values[:, c] - mean[c], standardize(values[:, c]))
            for c in chunks(values)
        )
        return cls(mean, np.concatenate([*parts]))

    def apply(self, values: Floats, sheet: object = None) -> Floats:
        return (values - self.mean) / self.length


def normal_scores(values: Floats) -> Floats:
    return NormalScores.fit(values).apply(values)


def standardize(values: Floats) -> Floats:
    """Features × samples in float32, each row centred and of unit length, or zero if constant."""
    unit = np.empty(values.shape[::-1], np.float32)
    for chunk in chunks(values):
        rows = np.array(values[:, chunk].T, np.float64, order="C")
        if values.dtype == np.float64:  # Only these can overflow or underflow when squared.
            exponent = np.frexp(np.abs(rows).max(axis=1, keepdims=True))[1]
            rows *= np.ldexp(1.0, -exponent.clip(-1000, 1000))
        rows -= rows[:, :1].copy()  # Leaves a constant exactly zero, as its rounded mean may not.
        rows -= rows.mean(axis=1, keepdims=True)
        length = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        np.multiply(rows, 1 / np.where(length > 0, length, 1)[:, None], out=unit[chunk])
    return unit


@kernel
def _average_ties(rows: Floats, order: Ints, ranked: Floats) -> None:
    features, samples = rows.shape
    for i in range(features):
        start = 0
        while start < samples:
            end = start + 1
            while end < samples and rows[i, order[i, end]] == rows[i, order[i, start]]:
                end += 1
            for position in range(start, end):
                ranked[i, order[i, position]] = (start + end + 1) / 2
            start = end
