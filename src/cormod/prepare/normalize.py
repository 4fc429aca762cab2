"""The normalisations, and the choice between them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats
from cormod.core.errors import InputError
from cormod.core.record import Step
from cormod.prepare.depth import Depth, Totals, common_depth, divide_by_depth, fit_depth
from cormod.prepare.draft import Draft
from cormod.prepare.recognize import Scale, base_of_logged_counts, recognize
from cormod.prepare.rescale import CentreLogs, Log, Reads, Unlog, WholeSamples
from cormod.prepare.scores import evenly
from cormod.prepare.vst import StabilizeLocally, fit_vst

_FEWEST_READS = 15


def normalize(draft: Draft, method: str) -> bool:
    """Normalise in place, and return whether that changed anything."""
    if method == "auto":
        if base := base_of_logged_counts(draft.values):
            draft.apply(Unlog(base))
            scale, evidence = Scale.COUNTS, "they are logs of whole counts plus 1, which was undone"
        else:
            scale, evidence = recognize(draft.values, draft.dataset.kind)
        position = len(draft.steps)
        done = _AUTOMATIC[scale](draft)
        draft.steps.insert(position, Step(f"The values were {done}, because {evidence}."))
        return scale is not Scale.READY
    if method in _NAMED:
        _require_abundances(draft, method)
        draft.note(f"The values were {_NAMED[method](draft)}, as --normalize asked.")
    return method in _NAMED


def _vst(draft: Draft, thin: bool = False) -> str:
    with _per_sample(draft):
        depth = fit_depth(draft.values)
        stabilize = fit_vst(draft.values, depth.size_factors(draft.values))
        _correct_counts(draft, depth, thin)
        draft.apply(stabilize)
    if isinstance(stabilize, StabilizeLocally):
        draft.note("The dispersions do not fall as 1 / mean, so their trend was fitted locally.")
    return "treated as counts, corrected for depth and variance-stabilised (vst)"


def _log_cpm(draft: Draft) -> str:
    with _per_sample(draft):
        usual = float(np.median(draft.values.sum(axis=1, dtype=np.float64)))
        _correct_counts(draft, Totals(np.zeros(draft.values.shape[1]), 1 / usual), thin=False)
        draft.apply(Log(1, scale=1e6 / usual))
    return "turned into log2(counts per million + 1)"


def _log(draft: Draft) -> str:
    draft.apply(log := _fit_log(draft.values))
    offset = log.offset
    return f"put on a log scale, as log2(x + {offset:.3g})" if offset else "put on a log2 scale"


def _scaled_log(draft: Draft) -> str:
    with _per_sample(draft):
        draft.apply(fit_depth(draft.values))
    return "divided by each sample's size factor and " + _log(draft)


def _clr(draft: Draft) -> str:
    with _per_sample(draft):
        if (zeros := np.mean(draft.values == 0)) > 0.2:
            draft.warnings.append(
                f"{zeros:.0%} of the values are zero, and the plain CLR makes features with many "
                "zeros correlate. --normalize auto avoids that."
            )
        draft.apply(log := _fit_log(draft.values))
        draft.apply(CentreLogs())
    return "turned into centred log-ratios (CLR)" + f" of x + {log.offset:.3g}" * bool(log.offset)


def _log_ratios(draft: Draft) -> str:
    """The CLR, or where there are zeros a form of it in which they stay equal in all samples."""
    if np.fmin.reduce(draft.values, axis=None) > 0:
        return _clr(draft)
    with _per_sample(draft):
        if _restore_counts(draft):
            _correct_counts(draft, fit_depth(draft.values), thin=True)
            draft.apply(Log(1))
        else:
            draft.apply(fit_depth(draft.values))
            draft.apply(_fit_log(draft.values))
    return "turned into log-ratios to each sample's size factor (a CLR that keeps zeros equal)"


_NAMED: dict[str, Callable[[Draft], str]] = {
    "vst": _vst,
    "log-cpm": _log_cpm,
    "log": _log,
    "clr": _clr,
}
_AUTOMATIC: dict[Scale, Callable[[Draft], str]] = {
    Scale.COUNTS: lambda draft: _vst(draft, thin=True),
    Scale.COMPOSITION: _log_ratios,
    Scale.LINEAR: _log,
    Scale.UNEVEN_LINEAR: _scaled_log,
    Scale.READY: lambda _: "left as they are",
}


def _require_abundances(draft: Draft, method: str) -> None:
    values = draft.values
    if np.fmin.reduce(values, axis=None) < 0:
        row, column = np.unravel_index(np.nanargmin(values), values.shape)
        feature = draft.dataset.features[draft.feature_rows[column]]
        raise InputError(
            f"--normalize {method} cannot take negative values, and feature {feature} is "
            f"{values[row, column]:.4g} in sample {draft.samples[row]}. If the table is already "
            "normalised, use --normalize none."
        )
    if method == "vst" and not np.fmax.reduce(values, axis=None) > 1:
        raise InputError(
            "--normalize vst needs counts, and no value in this table is above 1. "
            "For proportions, use --normalize clr."
        )


@contextmanager
def _per_sample(draft: Draft) -> Iterator[None]:
    """Make samples comparable as wholes: drop the empty, and for the while fill the gaps."""
    observed, first = ~np.isnan(draft.values), len(draft.transforms)
    means = draft.values.sum(axis=0, where=observed) / np.maximum(observed.sum(axis=0), 1)
    gaps = WholeSamples(means).fill(draft.values)
    totals = draft.values.sum(axis=1, dtype=np.float64)
    failed = totals <= np.median(totals) / 50
    draft.remove_samples(failed, "having under 2% of the median sample's total")
    yield
    draft.values[gaps[~failed]] = np.nan
    draft.transforms[first:] = [WholeSamples(means, tuple(draft.transforms[first:]))]


def _correct_counts(draft: Draft, depth: Depth, thin: bool) -> None:
    """Divide by depth, and leave out the features whose counts are too low to correlate."""
    counts, samples = draft.values, len(draft.values)
    factors, positive = depth.size_factors(counts), _some_positive(counts)
    least = 10 if positive.size and np.median(positive) >= 50 else 1
    needed = int(max(3, min(samples / 10, np.sqrt(samples))))
    draft.depth = pd.Series(factors, draft.samples)
    scarce = counts.sum(axis=0) < _FEWEST_READS
    thinned = np.count_nonzero(counts, axis=0) < 0.95 * samples
    thinned &= thin and common_depth(factors) < factors.max()
    seen = np.count_nonzero(counts >= least if least > 1 else counts, axis=0)
    divide_by_depth(counts, factors, thinned)
    draft.transforms.append(depth)
    detected = f"fewer than {needed} samples with {f'{least} reads' if least > 1 else 'any'}"
    rule = f"under {_FEWEST_READS} reads in all, or {detected}"
    if low := draft.exclude(scarce | (seen < needed), f"low counts: {rule}"):
        draft.note(f"{low:,} features were left out for low counts: {rule}.")
    lost = thinned & (np.count_nonzero(counts, axis=0) < needed)
    why = f"it has reads in fewer than {needed} samples once all are thinned to a common depth"
    if low := draft.exclude(lost, why):
        draft.note(f"{low:,} features were left out because thinning left too few of their reads.")
    if count := np.sum(thinned & draft.kept):
        share = np.minimum(factors, common_depth(factors)).sum() / factors.sum()
        draft.note(
            f"{count:,} features with zeros were thinned to a common depth, keeping {share:.0%} of "
            "their reads, so that their zeros do not follow the depth."
        )


def _restore_counts(draft: Draft) -> bool:
    """Turn proportions back into reads if each sample's smallest value is plainly one read."""
    values, positive = draft.values, _some_positive(draft.values)
    if np.mean(positive == positive.round()) > 0.9:
        return True
    smallest = values.min(axis=1, keepdims=True, where=values > 0, initial=np.inf)
    if np.median((values == smallest).sum(axis=1)) < 2:
        return False
    draft.apply(Reads())
    return True


def _some_positive(values: Floats) -> Floats:
    part = values[evenly(len(values), 50)]
    return part[part > 0] if (part > 0).any() else values[values > 0]


def _fit_log(values: Floats) -> Log:
    """No pseudocount without zeros; the usual 1 for values like counts; else a low value."""
    if (least := np.fmin.reduce(values, axis=None)) > 0:
        return Log(0, least=float(least) / 2)
    low, middle = np.quantile(_some_positive(values), [0.05, 0.5])
    return Log(1 if middle >= 1 and low < 100 else float(low))
