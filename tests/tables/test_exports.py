"""Exports of analysis tools, in which the samples are only some of the columns of numbers."""

import numpy as np
import pandas as pd
import pytest

from cormod import InputError

SIZE = 600
SAMPLES = {
    "series": [f"{arm}_{i}" for arm in ("ctl", "trt") for i in range(1, 5)],
    "unrelated": ["liver", "lung", "heart", "skin", "brain", "gut", "bone", "testis"],
    "numbered": [f"{i}" for i in range(11, 19)],
}


class Study:
    """Eight samples in two arms, and what tools compute from them."""

    def __init__(self, names, seed=0):
        self.rng = rng = np.random.default_rng(seed)
        self.names, self.length = names, rng.integers(300, 9000, SIZE)
        effect = rng.normal(0, 0.5, (SIZE, 2)).repeat(4, axis=1)
        self.logs = rng.normal(5, 1.8, (SIZE, 1)) + effect + rng.normal(0, 0.3, (SIZE, 8))
        self.depth = rng.uniform(0.6, 1.6, 8)
        self.counts = rng.poisson(np.exp(self.logs) * self.depth)
        self.scaled = (self.counts / self.depth).round(2)
        self.fpkm = (self.scaled / self.length[:, None] * 50).round(3)
        self.intensity = (np.exp(self.logs + 10) * (self.logs > 2.5)).round(-1)
        self.ratios = (self.logs - self.logs.mean(axis=1, keepdims=True)).round(3)
        self.change = effect[:, 4] - effect[:, 0]
        self.peptides = rng.poisson(np.exp(self.logs / 3))

    def each(self, pattern, values):
        values = np.broadcast_to(values, (SIZE, 8))
        return {pattern.format(name): values[:, i] for i, name in enumerate(self.names)}

    def p(self, *shape):
        return self.rng.random((SIZE, *shape)) ** 3

    def blurred(self, values, noise=0.05):
        return values * self.rng.lognormal(0, noise, values.shape)

    def limma(self, values):
        t = self.change * 4
        numbers = self.change, values.mean(axis=1), t, self.p(), self.p(), t**2 / 3 - 6
        return dict(
            zip(["logFC", "AveExpr", "t", "P.Value", "adj.P.Val", "B"], numbers, strict=True)
        )


def interleaved(*families):
    return [pair for group in zip(*(f.items() for f in families), strict=True) for pair in group]


