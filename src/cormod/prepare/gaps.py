"""Missing values: which features have too many, and how the rest are filled."""

from dataclasses import dataclass

import numpy as np

from cormod.core.arrays import Bools, Floats
from cormod.core.executor import stream
from cormod.prepare.draft import Draft
from cormod.prepare.fitted import Sheet
from cormod.prepare.recognize import has_unmeasured_zeros
from cormod.prepare.scores import chunks, evenly
from cormod.tables.limits import MIN_SAMPLES

_TOLERATED_INFLATION = 1.2


@dataclass(frozen=True, eq=False)
class Fill:
    typical: Floats
    """Each feature's median; its mean, if it had no gaps."""

    def apply(self, values: Floats, sheet: Sheet) -> Floats:
        np.copyto(values, self.typical, where=np.isnan(values))
        return values


@dataclass(frozen=True)
class ZerosAreGaps:
    def apply(self, values: Floats, sheet: Sheet) -> Floats:
        values[values == 0] = np.nan
        return values


def mark_unmeasured(draft: Draft) -> None:
    """Take zeros for gaps where they say that nothing was measured."""
    if has_unmeasured_zeros(draft.values, draft.dataset.kind):
        draft.note(
            f"{np.sum(draft.values == 0):,} zeros count as missing, because these are intensities, "
            "which do not fade into zero.",
            "--normalize none keeps them.",
        )
        draft.apply(ZerosAreGaps())


def exclude_incomplete(draft: Draft) -> None:
    """Leave out empty samples, and features that are missing in most samples."""
    if not np.isnan(draft.values).any():
        return
    draft.remove_samples(np.isnan(np.fmax.reduce(draft.values, axis=1)), "having no values")
    samples = len(draft.values)
    needed = max(MIN_SAMPLES, (samples + 1) // 2)
    observed = samples - np.isnan(draft.values).sum(axis=0)
    rule = f"observed in fewer than {needed} of {samples} samples"
    if count := draft.exclude(observed < needed, f"too many missing values: {rule}"):
        draft.warnings.append(
            f"{count:,} features with many missing values were left out ({rule})."
        )


def impute(draft: Draft) -> Bools | None:
    """Fill each gap from its own feature alone, which adds no correlation; return the gaps."""
    values, missing = draft.values, np.isnan(draft.values)
    typical = values.mean(axis=0)
    if not missing.any():
        draft.transforms.append(Fill(typical))
        return None
    observed = len(values) - missing.sum(axis=0)
    shared = _shares_gaps(missing)
    rng = stream(0, "imputation")
    for chunk in chunks(values):
        ordered = np.sort(values[:, chunk], axis=0)
        rows, columns = np.nonzero(missing[:, chunk])
        count = observed[chunk][columns]
        middle = ordered[(count - 1) // 2, columns] + ordered[count // 2, columns]
        typical[chunk][columns] = middle / 2
        drawn = shared[chunk][columns]
        draws = ordered[rng.integers(count[drawn]), columns[drawn]]
        values[:, chunk][rows[drawn], columns[drawn]] = draws
    draft.apply(Fill(typical))
    how = "with each feature's median"
    if shared.any():
        how += f", or in {shared.sum()} features that share their gaps with draws from its values"
    draft.note(f"{missing.sum():,} missing values ({missing.mean():.1%}) were imputed {how}.")
    return missing


def _shares_gaps(missing: Bools) -> Bools:
    """The features whose chance correlations a constant fill would inflate.

    With that fill, a pair's chance correlation has the variance overlap / (n1 · n2) and not 1 / n.
    Random draws restore 1 / n, but weaken true correlations more, so only these get them.
    """
    shared = np.zeros(missing.shape[1], bool)
    candidates = np.flatnonzero(1 - missing.mean(axis=0) < 1 / _TOLERATED_INFLATION)
    if len(candidates) > 1:
        weights = (~missing[:, candidates]).astype(np.float32)
        weights /= weights.sum(axis=0)
        probes = evenly(len(candidates), 256)
        inflation = len(missing) * (weights[:, probes].T @ weights)
        inflation[np.arange(len(probes)), probes] = 0
        shared[candidates] = inflation.max(axis=0) > _TOLERATED_INFLATION
    return shared
