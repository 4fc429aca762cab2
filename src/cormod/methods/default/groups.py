"""Groups of unit rows that each follow one factor: who belongs to which, and which are the same.

A feature's Fisher z with its own group's factor is normal, with that group's mean and variance,
and with any other it is standard normal.
"""

from dataclasses import dataclass
from functools import cached_property
from math import log1p, sqrt

import numpy as np

from cormod.core.arrays import Floats, Ints, kernel
from cormod.core.executor import parallel_map
from cormod.methods.contract import number_modules
from cormod.methods.default.spectrum import lengths, unit

SMALLEST = 3  # Fewer features cannot define a factor.
_BAND = 2048
_PRIOR_MEMBERS, _PRIOR_SPREAD = 5, 0.2  # Small groups lean on loadings that vary by a fifth.


@dataclass(frozen=True, eq=False)
class Groups:
    """Label 0 is no group, and its row of `sums` is zero."""

    rows: Floats
    labels: Ints
    signs: Floats
    """−1 for a member that opposes its group, which only unsigned groups have."""
    sums: Floats
    positive: bool

    @classmethod
    def of(cls, rows: Floats, labels: Ints, positive: bool) -> "Groups":
        signs: Floats = np.ones(len(rows), np.float32)
        if not positive:
            some = np.zeros(labels.max() + 1, np.int64)
            some[labels] = np.arange(len(rows))
            start = _along(rows, labels, rows[some])
            signs = np.where(loadings(rows, labels, start) < 0, -signs, signs)
        return cls(rows, labels, signs, _sums(rows, labels, signs), positive)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.labels)

    @cached_property
    def directions(self) -> Floats:
        return unit(self.sums.copy())

    def strength(self, correlations: Floats) -> Floats:
        """How much they count for: opposite profiles go together only in unsigned groups."""
        return correlations if self.positive else np.abs(correlations)

    def own(self) -> Floats:
        """Each member's correlation with the other members of its group, signs undone."""
        product = _along(self.rows, self.labels, self.sums)
        length = lengths(self.sums)[self.labels, 0]
        return _without_self(product, length, self.signs) * self.signs

    def residuals(self) -> Floats:
        """Unit rows, each with its group's factor taken out."""
        directions = self.directions
        along = _along(self.rows, self.labels, directions)
        return unit(self.rows - along[:, None] * directions[self.labels])

    def correlations(self, features: slice = slice(None), groups: slice = slice(None)) -> Floats:
        """Features × groups, with each member left out of its own."""
        table = self.rows[features] @ self.directions[groups].T
        column = self.labels[features] - (groups.start or 0)
        row = np.flatnonzero(
            (column >= 0) & (column < table.shape[1]) & (self.labels[features] > 0)
        )
        length, own = lengths(self.sums)[groups, 0][column[row]], (row, column[row])
        table[own] = _without_self(table[own] * length, length, self.signs[features][row])
        return table

    def likeliest(
        self, dimensions: float, background: float, tolerance: float = np.inf, least: float = 0
    ) -> Ints:
        """Each feature's likeliest group, among those with which it correlates above `least`.

        A group's prior is its size. That of having none is `background`, in features too.
        """
        if not self.labels.any():
            return self.labels
        z = np.sqrt(-dimensions * np.log1p(-(np.maximum(self.own(), 0) ** 2)))
        sizes = self.sizes + 1e-9
        mean = np.bincount(self.labels, z) / sizes
        prior = _PRIOR_MEMBERS * (1 + (_PRIOR_SPREAD * mean) ** 2)
        scatter = prior + np.bincount(self.labels, (z - mean[self.labels]) ** 2)
        variance = tolerance * np.maximum(scatter / (sizes + _PRIOR_MEMBERS), 1)
        model = np.log(sizes / background), mean, variance, float(dimensions), float(least)
        bands = parallel_map(_band_choices, range(0, len(z), _BAND), self, model)
        return number_modules(np.concatenate(bands), SMALLEST)

    def merged(self, correlation: float, denoised: bool = False) -> Ints:
        """Labels after average linkage of the groups, down to a correlation.

        `denoised` takes the members' noise out of it, so that two halves of a group have 1.
        """
        vectors, sizes = self.directions.copy(), self.sizes[:, None]
        if denoised:
            shared = lengths(self.sums) ** 2 - sizes
            signal = np.sqrt(np.maximum(shared * sizes / np.maximum(sizes - 1, 1), 1e-9))
            vectors = self.sums / signal * (shared > sizes / 2)  # Others are too weak to judge.
        each, counts = np.arange(len(vectors)), np.ones(sizes.shape)
        family = each
        while True:  # Pairs of mutual nearest neighbours can all be joined at once.
            signed = vectors @ vectors.T
            alike = self.strength(signed)
            np.fill_diagonal(alike, 0)
            partner = alike.argmax(axis=1)
            joins = (alike[each, partner] > correlation) & (partner[partner] == each)
            if not len(gone := np.flatnonzero(joins & (partner < each))):
                return number_modules(family[self.labels], SMALLEST)
            kept = partner[gone]
            total = vectors[kept] * counts[kept]
            total += vectors[gone] * counts[gone] * np.sign(signed[gone, kept])[:, None]
            counts[kept] += counts[gone]
            vectors[kept], vectors[gone] = total / counts[kept], 0
            family = np.where(np.isin(family, gone), partner[family], family)