# Each gives the columns after the ids, and the values that should be read.
EXPORTS = {
    "limma on logs": lambda s: (s.each("{}", s.logs) | s.limma(s.logs), s.logs),
    "limma on ratios": lambda s: (s.limma(s.ratios + 0.1) | s.each("{}", s.ratios), s.ratios),
    "DESeq2": lambda s: (
        {"baseMean": s.scaled.mean(axis=1), "log2FoldChange": s.change, "lfcSE": s.p() + 0.1}
        | {"stat": s.change * 3, "pvalue": s.p(), "padj": s.p()}
        | s.each("{}", s.scaled),
        s.scaled,
    ),
    "edgeR": lambda s: (
        s.each("{}", s.counts)
        | {"logFC": s.change, "logCPM": s.logs[:, 0], "LR": s.change**2 * 9, "PValue": s.p()},
        s.counts,
    ),
    "more contrasts than samples": lambda s: (
        {f"c{i}_{what}": s.p() for i in range(12) for what in ("log2FC", "pval", "FDR")}
        | s.each("{}", s.counts),
        s.counts,
    ),
    "means without a telling name": lambda s: (
        s.each("{}", s.scaled)
        | {"T0": s.scaled[:, :4].mean(axis=1), "T6": s.scaled[:, 4:].mean(axis=1)}
        | {"all": s.scaled.sum(axis=1)},
        s.scaled,
    ),
    "means, medians and deviations": lambda s: (
        s.each("{}", s.fpkm)
        | {"ctl median": np.median(s.fpkm[:, :4], axis=1), "ctl SD": s.fpkm[:, :4].std(axis=1)}
        | {"Average of trt": s.fpkm[:, 4:].mean(axis=1)},
        s.fpkm,
    ),
    "unknown annotations": lambda s: (
        {"Copies": 1, "GenomicSpan": s.length * 9, "about": "text", "level": s.length % 3 + 1}
        | s.each("{}", s.counts)
        | {"Confidence": 1 - s.p() / 3},
        s.counts,
    ),
    "tximport": lambda s: (
        s.each("abundance.{}", s.fpkm)
        | s.each("counts.{}", s.scaled)
        | s.each("length.{}", s.blurred(s.length[:, None] + np.zeros(8)))
        | {"countsFromAbundance": "no"},
        s.scaled,
    ),
    "raw and normalised": lambda s: (
        s.each("{}", s.counts) | s.each("{}_normalized", s.scaled),
        s.counts,
    ),
    "MaxQuant": lambda s: (
        {"Peptide counts (all)": np.where(s.length % 3, "4", "4;4;1"), "Score": s.p() * 300}
        | s.each("Peptides {}", s.peptides)
        | s.each("Identification type {}", "By MS/MS")
        | s.each("Sequence coverage {} [%]", s.peptides * 2.1)
        | {"Intensity": s.intensity.sum(axis=1)}
        | s.each("Intensity {}", s.blurred(s.intensity).round())
        | s.each("iBAQ {}", s.intensity / 17)
        | s.each("LFQ intensity {}", s.intensity)
        | s.each("MS/MS count {}", s.peptides * 2),
        s.intensity,
    ),
    "reporter ions": lambda s: (
        s.each("Reporter intensity corrected {}", s.intensity)
        | s.each("Reporter intensity {}", s.blurred(s.intensity))
        | s.each("Reporter intensity count {}", s.peptides),
        s.intensity,
    ),
    "Proteome Discoverer": lambda s: (
        {"Exp. q-value": s.p() / 100, "# PSMs": s.peptides.sum(axis=1), "calc. pI": s.p() * 8 + 4}
        | {"Abundance Ratio: (b) / (a)": np.exp(s.change)}
        | s.each("Abundances (Scaled): {}", 100 * np.exp(s.ratios))
        | s.each("Abundance: {}", s.intensity)
        | s.each("Abundances Count: {}", s.peptides)
        | s.each("Found in Sample: {}", "High"),
        s.intensity,
    ),
    "MZmine": lambda s: (
        [
            ("row m/z", s.length / 9.7),
            ("row retention time", s.p() * 20),
            *interleaved(
                s.each("{} Peak height", s.blurred(s.intensity / 9)),
                s.each("{} Peak area", s.intensity),
            ),
        ],
        s.intensity,
    ),
    "sites and their multiplicities": lambda s: (
        s.each("Localization prob {}", s.p(8))
        | s.each("Intensity {}", s.intensity)
        | s.each("Intensity {}___1", part := s.intensity * s.rng.random((SIZE, 8)))
        | s.each("Intensity {}___2", s.intensity - part),
        s.intensity,
    ),
    "a reference channel": lambda s: (
        {"ReferenceIntensity": s.blurred(s.logs[:, 0])} | s.each("{}", s.logs),
        s.logs,
    ),
    "bead arrays": lambda s: (
        interleaved(
            s.each("{}.AVG_Signal", s.scaled + 90),
            s.each("{}.BEAD_STDERR", s.blurred(s.scaled / 20 + 4, 0.3)),
            s.each("{}.Avg_NBEADS", s.rng.poisson(20, (SIZE, 8))),
            s.each("{}.Detection Pval", s.p(8)),
        ),
        s.scaled + 90,
    ),
    "one heading for every p-value": lambda s: (
        [c for pair in s.each("{}", s.logs).items() for c in (pair, ("Detection Pval", s.p()))],
        s.logs,
    ),
    "confidence limits": lambda s: (
        interleaved(
            s.each("{}_FPKM", s.fpkm),
            s.each("{}_conf_lo", s.blurred(s.fpkm * 0.7)),
            s.each("{}_conf_hi", s.blurred(s.fpkm * 1.3)),
        ),
        s.fpkm,
    ),
}


def text_of(columns, corner="gene_id"):
    pairs = list(columns.items() if isinstance(columns, dict) else columns)
    ids = pd.Index([f"g{i}" for i in range(SIZE)], name=corner)
    frame = pd.DataFrame(dict(enumerate(values for _, values in pairs)), ids)
    return frame.set_axis([name for name, _ in pairs], axis=1).to_csv(sep="\t")


