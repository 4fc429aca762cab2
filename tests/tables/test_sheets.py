import numpy as np
import pandas as pd
import pytest

from cormod import InputError, read_table
from cormod.tables import read_gene_sets, read_labels


@pytest.fixture
def sheet(table):
    return pd.DataFrame({"diet": list("aabbcc"), "mouse": table.columns, "age": np.arange(6) + 0.5})


@pytest.fixture
def join(table, read, write):
    def join_sheet(sheet, table=table):
        source = write(sheet, "sheet.txt") if isinstance(sheet, str) else sheet
        return read(table.to_csv(), samples=source)

    return join_sheet


@pytest.mark.parametrize(
    "spelling",
    [
        lambda s: s,
        lambda s: s.set_index("mouse"),
        lambda s: s.to_csv(),
        lambda s: s.to_csv(sep=";", decimal=",", index=False),
        lambda s: s.set_index("mouse").to_csv(sep=" ", index_label=False),
        lambda s: "Mice of 2020\n\n" + s.to_csv(sep="\t", index=False),
        lambda s: pd.concat([s, s]).to_csv(index=False),
    ],
)
def test_a_shuffled_sheet_is_joined_by_id(spelling, sheet, join):
    dataset = join(spelling(sheet.sample(frac=1, random_state=1)))
    assert dataset.sheet.to_dict("list") == sheet[["diet", "age"]].to_dict("list")
    assert list(dataset.sheet.index) == list(dataset.samples)
    assert not dataset.warnings


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_sheets_in_other_formats(suffix, sheet, join, tmp_path):
    path = tmp_path / f"sheet.{suffix}"
    (sheet.to_excel if suffix == "xlsx" else sheet.to_parquet)(path)
    assert join(path).sheet.to_dict("list") == sheet[["diet", "age"]].to_dict("list")


def test_mismatches_are_listed_with_near_matches(sheet, join):
    dataset = join(sheet.replace({"S-1": "S.1", "S-3": "s-3"}))
    np.testing.assert_array_equal(dataset.sheet["age"], [0.5, 1.5, np.nan, 3.5, 4.5, 5.5])
    assert "S-1 = S.1" in dataset.warnings[0]
    assert "S-3 (near s-3)" in dataset.warnings[1]


def test_a_respelling_that_fits_two_samples_fits_neither(table, sheet, join):
    dataset = join(sheet.replace({"S-1": "S.1"}), table.rename(columns={"S-2": "S_1"}))
    assert dataset.sheet["age"].isna().tolist() == [True, True, False, False, False, False]


@pytest.mark.parametrize(
    ("ours", "theirs"), [("X0{}", "0{}"), ("0{}", "{}"), ("/a/m{}.bam", "m{}")]
)
def test_ids_that_tools_respell(ours, theirs, table, sheet, join):
    table.columns = [ours.format(i) for i in range(11, 17)]
    sheet["mouse"] = [theirs.format(i) for i in range(11, 17)]
    assert list(join(sheet[::-1], table).sheet["diet"]) == list("aabbcc")


def test_a_sheet_is_never_joined_by_position(sheet, join):
    with pytest.raises(InputError, match="never by position"):
        join(sheet.drop(columns="mouse"))


def test_numbered_samples_are_not_matched_to_row_numbers(table, sheet, join):
    table.columns = sheet["mouse"] = list("123456")
    text = sheet[::-1].set_axis(range(1, 7)).to_csv()
    assert list(join(text, table).sheet["diet"]) == list("aabbcc")


def test_rows_that_disagree_are_refused(sheet, join):
    with pytest.raises(InputError, match="differ for the same id: S-1"):
        join(pd.concat([sheet, sheet[:1].assign(age=9)]))


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%y", "%d-%b-%y", "%B %d, %Y", "%Y%m%d", "%FT%TZ"],
)
def test_dates(form, sheet, join):
    dates = pd.date_range("2021-03-02", periods=6, freq="5D")
    dataset = join(sheet.assign(date=dates.strftime(form)).to_csv())
    assert list(dataset.sheet["date"]) == list(dates)


def test_dates_that_could_be_either_are_pointed_out(sheet, join):
    assert "month first" in join(sheet.assign(born="01/02/2024")).warnings[0]


def test_codes_and_levels_stay_text(sheet, join):
    sheet = sheet.assign(cage="007", drug=["None", "x"] * 3, stage=["1", "2", "2b"] * 2)
    joined = join(sheet.to_csv()).sheet
    assert joined.iloc[0][["cage", "drug", "stage"]].tolist() == ["007", "None", "1"]


def test_a_remark_in_a_measurement_is_missing_and_reported(write):
    frame = pd.DataFrame(np.eye(20)).add_prefix("g").rename(index="s{}".format)
    sheet = pd.DataFrame({"weight": ["lost", *map(str, range(19))]}, frame.index)
    dataset = read_table(write(frame.to_csv()), samples=sheet)
    np.testing.assert_array_equal(dataset.sheet["weight"], [np.nan, *range(19)])
    assert "'lost'" in dataset.warnings[0]


def test_gene_sets(write):
    path = write("a\tabout\tg1\tg2\tg1\t\r\n\r\nb\t\tNA\t007\r\n")
    assert read_gene_sets(path) == {"a": ["g1", "g2"], "b": ["NA", "007"]}
    assert read_gene_sets({"a": (1, 2)}) == {"a": ["1", "2"]}
    with pytest.raises(InputError, match="no gene set"):
        read_gene_sets(write("a,about,g1,g2\n"))


