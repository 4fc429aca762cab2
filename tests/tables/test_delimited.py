import bz2
import csv
import gzip
import hashlib
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest

from cormod import InputError, read_table


def zipped(data):
    box = io.BytesIO()
    with zipfile.ZipFile(box, "w") as archive:
        archive.writestr("table.csv", data)
    return box.getvalue()


SPELLINGS = {
    "tabs": lambda t: t.to_csv(sep="\t"),
    "pipes": lambda t: t.to_csv(sep="|"),
    "write.csv2": lambda t: t.to_csv(sep=";", decimal=",", quoting=csv.QUOTE_NONNUMERIC),
    "quoted decimal commas": lambda t: t.to_csv(decimal=","),
    "all quoted": lambda t: t.to_csv(quoting=csv.QUOTE_ALL),
    "aligned": lambda t: t.reset_index().to_string(index=False),
    "padded": lambda t: t.to_csv().replace(",", " , "),
    "crlf": lambda t: t.to_csv(lineterminator="\r\n"),
    "cr": lambda t: t.to_csv(lineterminator="\r"),
    "no last newline": lambda t: t.to_csv().strip(),
    "title": lambda t: "Table S1: expression, by sample\n\n" + t.to_csv(),
    "padded title": lambda t: "Table S1,,,,,,\n,,,,,,\n" + t.to_csv(),
    "separator line": lambda t: "sep=;\n" + t.to_csv(sep=";"),
    "long preamble": lambda t: "# a b c d e f\n" * 300 + t.to_csv(sep="\t"),
    "commented header": lambda t: "# made today\n#" + t.to_csv(),
    "empty rows": lambda t: t.to_csv().replace("\ng3", "\n\n,,,,,,\ng3") + "\n\n",
    "trailing separators": lambda t: t.to_csv().replace("\n", ",\n"),
    "trailing but for the header": lambda t: (
        t.to_csv().replace("\n", ",\n").replace(",\n", "\n", 1)
    ),
    "empty first column": lambda t: "".join(f",{line}\n" for line in t.to_csv().splitlines()),
    "footer": lambda t: t.to_csv() + "\nExported on Monday\n",
    "padded footer": lambda t: t.to_csv() + "Exported on Monday,,,,,,\n",
    "total": lambda t: t.to_csv() + "Total,1,2,3,4,5,6\n",
    "repeated header": lambda t: t[:6].to_csv() + t[6:].to_csv(),
    "row numbers": lambda t: t.reset_index().to_csv(),
    "row numbers twice": lambda t: t.reset_index().reset_index(names="Unnamed: 0").to_csv(),
    "mean": lambda t: t.to_csv() + "Mean,1,2,3,4,5,6\n",
    "a column of totals": lambda t: t.T.rename_axis("sample").assign(Total=7).to_csv(),
    "ids last": lambda t: t.assign(gene=t.index).to_csv(index=False),
    "transposed": lambda t: t.T.rename_axis("sample").to_csv(),
    "gzip": lambda t: gzip.compress(t.to_csv().encode()),
    "bzip2": lambda t: bz2.compress(t.to_csv().encode(), 1),
    "xz": lambda t: lzma.compress(t.to_csv().encode()),
    "zip": lambda t: zipped(t.to_csv()),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_table(spelling, table, read, assert_holds):
    assert_holds(read(SPELLINGS[spelling](table)), table)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding, table, read, assert_holds):
    table = table.rename(columns={"S-1": "Müller 5 µg"})
    assert_holds(read(table.to_csv(sep="\t").encode(encoding)), table)


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_header_one_cell_short(separator, table, read, assert_holds):
    assert_holds(read(table.to_csv(sep=separator, index_label=False), features="rows"), table)


@pytest.mark.parametrize("corner", ["gene", "", "Foo"])
@pytest.mark.parametrize("ids", ["01 02 03 04 05 06", "1 2 3 4 5 6", "31 7 12 90 4 55"])
def test_numbers_as_sample_ids(corner, ids, table, read, assert_holds):
    table = table.set_axis(ids.split(), axis=1)
    assert_holds(read(table.to_csv(index_label=corner), features="rows"), table)


