import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cormod.analysis.enrichment import enrichment_table, match_sets
from cormod.tables import read_collections

IDS = pd.Index([f"p{i}" for i in range(200)])
LABELS = np.repeat([1, 2, 0], [40, 20, 140])
SIGNS = np.repeat([1, -1, 1, 0], [30, 10, 20, 140])


def outcome(ids, annotations, labels, signs, sets):
    (matched,) = match_sets(ids, annotations, read_collections(sets), "auto")
    return enrichment_table([matched], labels, signs), *matched.remark(ids)


def enrich(sets, **annotations):
    return outcome(IDS, pd.DataFrame(annotations, IDS), LABELS, SIGNS, sets)


def test_p_is_fishers_against_the_analysed_features():
    table, (note,), _ = enrich({"s": [*IDS[45:75], *(f"absent{i}" for i in range(30))]})
    (row,) = table.itertuples()
    assert (row.module, row.overlap, row.set_size) == (2, 15, 30)
    assert row.p == pytest.approx(stats.fisher_exact([[15, 5], [15, 165]], "greater").pvalue)
    assert row.fdr == pytest.approx(4 * row.p)  # Two modules, and the two signs of the first.
    assert row.features.split(", ") == list(IDS[45:60])
    assert "30 of the 60 ids (50%)" in note


def test_a_set_of_all_measured_genes_is_not_enriched():
    assert enrich({"all": list(IDS)})[0]["p"].tolist() == pytest.approx([1] * 4)


def test_each_sign_is_tested():
    best = enrich({"opposite": list(IDS[30:40])})[0].iloc[0]
    assert (best["module"], best["sign"], best["module_size"]) == (1, "negative", 10)


def test_symbols_match_in_any_case_and_count_once():
    symbols = [f"Gene{i // 2}" for i in range(198)] + [None, ""]
    table, (note,), _ = enrich({"s": [f"GENE{i}" for i in range(20, 30)]}, gene_symbol=symbols)
    assert table[["overlap", "module_size"]].to_numpy().tolist() == [[10, 10]]
    assert table["features"].item().startswith("Gene20, Gene21")
    assert "gene_symbol" in note and "99 analysed genes" in note


def test_numeric_ids_match():
    entrez = np.r_[np.arange(199.0), np.nan]
    assert enrich({"s": ["41", "42", "43"]}, EntrezID=entrez)[0]["overlap"].tolist() == [3]


def test_sets_that_match_nothing_give_a_warning():
    table, _, (warning,) = enrich({"s": ["TP53", "MYC"]})
    assert table.empty
    assert "TP53" in warning and "p0" in warning


def test_a_placeholder_for_a_symbol_is_no_gene():
    symbols = pd.DataFrame({"symbol": ["A", "B", "0", "---", "C", "D"]})
    labels = np.array([1, 1, 1, 1, 0, 0])
    table, notes, _ = outcome(
        pd.Index(list("uvwxyz")), symbols, labels, labels, {"set": ["A", "B", "0"]}
    )
    assert table[["overlap", "module_size", "set_size"]].to_numpy().tolist() == [[2, 2, 2]]
    assert "4 analysed genes" in notes[0]
