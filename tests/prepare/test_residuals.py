"""The sparse arithmetic for single cells, against the same steps on a dense matrix."""

import numpy as np
import pytest
from numpy.polynomial.polynomial import polyvander
from studies import cell_counts

from cormod.prepare import Recipe, prepare
from cormod.tables import as_dataset


def unit(columns):
    return columns / np.linalg.norm(columns, axis=0)


def left_by(terms, values):
    return values - terms @ np.linalg.lstsq(terms, values)[0]


def dense_residuals(data, kept, adjust):
    counts = data.X.toarray().astype(float)
    depth = counts.sum(axis=1)
    logs = np.log1p(2 * counts[:, kept] * np.median(depth) / depth[:, None])
    terms = polyvander(np.log(depth).clip(*np.quantile(np.log(depth), [0.001, 0.999])), 2)
    weights = np.square(unit(left_by(terms, logs))).sum(axis=1, keepdims=True) ** -0.5
    if adjust:
        terms = np.c_[terms, np.eye(6)[data.obs["donor"].cat.codes]]
    return unit(left_by(np.c_[terms * weights, np.ones(len(terms))], logs * weights))


@pytest.mark.parametrize("adjust", [(), ("donor",)])
def test_products_and_components_are_those_of_the_dense_residuals(adjust, monkeypatch):
    monkeypatch.setattr("cormod.tables.sparse._PIECE", 128)
    data = cell_counts()
    prepared = prepare(as_dataset(data), Recipe(normalize="cells", adjust=adjust))
    residuals = dense_residuals(data, prepared.feature_rows, adjust)
    weights = np.random.default_rng(0).normal(size=(residuals.shape[1], 3))
    product, scores = prepared.cells.table.product(weights, scores=True)
    np.testing.assert_allclose(scores, residuals @ weights, atol=2e-3)
    np.testing.assert_allclose(product, residuals.T @ residuals @ weights, atol=5e-3)
    found, expected = (np.linalg.svdvals(each) for each in (prepared.values, residuals))
    np.testing.assert_allclose(found[:30], expected[:30], rtol=2e-3)


def test_a_protected_effect_stays_and_the_scores_stay_centred():
    data = cell_counts()
    recipe = Recipe(normalize="cells", adjust=("donor",), protect=("cell_type",))
    prepared = prepare(as_dataset(data), recipe)
    members = (data.var["truth"] == 1).to_numpy(float)[prepared.feature_rows, None]
    scores = prepared.cells.table.scores(members)[:, 0]
    assert abs(scores.mean()) < 1e-4
    assert np.corrcoef(scores, data.obs["cell_type"] == "cell_type1")[0, 1] > 0.9


def test_the_reason_for_low_counts_is_true_of_the_table_as_given():
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.exp(rng.normal(-1, 2.5, 1500)) * rng.lognormal(0, 1, (40, 1)))
    reasons = np.array(prepare(as_dataset(counts), Recipe()).reasons)
    low, thinned = (np.char.find(reasons, word) >= 0 for word in ("low counts", "thinned"))
    scarce = (counts.sum(axis=0) < 15) | (np.count_nonzero(counts, axis=0) < 4)
    assert low.any() and scarce[low].all()
    assert thinned.any() and not scarce[thinned].any()
