"""Outlying and duplicated samples. They are flagged, and stay in the analysis."""

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats, Ints
from cormod.core.executor import stream
from cormod.prepare.draft import Draft
from cormod.prepare.scores import chunks, evenly, standardize
from cormod.tables.ids import listed

_OUTLIER_SCORE = 5
_REFERENCES = 500


def sample_profiles(values: Floats) -> Floats:
    """Samples × up to 2000 standardised features: enough to tell how alike the samples are."""
    most = np.clip(10_000_000 // len(values), 200, 2000)
    return standardize(values.take(evenly(values.shape[1], most), axis=1)).T


def check_samples(draft: Draft, profiles: Floats) -> pd.DataFrame:
    """One row per sample, with a warning for each kind of finding."""
    samples = draft.samples
    components = _principal_components(profiles)
    nearest, remoteness = _neighbour_distances(profiles)
    typical = np.median(remoteness)
    # The floor keeps a very even study from making an outlier of a small difference.
    spread = max(1.4826 * np.median(np.abs(remoteness - typical)), 0.1 * typical, 1e-12)
    scores = (remoteness - typical) / spread
    if (outliers := scores > _OUTLIER_SCORE).any():
        names = listed(samples[np.argsort(-scores, kind="stable")[: outliers.sum()]])
        draft.warnings.append(f"Outlying samples, far from all others, were kept: {names}.")
    originals = _originals(profiles, components[:, 0], float(np.median(nearest)))
    if (copies := originals < np.arange(len(samples))).any():
        pairs = map("{} of {}".format, samples[copies], samples[originals[copies]])
        draft.warnings.append(f"Samples that look like duplicates were kept: {listed(pairs)}.")
    return pd.DataFrame(
        {
            "sample": samples,
            "pc1": components[:, 0],
            "pc2": components[:, 1],
            "outlier_score": scores,
            "outlier": outliers,
            "duplicate_of": np.where(copies, samples[originals], ""),
        }
    )


def _principal_components(profiles: Floats) -> Floats:
    """The first two, by subspace iteration, in standard deviations of a typical feature."""
    samples, features = profiles.shape
    span = stream(0, "components").standard_normal((samples, 12), np.float32)
    for _ in range(5):
        span = np.linalg.qr(profiles @ (profiles.T @ span))[0]
    loadings = (profiles.T @ span).astype(np.float64)
    variances, rotation = np.linalg.eigh(loadings.T @ loadings)
    scores = span @ rotation[:, :-3:-1] * np.sqrt(variances[:-3:-1].clip(0) * samples / features)
    return scores * np.where(scores.max(axis=0) < -scores.min(axis=0), -1, 1)


def _neighbour_distances(profiles: Floats) -> tuple[Floats, Floats]:
    """Each sample's distance to its nearest neighbour, and to the nearest tenth of the others.

    By the second, a member of a subgroup is not remote, however far the subgroup is from the rest.
    """
    squares = np.einsum("ij,ij->i", profiles, profiles)
    rows = evenly(len(profiles), _REFERENCES)
    references, tenth = profiles[rows], max(2, len(rows) // 10)
    found = np.empty((len(profiles), 2))
    for chunk in chunks(profiles.T):
        squared = squares[chunk, None] + squares[rows] - 2 * profiles[chunk] @ references.T
        found[chunk] = np.sort(squared, axis=1)[:, [1, tenth]]
    nearest, remoteness = np.sqrt(found.clip(0)).T
    return nearest, remoteness


def _originals(profiles: Floats, position: Floats, usual: float) -> Ints:
    """For each sample, the first one that it copies, or itself.

    Copies lie next to each other along any direction, so only such neighbours are compared.
    """
    originals = np.arange(len(profiles))
    if profiles.shape[1] < 20:  # So few values can agree by chance.
        return originals
    order = np.argsort(position, kind="stable")
    ordered = profiles[order]
    for step in range(1, 6):
        differences = ordered[step:] - ordered[:-step]
        close = np.einsum("ij,ij->i", differences, differences) <= (0.15 * usual) ** 2
        first, second = order[step:][close], order[:-step][close]
        np.minimum.at(originals, np.maximum(first, second), np.minimum(first, second))
    return originals