@pytest.fixture
def study():
    return Study(SAMPLES["series"])


@pytest.mark.parametrize("names", SAMPLES)
@pytest.mark.parametrize("export", EXPORTS)
def test_only_the_samples_are_read(export, names, read):
    columns, values = EXPORTS[export](Study(SAMPLES[names]))
    dataset = read(text_of(columns))
    assert list(dataset.samples) == SAMPLES[names]
    np.testing.assert_allclose(dataset.values.T, values)


@pytest.mark.parametrize("export", EXPORTS)
def test_a_sheet_changes_nothing(export, study, read):
    sheet = pd.DataFrame({"id": study.names, "arm": list("aaaabbbb")})
    dataset = read(text_of(EXPORTS[export](study)[0]), samples=sheet)
    assert dataset.sheet["arm"].to_dict() == dict(zip(study.names, "aaaabbbb", strict=True))


ODD_SAMPLES = {
    "a failed library": lambda s: s.counts // [1, 1, 1, 1, 1, 1, 1, 900],
    "one arm far deeper": lambda s: s.counts * np.repeat([1, 40], 4),
    "arms that share no features": lambda s: np.c_[s.counts[:, :4], s.counts[::-1, 4:]],
    "one arm rounded": lambda s: np.c_[s.scaled[:, :4], s.scaled[:, 4:].round()],
    "a duplicate": lambda s: s.counts[:, [0, 1, 2, 3, 4, 5, 6, 6]],
    "three copies": lambda s: s.counts[:, [0, 1, 2, 3, 4, 6, 6, 6]],
    "centred rows": lambda s: s.ratios,
    "centred on the controls": lambda s: s.logs - s.logs[:, :2].mean(axis=1, keepdims=True),
    "close pairs": lambda s: np.c_[s.logs[:, :4], s.blurred(s.logs[:, :4], 0.02)],
}


@pytest.mark.parametrize("names", ["series", "numbered"])
@pytest.mark.parametrize("case", ODD_SAMPLES)
def test_odd_samples_are_samples(case, names, read):
    study = Study(SAMPLES[names])
    assert list(read(text_of(study.each("{}", ODD_SAMPLES[case](study)))).samples) == study.names


@pytest.mark.parametrize("case", ODD_SAMPLES)
def test_odd_samples_with_unrelated_names_are_never_dropped_silently(case, read):
    study = Study(SAMPLES["unrelated"])
    try:
        dataset = read(text_of(study.each("{}", ODD_SAMPLES[case](study))))
    except InputError as error:
        assert "differ too much" in str(error)
    else:
        assert all(name in dataset.samples or name in dataset.warnings[0] for name in study.names)


def test_a_doubtful_column_is_named_and_can_be_asked_for(study, read):
    text = text_of(study.each("{}", study.counts) | {"mock": study.counts[::-1, 0]})
    assert "not for samples: mock" in read(text).warnings[0]
    assert read(text, columns="*").samples[-1] == "mock"
    assert read(text, samples=pd.DataFrame({"x": 1}, [*study.names, "mock"])).samples[-1] == "mock"


@pytest.mark.parametrize("arms", [("SD", "LD"), ("total", "poly"), ("signal", "FC"), ("a", "norm")])
def test_arms_that_are_named_like_quantities(arms, read):
    study = Study([f"{arm}_{i}" for arm in arms for i in range(1, 5)])
    assert list(read(text_of(study.each("{}", study.counts))).samples) == study.names


def test_a_sheet_decides_between_columns_that_look_alike(study, read):
    pools = {f"QC{i}": study.blurred(study.scaled[:, i], 0.3) for i in range(3)}
    text, sheet = (
        text_of(study.each("{}", study.scaled) | pools),
        pd.DataFrame({"x": 1}, study.names),
    )
    assert len(read(text).samples) == 11
    assert list(read(text, samples=sheet[1:]).samples) == study.names


