"""Tables with a known truth, and scores of how well it is recovered.

Each model takes a random generator and returns samples × features and each feature's module,
0 for background.
"""

import numpy as np
import pandas as pd


def blocks(rng, samples, sizes, correlation, background=0, factors=None):
    """One factor per module, with loadings that vary."""
    truth = np.r_[np.repeat(np.arange(1, len(sizes) + 1), sizes), np.zeros(background, int)]
    strength = np.r_[0, np.broadcast_to(correlation, len(sizes))]
    loading = np.minimum(np.sqrt(strength[truth]) * rng.uniform(0.75, 1.2, len(truth)), 0.95)
    if factors is None:
        factors = rng.standard_normal((samples, len(sizes)))
    signal = factors[:, truth - 1] * loading
    return signal + rng.standard_normal(signal.shape) * np.sqrt(1 - loading**2), truth


def mixed(rng, samples=80, factors=None):
    """15 modules of 10 to 150 features at correlations 0.3 to 0.7, and 700 background features."""
    sizes = np.geomspace(10, 150, 15).astype(int)
    return blocks(rng, samples, sizes, rng.permutation(np.linspace(0.3, 0.7, 15)), 700, factors)


def as_counts(rng, values):
    """Overdispersed counts, with genes' levels over three decades and depths over a factor of 4."""
    level = 10 ** rng.uniform(0.5, 3.5, values.shape[1])
    depth = 2 ** rng.uniform(-1, 1, (len(values), 1))
    return rng.poisson(level * depth * np.exp(0.5 * values))


def counts(rng):
    values, truth = mixed(rng)
    return as_counts(rng, values), truth


def batches(rng):
    values, truth = mixed(rng)
    return values + rng.normal(0, 0.7, (4, len(truth)))[np.arange(len(values)) % 4], truth


def hidden_factors(rng):
    values, truth = mixed(rng)
    return values + rng.normal(size=(80, 5)) @ rng.normal(0, 0.4, (5, len(truth))), truth


def correlated(rng):
    """Modules in threes whose factors correlate at 0.4."""
    family = rng.standard_normal((120, 5)).repeat(3, axis=1)
    return mixed(rng, 120, np.sqrt(0.4) * family + np.sqrt(0.6) * rng.standard_normal((120, 15)))


def episodic(rng):
    """Each module is active in a fifth of the samples."""
    active = rng.random((100, 15)) < 0.2
    return mixed(rng, 100, active * rng.normal(2, 1, (100, 15)))


def replicated(rng):
    """30 conditions in triplicate."""
    values, truth = mixed(rng, 30)
    return rng.normal(values.repeat(3, axis=0), 0.5), truth


def with_gaps(rng):
    values, truth = mixed(rng)
    return np.where(rng.random(values.shape) < 0.1, np.nan, values), truth


def heavy_tailed(rng):
    values, truth = mixed(rng)
    return values + (rng.random(values.shape) < 0.02) * rng.standard_cauchy(values.shape), truth


def odd_sample(rng):
    """In one sample, 40 background features are far too high."""
    values, truth = mixed(rng)
    values[0, -40:] += 12
    return values, truth


def shifted_sample(rng):
    """One sample is far too high in every feature."""
    values, truth = mixed(rng)
    values[0] += 9
    return values, truth


def skewed(rng):
    values, truth = mixed(rng)
    return np.exp(1.5 * values) - 1, truth


def overshadowed(rng):
    """Two large, tight modules take nearly all the strongest edges."""
    return blocks(rng, 80, [250, 250] + [15] * 10, [0.8, 0.8] + [0.35] * 10, 500)


def long_table(rng):
    """More samples than features, and weak modules."""
    return blocks(rng, 1000, [8, 12, 20, 30, 40], 0.1, 100)


def with_subjects(rng, size):
    """Sets of so many samples share a level in each feature, to a degree that varies."""
    values, truth = mixed(rng)
    return values + _levels(rng, 80, len(truth), size), truth


def in_time(rng):
    values, truth = mixed(rng)
    return values + 0.7 * _serial(rng, *values.shape), truth


def gap_blocks(rng):
    """A third of the features lack the same third of the samples."""
    values, truth = mixed(rng)
    values[:27, rng.random(len(truth)) < 1 / 3] = np.nan
    return values, truth


def with_copies(rng):
    """300 features are nearly one, which makes them a module too."""
    values, truth = mixed(rng)
    copies = rng.normal(rng.normal(size=(80, 1)), 0.05, (80, 300))
    return np.c_[values, copies], np.r_[truth, np.full(300, truth.max() + 1)]


def student(rng):
    values, truth = mixed(rng)
    return values + 0.5 * rng.standard_t(2.5, values.shape), truth


def overlapping(rng):
    """Eight modules of 40, in which every tenth member also follows the next module.

    Returns the second modules too.
    """
    factors = rng.standard_normal((150, 8))
    values, truth = blocks(rng, 150, [40] * 8, 0.5, 400, factors)
    second = np.where((truth > 0) & (np.arange(len(truth)) % 10 == 0), truth % 8 + 1, 0)
    return values + 0.5 * factors[:, second - 1] * (second > 0), truth, second


