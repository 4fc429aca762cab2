"""The steps that the jobs share. This is where the options are dealt out to the parts."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

from cormod import __version__, methods
from cormod.core.caller import warn
from cormod.core.progress import reporting, say
from cormod.core.workers import workers
from cormod.jobs.keywords import changed, declared
from cormod.jobs.options import FILE_OPTIONS, SearchOptions, TableOptions
from cormod.prepare import Prepared, Recipe, prepare
from cormod.results.storage import FORMAT
from cormod.results.text import plain
from cormod.tables import Dataset, as_dataset


@contextmanager
def running(options: Mapping[str, Any]) -> Iterator[None]:
    """Set up the messages and the workers of one job."""
    with reporting(options["quiet"]), workers(options.get("threads"), options.get("scheduler")):
        yield


def method_of(options: Mapping[str, Any]) -> methods.Method:
    given = changed(SearchOptions, options)
    return methods.choose(options["select"], options.get("at"), seed=options["seed"], **given)


def read_and_prepare(data: Any, options: Mapping[str, Any]) -> tuple[Dataset, Prepared]:
    """The first two steps of every job, with what they have to tell."""
    reading = {
        name: options[name] for name in (*declared(TableOptions), "threads") if name in options
    }
    dataset = as_dataset(data, **reading)
    say(f"Read {len(dataset.samples):,} samples and {len(dataset.features):,} features.")
    tell(*dataset.notes)
    warn(*dataset.warnings)
    recipe = Recipe(**{f.name: options[f.name] for f in fields(Recipe) if f.name in options})
    prepared = prepare(dataset, recipe)
    tell(*prepared.notes)
    warn(*prepared.warnings)
    # Only the labels are needed from here on, and the values as read may take gigabytes.
    return replace(dataset, values=dataset.values[:0].copy()), prepared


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
