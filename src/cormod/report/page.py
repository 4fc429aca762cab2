"""The report as one self-contained page, and a result's display in a notebook."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader

from cormod.core.record import counted
from cormod.report import figures
from cormod.report.methods import methods
from cormod.report.payload import payload
from cormod.results.data import ResultData

_SCRIPTS = ("draw.js", "save.js", "overview.js", "genes.js")
# These run once for each level.
_LEVEL_SCRIPTS = ("level.js", "search.js", "module.js", "browse.js")


@cache
def _templates() -> Environment:
    loader = PackageLoader(__package__, "assets")
    return Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def page(result: ResultData) -> str:
    """The words are HTML; a script in the page draws the plots from the data beside it."""
    paragraph, references = methods(result)
    headline, *findings = result.findings()
    summary = result.summary
    drawn = [figures.Figures(each) for each in (result.supermodules, result) if each is not None]
    return (
        _templates()
        .get_template("report.html")
        .render(
            summary=summary,
            steps=[*summary["preparation"], *summary["notes"]],
            networks=len(result.selection) > 1 or result.summary["options"]["at"] is not None,
            chosen=result.selection["chosen"].any(),
            headline=headline,
            findings=findings,
            samples=counted(len(result.eigengenes), "cell" if result.single_cells else "sample"),
            levels=[level for level in drawn if level.hubs],
            methods=paragraph,
            references=references,
            figures=figures,
            style=_asset("report.css"),
            script="".join(map(_asset, _SCRIPTS)),
            level_script="".join(map(_asset, _LEVEL_SCRIPTS)),
            data=payload(drawn),
        )
    )


def notebook(result: ResultData) -> str:
    """The findings and the largest modules, without scripts."""
    levels = [each for each in (result.supermodules, result) if each is not None]
    style: dict[str, Any] = {"index": False, "max_rows": 10, "float_format": "{:.3g}".format}
    tables = [
        each.module_summary.rename(columns={"module": each.summary["level"]}).to_html(**style)
        for each in levels
        if each.summary["n_modules"]
    ]
    return (
        _templates()
        .get_template("notebook.html")
        .render(findings=result.findings(), summary=result.summary, tables=tables)
    )
