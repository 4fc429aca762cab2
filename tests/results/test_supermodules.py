"""The broad level is a result of its own."""

import anndata
import pandas as pd
import pytest
from matplotlib.figure import Figure
from support import planted

import cormod
from cormod.cli import main

FRAME = planted(40, (40, 30, 20), 100, 0.8)[0]


@pytest.fixture(scope="module")
def result():
    sets = {"first": list(FRAME.columns[:40]), "all": list(FRAME.columns)}
    return cormod.find_modules(FRAME, samples=FRAME["g00000"].rename("dose"), gene_sets=sets)


def test_it_has_every_table_and_comes_first(result):
    broad = result.supermodules
    assert broad.labels.tolist() == result.modules["supermodule"].tolist()
    assert broad.members("S1").equals(broad.members(1))
    lines = result.findings()
    assert lines[0].startswith("Found 3 supermodules") and lines[4].startswith("Found 3 modules")
    assert "S1 with dose" in lines[2] and "S1 with first" in lines[3]
    ax = cormod.plots.eigengene_trait(broad, "S1", ax=Figure().subplots())
    assert ax.get_ylabel() == "S1 eigengene (SD)"
    assert cormod.find_modules(FRAME, at=0.6).supermodules is None


def test_it_is_saved_opened_and_replaced_with_the_result(result, tmp_path):
    for _ in range(2):
        result.save(tmp_path / "out")
    result.supermodules.save(tmp_path / "alone")
    inside = cormod.load(tmp_path / "out").supermodules
    for opened in (inside, *(cormod.load(tmp_path / f) for f in ("out/supermodules", "alone"))):
        assert opened.summary == result.supermodules.summary
        for name in ("modules", "module_summary", "eigengenes", "traits", "enrichment", "edges"):
            pd.testing.assert_frame_equal(getattr(opened, name), getattr(result.supermodules, name))


def test_a_users_file_in_its_folder_is_never_deleted(result, tmp_path):
    result.save(tmp_path)
    (tmp_path / "supermodules" / "notes.txt").write_text("mine")
    with pytest.raises(cormod.InputError, match=r"did not write \(supermodules/notes.txt\)"):
        result.save(tmp_path)


def test_it_can_be_tested_in_a_second_table(result, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result.save("out")
    planted(40, (40, 30, 20), 100, 0.8, seed=1)[0].to_csv("second.csv", index_label="sample")
    assert main(["preserve", "out/supermodules", "second.csv", "-o", "kept", "--quiet"]) == 0
    table = pd.read_csv("kept/preservation.tsv", sep="\t")
    assert table["size"].tolist() == result.supermodules.module_summary["size"].tolist()
    assert (table["z_summary"] > 2).all()


def test_both_levels_go_into_anndata(result):
    data = anndata.AnnData(FRAME)
    result.to_anndata(data)
    assert data.var["cormod_module"].tolist() == result.labels.tolist()
    assert data.var["cormod_super_module"].tolist() == result.supermodules.labels.tolist()
