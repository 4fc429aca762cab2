"""The main figures as files, at a journal's width of one column or two."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from cormod.report import plots
from cormod.report.figures import PALETTE, Figures
from cormod.results.data import ResultData
from cormod.results.describe import FDR

_ONE_COLUMN, _TWO_COLUMNS = 3.4, 7.0  # Inches.
_PANELS = 6
# Text stays text, so that it can be edited; the salt makes the files repeatable.
_STYLE = {"font.size": 7, "axes.linewidth": 0.6, "svg.fonttype": "none", "svg.hashsalt": "cormod"}


def write_figures(result: ResultData, folder: Path) -> None:
    """Those of the supermodules, if there are any, and else those of the modules."""
    broad = result.supermodules
    level = broad if broad is not None and broad.summary["n_modules"] else result
    folder.mkdir()
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.simplefilter("ignore")  # Of letters that only the viewer's fonts have.
        for name, figure in _figures(level):
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None}, dpi=300)


def _figures(result: ResultData) -> Iterator[tuple[str, Figure]]:
    def sized(width: float, height: float) -> Figure:
        return Figure((width, height), layout="constrained")

    numbers = Figures(result)
    tests, count = numbers.traits, len(numbers.hubs)
    ranked = [tests["trait"][at] for at in tests["p"].min(axis=0).argsort()] if tests else []
    by = next((name for name in ranked if name in result.plan.traits), None)
    by = numbers.grouping if result.single_cells else by
    wide = by is not None and len(result.plan.traits[by].levels) > len(PALETTE)
    figure = sized(_TWO_COLUMNS, 3.2) if wide else sized(_ONE_COLUMN, 2.4)
    plots.samples(result, figure.subplots(), by=by)
    yield "samples", figure
    if result.single_cells and count:
        shape = -(-min(count, 2 * _PANELS) // 3), min(count, 3)
        figure = sized(_TWO_COLUMNS * shape[1] / 3, 1.8 * shape[0])
        for module in range(1, min(count, 2 * _PANELS) + 1):
            plots.embedding(result, module, figure.add_subplot(*shape, module))
        yield "embedding", figure
        if by is not None:
            width = min(3.2 + 0.18 * len(result.plan.traits[by].levels), _TWO_COLUMNS)
            figure = sized(width, 1.4 + 0.13 * min(count, 25))
            plots.group_scores(result, figure.subplots(), by=by)
            yield "group_scores", figure
    if count > 1:
        figure = sized(_ONE_COLUMN, 0.5 + 0.125 * min(count, 30))
        plots.dendrogram(result, figure.subplots())
        yield "dendrogram", figure
    if count and result.enrichment is not None and len(dots := numbers.dots(None, 2)):
        across, down = (dots[name].nunique() for name in ("module", "set"))
        figure = sized(min(4 + 0.2 * across, _TWO_COLUMNS), max(0.6 + 0.14 * down, 2.2))
        plots.enrichment_dots(result, figure.subplots())
        yield "enrichment", figure
    if tests:
        width = min(2.9 + 0.45 * len(ranked), _TWO_COLUMNS)
        plots.traits(result, (figure := sized(width, 1.3 + 0.25 * min(count, 25))).subplots())
        yield "traits", figure
        best = tests["p"].min(axis=1).argsort(kind="stable")[:_PANELS]
        if len(best := best[tests["fdr"].min(axis=1)[best] <= FDR]):
            # Legends take the room of a third panel.
            across = min(len(best), 2 if any(map(numbers.is_partial, ranked[:1])) else 3)
            shape = -(-len(best) // across), across
            figure = sized(_TWO_COLUMNS if across > 1 else _ONE_COLUMN, 2.0 * shape[0])
            for place, module in enumerate(np.add(best, 1).tolist(), 1):
                plots.eigengene_trait(result, module, ax=figure.add_subplot(*shape, place))
            if any(tick.get_rotation() for ax in figure.axes for tick in ax.get_xticklabels()):
                figure.set_figheight(2.7 * shape[0])
            yield "eigengenes", figure
