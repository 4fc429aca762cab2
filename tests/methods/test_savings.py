import numpy as np
from sklearn.metrics import adjusted_rand_score
from support import planted

import cormod


def test_the_largest_savings_are_chosen():
    frame, truth = planted(100, (30,) * 8, 0, 0.4)
    result = cormod.find_modules(frame, select="savings", no_report=True)
    table = result.selection
    assert table["score"][table["chosen"]].item() == table["score"].max()
    assert adjusted_rand_score(truth, result.modules["module"]) > 0.95
    assert "not tested against chance" in result.summary["verdict"]


def test_noise_saves_nothing():
    noise = np.random.default_rng(0).normal(size=(100, 200))
    assert cormod.find_modules(noise, select="savings").summary["n_modules"] == 0


def test_a_fixed_threshold_keeps_exactly_the_pairs_above_it():
    frame, _ = planted()
    result = cormod.find_modules(frame, at=0.55, no_report=True)
    assert len(result.edges) == (np.triu(frame.corr().abs(), 1) >= 0.55).sum()
    assert len(result.modules) == frame.shape[1]
