"""Tell modules from slices of a dense factor, such as a batch or the replicates."""

import numpy as np

from cormod.core.arrays import Floats, Ints
from cormod.methods.default.factors import weighted_sums
from cormod.methods.default.mixture import Mixture
from cormod.networks.spectrum import without_self

# Nats per member. Slices of Gaussian factors stay near 0; modules that can just be found pass 0.2.
SEPARATE = 0.18


def separation(mixture: Mixture, labels: Ints, modules: Ints) -> Floats:
    """How much better "members and the rest" describes all features' loadings on a module's
    factor than one bell curve does, in nats per member.
    """
    weights = mixture.factors(labels).loadings
    sums = weighted_sums(mixture.rows, labels, weights)[modules]
    member = labels == modules[:, None]
    lengths = np.einsum("ij,ij->i", sums, sums)[:, None]
    z = np.arctanh(without_self(sums @ mixture.rows.T, lengths, weights * member))
    noise = 1 / max(mixture.dimensions - 2, 1)

    def mean(values: Floats, where: Ints) -> Floats:
        return ((values * where).sum(axis=1) / np.maximum(where.sum(axis=1), 1))[:, None]

    def part(where: Ints, centre: Floats | float, variance: Floats) -> Floats:
        variance = np.maximum(variance, noise)
        height = where.mean(axis=1, keepdims=True) / np.sqrt(variance)
        return height * np.exp(-((z - centre) ** 2) / (2 * variance))

    centre = mean(np.abs(z), member)
    spread = mean((np.abs(z) - centre) ** 2, member)
    rest = mean(z, ~member) * mixture.positive  # It may hold the opposite profiles.
    density = part(~member, rest, mean((z - rest) ** 2, ~member))
    density += part(member & (z > 0), centre, spread) + part(member & (z < 0), -centre, spread)
    bell = -len(labels) / 2 * (np.log(np.maximum(z.var(axis=1), noise)) + 1)
    return (np.log(density + 1e-300).sum(axis=1) - bell) / member.sum(axis=1)
