"""The report as one self-contained page, and a result's display in a notebook."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader

from cormod.core.record import counted
from cormod.report import figures
from cormod.report.methods import methods
from cormod.report.payload import payload
from cormod.results.data import ResultData

_SCRIPTS = ("draw.js", "overview.js", "module.js", "browse.js")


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
    summary, drawn = result.summary, figures.Figures(result)
    return (
        _templates()
        .get_template("report.html")
        .render(
            summary=summary,
            steps=[*summary["preparation"], *summary["notes"]],
            headline=headline,
            findings=findings,
            samples=counted(len(result.eigengenes), "sample"),
            traits=len(drawn.traits.get("trait", ())),
            methods=paragraph,
            references=references,
            figures=figures,
            style=_asset("report.css"),
            script="".join(map(_asset, _SCRIPTS)),
            data=payload(drawn),
        )
    )


def notebook(result: ResultData) -> str:
    """The findings and the largest modules, without scripts."""
    table = result.module_summary.to_html(index=False, max_rows=10, float_format="{:.3g}".format)
    return (
        _templates()
        .get_template("notebook.html")
        .render(findings=result.findings(), summary=result.summary, table=table)
    )
