import anndata
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from support import public_file

from cormod import InputError, read_table
from cormod.tables import as_dataset, limits


def test_worksheets(table, tmp_path, assert_holds):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"about": ["Read me"]}).to_excel(book, sheet_name="notes", index=False)
        table.to_excel(book, sheet_name="raw", startrow=2, startcol=1)
        (-table).to_excel(book, sheet_name="negated")
        table.astype(object).where(table != table.iloc[3, 1], "?!").to_excel(
            book, sheet_name="bad", startrow=2
        )
    assert_holds(read_table(path), table)
    assert_holds(read_table(path, sheet="negated"), -table)
    with pytest.raises(InputError, match="one of: notes, raw, negated"):
        read_table(path, sheet="Raw")
    with pytest.raises(InputError, match="line 7, column 'S-2'"):
        read_table(path, sheet="bad")


@pytest.mark.parametrize("indexed", [True, False])
def test_parquet(indexed, table, read, assert_holds):
    table = table.astype(np.float32)
    annotated = table.assign(length=900, symbol="abc")
    dataset = read((annotated if indexed else annotated.reset_index()).to_parquet())
    assert_holds(dataset, table)
    assert list(dataset.annotations) == ["length", "symbol"]


@pytest.mark.parametrize("on_disk", [True, False])
def test_anndata(on_disk, table, tmp_path, assert_holds):
    obs = pd.DataFrame({"age": range(6)}, table.columns.astype(object))
    var = pd.DataFrame({"length": range(12)}, table.index.astype(object))
    data = anndata.AnnData(sparse.csr_matrix(table.T), obs, var)
    if on_disk:
        anndata.settings.allow_write_nullable_strings = True
        data.write_h5ad(tmp_path / "cells.h5ad")
    dataset = as_dataset(tmp_path / "cells.h5ad" if on_disk else data)
    assert_holds(dataset, table)
    assert list(dataset.sheet["age"]) == list(range(6))
    assert list(dataset.annotations["length"]) == list(range(12))


def test_gct_with_traits_and_numeric_annotations(table, read, assert_holds):
    lines = (
        table.assign(score=0.5)[["score", *table]].to_csv(sep="\t", index_label="id").split("\n")
    )
    lines[1:1] = ["arm\tna\ta\ta\ta\tb\tb\tb", "mg\tna\t1\t2\t3\t1\t2\t3"]
    dataset = read("#1.3\n12\t6\t1\t2\n" + "\n".join(lines))
    assert_holds(dataset, table)
    assert dataset.sheet.to_dict("list") == {"arm": list("aaabbb"), "mg": [1, 2, 3] * 2}
    assert not dataset.warnings
    assert "announces 12" in read("#1.3\n12\t6\t1\t2\n" + "\n".join(lines[:-3])).warnings[0]


def test_geo_characteristics_in_any_order(table, read, assert_holds):
    text = (
        '!Series_title\t"A study"\n'
        + "!Sample_characteristics_ch1" + '\t"age: 3"' * 5 + '\t"sex: m"\n'
        + "!Sample_characteristics_ch1" + '\t"sex: f"' * 5 + '\t""\n'
        + "!series_matrix_table_begin\n"
        + table.to_csv(sep="\t", index_label="ID_REF")
        + "!series_matrix_table_end\n"
    )  # fmt: skip
    dataset = read(text)
    assert_holds(dataset, table)
    np.testing.assert_array_equal(dataset.sheet["age"], [3] * 5 + [np.nan])
    assert list(dataset.sheet["sex"]) == list("fffffm")
    with pytest.raises(InputError, match="line 8, column 'S-1'"):
        read(text.replace("g2\t", "g2\tx"))
    with pytest.raises(InputError, match="Download it again"):
        read(text[:-40])


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame, sparse.csc_array, np.ma.array])
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
def test_objects_are_samples_by_features(wrap, dtype, table):
    values = table.to_numpy().astype(dtype)
    dataset = as_dataset(wrap(values))
    np.testing.assert_array_equal(dataset.values, values)
    assert dataset.values.dtype == (np.float32 if dtype is np.float32 else np.float64)
    assert list(dataset.features) == list("012345")
    assert as_dataset(wrap(values), features="rows").values.shape == (6, 12)
    assert dataset.sha256 != as_dataset(wrap(values + 1)).sha256


def test_the_callers_values_cannot_be_changed(table):
    values = table.to_numpy().copy()
    assert not as_dataset(values).values.flags.writeable
    assert values.flags.writeable


def test_a_mixed_frame(table):
    frame = table.T.convert_dtypes().assign(age=range(6), arm=list("aaabbb"))
    frame.iloc[0, 0] = pd.NA
    dataset = as_dataset(frame.reset_index(names="sample"))
    assert list(dataset.samples) == list(table.columns)
    assert list(dataset.features) == [*table.index, "age"]
    assert list(dataset.sheet) == ["arm"]
    assert np.isnan(dataset.values).sum() == 1