@pytest.mark.parametrize("ids", [True, False])
def test_no_header_loses_no_row(ids, table, read):
    dataset = read(table.to_csv(header=False, index=ids), features="rows")
    np.testing.assert_array_equal(dataset.values.T, table)
    assert "no header" in dataset.warnings[0]


@pytest.mark.parametrize("above", [True, False])
def test_second_header_row_becomes_a_trait(above, table, read, assert_holds):
    lines = table.to_csv().splitlines(keepends=True)
    lines.insert(0 if above else 1, "group,a,a,a,b,b,b\n")
    dataset = read("".join(lines))
    assert_holds(dataset, table)
    assert list(dataset.sheet["group"]) == list("aaabbb")


@pytest.mark.parametrize("token", ["", "NA", "NaN", "#N/A", "null", " NA "])
def test_missing_values_are_not_zeros(token, table, read, assert_holds):
    table.iloc[0, 0] = table.iloc[4, 5] = table.iloc[11] = np.nan
    assert_holds(read(table.to_csv(na_rep=token)), table)


@pytest.mark.parametrize(("mark", "separator"), [(",", "\t"), (".", ";"), (".", "\t"), ("'", ",")])
def test_thousands(mark, separator, read):
    counts = pd.DataFrame(np.random.default_rng(0).integers(0, 5000, (40, 6))).add_prefix("s")
    text = (
        counts.map(lambda n: f"{n:,}".replace(",", mark)).rename_axis("gene").to_csv(sep=separator)
    )
    np.testing.assert_array_equal(read(text).values.T, counts)


def test_three_decimals_beside_whole_annotations_are_decimals(table, read):
    table = pd.concat([table.clip(lower=1)] * 5)
    text = table.assign(chr=7).to_csv(float_format="%.3f")
    np.testing.assert_array_equal(read(text).values.T, table)


def test_a_few_commas_that_could_be_either_are_refused(read):
    with pytest.raises(InputError, match="'1,234' could be"):
        read("gene\ta\tb\tc\td\ng1\t1,234\t2\t3\t4\ng2\t5\t6\t7\t8\n")


def test_ids_stay_text(table, read, assert_holds):
    table.index = pd.Index(["1-Mar", "2-Sep", "NA", "00123", "1e5", *table.index[5:]], name="gene")
    dataset = read(table.to_csv())
    assert_holds(dataset, table)
    assert "spreadsheet" in dataset.warnings[0] and "1-Mar, 2-Sep." in dataset.warnings[0]


def test_duplicate_ids_are_kept_apart(table, read):
    table = table.rename(index={"g1": "g0", "g2": "g0.1"}, columns={"S-2": "S-1"})
    dataset = read(table.to_csv())
    assert list(dataset.features[:3]) == ["g0", "g0.2", "g0.1"]
    assert list(dataset.samples[:2]) == ["S-1", "S-1.1"]
    np.testing.assert_array_equal(dataset.values.T, table)
    assert [warning.split(":")[0] for warning in dataset.warnings] == [
        "Duplicate feature ids",
        "Duplicate sample ids",
    ]


def test_annotations_never_become_samples(table, read, assert_holds):
    extra = {
        "code": range(12),
        "about": 'says "x",\nthen y',
        "Length": 900,
        "span": range(700, 712),
    }
    dataset = read(pd.DataFrame(extra, table.index).join(table).assign(padj=0.5).to_csv())
    assert_holds(dataset, table)
    assert list(dataset.annotations) == [*extra, "padj"]
    assert dataset.annotations.loc["g1"].tolist() == ["1", extra["about"], "900", "701", "0.5"]


def test_samples_with_unrelated_names_are_all_kept(table, read, assert_holds):
    table = table.set_axis(["liver", "lung", "heart", "skin", "brain", "gut"], axis=1)
    assert_holds(
        read(table.assign(liver=table["liver"].round()).to_csv()),
        table.assign(liver=table["liver"].round()),
    )


