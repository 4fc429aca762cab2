"""The variance-stabilising transformation of Anders and Huber (2010), as DESeq2 fits it."""

from dataclasses import dataclass

import numpy as np

from cormod.core.arrays import Floats
from cormod.prepare.fitted import Sheet, Transform
from cormod.prepare.scores import chunks, evenly

_LEAST_DISPERSION = 1e-4
_FEWEST_LOCAL = 20  # Features; fewer show no trend.


def fit_vst(counts: Floats, factors: Floats) -> Transform:
    """From the trend of the dispersions of up to 1000 features across the range."""
    every = means = (1 / factors).astype(counts.dtype) @ counts / len(counts)
    order = np.argsort(means, kind="stable")
    usable = max(int(np.sum(means > 5)), min(100, int(np.sum(means > 0))))
    columns = order[-usable:][evenly(usable, 1000)]
    rows = evenly(len(counts), 200)
    part = counts[np.ix_(rows, columns)].astype(np.float64)
    part = part[:, part.any(axis=0)]
    means = (part / factors[rows, None]).mean(axis=0)
    dispersions = _dispersions(part, np.outer(factors[rows], means))
    if not (above_poisson := dispersions > _LEAST_DISPERSION).any():
        return Stabilize(_LEAST_DISPERSION, 0)
    means, dispersions = means[above_poisson], dispersions[above_poisson]
    if trend := _fit_trend(means, dispersions):
        return Stabilize(*trend)
    if len(means) < _FEWEST_LOCAL:
        return Stabilize(float(dispersions.mean()), 0)
    largest = float((counts.max(axis=1) / factors).max())
    return _fit_locally(means, dispersions, largest, float(np.mean(1 / factors)), every)


@dataclass(frozen=True)
class Stabilize:
    """Transforms depth-corrected counts with this dispersion trend; large ones approach log2."""

    a0: float
    a1: float

    def apply(self, values: Floats, sheet: Sheet) -> Floats:
        for chunk in chunks(values):
            y, b = self.a0 * values[:, chunk].clip(0), 1 + self.a1
            values[:, chunk] = np.log2((b + 2 * y + 2 * np.sqrt(y * (b + y))) / (4 * self.a0))
        return values


@dataclass(frozen=True, eq=False)
class StabilizeLocally:
    """The same for a trend of any shape, as a table over asinh(count)."""

    grid: Floats
    levels: Floats

    def apply(self, values: Floats, sheet: Sheet) -> Floats:
        for chunk in chunks(values):
            at = np.arcsinh(values[:, chunk])
            beyond = np.maximum(at - self.grid[-1], 0) / np.log(2)
            values[:, chunk] = np.interp(at, self.grid, self.levels) + beyond
        return values


def _fit_locally(
    means: Floats, dispersions: Floats, largest: float, poisson: float, every: Floats
) -> StabilizeLocally:
    """Local quadratic regression of the logs, and the integral of 1 / standard deviation."""
    x, y = np.log(means), np.log(dispersions)
    knots = np.linspace(x.min(), x.max(), 50)
    fitted = []
    for knot in knots:
        distance = np.abs(x - knot) / (np.quantile(np.abs(x - knot), 0.7) + 1e-9)
        root = np.sqrt(means * (1 - np.minimum(distance, 1) ** 3) ** 3)
        terms = np.vander(x - knot, 3, increasing=True)
        fitted.append(np.linalg.lstsq(terms * root[:, None], y * root, rcond=None)[0][0])
    grid = np.linspace(0, np.arcsinh(largest), 1000)
    middles = np.sinh((grid[1:] + grid[:-1]) / 2)
    trend = np.exp(np.interp(np.log(middles), knots, np.clip(fitted, y.min(), y.max())))
    levels = np.r_[
        0, np.cumsum(np.diff(np.sinh(grid)) / np.sqrt(trend * middles**2 + poisson * middles))
    ]
    # High counts are put on the scale of log2.
    high = np.quantile(every[every > 0], [0.95, 0.999]) * [1, 1.001]
    at = np.interp(np.arcsinh(high), grid, levels)
    slope = np.diff(np.log2(high))[0] / max(at[1] - at[0], 1e-12)
    return StabilizeLocally(grid, np.log2(high[0]) + slope * (levels - at[0]))


def _dispersions(counts: Floats, expected: Floats) -> Floats:
    """Each feature's maximum of the Cox–Reid adjusted negative binomial likelihood."""
    columns = np.arange(counts.shape[1])
    trials = np.exp(np.arange(-10.0, 4, 2))[:, None] * np.ones(len(columns))
    scores = np.array([_likelihood(counts, expected, alpha) for alpha in trials])
    for step in np.exp(0.5 ** np.arange(7)):
        best = scores.argmax(axis=0), columns
        trials = trials[best] * np.array([[1], [step], [1 / step]])
        scores = np.array([scores[best], *(_likelihood(counts, expected, a) for a in trials[1:])])
    return trials[scores.argmax(axis=0), columns]


def _likelihood(counts: Floats, expected: Floats, alpha: Floats) -> Floats:
    from scipy.special import gammaln

    terms = gammaln(counts + 1 / alpha) - gammaln(1 / alpha) + counts * np.log(alpha)
    terms -= (counts + 1 / alpha) * np.log1p(alpha * expected)
    information = (expected / (1 + alpha * expected)).sum(axis=0)
    return terms.sum(axis=0) - np.log(information) / 2


def _fit_trend(means: Floats, dispersions: Floats) -> tuple[float, float] | None:
    """(a0, a1) in a0 + a1 / mean, by gamma regression without outliers, if both are positive."""
    terms = np.column_stack([np.ones_like(means), 1 / means])
    trend = np.array([0.1, 1])
    for _ in range(30):
        fitted = terms @ trend
        weights = (dispersions < 15 * fitted) / fitted
        trend = np.linalg.lstsq(terms * weights[:, None], dispersions * weights, rcond=None)[0]
        if (trend <= 0).any():
            return None
    return max(float(trend[0]), _LEAST_DISPERSION), float(trend[1])
