"""Bundled sets, GO annotations and taxa, and what modules are called after them."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from support import planted

import cormod
from cormod.analysis.enrichment import enrichment_table, match_sets
from cormod.analysis.titles import names
from cormod.cli import main
from cormod.tables import read_collections
from cormod.tables.ontology import bundled

NO_COLUMNS = pd.DataFrame()
FRAME, TRUTH = planted(40, (20, 20), 260, 0.8)
STEROLS = [
    "HMGCR",
    "HMGCS1",
    "SQLE",
    "DHCR7",
    "DHCR24",
    "MVD",
    "MVK",
    "FDPS",
    "FDFT1",
    "LSS",
    "IDI1",
    "MSMO1",
    "NSDHL",
    "SC5D",
]


@cache
def ids_of(organism, pattern):
    """The sterol genes first, then others, as ids of one kind."""
    human, own = bundled("human"), bundled(organism)
    ids = pd.Series(own.ids, own.genes)[own.ids.str.fullmatch(pattern)]
    ids = ids[~ids.index.duplicated()]
    sterols = ids.reindex(human.genes[human.ids.get_indexer(STEROLS)]).dropna()
    return [*sterols, *ids.drop(sterols.index).sample(300 - len(sterols), random_state=0)]


KINDS = {
    "symbols": ("human", r"[A-Z][A-Z\d]{2,6}", "{}"),
    "Ensembl": ("human", r"ENSG\d+", "{}.7"),
    "Entrez": ("human", r"\d+", "{}"),
    "UniProt": ("human", r"[OPQ]\d[A-Z\d]{3}\d", "sp|{}|X_HUMAN"),
    "symbol and number": ("human", r"[A-Z][A-Z\d]{2,6}", "{} (12)"),
    "id and symbol": ("human", r"ENSG\d+", "{}|x"),
    "mouse symbols": ("mouse", r"[A-Z][a-z\d]+", "{}"),
    "mouse Ensembl": ("mouse", r"ENSMUSG\d+", "{}"),
    "rat Ensembl": ("rat", r"ENSRNOG\d+", "{}"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_organism_is_recognised_and_the_module_named(kind):
    organism, pattern, form = KINDS[kind]
    ids = pd.Index(map(form.format, ids_of(organism, pattern)))
    (matched,) = match_sets(ids, NO_COLUMNS, [], "auto")
    first, second = names(enrichment_table([matched], TRUTH, TRUTH), 2)
    assert organism in matched.sets.source and "stero" in first.lower() and second == ""


def test_well_known_ids_are_the_same_gene():
    human, mouse = bundled("human"), bundled("mouse")
    p53 = human.genes[human.ids.get_indexer(["TP53", "7157", "ENSG00000141510", "P04637"])]
    assert {*p53, *mouse.genes[mouse.ids.get_indexer(["Trp53", "22059"])]} == {p53[0]}
    assert not any("KEGG" in name.upper() for name in human.names)


@pytest.mark.parametrize("form", ["{}", "g{}", "AT1G{:05}", "b{:04}"])
def test_other_ids_are_no_organism(form):
    assert not match_sets(pd.Index(map(form.format, range(1, 3000))), NO_COLUMNS, [], "auto")


def test_random_modules_are_seldom_named():
    ids = bundled("human").ids[:12_000]
    labels = np.random.default_rng(0).permutation(np.arange(12_000) // 40 + 1)
    table = enrichment_table(match_sets(ids, NO_COLUMNS, [], "human"), labels, labels)
    assert sum(map(bool, names(table, 300))) <= 15


# Two children of "sterol biosynthetic process", one of them in each half of the module.
TERMS = ["GO:0006695"] * 10 + ["GO:0006696"] * 10 + ["GO:0006412", "GO:0006281"] * 140
LINES = {
    "gaf": "DB\tX{0}\t{0}\tenables\t{1}\tref\tIEA\t\tP\t\t\tprotein\ttaxon:1\t20200101\tDB\t\t",
    "eggnog": "{0}.t1\t9606.x\t1e-9\tsome text\tGO:0008150,{1}\t-",
    "two columns": "{0},{1}",
    "term first": "{1}\t{0}",
}


@pytest.mark.parametrize("form", LINES)
def test_go_annotations_are_propagated(form, tmp_path):
    path = tmp_path / "go.txt"
    path.write_text("!comment\n" + "\n".join(map(LINES[form].format, FRAME.columns, TERMS)))
    result = cormod.find_modules(FRAME, gene_sets=path, labels=pd.Series(TRUTH, FRAME.columns))
    parent = result.enrichment.query("set == 'sterol biosynthetic process (GO:0016126)'")
    assert parent[["module", "overlap", "set_size"]].to_numpy().tolist() == [[1, 20, 20]]


def test_a_gmt_file_of_go_terms_stays_as_it_is(tmp_path):
    (tmp_path / "a.gmt").write_text("first\tGO:0006695\tg1\tg2\nsecond\tGO:0006696\tg3\n")
    assert read_collections(tmp_path / "a.gmt")[0].names == ["first", "second"]


def test_several_files_and_analysing_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ids = ids_of(*KINDS["symbols"][:2])
    FRAME.set_axis(ids, axis=1).to_csv("table.csv", index_label="sample")
    for name, genes in (("a", ids[:20]), ("b", ids[20:40])):
        (tmp_path / name).write_text("\t".join([name, "", *genes]))
    assert not main(["run", "table.csv", "--gene-sets", "a", "--gene-sets", "b", "-o", "out"])
    for result in (cormod.load("out"), cormod.analyze("out")):
        assert sorted(result.module_summary["name"]) == ["a", "b"]
    assert (
        "stero" in " ".join(cormod.analyze("out", organism="human").module_summary["name"]).lower()
    )
    assert cormod.find_modules("table.csv", organism="none").enrichment is None


def test_taxa_name_modules():
    genera = np.array(["Other", "Prevotella", "Blautia"])[TRUTH]
    ids = [f"k__Bacteria; p__P{i % 2}; g__{genus}; s__{i}" for i, genus in enumerate(genera)]
    found = cormod.find_modules(FRAME.set_axis(ids, axis=1)).module_summary["name"]
    assert sorted(found) == ["Blautia", "Prevotella"]


def test_cautions_and_opposites():
    rng, samples = np.random.default_rng(0), 40
    depth, batch, own = (
        rng.normal(0, 0.4, samples),
        np.arange(samples) % 2,
        rng.normal(size=(2, 40)),
    )
    factors = [
        0 * depth,
        2 * depth,
        2 * batch,
        4.0 * (np.arange(samples) == 3),
        own[0],
        *own[[1, 1]] * [[1], [-1]],
    ]
    labels = np.r_[np.arange(1, 7).repeat(np.arange(26, 20, -1)), np.zeros(500, int)]
    logs = (
        np.array(factors).T[:, labels]
        + depth[:, None]
        + np.where(labels == 4, 3, rng.uniform(6, 8, len(labels)))
    )
    counts = pd.DataFrame(rng.poisson(np.exp(rng.normal(logs, 0.2)))).add_prefix("g")
    summary = cormod.find_modules(
        counts,
        labels=pd.Series(labels, counts.columns),
        samples=pd.DataFrame({"batch": batch}, counts.index.astype(str)),
    ).module_summary
    expected = [
        "follows the depth",
        "follows batch",
        "rests on sample 3",
        "barely expressed",
        "",
        "",
    ]
    assert summary["caution"].tolist() == expected
    assert summary["opposite"].tolist() == [0, 0, 0, 0, 6, 5]
