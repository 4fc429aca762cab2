"""P-values for modules, from the chance modules that the same search finds in null tables."""

from dataclasses import dataclass

import numpy as np

from cormod.core.arrays import Bools, Floats, Ints
from cormod.core.fdr import false_discovery_rate
from cormod.methods.wording import citing

FDR = 0.04
TESTED = citing(
    "Each module's p-value came from the chance modules of null tables, and was adjusted for {}.",
    "the FDR",
    "Benjamini and Hochberg 1995",
)
HOPELESS, CLEAR = -2, 3  # The evidence of a typical chance module, and more than nearly any has.


def log_choose(total: Ints | int, chosen: Ints) -> Floats:
    log_factorial = np.r_[0, np.cumsum(np.log(np.arange(1, np.max(total) + 1)))]
    return log_factorial[total] - log_factorial[chosen] - log_factorial[total - chosen]


def tail_probability(scores: Floats, chance: Floats) -> Floats:
    """How often a chance module scores so high. Past the best few, the tail is exponential."""
    chance = np.sort(chance if len(chance) >= 5 else np.r_[chance, 0.0])
    counted = (len(chance) - np.searchsorted(chance, scores) + 1) / (len(chance) + 1)
    top = min(max(len(chance) // 5, 1), 30)
    start = chance[-top]
    scale = ((chance[-top:] - start).sum() + 1) / top
    fitted = (top + 1) / (len(chance) + 1) * np.exp(-np.maximum(scores - start, 0) / scale)
    return np.where(scores > start, fitted, counted)


@dataclass(frozen=True, eq=False)
class Tested:
    """The modules that beat chance, and what became of the other features."""

    labels: Ints
    p: Floats
    """Of each module that was kept; so is `fdr`."""
    fdr: Floats
    reasons: list[str]
    candidates: int

    @classmethod
    def of(cls, labels: Ints, scores: Floats, chance: list[Floats]) -> "Tested":
        """Test candidate modules, given the scores of the chance modules in each null table."""
        pooled = np.concatenate(chance)
        p = tail_probability(scores, pooled)
        fdr = false_discovery_rate(p, len(pooled) / len(chance))
        kept = fdr <= FDR
        why = ["it follows no module", *np.where(kept, "", "its module is no better than chance")]
        reasons = [str(why[label]) for label in labels]
        return cls(keep(labels, kept), p[kept], fdr[kept], reasons, len(p))

    def verdict(self, min_size: int) -> str:
        if not self.labels.any():
            return (
                f"No group of {min_size} or more features (--min-size) stands apart from the rest "
                "more clearly than chance groups do."
            )
        return (
            f"{self.labels.max()} of {self.candidates} candidate modules beat the chance modules "
            f"of null tables, at a false discovery rate of {FDR:.0%}."
        )


def keep(labels: Ints, kept: Bools) -> Ints:
    """Dissolve the other modules; the rest stay in their order."""
    return np.r_[0, np.cumsum(kept) * kept][labels]
