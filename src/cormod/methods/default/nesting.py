"""Structure beyond one flat label: sub-modules, super-modules and second memberships."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from cormod.core.arrays import Floats, Ints
from cormod.core.executor import parallel_map
from cormod.core.fdr import false_discovery_rate
from cormod.methods.contract import number_modules
from cormod.methods.default.factors import Factors
from cormod.methods.default.mixture import Mixture
from cormod.methods.default.parameters import Parameters
from cormod.methods.default.profiles import Profiles
from cormod.methods.default.search import finish, suggest
from cormod.methods.default.separation import SEPARATE, separation
from cormod.methods.significance import tail_probability
from cormod.networks.network import Network, pair_count
from cormod.networks.spectrum import Spectrum
from cormod.prepare.design import Design

_LEVEL = 0.01
_WEAKEST_SECOND = 0.3  # In a real table, nearly everything has a weak tie to something.
_BAND = 4096
_HUSH = 0.1  # Dense factors go well below the noise, since they add up over a module's members.


@dataclass(frozen=True, eq=False)
class Nesting:
    submodule: Ints
    """Per feature, numbered within its module."""
    second_module: Ints
    """Per feature."""
    supermodule: Ints
    """Per module, from module 0 on."""

    @classmethod
    def of(
        cls, method: Parameters, profiles: Profiles, mixture: Mixture, labels: Ints, chance: Floats
    ) -> "Nesting":
        factors = Factors.fit(profiles.rows, labels, mixture.positive)
        residuals = factors.residuals(profiles.rows, labels)
        noise = Spectrum.of(residuals, profiles.spectrum.samples)
        above = _supermodules(
            method,
            profiles.design,
            noise.flatten(factors.directions, noise.floor * _HUSH),
            noise,
            mixture,
        )
        damped = _cross_damped(profiles, residuals, labels)
        below = _submodules(method, replace(mixture, rows=damped), labels, chance)
        return cls(below, _second_modules(mixture, labels, above), above)


def _p_value(correlation: Floats, dimensions: float) -> Floats:
    df, squares = max(dimensions - 1, 1), np.minimum(correlation.astype(np.float64) ** 2, 0.9999)
    return 2 * stdtr(df, -np.sqrt(df * squares / (1 - squares)))


def _supermodules(
    method: Parameters, design: Design, directions: Floats, noise: Spectrum, mixture: Mixture
) -> Ints:
    """The modules of the network that links significantly correlated modules."""
    # Factors follow the study design more closely than single features do.
    dimensions = noise.dimensions if design.time_series else mixture.dimensions
    dimensions = min(dimensions, design.block_count - 1) - 1
    alike = np.triu(directions @ directions.T, 1)
    alike = alike if mixture.positive else np.abs(alike)
    source, target = np.nonzero(alike > 2 / np.sqrt(max(dimensions, 1)))
    weight = alike[source, target]
    sure = _p_value(weight, dimensions) * pair_count(len(directions) - 1) < _LEVEL
    network = Network.from_edges(len(directions), source[sure], target[sure], weight[sure] ** 2)
    partition = method.partition(network, True, "supermodules")
    return method.modules(network, partition, 2)


def _search_inside(
    method: Parameters, residuals: Floats, dimensions: float, least: float, members: Ints
) -> tuple[Ints, Floats]:
    mixture = Mixture(residuals[members], dimensions - 1, positive=True)
    labels = suggest(method, mixture, np.zeros(len(members), np.int64))
    # Most modules have nothing inside, which shows before any refining.
    promising = (mixture.evidence(labels) > least).any()
    labels = finish(method, mixture, labels) if promising else np.zeros_like(labels)
    if not labels.any():
        return labels, np.empty(0)
    apart = separation(mixture, labels, np.arange(1, labels.max() + 1)) > SEPARATE
    return labels, np.where(apart, mixture.evidence(labels), -np.inf)


def _cross_damped(profiles: Profiles, residuals: Floats, labels: Ints) -> Floats:
    """Damp each module by what other modules show, or the very factors sought would go."""
    odd, damped = labels % 2 == 1, profiles.rows.copy()
    for own in (odd, ~odd):
        if (~own).sum() > 10:
            noise = Spectrum.of(residuals[~own], profiles.spectrum.samples)
            damped[own] = noise.flatten(damped[own], noise.floor * _HUSH)
    return damped


def _submodules(method: Parameters, mixture: Mixture, labels: Ints, chance: Floats) -> Ints:
    """Groups of members that go together once their module's factor is taken out."""
    factors = mixture.factors(labels)
    residuals = factors.residuals(mixture.rows, labels)
    residuals[factors.loadings < 0] *= -1
    large = np.flatnonzero(np.bincount(labels)[1:] >= 2 * method.min_size) + 1
    members = [np.flatnonzero(labels == module) for module in large]
    found = parallel_map(
        _search_inside,
        members,
        method,
        residuals,
        mixture.dimensions,
        chance.max(initial=0) / 2,
        label="Sub-modules",
    )
    tests = max(sum(len(scores) for _, scores in found), 1)
    submodule = np.zeros_like(labels)
    for inside, (parts, scores) in zip(members, found, strict=True):
        sure = tail_probability(scores, chance) * tests < _LEVEL
        submodule[inside] = number_modules(parts * np.r_[False, sure][parts], 1)
    return submodule


def _second_modules(mixture: Mixture, labels: Ints, supermodule: Ints) -> Ints:
    """The unrelated module, if any, that a member follows once its own factor is taken out."""
    factors = mixture.factors(labels)
    family = np.where(supermodule > 0, -supermodule, np.arange(len(supermodule)))
    members = np.flatnonzero(labels)
    best, strength = np.zeros(len(members), np.int64), np.zeros(len(members))
    residuals = factors.residuals(mixture.rows, labels)
    for start in range(0, len(members), _BAND):
        band = members[start : start + _BAND]
        ties = residuals[band] @ factors.directions.T
        ties = (ties if mixture.positive else np.abs(ties)) * (family[labels[band], None] != family)
        best[start : start + _BAND], strength[start : start + _BAND] = ties.argmax(1), ties.max(1)
    p = np.minimum(_p_value(strength, mixture.dimensions - 1) * max(labels.max() - 1, 1), 1)
    second = np.zeros_like(labels)
    second[members] = best * ((false_discovery_rate(p) < _LEVEL) & (strength > _WEAKEST_SECOND))
    return second
