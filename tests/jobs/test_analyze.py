from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import planted

import cormod
from cormod.cli import main

FRAME, TRUTH = planted(48, (40, 30, 20), 100)
SHEET = pd.DataFrame(
    {
        "patient": [f"p{i // 2}" for i in range(48)],
        "visit": ["week2", "week10"] * 24,
        "arm": np.repeat(["drug", "placebo"], 24),
        "level": FRAME.iloc[:, 0],
        "taken": pd.to_datetime(["2020-01-05", "2020-03-01", "2020-04-02"] * 16),
    },
    FRAME.index,
)
SETS = {"first": FRAME.columns[:40].tolist()}
COLOURS = pd.Series(np.array(["grey", "turquoise", "blue", "brown"])[TRUTH], FRAME.columns)
TABLES = ["modules", "module_summary", "eigengenes", "traits", "contrasts", "enrichment", "sheet"]


def assert_same(first, second, names=TABLES):
    for name in names:
        pd.testing.assert_frame_equal(getattr(first, name), getattr(second, name), atol=1e-4)


@pytest.fixture(scope="module")
def whole():
    return cormod.find_modules(FRAME, samples=SHEET, gene_sets=SETS, no_report=True)


def test_a_saved_result_gives_what_a_new_run_gives(tmp_path):
    options = {"samples": SHEET[["arm", "level"]], "gene_sets": SETS, "test": "arm + level"}
    cormod.find_modules(FRAME, no_report=True).save(tmp_path / "bare")
    again, new = cormod.analyze(tmp_path / "bare", **options), cormod.find_modules(FRAME, **options)
    assert_same(again, new, [*TABLES, "edges"])
    assert_same(again.supermodules, new.supermodules)
    again.save(tmp_path / "again")
    assert_same(cormod.load(tmp_path / "again"), new)


def test_what_is_not_given_stays(whole):
    again = cormod.analyze(whole)
    assert_same(again, whole)
    assert again.findings() == whole.findings()


def test_subjects_are_recognised_and_levels_are_in_order(whole):
    first = whole.traits[:4].set_index("trait")
    assert first["n"].to_dict() == {"visit": 48, "arm": 24, "level": 48, "visit:arm": 48}
    assert first["contrast"][:2].tolist() == ["week10 vs week2", "drug vs placebo"]


def test_a_result_of_the_first_release(tmp_path):
    saved = next(Path(__file__).parents[1].glob("*/format_1/**/summary.json")).parent
    old, again = cormod.load(saved), cormod.analyze(saved)
    assert again.labels.equals(old.labels) and len(again.traits)
    again.save(tmp_path / "out")


def test_labels_from_elsewhere(whole):
    run = cormod.find_modules(FRAME, samples=SHEET, labels=COLOURS)
    assert run.labels.tolist() == TRUTH.tolist() and run.supermodules is None
    assert run.module_summary["label"].tolist() == ["turquoise", "blue", "brown"]
    assert_same(cormod.analyze(whole, labels=COLOURS), run, ["module_summary", "traits", "edges"])
    assert "M1" in run.to_html()
    with pytest.raises(cormod.InputError, match="replaces the search"):
        cormod.find_modules(FRAME, labels=COLOURS, min_size=9)
    with pytest.raises(cormod.InputError, match="no two of the analysed"):
        cormod.find_modules(FRAME, labels={"x": 1, "y": 1})


def test_the_command_writes_the_tables_of_features(whole, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    whole.save("in")
    assert main(["analyze", "in", "-o", "in"]) == 2
    assert not main(["analyze", "in", "-o", "out", "--save-features", "--no-report"])
    tests, kme = (
        pd.read_csv(f"out/{name}.tsv.gz", sep="\t", index_col=0)
        for name in ("feature_traits", "memberships")
    )
    assert tests["level effect"].idxmax() == FRAME.columns[0]
    own = whole.members(1).set_index("feature")["membership"]
    np.testing.assert_allclose(kme["M1"][own.index], own, atol=1e-5)


def test_only_technical_columns_are_to_be_adjusted():
    half = np.arange(48) % 2
    frame = FRAME + np.outer(half, np.random.default_rng(0).normal(0, 3, FRAME.shape[1]))
    for name, advised in (("iron", False), ("batch", True)):
        notes = cormod.find_modules(frame, samples=pd.DataFrame({name: half}, frame.index)).summary[
            "notes"
        ]
        assert name in notes[0] and ("--adjust" in notes[0]) == advised


def test_six_samples_are_sent_to_differential_expression():
    assert "differential expression" in " ".join(cormod.find_modules(FRAME[:6]).summary["warnings"])


def test_inferred_groups_never_join_what_the_sheet_tells_apart():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(rng.normal(size=(8, 300)).repeat(4, axis=0), 0.3))
    sheet = pd.DataFrame({"drug": np.arange(32) // 2 % 2}, frame.index.astype(str))
    blocks = cormod.find_modules(frame, samples=sheet).sample_checks["block"]
    assert pd.factorize(blocks)[0].tolist() == (np.arange(32) // 2).tolist()


def test_a_duplicate_counts_once():
    frame, sheet = (pd.concat([x, x[:2].add_suffix("b", axis=0)]) for x in (FRAME, SHEET[["arm"]]))
    assert cormod.find_modules(frame, samples=sheet).traits["n"][0] == 48


@pytest.mark.parametrize(
    ("columns", "units"),
    [
        ({"subject": np.arange(48) // 3 % 8 + 1, "week": np.arange(48) % 3}, 16),
        ({"bio_rep": np.arange(48) // 3 % 8, "tech_rep": np.arange(48) % 3}, 16),
        ({"litter": np.arange(48) // 4}, 12),
        ({"ID": np.arange(48) // 2}, 24),
    ],
)
def test_the_units_that_a_sheet_shows(columns, units, whole):
    again = cormod.analyze(whole, samples=SHEET[["arm"]].assign(**columns))
    assert again.traits.query("trait == 'arm'")["n"].iloc[0] == units
