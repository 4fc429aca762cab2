"""Plots that suit single cells, of which there are too many for a column each."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from cormod.core.errors import InputError
from cormod.prepare.scores import evenly
from cormod.report.figures import HEAT_MODULES, Figures
from cormod.report.plots.common import (
    axes_for,
    dot_style,
    folded,
    literal,
    nothing,
    number_of,
    rows_of,
    short,
    untested,
)
from cormod.results.data import ResultData

_MOST_CELLS, _LIMIT = 20_000, 3


def embedding(result: ResultData, module: int | str = 1, ax: Axes | None = None) -> Axes:
    """A module's score on the input's UMAP or the like, or else on two principal components.

    Parameters
    ----------
    result : Result
        What `find_modules` or `load` returned.
    module : int or str, default 1
        Such as 46 or "M46".
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.embedding(result, "M2")
    """
    ax, figures = axes_for(ax, 5, 4), Figures(result)
    if not (module := number_of(result, module)):
        return nothing(ax, "No modules")
    scores = figures.scores(module)
    rows = evenly(len(scores), _MOST_CELLS)
    rows = rows[np.argsort(np.abs(scores[rows]))]  # So that a rare type lies on top.
    x, y = (result.sample_checks[name].to_numpy()[rows] for name in figures.places)
    points = ax.scatter(x, y, c=scores[rows], cmap="coolwarm", **dot_style(len(rows)))
    points.set_clim(-_LIMIT, _LIMIT)
    ax.figure.colorbar(points, ax=ax, shrink=0.6, label="score (SD)", ticks=[-_LIMIT, 0, _LIMIT])
    ax.set(xticks=[], yticks=[], xlabel=figures.places[0], ylabel=figures.places[1])
    ax.set_title(literal([short(figures.title(module), 34)])[0], size="medium")
    return ax


def group_scores(
    result: ResultData,
    ax: Axes | None = None,
    *,
    by: str | None = None,
    modules: Sequence[int | str] | None = None,
) -> Axes:
    """The modules' mean scores in each level of a column, such as each cell type.

    Parameters
    ----------
    result : Result
        What `find_modules` or `load` returned.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.
    by : str, optional
        A column of the sample sheet; by default, the one whose levels differ most.
    modules : list of int or str, optional
        Which to show, in this order; by default, the 25 that differ most.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.group_scores(result)
    """
    figures = Figures(result)
    if by is not None:
        result.trait(by)
    if not figures.hubs or (by := by or figures.grouping) is None:
        return untested(axes_for(ax), figures)
    if not (levels := figures.column(by)[1]):
        raise InputError(f"{by!r} holds numbers. Name a column of groups.")
    rows, means = figures.level_means(by, HEAT_MODULES)
    rows = rows if modules is None else rows_of(result, modules)
    ax = axes_for(ax, 4.5 + 0.25 * len(levels), 2 + 0.2 * len(rows))
    image = ax.imshow(means[rows], cmap="RdBu_r", vmin=-_LIMIT, vmax=_LIMIT, aspect="auto")
    ax.figure.colorbar(image, ax=ax, shrink=0.5, label="mean score (SD)", extend="both")
    ax.set_xticks(range(len(levels)), folded(levels, 24, 2), rotation=90)
    ax.set_yticks(range(len(rows)), literal(short(figures.title(row + 1), 36) for row in rows))
    ax.set_xlabel(literal([by])[0])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax
