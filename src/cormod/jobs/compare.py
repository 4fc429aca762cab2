"""Several selectors on one table, and how far their modules agree."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from cormod import methods
from cormod.core.caller import warn
from cormod.core.errors import InputError
from cormod.core.progress import say
from cormod.jobs.keywords import changed, checked, public
from cormod.jobs.options import Choice, SearchOptions, StudyOptions, several
from cormod.jobs.steps import provenance, read_and_prepare, running
from cormod.methods import Method, Modules
from cormod.methods.published import selector
from cormod.results.folder import result_folder
from cormod.results.text import plain, write_json
from cormod.results.tsv import write_table
from cormod.simulate import ami, nmi
from cormod.tables import files_among, read_labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GIVEN = "labels"
_NO_MODULE = ("0", "grey", "gray")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What each selector chose. The tables are described in docs/selectors.md."""

    table: pd.DataFrame
    modules: pd.DataFrame
    agreement: pd.DataFrame
    selection: pd.DataFrame
    summary: dict[str, Any]
    inputs: tuple[Path, ...] = ()

    def __repr__(self) -> str:
        tables = self.table.drop(columns="verdict"), self.agreement
        shown = (t.to_string(index=False, na_rep="", float_format="{:.3g}".format) for t in tables)
        return "\n\n".join(shown)

    def plot(self) -> "Figure":
        """The alluvial diagram: where each module's features go under the next selector.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> cormod.compare(table, "cv,gap").plot().savefig("alluvial.pdf")
        """
        from cormod.report.alluvial import alluvial

        return alluvial(self.modules.drop(columns="feature"))

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the tables, summary.json and alluvial.png, whole or not at all.

        Parameters
        ----------
        folder : str or path
            A new or empty folder, or one with an earlier result, which is replaced.

        Examples
        --------
        >>> cormod.compare(table, "cv,gap").save("compared")
        """
        with result_folder(folder, self.inputs) as new:
            write_table(self.table, new / "comparison.tsv")
            for name in ("modules", "agreement", "selection"):
                write_table(getattr(self, name), new / f"{name}.tsv")
            write_json(self.summary, new / "summary.json")
            if not self.summary["options"]["no_report"]:
                self.plot().savefig(new / "alluvial.png")


@public
def compare(
    data: Any,
    select: str | Iterable[str] = "auto,cv,gap",
    labels: str | PathLike[str] | Mapping[Any, Any] | pd.Series | None = None,
    **options: Unpack[StudyOptions],
) -> Comparison:
    """Run several selectors on one table, each with its own defaults.

    Parameters
    ----------
    data : path, DataFrame, array, sparse matrix, AnnData or Dataset
        The table, as for `find_modules`.
    select : str or list of str, default "auto,cv,gap"
        The selectors. Each option reaches those that take it.
    labels : path, mapping or Series, optional
        Existing modules by feature id, such as WGCNA's colours.
    **options
        Those of `find_modules` that shape the search.

    Returns
    -------
    Comparison
        Each selector's modules, and how far each two agree.

    Examples
    --------
    >>> cormod.compare(table, ["cv", "gap"]).table["modules"].tolist()
    [4, 4]
    """
    runs = _methods(
        several(str)(select), changed(SearchOptions, options) | {"seed": options["seed"]}
    )
    if len(runs) + (labels is not None) < 2:
        raise InputError("A comparison needs two selectors (--select cv,gap), or one and --labels.")
    given = None if labels is None else read_labels(labels)
    with running(options):
        dataset, prepared = read_and_prepare(data, options)
        modules = pd.DataFrame({"feature": dataset.features})
        notes, warnings = [*dataset.notes, *prepared.notes], [*dataset.warnings, *prepared.warnings]
        if given is not None:
            modules[GIVEN] = _aligned(given, dataset.features)
            notes.append(f"{modules[GIVEN].count():,} of the {len(given):,} labelled ids match.")
            say(f"  {notes[-1]}")
        chosen = {}
        for name, method in runs.items():
            say(f"Selecting with {name}.")
            found = chosen[name] = method.find(prepared.values, prepared.design)
            modules[name] = 0
            modules.loc[prepared.feature_rows, name] = found.labels
            for warning in found.warnings:
                warnings.append(f"{name}: {warning}")
                warn(warnings[-1])
    summary: dict[str, Any] = {**provenance(dataset, options), "notes": notes, "warnings": warnings}
    summary["options"]["select"] = list(runs)
    candidates = pd.concat(
        {name: found.candidates for name, found in chosen.items()}, names=["selector"]
    )
    return Comparison(
        pd.DataFrame([_outline(modules[name], chosen.get(name)) for name in modules.columns[1:]]),
        modules,
        pd.DataFrame([_agreement(modules, *pair) for pair in combinations(modules.columns[1:], 2)]),
        candidates.reset_index(level=0).reset_index(drop=True),
        plain(summary),
        dataset.files + files_among(labels),
    )


def _methods(names: tuple[str, ...], given: dict[str, Any]) -> dict[str, Method]:
    """Each selector with the options that it takes, on the one network that it may need."""
    offered = {}
    for name in names:
        networks = selector(checked(Choice, {"select": name})["select"]).works_on
        offered[name] = given
        if networks[1:] == () and given.get("network", "threshold") not in networks:
            kept = given.keys() - {"grid", "max_density"}
            offered[name] = {key: given[key] for key in kept} | {"network": networks[0]}
    takes = {name: methods.parameters_of(name, own) for name, own in offered.items()}
    # An option that no selector takes is left in, for `choose` to refuse.
    idle = given.keys() - set().union(*takes.values())
    return {
        name: methods.choose(name, **{key: own[key] for key in own.keys() & (takes[name] | idle)})
        for name, own in offered.items()
    }


def _aligned(given: pd.Series, features: pd.Index) -> Any:
    """Each feature's label, "0" for none, and missing where the labels do not mention it."""
    aligned = given.mask(given.str.lower().isin(_NO_MODULE), "0").reindex(features)
    if aligned.count() < 2:
        raise InputError(
            f"The labels share {aligned.count()} ids with the table. Theirs are such as "
            f"{', '.join(given.index[:2])}, and the table's such as {', '.join(features[:2])}. "
            "Give both the same kind of id, and check --features."
        )
    return aligned.to_numpy()


def _outline(column: pd.Series, found: Modules | None) -> dict[str, Any]:
    sizes = column.dropna().astype(str).value_counts().drop("0", errors="ignore")
    return {
        "selector": column.name,
        "view": found.measure if found and found.value is not None else "",
        "value": np.nan if found is None or found.value is None else found.value,
        "density": found.network.density if found else np.nan,
        "modules": len(sizes),
        "largest": max(sizes, default=0),
        "covered": sizes.sum() / len(column),
        "verdict": found.verdict if found else "",
    }


def _agreement(modules: pd.DataFrame, first: str, second: str) -> dict[str, Any]:
    pair = modules[[first, second]].dropna().astype(str)
    assigned = pair != "0"
    both = pair[assigned.all(axis=1)]
    scores = {"ami": np.nan, "nmi": np.nan, "ami_assigned": np.nan}
    if assigned.any().all():  # Two columns with no module would otherwise agree perfectly.
        scores |= {"ami": ami(pair[first], pair[second]), "nmi": nmi(pair[first], pair[second])}
    if len(both) > 1:
        scores["ami_assigned"] = ami(both[first], both[second])
    return {"first": first, "second": second, **scores, "assigned": len(both)}
