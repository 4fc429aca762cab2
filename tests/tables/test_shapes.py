"""Long tables, a file for each sample, and choosing among samples and features."""

import numpy as np
import pandas as pd
import pytest

from cormod import InputError, find_modules, read_table
from cormod.cli import main


@pytest.fixture
def long(table):
    rows = table.rename_axis(columns="SampleID").stack().rename("NPX").reset_index()
    return rows.sample(frac=1, random_state=0).sort_values("gene", key=lambda g: g.str[1:].map(int))


def same(dataset, table):
    pd.testing.assert_frame_equal(
        dataset.to_frame().T.loc[table.index, table.columns], table, check_dtype=False
    )
    assert dataset.values.size == table.size


def test_a_long_table_with_details_of_both_sides(long, table, read):
    number = long["gene"].str[1:].map(int)
    long = long.assign(LOD=number / 7, arm=long["SampleID"] > "S-3", Count=long["NPX"] * 90 // 1)
    dataset = read(long[["SampleID", "arm", "gene", "LOD", "Count", "NPX"]].to_csv(index=False))
    same(dataset, table)
    assert (list(dataset.sheet), list(dataset.annotations)) == (["arm"], ["LOD"])


def test_a_protein_repeated_for_each_of_its_precursors(long, table, read):
    long = long.rename(columns={"gene": "Protein.Group", "SampleID": "Run", "NPX": "PG.MaxLFQ"})
    rows = pd.concat([long.assign(charge=z, RT=np.arange(72) * z / 9) for z in (2, 3)])
    same(read(rows.to_csv(index=False)), table)
    with pytest.raises(InputError, match="several values of 'RT' for each"):
        read(rows.to_csv(index=False), columns="RT")
    with pytest.raises(InputError, match=r"long table that holds one run or sample \(S-1\)"):
        read(rows[rows["Run"] == "S-1"].to_csv(index=False))


def test_a_melted_table_takes_its_orientation_from_the_sheet(long, table, read):
    text = long.set_axis(["Var1", "Var2", "value"], axis=1).to_csv(index=False)
    same(read(text, samples=pd.DataFrame({"x": 1}, table.columns)), table)


def test_a_long_table_with_two_measures_asks(long, table, read):
    text = long.rename(columns={"NPX": "open"}).assign(close=-long["NPX"]).to_csv(index=False)
    with pytest.raises(InputError, match=r"several columns of values \(open, close\)"):
        read(text)
    same(read(text, columns="close"), -table)


def test_what_a_long_table_omits(long, read):
    assert np.isnan(read(long[1:].to_csv(index=False)).values).sum() == 1
    counts = long.assign(NPX=np.arange(1, 73))[1:]
    assert (read(counts.to_csv(index=False)).values == 0).sum() == 1


def test_repeated_measures_of_many_features_are_not_long(table, read):
    frame = pd.concat([table.T] * 4).set_axis(["a", "b", "c", "d", "e", "f"] * 4)
    frame = frame.rename(columns=lambda name: "abcdefghijkl"[int(name[1:])] + "x")
    text = frame.assign(day=np.arange(4).repeat(6)).to_csv(index_label="subject")
    assert read(text).values.shape == (24, 12)


def star(counts):
    rows = pd.DataFrame({"a": counts + 1, "b": counts // 50, "c": counts})
    return "N_unmapped\t9\t9\t9\n" + rows.to_csv(sep="\t", header=False)


def gdc(counts):
    rows = {"gene_type": "lncRNA", "unstranded": counts, "stranded_first": counts // 2}
    rows |= {"stranded_second": counts // 2, "tpm_unstranded": counts / 3.1}
    rows |= {"fpkm_unstranded": counts / 7.3, "fpkm_uq_unstranded": counts / 6.1}
    header, body = pd.DataFrame(rows).to_csv(sep="\t").split("\n", 1)
    return f"# gene-model: GENCODE v36\n{header}\nN_unmapped\t\t9\t9\t9\t\t\t\n{body}"


ONE_SAMPLE = {
    "{}.htseq.txt": lambda c: c.to_csv(sep="\t", header=False) + "__no_feature\t99\n",
    "{}_ReadsPerGene.out.tab": star,
    "{}.rna_seq.tsv": gdc,
    "{}/quant.sf": lambda c: pd.DataFrame(
        {"Length": 900, "EffectiveLength": 750.5, "TPM": c / 3.3, "NumReads": c}
    ).to_csv(sep="\t", index_label="Name"),
    "{}.csv": lambda c: c.rename(f"/bams/{c.name}.bam").to_csv(),
}


@pytest.fixture
def counts(table):
    return (table.abs() * 100).round().astype(int).rename({"g0": "A1BG"})


def files_of(counts, pattern, folder):
    paths = [folder / pattern.format(name) for name in counts]
    for path, name in zip(paths, counts, strict=True):
        path.parent.mkdir(exist_ok=True)
        path.write_text(ONE_SAMPLE[pattern](counts[name]))
    return paths


@pytest.mark.parametrize("pattern", ONE_SAMPLE)
def test_a_file_for_each_sample(pattern, counts, tmp_path, assert_holds):
    paths = files_of(counts, pattern, tmp_path)
    dataset = read_table(paths, samples=pd.DataFrame({"age": range(6)}, counts.columns))
    assert_holds(dataset, counts)
    assert list(dataset.sheet["age"]) == list(range(6)) and not dataset.warnings
    with pytest.raises(InputError, match=r"the files.* together"):
        read_table(paths[0], features="rows")


def test_the_command_takes_many_files_and_guards_them(counts, tmp_path, capsys):
    paths = list(map(str, files_of(counts, "{}.htseq.txt", tmp_path)))
    assert not main(["run", *paths, "-o", str(tmp_path / "out"), "--no-report"])
    assert len(pd.read_csv(tmp_path / "out" / "sample_checks.tsv", sep="\t")) == 6
    assert main(["run", *paths, "-o", str(tmp_path)])
    assert "holds the input" in capsys.readouterr().err


def test_tables_with_more_samples(table, write):
    first, second = table.iloc[:, :4], table.iloc[:0:-1, 4:]
    paths = [write(part.to_csv(), f"{name}.csv") for part, name in ((first, "a"), (second, "b"))]
    dataset = read_table(paths)
    table.iloc[0, 4:] = np.nan
    same(dataset, table)
    assert list(dataset.sheet["file"]) == list("aaaabb")
    with pytest.raises(InputError, match="other features"):
        read_table([paths[0], write(second.rename(index=str.upper).to_csv())])


def test_keep_and_drop(table, read):
    text = pd.concat([table, table.add_suffix("b") + table.to_numpy()[::-1]], axis=1).to_csv()
    ids = [*table, *table.add_suffix("b")]
    sheet = pd.DataFrame({"organ": ["liver", "lung", "gut"] * 4, "dose": [0] * 6 + [1.5] * 6}, ids)

    def chosen(**options):
        return [ids.index(name) for name in read(text, samples=sheet, **options).samples]

    assert chosen(keep="organ=liver") == [0, 3, 6, 9]
    assert chosen(keep="organ=liver,gut,dose=1.5") == [6, 8, 9, 11]
    assert chosen(keep={"dose": 0}, drop="S-1,S-3") == [1, 3, 4, 5]
    for options, message in [
        ({"keep": "organ=Liver"}, "organ is liver, lung, gut"),
        ({"keep": "tissue=liver"}, "it has organ, dose"),
        ({"keep": "liver"}, "a column and its values"),
        ({"keep": "organ=gut,dose=0"}, "too few samples: 2"),
        ({"drop": ["S-9"]}, "names S-9"),
    ]:
        with pytest.raises(InputError, match=message):
            chosen(**options)


def test_annotations_are_joined_by_id(table, read, write):
    table.index = pd.Index([f"ENSG{i:011}.4" for i in range(12)], name="gene")
    more = write("symbol,ensembl\nB,ENSG00000000001\nA,ENSG00000000000\nB2,ENSG00000000001\n", "a")
    dataset = read(table.to_csv(), annotations=more)
    assert list(dataset.annotations["symbol"]) == ["A", "B"] + [""] * 10
    with pytest.raises(InputError, match="holds the ids of the features"):
        read(table.to_csv(), annotations=pd.DataFrame({"symbol": ["A"]}, ["x"]))


def test_decoys_and_contaminants_keep_their_rows(table, write):
    table = table.rename({"g0": "CON__P02768"}).assign(Reverse=["", "+"] + [""] * 10)
    reasons = find_modules(write(table.to_csv())).modules["reason"]
    assert reasons.str.contains("contaminant").tolist() == [True] * 2 + [False] * 10


@pytest.mark.parametrize(
    ("ids", "analysed"),
    [
        ("k__a k__a|g__b k__a|g__b|s__c k__a|g__b|s__d k__a|g__b|s__d|t__e", [2, 3]),
        ("a a;b a;b;c a;b;d a;e a;e;f", [2, 3, 5]),
        ("PWY1 PWY1|g__a.s__b PWY1|unclassified PWY2 PWY2|g__a.s__b", [0, 3]),
    ],
)
def test_features_are_not_analysed_beside_their_sums(ids, analysed, table, read):
    part = table[: len(ids.split())].set_axis(ids.split())
    reasons = read(part.to_csv(sep="\t", index_label="feature")).left_out
    assert [i for i, reason in enumerate(reasons) if not reason] == analysed
