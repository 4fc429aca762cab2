"""The steps that the jobs share. This is where the options are dealt out to the parts."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from cormod import __version__, methods
from cormod.analysis.matching import match_features
from cormod.analysis.preservation import MIN_SHARED
from cormod.core.arrays import Ints
from cormod.core.caller import warn
from cormod.core.errors import InputError
from cormod.core.progress import reporting, say
from cormod.core.workers import workers
from cormod.jobs.keywords import changed, declared
from cormod.jobs.options import FILE_OPTIONS, SearchOptions, TableOptions
from cormod.prepare import Prepared, Recipe, prepare
from cormod.prepare.single_cells import are_cells
from cormod.results.data import ResultData
from cormod.results.storage import FORMAT
from cormod.results.text import plain
from cormod.tables import Dataset, as_dataset

NO_MODULES = "The result has no modules, so there is nothing to look for in a table."


@contextmanager
def running(options: Mapping[str, Any]) -> Iterator[None]:
    """Set up the messages and the workers of one job."""
    with reporting(options["quiet"]), workers(options.get("threads"), options.get("scheduler")):
        yield


def method_of(options: Mapping[str, Any]) -> methods.Method:
    given = changed(SearchOptions, options)
    return methods.choose(options["select"], options.get("at"), seed=options["seed"], **given)


def wants_counts(options: Mapping[str, Any]) -> bool:
    """Whether --normalize lets single cells stay sparse, and their counts be looked for."""
    return options["normalize"] in ("auto", "cells")


def read(data: Any, options: Mapping[str, Any], sparse: bool, **more: Any) -> Dataset:
    """The first step of every job, with what it has to tell."""
    reading = {
        name: options[name] for name in (*declared(TableOptions), "threads") if name in options
    }
    dataset = as_dataset(data, sparse=sparse, **reading, **more)
    say(f"Read {len(dataset.samples):,} samples and {len(dataset.features):,} features.")
    tell(*dataset.notes)
    warn(*dataset.warnings)
    return dataset


def prepared_from(
    dataset: Dataset, options: Mapping[str, Any], cells: bool
) -> tuple[Dataset, Prepared]:
    """The second step. `cells` is whether the job can take single cells as such."""
    recipe = Recipe(**{f.name: options[f.name] for f in fields(Recipe) if f.name in options})
    takers = "Only the default method, on Pearson's correlation, and `preserve` take them as such."
    if recipe.normalize == "cells" and not cells:
        raise InputError(f"--normalize cells is for single cells. {takers}")
    if recipe.normalize == "auto" and are_cells(dataset):
        if cells:
            recipe = replace(recipe, normalize="cells")
        else:
            warn(f"These look like single cells, but are prepared as bulk samples. {takers}")
    prepared = prepare(dataset, recipe)
    tell(*prepared.notes)
    warn(*prepared.warnings)
    # Only the labels are needed from here on, and the values as read may take gigabytes.
    return replace(dataset, values=dataset.values[:0].copy(), sparse=None), prepared


def read_and_prepare(data: Any, options: Mapping[str, Any]) -> tuple[Dataset, Prepared]:
    return prepared_from(read(data, options, sparse=False), options, cells=False)


def matched(result: ResultData, dataset: Dataset) -> tuple[Ints, str]:
    """Where each of a result's features is in another table, or −1; and a note on that."""
    ours = result.modules.set_index("feature")[result.summary["annotations"]]
    places, how = match_features(ours, dataset.annotations)
    members = result.labels.to_numpy() > 0
    if result.supermodules is not None:
        members |= result.supermodules.labels.to_numpy() > 0
    if not members.any():
        raise InputError(NO_MODULES)
    if (count := np.sum(places[members] >= 0)) < min(MIN_SHARED, members.sum()):
        raise InputError(
            f"The table shares {count} features with the result's modules, which is too few. Its "
            f"ids are such as {', '.join(dataset.features[:2])}, and the result's such as "
            f"{', '.join(ours.index[:2])}. Give both the same kind of id, and check --features."
        )
    tell(note := f"{count:,} of the modules' {members.sum():,} features were found, {how}.")
    return places, note


def tell(*notes: str) -> None:
    for note in notes:
        say(f"  {note}")


def recorded(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options as summary.json has them. A file is recorded by its name alone."""

    def name_of(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return name_of(value[0]) if len(value) == 1 else list(map(name_of, value))
        return Path(value).name if isinstance(value, str | PathLike) else type(value).__name__

    named = (name for name in (*FILE_OPTIONS, "scheduler") if options.get(name) is not None)
    return plain({**options, **{name: name_of(options[name]) for name in named}})


def provenance(dataset: Dataset, options: Mapping[str, Any]) -> dict[str, Any]:
    """What every summary.json starts with."""
    return {
        "format": FORMAT,
        "version": __version__,
        "options": recorded(options),
        "seed": options["seed"],
        "input_sha256": dataset.sha256,
        "n_samples": len(dataset.samples),
        "n_features": len(dataset.features),
    }
