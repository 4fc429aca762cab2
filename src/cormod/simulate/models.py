"""The generators of both papers."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from cormod.core.arrays import Bools, Floats, Ints
from cormod.core.caller import answering, flag
from cormod.core.errors import InputError
from cormod.core.executor import stream
from cormod.simulate import graphs

_GRAPH = {"samples": 200, "features": 500, "drop_edges": 0.0}

# Each model's parameters, with the values that its paper uses.
MODELS: dict[str, dict[str, Any]] = {
    "blocks": {"samples": 100, "features": 240, "modules": 8, "correlation": 0.3},
    "cluster": {**_GRAPH, "modules": 10, "probability": 0.3},
    "hub": {**_GRAPH, "modules": 10},
    "scale-free": _GRAPH,
    "random": {**_GRAPH, "probability": 0.263},
}

_MAX_FEATURES = 10_000  # The truth is held as a features × features matrix.
_MAX_SAMPLES = 50_000


@dataclass(frozen=True, eq=False)
class Simulation:
    """A table and the truth behind it."""

    table: pd.DataFrame
    """Samples × features, Gaussian with unit variances. The ids sort in the table's order."""
    modules: pd.Series
    """Each feature's module, from 1; all 0 where the model plants none."""
    edges: pd.DataFrame
    """`source` and `target` of each true edge."""


def generate(
    model: str,
    *,
    samples: int | None = None,
    features: int | None = None,
    modules: int | None = None,
    correlation: float | None = None,
    probability: float | None = None,
    drop_edges: float | None = None,
    seed: int = 0,
) -> Simulation:
    """Draw a table with a known truth.

    `blocks` is the cross-validation paper's model: equal correlation within modules, none between.
    The others are Gap-com's graphical models, whose edges are non-zero partial correlations.

    Parameters
    ----------
    model : {"blocks", "cluster", "hub", "scale-free", "random"}
        Parameters that are not given are as in the model's paper; see `MODELS`.
    samples, features : int, optional
        The size of the table.
    modules : int, optional
        For `blocks`, `cluster` and `hub`: the number of modules.
    correlation : float, optional
        For `blocks`: the correlation within a module.
    probability : float, optional
        For `cluster` and `random`: the chance of an edge.
    drop_edges : float, optional
        For all but `blocks`: the share of edges to remove, which leaves orphans.
    seed : int, default 0
        The random seed.

    Returns
    -------
    Simulation
        The table, with its true modules and edges.

    Examples
    --------
    >>> cormod.simulate.generate("hub", samples=50, features=100).table.shape
    (50, 100)
    """
    parameters = {
        "samples": samples,
        "features": features,
        "modules": modules,
        "correlation": correlation,
        "probability": probability,
        "drop_edges": drop_edges,
    }
    with answering(dict.fromkeys([*parameters, "seed"], ())):
        given = _settings(model, parameters)
        _check_range("seed", seed, Integral, 0, np.inf)
    rng, size = stream(seed, "simulate", model), given["features"]
    module = np.zeros(size, np.int64)
    if "modules" in given:
        module = graphs.consecutive_groups(size, given["modules"])
    if model == "hub":
        linked = graphs.stars(module)
    elif model == "scale-free":
        linked = graphs.preferential_tree(size, rng)
    else:
        linked = graphs.within(module)
    if "probability" in given:
        linked[linked] = rng.random(linked.sum()) < given["probability"]
    if model == "blocks":
        values = _equicorrelated(module, given["correlation"], given["samples"], rng)
    else:
        linked = graphs.thinned(linked, given["drop_edges"], rng)
        values = _graphical(linked, given["samples"], rng)
    ids, (source, target) = _ids("feature", size), np.nonzero(linked)
    return Simulation(
        pd.DataFrame(values, _ids("sample", len(values)), ids),
        pd.Series(module, ids, name="module"),
        pd.DataFrame({"source": ids[source], "target": ids[target]}),
    )


def _equicorrelated(module: Ints, share: float, samples: int, rng: np.random.Generator) -> Floats:
    factors = rng.standard_normal((samples, module.max()))[:, module - 1]
    return np.sqrt(share) * factors + np.sqrt(1 - share) * rng.standard_normal(factors.shape)


def _graphical(linked: Bools, samples: int, rng: np.random.Generator) -> Floats:
    """The precision is 0.3 on the edges, with the diagonal that makes its least eigenvalue 0.2."""
    spectrum, vectors = np.linalg.eigh(0.3 * (linked | linked.T))
    # The symmetric root does not depend on which eigenvectors LAPACK picks.
    root = (vectors / np.sqrt(spectrum - spectrum[0] + 0.2)) @ vectors.T
    return rng.standard_normal((samples, len(root))) @ (root / np.linalg.norm(root, axis=0))


def _ids(name: str, count: int) -> pd.Index:
    width = len(str(count))
    return pd.Index([f"{name[0]}{i:0{width}d}" for i in range(1, count + 1)], name=name)


def _settings(model: str, parameters: dict[str, Any]) -> dict[str, Any]:
    parameters = {name: value for name, value in parameters.items() if value is not None}
    if model not in MODELS:
        raise InputError(f"There is no model {model!r}; choose one of {', '.join(MODELS)}.")
    for name in sorted(parameters.keys() - MODELS[model].keys()):
        known = ", ".join(map(flag, MODELS[model]))
        raise InputError(f"{flag(name)} means nothing to the {model} model, which takes {known}.")
    given = MODELS[model] | parameters
    _check_range("samples", given["samples"], Integral, 2, _MAX_SAMPLES)
    _check_range("features", given["features"], Integral, 2, _MAX_FEATURES)
    _check_range("modules", given.get("modules", 1), Integral, 1, given["features"])
    for name in ("correlation", "probability", "drop_edges"):
        _check_range(name, given.get(name, 0), Real, 0, 1)
    return given


def _check_range(name: str, value: Any, kind: Any, low: float, high: float) -> None:
    if not (isinstance(value, kind) and low <= value <= high):
        number = "a whole number" if kind is Integral else "a number"
        raise InputError(f"{flag(name)} takes {number} from {low} to {high:,}, not {value!r}.")