def test_traits_beside_features_in_columns_go_to_the_sheet(table, read, assert_holds):
    traits = pd.DataFrame({"diet": list("aabbcc"), "age": range(6)}, table.columns)
    dataset = read(traits.join(table.T).to_csv(index_label="sample"))
    assert_holds(dataset, table)
    assert dataset.sheet.to_dict("list") == traits.to_dict("list")


@pytest.mark.parametrize("column", [0, 3, 5])
@pytest.mark.parametrize("row", [0, 7, 299])
@pytest.mark.parametrize("word", ["n.d.", "5,123"])
def test_a_stray_word_is_located(row, column, word, table, read):
    table = pd.concat([table] * 25).astype(object)
    table.iloc[row, column] = word
    with pytest.raises(InputError, match=f"line {row + 4}, column 'S-{column + 1}': '{word}'"):
        read("Title\n\n" + table.to_csv(sep="\t"))


@pytest.mark.parametrize("column", ["S-1", "S-4", "S-6"])
def test_a_sample_of_words_is_not_dropped(column, table, read):
    with pytest.raises(InputError, match=f"column '{column}': 'failed'"):
        read(table.assign(**{column: "failed"}).to_csv())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "is empty"),
        (lambda text: text.splitlines()[0], "no table of numbers"),
        (lambda text: text.replace("g0,", "g0,1,"), "line 2: 8 cell"),
        (lambda text: text.replace("g4,", "g4,1,"), "line 6: 8 cell"),
        (lambda text: text.replace("g0,", ""), "line 2: 6 cell"),
        (lambda text: text.replace(",S-5,S-6", ""), "line 1: 5 cell"),
        (lambda text: text[:-12], "line 13: . cell"),
        (lambda text: text + "g12,1,2,-Inf,4,5,6", "'g12' in sample 'S-3'"),
        (lambda text: gzip.compress(text.encode())[:-20], "cut short"),
        (lambda text: b"\x00\x01\x02" * 9, "not text"),
        (lambda text: "<!DOCTYPE html>", "web page"),
        (lambda text: "gene,a,b,c\ng1,1,2,3\ng2,4,5,6\n", "too few samples: 3"),
        (lambda text: "gene,sample,value\ng1,a,3\ng1,b,6\n", "too few"),
    ],
)
def test_bad_files_are_refused_with_cause_and_place(damage, message, table, read):
    with pytest.raises(InputError, match=message):
        read(damage(table.to_csv()))


@pytest.mark.parametrize("name", ["absent.tsv", "."])
def test_no_such_file(name, tmp_path):
    with pytest.raises(InputError, match=r"Cannot read|folder with no matrix"):
        read_table(tmp_path / name)


def test_the_digest_is_that_of_the_file(table, read):
    packed = gzip.compress(table.to_csv().encode())
    assert read(packed).sha256 == hashlib.sha256(packed).hexdigest()


@pytest.mark.parametrize("shape", [(30_000, 8), (6, 20_000)])
def test_large_tables_equal_what_pandas_wrote(shape, read):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=shape)).add_prefix("f")
    frame = frame.mask(frame > 2.5)
    np.testing.assert_array_equal(read(frame.to_csv(index_label="sample")).values, frame)


def test_an_irregular_stretch_deep_in_a_large_file(read):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30_000, 6))).add_prefix("s")
    text = frame.assign(entrez=frame.index * 1000).to_csv(index_label="gene")
    dataset = read(text.replace(",15000000\n", ",15;16\n# a remark\n"))
    np.testing.assert_array_equal(dataset.values.T, frame)
    assert list(dataset.annotations["entrez"][14_999:15_002]) == ["14999000", "15;16", "15001000"]
    with pytest.raises(InputError, match="line 15002, column 's0'"):
        read(text.replace("\n15000,", "\n15000,x"))


def test_a_sample_that_is_mostly_undetected_is_not_dropped(table, read):
    with pytest.raises(InputError, match=r"column 'blank': 'n\.d\.'"):
        read(table.assign(blank=["n.d."] * 9 + [1, 2, 3]).to_csv())


