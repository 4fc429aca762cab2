"""Result folders after users have had them open in a spreadsheet."""

import csv
import gzip
import shutil
from pathlib import Path

import pandas as pd
import pytest
from studies import study
from support import planted

import cormod
from cormod.results.storage import TABLES

FORMAT_1 = Path(__file__).parent / "format_1"
SORTED = ["modules", "module_summary", "eigengenes", "sample_checks", "sample_sheet", "traits"]


@pytest.fixture(params=["format 1", "today's"])
def folder(request, tmp_path):
    if request.param == "format 1":
        return shutil.copytree(FORMAT_1, tmp_path / "out")
    study(markup=True, save_normalized=True).save(tmp_path / "out")
    return tmp_path / "out"


def edit(file, change):
    """Save a table again, as a spreadsheet on Windows would."""
    with file.open(newline="", encoding="utf-8") as text:
        header, *rows = csv.reader(text, delimiter="\t")
    with file.open("w", newline="", encoding="utf-8-sig") as text:
        csv.writer(text, delimiter="\t").writerows(change(header, rows))


@pytest.mark.parametrize("name", SORTED)
def test_sorting_and_moving_columns_change_nothing(folder, name):
    before = cormod.load(folder)
    edit(
        folder / f"{name}.tsv",
        lambda header, rows: [["mine", *row[::-1]] for row in [header, *rows[::-1]]],
    )
    after = cormod.load(folder)
    for table in ("profiles", *TABLES):
        tables = [getattr(result, table) for result in (before, after)]
        if table in ("contrasts", "kme") and tables[0] is None:  # Not every result has them.
            continue
        if name == "modules" and table == "modules":  # Format 1 cannot order unused rows.
            tables = [each.sort_values("feature", ignore_index=True) for each in tables]
        pd.testing.assert_frame_equal(*tables, obj=table)


@pytest.mark.parametrize("name", SORTED)
def test_a_table_that_lost_a_row_is_refused_by_name(folder, name):
    edit(folder / f"{name}.tsv", lambda header, rows: [header, *rows[:-1]])
    with pytest.raises(cormod.InputError, match=f"{name}.tsv has"):
        cormod.load(folder)


@pytest.mark.parametrize("name", ["edges.tsv.gz", "eigengenes.tsv", "enrichment.tsv"])
def test_a_table_cut_inside_a_row_is_refused_by_name(folder, name):
    opened = gzip.open if name.endswith(".gz") else open
    with opened(folder / name, "rb") as file:
        whole = file.read()
    with opened(folder / name, "wb") as file:
        file.write(whole[:-3])
    with pytest.raises(cormod.InputError, match=f"{name}: it ends in the middle"):
        cormod.load(folder)


def test_a_mangled_id_is_refused(tmp_path):
    study(markup=True).save(tmp_path)
    text = (tmp_path / "modules.tsv").read_text("utf-8")
    (tmp_path / "modules.tsv").write_text(text.replace("00123", "123"), "utf-8")
    with pytest.raises(cormod.InputError, match=r"modules\.tsv has lost the row of 00123"):
        cormod.load(tmp_path)


def test_format_1_can_be_saved_again_with_its_methods(tmp_path):
    cormod.load(FORMAT_1).save(tmp_path)
    again = cormod.load(tmp_path)
    assert again.edges.equals(cormod.load(FORMAT_1).edges)
    assert "threshold of 0.7" in again.to_html() and "Rosvall M" in again.to_html()


def test_saving_never_replaces_what_it_was_made_from(tmp_path):
    result, second = study(save_normalized=True), planted(30, (20, 12, 8), 15)[0]
    result.save(tmp_path)
    made = [
        cormod.preserve(tmp_path, second, replicates=5),
        cormod.preserve(result, second, replicates=5),
        cormod.compare(second, "cv", labels=tmp_path / "modules.tsv"),
        cormod.find_modules(tmp_path / "normalized.tsv.gz", at=0.7),
        cormod.find_modules(cormod.read_table(tmp_path / "normalized.tsv.gz"), at=0.7),
    ]
    for each in made:
        with pytest.raises(cormod.InputError, match=r"folder .* holds"):
            each.save(tmp_path)
    assert cormod.load(tmp_path).summary == result.summary
