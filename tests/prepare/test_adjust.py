import numpy as np
import pytest

from cormod import InputError
from cormod.prepare import ranks, standardize

BATCH = np.arange(60) % 3
CONDITION = np.where((np.arange(60) < 20) | (np.arange(60) % 6 == 0), "treated", "control")


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_adjusting_equals_a_joint_fit_on_the_observed_samples(prepared, rng, gaps):
    age = rng.uniform(20, 70, 60)
    model = np.column_stack([BATCH == 1, BATCH == 2, age, CONDITION == "treated", np.ones(60)])
    values = model @ rng.normal(size=(5, 20)) + rng.normal(size=(60, 20))
    values[rng.random(values.shape) < gaps] = np.nan
    sheet = {"batch": BATCH, "age": age, "condition": CONDITION}
    result = prepared(values, sheet, adjust="batch,age", protect="condition")
    for before, after in zip(values.T, result.values.T, strict=True):
        seen = ~np.isnan(before)
        effects = np.linalg.lstsq(model[seen], before[seen], rcond=None)[0]
        expected = before - (model - model.mean(axis=0))[:, :3] @ effects[:3]
        np.testing.assert_allclose(after[seen], expected[seen], atol=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"adjust": "batch", "protect": "dose"}, "batch is confounded with dose"),
        ({"adjust": "batch"}, "batch is confounded with dose"),
        ({"adjust": "batch,dose", "protect": "high"}, "batch is confounded with high"),
        ({"adjust": "bach"}, "Did you mean 'batch'"),
        ({"adjust": "name"}, "60 different labels"),
        ({"adjust": "site"}, "does not vary"),
        ({"protect": "dose"}, "Add --adjust"),
        ({"group": "high"}, "2 independent group"),
    ],
)
def test_impossible_requests_are_refused(prepared, rng, options, message):
    sheet = {
        "batch": BATCH,
        "dose": np.array(["none", "low", "high"])[BATCH],
        "high": BATCH == 2,
        "name": [f"mouse {i}" for i in range(60)],
        "site": "north",
    }
    with pytest.raises(InputError, match=message):
        prepared(rng.normal(size=(60, 10)), sheet, **options)


def test_a_column_needs_a_sheet(prepared, rng):
    with pytest.raises(InputError, match="with --samples"):
        prepared(rng.normal(size=(60, 10)), adjust="batch")


def test_side_effects_are_reported(prepared, rng):
    values = rng.normal(size=(60, 10))
    sheet = {"batch": BATCH, "high": BATCH == 2, "age": np.r_[np.nan, rng.random(59)]}
    values[:, 0] = BATCH + np.nan_to_num(sheet["age"])
    result = prepared(values, sheet, adjust="batch,age")
    assert result.reasons[0] == "constant after adjustment"
    assert "s0000" in result.warnings[0] and "also removes all of high" in result.warnings[1]


def test_adjusting_does_not_make_sparse_features_correlate(prepared, rng):
    values = rng.gamma(5, size=(60, 200)) * (rng.random((60, 200)) < 0.2)
    unit = standardize(ranks(prepared(values, {"batch": BATCH}, adjust="batch").values))
    assert np.mean((unit @ unit.T)[np.triu_indices(len(unit), 1)] ** 2) * 60 < 1.2
