"""Each module as one hidden factor that its members follow."""

from dataclasses import dataclass

import numpy as np

from cormod.core.arrays import Floats, Ints, Numbers, kernel
from cormod.networks.spectrum import unit


def weighted_sums(rows: Floats, labels: Ints, weights: Floats) -> Floats:
    """Row m is the weighted sum of module m's rows; row 0, of no module, is zero."""
    sums = np.zeros((labels.max() + 1, rows.shape[1]), np.float32)
    _add_rows(rows, labels, weights.astype(np.float32), sums)
    return sums


def along(rows: Floats, labels: Ints, directions: Floats) -> Floats:
    """Each row's inner product with its own module's direction."""
    return np.einsum("ij,ij->i", rows, directions[labels]).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Factors:
    directions: Floats
    """Row m is the first principal component of module m."""
    loadings: Floats
    """Each feature's correlation with its module's direction; most of a module's are positive."""

    @classmethod
    def fit(cls, rows: Floats, labels: Ints, positive: bool = False) -> "Factors":
        """Power iteration for all modules at once."""
        loadings: Floats = np.ones(len(rows))
        if not positive:  # Members of opposite sign would cancel in a plain mean.
            first = np.zeros(labels.max() + 1, np.int64)
            first[labels] = np.arange(len(rows))
            loadings = along(rows, labels, rows[first])
        for _ in range(3):
            directions = unit(weighted_sums(rows, labels, loadings))
            loadings = along(rows, labels, directions)
            if positive:
                loadings = np.maximum(loadings, 0)
        signs = np.where(np.bincount(labels, loadings) < 0, -1, 1).astype(np.float32)
        return cls(directions * signs[:, None], loadings * signs[labels])

    def residuals(self, rows: Floats, labels: Ints) -> Floats:
        """What is left of each row once its module's factor is taken out, at unit length."""
        return unit(rows - self.loadings[:, None].astype(np.float32) * self.directions[labels])


def log_likelihood_ratio(explained: Numbers, sizes: Numbers, dimensions: float) -> Floats:
    """One factor that explains so many features' worth of variance, against independence."""
    # Sparse features tie by chance, so a near-perfect fit counts for no more than a very good one.
    rest = np.maximum((sizes - explained) / np.maximum(sizes - 1, 1), 0.1)
    return -dimensions / 2 * (np.log(np.maximum(explained, 1e-6)) + (sizes - 1) * np.log(rest))


@kernel
def _add_rows(rows: Floats, labels: Ints, weights: Floats, sums: Floats) -> None:
    for i in range(len(rows)):
        if labels[i]:
            for j in range(rows.shape[1]):
                sums[labels[i], j] += weights[i] * rows[i, j]
