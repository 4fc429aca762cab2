import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import planted

from cormod import ModuleFinder


# The checks use noise, in which only a low fixed threshold gives modules to transform with.
@parametrize_with_checks([ModuleFinder(), ModuleFinder(at=0.1, min_size=2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_gives_the_results_eigengenes():
    frame, truth = planted(40, (30, 20), 20, 0.8)
    finder = ModuleFinder(at=0.6).set_output(transform="pandas")
    found = finder.fit_transform(frame)
    assert finder.labels_.tolist() == truth.tolist()
    assert list(found) == ["M1", "M2"]
    np.testing.assert_allclose(found, finder.result_.eigengenes[["M1", "M2"]], atol=1e-5)
    np.testing.assert_allclose(finder.transform(frame[:1]), found[:1])


def test_it_predicts_held_out_samples():
    frame, truth = planted(60, (30, 20), 20, 0.8)
    pipeline = make_pipeline(ModuleFinder(at=0.6), LinearRegression())
    assert (
        cross_val_score(pipeline, frame, frame.loc[:, truth == 2].mean(axis=1), cv=3).min() > 0.95
    )


def test_eigengenes_of_counts_do_not_follow_depth():
    frame, _ = planted(60, (30,), 300, 0.8)
    rng = np.random.default_rng(0)
    counts = rng.poisson(200 * np.exp(frame / 2) * rng.uniform(1, 5, (60, 1)))
    finder = ModuleFinder(at=0.6).fit(counts)
    assert finder.transform(counts * 3) == pytest.approx(finder.transform(counts))
    expected = finder.result_.eigengenes["M1"]
    np.testing.assert_allclose(finder.transform(counts)[:, 0], expected, atol=1e-5)


def test_every_column_is_a_feature_whatever_its_name():
    frame, truth = planted(40, (30, 20), 20, 0.8)
    finder = ModuleFinder(at=0.6).fit(frame.reset_index(drop=True).reset_index(names="id"))
    assert finder.labels_.tolist() == [0, *truth]
