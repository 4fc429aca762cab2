"""What to call a module, and when to doubt that it is biology."""

import re

import numpy as np
import pandas as pd

from cormod.analysis.eigengenes import Eigengenes, members
from cormod.core.arrays import Floats, Ints
from cormod.prepare.roles import Role, role_of
from cormod.prepare.scores import standardize

_CHANCE, _FEWEST_GENES, _LEAST_SHARE = 0.01, 3, 0.05
_LEAST_FOLD, _CLEAR_MARKERS = 2, 1e-20
# Reactome divides one process among many pathways, whose names are narrower than their genes.
_WEIGHTS = {"(cell type, ": 0.1, "(Reactome)": 0.8}
_SOURCE = re.compile(r" \((GO:\d+|Reactome|Hallmark|cell type, [^()]*)\)$")
_SHORT = 35  # Letters; a longer term must be clearer to be chosen.
_OPPOSITE, _FOLLOWS, _LOW = -0.8, 0.7, 0.1


def names(enrichment: pd.DataFrame | None, count: int) -> list[str]:
    """Each module's best term that no module fits better; nothing, unless one is convincing.

    A module of random genes has a convincing term with a chance of 1% at most (Bonferroni).
    """
    chosen = [""] * count
    if enrichment is None or "sets_tested" not in enrichment:
        return chosen
    tests = enrichment["sets_tested"].drop_duplicates().sum()
    hits = enrichment[(enrichment["p"] * tests <= _CHANCE) & (enrichment["sign"] == "both")]
    hits = hits[hits["overlap"] >= np.maximum(_FEWEST_GENES, _LEAST_SHARE * hits["module_size"])]
    # A signature comes from one tissue, and has every programme that its cells run.
    marks = hits["set"].str.contains("(cell type, ", regex=False)
    clear = (4 * hits["overlap"] > hits["module_size"]) & (hits["p"] < _CLEAR_MARKERS)
    hits = hits[(hits["fold"] >= _LEAST_FOLD) & (clear | ~marks)]
    terms = list(map(term_of, hits["set"]))
    score = -np.log(hits["p"].to_numpy().clip(1e-300))
    score *= np.minimum(_SHORT / np.array([max(len(term), 1) for term in terms]), 1) ** 0.5
    score *= (hits["overlap"] / hits["set_size"]).to_numpy() ** 0.15  # The more specific.
    for ending, weight in _WEIGHTS.items():
        score *= np.where(hits["set"].str.contains(ending, regex=False), weight, 1)
    modules, taken = hits["module"].to_numpy() - 1, set[str]()
    best = np.zeros(count)
    np.maximum.at(best, modules, score)
    order = np.argsort(-score, kind="stable")
    for distinct in (True, False):
        for row in order[score[order] >= 0.7 * best[modules[order]]]:
            if not chosen[modules[row]] and not (distinct and terms[row].lower() in taken):
                chosen[modules[row]] = terms[row]
                taken.add(terms[row].lower())
    return chosen


def term_of(name: str) -> str:
    """A bundled set's name without its source."""
    return _SOURCE.sub("", name)


def opposites(eigengenes: Floats) -> Ints:
    """For each module, the one with the opposite profile, or 0."""
    correlations = np.c_[np.full(eigengenes.shape[1], _OPPOSITE), eigengenes.T @ eigengenes]
    return correlations.argmin(axis=1)


def cautions(
    labels: Ints,
    found: Eigengenes,
    checks: pd.DataFrame,
    abundance: Floats | None,
    traits: pd.DataFrame | None,
) -> list[str]:
    """Why each module may be technical. `abundance` ranks the features from 0 to 1."""
    reasons: list[list[str]] = [[] for _ in found.values.T]
    for row, values in enumerate(found.values.T if len(found.values) >= 8 else ()):
        if values[peak := np.abs(values).argmax()] ** 2 > 0.6:
            reasons[row].append(f"rests on sample {checks['sample'].iloc[peak]}")
    if "depth" in checks and (depth := np.log(checks["depth"].to_numpy(float))).std() > 0.05:
        r = found.values.T @ standardize(depth[:, None])[0]
        for module in np.flatnonzero(np.abs(r) > max(_FOLLOWS, 3 / np.sqrt(len(depth)))):
            reasons[module].append("follows the depth")
    if traits is not None:
        strong = traits[(traits["effect"].abs() > _FOLLOWS) & (traits["fdr"] <= 0.05)]
        for module, name in zip(strong["module"], strong["trait"], strict=True):
            if role_of(name) is Role.TECHNICAL:
                reasons[module - 1].append(f"follows {name}")
    if abundance is not None:
        for module in np.flatnonzero(
            [np.median(abundance[rows]) < _LOW for rows in members(labels)]
        ):
            reasons[module].append("barely expressed")
    return ["; ".join(each) for each in reasons]
