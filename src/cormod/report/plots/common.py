"""What the plots share."""

import re
from collections.abc import Iterable, Sequence
from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from cormod.core.arrays import Ints
from cormod.core.errors import InputError
from cormod.report.figures import GREY, NEGATIVE, POSITIVE, Figures
from cormod.results.data import ResultData


def axes_for(ax: Axes | None, width: float = 6, height: float = 4) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise InputError(f"ax takes Matplotlib axes, not {ax!r}. Name a trait with trait=.")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def nothing(ax: Axes, why: str) -> Axes:
    ax.text(0.5, 0.5, why, ha="center", va="center", color=GREY, transform=ax.transAxes)
    ax.set_axis_off()
    return ax


def literal(texts: Iterable[Any]) -> list[str]:
    """Users' text, which Matplotlib would read as mathematics between dollar signs."""
    return [re.sub(r"[\x00-\x09\x0b-\x1f]", " ", str(text)).replace("$", r"\$") for text in texts]


def dot_style(count: int) -> dict[str, Any]:
    """Many points are small, and an image, so that the file opens."""
    return {"s": float(np.clip(4000 / count, 0.5, 18)), "lw": 0, "rasterized": count > 500}


def signed(values: Any) -> Any:
    return np.where(np.asarray(values) < 0, NEGATIVE, POSITIVE).tolist()


def number_of(result: ResultData, module: int | str) -> int:
    """0 for a result without modules, whose plots say so; a wrong module is refused."""
    return result.summary["n_modules"] and result.number(module)


def untested(ax: Axes, figures: Figures) -> Axes:
    return nothing(ax, "No traits" if figures.hubs else "No modules")


def trait_name(figures: Figures, module: int, trait: str | None) -> str | None:
    """The trait asked for, or else the one that a module tracks best; None if none was tested."""
    if not figures.traits:
        return None
    tested = figures.traits["trait"]
    if trait is not None and trait not in tested:
        raise InputError(f"{trait!r} is not among the tested traits: {', '.join(tested)}.")
    return tested[figures.traits["p"][module - 1].argmin()] if trait is None else trait


def short(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def folded(texts: Iterable[str], width: int, lines: int = 3) -> list[str]:
    """Labels on a few short lines. Of one that is longer still, the middle goes."""
    parts = (wrap(text, width) for text in texts)
    return literal(
        "\n".join(p if len(p) <= lines else [*p[: lines - 1], f"…{p[-1]}"]) for p in parts
    )


def probability(p: float) -> str:
    return (
        f"{p:.{1 + (p >= 0.01)}g}" if p >= 0.001 else f"{max(p, 1e-300):.0e}".replace("e-0", "e-")
    )


def rows_of(result: ResultData, modules: Sequence[int | str]) -> Ints:
    """The positions of the modules that a user chose."""
    if not len(chosen := np.atleast_1d(np.array(modules, object))):
        raise InputError("Give a list of modules, such as [1, 'M2'], not an empty one.")
    return np.array([result.number(module) for module in chosen]) - 1
