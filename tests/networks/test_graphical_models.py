import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn.linear_model import Lasso
from support import planted

from cormod.core.errors import InputError
from cormod.core.workers import workers
from cormod.networks import PENALIZED, estimator, penalized
from cormod.networks.glasso import log_likelihood

R = json.loads(Path(__file__).with_name("reference.json").read_text())
VALUES, PENALTIES = np.array(R["values"]), np.array(R["penalties"])
GLASSO, NEIGHBORHOOD, CLIME = (estimator(name, "pearson", False) for name in PENALIZED)
every_estimator = pytest.mark.parametrize("model", [GLASSO, NEIGHBORHOOD, CLIME], ids=PENALIZED)


def dense(precision):
    matrix = np.diag(precision.diagonal)
    matrix[precision.source, precision.target] = precision.value
    return matrix + np.triu(matrix, 1).T


def weights(network):
    matrix = np.zeros((network.size, network.size))
    matrix[network.source, network.target] = network.weight
    return matrix


def assert_optimal(values, grid, tolerance=2e-4):
    for penalty, precision in zip(grid, GLASSO.precisions(values, grid), strict=True):
        theta = dense(precision)
        np.linalg.cholesky(theta)
        gap = np.linalg.inv(theta) - np.corrcoef(values.T)
        assert np.abs(gap).max() < penalty + tolerance
        assert np.abs(gap - penalty * np.sign(theta))[theta != 0].max() < tolerance


def test_glasso_agrees_with_r():
    for precision, expected in zip(GLASSO.precisions(VALUES, PENALTIES), R["glasso"], strict=True):
        np.testing.assert_allclose(dense(precision), expected, atol=1e-4)
        np.testing.assert_array_equal(dense(precision) != 0, np.array(expected) != 0)


@pytest.mark.parametrize("positive", [False, True])
def test_weights_are_partial_correlations(positive):
    theta = np.array(R["glasso"][-1])
    partial = np.triu(-theta / np.sqrt(np.outer(*[theta.diagonal()] * 2)), 1)
    network = estimator("glasso", "pearson", positive).path(VALUES, PENALTIES)[-1]
    expected = partial.clip(0) if positive else np.abs(partial)
    assert partial.min() < -0.1
    np.testing.assert_allclose(weights(network), expected, atol=1e-4)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(4, 60), st.integers(2, 20), st.floats(0, 0.95), st.floats(0.05, 0.9))
def test_glasso_is_optimal(samples, size, correlation, penalty):
    values = planted(samples, (size, size), size, correlation)[0].to_numpy()
    assert_optimal(values, np.array([1.5, 1.2, 1]) * penalty, 1e-3)


def test_glasso_is_optimal_when_screening_splits_the_features():
    values = planted(50, (530, 40, 40, 5), 500, 0.55)[0].to_numpy()
    assert_optimal(values, np.array([0.7, 0.56]))


def test_glasso_converges_on_few_samples_with_copies_and_tiny_values():
    values = planted(22, (30,) * 3, 70)[0].to_numpy(copy=True) * 1e-6
    values[:, 1:3] = values[:, :1]
    assert_optimal(values, GLASSO.grid(values, 10))


def test_log_likelihood():
    values = planted(40, (10, 10), 10)[0].to_numpy()
    for penalty in (1, 0.5, 0.1):
        (precision,) = GLASSO.precisions(values, np.array([penalty]))
        theta = dense(precision)
        expected = (np.linalg.slogdet(theta)[1] - (np.corrcoef(values.T) * theta).sum()) / 2
        assert log_likelihood(precision, penalty) == pytest.approx(expected, abs=1e-3)


def test_neighborhood_has_the_edges_of_huge():
    path = NEIGHBORHOOD.path(VALUES, PENALTIES)
    for network, expected in zip(path, R["neighborhood"], strict=True):
        np.testing.assert_array_equal(weights(network) > 0, np.triu(expected) > 0)


def test_neighborhood_agrees_with_scikit_learn():
    values = planted(25, (15, 15), 10)[0].to_numpy()
    z, theta = (values - values.mean(0)) / values.std(0), np.eye(40)
    for j, others in enumerate(~np.eye(40, dtype=bool)):
        fit = Lasso(0.2, tol=1e-12, max_iter=10**5).fit(z[:, others], z[:, j])
        theta[j, others] = -fit.coef_
        theta[j] /= np.mean(z[:, j] * (z[:, j] - fit.predict(z[:, others])))
    (precision,) = NEIGHBORHOOD.precisions(values, np.array([0.2]))
    np.testing.assert_allclose(dense(precision), (theta + theta.T) / 2, atol=1e-3)


@pytest.mark.parametrize("samples", [10, 200])
def test_clime_agrees_with_linear_programming(samples):
    values, unit = planted(samples, (6, 6), 3)[0].to_numpy(), np.eye(15)
    s = np.corrcoef(values.T)
    smallest, largest = np.linalg.eigvalsh(s)[[0, -1]]
    s += max(largest - 15 * smallest, 0) / 14 * unit
    grid = np.array([0.3, 0.1, 0.01])
    for penalty, precision in zip(grid, CLIME.precisions(values, grid), strict=True):
        limits = np.block([[s, -s], [-s, s]])
        parts = np.array([linprog(np.ones(30), limits, penalty + np.r_[e, -e]).x for e in unit])
        beta = parts[:, :15] - parts[:, 15:]
        expected = np.where(np.abs(beta) <= np.abs(beta.T), beta, beta.T)
        np.testing.assert_allclose(dense(precision), expected, atol=1e-4)


@every_estimator
def test_constant_and_copied_features(model):
    values = planted(12, (10,), 10)[0].to_numpy(copy=True)
    values[:, 0], values[:, 2], values[:, 3] = 0.1, values[:, 1], -values[:, 1]
    for network in model.path(values, np.r_[2, model.grid(values, 5)]):
        assert network.degree[0] == 0
        assert ((network.weight > 0) & (network.weight <= 1)).all()
    assert len(network) > 10
    constant = np.ones((5, 4))
    assert len(model.path(constant, model.grid(constant, 5))[0]) == 0


@every_estimator
@pytest.mark.parametrize("limit", [0.002, 0.02, 0.08])
def test_the_grid_runs_from_no_edge_to_the_largest_density(model, limit):
    values = planted(60, (20,) * 3, 60)[0].to_numpy()
    grid = model.grid(values, 8, limit)
    path = model.path(values, grid)
    assert len(grid) == 8 and (np.diff(grid) < 0).all()
    assert len(path[0]) == 0 and 0.7 * limit < path[-1].density <= limit


@every_estimator
def test_threads_do_not_change_the_path(model):
    values, paths = planted(30, (30,) * 4, 950)[0].to_numpy(), []
    for threads in (1, 3):
        with workers(threads=threads):
            grid = np.array([0.3 if model is CLIME else 0.62])
            paths.append(weights(model.path(values, grid)[0]))
    assert paths[0].any()
    np.testing.assert_array_equal(*paths)


@every_estimator
def test_limits(model, monkeypatch):
    with pytest.raises(InputError, match=r"at least 0\.001"):
        model.path(VALUES, np.zeros(1))
    monkeypatch.setattr(penalized, "MAX_FEATURES", 9)
    with pytest.raises(InputError, match=r"10 features at once.*--top"):
        model.path(VALUES, PENALTIES)