@pytest.mark.parametrize(
    "text",
    [
        '"probe","moduleLabel","moduleColor"\n"007",1,"blue"\n"-x",0,"grey"\n"NA",1,"blue"\n',
        "feature\tmodule\treason\n007\t1\t\n'-x\t0\tno edges\nNA\t1\t\n",
        ",gene,symbol,cluster\n1,007,a,1\n2,-x,b,0\n3,NA,c,1\n",
        "007 1\n-x 0\nNA 1\n",
    ],
)
def test_labels(text, write):
    assert read_labels(write(text)).to_dict() == {"007": "1", "-x": "0", "NA": "1"}


def test_a_sample_that_is_named_like_an_annotation(table, sheet, join):
    dataset = join(sheet.replace({"S-6": "SD"}), table.rename(columns={"S-6": "SD"}))
    assert dataset.samples[-1] == "SD"


def test_merged_cells_fill_their_rows(sheet, join, tmp_path):
    sheet.set_index(["diet", "mouse"]).to_excel(tmp_path / "sheet.xlsx")
    assert join(tmp_path / "sheet.xlsx").sheet["diet"].tolist() == list("aabbcc")


def test_a_row_for_each_lane(sheet, join):
    lanes = pd.concat([sheet.assign(fastq_1=f"L{lane}.fq") for lane in (1, 2)])
    pd.testing.assert_frame_equal(join(lanes.to_csv(index=False)).sheet, join(sheet).sheet)


def test_an_illumina_sheet(sheet, join):
    text = "[Header],,\nDate,1/1/2020,\n[Data],,\n" + sheet.to_csv(index=False)
    assert list(join(text).sheet) == ["diet", "age"]


def test_a_sheet_without_a_header_is_refused(sheet, join):
    with pytest.raises(InputError, match="no header"):
        join(sheet.to_csv(index=False, header=False))


def test_ids_that_look_like_comments(table, sheet, join):
    ids = [f"#{i}" for i in range(6)]
    text = sheet.assign(mouse=ids).set_index("mouse").to_csv()
    assert join(text, table.set_axis(ids, axis=1)).sheet["diet"].tolist() == list("aabbcc")


def test_errors_leave_a_measurement_numeric(sheet, join):
    dataset = join(sheet.assign(age=sheet["age"].mask(sheet.index < 2)).to_csv(na_rep="#REF!"))
    assert dataset.sheet["age"].sum() == 16 and "#REF!" in dataset.warnings[0]


def test_ids_that_pandas_wrote_as_decimals(table, sheet, join):
    text = sheet.assign(mouse=np.arange(101.0, 107)).to_csv(index=False)
    assert join(text, table.set_axis(range(101, 107), axis=1)).sheet["diet"].notna().all()


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("TCGA-AB-28{}-01A-11R", "TCGA-AB-28{}"),
        ("GTEX-1{}F", "GTEX-1{}F-0226-SM-5GZZ7"),
        ("D:\\data\\run_{}.raw", "run_{}"),
        ("[3] run_{}.raw.PG.Quantity", "run_{}"),
        ("/bams/m{}/Aligned.out.bam", "m{}"),
        ("{}_S1_L001.bam", "{}"),
    ],
)
def test_an_id_that_is_part_of_the_other(ours, theirs, table, sheet, join):
    table.columns = [ours.format(i) for i in (1, 10, 11, 12, 100, 2)]
    sheet["mouse"] = [theirs.format(i) for i in (1, 10, 11, 12, 100, 2)]
    assert list(join(sheet[::-1], table).sheet["age"]) == list(sheet["age"])


def test_a_patient_gives_its_row_to_each_of_its_samples_and_to_no_other(table, sheet, join):
    table.columns = [f"TCGA-AB-280{i}-{kind}" for i in range(3) for kind in ("01A", "11A")]
    dataset = join(sheet[:3].assign(mouse=["TCGA-AB-2800", "TCGA-AB-2801", "TCGA-AB-2807"]), table)
    np.testing.assert_array_equal(dataset.sheet["age"], [0.5, 0.5, 1.5, 1.5, np.nan, np.nan])
    assert "near" not in " ".join(dataset.warnings)


@pytest.mark.parametrize("level", ["IFN-γ", "TNF-α", "5 µM", "Müller", "4 °C", "対照"])
def test_valid_utf8_is_utf8(level, sheet, join):
    assert join(sheet.assign(diet=level).to_csv()).sheet["diet"].iloc[0] == level


def test_two_spellings_of_a_letter_are_one_level(sheet, join):
    levels = ["caf\u00e9", "cafe\u0301", "1 \u00b5M", "1 \u03bcM", "x", "x"]
    assert join(sheet.assign(diet=levels).to_csv()).sheet["diet"].nunique() == 3


@pytest.mark.parametrize("marker", ["[Not Available]", "'--", "Undetermined"])
def test_markers_of_missing_values(marker, sheet, join):
    text = sheet.assign(age=sheet["age"].mask(sheet.index < 3)).to_csv(na_rep=marker)
    assert join(text).sheet["age"].sum() == 13.5


def test_a_gene_set_may_start_with_a_hash(write):
    assert read_gene_sets(write("# made today\n#1 hits\t\tg1\tg2\n")) == {"#1 hits": ["g1", "g2"]}
