"""Every option, declared once: for editors, for Python's help and for the command line.

A public function takes `**options: Unpack[...]` of one of the classes at the foot of this file.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import inf
from os import PathLike
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, TypedDict

if TYPE_CHECKING:
    from pandas import DataFrame, Series


FILE_OPTIONS = ("samples", "annotations", "gene_sets", "labels")


class Option(NamedTuple):
    section: str
    help: str
    default: Any = None
    parse: Callable[[Any], Any] = lambda value: value
    """Raises a ValueError that says what it wants."""
    metavar: str | None = None
    repeats: bool = False
    """Whether its flag may be given several times."""


def number(kind: type, low: float, high: float = inf) -> Callable[[Any], Any]:
    def parse(value: Any) -> Any:
        try:
            parsed = kind(str(value))
            if low <= parsed <= high and parsed != inf:
                return parsed
        except ValueError:
            pass
        bounds = f"of at least {low}" if high == inf else f"from {low} to {high}"
        raise ValueError(f"a {'whole ' if kind is int else ''}number {bounds}")

    return parse


def several(parse: Callable[[Any], Any]) -> Callable[[Any], tuple[Any, ...]]:
    def parse_each(value: Any) -> tuple[Any, ...]:
        if isinstance(value, str):
            value = [item.strip() for item in value.split(",")]
        return tuple(map(parse, value if isinstance(value, Iterable) else [value]))

    return parse_each


def _plainly(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def conditions(value: Any) -> dict[str, tuple[str, ...]]:
    """`tissue=liver,lung,sex=F` as each column's values."""
    parts = (part.partition("=") for part in re.split(r",(?=[^,=]+=)", str(value)))
    pairs = value.items() if isinstance(value, Mapping) else [(a.strip(), b) for a, _, b in parts]
    wanted: dict[str, tuple[str, ...]] = {}
    for column, values in pairs:
        wanted[column] = wanted.get(column, ()) + several(_plainly)(values)
    if not wanted or any("" in values for values in wanted.values()):
        raise ValueError("a column and its values, as in tissue=liver,lung")
    return wanted


class _Sheets(TypedDict, total=False):
    samples: Annotated[
        "str | PathLike[str] | DataFrame | Series | None",
        Option("input", "sample annotations and traits, joined by id", metavar="SHEET"),
    ]
    annotations: Annotated[
        "str | PathLike[str] | DataFrame | Series | None",
        Option("input", "symbols or other columns for the features, joined by id", metavar="FILE"),
    ]


class TableOptions(_Sheets, total=False):
    features: Annotated[
        Literal["rows", "columns"] | None,
        Option("input", "where the features are (default: from evidence)"),
    ]
    sheet: Annotated[
        str | None, Option("input", "the worksheet of an Excel file", None, str, "NAME")
    ]
    columns: Annotated[
        Sequence[str] | str,
        Option(
            "input", "the columns of values, as in 'LFQ intensity *'", (), several(str), "PATTERN"
        ),
    ]
    layer: Annotated[
        str | None,
        Option("input", "an AnnData layer, or raw (default: the counts, or X)", None, str, "NAME"),
    ]
    keep: Annotated[
        "str | Mapping[str, Any] | None",
        Option(
            "input", "analyse only these samples of the sheet", None, conditions, "COLUMN=VALUE,..."
        ),
    ]
    drop: Annotated[
        Sequence[str] | str, Option("input", "leave out these samples", (), several(str), "ID,...")
    ]


class _Groups(TypedDict, total=False):
    group: Annotated[
        str | None,
        Option("design", "sample-sheet column that marks replicates or subjects", metavar="COLUMN"),
    ]


class _Series(TypedDict, total=False):
    time_series: Annotated[bool, Option("design", "the samples are in time order", False)]


class _Covariates(TypedDict, total=False):
    adjust: Annotated[
        Sequence[str], Option("design", "covariates to remove", (), several(str), "COLUMNS")
    ]
    protect: Annotated[
        Sequence[str],
        Option("design", "effects to keep while adjusting", (), several(str), "COLUMNS"),
    ]


class _Preparation(TypedDict, total=False):
    normalize: Annotated[
        Literal["auto", "none", "vst", "log-cpm", "log", "clr", "npn", "cells"],
        Option("preparation", "how to normalise", "auto"),
    ]
    top: Annotated[
        int | None,
        Option("preparation", "keep the N most variable features", None, number(int, 2), "N"),
    ]


