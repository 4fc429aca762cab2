"""Modules as a mixture: each feature follows one module's factor, or is background."""

from dataclasses import dataclass
from math import atanh, exp, lgamma, log1p

import numpy as np

from cormod.core.arrays import Floats, Ints, kernel
from cormod.core.executor import parallel_map
from cormod.methods.contract import number_modules
from cormod.methods.default.factors import (
    Factors,
    along,
    log_likelihood_ratio,
    weighted_sums,
)
from cormod.methods.significance import log_choose
from cormod.networks.spectrum import without_self

SMALLEST = 3  # Fewer features cannot define a factor.
_BAND = 2048
_TAILS = (1e4, 50.0, 25.0, 15.0)  # Heavier tails than these would let large modules swallow small.
_STEPS = 3


@dataclass(frozen=True, eq=False)
class Mixture:
    """Unit rows whose chance correlations are those of `dimensions` independent samples."""

    rows: Floats
    dimensions: float
    positive: bool

    def factors(self, labels: Ints) -> Factors:
        return Factors.fit(self.rows, labels, self.positive)

    def evidence(self, labels: Ints) -> Floats:
        """Each module's log-likelihood ratio, less the cost of picking its members.

        Dividing by the root of the size makes chance modules of all sizes score alike.
        """
        sizes = np.bincount(labels)[1:]
        explained = np.bincount(labels, self.factors(labels).loadings ** 2)[1:]
        ratio = log_likelihood_ratio(explained, sizes, self.dimensions)
        return (ratio - log_choose(len(labels), sizes)) / np.sqrt(sizes)

    def merge(self, labels: Ints, lenient: bool = True) -> Ints:
        """Join modules that one factor describes as well as two, counting the cost of a split."""
        while labels.max() > 1:
            sizes = np.bincount(labels)[1:]
            signs = np.where(self.factors(labels).loadings < 0, -1, 1)
            sums = weighted_sums(self.rows, labels, signs)[1:]
            shared = sums @ sums.T
            own = shared.diagonal().astype(np.float64)
            signal = np.sqrt(np.maximum(own - sizes, 0.1 * sizes) * sizes / (sizes - 1))
            # The correlation of the factors themselves, free of their members' noise.
            alike = (shared if self.positive else np.abs(shared)) / np.outer(signal, signal)
            np.fill_diagonal(alike, 0)
            a, b = np.nonzero(alike > 0.5)
            if len(a) == 0:
                break
            both = sizes[a] + sizes[b]
            apart = log_likelihood_ratio(own / sizes, sizes, self.dimensions)
            joint = (own[a] + own[b] + 2 * np.abs(shared[a, b])) / both
            gain = log_likelihood_ratio(joint, both, self.dimensions) - apart[a] - apart[b]
            # A core and its fringe differ in likelihood, yet follow the same factor.
            measured = own > 2 * sizes
            same = (alike[a, b] > 0.9) & measured[a] & measured[b] & lenient
            refused = (gain + log_choose(both, sizes[a]) < 0) & ~same
            alike[a[refused], b[refused]] = 0
            # Modules are numbered by size: each joins a larger one that itself stays put.
            each, partner = np.arange(len(sizes)), alike.argmax(axis=1)
            joins = (alike[each, partner] > 0.5) & (partner < each)
            joins &= ~joins[partner]
            if not joins.any():
                break
            labels = number_modules(np.r_[0, np.where(joins, partner, each) + 1][labels], SMALLEST)
        return labels

    def reassign(self, labels: Ints) -> Ints:
        """Give each feature to its likeliest module, judged without the feature itself."""
        if not labels.any():
            return labels
        factors = self.factors(labels)
        weights, belief = factors.loadings, (labels > 0).astype(np.float64)
        tail = self._tail(labels, factors.directions)
        for step in range(1, _STEPS + 1):
            sums = weighted_sums(self.rows, labels, weights)
            model = self._describe(labels, sums, weights, belief, tail)
            bands = [
                (start, labels[start : start + _BAND], weights[start : start + _BAND], sums, model)
                for start in range(0, len(labels), _BAND)
            ]
            found = parallel_map(_assign_band, bands, self.rows, self.dimensions, tail)
            best, correlation, belief, background = np.concatenate(found, axis=1)
            # Doubtful members help to steer until the last step, at the weight that they deserve.
            stays = belief > (0.65 if step == _STEPS else 0.25) * background
            best = np.where(stays, best, 0).astype(np.int64)
            strength = (np.abs(correlation) + np.tanh(model[best, 0])).clip(max=1.8) / 2
            weights = np.sign(correlation) * belief * strength / (1 - strength**2)
            labels = number_modules(best, SMALLEST)
            if not labels.any():
                break
        return labels

    def _tail(self, labels: Ints, directions: Floats) -> float:
        """The degrees of freedom of Student's t that fit correlations with other modules.

        In real tables everything is a little related, so these have heavier tails than chance.
        """
        some = slice(None, None, 1 + len(labels) * len(directions) // 50_000)
        foreign = labels[some, None] != np.arange(1, len(directions))
        squares = (self.rows[some] @ directions[1:].T)[foreign].astype(np.float64) ** 2
        chi2 = -(self.dimensions - 1) * np.log1p(-np.minimum(squares, 0.999))
        fits = [
            len(chi2) * _t_constant(df) - (df + 1) / 2 * np.log1p(chi2 / (df - 2)).sum()
            for df in _TAILS
        ]
        return _TAILS[int(np.argmax(fits))]

    def _describe(
        self, labels: Ints, sums: Floats, weights: Floats, belief: Floats, tail: float
    ) -> Floats:
        """Per module: the mean and variance of members' Fisher z, log prior odds for each sign,
        the squared length of its sum, and the least squared correlation that counts.
        """
        length = np.einsum("ij,ij->i", sums, sums).astype(np.float64)
        correlation = without_self(along(self.rows, labels, sums), length[labels], weights)
        z, belief = np.abs(np.arctanh(correlation)), belief * (labels > 0)
        sizes = np.bincount(labels, belief) + 1e-9
        mean, noise = np.bincount(labels, belief * z) / sizes, 1 / max(self.dimensions - 2, 1)
        # Small modules lean on a prior: loadings that vary by a fifth, signs as in the others.
        scatter = np.bincount(labels, belief * (z - mean[labels]) ** 2)
        variance = np.maximum((scatter + 8 * (noise + (0.2 * mean) ** 2)) / (sizes + 7), noise)
        opposed = np.bincount(labels, belief * (correlation < 0))
        opposed = (opposed + 4 * (opposed.sum() + 1) / (sizes.sum() + 2)) / (sizes + 4)
        odds = sizes / (1.01 * len(labels) + 1 - sizes.sum()) * np.sqrt(noise / variance)
        odds *= exp(_t_constant(1e4) - _t_constant(tail))
        negative = np.full(len(sizes), -np.inf) if self.positive else np.log(odds * opposed)
        # Below this squared correlation, a module has no chance worth computing.
        least = -np.expm1(-np.maximum(-2 * (np.log(odds) + 3), 3) / self.dimensions)
        return np.c_[mean, variance, np.log(odds * (1 - opposed)), negative, length, least]


def _t_constant(df: float) -> float:
    """The log density at zero of Student's t with unit variance, up to a constant."""
    return lgamma((df + 1) / 2) - lgamma(df / 2) - log1p(df - 3) / 2


def _assign_band(
    rows: Floats, dimensions: float, tail: float, band: tuple[int, Ints, Floats, Floats, Floats]
) -> Floats:
    start, labels, weights, sums, model = band
    found = np.zeros((4, len(labels)))
    _assign(rows[start : start + _BAND] @ sums.T, labels, weights, model, dimensions, tail, found)
    return found


@kernel
def _assign(
    products: Floats,
    labels: Ints,
    weights: Floats,
    model: Floats,
    dimensions: float,
    tail: float,
    found: Floats,
) -> None:
    """Each feature's best module, its correlation with it, and how likely it and background are."""
    for i in range(len(products)):
        best, total = 0.0, 1.0
        for m in range(1, len(model)):
            product, length = np.float64(products[i, m]), model[m, 4]
            if labels[i] != m and product * product < model[m, 5] * length:
                continue
            r = without_self(product, length, weights[i] if labels[i] == m else 0.0)
            if r * r < model[m, 5]:
                continue
            surprise = (tail + 1) / 2 * log1p(-(dimensions - 1) * log1p(-r * r) / (tail - 2))
            misfit = (abs(atanh(r)) - model[m, 0]) ** 2 / (2 * model[m, 1])
            log_odds = surprise - misfit + (model[m, 2] if r > 0 else model[m, 3])
            # Past the range of exp, squeeze rather than clip, so that the order holds.
            odds = exp(log_odds if log_odds < 500 else 500 + log1p(log_odds - 500))
            total += odds
            if odds > best:
                best, found[0, i], found[1, i] = odds, m, r
        found[2, i], found[3, i] = best / total, 1 / total
