"""P-values for modules, from the chance modules that the same search finds in null tables."""

from typing import NamedTuple

import numpy as np

from cormod.core.arrays import Bools, Floats, Ints
from cormod.core.fdr import false_discovery_rate


def tail_probability(scores: Floats, chance: Floats) -> Floats:
    """How often a chance module scores so high. Past the best few, the tail is exponential."""
    chance = np.sort(chance if len(chance) >= 5 else np.r_[chance, 0.0])
    counted = (len(chance) - np.searchsorted(chance, scores) + 1) / (len(chance) + 1)
    top = min(max(len(chance) // 5, 1), 30)
    start = chance[-top]
    # A few chance modules may agree by luck, and high ones, as of sparse tables, scatter widely.
    scale = max(((chance[-top:] - start).sum() + 1) / top, start / 10, 0.5)
    fitted = (top + 1) / (len(chance) + 1) * np.exp(-np.maximum(scores - start, 0) / scale)
    return np.where(scores > start, fitted, counted)


class Tested(NamedTuple):
    """The candidates that beat chance."""

    labels: Ints
    kept: Bools
    """For each candidate."""
    p: Floats
    """For each module that was kept; so is `fdr`."""
    fdr: Floats
    least: float
    """The lowest score at which one more candidate would have been kept."""

    @classmethod
    def of(
        cls,
        labels: Ints,
        scores: Floats,
        chance: list[Floats],
        level: float,
        first: float = -np.inf,
    ) -> "Tested":
        """Test candidate modules, given the scores of the chance modules in each null table.

        None is kept unless the best one also scores `first`.
        """
        pooled = np.concatenate(chance)
        p = tail_probability(scores, pooled)
        tests = max(len(pooled) / len(chance), len(scores), 1)
        fdr = false_discovery_rate(p, tests)
        kept = (fdr <= level) & (scores >= first).any()
        trials = np.linspace(pooled.min(initial=0), scores[kept].min(initial=100), 500)
        enough = tail_probability(trials, pooled) <= level * (kept.sum() + 1) / tests
        least = trials[enough].min(initial=trials[-1])
        return cls(keep(labels, kept), kept, p[kept], fdr[kept], least)


def keep(labels: Ints, kept: Bools) -> Ints:
    """Dissolve the other modules; the rest stay in their order."""
    return np.r_[0, np.cumsum(kept) * kept][labels]
