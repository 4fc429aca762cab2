"""Plots of the samples, and of the choice of a network."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes

from cormod.prepare.scores import evenly
from cormod.report.figures import GREY, PALETTE, Figures
from cormod.report.plots.common import axes_for, dot_style, folded, literal, short
from cormod.results.data import ResultData


def samples(result: ResultData, ax: Axes | None = None, *, by: str | None = None) -> Axes:
    """The samples on their first two principal components, with outliers and duplicates named.

    Parameters
    ----------
    result : Result
        What `find_modules` or `load` returned.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.
    by : str, optional
        A column of the sample sheet to colour them by.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.samples(result, by="weight")
    """
    ax, checks = axes_for(ax), result.sample_checks
    some = evenly(len(checks), 20_000)
    x, y, dots = (
        checks["pc1"].to_numpy()[some],
        checks["pc2"].to_numpy()[some],
        dot_style(len(some)),
    )
    if by is None:
        ax.scatter(x, y, c=PALETTE[0], **dots)
    else:
        result.trait(by)
        values, levels = Figures(result).column(by)
        unknown = np.isnan(values := values[some])
        ax.scatter(x[unknown], y[unknown], c="none", edgecolors=GREY, **dots).set_linewidth(0.6)
        for code, level in enumerate(folded(levels, 20, 3 if len(levels) <= 6 else 2)):
            turn, colour = divmod(code, len(PALETTE))
            own, mark = values == code, "os^D"[(code + turn) % 4]
            ax.scatter(x[own], y[own], c=PALETTE[colour], marker=mark, label=level, **dots)
        (title,) = literal([short(by, 30)])
        if not levels:
            ax.figure.colorbar(ax.scatter(x, y, c=values, **dots), ax=ax, label=title)
        elif len(levels) <= 4 * len(PALETTE):  # So many have a look of their own.
            ax.legend(
                title=title,
                frameon=False,
                loc="center left",
                bbox_to_anchor=(1, 0.5),
                ncols=-(-len(levels) // len(PALETTE)),
                handletextpad=0,
                markerscale=(18 / dots["s"]) ** 0.5,
                columnspacing=0.5,
            )
    named = checks[checks["outlier"] | (checks["duplicate_of"] != "")].nlargest(10, "outlier_score")
    for name, *place in zip(literal(named["sample"]), named["pc1"], named["pc2"], strict=True):
        ax.annotate(name, (place[0], place[1]), (4, 4), textcoords="offset points", size="small")
    # The components are scaled so that their mean square is their share of the variance.
    shares = np.mean(checks[["pc1", "pc2"]].to_numpy() ** 2, axis=0)
    first, second = (f"{share:.{int(share < 0.02)}%}" for share in shares)
    ax.set(xlabel=f"PC1 ({first})", ylabel=f"PC2 ({second})")
    return ax


def selection(result: ResultData, ax: Axes | None = None, *, score: bool = False) -> Axes:
    """The selector's curve against its null (dashed); with `score`, or no null, its score.

    Parameters
    ----------
    result : Result
        What `find_modules` or `load` returned.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.
    score : bool, default False
        Show the score, even where there is a null.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.selection(result)
    """
    ax, panel = axes_for(ax), Figures(result).selection()[-1 if score else 0]
    for curve, colour in zip(panel["curves"], cycle(PALETTE)):
        x, y = curve["x"], curve["y"]
        ax.plot(x, y, ".-", color=colour, label=curve["name"])
        if curve["null"] is None:
            ax.fill_between(x, y - curve["se"], y + curve["se"], color=colour, alpha=0.2, lw=0)
        else:
            ax.plot(x, curve["null"], ".--", color=colour, alpha=0.7)
    if any(curve["null"] is not None for curve in panel["curves"]):
        ax.plot([], [], "--", color=GREY, label="null")
    if len(panel["chosen"]):
        ax.plot(*panel["chosen"].T, "ko", markersize=11, fillstyle="none", label="chosen")
    ax.set(xlabel=panel["x_label"], ylabel=panel["y_label"])
    ax.set_xscale("log" if panel["log"] else "linear")
    if panel["curves"]:
        ax.legend(frameon=False, fontsize="small")
    return ax
