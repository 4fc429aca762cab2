"""`cormod compare`."""

import json

import numpy as np
import pandas as pd
import pytest
from support import planted

import cormod
from cormod.cli import main

TABLE, TRUTH = planted(60, (15, 12, 10), 20, 0.75)
TABLE = TABLE.iloc[:, ::-1].assign(constant=1.0)
COLOURS = pd.Series(
    np.array(["grey", "turquoise", "$x_{$", "=1+1"])[TRUTH[::-1]], TABLE.columns[:-1]
)


def test_each_column_is_what_a_run_gives():
    comparison = cormod.compare(TABLE, ["cv", "gap", "scale-free"], replicates=4, null="permute")
    assert comparison.modules["feature"].tolist() == TABLE.columns.tolist()
    for name in ("cv", "gap"):
        alone = cormod.find_modules(TABLE, select=name, replicates=4, no_report=True)
        assert comparison.modules[name].tolist() == alone.modules["module"].tolist()
    assert comparison.selection.query("selector == 'scale-free'")["value"].max() == 20
    assert len(comparison.agreement) == 3


def test_the_command_takes_existing_labels(tmp_path, capsys):
    TABLE.to_csv(tmp_path / "table.csv", index_label="sample")
    COLOURS[:-2].rename("color").to_csv(tmp_path / "labels.csv", index_label="gene")
    words = [tmp_path / "table.csv", "-o", tmp_path / "out", "--labels", tmp_path / "labels.csv"]
    assert main(["compare", *map(str, words), "--select", "cv"]) == 0
    assert "55 of the 55 labelled ids match" in capsys.readouterr().err
    (pair,) = pd.read_csv(tmp_path / "out/agreement.tsv", sep="\t").itertuples()
    assert (pair.first, pair.second, pair.ami_assigned, pair.assigned) == ("labels", "cv", 1, 35)
    assert pd.read_csv(tmp_path / "out/comparison.tsv", sep="\t")["modules"].tolist() == [3, 3]
    assert "'=1+1" in (tmp_path / "out/modules.tsv").read_text()
    assert (tmp_path / "out/alluvial.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads((tmp_path / "out/summary.json").read_text())["options"]["select"] == ["cv"]


def test_no_modules_is_no_agreement_and_can_be_drawn():
    comparison = cormod.compare(planted(30, (), 25)[0], "cv,agnes")
    assert comparison.table["modules"].tolist() == [0, 0]
    assert comparison.agreement[["ami", "nmi"]].isna().all(axis=None)
    assert [text.get_text().strip() for text in comparison.plot().axes[0].texts] == [
        "no module"
    ] * 2


def test_the_diagram_accounts_for_every_feature_of_many_modules():
    from cormod.report.alluvial import alluvial

    labels = pd.DataFrame(np.random.default_rng(0).integers(40, size=(500, 2)), columns=["a", "b"])
    bars = alluvial(labels).axes[0].patches
    assert len(bars) == 2 * 17 and sum(bar.get_height() for bar in bars) == pytest.approx(2)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"select": "cv,cv"}, "two selectors"),
        ({"select": "cv,gapp"}, "select= takes one of"),
        ({"select": "cv,pc", "null": "permute"}, "means nothing"),
        ({"at": 0.5}, "no use for at="),
        ({"labels": {"x": 1, "y": 2}}, "same kind of id"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(cormod.InputError, match=message):
        cormod.compare(TABLE, **keywords)
