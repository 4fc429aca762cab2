"""What the default method says of its steps and its result."""

import numpy as np
import pandas as pd

from cormod.core.arrays import Ints
from cormod.core.record import Step, counted
from cormod.methods import wording
from cormod.methods.contract import Method, candidate_table, number_modules
from cormod.methods.default.search import Found, savings_of
from cormod.methods.default.tuning import Tuning

_FEW_SAMPLES, _VERY_FEW = 20, 12
_EXAMPLE_SIZE = 20


def steps(method: Method, measure: str, damped: bool, tuning: Tuning) -> tuple[Step, ...]:
    damping = Step(
        "The dominant principal components of the standardised features were damped to about the "
        "variance of the lesser ones."
    )
    return (
        *[damping] * damped,
        wording.estimated("threshold", measure, method.positive),
        wording.citing(
            "Modules were proposed by {}, and refined by giving each feature to the module whose "
            "factor it most likely follows, or to none.",
            *wording.DETECTORS[method.detector],
        ),
        wording.citing(
            f"Modules of at least {method.min_size} features were compared with the chance modules "
            "of null tables that had the same dominant factors, and kept at {} of "
            f"{tuning.fdr:.0%}.",
            "a false discovery rate",
            "Benjamini and Hochberg 1995",
        ),
        Step(
            "Supermodules were seeded by average linkage of the candidate modules, refined as in "
            "k-means on the undamped profiles, and kept if they exceeded what independent features "
            "can reach."
        ),
    )


def table(method: Method, measure: str, damped: bool, found: Found) -> pd.DataFrame:
    """The networks that were searched, with the savings of each one's own modules."""
    thresholds = [float(net.weight[-1]) if len(net) else np.nan for net in found.networks]
    return candidate_table(
        measure + ", damped" * damped,
        sorted(set(method.grid), reverse=True) or thresholds,
        [net.density for net in found.networks],
        [number_modules(own, method.min_size).max() for own in found.proposed],
        savings_of(found.networks, found.proposed),
    )


def reasons(candidates: Ints, tested: Ints, above: Ints) -> list[str]:
    """Why each feature would be in module 0."""
    cases = [above > 0, (candidates > 0) & (tested == 0)]
    why = [
        "it follows its supermodule, but no specific module",
        "its module is no better than chance",
    ]
    return np.select(cases, why, "it follows no module").tolist()


def verdict(method: Method, labels: Ints, above: Ints, tried: int, fdr: float, samples: int) -> str:
    if labels.any():
        return (
            f"Of {counted(tried, 'candidate')}, these modules stand apart from the dominant "
            f"factors and from chance, at a false discovery rate of {fdr:.0%}."
        )
    none = f"No group of {method.min_size} or more features (--min-size) stands apart from "
    if above.any():
        return none + "the dominant factors that make the supermodules more than chance groups do."
    return none + f"the rest more clearly than chance groups do. {_reach(samples, len(labels))}"


def warnings(samples: int, features: int) -> tuple[str, ...]:
    advice = (
        " To compare two or three groups of this size, differential expression (DESeq2, edgeR or "
        "limma) is the better tool."
    )
    few = f"There are few samples. {_reach(samples, features)}" + advice * (samples < _VERY_FEW)
    return (few,) * (samples <= _FEW_SAMPLES)


def _reach(samples: int, features: int) -> str:
    """How strong a module must be for its likelihood ratio to pay for picking its members."""
    size = min(_EXAMPLE_SIZE, features // 2 + 1)
    cost, correlation = size * (1 + np.log(features / size)), np.arange(1, 100) / 100
    volume = (size - 1) * np.log1p(-correlation) + np.log1p((size - 1) * correlation)
    if not len(enough := correlation[-(samples - 2) / 2 * volume > cost]):
        return f"A table of this size can only detect tight modules of well over {size} features."
    return (
        f"A table of this size can detect a module of {size} features "
        f"if they correlate at about {enough[0]:.2f} or more."
    )
