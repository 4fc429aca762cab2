"""The default method, step by step, for thresholded correlations."""

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats, Ints
from cormod.core.errors import InputError
from cormod.core.executor import parallel_map, stream
from cormod.core.progress import say
from cormod.core.record import Step
from cormod.methods import wording
from cormod.methods.contract import Modules, at_the_edge
from cormod.methods.default.factors import log_likelihood_ratio
from cormod.methods.default.mixture import Mixture
from cormod.methods.default.nesting import Nesting
from cormod.methods.default.parameters import Parameters
from cormod.methods.default.profiles import Profiles
from cormod.methods.default.scan import choose_view
from cormod.methods.default.search import Space, finish, suggest
from cormod.methods.default.start import start
from cormod.methods.effort import announce
from cormod.methods.significance import CLEAR, TESTED, Tested, log_choose
from cormod.networks.network import Network
from cormod.prepare.design import Design

_LONGEST_SIDE = 12_000
_FEW_SAMPLES = 20
_NULL_FEATURES = 12_000  # Over all null tables; enough for some hundreds of chance modules.


def find(method: Parameters, values: Floats, design: Design) -> Modules:
    _check_effort(values)
    profiles, view, views = choose_view(method, values, design)
    space, labels, network, table = start(method, profiles, view)
    say("  Testing each module against chance.")
    draws = range(1 + (method.replicates or int(np.clip(_NULL_FEATURES // len(labels), 1, 19))))
    (labels, scores), *nulls = parallel_map(
        _candidates, draws, method, profiles, space, labels, label="Null tables"
    )
    chance = [scores for _, scores in nulls]
    tested = Tested.of(labels, scores, chance)
    labels, mixture = tested.labels, space.mixture

    reach = _reach(mixture)
    warnings: tuple[str, ...] = ()
    if method.grid or method.max_density:
        warnings += at_the_edge(table, int(table["score"].argmax()))
    if profiles.spectrum.samples <= _FEW_SAMPLES:
        warnings += (f"There are few samples. {reach}",)
    if not method.grid:  # A user's thresholds are not those of the views.
        table = pd.concat([views, table], ignore_index=True)
    verdict, nesting = tested.verdict(method.min_size), Nesting(labels, labels, labels[:1])
    if labels.any():
        network = _anchored(network, mixture, labels)
        nesting = Nesting.of(method, profiles, mixture, labels, np.concatenate(chance))
    else:
        network, table = Network.empty(len(labels)), table.assign(chosen=False)
        verdict += f"{_dense_factor(profiles)} {reach}"
    return Modules(
        labels=labels,
        reasons=tested.reasons if labels.any() else ["no modules found"] * len(labels),
        network=network,
        measure=profiles.measure,
        verdict=verdict,
        steps=_steps(method, profiles.measure),
        candidates=table,
        warnings=warnings,
        p=tested.p,
        fdr=tested.fdr,
        submodule=nesting.submodule,
        supermodule=nesting.supermodule[labels],
        second_module=nesting.second_module,
    )


def _steps(method: Parameters, measure: str) -> tuple[Step, ...]:
    damped = (
        ", the samples were scaled to equal variance, and any dominant factors that belonged to "
        "no module were damped"
    ) * (method.damping == "auto")
    return (
        Step(f"A value far beyond all others of its feature was pulled back{damped}."),
        wording.estimated("threshold", measure, method.positive),
        wording.citing(
            "Modules were proposed by {}; more were sought among the remaining features, and all "
            "were merged and refined with a mixture model in which each feature follows one "
            "module's factor or is background.",
            *wording.DETECTORS[method.detector],
        ),
        Step(f"Modules of fewer than {method.min_size} features were dropped."),
        TESTED,
    )


def _check_effort(values: Floats) -> None:
    """Damping takes a dozen eigendecompositions, as large as the table's shorter side."""
    samples, features = values.shape
    side = min(samples, features)
    if side > _LONGEST_SIDE:
        raise InputError(
            f"The default method takes at most {_LONGEST_SIDE:,} on a table's shorter side, and "
            f"this one has {features:,} features and {samples:,} samples. Keep fewer with --top."
        )
    announce(2e-9 * side**3 + 5e-11 * features**2 * samples)


def _candidates(
    method: Parameters, profiles: Profiles, space: Space, labels: Ints, draw: int
) -> tuple[Ints, Floats]:
    """Modules and their evidence: of the data for draw 0, and of a null table for any other."""
    mixture = space.mixture
    if draw:
        rows = profiles.null(space.noise, stream(method.seed, "chance", draw))
        mixture = Mixture(rows, mixture.dimensions, mixture.positive)
        labels = np.zeros_like(labels)
    labels = finish(method, mixture, labels if labels.any() else suggest(method, mixture, labels))
    return labels, mixture.evidence(labels)


def _dense_factor(profiles: Profiles) -> str:
    """Say so, if features do correlate, but through factors that set no group apart."""
    if profiles.spectrum.factors == 0:
        return ""
    share = profiles.spectrum.values[0] / len(profiles.rows)
    return (
        f" The strongest factor explains {share:.0%} of the variance, but is spread over the "
        "features as a batch or replicates would be."
    )


def _reach(mixture: Mixture) -> str:
    """Say how strong a module has to be, to be found in a table of this size."""
    size = min(20, len(mixture.rows) // 2 + 1)
    correlation = np.arange(1, 100) / 100
    ratio = log_likelihood_ratio(1 + (size - 1) * correlation, np.array(size), mixture.dimensions)
    enough = correlation[ratio > log_choose(len(mixture.rows), np.array(size)) + CLEAR * size**0.5]
    if len(enough) == 0:
        return f"A table of this size can only detect tight modules of well over {size} features."
    return (
        f"A table of this size can detect a module of {size} features "
        f"if they correlate at about {enough[0]:.2f} or more."
    )


def _anchored(network: Network, mixture: Mixture, labels: Ints) -> Network:
    """Link each member that has no edge into its module to its closest fellow member."""
    inside = labels[network.source] == labels[network.target]
    lonely = labels > 0
    lonely[network.source[inside]] = lonely[network.target[inside]] = False
    edges = [(network.source, network.target, network.weight)]
    for module in np.unique(labels[lonely]):
        members = np.flatnonzero(labels == module)
        loose = members[lonely[members]]
        # The linked members come first; a limit keeps this linear in a huge module.
        hubs = members[np.argsort(lonely[members], kind="stable")[:2000]]
        ties = np.abs(mixture.rows[loose] @ mixture.rows[hubs].T) * (loose[:, None] != hubs)
        pairs = np.sort(np.c_[loose, hubs[ties.argmax(axis=1)]], axis=1)
        first = np.unique(pairs[:, 0] * len(labels) + pairs[:, 1], return_index=True)[1]
        edges.append((pairs[first, 0], pairs[first, 1], ties.max(axis=1)[first].clip(max=1)))
    return Network.from_edges(network.size, *map(np.concatenate, zip(*edges, strict=True)))
