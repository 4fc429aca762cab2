"""Counts as standardised residuals, which are a sparse matrix less one of low rank.

A cell's value for a gene is ln(1 + 2 · count / s), where s is the cell's depth over the median one,
less what depth and covariates predict. Each cell is then weighted so that all are equally noisy,
since one with many rare genes would otherwise be a component, and those genes a module.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from math import log1p
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.polynomial.chebyshev import chebvander

from cormod.core.arrays import Bools, Floats, Ints, kernel
from cormod.core.executor import parallel_map
from cormod.prepare.covariates import Covariate, finite
from cormod.prepare.fitted import Sheet
from cormod.tables.sparse import Sparse

T = TypeVar("T")
Rows = tuple[Floats, Ints, Ints]  # The arrays of a CSR matrix.
_GAIN = 2
_TASKS = 32
_LEAST_VARIANCE = 0.003


def over_cells(task: Callable[..., T], counts: Sparse, *shared: Any) -> list[T]:
    """`task(*shared, pieces)` for runs of the pieces. The runs do not depend on the workers."""
    pieces = counts.pieces()
    runs = np.array_split(np.arange(len(pieces)), min(len(pieces), _TASKS))
    return parallel_map(task, [[pieces[at] for at in run] for run in runs], *shared)


def added(parts: Iterable[tuple[Any, ...]]) -> tuple[Any, ...]:
    """The sum of each place of the tuples, in their order."""
    return reduce(lambda sums, part: tuple(map(np.add, sums, part)), parts)


@dataclass(frozen=True, eq=False)
class Residuals:
    """What was fitted. It turns any cells' counts into residuals."""

    place: Ints
    """For each feature of the table, its position among the analysed ones, or −1."""
    median: float
    span: Floats
    """Of the log depths. Beyond it, the curves are flat."""
    degree: int
    covariates: tuple[Covariate, ...]
    effects: Floats
    """Terms × analysed features."""
    lengths: Floats
    """Of each feature's residuals."""
    noise: "Residuals | None" = None
    """The fit without weights, by which they are found."""

    def curves(self, depth: Floats) -> Floats:
        low, high = self.span
        at = (2 * np.log(depth).clip(low, high) - low - high) / max(high - low, 1e-9)
        return chebvander(at, self.degree)


@dataclass(frozen=True, eq=False)
class CellTable:
    """Cells × analysed features, each centred and of unit length, without ever being held."""

    counts: Sparse
    depth: Floats
    columns: tuple[Ints | Floats, ...]
    """For each covariate, the cells' numbers or the positions of their levels."""
    fit: Residuals
    weights: Floats

    @classmethod
    def of(cls, counts: Sparse, depth: Floats, sheet: Sheet, fit: Residuals) -> "CellTable":
        columns = pd.DataFrame(sheet)
        values = tuple(each.values(finite(columns[each.name])) for each in fit.covariates)
        weights: Floats = np.ones(len(depth))
        if fit.noise is not None:
            plain = cls(counts, depth, (), replace(fit.noise, place=fit.place), weights)
            weights = np.concatenate(over_cells(_variances, counts, plain)).clip(1e-9) ** -0.5
        return cls(counts, depth, values, fit, weights)

    def pieces(self, pieces: list[slice]) -> Iterator[tuple[slice, Rows, Floats]]:
        """Each piece with its weighted logs and terms. The first term is 1, whatever the weight."""
        for piece in pieces:
            rows, depth, weights = self.counts.read(piece), self.depth[piece], self.weights[piece]
            gains = _GAIN * self.fit.median / depth
            logs = _logs(rows.data, rows.indices, rows.indptr, self.fit.place, gains, weights)
            pairs = zip(self.fit.covariates, self.columns, strict=True)
            terms = np.hstack([self.fit.curves(depth), *(c.terms(v[piece]) for c, v in pairs)])
            yield piece, logs, np.c_[np.ones(len(terms)), terms * weights[:, None]]

    def product(self, weights: Floats, sides: Bools | None = None, scores: bool = False) -> Any:
        """The covariance of each feature with the cells' weighted sums; those too, if `scores`.

        With `sides`, there is one for the cells of each side.
        """
        parts = over_cells(_product, self.counts, self, *self._scaled(weights), sides, scores)
        spread, along = added([part[:2] for part in parts])
        product = (spread - self.fit.effects.T @ along) / self.fit.lengths[:, None]
        product = product[0] if sides is None else product
        return (product, np.vstack([p for part in parts for p in part[2]])) if scores else product

    def scores(self, weights: Floats) -> Floats:
        """The cells' weighted sums."""
        return np.vstack(over_cells(_scores, self.counts, self, *self._scaled(weights)))

    def _scaled(self, weights: Floats) -> tuple[Floats, Floats]:
        scaled = weights / self.fit.lengths[:, None]
        return np.ascontiguousarray(scaled, np.float32), self.fit.effects @ scaled


