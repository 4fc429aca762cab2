import json
import pickle
import shutil
from dataclasses import FrozenInstanceError
from pathlib import Path

import anndata
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import MARKUP, study
from support import planted

import cormod
from cormod.results.storage import TABLES
from cormod.tables import read_gene_sets

FORMAT_1 = Path(__file__).parent / "format_1"


def test_every_feature_keeps_its_row_and_its_annotations():
    modules = study().modules
    fixed = ["feature", "module", "membership", "sign", "degree", "reason"]
    assert list(modules) == [*fixed, "symbol", "input_module"]
    assert modules["module"].tolist() == [1] * 20 + [2] * 12 + [3] * 8 + [0] * 16
    assert modules["reason"].tolist() == [""] * 40 + ["no edge"] * 15 + ["constant"]
    assert modules["sign"][:20].tolist() == [1] * 5 + [-1] * 4 + [1] * 11
    assert modules[fixed].notna().all(axis=None)
    assert (modules["input_module"] == "theirs").all()


@pytest.mark.parametrize("measure", ["pearson", "spearman"])
def test_tables_agree_with_the_input_whatever_its_order(measure):
    frame = planted(30, (10, 8), 5, 0.8)[0].sample(frac=1, random_state=0)
    frame = frame.sample(frac=1, axis=1, random_state=0) * np.resize([1, -1, 1], 23)
    result = cormod.find_modules(frame, at=0.6, measure=measure)
    matrix = frame.corr(measure)
    expected = [
        matrix.loc[pair] for pair in zip(result.edges.source, result.edges.target, strict=True)
    ]
    assert result.edges["correlation"].tolist() == pytest.approx(expected, abs=1e-5)
    assert min(expected) < 0
    assert result.eigengenes["sample"].tolist() == list(frame.index)
    hubs = result.members(1).set_index("feature")["membership"]
    eigengene = result.eigengenes.set_index("sample")["M1"]
    assert frame[hubs.index].corrwith(eigengene).tolist() == pytest.approx(hubs.tolist(), abs=1e-5)
    assert result.module_summary["hubs"][0].startswith(hubs.abs().idxmax())


def test_threads_and_order_change_nothing():
    frame = planted()[0]
    first = cormod.find_modules(frame, threads=1)
    second = cormod.find_modules(frame.iloc[::-1, ::-1], threads=3)
    assert first.summary["n_modules"] == 5
    assert first.modules.equals(second.modules[::-1].reset_index(drop=True))
    assert first.module_summary.equals(second.module_summary)
    assert first.edges.equals(second.edges)


def test_traits_and_gene_sets_reach_the_findings():
    result = study()
    assert "M1 with weight" in repr(result) and "M1 with first" in repr(result)
    expected = stats.pearsonr(result.profiles.iloc[3], result.trait("weight")).statistic
    assert result.feature_associations("weight").iloc[3] == pytest.approx(expected, abs=1e-5)
    with pytest.raises(cormod.InputError, match="weight, tissue, sex"):
        result.trait("wieght")
    with pytest.raises(cormod.InputError, match="has 3 modules"):
        result.members(4)


def test_a_result_is_immutable_and_can_be_pickled():
    with pytest.raises(FrozenInstanceError):
        study().modules = None
    assert pickle.loads(pickle.dumps(study())).edges.equals(study().edges)


@pytest.mark.parametrize("sizes", [(), (20,), (20, 12, 8)])
def test_load_gives_back_everything_and_saves_the_same_bytes(tmp_path, sizes):
    result = study(sizes, markup=True, save_normalized=True)
    result.save(tmp_path / "a")
    loaded = cormod.load(tmp_path / "a")
    assert loaded.summary == result.summary
    assert loaded.summary["n_modules"] == len(sizes)
    for name in {"profiles", *TABLES} - {"kme"}:
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(result, name), obj=name)
    loaded.save(tmp_path / "b")
    for file in (tmp_path / "a").rglob("*.*"):
        name = file.relative_to(tmp_path / "a")
        assert file.read_bytes() == (tmp_path / "b" / name).read_bytes(), name


def test_normalized_values_keep_their_gaps():
    frame = planted(30, (10,), 5)[0].iloc[::-1, ::-1].copy()
    frame.iloc[2, 3] = np.nan
    normalized = cormod.find_modules(frame, at=0.5, save_normalized=True).normalized
    np.testing.assert_allclose(normalized.set_index("feature").T, frame, rtol=1e-6)


