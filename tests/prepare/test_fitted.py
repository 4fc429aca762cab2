"""New samples go through the steps that the table's own went through."""

import numpy as np
import pandas as pd
import pytest

from cormod import InputError

RNG = np.random.default_rng(0)
LEVELS = np.exp(RNG.normal(5, 1, 300) + RNG.normal(0, 0.4, (40, 300)) + RNG.normal(0, 0.4, (40, 1)))
COUNTS = RNG.poisson(LEVELS + 30).astype(float)
COUNTS[:, 7] = 3
GAPPY = np.where(RNG.random(COUNTS.shape) < 0.03, np.nan, COUNTS)
SHEET = pd.DataFrame({"lane": np.resize([1, 2, 3], 40), "rin": RNG.normal(size=40)})


@pytest.mark.parametrize(
    ("values", "options"),
    [
        *(
            (GAPPY, {"normalize": name})
            for name in ("auto", "none", "log-cpm", "log", "clr", "npn")
        ),
        (COUNTS * (RNG.random(COUNTS.shape) < 0.7), {"normalize": "vst", "top": 100}),
        (LEVELS, {}),
        (LEVELS / LEVELS.sum(axis=1, keepdims=True), {}),
        (GAPPY, {"adjust": ("lane", "rin")}),
        (COUNTS, {"adjust": ("rin",), "protect": ("lane",)}),
    ],
)
def test_each_sample_alone_gives_its_prepared_values(prepared, values, options):
    fitted, given = prepared(values, SHEET.to_dict("list"), **options), values.copy()
    centred = fitted.values - fitted.values.mean(axis=0)
    expected = centred / np.linalg.norm(centred, axis=0)
    for rows in (slice(None), slice(5, 6)):
        again = fitted.preparation.transform(given[rows], SHEET[rows])
        np.testing.assert_allclose(again, expected[rows], atol=1e-6)
    np.testing.assert_array_equal(given, values)


@pytest.mark.parametrize("normalize", ["auto", "log", "clr", "npn"])
def test_values_beyond_those_seen_stay_finite(prepared, normalize):
    new = COUNTS[:4].copy()
    new[0, :20], new[1], new[2, 3:9], new[3, 0] = 0, 0, np.nan, 1e12
    assert np.isfinite(prepared(COUNTS, normalize=normalize).preparation.transform(new)).all()


def test_an_effect_that_was_not_learned_is_refused(prepared):
    preparation = prepared(COUNTS, SHEET.to_dict("list"), adjust=("lane",)).preparation
    with pytest.raises(InputError, match="without the level 4"):
        preparation.transform(COUNTS[:1], pd.DataFrame({"lane": [4]}))
    with pytest.raises(InputError, match="need lane in a sample sheet"):
        preparation.transform(COUNTS[:1])
