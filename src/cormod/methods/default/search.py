"""From a chosen view to modules: the map equation proposes them, and the mixture corrects them."""

from dataclasses import dataclass, replace

import numpy as np

from cormod.core.arrays import Floats, Ints
from cormod.methods.contract import number_modules
from cormod.methods.default.factors import Factors, along
from cormod.methods.default.mixture import SMALLEST, Mixture
from cormod.methods.default.parameters import Parameters
from cormod.methods.default.profiles import Profiles
from cormod.networks.network import Network
from cormod.networks.pairs import Similarity
from cormod.networks.spectrum import Spectrum

DENSEST = 0.5
_ROUNDS = 2
_DEGREE = 8  # Of the networks in which smaller modules are looked for.


def neighbours(method: Parameters, rows: Floats, degree: float) -> Network:
    """The strongest pairs, up to a mean degree."""
    edges = len(rows) * min(degree, DENSEST * (len(rows) - 1)) / 2
    return Similarity(rows, positive=method.positive).strongest(max(int(edges), 1))


def propose(method: Parameters, network: Network) -> Ints:
    """The modules of a network in which an edge counts by its margin over the threshold."""
    if len(network) == 0:
        return np.zeros(network.size, np.int64)
    margin = (network.weight - np.float32(0.9) * network.weight[-1]) ** 2
    partition = method.partition(replace(network, weight=margin), True, "propose")
    return method.modules(network, partition, SMALLEST)


@dataclass(frozen=True, eq=False)
class Space:
    """Profiles in which every factor has been damped that is not some module's own."""

    mixture: Mixture
    noise: Spectrum
    """What is left of those factors."""

    @classmethod
    def around(cls, method: Parameters, profiles: Profiles, labels: Ints) -> "Space":
        rows, samples = profiles.rows, profiles.spectrum.samples
        positive = method.positive
        directions = Factors.fit(rows, labels, positive).directions
        if labels.max() > 2 and method.damping == "auto":
            # What many modules have in common, such as a batch or the market, is not their own.
            shared = Spectrum.of(directions[1:], samples)
            directions = shared.flatten(directions, shared.floor)
        residuals = Factors(directions, along(rows, labels, directions)).residuals(rows, labels)
        noise = Spectrum.of(residuals, samples)
        # Rows of unit length understate a strong factor, so one round leaves some of it.
        for _ in range(_ROUNDS):
            if noise.factors:
                rows, residuals = noise.whiten(rows), noise.whiten(residuals)
                noise = Spectrum.of(residuals, samples)
        return cls(Mixture(rows, noise.dimensions, positive), noise)


def settle(mixture: Mixture, labels: Ints) -> Ints:
    return mixture.merge(mixture.reassign(mixture.merge(labels)))


def suggest(method: Parameters, mixture: Mixture, labels: Ints) -> Ints:
    """Add the modules that the map equation finds among the features that have none."""
    rest, labels = np.flatnonzero(labels == 0), labels.copy()
    if len(rest) > SMALLEST:
        found = propose(method, neighbours(method, mixture.rows[rest], _DEGREE))
        labels[rest] = np.where(found > 0, found + labels.max(), 0)
    return number_modules(labels, SMALLEST)


def finish(method: Parameters, mixture: Mixture, labels: Ints) -> Ints:
    return number_modules(mixture.reassign(settle(mixture, labels)), method.min_size)
