"""What a table's values are, judged from the values and the format's hint."""

from enum import Enum, auto

import numpy as np

from cormod.core.arrays import Floats
from cormod.prepare.scores import evenly, ranks, standardize

# No logarithm of a measurement is larger: this is log2 of 10^12.
_LARGEST_LOG = 40
# Counts of reads, and of spectra, come down to these at least.
_FAR_FROM_ZERO, _FEW_SPECTRA = 100, 5


class Scale(Enum):
    COUNTS = auto()
    COMPOSITION = auto()
    LINEAR = auto()
    UNEVEN_LINEAR = auto()
    """Linear, and each sample has its own overall level."""
    READY = auto()


def recognize(values: Floats, hint: str) -> tuple[Scale, str]:
    """The scale of the values, and the evidence for it as a clause."""
    if np.fmin.reduce(values, axis=None) < 0:
        return Scale.READY, "some are negative, as logs, ratios and scores are"
    rows, part = _some(values)
    positive = part[part > 0]
    if not positive.size:
        return Scale.READY, "nearly all are zero"
    zeros = np.mean(part == 0)
    whole = np.mean(positive == positive.round())
    # Counts fade into zero. Intensities stop far above it, and zero stands for "not detected".
    undetected = (zeros > 0 or np.isnan(part).any()) and positive.min() > _FAR_FROM_ZERO
    undetected |= hint == "spectra" and positive.min() > _FEW_SPECTRA
    if hint == "counts":
        return Scale.COUNTS, "the file's format holds read counts"
    if hint == "composition" and (whole > 0.99 or _is_closed(rows) or _is_skewed(positive, 12)):
        return Scale.COMPOSITION, "the file's format holds the parts of a community"
    if whole > 0.99 and _has_ceiling(part):
        return Scale.READY, "they are whole numbers on a bounded scale, like ratings or genotypes"
    # Expression formats also carry counts, which differ from intensities in having zeros.
    countable = (hint != "intensities" or zeros > 0.01) and not undetected
    if countable and _could_be_counts(part, positive):
        if whole > 0.99:
            return Scale.COUNTS, "they are whole numbers that vary as read counts do"
        if whole > 0.2 and zeros > 0 and positive.max() > _LARGEST_LOG and _is_skewed(positive, 4):
            return Scale.COUNTS, "many are whole numbers, as estimated read counts are"
    if _is_closed(rows):
        return Scale.COMPOSITION, "every sample has the same total"
    if 0.8 < positive.max() <= 1:
        return Scale.READY, "they are fractions between 0 and 1, like methylation levels"
    # Small values may be logs already. Those are skewed too, above all when zeros cut them off.
    if not _is_skewed(positive, 1.5 if positive.max() > _LARGEST_LOG else 12 if zeros else 4):
        return Scale.READY, "they lack the long upper tail of linear abundances"
    if not _moves_as_one(part):
        return Scale.LINEAR, "they have the long upper tail of linear abundances"
    if zeros and not undetected and np.median(positive) > 1:
        return Scale.COUNTS, "they have zeros, a long upper tail and a depth for each sample"
    return Scale.UNEVEN_LINEAR, "they are linear abundances that all rise and fall with the sample"


def has_unmeasured_zeros(values: Floats, hint: str) -> bool:
    """Whether zeros stand apart from intensities, linear or logged, as no count or share does."""
    rows, part = _some(values)
    positive, zeros = part[part > 0], np.mean(part == 0)
    if not (positive.size and zeros) or hint in ("counts", "composition") or (part < 0).any():
        return False
    low, middle = np.quantile(positive, [0.005, 0.5])
    whole = np.mean(positive == positive.round()) > 0.99
    if hint == "spectra":
        return bool(not whole or low > _FEW_SPECTRA)
    apart = low > _FAR_FROM_ZERO or (not whole and low > max(4, middle / 2))
    return bool(apart and zeros < 0.6 and not _is_closed(rows))  # Scaled single cells look alike.


def base_of_logged_counts(values: Floats) -> float | None:
    """The base, if these are logarithms of counts plus one."""
    part = _some(values)[1]
    positive = part[part > 0]
    if positive.size < 100 or (part < 0).any() or positive.max() > _LARGEST_LOG:
        return None
    # Rounding the logarithms has blurred all but the smallest counts.
    low = positive[positive <= np.quantile(positive, 0.1)]
    for base in (2, np.e, 10) if (positive % 1).any() else ():
        counts = base**low - 1
        if (
            np.mean((np.abs(counts - counts.round()) < 0.03) & (counts > 0.5) & (counts < 1e4))
            > 0.5
        ):
            every = base ** positive[positive < np.log(1e3) / np.log(base)]
            if len(np.unique(every.round())) >= 10:
                return base
    return None


def _some(values: Floats) -> tuple[Floats, Floats]:
    """Some whole samples, and some features of those."""
    rows = values[evenly(len(values), 200)]
    return rows, rows[:, evenly(rows.shape[1], 200_000 // len(rows))].astype(np.float64)


def _is_closed(rows: Floats) -> bool:
    """Whether the totals agree far better than those of unconstrained features would."""
    rows = rows[evenly(len(rows), 20)].astype(np.float64)
    rows[np.isnan(rows)] = 0
    totals = rows.sum(axis=1)
    rows, totals = rows[totals > 0], totals[totals > 0]
    if len(totals) < 2:
        return False
    usual = np.isclose(np.median(totals), [1, 100, 1e4, 1e6], rtol=0.01).any()
    return bool(usual and totals.std() < 0.1 * np.sqrt(rows.var(axis=0).sum()))


def _has_ceiling(part: Floats) -> bool:
    tops = np.fmax.reduce(part)
    tops = tops[tops > 0]
    return bool(np.sum(tops == tops.max()) > max(2, 0.2 * len(tops)))


def _could_be_counts(part: Floats, positive: Floats) -> bool:
    """Counts vary at least as Poisson variables do, and pile up at no floor but zero or one."""
    floor = np.nanmin(part)
    if positive.max() > 2**_LARGEST_LOG or (floor > 1 and np.mean(positive == floor) > 0.02):
        return False
    columns = part[:, np.fmax.reduce(part) > np.fmin.reduce(part)]
    if not columns.size:
        return False
    return bool(np.median(np.nanvar(columns, axis=0) / np.nanmean(columns, axis=0)) > 0.5)


def _is_skewed(positive: Floats, ratio: float) -> bool:
    low, middle, high = np.quantile(positive, [0.01, 0.5, 0.99])
    return bool(high - middle > ratio * (middle - low))


def _moves_as_one(part: Floats) -> bool:
    """Whether nearly every pair of abundant features is correlated, which no module explains."""
    if part.shape[1] < 100:
        return False
    levels = np.nan_to_num(part).mean(axis=0)
    abundant = np.flatnonzero(levels >= np.median(levels))
    columns = part[:, abundant[evenly(len(abundant), 200)]]
    unit = standardize(ranks(np.where(np.isnan(columns), np.fmin.reduce(columns), columns)))
    return bool(np.quantile(unit @ unit.T, 0.1) > max(0.15, 1.5 / np.sqrt(len(part))))
