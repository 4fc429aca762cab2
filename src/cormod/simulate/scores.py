"""How close found modules and edges are to the truth."""

from math import sqrt
from typing import Any, NamedTuple

import pandas as pd

from cormod.core.errors import InputError


class EdgeScores(NamedTuple):
    sensitivity: float
    precision: float
    mcc: float


def ami(truth: Any, found: Any) -> float:
    """Adjusted mutual information of two labellings. Label 0 is one group like any other.

    Parameters
    ----------
    truth, found : array-like
        A label for each feature, in the same order.

    Returns
    -------
    float
        1 if they group the features alike.

    Examples
    --------
    >>> cormod.simulate.ami([1, 1, 2, 2], [2, 2, 1, 1])
    1.0
    """
    from sklearn.metrics import adjusted_mutual_info_score

    return float(adjusted_mutual_info_score(*_paired(truth, found)))


def nmi(truth: Any, found: Any) -> float:
    """Normalised mutual information, 2·I(A; B) / (H(A) + H(B)).

    Parameters
    ----------
    truth, found : array-like
        A label for each feature, in the same order.

    Returns
    -------
    float
        1 if they group the features alike.

    Examples
    --------
    >>> cormod.simulate.nmi([1, 1, 2, 2], [2, 2, 1, 1])
    1.0
    """
    from sklearn.metrics import normalized_mutual_info_score

    return float(normalized_mutual_info_score(*_paired(truth, found)))


def edge_scores(truth: pd.DataFrame, found: pd.DataFrame, features: int) -> EdgeScores:
    """Compare two tables of undirected edges.

    Parameters
    ----------
    truth, found : pandas.DataFrame
        Each edge's `source` and `target`.
    features : int
        The number of features, linked or not.

    Returns
    -------
    EdgeScores
        Sensitivity, precision and the Matthews correlation; 0 where a denominator is zero.

    Examples
    --------
    >>> edges = cormod.simulate.generate("hub", features=100).edges
    >>> cormod.simulate.edge_scores(edges, edges[:45], features=100).sensitivity
    0.5
    """
    real, called = _pairs(truth), _pairs(found)
    pairs, hits = features * (features - 1) // 2, len(real & called)
    spread = sqrt(len(real) * len(called) * (pairs - len(real)) * (pairs - len(called)))
    mcc = (hits * pairs - len(real) * len(called)) / spread if spread else 0.0
    return EdgeScores(hits / max(len(real), 1), hits / max(len(called), 1), mcc)


def _pairs(edges: pd.DataFrame) -> set[frozenset[Any]]:
    return set(map(frozenset, zip(edges["source"], edges["target"], strict=True)))


def _paired(truth: Any, found: Any) -> tuple[Any, Any]:
    if len(truth) != len(found):
        raise InputError(
            f"The labellings have {len(truth)} and {len(found)} entries; give one per feature."
        )
    return truth, found