def loadings(rows: Floats, labels: Ints, start: Floats, steps: int = 5) -> Floats:
    """Each member's correlation with its group's first principal component, by power iteration."""
    for _ in range(steps):
        start = _along(rows, labels, unit(_sums(rows, labels, start)))
    return start * np.where(np.bincount(labels, start) < 0, np.float32(-1), np.float32(1))[labels]


def _without_self(product: Floats, length: Floats, sign: Floats) -> Floats:
    """A unit row's correlation with a sum that holds it with this sign, once it is left out."""
    rest = np.sqrt(np.maximum(length**2 - 2 * sign * product + 1, 1e-6))
    return ((product - sign) / rest).clip(-0.9999, 0.9999)


def _sums(rows: Floats, labels: Ints, weights: Floats) -> Floats:
    sums = np.zeros((labels.max() + 1, rows.shape[1]), np.float32)
    _add_rows(rows, labels, weights, sums)
    return sums


def _along(rows: Floats, labels: Ints, directions: Floats) -> Floats:
    bands = (slice(start, start + _BAND) for start in range(0, len(rows), _BAND))
    return np.concatenate([np.einsum("ij,ij->i", rows[b], directions[labels[b]]) for b in bands])


def _band_choices(groups: Groups, model: tuple, start: int) -> Ints:
    table = groups.correlations(slice(start, start + _BAND))
    return _choose(groups.strength(table), *model)


@kernel
def _add_rows(rows: Floats, labels: Ints, weights: Floats, sums: Floats) -> None:
    for i in range(len(rows)):
        if labels[i]:
            for j in range(rows.shape[1]):
                sums[labels[i], j] += weights[i] * rows[i, j]


@kernel
def _choose(
    table: Floats,
    prior: Floats,
    mean: Floats,
    variance: Floats,
    dimensions: float,
    least: float,
) -> Ints:
    best = np.zeros(len(table), np.int64)
    for i in range(len(table)):
        highest = 0.0
        for group in range(1, len(prior)):
            square = min(np.float64(table[i, group]) ** 2, 0.9999)
            # The first bound spares most of the logarithms.
            hopeful = dimensions / 2 * square > (highest - prior[group]) * (1 - square)
            if hopeful and table[i, group] > least:
                z = sqrt(-dimensions * log1p(-square))
                shortfall = max(mean[group] - z, 0) ** 2 / variance[group]
                score = (z * z - shortfall) / 2 + prior[group]
                if score > highest:
                    highest, best[i] = score, group
    return best