def nested(rng, between):
    """Four families of three groups of 30, whose factors correlate at `between`.

    Returns the groups; a group's family is (group - 1) // 3.
    """
    family = rng.standard_normal((150, 4)).repeat(3, axis=1)
    factors = np.sqrt(between) * family + np.sqrt(1 - between) * rng.standard_normal((150, 12))
    return blocks(rng, 150, [30] * 12, 0.6, 400, factors)


PLANTED = {
    "uneven modules": mixed,
    "20 samples": lambda rng: mixed(rng, 20),
    "many small modules": lambda rng: blocks(rng, 80, [8] * 60, 0.55, 500),
    "hidden factors": hidden_factors,
    "counts": counts,
    "batches": batches,
    "correlated modules": correlated,
    "active in some samples": episodic,
    "triplicates": replicated,
    "10% missing": with_gaps,
    "outliers": heavy_tailed,
    "one odd sample": odd_sample,
    "skewed": skewed,
    "overshadowed": overshadowed,
    "two weak blocks": lambda rng: blocks(rng, 60, [150, 150], 0.3),
    "equal blocks": lambda rng: blocks(rng, 50, [40] * 6, 0.3),
    "1000 samples": long_table,
    "paired": lambda rng: with_subjects(rng, 2),
    "repeated": lambda rng: with_subjects(rng, 80 // 6),
    "serial": in_time,
    "blocks of gaps": gap_blocks,
    "near-identical features": with_copies,
    "heavy tails": student,
    "one shifted sample": shifted_sample,
}


def _replicates(rng, samples, features):
    levels = rng.normal(size=(-(-samples // 3), features)) * rng.uniform(0.3, 2, features)
    return rng.normal(levels.repeat(3, axis=0), 0.5)


def _levels(rng, samples, features, size):
    levels = rng.normal(size=(-(-samples // size), features)) * rng.uniform(0, 1.3, features)
    return levels.repeat(size, axis=0)[:samples]


def _serial(rng, samples, features):
    """Autoregressive features of unit variance, each with its own memory."""
    memory, values = rng.uniform(0, 0.95, features), rng.normal(size=(samples, features))
    for time in range(1, samples):
        values[time] = memory * values[time - 1] + np.sqrt(1 - memory**2) * values[time]
    return values


def _factors(rng, samples, features, loadings):
    count = rng.integers(1, 7)
    return rng.normal(rng.normal(size=(samples, count)) @ loadings(size=(count, features)))


def _gaps(rng, samples, features):
    values = rng.normal(size=(samples, features))
    values[: samples // 4, : features // 3] = np.nan
    return values


# Each takes a generator, and the numbers of samples and features.
NOISE = {
    "normal": lambda rng, *shape: rng.normal(size=shape),
    "heavy tails": lambda rng, *shape: rng.standard_t(3, shape),
    "log-normal": lambda rng, *shape: rng.lognormal(size=shape),
    "90% zeros": lambda rng, *shape: rng.gamma(5, size=shape) * (rng.random(shape) < 0.1),
    "counts": lambda rng, *shape: as_counts(rng, rng.normal(size=shape)),
    "shared gaps": _gaps,
    "unequal samples": lambda rng, *shape: rng.normal(0, rng.uniform(0.5, 2, (shape[0], 1)), shape),
    "triplicates": _replicates,
    "dense factors": lambda rng, *shape: _factors(rng, *shape, rng.normal),
    "positive factors": lambda rng, *shape: _factors(rng, *shape, rng.uniform),
    "paired": lambda rng, *shape: rng.normal(_levels(rng, *shape, 2)),
    "repeated": lambda rng, *shape: rng.normal(_levels(rng, *shape, shape[0] // 6)),
    "serial": _serial,
    "heavy tails and factors": lambda rng, *shape: (
        _factors(rng, *shape, rng.normal) + rng.standard_t(3, shape)
    ),
}
# Those in which the samples are independent too, so that there should be no supermodule.
INDEPENDENT = [*NOISE][:7]


def declared(kind, samples):
    """The options that tell a run how the samples of a model depend on each other, if they do."""
    size = {"paired": 2, "triplicates": 3, "repeated": samples // 6}
    if kind in size:
        sheet = pd.DataFrame({"subject": np.arange(samples) // size[kind]}).rename(index=str)
        return {"samples": sheet, "group": "subject"}
    return {"time_series": True} if kind == "serial" else {}


def pair_f1(truth, found):
    """F1 over the pairs of features that share a module."""

    def pairs(labels):
        sizes = np.unique(labels, return_counts=True)[1]
        return (sizes * (sizes - 1) // 2).sum()

    both = (truth * (found.max() + 1) + found)[(truth > 0) & (found > 0)]
    return 2 * pairs(both) / (pairs(truth[truth > 0]) + pairs(found[found > 0]))


def false_modules(truth, found):
    """For each found module, whether most of its members are background."""
    return (np.bincount(found, truth == 0) > np.bincount(found) / 2)[1:]
