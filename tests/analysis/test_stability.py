import numpy as np
import pytest
from support import planted

import cormod
from cormod.core.executor import stream
from cormod.prepare import Design


@pytest.mark.parametrize("options", [{}, {"select": "savings"}, {"at": 0.3, "network": "glasso"}])
def test_strong_modules_return_without_a_report(options):
    result = cormod.find_modules(planted(80, (30, 20), 50, 0.7)[0], no_report=True, **options)
    assert result.module_summary["stability"][:2].min() > 0.8


def test_modules_picked_from_noise_do_not():
    result = cormod.find_modules(np.random.default_rng(0).normal(size=(40, 500)), at=0.4)
    assert len(result.module_summary) > 5 and result.module_summary["stability"].max() < 0.4


def test_copies_of_samples_are_left_out_together():
    values = np.random.default_rng(0).normal(size=(16, 300)).repeat(4, axis=0)
    assert cormod.find_modules(values, at=0.6).module_summary["stability"].mean() < 0.3


def test_it_is_what_whole_runs_on_the_halves_give():
    rng = np.random.default_rng(0)
    strength = np.r_[np.linspace(0.25, 0.8, 12).repeat(25), np.zeros(400)]
    factors = rng.normal(size=(50, 28)).repeat(25, axis=1)
    frame = planted(50, (), 700)[0] * np.sqrt(1 - strength) + factors * np.sqrt(strength)
    result = cormod.find_modules(frame)
    modules = [set(result.members(m)["feature"]) for m in result.module_summary["module"]]
    matches = []
    for split in range(3):
        for half in Design.independent(50).split(stream(0, "half", split)):
            labels = cormod.find_modules(frame.iloc[half]).labels
            others = list(map(set, labels[labels > 0].groupby(labels).groups.values()))
            matches.append([max(len(m & o) / len(m | o) for o in others) for m in modules])
    stability = result.module_summary["stability"]
    assert stability.min() < 0.3 and stability.max() > 0.9
    assert np.abs(stability - np.mean(matches, axis=0)).mean() < 0.08
