"""The report's plots in Matplotlib. Each takes a result and an `ax`, and returns the axes."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from cormod.analysis.traits import effect_symbol
from cormod.core.errors import InputError
from cormod.report.figures import GREY, NEGATIVE, PALETTE, POSITIVE, Figures
from cormod.results.data import ResultData
from cormod.results.describe import FDR, PREFIXES
from cormod.results.preservation import STRONG, WEAK, Preservation

__all__ = [
    "eigengene_trait",
    "enrichment",
    "membership_trait",
    "module_map",
    "network",
    "preservation",
    "profile",
    "samples",
    "selection",
    "traits",
]


def _axes(ax: Axes | None, width: float = 6, height: float = 4) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _nothing(ax: Axes, why: str) -> Axes:
    ax.text(0.5, 0.5, why, ha="center", va="center", color=GREY, transform=ax.transAxes)
    ax.set_axis_off()
    return ax


def _literal(texts: Iterable[Any]) -> list[str]:
    """Users' text, which Matplotlib would read as mathematics between dollar signs."""
    return [str(text).replace("$", r"\$") for text in texts]


def _signed(values: Any) -> Any:
    return np.where(np.asarray(values) < 0, NEGATIVE, POSITIVE).tolist()


def _number(result: ResultData, module: int | str) -> int:
    """0 for a result without modules, whose plots say so; a wrong module is refused."""
    return result.summary["n_modules"] and result.number(module)


def _untested(ax: Axes, figures: Figures) -> Axes:
    return _nothing(ax, "No traits" if figures.hubs else "No modules")


def _trait_name(figures: Figures, module: int, trait: str | None) -> str | None:
    """The trait asked for, or else the one that a module tracks best; None if none was tested."""
    if not figures.traits:
        return None
    tested = figures.traits["trait"]
    if trait is not None and trait not in tested:
        raise InputError(f"{trait!r} is not among the tested traits: {', '.join(tested)}.")
    return tested[figures.traits["p"][module - 1].argmin()] if trait is None else trait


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
    ax, panel = _axes(ax), Figures(result).selection()[-1 if score else 0]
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