def test_a_sheet_or_a_pattern_picks_the_quantity(study, read):
    text = text_of(EXPORTS["MaxQuant"](study)[0])
    named = read(text, columns="iBAQ *")
    listed = read(text, samples=pd.DataFrame({"x": 1}, [f"iBAQ {name}" for name in study.names]))
    assert list(named.samples) == study.names
    for dataset in (named, listed):
        np.testing.assert_allclose(dataset.values.T, study.intensity / 17)
    with pytest.raises(InputError, match="matches columns='LFQ x"):
        read(text, columns="LFQ x*")


@pytest.mark.parametrize("second", ["B.{}", "other{}x"])
def test_two_readings_are_both_shown(second, study, read):
    text = text_of(study.each("A.{}", study.counts) | study.each(second, study.fpkm / 1e3))
    with pytest.raises(InputError, match="two blocks") as error:
        read(text)
    for line in str(error.value).splitlines()[1:]:
        assert len(read(text, columns=line.split("'")[1]).samples) == 8


def test_statistics_alone_are_refused(study, read):
    with pytest.raises(InputError):
        read(text_of(study.limma(study.logs)))


def test_a_table_of_fold_changes_is_read(study, read):
    assert len(read(text_of(study.each("{}_logFC", study.ratios))).samples) == 8


def test_headings_that_repeat_under_two_labels(study, read):
    pairs = [*study.each("{}", study.scaled).items(), *study.each("{}", study.counts * 1.1).items()]
    labels = "\tNormalised abundance" + "\t" * 8 + "Raw abundance" + "\t" * 7 + "\n"
    dataset = read(labels + text_of(pairs, "Compound"))
    assert list(dataset.samples) == study.names


@pytest.mark.parametrize("transposed", [False, True])
def test_the_values_show_the_orientation(transposed, read):
    study = Study(SAMPLES["unrelated"])
    frame = pd.DataFrame(study.counts, columns=study.names).rename(index="x{}".format)
    assert list(read((frame.T if transposed else frame).to_csv()).samples) == study.names


def test_a_corner_that_heads_the_header(study, read):
    header, *lines = text_of(study.each("{}", study.scaled), "Sample").splitlines(keepends=True)
    with pytest.raises(InputError, match="does not show whether"):
        read("".join([header, *lines]))
    dataset = read("".join([header, "Class" + "\ta\tb" * 4 + "\n", *lines]))
    assert dataset.sheet["Class"].to_dict() == dict(zip(study.names, "ab" * 4, strict=True))


@pytest.mark.parametrize("name", ["d__Bacteria;g__G{}", "Otu{:04}", "V{}"])
def test_numbers_beside_features_in_columns_are_traits(name, study, read):
    frame = pd.DataFrame(study.counts.T, pd.Index(study.names, name="sample"))
    frame = frame.rename(columns=name.format).assign(ph=study.depth + 6, site="gut", days=9)
    dataset = read(frame.to_csv())
    assert (len(dataset.features), list(dataset.sheet)) == (SIZE, ["ph", "site", "days"])


def test_mothur(study, read):
    first = pd.DataFrame({"label": 0.03, "Group": study.names, "numOtus": SIZE})
    frame = first.join(pd.DataFrame(study.counts.T).rename(columns="Otu{:04}".format))
    dataset = read(frame.to_csv(sep="\t", index=False))
    assert (list(dataset.samples), len(dataset.features)) == (study.names, SIZE)


def test_medians_that_lack_the_samples_prefix(study, read):
    medians = {"Group Area: ctl": np.median(study.intensity[:, :4], axis=1)}
    assert len(read(text_of(study.each("Area: {}", study.intensity) | medians)).samples) == 8


def test_rows_of_numbers_above_the_header(study, read):
    above = "\tClass" + "\ta\tb" * 4 + "\n\tInjection order\t" + "\t".join("12345678") + "\n"
    dataset = read(above + text_of({"about": "x"} | study.each("{}", study.scaled), "Compound"))
    assert list(dataset.samples) == study.names and list(dataset.sheet) == [
        "Class",
        "Injection order",
    ]


def test_controls_that_the_table_marks(study, read):
    frame = pd.DataFrame(study.logs.T, pd.Index(study.names, name="SampleId")).add_prefix("seq.")
    text = frame.assign(SampleType=["Sample"] * 6 + ["Buffer", "QC"]).to_csv()
    assert len(read(text).samples) == 6
    assert len(read(text, keep="SampleType=Sample,QC").samples) == 7
