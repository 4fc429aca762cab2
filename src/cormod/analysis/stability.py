"""How often each module returns when it is formed again from half of the samples.

Half-samples vary as much as bootstrap samples do, and keep groups and stretches of time whole.
In each round, every analysed feature goes to the module whose mean profile it follows best, judged
without the feature itself, and each module takes as many of its best claimants as it had members.
It returns if those match its members with a Jaccard index of at least a half, with the dominant
factors damped or without. The search is not repeated, so this works for any selector, at a small
part of the cost of running it again.
"""

import numpy as np

from cormod.analysis.eigengenes import eigengenes, members
from cormod.core.arrays import Floats, Ints
from cormod.core.executor import parallel_map, stream
from cormod.networks.spectrum import Spectrum, without_self
from cormod.prepare import Design, standardize
from cormod.prepare.scores import chunks, evenly

ROUNDS = 10
_RETURNS = 0.5
_BAND = 512
_SPECTRUM_FEATURES = 4000


def _damped(rows: Floats) -> Floats:
    """Bring the dominant factors down to the next, so that they do not blur the modules."""
    some = rows[evenly(len(rows), _SPECTRUM_FEATURES)]
    if rows.shape[1] > len(some):
        return rows  # So few features cannot show which factors are none of their modules'.
    spectrum = Spectrum.of(some, rows.shape[1])
    return spectrum.flatten(rows, spectrum.values[spectrum.factors])


def _claims(rows: Floats, labels: Ints, signs: Floats, positive: bool) -> tuple[Ints, Floats]:
    """Each feature's best module, and its correlation with that module's other members."""
    sums = np.array([signs[group] @ rows[group] for group in members(labels)])
    squares = np.einsum("ij,ij->i", sums, sums)
    directions = sums / np.sqrt(squares + 1e-12)[:, None]
    best, strength = np.empty(len(rows), int), np.empty(len(rows))
    for start in range(0, len(rows), _BAND):
        band = slice(start, start + _BAND)
        scores = rows[band] @ directions.T
        inside = np.flatnonzero(labels[band])
        own, sign = labels[band][inside] - 1, signs[band][inside]
        product = scores[inside, own] * np.sqrt(squares[own])
        varies = rows[band][inside].any(axis=1)
        scores[inside, own] = without_self(product, squares[own], sign * varies)
        scores = scores if positive else np.abs(scores, out=scores)
        best[band] = scores.argmax(axis=1)
        strength[band] = scores[np.arange(len(scores)), best[band]]
    return best + 1, strength


def _round(
    rows: Floats,
    labels: Ints,
    signs: Floats,
    design: Design,
    positive: bool,
    seed: int,
    number: int,
) -> Floats:
    """Each module's Jaccard index with what it becomes in one half-sample."""
    drawn = design.subsample((rows.shape[1] + 1) // 2, stream(seed, "stability", number))
    half = np.empty((len(rows), len(drawn)), np.float32)
    for chunk in chunks(half.T):
        half[chunk] = standardize(rows[chunk].take(drawn, axis=1).T)
    best, strength = _claims(half, labels, signs, positive)
    order = np.lexsort((-strength, best))
    best, before, sizes = best[order], labels[order], np.bincount(labels)
    taken = np.arange(len(best)) - np.searchsorted(best, best) < sizes[best]
    kept, formed = (
        np.bincount(best[which], minlength=len(sizes))
        for which in (taken & (best == before), taken)
    )
    return kept[1:] / (sizes + formed - kept)[1:]


def stability(rows: Floats, labels: Ints, design: Design, positive: bool, seed: int) -> Floats:
    """The share of rounds in which each module of standardised rows returns."""
    jaccard = []
    # Damping uncovers the modules beneath a dominant factor, and erases a module that is one.
    for view in (rows, _damped(rows)):
        signs = np.ones(len(view)) if positive else eigengenes(view, labels).signs
        shared = view, labels, signs.astype(np.float32), design, positive, seed
        jaccard.append(parallel_map(_round, range(ROUNDS), *shared, label="Stability"))
    return np.mean(np.max(jaccard, axis=0) >= _RETURNS, axis=0)