def test_a_frame_of_genes_by_samples_is_not_clustered_by_sample(table, assert_holds):
    with pytest.raises(InputError, match='features="rows"'):
        as_dataset(table)
    assert_holds(as_dataset(table, features="rows"), table)


def test_a_dataset_takes_a_sheet(table):
    dataset = as_dataset(table.T)
    joined = as_dataset(dataset, samples=pd.Series(range(6), table.columns, name="age"))
    assert list(joined.sheet["age"]) == list(range(6))
    assert dataset.sheet is None and joined.sha256 == dataset.sha256


@pytest.mark.parametrize(
    "data",
    [
        None,
        {},
        np.ones(9),
        np.ones((5, 5), complex),
        [["a"]],
        pd.DataFrame(),
        np.ones((9, 0)),
        np.full((5, 5), np.nan),
    ],
)
def test_objects_that_are_no_tables(data):
    with pytest.raises(InputError):
        as_dataset(data)


def test_past_the_limits_nothing_is_allocated():
    with pytest.raises(InputError, match="takes up to"):
        as_dataset(sparse.coo_array((10**6, 10**5)))


@pytest.mark.parametrize(("memory", "message"), [(1500, "GB of memory"), (500, "holds more than")])
def test_a_table_too_large_for_the_machine(memory, message, table, read, monkeypatch):
    monkeypatch.setattr(limits, "machine_memory", lambda: memory)
    with pytest.raises(InputError, match=message):
        read(table.to_csv())


PUBLIC = {
    "truth/ecoli.tsv.gz": (3923, 278, ""),
    "truth/saureus.tsv.gz": (2820, 108, ""),
    "truth/stocks.csv.gz": (452, 1257, ""),
    "expression/leukemia.tsv.gz": (12625, 128, "intensities"),
    "expression/liver_female.csv.gz": (3600, 134, ""),
    "expression/liver_male.csv.gz": (3600, 124, ""),
    "expression/arabidopsis_root_counts.csv.gz": (28775, 24, ""),
    "expression/arabidopsis_nitrate.tsv.gz": (1426, 45, ""),
    "expression/dream5_saureus_averaged.tsv.gz": (2810, 53, ""),
    "other/microbiome_otus.txt.gz": (3738, 407, "composition"),
    "other/fmri_regions.csv": (94, 355, ""),
    "other/pbmc_reduced.h5ad": (765, 700, ""),
    "formats/GSE42872_series_matrix.txt.gz": (33297, 6, ""),
    "formats/featureCounts_chr22.txt": (1378, 6, "counts"),
    "formats/all_aml_train_first2000.gct": (2000, 38, "intensities"),
    "formats/salmon.merged.gene_counts_first3000.tsv": (3000, 96, "counts"),
    "formats/htseq_merged_first3000.csv": (3000, 24, "counts"),
    "formats/qiime2_feature-table_from_biom.tsv": (770, 34, "composition"),
    "formats/CARBOM_data.xlsx": (287, 55, "composition"),
    "formats/r_write_table.txt": (250, 293, ""),
    "formats/r_write_csv2.csv": (1000, 38, "intensities"),
    "formats/maxquant_proteinGroups.txt.gz": (463, 9, "spectra"),
    "formats/diann_pg_matrix_first2000.tsv.gz": (2000, 6, "spectra"),
    "formats/fragpipe_combined_proteins.tsv": (10, 20, "spectra"),
    "formats/metaboanalyst.csv": (152, 86, ""),
    "formats/metaphlan2_merged.txt.gz": (1074, 80, "composition"),
}


@pytest.mark.parametrize("name", PUBLIC)
def test_public_tables(name):
    ambiguous = "dream5" in name or "r_write_table" in name
    dataset = read_table(public_file(name), features="rows" if ambiguous else None)
    assert (len(dataset.features), len(dataset.samples), dataset.kind) == PUBLIC[name]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("GSE99709_series_matrix_no_table.txt.gz", "holds no values"),
        ("STAR_ReadsPerGene_first5000.out.tab", "one sample"),
        ("spectronaut_long.tsv.gz", "long table that holds one run"),
    ],
)
def test_public_files_that_hold_no_table(name, message):
    with pytest.raises(InputError, match=message):
        read_table(public_file(f"formats/{name}"))


