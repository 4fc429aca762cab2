"""`cormod samples`."""

import json

import pandas as pd
import pytest
from support import planted

import cormod
from cormod.cli import main
from cormod.simulate import generate


@pytest.mark.parametrize(
    ("samples", "correlation", "trend"),
    [(40, 0, "none"), (120, 0.3, "rising"), (300, 0.7, "level")],
)
def test_the_verdict_follows_the_papers_curve(samples, correlation, trend):
    table = generate("blocks", samples=samples, correlation=correlation).table
    curve = cormod.score_by_samples(table, [2 * samples // 3])
    assert curve.table["samples"].tolist() == [2 * samples // 3, samples]
    assert curve.summary["trend"] == trend


def test_subsamples_are_whole_groups():
    table = planted(40, (10,) * 3, 0, 0.8)[0]
    sheet = pd.DataFrame({"subject": [f"p{i // 5}" for i in range(40)]}, table.index)
    curve = cormod.score_by_samples(table, "21,29", samples=sheet, group="subject")
    assert curve.table["samples"].tolist() == [20, 30, 40]


def test_the_command_writes_the_curve(tmp_path, capsys):
    planted(40, (10,) * 3, 0, 0.8)[0].to_csv(tmp_path / "table.csv", index_label="sample")
    assert main(["samples", str(tmp_path / "table.csv"), "-o", str(tmp_path / "out")]) == 0
    table = pd.read_csv(tmp_path / "out/samples.tsv", sep="\t")
    assert table["samples"].tolist() == [10, 14, 20, 27, 33, 40]
    assert table["score"].iloc[-1] > table["score"].iloc[0]
    verdict = json.loads((tmp_path / "out/summary.json").read_text())["verdict"]
    assert verdict in capsys.readouterr().out and (tmp_path / "out/samples.png").exists()


@pytest.mark.parametrize(
    ("samples", "keywords", "message"),
    [
        (30, {"select": "stars"}, "use select='cv' or"),
        (30, {"sizes": "10,31"}, "from 8 to 30"),
        (30, {"sizes": [12.5]}, "whole numbers"),
        (8, {}, "more than 8 samples"),
    ],
)
def test_refusals(samples, keywords, message):
    with pytest.raises(cormod.InputError, match=message):
        cormod.score_by_samples(planted(samples, (10,), 10)[0], **keywords)
