import json
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cormod import InputError
from cormod.results.folder import check_folder, result_folder
from cormod.results.text import write_json
from cormod.results.tsv import read_table, write_table


def write(folder, **files):
    with result_folder(folder) as new:
        for name, text in files.items():
            (new / name).write_text(text)


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.name[0] != "."}


def test_an_earlier_result_is_replaced_whole(tmp_path):
    write(tmp_path / "a" / "out", old="1", both="1")
    write(tmp_path / "a" / "out", both="2")
    assert contents(tmp_path / "a" / "out") == {"both": "2"}
    assert [path.name for path in (tmp_path / "a").iterdir()] == ["out"]


@pytest.mark.parametrize("earlier", [True, False])
def test_other_files_are_never_deleted(tmp_path, earlier):
    if earlier:
        write(tmp_path, ours="1")
    (tmp_path / "summary.json").write_text("mine")
    with pytest.raises(InputError, match=r"did not write \(summary.json\)"):
        write(tmp_path, ours="2")
    assert contents(tmp_path)["summary.json"] == "mine"


def test_a_file_that_arrives_during_the_run_is_kept(tmp_path):
    write(tmp_path / "out", ours="1")
    with pytest.raises(InputError), result_folder(tmp_path / "out"):
        (tmp_path / "out" / "notes").write_text("mine")
    assert contents(tmp_path / "out") == {"ours": "1", "notes": "mine"}


def test_a_file_browsers_litter_moves_along(tmp_path):
    write(tmp_path / "out", ours="1")
    (tmp_path / "out" / ".DS_Store").write_text("view")
    write(tmp_path / "out", ours="2")
    assert (tmp_path / "out" / ".DS_Store").read_text() == "view"


def test_an_interruption_between_the_renames_restores_the_earlier_result(tmp_path, monkeypatch):
    write(tmp_path / "out", ours="1")
    rename = Path.rename

    def interrupted(path, target):
        if path.name == "new":
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "out", ours="2")
    assert contents(tmp_path / "out") == {"ours": "1"}
    assert len(list(tmp_path.iterdir())) == 1


def test_a_link_to_a_folder_stays_a_link(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write(tmp_path / "link", ours="1")
    assert (tmp_path / "link").is_symlink()
    assert contents(tmp_path / "real") == {"ours": "1"}


def test_places_that_cannot_take_a_result(tmp_path):
    write(tmp_path / "out", table="1")
    with pytest.raises(InputError, match="holds the input"):
        check_folder(tmp_path / "out", inputs=[None, tmp_path / "out" / "table"])
    with pytest.raises(InputError, match="is a file"):
        check_folder(tmp_path / "out" / "table" / "below")


def test_the_current_folder_is_filled_in_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inode = tmp_path.stat().st_ino
    write(".", old="1", both="1")
    (tmp_path / ".DS_Store").write_text("view")
    (tmp_path / ".cormod-unfinished-killed").mkdir()
    write(".", both="2")
    assert contents(Path()) == {"both": "2"}
    assert tmp_path.stat().st_ino == inode and (tmp_path / ".DS_Store").exists()


@pytest.mark.parametrize("done", [False, True])
@pytest.mark.parametrize("step", range(6))
def test_an_interruption_in_place_restores_the_earlier_result(tmp_path, monkeypatch, step, done):
    monkeypatch.chdir(tmp_path)
    earlier = {"table": "1", "summary.json": "1"}
    write(".", **earlier)
    rename, calls = Path.rename, count()

    def interrupted(path, target):
        now = next(calls) == step
        if done or not now:
            rename(path, target)
        # Were the run killed here, no mixture would pass for a result.
        held = contents(tmp_path)
        assert "summary.json" not in held or held.get("table") == held["summary.json"]
        if now:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(".", **dict.fromkeys(earlier, "2"))
    assert contents(tmp_path) == earlier and len(list(tmp_path.iterdir())) == 3


def test_formulas_are_guarded_and_numbers_are_not(tmp_path):
    frame = pd.DataFrame({"=id": ["=1+1", "@x", "-", "NA"], "n": [-1.5, 2, np.nan, 0]})
    write_table(frame, tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text() == "'=id\tn\n'=1+1\t-1.5\n'@x\t2\n-\t\nNA\t0\n"


TEXT = st.text("=+-@'\"\t\r\n aN0é", max_size=5) | st.sampled_from(["NA", "00123", "nan", "1e5"])


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.tuples(TEXT, st.floats(), st.booleans()), max_size=5), TEXT, st.booleans())
def test_tables_round_trip(tmp_path_factory, rows, name, zipped):
    types = {name: str, "number": float, "flag": bool}
    frame = pd.DataFrame(rows, columns=list(types)).astype(types)
    path = tmp_path_factory.getbasetemp() / ("t.tsv.gz" if zipped else "t.tsv")
    pd.testing.assert_frame_equal(
        read_table(path, write_table(frame, path)), frame, check_exact=True
    )


def test_json_is_valid(tmp_path):
    write_json({"a": (np.nan, np.float32("inf"), np.int64(1))}, tmp_path / "s.json")
    assert json.loads((tmp_path / "s.json").read_text()) == {"a": [None, None, 1]}
