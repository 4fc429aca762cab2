"""A result's eigengenes in new samples."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import planted

import cormod

FRAME = planted(30, (20, 15), 20, 0.8)[0]
SHEET = FRAME[[]].assign(lane=np.arange(30) % 3, age=np.arange(30.5, 60))


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (FRAME, {}),
        (FRAME, {"normalize": "npn"}),
        (np.exp(FRAME + 6).round(), {"normalize": "vst"}),
        (np.exp(FRAME + 6), {"normalize": "clr", "adjust": ["lane", "age"]}),
    ],
)
def test_a_saved_result_gives_its_own_eigengenes_back(table, options, tmp_path):
    result = cormod.find_modules(table, samples=SHEET, no_report=True, **options)
    result.save(tmp_path)
    one = cormod.project(tmp_path, table.iloc[:1, ::-1], samples=SHEET)
    assert result.labels.any()
    pd.testing.assert_frame_equal(one.eigengenes, result.eigengenes[:1], atol=1e-5)


def test_missing_features_are_counted_and_case_does_not_matter():
    result = cormod.find_modules(FRAME)
    with pytest.warns(cormod.InputWarning, match="lacks most features of [MS]1"):
        projected = cormod.project(result, FRAME.iloc[:, 12:].rename(columns=str.upper))
    assert projected.module_summary["missing"].tolist() == [12, 0]
    assert projected.eigengenes["M1"].corr(result.eigengenes["M1"]) > 0.95
    with pytest.raises(cormod.InputError, match="shares 0 features"):
        cormod.project(result, FRAME.add_prefix("x"))


def test_a_result_without_its_preparation_says_what_to_do():
    old = cormod.load(Path(__file__).parents[1] / "results" / "format_1")
    with pytest.raises(cormod.InputError, match="labels="):
        cormod.project(old, old.profiles.T)