def test_the_wgcna_tutorial_equals_what_pandas_reads():
    path, traits = (public_file(f"expression/liver_{n}") for n in ("female.csv.gz", "traits.csv"))
    dataset = read_table(path, samples=traits)
    np.testing.assert_allclose(dataset.values.T, pd.read_csv(path).iloc[:, 8:], rtol=1e-12)
    expected = pd.read_csv(traits, index_col="Mice").loc[dataset.samples]
    np.testing.assert_array_equal(dataset.sheet["weight_g"], expected["weight_g"])
    assert dataset.sheet["DOB"].dtype.kind == "M"


def test_error_cells_are_missing_and_reported(table, tmp_path, assert_holds):
    table.iloc[3, 1] = np.nan
    table.to_excel(tmp_path / "book.xlsx", na_rep="#DIV/0!", engine="openpyxl")
    dataset = read_table(tmp_path / "book.xlsx")
    assert_holds(dataset, table)
    assert "#DIV/0! at book.xlsx, line 5" in dataset.warnings[0]


def test_a_worksheet_with_merged_groups_over_its_samples(table, tmp_path, assert_holds):
    columns = pd.MultiIndex.from_arrays([list("aaabbb"), table.columns], names=["diet", "sample"])
    table.set_axis(columns, axis=1).to_excel(tmp_path / "book.xlsx")
    assert_holds(read_table(tmp_path / "book.xlsx"), table)


def test_parquet_ids_are_neither_row_numbers_nor_joined_levels(table, read, assert_holds):
    rows = [0, 2, 3, 7]
    assert_holds(read(table.reset_index().iloc[rows].to_parquet()), table.iloc[rows])
    assert_holds(
        read(table.assign(symbol="x").set_index("symbol", append=True).to_parquet()), table
    )


@pytest.mark.parametrize("shape", [(60_000, 500), (2000, 50_000), (50, 30_000)])
def test_large_studies_fit_a_small_machine(shape, monkeypatch):
    monkeypatch.setattr(limits, "machine_memory", lambda: 3_800_000_000)
    limits.check_size("table", *shape)
    limits.check_text_size("table", 21 * shape[0] * shape[1])  # Every digit of a double.
    with pytest.raises(InputError, match="needs about"):
        limits.check_size("table", 4000, 50_000)


def test_parquet_row_numbers_give_way_to_numbers_that_are_ids(table, read):
    frame = table.reset_index(drop=True).assign(entrez=range(700, 712))[["entrez", *table]]
    for content in (frame.iloc[[0, 2, 3]].to_parquet(), frame.iloc[[0, 2, 3]].to_csv()):
        assert list(read(content).features) == ["700", "702", "703"]


def test_typed_numbers_have_no_thousands(tmp_path):
    values = np.random.default_rng(0).integers(1000, 9999, (40, 6)) // 10 * 10 + 1
    table = pd.DataFrame(values / 1000, pd.Index(range(40), name="gene"), list("abcdef"))
    table[::5] = 7
    table.to_excel(tmp_path / "book.xlsx")
    np.testing.assert_array_equal(read_table(tmp_path / "book.xlsx").values.T, table)


def test_gct_metadata_that_is_mostly_missing(table, read, assert_holds):
    header, body = table.to_csv(sep="\t", index_label="id").split("\n", 1)
    rows = "note" + "\tna" * 5 + "\tx\narm" + "\ta\tb" * 3 + "\ndose\t-666\t1\t2\t3\t4\t5\n"
    dataset = read(f"#1.3\n12\t6\t0\t3\n{header}\n{rows}{body}")
    assert_holds(dataset, table)
    assert dataset.sheet["dose"].sum() == 15 and not dataset.warnings


@pytest.mark.parametrize("stray", [b"", b"\x81", b"\xb5", b"\x00"])
def test_geo_characteristics_never_overwrite_each_other(stray, table, read):
    cells = ["liver", "fasted", "drug: a", "drug: b", "age: 40; sex: M"]
    lines = ["!Sample_characteristics_ch1" + f'\t"{cell}"' * 6 for cell in cells]
    body = f"!series_matrix_table_begin\n{table.to_csv(sep=chr(9))}!series_matrix_table_end\n"
    dataset = read(b"!Series_title\tA " + stray + "\n".join(["", *lines, body]).encode())
    assert dataset.sheet.iloc[0].tolist() == ["liver", "fasted", "a", "b", 40, "M"]


def test_what_else_an_h5ad_file_holds_is_not_read(table, tmp_path, assert_holds):
    anndata.settings.allow_write_nullable_strings = True
    anndata.AnnData(table.T).write_h5ad(tmp_path / "a.h5ad")
    with h5py.File(tmp_path / "a.h5ad", "a") as file:
        file.create_group("uns/new").attrs.update({"encoding-type": "x", "encoding-version": "9"})
    assert_holds(read_table(tmp_path / "a.h5ad"), table)


def test_zstandard(table, read, assert_holds):
    assert_holds(read(pa.compress(table.to_csv().encode(), "zstd", asbytes=True)), table)
