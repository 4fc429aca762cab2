"""Plots of many modules side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from cormod.analysis.titles import term_of
from cormod.analysis.traits import effect_symbol
from cormod.report.figures import GREY, PALETTE, Figures
from cormod.report.plots.common import (
    axes_for,
    literal,
    nothing,
    probability,
    rows_of,
    short,
    signed,
    trait_name,
    untested,
)
from cormod.results.data import ResultData
from cormod.results.describe import FDR, PREFIXES
from cormod.results.preservation import STRONG, WEAK, Preservation

_TRAITS, _LEAVES, _DOT = 10, 30, 9


def traits(
    result: ResultData,
    ax: Axes | None = None,
    *,
    modules: Sequence[int | str] | None = None,
    traits: Sequence[str] | None = None,
) -> Axes:
    """The module-trait heat map, with each effect and its p-value; bold at an FDR of 5%.

    Parameters
    ----------
    result : Result
        What `find_modules` or `load` returned.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.
    modules : list of int or str, optional
        Which to show, in this order; by default, the 25 with the smallest p-values.
    traits : list of str, optional
        Likewise; by default, the 10 with the smallest.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.traits(result, modules=[2, 1])
    """
    figures = Figures(result)
    if not figures.traits:
        return untested(axes_for(ax), figures)
    wanted = [] if traits is None else np.atleast_1d(traits).tolist()
    chosen = [figures.traits["trait"].index(trait_name(figures, 1, name)) for name in wanted]
    rows, columns = figures.heat_map(_TRAITS, np.array(chosen) if chosen else None).values()
    rows = rows if modules is None else rows_of(result, modules)
    ax = axes_for(ax, 4 + 0.6 * len(columns), 1.6 + 0.36 * len(rows))
    effect, p, fdr = (figures.traits[key][np.ix_(rows, columns)] for key in ("effect", "p", "fdr"))
    sided = np.array([effect_symbol(figures.traits["test"][column]) == "r" for column in columns])
    images = [
        ax.imshow(values, cmap=colours, vmin=low, vmax=1, aspect="auto")
        for values, colours, low in (
            (effect, "RdBu_r", -1),
            (np.where(sided, np.nan, effect), "Purples", 0),
        )
    ]
    partial = "partial " * all(figures.is_partial(figures.traits["trait"][c]) for c in columns)
    scales = [(f"{partial}r", sided.any()), (f"{partial}eta, for several levels", not sided.all())]
    for place, (image, (label, used)) in enumerate(zip(images, scales, strict=True)):
        if used:
            room = ax.inset_axes((1.03, 0.55 - 0.5 * place, 0.2 / (len(columns) + 1), 0.4))
            ax.figure.colorbar(image, cax=room, label=label, ticks=[-1, -0.5, 0, 0.5, 1])
    for (row, column), value in np.ndenumerate(effect):
        ax.text(
            column,
            row,
            f"{value:.2f}\n({probability(p[row, column])})",
            ha="center",
            va="center",
            size="small",
            color="white" if abs(value) > 0.6 else "black",
            weight="bold" if fdr[row, column] <= FDR else "normal",
            linespacing=0.95,
            in_layout=False,
            parse_math=False,
        )
    names = literal(figures.trait_label(column) for column in columns)
    ax.set_xticks(range(len(columns)), names, rotation=40, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(rows)), literal(short(figures.title(row + 1), 36) for row in rows))
    key, whole = "effect (p); bold at an FDR of 5%", figures.traits["p"].shape
    if effect.shape != whole:
        key += f"\n{len(rows)} of {whole[0]} {result.summary['level']}s, "
        key += f"{len(columns)} of {whole[1]} traits"
    ax.set_title(key, size="small")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def dendrogram(
    result: ResultData, ax: Axes | None = None, *, modules: Sequence[int | str] | None = None
) -> Axes:
    """The eigengenes, joined by average linkage of their correlations.

    Parameters
    ----------
    result : Result
        What `find_modules` or `load` returned.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.
    modules : list of int or str, optional
        Which to show; by default, the 30 largest.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.dendrogram(result)
    """
    figures = Figures(result)
    if not figures.hubs:
        return nothing(axes_for(ax), "No modules")
    rows = (
        np.arange(min(len(figures.hubs), _LEAVES)) if modules is None else rows_of(result, modules)
    )
    ax, (leaves, branches) = axes_for(ax, 6, 1 + 0.2 * len(rows)), figures.tree(rows)
    ax.plot(*branches, color="#333333", lw=0.8)
    ax.set_yticks(range(len(rows)), literal(short(figures.title(row + 1), 34) for row in leaves))
    ax.set(xlabel="correlation", ylim=(len(rows) - 0.5, -0.5))
    ax.set_xlim(right=1)
    ax.yaxis.tick_right()
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    return ax


def enrichment_dots(
    result: ResultData,
    ax: Axes | None = None,
    *,
    modules: Sequence[int | str] | None = None,
    sets: int = 2,
) -> Axes:
    """Modules against their clearest gene sets: a dot for each pair at an FDR of 5%.

    Parameters
    ----------
    result : Result
        What `find_modules` or `load` returned.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.
    modules : list of int or str, optional
        Which to show, in this order; by default, the 15 largest that have a name.
    sets : int, default 2
        How many each module brings.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.enrichment_dots(result)
    """
    figures = Figures(result)
    if not figures.hubs or result.enrichment is None:
        return nothing(axes_for(ax), "No gene sets" if figures.hubs else "No modules")
    dots = figures.dots(None if modules is None else rows_of(result, modules), sets)
    if dots.empty:
        return nothing(axes_for(ax), "No gene set is enriched")
    across, down = dots["module"].cat.categories, dots["set"].cat.categories
    ax = axes_for(ax, 5 + 0.3 * len(across), 1.5 + 0.2 * len(down))
    points = ax.scatter(
        dots["module"].cat.codes,
        dots["set"].cat.codes,
        _DOT * dots["overlap"] ** 0.5,
        -np.log10(dots["fdr"].clip(1e-30)),
        cmap="viridis_r",
        vmin=0,
    )
    ax.figure.colorbar(
        points, cax=ax.inset_axes((1.04, 0.55, 0.035, 0.4)), label="−log10 FDR, up to 30"
    )
    keys = [ax.scatter([], [], _DOT * size**0.5, GREY, label=size) for size in (5, 20, 80)]
    ax.legend(handles=keys, title="genes", frameon=False, loc="lower left", bbox_to_anchor=(1, 0))
    ax.set_xticks(
        range(len(across)), [f"{result.prefix}{module}" for module in across], rotation=90
    )
    ax.set_yticks(range(len(down)), literal(short(term_of(name), 48) for name in down))
    ax.set(xlim=(-0.7, len(across) - 0.3), ylim=(len(down) - 0.3, -0.7), axisbelow=True)
    ax.grid(color="#eeeeee", lw=0.5)
    return ax


def module_map(result: ResultData, ax: Axes | None = None, *, trait: str | None = None) -> Axes:
    """Modules as discs, close where their eigengenes agree; coloured by a trait, if named.

    Parameters
    ----------
    result : Result
        What `find_modules` or `load` returned.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.
    trait : str, optional
        A tested column of the sample sheet.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.module_map(result)
    """
    ax, figures = axes_for(ax, 9, 5.5), Figures(result)
    if not figures.hubs:
        return nothing(ax, "No modules")
    discs = figures.module_map()
    x, y, radius = discs["x"], discs["y"], discs["radius"]
    colours: Any = [PALETTE[(n - 1) % len(PALETTE)] if n else GREY for n in discs["family"]]
    if trait is not None:
        if trait_name(figures, 1, trait) is None:
            return untested(ax, figures)
        effect = figures.traits["effect"][: len(x), figures.traits["trait"].index(trait)]
        scale = ax.scatter(x, y, 0, effect, cmap="RdBu_r", vmin=-1, vmax=1)
        ax.figure.colorbar(scale, ax=ax, shrink=0.5, label=literal([trait])[0])
        colours = scale.to_rgba(effect)
    for *ends, colour in zip(
        discs["source"], discs["target"], signed(discs["correlation"]), strict=True
    ):
        ax.plot(x[ends], y[ends], color=colour, lw=0.8, alpha=0.4, zorder=0)
    for row, colour in enumerate(colours):
        ax.add_patch(Circle((x[row], y[row]), radius[row], fc=colour, ec="#444", lw=0.4))
        if radius[row] > 0.06:
            ax.text(x[row], y[row], str(row + 1), ha="center", va="center", fontsize="x-small")
    ax.set_aspect("equal")
    ax.autoscale_view()
    ax.set_axis_off()
    return ax


def preservation(preserved: Preservation, ax: Axes | None = None) -> Axes:
    """Zsummary against module size, with the customary lines at 2 and 10.

    Parameters
    ----------
    preserved : Preservation
        What `preserve` returned.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.preservation(cormod.preserve(result, table, replicates=10))
    """
    ax, table = axes_for(ax), preserved.table.dropna(subset="z_summary")
    ax.scatter(table["shared"], table["z_summary"], 18, PALETTE[0])
    for module, x, y in table[["module", "shared", "z_summary"]].head(10).itertuples(index=False):
        name = f"{PREFIXES[preserved.summary['level']]}{module}"
        ax.annotate(name, (x, y), (4, 2), textcoords="offset points", fontsize="small")
    for level in (WEAK, STRONG):
        ax.axhline(level, color=GREY, linestyle="--")
    ax.set(xscale="log", xlabel="features shared with the second table", ylabel="Zsummary")
    return ax
