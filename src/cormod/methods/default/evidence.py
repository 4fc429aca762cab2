"""How far a group stands apart from the dominant factors, and tables in which none does.

Under the null, each feature is an independent draw whose direction within each band of principal
components is uniform, whatever share of its variance the band holds. That covers batches, dense
factors, and paired, repeated or serial samples, without being told of them.
"""

import numpy as np

from cormod.core.arrays import Floats, Ints
from cormod.methods.default.groups import Groups
from cormod.methods.default.spectrum import Spectrum, lengths, unit
from cormod.methods.default.tuning import Tuning

_MEAN_DEVIATION = np.sqrt(2 / np.pi)  # Of a standard normal variable.


def directions(spectrum: Spectrum, tuning: Tuning) -> list[Floats]:
    """For each band, every feature's direction in it, which under the null is uniform."""
    white = spectrum.scores / np.sqrt(spectrum.variances)
    if spectrum.axes is not None:  # Features that peak in the same one sample are no module.
        white = white @ spectrum.axes
        limit = tuning.winsorise / _MEAN_DEVIATION * np.abs(white).mean(axis=1, keepdims=True)
        white = white.clip(-limit, limit, out=white) @ spectrum.axes.T
    bands = [unit(white[:, band].copy()) for band in spectrum.bands(tuning)]
    # Scaling the features to one length bends the components; Tyler's iteration undoes that.
    for _ in range(tuning.tyler_steps):
        for index, band in enumerate(bands):
            values, vectors = np.linalg.eigh(band.T @ band)
            scale = np.sqrt(np.maximum(values, values[-1] / 10 + 1e-12))
            bands[index] = unit(band @ (vectors / scale))
    # A factor on which all features load alike would leave half of the sphere empty.
    return [unit(band - band.mean(axis=0)) for band in bands]


def concentration(bands: list[Floats], groups: Groups, pools: Ints, tuning: Tuning) -> Floats:
    """Each group's log-likelihood ratio for one direction in every band, against uniform ones.

    It is that of the group's best core, less the cost of picking so many features from their pool,
    whose size `pools` gives for each. Dividing by the root of their number makes chance groups of
    all sizes score alike.
    """
    order = np.lexsort((-groups.own(), groups.labels))[groups.sizes[0] :]
    first = np.searchsorted(groups.labels[order], groups.labels[order])
    size = np.arange(len(order)) - first + 1
    ratio = -size * np.maximum(np.log(tuning.selection * pools[order] / size), tuning.least_cost)
    for band in bands:
        members = band[order] * groups.signs[order, None]
        sums = members.cumsum(axis=0)
        sums -= (sums - members)[first]
        alike = (lengths(sums)[:, 0] ** 2 / size - 1) / np.maximum(size - 1, 1)
        alike = alike.clip(0, tuning.tightest)
        volume = (size - 1) * np.log1p(-alike) + np.log1p((size - 1) * alike)
        ratio -= (band.shape[1] - 1) / 2 * volume
    smallest = np.minimum(groups.sizes[groups.labels[order]], 5)
    scores = np.where(size >= smallest, ratio / np.sqrt(size), -np.inf)
    return np.maximum.reduceat(scores, np.unique(first)) if len(order) else np.empty(0)


def gaps(groups: Groups, tuning: Tuning) -> Floats:
    """How clearly a gap parts each large group from the other features; −inf if none does.

    A group that is itself a dominant factor has no band to stand out in. A dense factor, though,
    has features at every loading.
    """
    scores = np.full(groups.labels.max(), -np.inf)
    large = min(len(scores), tuning.gap_groups)
    table = groups.correlations(groups=slice(1, large + 1)).clip(-0.9999, 0.9999)
    # On this scale, unlike on that of r, the loadings of a dense factor make one bell curve.
    table = groups.strength(table) / np.sqrt(1 - table**2)
    for index, z in enumerate(table.T * np.sqrt(max(groups.rows.shape[1] - 3, 1))):
        low, centre, high = np.quantile(z[groups.labels == index + 1], [0.16, 0.5, 0.84])
        # Windows about as wide as the members lie, in half steps down from theirs.
        below = 2 * (centre - z) / max(2, min(high - low, centre / 2.5)) + 1
        halves = np.bincount(below[below >= 0].clip(max=99).astype(int), minlength=2)
        counts = halves[1:] + halves[:-1]
        beyond = np.maximum.accumulate(counts[::-1])[::-1]
        peak = np.minimum(beyond, min(counts[0], groups.sizes[index + 1])) + 1e-9
        # A shallow dip is no gap, however many features show it.
        pair = np.array([peak, np.where(3 * counts < peak, counts + 1e-9, peak)])
        binomial = ((pair * np.log(2 * pair / pair.sum(axis=0))).sum(axis=0) / np.sqrt(peak)).max()
        scores[index] = tuning.gap_weight * binomial**2 if binomial > 1 else -np.inf
    return scores


def null_table(spectrum: Spectrum, tuning: Tuning, rng: np.random.Generator) -> Floats:
    """Rows with no modules, in which each feature keeps its share of the dominant factors.

    What the factors hold beyond the noise is turned at random within their bands. The rest of each
    row is shuffled, which keeps its tails, its ties and its zeros.
    """
    factors = spectrum.factors()
    bands = [band for band in spectrum.bands(tuning) if band.start < factors]
    variances = spectrum.variances[: bands[-1].stop if bands else 0]
    scores, noise = spectrum.scores[:, : len(variances)], spectrum.variances[factors]
    axes, kept = (scores / variances).T @ spectrum.rows, np.minimum(noise / variances, 1)
    rows = spectrum.rows - scores * (1 - np.sqrt(kept)) @ axes
    rng.permuted(rows, axis=1, out=rows)
    white, turned = scores / np.sqrt(variances), rng.standard_normal(scores.shape, np.float32)
    for band in bands:
        turned[:, band] = unit(turned[:, band]) * lengths(white[:, band])
    rows += turned * np.sqrt(variances * (1 - kept)) @ axes
    return unit(rows)


def beyond_noise(scores: Floats, labels: Ints, signs: Floats, noise: Floats | None) -> Floats:
    """By how many standard deviations each group's sum is longer than any of independent rows.

    For normal rows, the longest sum of m among p in d dimensions is at most the sum of the m
    largest of p normal values, plus √(md) (Chevet's inequality). For dependent samples, `noise`
    are shuffled rows, which show how widely chance scatters along the group's direction.
    """
    from scipy.special import ndtri

    sums = np.array([signs[labels == g] @ scores[labels == g] for g in range(1, labels.max() + 1)])
    members, patterns = np.flatnonzero(labels), unit(sums)
    group, sizes = labels[members] - 1, np.bincount(labels)[1:]
    r = np.einsum("ij,ij->i", scores[members], patterns[group]) * signs[members]
    worth = np.full(len(sizes), scores.shape[1] - 1.0)
    if noise is not None:
        worth = 1 / np.mean((noise @ patterns.T) ** 2, axis=0)
    z = np.sign(r) * np.sqrt(-(worth[group] - 1) * np.log1p(-np.minimum(r * r, 0.9999)))
    share = sizes / len(labels) / (1 + (signs < 0).any())
    largest = np.exp(-(ndtri(share) ** 2) / 2) / np.sqrt(2 * np.pi) / share
    reach = np.sqrt(sizes) * largest + np.sqrt(scores.shape[1] - 1)
    return np.bincount(group, z) / np.sqrt(sizes) - reach
