"""The examples in the docs that need no download."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    text = (DOCS / page).read_text("utf-8")
    return "".join(re.findall(f"```{language}\n(.*?)```", text, re.DOTALL))


def test_the_python_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {}
    exec(examples("python.md", "python"), names)
    assert names["result"].module_summary["size"].tolist() == [40, 30, 20]
    assert names["eigengenes"].shape == (60, 3)
    assert (tmp_path / "module1.pdf").exists()


@pytest.mark.skipif(shutil.which("Rscript") is None, reason="R is not installed")
def test_the_recipe_for_r(tmp_path):
    before = """
    set.seed(1)
    datExpr <- matrix(rnorm(1200), 100)[, rep(1:12, 31:20)]
    datExpr <- cbind(datExpr, matrix(0, 100, 194)) + rnorm(50000, sd = 0.5)
    dimnames(datExpr) <- list(paste0("mouse", 1:100), sprintf("%05d", 500:1))
    colnames(datExpr)[1:3] <- c("-Dox1", "'+x", "NA")
    rownames(datExpr)[1] <- "+Dox"
    """
    after = """
    stopifnot(identical(names(moduleLabels), colnames(datExpr)))
    stopifnot(identical(rownames(MEs), rownames(datExpr)))
    stopifnot(moduleLabels[1:306] == rep(1:12, 31:20), cor(MEs$ME1, datExpr[, 1]) > 0.7)
    stopifnot(is.logical(read("sample_checks.tsv")$outlier))
    if (requireNamespace("WGCNA", quietly = TRUE)) {
        kME <- WGCNA::signedKME(datExpr, MEs, corFnc = "stats::cor")
        stopifnot(identical(names(kME), paste0("kME", 1:12)))
        own <- as.matrix(kME)[cbind(1:306, moduleLabels[1:306])]
        stopifnot(abs(own - modules$membership[1:306]) < 1e-4)
    }
    """
    (tmp_path / "recipe.R").write_text(before + examples("from-wgcna.md", "r") + after)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(
        ["Rscript", "recipe.R"], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True
    )
