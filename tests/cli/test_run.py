import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hmean
from support import planted

import cormod
from cormod.cli import COMMANDS, main
from cormod.cli.demo import DATA
from cormod.core.caller import flag
from cormod.jobs.options import RunOptions
from cormod.tables import read_gene_sets


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planted(40, (20, 15), 40, 0.8)[0].T.rename_axis("gene").to_csv("table.tsv", sep="\t")
    return tmp_path / "table.tsv"


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def test_run_says_what_it_found_and_where(table, tmp_path, capsys):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("sample,age\n" + "".join(f"s{i:03d},{i}\n" for i in range(40)))
    assert main(["run", str(table), "-o", "out", "--samples", str(sheet), "--seed", "3"]) == 0
    said = capsys.readouterr()
    assert "40 samples and 75 features" in said.err
    assert (
        said.out.startswith("Found 2 supermodules") and "report.html" in said.out.splitlines()[-1]
    )
    saved = files(tmp_path / "out")
    assert not any(str(tmp_path).encode() in content for content in saved.values())
    summary = json.loads(saved["summary.json"], parse_constant=pytest.fail)
    counts = [summary[key] for key in ("format", "seed", "n_samples", "n_features", "n_modules")]
    assert counts == [2, 3, 40, 75, 2]
    selection = pd.read_csv("out/selection.tsv", sep="\t", dtype={"chosen": str})
    assert summary["value"] is None and set(selection["chosen"]) == {"FALSE"}


def test_no_modules_is_a_quiet_success(table, tmp_path, capsys):
    assert main(["run", "table.tsv", "-o", "out", "--at", "0.99", "--quiet", "--no-report"]) == 0
    assert capsys.readouterr() == ("", "")
    assert "report.html" not in files(tmp_path / "out")
    assert cormod.load("out").summary["n_modules"] == 0


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("", [], ["table.tsv", "empty"]),
        ("gene,a,b,c,d\ng1,1,2,3,4\ng2,1,2\ng3,4,1,2,2\n", [], ["table.tsv", "3"]),
        ("gene,a,b,c,d\ng1,1,2,3,4\ng2,1,oops,3,1\ng3,4,1,2,2\n", [], ["oops"]),
        ("gene,a,b\ng1,1,2\ng2,2,1\ng3,4,1\n", [], ["too few samples"]),
        (None, ["--min-size", "one"], ["--min-size", "'one'"]),
        (None, ["--measure", "person"], ["--measure", "pearson"]),
        (None, ["--select", "ebic"], ["--network glasso"]),
        ("", ["--measure", "mi", "--at", "1.5"], ["from 0 to 1"]),
        ("", ["--measure", "dcor", "--network", "glasso"], ["signed correlations"]),
        ("", ["--measure", "mic", "--sign", "positive"], ["--sign both"]),
        ("", ["--gene-sets", "absent.gmt"], ["absent.gmt"]),
        ("", ["-o", "."], ["table.tsv", "Choose"]),
    ],
)
def test_bad_input_exits_2_with_one_message(table, tmp_path, capsys, text, options, words):
    if text is not None:
        table.write_text(text)
    assert main(["run", "table.tsv", "-o", "out", *options]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert all(word in message for word in words), message
    assert [path.name for path in tmp_path.iterdir()] == ["table.tsv"]


def test_an_interrupted_run_leaves_the_earlier_result(table, tmp_path, monkeypatch):
    main(["run", "table.tsv", "-o", "out", "--at", "0.6"])
    earlier = files(tmp_path / "out")

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(cormod.Result, "to_html", interrupt)  # The last file to be written.
    assert main(["run", "table.tsv", "-o", "out", "--at", "0.8"]) == 130
    assert files(tmp_path / "out") == earlier
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "table.tsv"]


def test_preserve(table, capsys):
    main(["run", "table.tsv", "-o", "out", "--at", "0.6", "--no-report"])
    assert main(["preserve", "out", "table.tsv", "-o", "out"]) == 2
    assert main(["preserve", "out", "table.tsv", "-o", "kept", "--replicates", "20"]) == 0
    assert "has 75 of the 75" in capsys.readouterr().out
    assert (pd.read_csv("kept/preservation.tsv", sep="\t")["z_summary"] > 2).all()


def test_the_demo_finds_regulons(tmp_path):
    assert main(["demo", "-o", str(tmp_path), "--quiet"]) == 0
    result = cormod.load(tmp_path)
    assert result.enrichment.query("fdr < 1e-6")["set"].nunique() >= 15
    assert "gene_name" in result.modules
    # Recovery and relevance (Saelens et al. 2018), among the genes that have a regulon.
    known = {frozenset(genes) for genes in read_gene_sets(DATA / "saureus.gmt").values()}
    known = [genes for genes in known if len(genes) >= 5]
    labels = result.labels[result.labels.index.isin(set().union(*known)) & (result.labels > 0)]
    found = [set(genes) for genes in labels.groupby(labels).groups.values() if len(genes) >= 5]
    jaccard = np.array([[len(k & f) / len(k | f) for f in found] for k in known])
    assert hmean([jaccard.max(axis=0).mean(), jaccard.max(axis=1).mean()]) > 0.37


def test_run_has_a_flag_for_every_option(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["run", "--help"])
    text = capsys.readouterr().out
    assert all(flag(name) in text for name in RunOptions.__annotations__)


def imports_of(*words):
    command = [sys.executable, "-X", "importtime", "-m", "cormod", *words]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip() for line in log.splitlines()}


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)])
def test_help_imports_nothing_heavy(command):
    assert imports_of(*command, "--help").isdisjoint({"numpy", "pandas", "numba"})


def test_only_the_figures_need_a_plotting_library(table):
    heavy, run = {"matplotlib", "sklearn", "anndata"}, ("run", "table.tsv", "-o", "out")
    assert imports_of(*run, "--at", "0.6") & heavy == {"matplotlib"}
    assert imports_of(*run, "--at", "0.6", "--no-report").isdisjoint(heavy)
