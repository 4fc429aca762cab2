from pathlib import Path

import numpy as np
import pytest
from support import planted, public_file

from cormod import InputError, read_table
from cormod.prepare import Recipe, prepare, ranks, standardize


def counts(rng, depths, means, dispersion=0.1):
    expected = np.outer(depths, means)
    return rng.poisson(expected * rng.gamma(1 / dispersion, dispersion, expected.shape))


def closed(values, total=1):
    return total * values / values.sum(axis=1, keepdims=True)


def bulk(rng):
    return counts(rng, np.geomspace(0.4, 2, 40), rng.lognormal(4, 2, 500))


def test_vst_matches_deseq2(prepared):
    """The stored values come from deseq2_vst.R."""
    table = np.loadtxt(Path(__file__).with_name("deseq2_vst.tsv")).T
    result = prepared(table[:10], normalize="vst")
    assert len(result.feature_rows) > 250
    np.testing.assert_allclose(result.values, table[10:, result.feature_rows], atol=0.02)


def test_vst_fits_a_local_trend_where_deseq2_does(prepared):
    table = np.loadtxt(Path(__file__).with_name("deseq2_local.tsv")).T
    result = prepared(table[:10], normalize="vst")
    assert "fitted locally" in " ".join(result.notes)
    np.testing.assert_allclose(result.values, table[10:, result.feature_rows], atol=0.12)


@pytest.mark.parametrize(
    ("log", "digits"), [(np.log2, 6), (np.log2, 3), (np.log, 4), (np.log10, 4)]
)
def test_logs_of_counts_give_what_the_counts_give(log, digits, rng, prepared):
    values = bulk(rng)
    logged, plain = prepared(log(values + 1).round(digits)), prepared(values)
    np.testing.assert_allclose(logged.values, plain.values, atol=0.01)
    again = logged.preparation.transform(log(values + 1).round(digits))
    np.testing.assert_allclose(again, plain.preparation.transform(values), atol=0.01)


def test_logs_of_scaled_counts_are_left_alone(rng, prepared):
    assert "left as they are" in prepared(np.log2(closed(bulk(rng), 1e6) + 1)).notes[0]


@pytest.mark.parametrize(
    ("scale", "kind"), [(np.exp, ""), (lambda x: x, ""), (lambda x: np.exp(x - 17), "spectra")]
)
def test_zeros_among_intensities_are_gaps(scale, kind, rng, prepared):
    values, gaps = scale(rng.normal(rng.normal(17, 2, 300), 0.5, (30, 300))), rng.random((30, 300))
    zeros, missing = (prepared(np.where(gaps < 0.1, x, values), kind=kind) for x in (0, np.nan))
    np.testing.assert_array_equal(zeros.values, missing.values)
    assert prepared(np.where(gaps < 0.1, 0, values), kind=kind, normalize="none").missing is None


def test_other_zeros_are_values(rng, prepared):
    cells = closed(rng.poisson(rng.lognormal(-1, 1, 900), (60, 900)), 1e6)
    for values in (bulk(rng), closed(bulk(rng), 1e6), cells, np.log1p(cells)):
        assert prepared(values).missing is None
    assert prepared(rng.poisson(3, (30, 200)), kind="spectra").missing is None


@pytest.mark.parametrize(
    ("method", "formula"),
    [
        ("none", lambda x: x),
        ("log", np.log2),
        ("log-cpm", lambda x: np.log2(closed(x, 1e6) + 1)),
        ("clr", lambda x: np.log(x) - np.log(x).mean(axis=1, keepdims=True)),
    ],
)
def test_named_methods_follow_their_definitions(prepared, rng, method, formula):
    values = rng.integers(50, 500, (12, 30))
    np.testing.assert_allclose(prepared(values, normalize=method).values, formula(values))


def test_npn_comes_after_top(prepared, rng):
    result = prepared(rng.normal(size=(50, 4)) * [1, 9, 1, 9], normalize="npn", top=2)
    assert result.feature_rows.tolist() == [1, 3]
    np.testing.assert_array_equal(*np.sort(result.values, axis=0).T)


@pytest.mark.parametrize("method", ["vst", "log-cpm", "log", "clr"])
def test_negative_values_are_refused_with_their_place(prepared, rng, method):
    values = bulk(rng)
    values[3, 7] = -2
    with pytest.raises(InputError, match="g00007 is -2 in sample s0003"):
        prepared(values, normalize=method)


def test_vst_refuses_proportions(prepared, rng):
    with pytest.raises(InputError, match="needs counts"):
        prepared(closed(bulk(rng)), normalize="vst")


