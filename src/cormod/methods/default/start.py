"""Decide which dominant factors belong to modules, damp the others, and choose the network."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cormod.core.arrays import Bools, Ints
from cormod.core.executor import stream
from cormod.methods.contract import number_modules
from cormod.methods.default.factors import Factors
from cormod.methods.default.mixture import Mixture
from cormod.methods.default.parameters import Parameters
from cormod.methods.default.profiles import Profiles
from cormod.methods.default.scan import View, choose_threshold
from cormod.methods.default.search import Space, neighbours, propose, settle, suggest
from cormod.methods.default.separation import SEPARATE, separation
from cormod.methods.significance import CLEAR, HOPELESS, keep
from cormod.networks.network import Network

_SKETCH_DEGREE = 16
_OWNER_SIZE = 5  # A smaller module holds no dominant factor.
_SMALL = 25
_LARGEST = 100


class Start(NamedTuple):
    space: Space
    labels: Ints
    network: Network
    table: pd.DataFrame


def start(method: Parameters, profiles: Profiles, view: View) -> Start:
    if profiles.has_factors(stream(method.seed, "factors")):
        space = Space.around(method, profiles, _sketch(method, profiles, view))
        network, table = choose_threshold(method, profiles, space, view.components)
        labels = settle(space.mixture, propose(method, network))
        # Strong modules take most edges, so weak ones only show once those are set aside.
        labels = settle(space.mixture, suggest(method, space.mixture, labels))
        evidence = space.mixture.evidence(labels)
        owners = _owners(profiles, space.mixture, labels, evidence > 2 * CLEAR)
        if owners.any():
            # Sparing a small chance module's factor would help it through its test.
            owners &= evidence > np.where(np.bincount(labels)[1:] < _SMALL, CLEAR, HOPELESS)
            space = Space.around(method, profiles, keep(labels, owners))
            return Start(space, keep(labels, evidence > HOPELESS), network, table)
    labels = np.zeros(len(profiles.rows), np.int64)
    space = Space.around(method, profiles, labels)
    return Start(space, labels, *choose_threshold(method, profiles, space, 0))


def _sketch(method: Parameters, profiles: Profiles, view: View) -> Ints:
    """First modules, good enough to tell their factors from the rest."""
    network = neighbours(method, view.of(profiles.rows, profiles.spectrum), _SKETCH_DEGREE)
    # The pieces of one module would pass for many modules that share a batch.
    undamped = Mixture(profiles.rows, profiles.spectrum.samples - 1, method.positive)
    return number_modules(undamped.merge(propose(method, network), lenient=False), _OWNER_SIZE)


def _owners(profiles: Profiles, mixture: Mixture, labels: Ints, clear: Bools) -> Bools:
    """Which modules keep their factor undamped: none, if all look like slices of dense factors."""
    sizes = np.bincount(labels)[1:]
    largest = np.arange(min(len(sizes), _LARGEST))
    apart = np.full(len(sizes), np.inf)
    if not clear[largest].any():
        return np.zeros_like(clear)
    # Correlated neighbours can push a real module below 0, which says no more than 0 does.
    apart[largest] = separation(mixture, labels, largest + 1).clip(min=0)
    if np.average(apart[largest], weights=(sizes * clear)[largest]) < SEPARATE:
        return np.zeros_like(clear)
    # A weak module blends into the background as a slice does, but other modules ignore its factor.
    doubtful = apart < SEPARATE
    factors = Factors.fit(profiles.rows, labels, mixture.positive)
    others = factors.residuals(profiles.rows, labels)[np.r_[False, ~doubtful][labels]]
    followed = np.mean((others @ factors.directions[1:][doubtful].T) ** 2, axis=0)
    owners = sizes >= _OWNER_SIZE
    own = np.bincount(labels, factors.loadings**2)[1:] / sizes
    owners[doubtful] &= followed - 1 / (profiles.spectrum.samples - 1) < 0.1 * own[doubtful]
    return owners
