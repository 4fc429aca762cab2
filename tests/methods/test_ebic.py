import numpy as np
import pytest
from sklearn.covariance import graphical_lasso
from support import planted

from cormod.methods import choose
from cormod.prepare.design import Design
from cormod.simulate import ami


def ebic(values, **keywords):
    method = choose(network="glasso", select="ebic", **keywords)
    return method.find(np.asarray(values), Design.independent(len(values)))


def test_scores_agree_with_scikit_learn():
    values = planted(100, (5, 5), 5)[0].to_numpy()
    s, grid, expected = np.corrcoef(values.T), (0.5, 0.3, 0.1), []
    for penalty in grid:
        # Adding the penalty to the diagonal is the same as penalising it.
        theta = graphical_lasso(s + penalty * np.eye(15), penalty, tol=1e-9, enet_tol=1e-12)[1]
        fit = np.linalg.slogdet(theta)[1] - (s * theta).sum()
        edges = np.count_nonzero(np.triu(theta, 1))
        expected.append(-100 * fit + edges * (np.log(100) + 2 * np.log(15)))
    found = ebic(values, grid=grid)
    assert found.candidates["score"].tolist() == pytest.approx(expected, abs=0.05)
    assert found.value == grid[np.argmin(expected)]


def test_finds_planted_modules_given_enough_samples():
    frame, truth = planted(600, (10,) * 4, 0)
    assert ami(truth, ebic(frame).labels) == 1


def test_noise_has_no_modules():
    assert not ebic(planted(100, (), 80)[0]).labels.any()


def test_few_samples_with_copies_and_tiny_values():
    values = planted(22, (30,) * 3, 70)[0].to_numpy(copy=True)
    values[:, 1] = values[:, 0]
    found, tiny = ebic(values), ebic(values * 1e-6)
    assert found.candidates["density"].iloc[-1] > 0.1
    assert tiny.candidates["score"].tolist() == pytest.approx(
        found.candidates["score"].tolist(), abs=0.1
    )
    assert (tiny.network.source[0], tiny.network.target[0]) == (0, 1)
    assert "too sparse for modules" in tiny.verdict
    (warning,) = ebic(values * 1e-6, grid=(0.8, 0.4, 0.2, 0.01)).warnings
    assert "edge of the grid" in warning
