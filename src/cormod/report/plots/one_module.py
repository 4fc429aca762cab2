"""Plots of one module."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from cormod.prepare.scores import evenly
from cormod.report.figures import GREY, NEGATIVE, PALETTE, POSITIVE, Figures
from cormod.report.plots.common import (
    axes_for,
    dot_style,
    folded,
    literal,
    nothing,
    number_of,
    probability,
    short,
    signed,
    trait_name,
    untested,
)
from cormod.results.data import ResultData
from cormod.results.describe import FDR


def profile(
    result: ResultData, module: int | str = 1, ax: Axes | None = None, *, trait: str | None = None
) -> Axes:
    """A module's eigengene and hubs over the samples, under bars for their conditions.

    Parameters
    ----------
    result : Result
        What `find_modules` or `load` returned.
    module : int or str, default 1
        Such as 46 or "M46".
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.
    trait : str, optional
        What orders the samples; by default, the trait that the module tracks, if any.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.profile(result, "M2")
    """
    ax, figures = axes_for(ax, 8, 3.5), Figures(result)
    if not (module := number_of(result, module)):
        return nothing(ax, "No modules")
    if result.single_cells:
        return nothing(ax, "For single cells, see plots.embedding")
    name = trait_name(figures, module, trait)
    tracked = name is not None and (trait or figures.traits["fdr"][module - 1].min() <= FDR)
    columns = figures.conditions(name) if name and tracked else {}
    scores = figures.scores(module)
    order = np.lexsort((scores, *(values for values, _ in reversed(columns.values()))))
    order = np.arange(len(scores)) if result.summary["options"]["time_series"] else order
    values = np.vstack([scores[order], figures.profile(module, order)])
    image = ax.imshow(values, cmap="RdBu_r", vmin=-3, vmax=3, aspect="auto", interpolation="none")
    ax.figure.colorbar(image, ax=ax, label="standard deviations")
    ax.axhline(0.5, color="white", lw=3)
    for row, (codes, levels) in enumerate(columns.values(), -len(columns)):
        _condition_bar(ax, row - 0.2, codes[order], levels)
    names = [*columns, "eigengene", *figures.names[figures.hubs[module - 1][: len(values) - 1]]]
    ax.set_yticks(
        range(-len(columns), len(values)), literal(short(n, 24) for n in names), size="small"
    )
    ax.set(xlabel="samples", xticks=[], xlim=(-0.5, len(order) - 0.5))
    ax.set_ylim(len(values) - 0.5, -len(columns) - 0.7)
    ax.set_title(literal([figures.title(module)])[0], size="medium")
    return ax


def _condition_bar(ax: Axes, row: float, codes: Any, levels: Sequence[str]) -> None:
    """A colour for each level, with its name where there is room; shades of grey for a number."""
    extent = (-0.5, len(codes) - 0.5, row + 0.45, row - 0.45)
    colours: Any = {"cmap": "Greys"}
    if levels:
        colours = {
            "cmap": ListedColormap(np.resize(PALETTE, len(levels))),
            "vmin": -0.5,
            "vmax": len(levels) - 0.5,
            "alpha": 0.5,
        }
    ax.imshow(codes[None], extent=extent, aspect="auto", interpolation="none", **colours)
    for code, run in groupby(range(len(codes)), codes.__getitem__) if levels else ():
        places = list(run)
        if code == code and (room := 70 * len(places) // len(codes)) >= min(
            len(levels[int(code)]), 4
        ):
            text = literal([short(levels[int(code)], room)])[0]
            ax.text(float(np.mean(places)), row, text, ha="center", va="center", size="x-small")


def network(result: ResultData, module: int | str = 1, ax: Axes | None = None) -> Axes:
    """A module's hubs, each with its three strongest correlations to the others; blue is negative.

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
    >>> ax = cormod.plots.network(result, "M2")
    """
    ax, figures = axes_for(ax, 5.5, 5.5), Figures(result)
    if not (module := number_of(result, module)):
        return nothing(ax, "No modules")
    edges = figures.network(module)
    rows = figures.hubs[module - 1][: len(edges["ring"])]
    points = np.exp(2j * np.pi * np.argsort(edges["ring"]) / len(rows))
    steps = np.linspace(0, 1, 20)
    for start, end, colour in zip(
        points[edges["source"]], points[edges["target"]], signed(edges["correlation"]), strict=True
    ):
        chord = (1 - steps) * (1 - 0.4 * steps) * start + steps * (0.6 + 0.4 * steps) * end
        ax.plot(chord.real, chord.imag, color=colour, alpha=0.4, lw=1)
    membership = figures.membership[rows]
    ax.scatter(points.real, points.imag, 120 * membership**2, signed(membership), zorder=3)
    for name, point in zip(literal(figures.names[rows]), points * 1.1, strict=True):
        left = point.real < 0
        style: Any = {"ha": "right" if left else "left", "va": "center", "rotation_mode": "anchor"}
        angle = np.angle(point, deg=True) + 180 * left
        ax.text(point.real, point.imag, name, rotation=angle, fontsize="small", **style)
    ax.set(xlim=(-1.7, 1.7), ylim=(-1.7, 1.7), aspect="equal")
    ax.set_axis_off()
    return ax


def eigengene_trait(
    result: ResultData, module: int | str = 1, trait: str | None = None, ax: Axes | None = None
) -> Axes:
    """A module's eigengene against a trait: by default, the one that it tracks best.

    An interaction or a time course is drawn by arm, and a survival time as Kaplan–Meier curves.

    Parameters
    ----------
    result : Result
        What `find_modules` or `load` returned.
    module : int or str, default 1
        Such as 46 or "M46".
    trait : str, optional
        A tested column of the sample sheet.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.eigengene_trait(result, "M2", "weight")
    """
    ax, figures = axes_for(ax), Figures(result)
    module = number_of(result, module)
    if (name := trait_name(figures, module, trait)) is None:
        return untested(ax, figures)
    view, about = figures.trait_values(name), f"{result.prefix}{module} eigengene"
    test = figures.test_text(module, name)
    test = test if name == view["label"] else f"{short(name, 30)}\n{test}"
    heading = f"{short(figures.title(module), 36)}\n{test}"
    ax.set_title(literal([heading])[0], size="medium")
    ax.set_xlabel(literal([view["label"]])[0])
    if curves := figures.survival(module, name):
        for curve, colour in zip(curves, (NEGATIVE, POSITIVE), strict=True):
            ax.step(curve["x"], curve["y"], where="post", color=colour, label=curve["name"])
            ax.plot(curve["x"][curve["censored"]], curve["y"][curve["censored"]], "|", color=colour)
        ax.set(ylabel="share without the event", ylim=(0, 1.03))
        ax.legend(title=about, frameon=False, fontsize="small", title_fontsize="small")
        return ax
    x, levels, names = view["places"], view["levels"], folded(view["series_names"], 20)
    if levels:
        # Upright where each word has room, and else turned.
        width = 33 // len(levels)
        turned = len(levels) > 5 or max(map(len, " ".join(levels).split()), default=0) > width
        ticks = folded(levels, 22, 2) if turned else folded(levels, width, 4)
        size = "small" if max(map(len, levels)) > width else "medium"
        ax.set_xticks(range(len(levels)), ticks, rotation=90 * turned, size=size)
        ax.set_xlim(-0.5, len(levels) - 0.5)
    colours = np.resize(PALETTE, len(names))
    some = evenly(len(x), 5000)
    own = colours[view["series"][some]].tolist()
    ax.scatter(x[some], figures.scores(module)[some], c=own, alpha=0.7, **dot_style(len(some)))
    for means, colour, label in zip(figures.group_means(view), colours, names, strict=False):
        ax.plot(
            means["x"],
            means["y"][module - 1],
            "_-" if label or not levels else "_",
            color=colour,
            ms=16,
            label=label,
        )
    if len(names) > 1 and view["grouped"]:
        ax.legend(
            title=literal([view["series_label"]])[0],
            frameon=False,
            fontsize="small",
            title_fontsize="small",
            loc="center left",
            bbox_to_anchor=(1, 0.5),
            handlelength=1,
            markerscale=0.3,
        )
    ax.set_ylabel(f"{about} (SD)")
    return ax


def membership_trait(
    result: ResultData, module: int | str = 1, trait: str | None = None, ax: Axes | None = None
) -> Axes:
    """Each member's membership against the strength of its own association with a trait.

    Parameters
    ----------
    result : Result
        What `find_modules` or `load` returned.
    module : int or str, default 1
        Such as 46 or "M46".
    trait : str, optional
        A tested column of the sample sheet.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.membership_trait(result, "M2", "weight")
    """
    ax, figures = axes_for(ax), Figures(result)
    module = number_of(result, module)
    if (name := trait_name(figures, module, trait)) is None:
        return untested(ax, figures)
    rows = figures.hubs[module - 1]
    membership = figures.membership[rows]
    effect = result.feature_associations(name).to_numpy()[figures.profile_rows[rows]]
    ax.scatter(np.abs(membership), np.abs(effect), 18, signed(membership), alpha=0.7, lw=0)
    if len(rows) > 2 and np.ptp(membership) and np.ptp(effect):
        from scipy.stats import pearsonr

        r, p = pearsonr(np.abs(membership), np.abs(effect))
        ax.set_title(f"r = {r:.2f}, p = {probability(p)}", size="medium")
    ax.set(
        xlabel=f"|membership| in {result.prefix}{module}",
        ylabel=f"|effect| of {literal([name])[0]}",
    )
    return ax


def enrichment(result: ResultData, module: int | str = 1, ax: Axes | None = None) -> Axes:
    """A module's most enriched gene sets; the line marks an FDR of 5%.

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
    >>> ax = cormod.plots.enrichment(result, "M2")
    """
    ax, table = axes_for(ax, 7), result.enrichment
    if not (module := number_of(result, module)) or table is None:
        return nothing(ax, "No gene sets" if table is None else "No modules")
    best = table[table["module"] == module].drop_duplicates("set").head(10)
    names = best["set"].where(best["sign"] == "both", best["set"] + " (" + best["sign"] + ")")
    ax.barh(range(len(best)), -np.log10(best["fdr"].clip(1e-300)), color=PALETTE[0])
    ax.axvline(-np.log10(FDR), color=GREY, linestyle="--")
    ax.set_yticks(range(len(best)), folded(names, 44, 2), size="small")
    ax.invert_yaxis()
    ax.set_xlabel("−log10 FDR")
    return ax
