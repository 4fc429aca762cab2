"""Would more samples help? A selector's best score on ever larger subsamples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from time import process_time
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
import pandas as pd

from cormod.core.errors import InputError
from cormod.core.executor import stream
from cormod.core.progress import say
from cormod.jobs.keywords import public
from cormod.jobs.options import StudyOptions
from cormod.jobs.steps import method_of, provenance, read_and_prepare, running
from cormod.methods import Method
from cormod.methods.effort import announce
from cormod.prepare import Design, Prepared
from cormod.results.folder import result_folder
from cormod.results.text import plain, write_json
from cormod.results.tsv import write_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SCORED = ("cv", "auto", "gap", "savings")  # Their scores grow with the evidence for modules.
SUBSAMPLES = 3
_SPLITS = 4  # For each subsample, so that a size has about as many as one run of cv.
_SHARES = np.array([0.25, 0.35, 0.5, 0.67, 0.83, 1])
_FEWEST = 8
_LEVEL = 0.1  # A smaller gain from the last third of the samples is a plateau.


@dataclass(frozen=True, eq=False, repr=False)
class SampleCurve:
    """The score against the number of samples; see docs/selectors.md."""

    table: pd.DataFrame
    summary: dict[str, Any]
    inputs: tuple[Path, ...] = ()

    def __repr__(self) -> str:
        table = self.table.to_string(index=False, na_rep="", float_format="{:.3g}".format)
        return f"{table}\n{self.summary['verdict']}"

    def plot(self) -> "Figure":
        """The score, and the share of features in modules, against the number of samples.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> cormod.score_by_samples(table, [50]).plot().savefig("samples.pdf")
        """
        from cormod.report.sample_curve import sample_curve

        return sample_curve(self.table, self.summary["options"]["select"])

    def save(self, folder: str | PathLike[str]) -> None:
        """Write samples.tsv, summary.json and samples.png, whole or not at all.

        Parameters
        ----------
        folder : str or path
            A new or empty folder, or one with an earlier result, which is replaced.

        Examples
        --------
        >>> cormod.score_by_samples(table, [50]).save("curve")
        """
        with result_folder(folder, self.inputs) as new:
            write_table(self.table, new / "samples.tsv")
            write_json(self.summary, new / "summary.json")
            if not self.summary["options"]["no_report"]:
                self.plot().savefig(new / "samples.png")


@public
def score_by_samples(
    data: Any,
    sizes: Sequence[int] | str | None = None,
    *,
    select: Literal["cv", "auto", "gap", "savings"] = "cv",
    **options: Unpack[StudyOptions],
) -> SampleCurve:
    """Score random subsamples of a table, to see whether more samples would help.

    Parameters
    ----------
    data : path, DataFrame, array, sparse matrix, AnnData or Dataset
        The table, as for `find_modules`.
    sizes : list of int, optional
        The numbers of samples to try, beside all of them. By default, from a quarter up.
    select : {"cv", "auto", "gap", "savings"}, default "cv"
        The method whose score is followed.
    **options
        Those of `find_modules` that shape the search.

    Returns
    -------
    SampleCurve
        The scores, and whether they are still rising.

    Examples
    --------
    >>> cormod.score_by_samples(table, [30, 60]).table["samples"].tolist()
    [30, 60, 100]
    """
    if select not in SCORED:
        raise InputError(
            "The curve needs a score that grows with the evidence for modules: "
            f"use {' or '.join(f'--select {name}' for name in SCORED)}."
        )
    if select == "cv":
        options["replicates"] = options["replicates"] or _SPLITS
    method = method_of({**options, "select": select})
    with running(options):
        dataset, prepared = read_and_prepare(data, options)
        sizes = _sizes(sizes, prepared.design)
        start, runs = process_time(), [_run(prepared, method, sizes[0], 0)]
        announce((process_time() - start) * (len(sizes) * SUBSAMPLES - 1))
        for size in sizes:
            say(f"Scoring subsamples of {size:,} samples.")
            runs += [_run(prepared, method, size, d) for d in range(size == sizes[0], SUBSAMPLES)]
    groups = pd.DataFrame(runs).groupby("size")
    table = groups.mean().reset_index(drop=True).round({"samples": 0}).astype({"samples": int})
    table.insert(2, "score_se", groups["score"].sem().to_numpy())
    trend, verdict = _trend(table)
    summary = provenance(dataset, {**options, "select": select}) | {
        "trend": trend,
        "verdict": verdict,
        "notes": [*dataset.notes, *prepared.notes],
        "warnings": [*dataset.warnings, *prepared.warnings],
    }
    return SampleCurve(table, plain(summary), dataset.files)


def _sizes(given: Any, design: Design) -> list[int]:
    """Largest first. A subsample needs room for a few whole blocks."""
    samples = len(design.blocks)
    fewest = max(_FEWEST, 3 * np.bincount(design.blocks).max())
    if samples <= fewest:
        raise InputError(
            f"A curve needs more than {fewest} samples, with replicates kept together, and the "
            f"table has {samples}. At this size more samples are very likely to help."
        )
    if given is None:
        given = np.maximum(np.rint(_SHARES * samples), fewest).astype(int)
    words = [
        str(size).strip()
        for size in np.ravel(given.split(",") if isinstance(given, str) else given)
    ]
    if not words or not all(word.isdecimal() and fewest <= int(word) <= samples for word in words):
        raise InputError(
            f"--sizes takes whole numbers from {fewest} to {samples}, not {','.join(words)!r}."
        )
    return sorted({samples, *map(int, words)}, reverse=True)


def _run(prepared: Prepared, method: Method, size: int, draw: int) -> dict[str, float]:
    rng = stream(method.seed, "samples", size, draw)
    rows, seed = prepared.design.subsample(size, rng), int(rng.integers(2**32))
    design = prepared.design.take(rows)
    found = replace(method, seed=seed).find(prepared.values[rows], design)
    return {
        "size": size,
        "samples": len(rows),
        "score": found.score,
        "solved": found.value is not None or found.labels.any(),
        "value": np.nan if found.value is None else found.value,
        "modules": found.labels.max(),
        "covered": np.mean(found.labels > 0),
    }


def _trend(table: pd.DataFrame) -> tuple[str, str]:
    """Judge by what the last third of the samples added."""
    full, smaller = table.iloc[-1], table.iloc[:-1]
    if full["score"] <= 0:
        return "none", (
            "Even all the samples give no modules. Either there are none, or it takes more "
            "samples to see them; the curve cannot tell which."
        )
    if smaller.empty:
        return "unclear", "One size makes no curve; give smaller ones in --sizes."
    part = smaller.loc[(smaller["samples"] - 2 / 3 * full["samples"]).abs().idxmin()]
    gain, error = full["score"] - part["score"], np.hypot(full["score_se"], part["score_se"])
    step = (
        f"From {part['samples']:,.0f} to {full['samples']:,.0f} samples the score goes from "
        f"{part['score']:.3g} to {full['score']:.3g}"
    )
    caveat = ""
    if full["covered"] < 0.1:
        caveat = (
            f" This speaks only for the strongest modules, which cover {full['covered']:.1%} of "
            "the features; --select auto or a lower --grid looks at the rest."
        )
    level = _LEVEL * full["score"]
    if gain > max(level, 2 * error):
        return "rising", f"{step}: it is still rising, so more samples would help.{caveat}"
    if gain + error < level:
        return "level", f"{step}: it has levelled off, so more samples would add little.{caveat}"
    return "unclear", f"{step}, which is too uncertain to call rising or level.{caveat}"
