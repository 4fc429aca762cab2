"""Cox's proportional hazards model, with Efron's rule for ties, and Kaplan–Meier curves."""

import re
from dataclasses import dataclass

import numpy as np

from cormod.analysis.traits.columns import Trait, Untestable
from cormod.analysis.traits.linear import Association, Term, basis, columns_of
from cormod.core.arrays import Bools, Floats
from cormod.prepare.design import Design
from cormod.prepare.surrogates import block_means
from cormod.tables.vocabulary import words_of

_ENDPOINT = re.compile(r"\b(os|pfs|pfi|dfs|dfi|dss|rfs|efs|dmfs|surv(ival)?|fu|follow ?up)\b")
_TIME = re.compile(r"\b(time|t|days?|months?|years?)\b")
_EVENT = re.compile(
    r"\b(status|event|e|cnsr|censored|alive|vital|dea(th|d)|died|deceased|stat|indicator)\b"
)
_CENSORED = re.compile(r"(days|time|months|years) to (last )?(follow ?up|contact|known alive)")
_YES = re.compile(r"(?i)(1|true|yes|dead|died|deceased|event|relapsed?|recurred|progress\w+)\b")
_NO = re.compile(r"(?i)(0|false|no|alive|living|censored|disease.?free)\b")
_SURVIVES = re.compile(r"\b(cnsr|censored|alive)\b")  # Headings under which 1 is no event.
_STATE = re.compile(r"(?i)[\d:]*(dead|died|deceased|alive|living|censored|event)")
_FEWEST_EVENTS, _STEPS, _CHUNK = 3, 30, 2_000_000


@dataclass(frozen=True, eq=False)
class Survival:
    """A time, whether it ended in the event, and the terms to allow for."""

    time: Trait
    event: Floats
    """1, 0 or NaN."""
    terms: tuple[Term, ...]
    design: Design
    text: str

    def test(self, profiles: Floats) -> Association:
        """The Wald test of each profile, with its hazard ratio for a standard deviation."""
        from scipy.special import ndtr

        known = [self.time.known, ~np.isnan(self.event), *(t.known for m in self.terms for t in m)]
        rows = np.flatnonzero(np.all(known, axis=0))
        if self.event[rows].sum() < _FEWEST_EVENTS:
            raise Untestable(f"fewer than {_FEWEST_EVENTS} events")
        x = profiles[rows] * np.sqrt(len(profiles) - 1.0)
        outcome = np.column_stack([self.time.values, self.event])[rows]
        others = np.hstack([x[:, :0], *(columns_of(term, rows) for term in self.terms)])
        design, kind = self.design.take(rows), "cox"
        if design.grouped:
            # Samples that differ in their outcome are not one subject, whatever else says so.
            units = np.unique(np.c_[design.blocks, outcome], axis=0, return_inverse=True)[1]
            x, others = block_means(x, units), block_means(others, units)
            outcome, kind = outcome[np.unique(units, return_index=True)[1]], "cox, group means"
        others = others - others.mean(axis=0)
        others = basis(others / np.maximum(np.linalg.norm(others, axis=0), 1e-300))
        step = max(_CHUNK // (len(x) * (others.shape[1] + 1) ** 2), 1)
        fits = [
            cox(outcome[:, 0], outcome[:, 1] > 0, x[:, start : start + step], others)
            for start in range(0, max(x.shape[1], 1), step)
        ]
        slope, error = np.hstack(fits)
        z, n = slope / error, np.full(len(slope), float(len(x)))
        hazard = np.exp((slope + np.array([[0], [-1.959964], [1.959964]]) * error).clip(-700, 700))
        effect, p = z / np.sqrt(z**2 + n), 2 * ndtr(-np.abs(z))
        return Association(kind, "higher hazard", n, effect, z, 1, n * np.nan, p, hazard)


def cox(time: Floats, event: Bools, x: Floats, others: Floats) -> Floats:
    """The coefficient of each column of `x` beside the others, and its standard error."""
    order = np.lexsort((event, -time))  # A risk set is then a prefix, and its events end it.
    time, event, size = time[order], event[order], others.shape[1] + 1
    model = np.empty((len(time), x.shape[1], size))
    model[..., 0], model[..., 1:] = (
        (x - x.mean(axis=0))[order],
        others[order, None] * len(time) ** 0.5,
    )
    deaths = np.flatnonzero(event)
    last = np.searchsorted(-time, -time[deaths], "right") - 1
    tied = np.bincount(last)[last]
    share = (last - deaths) / tied

    def at_risk(values: Floats) -> Floats:
        sums = np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])
        part = share.reshape(-1, *[1] * (values.ndim - 1))
        return (1 - part) * sums[last + 1] + part * sums[last + 1 - tied]

    slopes = np.zeros(model.shape[1:])
    for _ in range(_STEPS):
        risk = np.exp(np.einsum("nmk,mk->nm", model, slopes).clip(-300, 300))
        total, weighted = at_risk(risk), model * risk[..., None]
        mean = at_risk(weighted) / total[..., None]
        squares = at_risk(weighted[..., None] * model[:, :, None]) / total[..., None, None]
        information = squares.sum(axis=0) - np.einsum("dmk,dml->mkl", mean, mean)
        inverse = np.linalg.inv(information + 1e-9 * np.eye(size))
        step = np.einsum("mkl,ml->mk", inverse, (model[deaths] - mean).sum(axis=0))
        largest = np.abs(step).max(axis=1, keepdims=True)
        slopes += step / np.maximum(largest, 1)  # A long step can overshoot.
        if largest.max(initial=0) < 1e-8:
            break
    return np.array([slopes[:, 0], np.sqrt(np.abs(inverse[:, 0, 0]))])


