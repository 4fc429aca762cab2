"""Beside the modules: supermodules above them, submodules inside, and second memberships."""

import numpy as np

from cormod.core.arrays import Floats, Ints
from cormod.core.executor import stream
from cormod.methods.contract import number_modules
from cormod.methods.default import evidence
from cormod.methods.default.groups import Groups
from cormod.methods.default.search import Search
from cormod.methods.default.spectrum import Spectrum, dimensions, unit
from cormod.methods.significance import keep
from cormod.prepare import Design, standardize
from cormod.prepare.scores import evenly

_NOISE_FEATURES = 1000
_BAND = 4096
_FEWEST_ORDERED = 8  # Fewer samples have so few orders that fixed scores would make features tie.


def supermodules(search: Search, candidates: Ints, design: Design) -> Ints:
    """The main patterns of the plain profiles: families of candidates, freed as by k-means."""
    tuning, rows = search.tuning, search.spectrum.rows
    if not candidates.any():
        return candidates
    seeds = search.groups(candidates, plain=True)
    least = min(tuning.least_pattern, float(np.quantile(seeds.own()[candidates > 0], 0.25)))
    least = max(least, np.tanh(tuning.follows / np.sqrt(max(rows.shape[1] - 3, 1))))
    scores, noise = _normal_rows(rows, design, stream(search.method.seed, "supermodules"))

    def real(labels: Ints) -> Ints:
        if not labels.any():
            return labels
        signs = search.groups(labels, plain=True).signs
        return keep(
            labels, evidence.beyond_noise(scores, labels, signs, noise) > tuning.beyond_noise
        )

    labels = seeds.merged(tuning.family)
    labels[labels > tuning.supermodules] = 0
    for step in range(tuning.rounds):
        if step == tuning.rounds // 2:
            labels = real(labels)
        groups = search.groups(labels, plain=True)
        labels = groups.likeliest(tuning.pattern_samples, 1, least=least)
        labels = search.groups(labels, plain=True).merged(tuning.same_pattern)
    return number_modules(search.described(labels), search.method.min_size)


def _normal_rows(
    rows: Floats, design: Design, rng: np.random.Generator
) -> tuple[Floats, Floats | None]:
    """Normal scores, with ties in random order and the samples weighed alike.

    If samples depend on each other, also some rows shuffled as their design allows.
    """
    from scipy.special import ndtri

    samples, scores = rows.shape[1], np.empty_like(rows)
    quantiles = ndtri(np.arange(1, samples + 1) / (samples + 1))
    for start in range(0, len(rows), _BAND):
        part = rows[start : start + _BAND]
        order = np.argsort(part + rng.random(part.shape, np.float32) * np.float32(1e-5), axis=1)
        if samples < _FEWEST_ORDERED:
            quantiles = np.sort(rng.standard_normal(part.shape), axis=1)
        np.put_along_axis(scores[start : start + _BAND], order, quantiles, axis=1)
    if len(rows) > samples:
        scores /= np.sqrt(np.einsum("ij,ij->j", scores, scores) / len(rows) + 1e-6)
    unit(np.subtract(scores, scores.mean(axis=1, keepdims=True), out=scores))
    if not (design.grouped or design.time_series):
        return scores, None
    some = scores[np.resize(evenly(len(rows), _NOISE_FEATURES), _NOISE_FEATURES)]
    return scores, standardize(design.shuffle(some.T, rng))


def submodules(search: Search, labels: Ints) -> Ints:
    """Groups of members that go together once their module's factor is taken out.

    They are numbered within the module.
    """
    tuning, smallest, damped = search.tuning, search.method.min_size, search.groups(labels)
    residuals, parts = damped.residuals() * damped.signs[:, None], np.zeros_like(labels)
    for module in np.flatnonzero(damped.sizes[1:] >= 2 * smallest) + 1:
        members = np.flatnonzero(labels == module)
        found = search.propose(search.strongest(residuals[members], tuning.inner_degree))
        parts[members] = (found + parts.max()) * (found > 0)
    parts = number_modules(parts, smallest)
    if not parts.any():
        return parts
    plain = search.groups(labels, plain=True)
    bands = evidence.directions(Spectrum.of(plain.residuals() * damped.signs[:, None]), tuning)
    groups = Groups.of(residuals, parts, positive=True)
    parts = keep(
        parts,
        evidence.concentration(bands, groups, damped.sizes[labels], tuning) > tuning.clear,
    )
    owner = np.zeros(parts.max() + 1, np.int64)
    owner[parts] = labels
    number = np.array([np.sum(owner[1 : part + 1] == own) for part, own in enumerate(owner)])
    return number[parts]


def second_modules(search: Search, labels: Ints) -> Ints:
    """The unrelated module, if any, that a member follows once its own factor is taken out."""
    from scipy.special import ndtri

    tuning, plain = search.tuning, search.groups(labels, plain=True)
    if labels.max() < 2:
        return np.zeros_like(labels)
    residuals, factors, second = plain.residuals(), plain.directions, np.zeros_like(labels)
    unrelated = np.abs(factors @ factors.T) < tuning.second
    z = -ndtri(tuning.second_error / (np.count_nonzero(labels) * labels.max()))
    # Dominant factors and dependent samples make chance correlations larger.
    worth = min(dimensions(residuals[labels > 0]), search.dimensions)
    least = max(np.sqrt(-np.expm1(-(z**2) / max(worth - 2, 1))), tuning.second)
    for start in range(0, len(labels), _BAND):
        band = slice(start, start + _BAND)
        ties = plain.strength(residuals[band] @ factors.T * unrelated[labels[band]])
        second[band] = ties.argmax(axis=1) * (ties.max(axis=1) > least)
    return second * (labels > 0)
