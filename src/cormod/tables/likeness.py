"""How far columns of numbers look like the samples of one table: in range, type and profile."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cormod.core.arrays import Bools, Floats, Ints

Columns = Sequence[int] | Ints

_QUANTILES = np.linspace(0.02, 0.98, 25)
_FEWEST_ROWS = 8  # Fewer show nothing.
_REFERENCE = 200  # So many columns show what the samples are like.


class Looks:
    """The columns of a table, from some of its rows. A zero says nothing of range or type."""

    def __init__(self, numbers: Floats) -> None:
        rows = np.clip(300_000 // max(numbers.shape[1], 1), 50, 1000)
        values = numbers[:: len(numbers) // rows + 1].astype(float)
        values[np.abs(values) > 1e100] = np.nan
        self.values, self.ranks = values, _ranks(values)
        self.present = np.sort(np.where(values == 0, np.nan, values), axis=0)
        self.count = np.maximum((~np.isnan(self.present)).sum(axis=0), 1)
        self.distinct = 1 + (np.diff(self.present, axis=0) > 0).sum(axis=0)
        self.whole = (self.present % 1 == 0).sum(axis=0) / self.count
        self.negative = (self.present < 0).sum(axis=0) / self.count

    def _shares_below(self, reference: Columns) -> Floats:
        """Each column's distribution function, at the quantiles of the reference."""
        pooled = self.present[:, _some(reference)].ravel()
        pooled = np.r_[pooled[~np.isnan(pooled)], 0]
        limits = np.quantile(pooled, _QUANTILES)
        return np.array([(self.present <= limit).sum(axis=0) for limit in limits]) / self.count

    def crowd(self, columns: Ints, weights: Floats) -> Ints:
        """The heaviest set of these columns that are like one of them in range and type."""
        shares, whole = self._shares_below(columns)[:, columns], self.whole[columns] > 0.99
        # Tallies, such as numbers of peptides, take far fewer values than measurements do.
        weights = weights * np.where(self.rich([[c] for c in _some(columns)], columns), 1, 0.1)
        near = np.array(
            [
                (np.abs(shares - shares[:, [one]]).max(axis=0) < 0.3 + self.count[columns] ** -0.5)
                & (whole == whole[one])
                for one in _some(np.arange(len(columns)))
            ]
        )
        return columns[near[(near @ weights).argmax()]]

    def rich(self, rivals: Sequence[Columns], columns: Columns) -> Bools:
        """Whether each column takes a tenth as many values as the richest set of rivals."""
        return 10 * self.distinct[columns] >= max(np.median(self.distinct[r]) for r in rivals)

    def differences(self, reference: Columns) -> Bools:
        """3 × columns: whether each is unlike the reference in range, in type and in profile."""
        shares, doubt = self._shares_below(reference), self.count**-0.5
        distance = np.abs(shares - np.median(shares[:, reference], axis=1)[:, None]).max(axis=0)
        usual = max(2.5 * np.quantile(distance[reference], 0.8), 0.3)
        whole = np.median(self.whole[reference])
        kind = (self.whole < 0.5) if whole > 0.99 else (self.whole > 0.99) & (whole < 0.5)
        kind |= (self.negative > 0.1) & ~self.negative[reference].any()
        # Samples agree on which features are high, unless the features have been centred.
        agreement = np.median(self.ranks.T @ self.ranks[:, _some(reference)], axis=1)
        expected, error = np.median(agreement[reference]), len(self.values) ** -0.5
        profile = (agreement < expected / 2 - error) & (expected > 0.3 + 2 * error)
        kind &= self.count >= _FEWEST_ROWS
        kind |= 10 * self.distinct < np.median(self.distinct[reference])
        found = np.array([distance > np.minimum(usual + doubt, 0.9), kind, profile])
        return found & (len(self.values) >= _FEWEST_ROWS)

    def shared_noise(self, first: Columns, second: Columns) -> float:
        """How two sets of columns correlate, pair by pair, apart from the features' levels."""
        ranks = (self.ranks[:, list(columns)] for columns in (first, second))
        a, b = (part - part.mean(axis=1, keepdims=True) for part in ranks)
        shared = (a * b).sum() / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-12)
        return float(shared * (len(a) >= _FEWEST_ROWS))

    def sums(self, columns: Ints) -> Ints:
        """Those of these columns that are means or sums of others, as a regression shows."""
        values = self.values[:, columns]
        values = values[~np.isnan(values).any(axis=1) & values.any(axis=1)]
        if len(columns) < 4 or len(values) < 2 * len(columns) + 10:
            return columns[:0]
        sizes = np.abs(values).mean(axis=1, keepdims=True)
        values = _unit(values / (sizes + np.median(sizes)))
        products = values.T @ values
        precision = np.linalg.inv(products + 1e-7 * np.eye(len(columns)))
        weights = np.eye(len(columns)) - precision / np.diag(precision)
        # A copy is a duplicate sample. A mean is far better predicted than by its nearest column.
        nearest = 1 - np.square(products - np.eye(len(columns))).max(axis=0)
        found = 1 / np.diag(precision) < 0.01 * nearest
        found &= np.abs(weights).sum(axis=0) < 1.2 * weights.sum(axis=0)
        return np.r_[columns[found], self.sums(columns[~found])] if found.any() else columns[:0]


def agreement(numbers: Floats) -> float:
    """The usual rank correlation between two columns."""
    ranks = _ranks(numbers[np.ix_(*(_some(np.arange(size)) for size in numbers.shape))])
    return float(np.median((ranks.T @ ranks)[np.triu_indices(ranks.shape[1], 1)]))


def _some(columns: Columns) -> Ints:
    return np.asarray(columns, int)[:: len(columns) // _REFERENCE + 1]


def _ranks(values: Floats) -> Floats:
    ranks = pd.DataFrame(values).rank()
    return _unit(np.nan_to_num((ranks - ranks.mean()).to_numpy(float)))


def _unit(values: Floats) -> Floats:
    return values / np.maximum(np.linalg.norm(values, axis=0), 1e-100)