KINDS = {
    "counts": (bulk, "vst"),
    "estimated counts": (lambda r: bulk(r) + (r.random((40, 500)) < 0.4) * r.random(500), "vst"),
    "rescaled counts": (lambda r: bulk(r) * r.uniform(0.9, 1.1, (40, 500)), "vst"),
    "proportions": (lambda r: closed(r.lognormal(size=(40, 200))), "CLR"),
    "percentages with zeros": (lambda r: closed(bulk(r), 100), "CLR"),
    "log-normal": (lambda r: r.lognormal(size=(40, 500)), "were put on a log2"),
    "tiny units": (lambda r: 1e-6 * r.lognormal(size=(40, 500)), "were put on a log2"),
    "two log-normal modules": (
        lambda _: np.exp(planted(sizes=(100, 100), background=0)[0]),
        "were put on a log2",
    ),
    "uneven loading": (
        lambda r: r.lognormal(r.normal(9, 1, (40, 1)), 0.5, (40, 500)),
        "size factor",
    ),
    "floored intensities": (lambda r: bulk(r).clip(20), "put on a log2"),
    "signed intensities": (lambda r: bulk(r) - 30, "left as"),
    "log counts": (lambda r: np.log2(bulk(r) + 1), "logs of whole counts"),
    "sparse logs": (lambda r: np.log1p(bulk(r) // 200 * r.lognormal(0, 0.5, (40, 1))), "left as"),
    "genotypes": (lambda r: r.binomial(2, 0.3, (40, 200)), "left as"),
    "methylation": (lambda r: r.beta(0.5, 3, (40, 500)), "left as"),
    "ratings": (lambda r: r.integers(11, size=(40, 30)), "left as"),
    "shifted normal": (lambda r: r.normal(100, 1, (40, 200)), "left as"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_auto_recognises(prepared, rng, kind):
    make, phrase = KINDS[kind]
    assert phrase in prepared(make(rng)).notes[0]


def test_counts_in_a_format_made_for_intensities_are_counts(prepared, rng):
    assert "vst" in prepared(bulk(rng), kind="intensities").notes[0]
    assert "vst" not in prepared(bulk(rng) + 5, kind="intensities").notes[0]


DEPTHS = {
    "bulk": lambda r, d: counts(r, d, r.lognormal(3, 2, 600)),
    "low counts": lambda r, d: counts(r, d, r.uniform(0.3, 3, 600)),
    "single cells": lambda r, d: counts(r, d, r.lognormal(-1.5, 1, 600).clip(max=2), 0.5),
    "taxa": lambda r, d: counts(r, d, r.lognormal(-2, 2, 1000), 6),
    "shares of taxa": lambda r, d: closed(counts(r, d, r.lognormal(-2, 2, 1000), 6)),
    "gaps": lambda r, d: np.where(r.random((200, 600)) < 0.05, np.nan, DEPTHS["bulk"](r, d)),
}


@pytest.mark.parametrize("kind", DEPTHS)
def test_no_depth_signal_is_left(prepared, rng, kind):
    depths = rng.permutation(np.geomspace(0.4, 2, 200))
    values = prepared(DEPTHS[kind](rng, depths)).values
    depth = standardize(np.log(depths)[:, None])[0]
    for view in values, ranks(values):
        # By chance alone, the root mean square is 1 / √n.
        assert np.sqrt(np.mean((standardize(view) @ depth) ** 2) * 200) < 1.25


def test_low_counts_and_failed_libraries_are_left_out_openly(prepared, rng):
    values = bulk(rng)
    values[:, 0] = np.arange(40) < 3
    values[5], values[6] = 0, values[6] // 10_000
    result = prepared(values)
    assert result.reasons[0].startswith("low counts")
    assert len(result.sample_rows) == 38
    assert "s0005, s0006" in result.warnings[0]


@pytest.mark.parametrize(
    ("name", "features", "phrase"),
    [
        ("truth/ecoli.tsv.gz", "rows", "left as"),
        ("truth/stocks.csv.gz", "columns", "left as"),
        ("expression/leukemia.tsv.gz", "rows", "left as"),
        ("expression/liver_female.csv.gz", "rows", "left as"),
        ("expression/arabidopsis_root_counts.csv.gz", "rows", "vst"),
        ("other/microbiome_otus.txt.gz", "rows", "CLR"),
        ("other/fmri_regions.csv", "columns", "left as"),
        ("formats/featureCounts_chr22.txt", "rows", "vst"),
        ("formats/salmon.merged.gene_counts_first3000.tsv", "rows", "vst"),
        ("formats/all_aml_train_first2000.gct", "rows", "were put on a log2"),
    ],
)
def test_auto_on_public_tables(name, features, phrase):
    assert phrase in prepare(read_table(public_file(name), features=features), Recipe()).notes[0]


def test_intensities_with_zeros_for_the_undetected_are_not_counts(prepared, rng):
    values = rng.lognormal(rng.normal(15, 2, 300), 1, (30, 300)).round()
    assert "put on a log2 scale" in prepared(np.where(values < 1e5, 0, values)).notes[1]
