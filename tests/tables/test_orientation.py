import pandas as pd
import pytest
from support import planted

from cormod import InputError


def test_with_no_evidence_both_readings_are_shown(read):
    frame, _ = planted()
    with pytest.raises(InputError) as error:
        read(frame.T.to_csv())
    _, rows, columns = str(error.value).splitlines()
    assert "features='rows'" in rows and "600 features" in rows and "60 samples" in rows
    assert "features='columns'" in columns and "60 features" in columns


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    "evidence",
    [
        {"index": lambda name: f"ENSG{int(name[1:]):011d}"},
        {"index": lambda name: f"{name[1:]}_s_at"},
        {"index": {"g0": "Actb", "g1": "Gapdh", "g2": "Rpl13a"}},
        {"columns": lambda name: f"GSM100{name[-1]}"},
    ],
)
def test_ids_decide(evidence, transposed, table, read, assert_holds):
    table = table.rename(**evidence).rename_axis(None)
    dataset = read((table.T if transposed else table).to_csv())
    assert_holds(dataset, table)
    assert "12 features" in dataset.notes[0] and "6 samples" in dataset.notes[0]


@pytest.mark.parametrize("transposed", [False, True])
def test_a_sheet_decides(transposed, table, read, assert_holds):
    sheet = pd.DataFrame({"id": table.columns, "age": 3})
    assert_holds(
        read((table.T if transposed else table).to_csv(index_label="id"), samples=sheet), table
    )


def test_annotations_decide(table, read, assert_holds):
    assert_holds(read(table.assign(symbol="abc").to_csv(index_label="id")), table)


def test_signs_that_disagree_decide_nothing(table, read):
    table = table.rename(index=lambda name: f"AT1G{int(name[1:]):05d}")
    with pytest.raises(InputError, match="headed 'gene', but ids such as 'AT1G00000'"):
        read(table.T.to_csv(index_label="gene"))


def test_the_option_wins_over_evidence_with_a_warning(table, read):
    dataset = read(table.to_csv(), features="columns")
    assert dataset.values.shape == (12, 6)
    assert "seem to be in rows" in dataset.warnings[0]


def test_a_list_of_genes_given_as_the_sheet_does_not_turn_the_table(table, read):
    with pytest.raises(InputError, match="sheet lists the rows"):
        read(table.to_csv(), samples=pd.DataFrame({"symbol": "abc"}, table.index))


def test_the_ids_of_both_axes_outvote_the_corner(table, read, assert_holds):
    table = table.rename(lambda g: f"ENSG{int(g[1:]):011}").add_prefix("TCGA-")
    assert_holds(read(table.to_csv(index_label="sample")), table)
