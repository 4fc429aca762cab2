"""Each step of the default method, with a table on which the result is wrong without it."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from support import planted

import cormod
from cormod.analysis.eigengenes import eigengenes
from cormod.cli.demo import DATA
from cormod.methods.default import Default, Tuning
from cormod.methods.default.evidence import directions
from cormod.methods.default.spectrum import Spectrum
from cormod.prepare import Design, standardize


def blocks(*arguments, **keywords):
    frame, truth = planted(*arguments, **keywords)
    return frame.to_numpy(copy=True), truth


def under_factors(rng):
    values, truth = blocks(60, (30,) * 5, 650, 0.55)
    return values + rng.normal(size=(60, 3)) @ rng.normal(0, 0.8, (3, 800)), truth


def skewed(rng):
    values, truth = blocks(40, (30,) * 5, 300, 0.5)
    return np.exp(3 * values), truth


def one_odd_sample(rng):
    values, truth = blocks(40, (20,) * 3, 200, 0.7)
    values[0, -60:] += 20
    return values, truth


def shifted_sample(rng):
    values, truth = blocks()
    values[0] += 9
    return values, truth


def sectors(rng):
    """A long table of four weak groups, each made of tight sets of five."""
    values, truth = blocks(1500, (60,) * 4, 0, 0.3)
    return values + 0.45 * rng.normal(size=(1500, 48)).repeat(5, axis=1), truth


def weak_members(rng):
    return blocks(40, (60,) * 6, 600, 0.4)


def serial_noise(rng):
    memory, values = rng.uniform(0, 0.95, 4000), rng.normal(size=(30, 4000))
    for time in range(1, 30):
        values[time] += memory * values[time - 1]
    return values, np.zeros(4000, int)


def positive_factors(rng):
    """So many samples show that the loadings are not normal."""
    rng = np.random.default_rng(2)
    values = rng.normal(size=(2000, 5)) @ rng.uniform(size=(5, 200))
    return rng.normal(values), np.zeros(200, int)


def outliers(rng):
    values, truth = blocks(80, (40,) * 10, 700, 0.6)
    return values + (rng.random(values.shape) < 0.02) * rng.standard_cauchy(values.shape), truth


def overshadowed(rng):
    """Near copies of one feature take all the strongest edges."""
    values, truth = blocks(60, (60,) * 5, 100, 0.6)
    copies = rng.normal(rng.normal(size=(60, 1)), 0.1, (60, 300))
    return np.c_[values, copies], np.r_[truth, np.full(300, 6)]


def noise(rng):
    return blocks(20, (), 600)


def agreement(found, truth):
    return adjusted_rand_score(truth, found.labels)


def broad_agreement(found, truth):
    return adjusted_rand_score(truth, found.supermodule)


CASES = {
    "damping": (under_factors, agreement, {"knee": 0}),
    "ranks": (skewed, agreement, {"rank_gain": np.inf}),
    "far samples": (shifted_sample, agreement, {"heaviest_sample": np.inf}),
    "dropping noise": (sectors, agreement, {"drop_noise": False}),
    "what is left over": (overshadowed, agreement, {"left_over": 2}),
    "reassigning": (weak_members, agreement, {"reassign": False}),
    "merging": (lambda _: blocks(20, (800,) * 3, 1000, 0.7), agreement, {"same_eigengene": 9}),
    "the test": (noise, agreement, {"fdr": 1, "first": -np.inf}),
    "a first module": (positive_factors, agreement, {"first": -np.inf}),
    "bands": (serial_noise, agreement, {"band_ratio": 1e9}),
    "winsorising": (outliers, agreement, {"winsorise": 1e3}),
    "gaps": (lambda _: blocks(60, (50,), 50, 0.6), agreement, {"gap_groups": 0}),
    "one sample": (one_odd_sample, agreement, {"one_sample": 2}),
    "refining supermodules": (
        lambda _: blocks(50, (150, 150), 300, 0.35),
        broad_agreement,
        {"rounds": 0},
    ),
    "testing supermodules": (noise, broad_agreement, {"beyond_noise": -np.inf}),
}


@pytest.mark.parametrize("step", CASES)
def test_the_result_is_worse_without(step):
    model, score, left_out = CASES[step]
    values, truth = model(np.random.default_rng(0))
    design = Design.independent(len(values))
    whole, without = (
        score(Default(tuning=Tuning(**changes)).find(values, design), truth)
        for changes in ({}, left_out)
    )
    assert whole > 0.7 and whole > without + 0.04


def test_without_the_least_membership_an_eigengene_opposes_some_members():
    dataset = cormod.read_table(DATA / "saureus.tsv.gz")
    rows, design = standardize(dataset.values), Design.independent(len(dataset.values))
    least = []
    for tuning in (Tuning(), Tuning(least_membership=-1)):
        labels = Default(tuning=tuning).find(dataset.values, design).labels
        least.append(eigengenes(rows, labels).membership[labels > 0].min())
    assert least[0] > 0.1 and least[1] < 0


def test_without_tylers_steps_directions_are_not_uniform():
    """Subjects that hold nearly all of some features' variance, and little of the others'."""
    rng = np.random.default_rng(0)
    levels = rng.normal(size=(3, 3000)) * rng.uniform(0, 3, 3000) * [[1], [0.7], [0.5]]
    spectrum = Spectrum.of(standardize(rng.normal(levels.repeat(10, axis=0))))
    uneven = [
        np.linalg.cond(np.cov(directions(spectrum, Tuning(tyler_steps=steps))[0].T))
        for steps in (3, 0)
    ]
    assert uneven[0] < 1.03 < uneven[1]


@pytest.mark.parametrize("samples", [1000, 10_000])
def test_modules_that_are_the_only_factors_of_a_long_table(samples):
    rng = np.random.default_rng(0)
    truth = np.repeat([1, 2, 3, 4, 5, 0], [90, 56, 20, 11, 10, 300])
    share = np.array([0, 0.6, 0.5, 0.3, 0.4, 0.6])[truth] * rng.uniform(0.6, 1.4, len(truth))
    values = rng.normal(rng.normal(size=(samples, 6))[:, truth] * share**0.5, (1 - share) ** 0.5)
    assert agreement(Default().find(values, Design.independent(samples)), truth) > 0.85
