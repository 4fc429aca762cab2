import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from support import planted

from cormod import InputError
from cormod.prepare import ranks, standardize


def test_any_order_of_rows_and_columns_gives_the_same_bits(prepared, rng):
    frame = planted()[0]
    frame[:] = rng.poisson(np.exp(frame) * rng.uniform(1, 5, (60, 1)))
    frame = frame.mask(rng.random(frame.shape) < 0.05)
    mixed = frame.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    first, second = prepared(frame), prepared(mixed)
    np.testing.assert_array_equal(first.values, second.values)
    pd.testing.assert_frame_equal(first.checks, second.checks, check_exact=True)
    assert frame.columns[first.feature_rows].equals(mixed.columns[second.feature_rows])
    assert first.notes == second.notes


def test_a_time_series_keeps_its_order(prepared):
    frame = planted()[0].iloc[::-1]
    np.testing.assert_array_equal(prepared(frame, time_series=True).values, frame)


def test_constant_features_get_a_reason(prepared, rng):
    values = rng.poisson(50 * rng.uniform(1, 5, (20, 1)), (20, 30))
    values[:, :3] = [0, 40, 40]
    values[4, 2] = 90
    result = prepared(values)
    assert result.reasons[:4] == ["constant", "constant", "constant but for one sample", ""]
    assert result.feature_rows.tolist() == list(range(3, 30))
    assert "3 constant or nearly constant features were left out." in result.notes


def test_top_ranks_by_variance_after_normalising(prepared, rng):
    values = rng.lognormal([9, 9, 0, 0], [0.5, 0.5, 2, 2], (50, 4))
    result = prepared(values, normalize="log", top=2)
    assert result.feature_rows.tolist() == [2, 3]
    assert result.reasons[0] == "not among the 2 most variable"


@pytest.mark.parametrize(
    ("values", "message"),
    [(np.eye(3), "at least 4 samples"), (np.ones((9, 5)), "5 left out: constant")],
)
def test_unusable_tables_are_refused(prepared, values, message):
    with pytest.raises(InputError, match=message):
        prepared(values)


def test_gaps_are_filled_with_medians_and_disclosed(prepared, rng):
    frame = planted()[0] + 10
    frame = frame.mask(rng.random(frame.shape) < 0.05)
    result = prepared(frame)
    np.testing.assert_array_equal(result.missing, frame.isna())
    np.testing.assert_allclose(result.values, frame.fillna(frame.median()))
    assert f"{result.missing.sum():,} missing values" in result.notes[-1]


def test_a_feature_must_be_observed_in_half_of_the_samples(prepared, rng):
    values = rng.normal(size=(60, 10))
    values[29:, 0] = values[30:, 1] = np.nan
    result = prepared(values)
    assert [reason.startswith("too many missing") for reason in result.reasons[:3]] == [1, 0, 0]
    assert "1 features with many missing" in result.warnings[0]


def test_a_pair_that_shares_three_samples_hardly_correlates(prepared, rng):
    values = rng.normal(size=(60, 10))
    values[:, 1] = values[:, 0]
    values[32:, 0] = values[:29, 1] = np.nan
    assert abs(np.corrcoef(prepared(values).values[:, :2].T)[0, 1]) < 0.3


@pytest.mark.parametrize("draw", ["normal", "exponential"])
def test_shared_gaps_do_not_widen_chance_correlations(prepared, rng, draw):
    values = getattr(rng, draw)(size=(100, 600))
    values[:38, :200] = np.nan
    filled = prepared(values, normalize="none").values[:, :200]
    for unit in standardize(filled), standardize(ranks(filled)):
        assert np.mean((unit @ unit.T)[np.triu_indices(200, 1)] ** 2) * 100 < 1.1


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=4, max_side=9),
        elements=st.sampled_from([0, 0, 0, 1, 2, 0.5, 37, 1e4, np.nan]),
        fill=st.nothing(),
    ),
    st.sampled_from(["auto", "none", "vst", "log-cpm", "log", "clr", "npn"]),
    st.sampled_from(["", "counts", "composition"]),
)
def test_any_table_is_refused_or_comes_out_finite_and_varying(prepared, values, method, kind):
    try:
        result = prepared(values, kind=kind, normalize=method)
    except InputError:
        return
    assert np.isfinite(result.values).all() and result.values.flags.c_contiguous
    assert np.ptp(result.values, axis=0).all()
    assert [not reason for reason in result.reasons].count(True) == result.values.shape[1]
    assert np.isfinite(result.checks[["pc1", "pc2", "outlier_score"]]).all(axis=None)