def fit_residuals(
    counts: Sparse,
    depth: Floats,
    place: Ints,
    sheet: Sheet,
    removed: tuple[Covariate, ...],
    protected: tuple[Covariate, ...],
) -> tuple[CellTable, Bools]:
    """The table, and which of its features vary. Protected effects are fitted and then kept."""
    # A misfit that a thousand cells cannot show would be a component among a million.
    degree, none = int(np.clip(np.log10(len(depth)), 2, 6)), np.empty(0)
    span = np.quantile(np.log(depth), [0.001, 0.999])
    start = Residuals(place, float(np.median(depth)), span, degree, (), none, none)
    effects, left, _ = _regressed(CellTable.of(counts, depth, None, start), 0)
    # The floor keeps a few very rare genes from deciding a cell's weight.
    lengths = np.sqrt(np.maximum(left / len(depth), _LEAST_VARIANCE) * len(left))
    noise = replace(start, effects=effects, lengths=lengths)
    every = replace(start, covariates=removed + protected, noise=noise)
    table = CellTable.of(counts, depth, sheet, every)
    effects, left, varies = _regressed(table, sum(each.width for each in protected))
    fit = replace(
        every,
        place=np.where(np.r_[varies, False][place], np.r_[np.cumsum(varies) - 1, -1][place], -1),
        covariates=removed,
        effects=effects[:, varies],
        lengths=np.sqrt(left[varies]),
        noise=replace(noise, effects=noise.effects[:, varies], lengths=lengths[varies]),
    )
    if not varies.all():  # So that the same cells get the same weights again.
        return CellTable.of(counts, depth, sheet, fit), varies
    return replace(table, columns=table.columns[: len(removed)], fit=fit), varies


def _regressed(table: CellTable, spared: int) -> tuple[Floats, Floats, Bools]:
    """The effects of all but the last terms, the squares that they leave, and where any are."""
    gram, sums, squares = added(over_cells(_moments, table.counts, table))
    effects, terms = _solved(gram, sums), len(gram) - spared
    effects[0] += gram[0, terms:] @ effects[terms:] / gram[0, 0]  # So that the mean stays 0.
    effects, gram, sums = effects[:terms], gram[:terms, :terms], sums[:terms]
    left = squares + np.einsum("ij,ij->j", effects, gram @ effects - 2 * sums)
    return effects, left, left > 1e-5 * squares


def _solved(gram: Floats, sums: Floats) -> Floats:
    scale = 1 / np.sqrt(np.maximum(np.diag(gram), 1e-300))[:, None]
    return scale * (np.linalg.pinv(scale * gram * scale.T, 1e-10, hermitian=True) @ (scale * sums))


def _variances(table: CellTable, pieces: list[slice]) -> Floats:
    """Each cell's sum of squares, from the three terms of (logs − fitted)²."""
    precision = table.fit.lengths**-2
    weighted = (table.fit.effects * precision).T
    found, square = [], table.fit.effects @ weighted
    for _, (logs, columns, ends), terms in table.pieces(pieces):
        cross = _sums((logs, columns, ends), terms, weighted.astype(np.float32, "C"), square / 2)
        own = np.zeros((len(terms), 1), np.float32)
        _gather(logs * logs, columns, ends, precision[:, None].astype(np.float32), own)
        found.append(own[:, 0] - 2 * np.einsum("ij,ij->i", terms, cross))
    return np.concatenate(found)


