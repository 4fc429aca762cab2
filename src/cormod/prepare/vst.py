"""The variance-stabilising transformation of Anders and Huber (2010), as DESeq2 fits it."""

from dataclasses import dataclass

import numpy as np

from cormod.core.arrays import Floats
from cormod.prepare.fitted import Sheet
from cormod.prepare.scores import chunks, evenly

_LEAST_DISPERSION = 1e-4


def dispersion_trend(counts: Floats, factors: Floats) -> tuple[float, float]:
    """(a0, a1) in dispersion = a0 + a1 / mean, from up to 1000 features across the range."""
    means = (1 / factors).astype(counts.dtype) @ counts / len(counts)
    order = np.argsort(means, kind="stable")
    usable = max(int(np.sum(means > 5)), min(100, int(np.sum(means > 0))))
    columns = order[-usable:][evenly(usable, 1000)]
    rows = evenly(len(counts), 200)
    part = counts[np.ix_(rows, columns)].astype(np.float64)
    part = part[:, part.any(axis=0)]
    means = (part / factors[rows, None]).mean(axis=0)
    return _fit_trend(means, _dispersions(part, np.outer(factors[rows], means)))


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


def _fit_trend(means: Floats, dispersions: Floats) -> tuple[float, float]:
    """Gamma regression on 1 / mean without the outliers; a constant where that does not fit."""
    above_poisson = dispersions > _LEAST_DISPERSION
    if not above_poisson.any():
        return _LEAST_DISPERSION, 0
    means, dispersions = means[above_poisson], dispersions[above_poisson]
    terms = np.column_stack([np.ones_like(means), 1 / means])
    trend = np.array([0.1, 1])
    for _ in range(30):
        fitted = terms @ trend
        weights = (dispersions < 15 * fitted) / fitted
        trend = np.linalg.lstsq(terms * weights[:, None], dispersions * weights, rcond=None)[0]
        if (trend <= 0).any():
            return float(dispersions.mean()), 0
    return max(float(trend[0]), _LEAST_DISPERSION), float(trend[1])