class SearchOptions(TypedDict, total=False):
    """The parameters of the methods. One that is left at its default is the method's to choose."""

    measure: Annotated[
        Literal["auto", "pearson", "spearman", "kendall", "bicor", "dcor", "mi", "mic"],
        Option("network", "the measure of association", "auto"),
    ]
    damping: Annotated[
        Literal["auto", "none"],
        Option("network", "'none' keeps the dominant factors at full weight", "auto"),
    ]
    sign: Annotated[
        Literal["both", "positive"] | None,
        Option(
            "network",
            "'positive' keeps opposite profiles apart (default: positive; for selectors, both)",
        ),
    ]
    network: Annotated[
        Literal["threshold", "glasso", "neighborhood", "clime", "soft"],
        Option("network", "how the network is estimated", "threshold"),
    ]
    grid: Annotated[
        Sequence[float] | str,
        Option("selection", "the candidates", (), several(number(float, 0)), "V1,V2,..."),
    ]
    max_density: Annotated[
        float | None,
        Option("selection", "density of the densest candidate", None, number(float, 1e-9, 1), "D"),
    ]
    detector: Annotated[
        Literal["infomap", "walktrap", "fast-greedy", "label-propagation", "leiden"] | None,
        Option("selection", "the community detector (default: the selector's own)"),
    ]
    weighted: Annotated[
        bool, Option("selection", "for gap: let the detector see edge weights", False)
    ]
    null: Annotated[
        Literal["permute", "random-graph"] | None,
        Option("selection", "for gap: the null model (default: permute)"),
    ]
    replicates: Annotated[
        int | None,
        Option(
            "selection",
            "splits, null draws or subsamples (default: the selector's own)",
            parse=number(int, 2, 100_000),
            metavar="N",
        ),
    ]
    min_size: Annotated[
        int, Option("selection", "smaller modules become module 0", 5, number(int, 2), "N")
    ]


class Choice(TypedDict, total=False):
    select: Annotated[
        Literal[
            "auto", "cv", "gap", "savings", "stars", "pc", "agnes", "ebic", "scale-free", "rmt"
        ],
        Option("selection", "the default method, or a published criterion", "auto"),
    ]
    at: Annotated[
        float | None,
        Option(
            "selection",
            "no selection: use this threshold, penalty or power",
            parse=number(float, 0),
            metavar="VALUE",
        ),
    ]


class _Report(TypedDict, total=False):
    no_report: Annotated[bool, Option("output", "skip the report and the figures", False)]


class _Quiet(TypedDict, total=False):
    quiet: Annotated[bool, Option("output", "print no progress and no result", True)]


class _Computing(TypedDict, total=False):
    seed: Annotated[int, Option("computing", "the random seed", 0, number(int, 0), "N")]
    threads: Annotated[
        int | None,
        Option("computing", "threads (default: all cores)", None, number(int, 1, 4096), "N"),
    ]
    scheduler: Annotated[
        str | None, Option("computing", "run on this Dask cluster", metavar="ADDRESS")
    ]


class JobOptions(TableOptions, _Covariates, _Preparation, _Quiet, _Computing, total=False):
    """What every job on a table takes."""


class StudyOptions(JobOptions, _Groups, _Series, SearchOptions, _Report, total=False):
    """What the jobs that run several searches take."""


class _Questions(TypedDict, total=False):
    gene_sets: Annotated[
        "str | PathLike[str] | Mapping[str, Iterable[str]] | Sequence[Any] | None",
        Option(
            "input",
            "sets in place of the bundled ones: GMT, GAF, or genes with GO ids; one or several",
            metavar="FILE",
            repeats=True,
        ),
    ]
    organism: Annotated[
        Literal["auto", "human", "mouse", "rat", "none"],
        Option("input", "whose bundled gene sets to use", "auto"),
    ]
    labels: Annotated[
        "str | PathLike[str] | Mapping[str, Any] | Series | None",
        Option(
            "input", "no search: analyse these modules, such as WGCNA's colours", metavar="FILE"
        ),
    ]
    test: Annotated[
        str | None,
        Option(
            "design",
            "the model for the traits, as in 'iron * nitrate + batch'",
            None,
            str,
            "FORMULA",
        ),
    ]
    survival: Annotated[
        Sequence[str] | str,
        Option("design", "the columns for a Cox test", (), several(str), "TIME,EVENT"),
    ]
    save_features: Annotated[
        bool,
        Option("output", "also write each feature's trait tests and all its memberships", False),
    ]


class RunOptions(StudyOptions, Choice, _Questions, total=False):
    save_normalized: Annotated[bool, Option("output", "also write normalized.tsv.gz", False)]


class RunByOptions(RunOptions, total=False):
    by: Annotated[
        str | None,
        Option("design", "a result for each level, such as a cell type", None, str, "COLUMN"),
    ]


class ProjectOptions(TableOptions, _Quiet, _Computing, total=False):
    """The rest is the result's."""


class AnalyzeOptions(_Sheets, _Groups, _Questions, _Report, _Quiet, total=False):
    """What needs no search."""


class PreserveOptions(JobOptions, total=False):
    replicates: Annotated[int, Option("test", "permutations", 100, number(int, 2, 100_000), "N")]


class FinderOptions(_Series, _Preparation, Choice, SearchOptions, _Computing, total=False):
    """Those that need no sample sheet."""
