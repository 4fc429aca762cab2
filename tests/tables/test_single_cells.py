"""Sparse counts from 10x folders and HDF5 files, and from AnnData in each of its states."""

import gzip

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite
from studies import cell_counts
from support import public_file

from cormod import InputError, find_modules, read_table
from cormod.tables.sparse import OnDisk


@pytest.fixture
def data():
    return cell_counts(150, 2, 100)


def assert_has_counts(dataset, data):
    assert dataset.sparse is not None
    np.testing.assert_array_equal(dataset.to_frame(), data.X.toarray())


def write_folder(folder, data, prefix="", zipped=False):
    """The last five features are antibodies."""
    folder.mkdir(parents=True, exist_ok=True)
    kinds = ["Gene Expression"] * (data.n_vars - 5) + ["Antibody Capture"] * 5
    genes = "".join(f"{g}\t{g.upper()}\t{k}\n" for g, k in zip(data.var_names, kinds, strict=True))
    opened, end = (gzip.open, ".gz") if zipped else (open, "")
    for name, text in (("features", genes), ("barcodes", "\n".join(data.obs_names))):
        with opened(folder / f"{prefix}{name}.tsv{end}", "wt") as file:
            file.write(text)
    with opened(folder / f"{prefix}matrix.mtx{end}", "wb") as file:
        mmwrite(file, data.X.T.astype(int), symmetry="general")


@pytest.mark.parametrize(
    ("place", "prefix", "zipped"),
    [(".", "", False), ("outs/filtered_feature_bc_matrix", "", True), (".", "GSM1_", True)],
)
def test_a_folder_gives_its_genes_with_their_symbols(data, tmp_path, place, prefix, zipped):
    write_folder(tmp_path / place, data, prefix, zipped)
    dataset = read_table(tmp_path)
    assert_has_counts(dataset, data[:, :-5])
    assert dataset.annotations["symbol"].iloc[0] == "G000"


def test_several_libraries_keep_their_cells_apart_and_take_a_sheet_of_samples(data, tmp_path):
    for name in "abc":
        write_folder(tmp_path / name / "filtered_feature_bc_matrix", data)
    sheet = pd.DataFrame({"sample": list("cab"), "diet": ["fat", "lean", "lean"]})
    dataset = read_table([tmp_path / name for name in "abc"], samples=sheet)
    assert dataset.samples[[0, -1]].tolist() == ["a_cell0", "c_cell149"]
    assert dataset.sheet["diet"].tolist() == ["lean"] * 300 + ["fat"] * 150
    np.testing.assert_array_equal(dataset.to_frame()[150:300], data.X.toarray()[:, :-5])


def test_a_folder_that_lacks_a_file_says_which(data, tmp_path):
    write_folder(tmp_path, data)
    (tmp_path / "barcodes.tsv").write_text("a\nb\n")
    with pytest.raises(InputError, match="but ids for 2 and"):
        read_table(tmp_path)
    (tmp_path / "barcodes.tsv").unlink()
    with pytest.raises(InputError, match=r"no barcodes\.tsv beside it"):
        read_table(tmp_path)


def test_cell_rangers_folders_and_files_agree():
    folder = public_file("formats/10x")
    for name, file, shape in (
        ("1.2.0/filtered_gene_bc_matrices", "_h5.h5", (12, 343)),
        ("3.0.0/filtered_feature_bc_matrix", ".h5", (1107, 507)),
    ):
        first, second = (read_table(folder / each).to_frame() for each in (name, name + file))
        assert first.shape == shape
        np.testing.assert_array_equal(first, second)
    assert read_table(folder / "1.2.0/multiple_genomes.h5").to_frame().shape == (12, 343)


def logged(counts):
    return sparse.csr_matrix(counts.multiply(1e4 / counts.sum(axis=1))).log1p()


@pytest.mark.parametrize("state", ["memory", "file", "backed"])
@pytest.mark.parametrize("place", ["X", "csc", "dense", "layer", "raw", "logged", "logged raw"])
def test_the_counts_are_found_wherever_they_are(data, tmp_path, place, state):
    given, counts = data.copy(), data.X
    if "raw" in place:
        given.raw = anndata.AnnData(logged(counts) if "logged" in place else counts, var=data.var)
        given = given[:, :40].copy()
        given.layers["counts"] = counts[:, :40]
    if place == "layer":
        given.layers["umis"] = counts
    scaled = np.random.default_rng(0).normal(size=given.shape)
    forms = {
        "X": counts,
        "csc": counts.tocsc(),
        "dense": counts.toarray(),
        "logged": logged(counts),
    }
    given.X = forms.get(place, scaled)
    given.write_h5ad(file := tmp_path / "cells.h5ad")
    source = anndata.read_h5ad(file, backed="r") if state == "backed" else file
    dataset = read_table(given if state == "memory" else source)
    assert_has_counts(dataset, data)
    np.testing.assert_allclose(dataset.embedding, data.obsm["X_umap"], rtol=1e-6)


def test_a_named_layer_is_taken_as_it_is(data):
    data.layers["scaled"] = np.random.default_rng(0).normal(size=data.shape)
    np.testing.assert_array_equal(
        read_table(data, layer="scaled").to_frame(), data.layers["scaled"]
    )
    with pytest.raises(InputError, match=r"no layer 'counts'.*X, scaled"):
        read_table(data, layer="counts")
    with pytest.raises(InputError, match="has none"):
        read_table(data.to_df(), layer="counts")


def test_a_large_matrix_stays_in_its_file(data, tmp_path, monkeypatch):
    monkeypatch.setattr("cormod.tables.sparse._HELD_BYTES", 100)
    monkeypatch.setattr("cormod.tables.sparse._PIECE", 16)
    data.write_h5ad(tmp_path / "cells.h5ad")
    dataset = read_table(tmp_path / "cells.h5ad", keep="donor=donor2,donor3")
    assert isinstance(dataset.sparse.matrices[0].data, OnDisk)
    assert_has_counts(dataset, data[data.obs["donor"].isin(["donor2", "donor3"])])


def test_a_damaged_matrix_is_refused(data, tmp_path):
    data.write_h5ad(tmp_path / "cells.h5ad")
    with h5py.File(tmp_path / "cells.h5ad", "a") as file:
        file["X/indices"][-1] = 10**6
    with pytest.raises(InputError, match="damaged"):
        find_modules(tmp_path / "cells.h5ad")


def test_empty_droplets_are_refused(data):
    droplets = sparse.random(2000, data.n_vars, 0.005, "csr", rng=0, data_rvs=np.ones)
    with pytest.raises(InputError, match="filtered"):
        find_modules(sparse.vstack([data.X, droplets]), normalize="cells")
