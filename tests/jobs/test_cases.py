"""Inputs on which other tools go wrong, through the whole default pipeline."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from support import planted

from cormod import find_modules


def agreement(result, truth):
    return adjusted_rand_score(truth, result.labels)


def test_six_equal_blocks_without_background():
    frame, truth = planted(sizes=(60,) * 6, background=0)
    assert agreement(find_modules(frame), truth) > 0.98


@pytest.mark.parametrize("samples", [6, 11, 20])
def test_few_samples_say_what_they_can_detect(samples):
    frame, truth = planted(samples)
    result = find_modules(frame)
    assert "detect" in " ".join([result.summary["verdict"], *result.summary["warnings"]])
    for module in result.module_summary["module"]:
        assert np.mean(truth[result.labels == module] > 0) > 0.5


def test_a_shared_factor_hides_nothing_and_its_column_is_named():
    frame, truth = planted()
    rng = np.random.default_rng(1)
    sheet = pd.DataFrame(rng.normal(size=(60, 2)), frame.index, ["quality", "age"])
    frame += np.outer(sheet["quality"], rng.random(600) < 0.6)
    result = find_modules(frame, samples=sheet)
    assert result.summary["n_modules"] >= 5
    assert adjusted_rand_score(truth[truth > 0], result.labels[truth > 0]) > 0.9
    (note,) = result.summary["notes"]
    assert "(PC1) tracks quality" in note and "age" not in note


def test_half_of_a_module_negated():
    frame, _ = planted()
    frame.iloc[:, :30] *= -1
    both = find_modules(frame, sign="both").modules[:60]
    assert both["module"].nunique() == 1
    assert abs(both["sign"][:30].sum() - both["sign"][30:].sum()) == 60
    apart = find_modules(frame).labels
    assert apart[:30].nunique() == apart[30:60].nunique() == 1
    assert 0 != apart.iloc[0] != apart.iloc[30] != 0


def test_constant_features_keep_their_rows_and_nothing_is_missing():
    frame, truth = planted()
    frame.iloc[:, 3:600:70] = 7.0
    result = find_modules(frame)
    constant = result.modules[3:600:70]
    assert constant[["module", "reason"]].to_numpy().tolist() == [[0, "constant"]] * 9
    assert agreement(result, np.where(frame.std() > 0, truth, 0)) > 0.95
    for table in (result.modules, result.eigengenes, result.edges, result.module_summary):
        assert table.notna().all(axis=None)


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of peak memory")
def test_30000_features_need_no_square_matrix():
    script = (
        "import cormod, numpy; from pathlib import Path;"
        "cormod.find_modules(numpy.random.default_rng(0).normal(size=(50, 30000)), at=0.6);"
        "print(Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 1_000_000  # kB
