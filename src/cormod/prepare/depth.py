"""Sequencing depth: estimating it, and taking it out of counts too low to be divided by it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from cormod.core.arrays import Bools, Floats
from cormod.core.executor import stream
from cormod.prepare.fitted import Sheet
from cormod.prepare.scores import chunks


class Depth(ABC):
    """Divides each sample by its size factor."""

    @abstractmethod
    def size_factors(self, counts: Floats) -> Floats:
        """Each sample's depth, relative to the samples that this was fitted to."""

    def apply(self, values: Floats, sheet: Sheet) -> Floats:
        factors = self.size_factors(values)
        values /= np.where(factors > 0, factors, 1)[:, None]
        return values


@dataclass(frozen=True, eq=False)
class MedianOfRatios(Depth):
    """DESeq2's, to the geometric means of the features that had no zeros."""

    complete: Bools
    log_means: Floats

    def size_factors(self, counts: Floats) -> Floats:
        logs = counts.compress(self.complete, axis=1)
        zeros = logs <= 0  # Only in new samples.
        np.log(logs, out=logs, where=~zeros)
        logs -= self.log_means
        if zeros.any():
            return np.exp(np.ma.median(np.ma.masked_array(logs, zeros), axis=1).filled(0))
        return np.exp(np.median(logs, axis=1, overwrite_input=True), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Totals(Depth):
    """Totals of weighted features, or the plain total of a sample that has none of those."""

    weights: Floats
    plain_weight: float

    def size_factors(self, counts: Floats) -> Floats:
        weighted = sum(counts[:, chunk] @ self.weights[chunk] for chunk in chunks(counts))
        plain = counts.sum(axis=1, dtype=np.float64) * self.plain_weight
        return np.where(weighted > 0, weighted, plain)


def fit_depth(counts: Floats) -> Depth:
    """The median of ratios, or weighted totals where too few features are free of zeros."""
    complete = counts.min(axis=0) > 0
    common = np.count_nonzero(counts, axis=0) > len(counts) / 10
    if complete.sum() < max(1, min(200, common.sum() / 4)):
        return _weighted_totals(counts)
    logs = counts.compress(complete, axis=1)
    return MedianOfRatios(complete, np.log(logs, out=logs).mean(axis=0, dtype=np.float64))


def _weighted_totals(counts: Floats) -> Totals:
    """Each feature is weighted by mean / variance, so that no erratic one decides the total."""
    totals = counts.sum(axis=1, dtype=np.float64)
    plain, weights = totals / totals.mean(), np.empty(counts.shape[1])
    for chunk in chunks(counts):
        part = counts[:, chunk].astype(np.float64)
        mean = part.mean(axis=0)
        # The larger variance, since a feature that fills the total is steady as a share of it.
        variance = np.maximum(part.var(axis=0), (part - np.outer(plain, mean)).var(axis=0))
        weights[chunk] = mean / np.where(variance > 0, variance, np.inf)
    scale = np.exp(np.log(Totals(weights, 1 / totals.mean()).size_factors(counts)).mean())
    return Totals(weights / scale, 1 / totals.mean() / scale)


def common_depth(factors: Floats) -> float:
    """The greatest depth to thin to at which the shallower samples leave no detectable signal.

    The correlation that they leave is a fraction of the variance of their shortfall, and what a
    study can detect falls with the root of its size.
    """
    depths = np.quantile(factors, np.linspace(0, 1, 101))
    shortfall = np.minimum(factors / depths[:, None], 1).var(axis=1)
    return float(depths[shortfall <= 0.15 / np.sqrt(len(factors))].max())


def divide_by_depth(counts: Floats, factors: Floats, thinned: Bools) -> None:
    """Divide counts by size factors in place, first thinning some features to a common depth.

    Division cannot help a zero, so features with zeros would share the pattern of the depths.
    Keeping each read with a fixed chance is exact whatever the distribution of the counts.
    """
    reached = np.minimum(factors, common_depth(factors))
    chance = reached / factors
    # Not the run's seed: the normalised table depends on the input alone.
    rng = stream(0, "thinning")
    for chunk in chunks(counts):
        part = counts[:, chunk]
        rows, columns = np.nonzero((part > 0) & thinned[chunk])
        reads = rng.binomial(part[rows, columns].round().astype(np.int64), chance[rows])
        part /= factors[:, None]
        part[rows, columns] = reads / reached[rows]