def test_calls_between_the_samples(table, read, assert_holds):
    table.columns = ["liver", "lung", "heart", "skin", "brain", "gut"]
    both = table.assign(**{f"{name} call": "P" for name in table})
    assert_holds(read(both.iloc[:, np.arange(12).reshape(2, 6).T.ravel()].to_csv()), table)


def test_the_header_of_a_frame_with_grouped_columns(table, read, assert_holds):
    grouped = pd.concat({"a": table.iloc[:, :3], "b": table.iloc[:, 3:]}, axis=1)
    assert_holds(read(grouped.to_csv()), table)


@pytest.mark.parametrize("padded", [1, -1])
def test_a_short_header_that_was_padded_at_its_end(padded, table, read, assert_holds):
    dataset = read(table.to_csv(index_label=False).replace("\n", ",\n", padded), features="rows")
    assert_holds(dataset, table)
    assert "moved one to the right" in dataset.warnings[0]


@pytest.mark.parametrize(
    ("genes", "samples"),
    [
        ([f"g{i}" for i in range(12)], ["12", "3", "44", "5", "61", "7"]),
        (list("abcdefghijkl"), ["0", "0.5", "1", "2", "4", "24"]),
    ],
)
def test_a_header_of_numbers_is_not_a_feature(genes, samples, table, read, assert_holds):
    counts = pd.DataFrame((table * 100).to_numpy(int), pd.Index(genes, name="thing"), samples)
    assert_holds(read(counts.to_csv(), features="rows"), counts)


@pytest.mark.parametrize("error", ["#DIV/0!", "#NAME?", "#¡VALOR!"])
def test_spreadsheet_errors_are_missing_and_located(error, table, read, assert_holds):
    table.iloc[3, 1] = np.nan
    dataset = read(table.to_csv(na_rep=error))
    assert_holds(dataset, table)
    (warning,) = dataset.warnings
    assert f"{error} at table.txt, line 5, column 'S-2'" in warning


def test_row_numbers_raise_no_warning(table, read):
    assert not read(table.reset_index().to_csv()).warnings


def test_a_heading_that_could_be_a_sample_is_pointed_out(table, read):
    assert "not for samples: RT" in read(table.assign(RT=table["S-1"] + 1).to_csv()).warnings[0]


@pytest.mark.parametrize(
    ("best", "other"), [("{}_count", "{}_FPKM"), ("LFQ intensity {}", "Intensity {}")]
)
def test_samples_in_two_units_are_read_once(best, other, table, read, assert_holds):
    parts = (table * 3).rename(columns=other.format), table.rename(columns=best.format)
    dataset = read(pd.concat(parts, axis=1).assign(Score=1.5).to_csv())
    assert_holds(dataset, table)
    assert repr(best.format("*")) in dataset.notes[1]
    assert_holds(read(parts[1].to_csv()), parts[1])


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("rows", [[3], [3, 4], [0, 11], [3, 4, 5]])
def test_a_stray_quotation_mark_is_a_letter(rows, separator, table, read, assert_holds):
    about = ["QUOTEsome text" if row in rows else "text" for row in range(12)]
    text = table.assign(about=about)[["about", *table]].to_csv(sep=separator)
    dataset = read(text.replace("QUOTE", '"'))
    assert_holds(dataset, table)
    assert dataset.annotations["about"].iloc[rows[0]] == '"some text'


@pytest.mark.parametrize("rows", [[0, 7], [5, 6], range(1, 12), range(12)])
@pytest.mark.parametrize("cells", [1, 3])
def test_rows_that_lost_their_empty_ends(rows, cells, table, read, assert_holds):
    table.iloc[list(rows), -cells:] = np.nan
    dataset = read("".join(line.rstrip(",") + "\n" for line in table.to_csv().splitlines()))
    assert_holds(dataset, table)


@pytest.mark.parametrize("token", ["", "NA"])
@pytest.mark.parametrize("columns", [6, 2000])
def test_first_rows_that_are_all_missing(token, columns, read):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(330, columns))).add_prefix("s")
    frame[:300] = np.nan
    text = frame.rename(index="g{}".format).to_csv(na_rep=token, index_label="gene")
    np.testing.assert_array_equal(read(text).values.T, frame)
