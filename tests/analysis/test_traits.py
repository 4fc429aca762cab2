import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal, stats
from support import trait_tests

from cormod.core.fdr import false_discovery_rate
from cormod.prepare import Design


def table_of(profiles, design=None, group=None, **traits):
    return trait_tests(profiles, pd.DataFrame(traits), design, group=group).traits


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_each_type_gets_its_test(rng):
    y, x = rng.normal(size=(2, 40))
    sex, tissue = np.tile(["f", "m"], 20), np.repeat(list("abcd"), 10)
    table = pd.concat([table_of(y, x=x, sex=sex), table_of(y, tissue=tissue)]).set_index("trait")
    assert table["test"].tolist() == ["correlation", "t-test", "anova"]
    assert table.loc["x", ["effect", "p"]].tolist() == pytest.approx(list(stats.pearsonr(x, y)))
    two = stats.ttest_ind(y[sex == "m"], y[sex == "f"])
    assert table.loc["sex", "p"] == pytest.approx(two.pvalue)
    assert table.loc["sex", "contrast"] == "m vs f"
    assert np.sign(table.loc["sex", "effect"]) == np.sign(two.statistic)
    assert table.loc["tissue", "p"] == pytest.approx(stats.f_oneway(*y.reshape(4, 10)).pvalue)


def test_four_levels_are_not_points_on_a_line(rng):
    y = np.repeat([1, -1, -1, 1], 10) + rng.normal(size=40) / 2
    assert table_of(y, level=np.repeat(list("abcd"), 10))["p"].item() < 1e-9


def test_a_trait_known_for_20_of_100_samples(rng):
    y, trait = rng.normal(size=100), np.full(100, np.nan)
    _, along, across = np.linalg.qr(np.c_[np.ones(20), y[:20], rng.normal(size=20)])[0].T
    trait[:20] = 0.5 * along + 0.75**0.5 * across
    row = table_of(y, trait=trait).iloc[0]
    assert (row["n"], abs(row["effect"]), row["p"]) == pytest.approx((20, 0.5, 0.025), abs=1e-3)


def test_a_trait_of_subjects_is_tested_on_subjects(rng):
    subjects, age = np.arange(10).repeat(6), rng.normal(size=10)
    y = rng.normal(size=10)[subjects] + rng.normal(size=60) / 10
    row = table_of(y, Design(subjects), age=age[subjects]).iloc[0]
    assert row["n"] == 10
    assert row["p"] == pytest.approx(stats.pearsonr(age, y.reshape(10, 6).mean(axis=1)).pvalue)


def test_before_and_after_is_a_paired_test(rng):
    subjects = np.arange(12).repeat(2)
    y = 5 * rng.normal(size=12)[subjects] + np.tile([0, 1], 12) + rng.normal(size=24) / 2
    row = table_of(y, Design(subjects), visit=np.tile(["1st", "2nd"], 12)).iloc[0]
    assert row["p"] == pytest.approx(stats.ttest_rel(y[::2], y[1::2]).pvalue)


def test_a_trait_that_is_the_grouping(rng):
    blocks = np.arange(3).repeat(4)
    y, trait = blocks + rng.normal(size=12), np.repeat(list("abc"), 4)
    plain = pytest.approx(stats.f_oneway(*y.reshape(3, 4)).pvalue)
    assert table_of(y, Design(blocks, origin="inferred"), diet=trait)["p"].item() == plain
    declared = table_of(y, Design(blocks), "cage", cage=blocks, diet=trait)
    assert declared["trait"].tolist() == ["cage"]  # One cage a diet says nothing about diets.
    assert declared["p"].item() == plain


def test_autocorrelation_makes_no_associations(rng):
    series = signal.lfilter([1], [1, -0.85], rng.normal(size=(150, 220)), axis=0)
    traits = {f"t{i}": series[:, 200 + i] for i in range(20)}
    naive = table_of(series[:, :200], **traits)
    aware = table_of(series[:, :200], Design(np.arange(150), time_series=True), **traits)
    assert (naive["p"] < 0.05).mean() > 0.25
    assert (aware["p"] < 0.05).mean() < 0.08


def test_columns_that_cannot_be_tested_are_named(rng):
    sheet = pd.DataFrame({"id": list("abcdefgh"), "same": 1, "rare": [1, 2] + [np.nan] * 6})
    found = trait_tests(rng.normal(size=(8, 2)), sheet)
    assert found.traits.empty
    assert [note.split(": ")[1] for note in found.notes] == ["id.", "same.", "rare."]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=20), st.integers(0, 5))
def test_fdr_is_scipys(p, unlisted):
    expected = stats.false_discovery_control(p + [1] * unlisted)[: len(p)]
    assert false_discovery_rate(np.array(p), len(p) + unlisted) == pytest.approx(expected)