def _moments(table: CellTable, pieces: list[slice]) -> tuple[Any, ...]:
    from scipy.sparse import csr_array

    def of(rows: Rows, terms: Floats) -> tuple[Any, ...]:
        values, curves = csr_array(rows, (len(terms), size)), table.fit.degree + 2
        rest = csr_array(terms[:, curves:].T) @ values  # A factor's terms are nearly all zero.
        sums = np.vstack([(values.T @ terms[:, :curves]).T, rest.toarray()])
        return terms.T @ terms, sums, np.bincount(rows[1], np.square(rows[0], dtype=float), size)

    size = int(table.fit.place.max()) + 1
    return added(of(*piece[1:]) for piece in table.pieces(pieces))


def _scores(table: CellTable, weights: Floats, offsets: Floats, pieces: list[slice]) -> Floats:
    parts = table.pieces(pieces)
    return np.vstack([_sums(arrays, terms, weights, offsets) for _, arrays, terms in parts])


def _sums(arrays: Rows, terms: Floats, weights: Floats, offsets: Floats) -> Floats:
    sums = (-terms @ offsets).astype(np.float32)
    _gather(*arrays, weights, sums)
    return sums


def _product(
    table: CellTable,
    weights: Floats,
    offsets: Floats,
    sides: Bools | None,
    keep: bool,
    pieces: list[slice],
) -> tuple[Floats, Floats, list[Floats]]:
    count = 1 if sides is None else 2
    spread, along = np.zeros((count, *weights.shape), np.float32), np.zeros((count, *offsets.shape))
    kept = []
    for piece, arrays, terms in table.pieces(pieces):
        sums = _sums(arrays, terms, weights, offsets)
        for side in range(count):
            rows = np.arange(len(sums)) if sides is None else np.flatnonzero(sides[piece] == side)
            _scatter(*arrays, rows, sums, spread[side])
            along[side] += terms[rows].T @ sums[rows]
        kept += [sums] * keep
    return spread, along, kept


# Positions are unsigned in these loops, which spares a test for negative ones at each entry.


@kernel
def _logs(
    data: Floats, indices: Ints, ends: Ints, place: Ints, gains: Floats, weights: Floats
) -> tuple[Floats, Ints, Ints]:
    logs, columns = np.empty(len(data), np.float32), np.empty(len(data), np.int32)
    starts, usual, at = np.zeros(len(ends), np.int32), np.empty(32, np.float32), np.uint64(0)
    for row in range(len(ends) - 1):
        for number in range(len(usual)):  # These are nearly all of the counts.
            usual[number] = weights[row] * log1p(gains[row] * number)
        values, features = data[ends[row] : ends[row + 1]], indices[ends[row] : ends[row + 1]]
        for entry in range(len(values)):
            value, column = values[entry], place[np.uint32(features[entry])]
            count = np.uint32(min(value, np.float32(len(usual) - 1)))
            logs[at] = usual[count] if count == value else weights[row] * log1p(gains[row] * value)
            columns[at] = column
            at += np.uint64(column >= 0)
        starts[row + 1] = at
    return logs[:at], columns[:at], starts


@kernel
def _gather(data: Floats, indices: Ints, ends: Ints, weights: Floats, sums: Floats) -> None:
    for row in range(len(sums)):
        values, at = data[ends[row] : ends[row + 1]], indices[ends[row] : ends[row + 1]]
        # Four at a time, so that the sums are stored less often.
        for i in range(0, len(at) - 3, 4):
            a, b, c, d = values[i], values[i + 1], values[i + 2], values[i + 3]
            k, m = np.uint32(at[i]), np.uint32(at[i + 1])
            n, o = np.uint32(at[i + 2]), np.uint32(at[i + 3])
            for j in range(sums.shape[1]):
                first = a * weights[k, j] + b * weights[m, j]
                sums[row, j] += first + (c * weights[n, j] + d * weights[o, j])
        for i in range(len(at) // 4 * 4, len(at)):
            for j in range(sums.shape[1]):
                sums[row, j] += values[i] * weights[at[i], j]


@kernel
def _scatter(
    data: Floats, indices: Ints, ends: Ints, rows: Ints, sums: Floats, spread: Floats
) -> None:
    for row in rows:
        values, at = data[ends[row] : ends[row + 1]], indices[ends[row] : ends[row + 1]]
        own = sums[row]
        for i in range(len(at)):
            value, feature = values[i], np.uint32(at[i])
            for j in range(len(own)):
                spread[feature, j] += value * own[j]