def samples(result: ResultData, ax: Axes | None = None) -> Axes:
    """The samples on their first two principal components, with outliers and duplicates named.

    Parameters
    ----------
    result : Result
        What `find_modules` or `load` returned.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.samples(result)
    """
    ax, checks = _axes(ax), result.sample_checks
    flagged = checks["outlier"] | (checks["duplicate_of"] != "")
    ax.scatter(checks["pc1"], checks["pc2"], 18, np.where(flagged, POSITIVE, PALETTE[0]).tolist())
    named = checks[flagged].nlargest(10, "outlier_score")
    for name, x, y in zip(_literal(named["sample"]), named["pc1"], named["pc2"], strict=True):
        ax.annotate(name, (x, y), (4, 4), textcoords="offset points", fontsize="small")
    ax.set(xlabel="PC1", ylabel="PC2")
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
    ax, figures = _axes(ax, 9, 5.5), Figures(result)
    if not figures.hubs:
        return _nothing(ax, "No modules")
    discs = figures.module_map()
    x, y, radius = discs["x"], discs["y"], discs["radius"]
    colours: Any = [PALETTE[(n - 1) % len(PALETTE)] if n else GREY for n in discs["family"]]
    if trait is not None:
        if _trait_name(figures, 1, trait) is None:
            return _untested(ax, figures)
        effect = figures.traits["effect"][: len(x), figures.traits["trait"].index(trait)]
        scale = ax.scatter(x, y, 0, effect, cmap="RdBu_r", vmin=-1, vmax=1)
        ax.figure.colorbar(scale, ax=ax, shrink=0.5, label=_literal([trait])[0])
        colours = scale.to_rgba(effect)
    for *ends, colour in zip(
        discs["source"], discs["target"], _signed(discs["correlation"]), strict=True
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


def traits(result: ResultData, ax: Axes | None = None) -> Axes:
    """The module-trait heat map, of the clearest modules; dots mark an FDR of at most 5%.

    Parameters
    ----------
    result : Result
        What `find_modules` or `load` returned.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = cormod.plots.traits(result)
    """
    ax, figures = _axes(ax, 9, 6.5), Figures(result)
    if not figures.traits:
        return _untested(ax, figures)
    rows, columns = figures.heat_map().values()
    effect, fdr = (figures.traits[name][np.ix_(rows, columns)] for name in ("effect", "fdr"))
    image = ax.imshow(effect, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto")
    ax.figure.colorbar(image, ax=ax, shrink=0.6, label="r (purple: eta, for several levels)")
    signed = [effect_symbol(figures.traits["test"][column]) == "r" for column in columns]
    ax.imshow(np.where(signed, np.nan, effect), cmap="Purples", vmin=0, vmax=1, aspect="auto")
    ax.plot(*np.nonzero(fdr <= FDR)[::-1], "k.", markersize=3)
    names = _literal(figures.traits["trait"][column] for column in columns)
    ax.set_xticks(range(len(columns)), names, rotation=55, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(rows)), [f"{result.prefix}{row + 1}" for row in rows])
    ax.tick_params(labelsize="small")
    return ax


def profile(result: ResultData, module: int | str = 1, ax: Axes | None = None) -> Axes:
    """A module's eigengene and hubs over the samples, which are in order of the eigengene.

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
    >>> ax = cormod.plots.profile(result, "M2")
    """
    ax, figures = _axes(ax, 8, 3.5), Figures(result)
    if not (module := _number(result, module)):
        return _nothing(ax, "No modules")
    eigengene = figures.eigengenes[:, module - 1]
    in_time = result.summary["options"]["time_series"]
    order = np.arange(len(eigengene)) if in_time else np.argsort(eigengene, kind="stable")
    hubs = figures.profile(module, order)
    values = np.vstack([eigengene[order] * np.sqrt(len(order) - 1), hubs])
    image = ax.imshow(values, cmap="RdBu_r", vmin=-3, vmax=3, aspect="auto", interpolation="none")
    ax.figure.colorbar(image, ax=ax, label="standard deviations")
    ax.axhline(0.5, color="white", lw=3)
    names = _literal(figures.names[figures.hubs[module - 1][: len(hubs)]])
    ax.set_yticks(range(len(values)), [f"{result.prefix}{module}", *names], fontsize="small")
    ax.set(xlabel="samples", xticks=[])
    return ax


def network(result: ResultData, module: int | str = 1, ax: Axes | None = None) -> Axes:
    """A module's hubs, each with its three strongest edges to the others; blue is negative.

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
    ax, figures = _axes(ax, 5.5, 5.5), Figures(result)
    if not (module := _number(result, module)):
        return _nothing(ax, "No modules")
    edges = figures.network(module)
    rows = figures.hubs[module - 1][: len(edges["ring"])]
    points = np.exp(2j * np.pi * np.argsort(edges["ring"]) / len(rows))
    steps = np.linspace(0, 1, 20)
    for start, end, colour in zip(
        points[edges["source"]], points[edges["target"]], _signed(edges["correlation"]), strict=True
    ):
        chord = (1 - steps) * (1 - 0.4 * steps) * start + steps * (0.6 + 0.4 * steps) * end
        ax.plot(chord.real, chord.imag, color=colour, alpha=0.4, lw=1)
    membership = figures.membership[rows]
    ax.scatter(points.real, points.imag, 120 * membership**2, _signed(membership), zorder=3)
    for name, point in zip(_literal(figures.names[rows]), points * 1.1, strict=True):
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
    ax, figures = _axes(ax), Figures(result)
    module = _number(result, module)
    if (name := _trait_name(figures, module, trait)) is None:
        return _untested(ax, figures)
    view, about = figures.trait_values(name), f"{result.prefix}{module} eigengene"
    ax.set_title(
        _literal([f"{name}: {figures.test_text(module, name)}"])[0], fontsize="small", wrap=True
    )
    ax.set_xlabel(_literal([view["label"]])[0])
    if curves := figures.survival(module, name):
        for curve, colour in zip(curves, (NEGATIVE, POSITIVE), strict=True):
            ax.step(curve["x"], curve["y"], where="post", color=colour, label=curve["name"])
            ax.plot(curve["x"][curve["censored"]], curve["y"][curve["censored"]], "|", color=colour)
        ax.set(ylabel="share without the event", ylim=(0, 1.03))
        ax.legend(title=about, frameon=False, fontsize="small", title_fontsize="small")
        return ax
    x, levels, names = view["values"], view["levels"], _literal(view["series_names"])
    if levels:
        x = x + (np.arange(len(x)) * 0.618 % 1 - 0.5) * 0.3
        ax.set_xticks(range(len(levels)), _literal(levels), rotation=90 * (len(levels) > 5))
    colours = np.resize(PALETTE, len(names))
    ax.scatter(x, figures.scores(module), 18, colours[view["series"]].tolist(), alpha=0.7, lw=0)
    for means, colour, label in zip(
        figures.group_means(module, name), colours, names, strict=False
    ):
        ax.plot(*means, "_-" if label or not levels else "_", color=colour, ms=16, label=label)
    if len(names) > 1 and view["grouped"]:
        ax.legend(frameon=False, fontsize="small")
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
    ax, figures = _axes(ax), Figures(result)
    module = _number(result, module)
    if (name := _trait_name(figures, module, trait)) is None:
        return _untested(ax, figures)
    rows = figures.hubs[module - 1]
    membership = figures.membership[rows]
    effect = result.feature_associations(name).to_numpy()[figures.profile_rows[rows]]
    ax.scatter(np.abs(membership), np.abs(effect), 18, _signed(membership), alpha=0.7, lw=0)
    ax.set(
        xlabel=f"|membership| in {result.prefix}{module}",
        ylabel=f"|effect| of {_literal([name])[0]}",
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
    ax, table = _axes(ax), result.enrichment
    if not (module := _number(result, module)) or table is None:
        return _nothing(ax, "No gene sets" if table is None else "No modules")
    best = table[table["module"] == module].drop_duplicates("set").head(10)
    names = best["set"].where(best["sign"] == "both", best["set"] + " (" + best["sign"] + ")")
    ax.barh(range(len(best)), -np.log10(best["fdr"].clip(1e-300)), color=PALETTE[0])
    ax.axvline(-np.log10(FDR), color=GREY, linestyle="--")
    ax.set_yticks(range(len(best)), _literal(names))
    ax.invert_yaxis()
    ax.set_xlabel("−log10 FDR")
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
    ax, table = _axes(ax), preserved.table.dropna(subset="z_summary")
    ax.scatter(table["shared"], table["z_summary"], 18, PALETTE[0])
    for module, x, y in table[["module", "shared", "z_summary"]].head(10).itertuples(index=False):
        name = f"{PREFIXES[preserved.summary['level']]}{module}"
        ax.annotate(name, (x, y), (4, 2), textcoords="offset points", fontsize="small")
    for level in (WEAK, STRONG):
        ax.axhline(level, color=GREY, linestyle="--")
    ax.set(xscale="log", xlabel="features shared with the second table", ylabel="Zsummary")
    return ax