def kaplan_meier(time: Floats, event: Bools) -> tuple[Floats, Floats]:
    """The times at which anything ends, from 0, and the share that survives each."""
    times, place, ending = np.unique(time, return_inverse=True, return_counts=True)
    at_risk = ending[::-1].cumsum()[::-1]
    return np.r_[0, times], np.r_[1, np.cumprod(1 - np.bincount(place, event) / at_risk)]


def events(trait: Trait) -> Floats | None:
    """1 for the event and 0 for censoring, if the levels say which is which."""
    meanings = [1 if _YES.match(x) else 0 if _NO.match(x) else -1 for x in trait.levels]
    if trait.levels == ("1", "2"):  # As R's survival package takes them.
        meanings = [0, 1]
    if not meanings or -1 in meanings:
        return None
    if _SURVIVES.search(_words(trait)) and not any(map(_STATE.match, trait.levels)):
        meanings = [1 - meaning for meaning in meanings]
    return np.array([*meanings, np.nan])[np.nan_to_num(trait.values, nan=-1).astype(int)]


def is_censored(trait: Trait) -> bool:
    """Whether a heading names a time of survival or of follow-up."""
    words = _words(trait)
    return not trait.levels and bool(
        _CENSORED.search(words) or (_ENDPOINT.search(words) and _TIME.search(words))
    )


def named_pairs(traits: list[Trait]) -> list[tuple[Trait, Trait]]:
    """Times and their events, such as `OS.time` and `OS`, or `PFS_MONTHS` and `PFS_STATUS`."""

    def stem(trait: Trait) -> list[str]:
        return _EVENT.sub("", _TIME.sub("", _words(trait))).split()

    times = [
        t
        for t in traits
        if not t.levels and (_TIME.search(_words(t)) or _ENDPOINT.fullmatch(_words(t)))
    ]
    flags = [t for t in traits if len(t.levels) <= 4 and events(t) is not None] if times else []
    pairs = []
    # The GDC gives the time in one column for the dead, and in another for the living.
    death = next((t for t in times if _words(t) == "days to death"), None)
    follow_up = next((t for t in times if _CENSORED.search(_words(t))), None)
    vital = next((t for t in flags if "vital" in _words(t)), None)
    if death and follow_up and vital:
        pairs.append(
            (Trait(death.name, np.where(death.known, death.values, follow_up.values)), vital)
        )
        times = [time for time in times if time not in (death, follow_up)]
    for time in times:
        # A course of a few times is no survival, whatever stands beside it.
        plain = is_censored(time) or not time.is_numbered
        fits = [e for e in flags if stem(e) == stem(time) and (stem(e) or _EVENT.search(_words(e)))]
        if not fits and re.search(r"\b(os|surv(ival)?|fu|follow ?up)\b", _words(time)):
            fits = [e for e in flags if not stem(e) and not _CENSORED.search(_words(time))]
        if plain and len(fits) == 1:
            pairs.append((time, fits[0]))
    return pairs


def _words(trait: Trait) -> str:
    return re.sub(r"^fu(?=time|stat)", "fu ", words_of(trait.name.removesuffix(":ch1")).strip())