def test_format_1_opens_whole():
    """Never write this folder again: it stands for the results that users have saved."""
    result = cormod.load(FORMAT_1)
    written = {"profiles", *TABLES} - {"contrasts", "kme"}
    assert all(getattr(result, name) is not None for name in written)
    assert result.modules["feature"][:5].tolist() == MARKUP
    assert result.labels.value_counts().to_dict() == {0: 16, 1: 9, 2: 6}
    assert set(result.edges["source"]) <= set(result.labels.index[:15])
    assert "Found 2 modules" in result.to_html()
    same = cormod.preserve(FORMAT_1, result.profiles.T, replicates=10)
    assert same.table["cor_cor"].tolist() == pytest.approx([1, 1], abs=1e-4)


def test_folders_that_cannot_be_opened(tmp_path):
    with pytest.raises(cormod.InputError, match="holds no result"):
        cormod.load(tmp_path)
    folder = shutil.copytree(FORMAT_1, tmp_path / "copy")
    (folder / "edges.tsv.gz").unlink()
    with pytest.raises(cormod.InputError, match=r"not a whole result.*edges\.tsv\.gz"):
        cormod.load(folder)
    (folder / "summary.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(cormod.InputError, match="format 99 by a newer cormod"):
        cormod.load(folder)


def test_a_tight_module_is_exported_as_a_readable_view(tmp_path):
    study((36,), markup=True).save(tmp_path)
    graph = nx.read_graphml(tmp_path / "network.graphml")
    assert len(cormod.load(tmp_path).edges) > 600
    assert len(graph) == 36 and set(MARKUP) <= set(graph)
    assert graph.number_of_edges() <= 3 * 36
    assert min(dict(graph.degree).values()) >= 3
    assert graph.nodes["NA"]["module"] == 1
    assert graph.nodes["NA"]["name"] == MARKUP[0]


def test_modules_as_gene_sets(tmp_path):
    study().save(tmp_path)
    expected = {f"M{m}": study().members(m)["feature"].tolist() for m in (1, 2, 3)}
    assert read_gene_sets(tmp_path / "modules.gmt") == expected


@pytest.mark.parametrize("sizes", [(), (20, 12, 8)])
def test_graph_conversions_agree(sizes):
    result = study(sizes)
    ids, matrix = result.modules["feature"].tolist(), result.to_scipy().toarray()
    assert np.count_nonzero(matrix, axis=0).tolist() == result.modules["degree"].tolist()
    np.testing.assert_allclose(nx.to_numpy_array(result.to_networkx(), ids), matrix)
    graph = result.to_igraph()
    assert (graph.vs["name"], graph.vs["module"]) == (ids, result.labels.tolist())
    assert graph.strength(weights="weight") == pytest.approx(matrix.sum(axis=0), rel=1e-5)


def test_writing_into_anndata_matches_by_id(tmp_path):
    result = study()
    data = anndata.AnnData(result.profiles.T.iloc[::-1, ::-1].assign(new=0.0).astype(float))
    result.to_anndata(data)
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad(tmp_path / "data.h5ad")
    data = anndata.read_h5ad(tmp_path / "data.h5ad")
    assert data.var["cormod_module"][["g00000", "g00020", "new"]].tolist() == [1, 2, 0]
    assert data.obsm["cormod_eigengenes"].loc["s000", "M1"] == result.eigengenes["M1"][0]
    degree = np.count_nonzero(data.varp["cormod_network"].toarray(), axis=1)
    assert degree.tolist() == [*result.modules["degree"][-2::-1], 0]


def test_a_notebook_shows_text_as_text():
    shown = study(markup=True)._repr_html_()
    assert "Found 3 modules" in shown and "&lt;img" in shown
    assert "<img" not in shown and "<script" not in shown


@pytest.mark.parametrize("select", ["auto", "gap"])
def test_a_table_smaller_than_a_module_says_so(select):
    result = cormod.find_modules(planted(40, (4,), 0, 0.9)[0], select=select)
    assert "--min-size 5" in result.summary["verdict"]


@pytest.mark.parametrize("module", [0, 4, "M4", "first", 2.0])
def test_a_module_is_named_by_its_number_or_its_name(module):
    assert study().members("M2").equals(study().members(2))
    with pytest.raises(cormod.InputError, match="such as 1 or 'M1'"):
        study().members(module)


def test_repeated_names_in_anndata_keep_their_own_modules():
    frame, truth = planted(30, (10, 8), 5, 0.9)
    data = anndata.AnnData(frame)
    data.var_names = ["twin" if i in (0, 12, 20) else name for i, name in enumerate(frame)]
    data.obs_names = ["both", "both", *frame.index[2:]]
    result = cormod.find_modules(data, at=0.7)
    result.to_anndata(data)
    assert data.var["cormod_module"].tolist() == truth.tolist()
    assert data.obsm["cormod_eigengenes"]["M1"].tolist() == result.eigengenes["M1"].tolist()
    for other in (data[:, ::-1], data[:, 10:15], data[1:]):
        with pytest.raises(cormod.InputError, match="can stand for several"):
            result.to_anndata(other.copy())
