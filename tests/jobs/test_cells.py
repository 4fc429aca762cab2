"""Single cells, from counts to scores."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.metrics import adjusted_rand_score
from studies import cell_counts, cell_study
from support import public_file

import cormod
from cormod.cli import main


def test_the_programmes_are_found_and_depth_is_none():
    result = cell_study()
    assert result.single_cells
    for level in (result, result.supermodules):
        assert adjusted_rand_score(level.modules["truth"], level.labels) > 0.8
    scores = result.eigengenes.iloc[:, 1:]
    assert scores.corrwith(np.log(result.sample_checks["depth"])).abs().max() < 0.05
    np.testing.assert_allclose(np.square(scores).sum(), 1, rtol=1e-3)
    own = result.members(1).set_index("feature")["membership"]
    np.testing.assert_allclose(result.memberships().loc[own.index, "M1"], own)


@pytest.mark.parametrize("seed", range(3))
def test_independent_genes_give_nothing(seed, tmp_path):
    result = cormod.find_modules(cell_counts(programmes=0, noise=600, seed=seed))
    assert not result.labels.any() and not result.supermodules.labels.any()
    assert "counting noise" in result.summary["verdict"]
    if not seed:
        result.save(tmp_path)
        assert cormod.analyze(tmp_path).summary["n_modules"] == 0


def test_donors_are_the_units():
    tests = cell_study().traits.groupby("trait")["n"].first()
    assert tests.to_dict() == {"arm": 6, "cell_type": 24, "cell_type:arm": 24}
    data = cell_counts()
    del data.obs["donor"]
    with pytest.warns(cormod.InputWarning, match="each cell counts as independent"):
        cormod.find_modules(data)


def test_an_uneven_mix_of_types_costs_the_donors_no_degrees_of_freedom():
    sheet = pd.DataFrame({"id": [f"donor{n}" for n in range(6)], "sick": list("aaabbb")})
    tests = cormod.analyze(cell_study(), samples=sheet, test="sick + cell_type").traits
    assert tests.query("trait == 'sick'")["df_error"].unique().tolist() == [4]


def test_cells_without_a_donor_are_one_unit():
    data = cell_counts()
    data.obs.loc[data.obs_names[::10], "donor"] = np.nan
    assert cormod.find_modules(data).traits.query("trait == 'arm'")["n"].max() == 7


def test_modules_hold_in_other_cells():
    table = cormod.preserve(cell_study(), cell_counts(seed=1), replicates=20).table
    assert (table["shared"] == table["size"]).all() and (table["z_summary"] > 5).all()


def test_adjusting_removes_a_donors_own_genes():
    data = cell_counts(programmes=0)
    counts, own = data.X.toarray(), (data.obs["donor"] == "donor0").to_numpy()
    counts[own, :30] += np.random.default_rng(0).poisson(1.5, (own.sum(), 30))
    data.X = csr_matrix(counts)
    assert cormod.find_modules(data).supermodules.labels[:30].all()
    assert not cormod.find_modules(data, adjust=["donor"]).supermodules.labels.any()


def test_a_file_read_in_passes_and_a_dense_frame_give_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr("cormod.tables.sparse._HELD_BYTES", 100)
    cell_counts().write_h5ad(tmp_path / "cells.h5ad")
    backed = cormod.find_modules(anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r"), threads=1)
    pd.testing.assert_frame_equal(backed.eigengenes, cell_study().eigengenes, check_exact=True)
    frame = cell_counts().to_df().iloc[::-1, ::-1]
    labels = cormod.find_modules(frame).labels
    assert adjusted_rand_score(labels[cell_study().labels.index], cell_study().labels) > 0.98


def test_a_saved_result_is_whole_and_scores_its_own_cells_again(tmp_path):
    (result := cell_study()).save(tmp_path)
    assert {"embedding.svg", "group_scores.svg"} <= {
        f.name for f in (tmp_path / "figures").iterdir()
    }
    loaded, again = cormod.load(tmp_path), cormod.analyze(tmp_path, test="arm")
    for name in ("modules", "eigengenes", "kme", "profiles", "module_summary"):
        for other in (loaded, again):
            pd.testing.assert_frame_equal(getattr(other, name), getattr(result, name), obj=name)
    assert set(again.traits["trait"]) == {"arm"}
    projected = cormod.project(tmp_path, cell_counts()[:5, ::-1].copy())
    for new, old in ((projected, result), (projected.supermodules, result.supermodules)):
        pd.testing.assert_frame_equal(
            new.eigengenes, old.eigengenes[:5], atol=1e-4, check_dtype=False
        )


def test_scores_go_into_obs_and_replace_earlier_ones(tmp_path):
    data = cell_counts()[::-1].copy()
    data.obs["cormod_M99"] = 0
    cell_study().to_anndata(data)
    module = cell_study().labels["g000"]
    means = data.obs.groupby("cell_type", observed=True)[f"cormod_M{module}"].mean()
    assert means.idxmax() == "cell_type1" and "cormod_S1" in data.obs
    assert "cormod_M99" not in data.obs
    assert data.varm["cormod_memberships"].loc["g000"].idxmax() == f"M{module}"
    data.write_h5ad(tmp_path / "scored.h5ad")


def test_each_level_gets_a_folder_and_can_score_all_cells(tmp_path, capsys):
    data = cell_counts(1000)
    data.obs["tissue"] = ["CD4/CD8"] * 600 + ["cd4:cd8"] * 390 + [".."] * 10
    data.write_h5ad(file := tmp_path / "cells.h5ad")
    out = tmp_path / "out"
    assert main(["run", str(file), "-o", str(out), "--by", "tissue", "--no-report"]) == 0
    levels = pd.read_csv(out / "levels.tsv", sep="\t", keep_default_na=False)
    assert levels["folder"].tolist() == ["CD4_CD8", "cd4_cd8_", ""]
    assert "at least 30 cells" in capsys.readouterr().out
    assert main(["project", str(out / "CD4_CD8"), str(file), "-o", str(tmp_path / "all")]) == 0
    scores = pd.read_csv(tmp_path / "all" / "supermodules" / "eigengenes.tsv", sep="\t")[600:]
    number = cormod.load(out / "CD4_CD8").supermodules.labels["g000"]
    wanted = (data.obs["cell_type"] == "cell_type1")[600:]
    assert np.corrcoef(scores[f"M{number}"], wanted)[0, 1] > 0.9


def test_the_finder_scores_sparse_cells():
    counts = cell_counts().X
    finder = cormod.ModuleFinder().fit(counts)
    expected = finder.result_.eigengenes.iloc[:3, 1:]
    assert finder.result_.single_cells and expected.size
    np.testing.assert_allclose(finder.transform(counts[:3]), expected, atol=1e-4)


def test_a_microbiome_is_not_taken_for_cells():
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.exp(rng.normal(-2, 3, (120, 80))))
    assert not cormod.find_modules(counts).single_cells


@pytest.mark.parametrize(
    "options", [{"save_normalized": True}, {"normalize": "cells", "select": "savings"}]
)
def test_what_cells_cannot_have_is_refused(options):
    with pytest.raises(cormod.InputError, match="normalize"):
        cormod.find_modules(cell_counts(150), **options)


def test_fourteen_platelets_make_a_module():
    result = cormod.find_modules(public_file("cells/pbmc3k_counts.h5ad"), organism="none")
    labels = result.labels
    assert labels[["PF4", "PPBP", "GP9", "GNG11"]].nunique() == 1 and labels["PF4"] > 0
    assert labels["CD3D"] != labels["CD79A"] == labels["MS4A1"]
    best = result.eigengenes[f"M{labels['PF4']}"].nlargest(10).index
    assert (result.sheet.loc[best, "cell_type"] == "Platelet").all()
