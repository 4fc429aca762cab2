"""From a file or an object in memory to a checked dataset."""

import os
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np
import pandas as pd

from cormod.core.errors import InputError
from cormod.tables.assemble import add_sheet, assemble
from cormod.tables.dataset import Dataset
from cormod.tables.formats import read_cells
from cormod.tables.ids import listed
from cormod.tables.limits import MIN_FEATURES, MIN_SAMPLES
from cormod.tables.objects import cells_of_object
from cormod.tables.sheets import Sheet
from cormod.tables.source import load


def as_dataset(
    data: Any,
    *,
    features: str | None = None,
    sheet: str | None = None,
    samples: Any = None,
    threads: int | None = None,
) -> Dataset:
    """The dataset in a path, a frame, an array, a sparse matrix, AnnData or a dataset."""
    traits = None if samples is None else Sheet(samples)
    if sheet is not None and not isinstance(data, str | os.PathLike):
        raise InputError("--sheet names a worksheet, but this table is no file. Leave it out.")
    if isinstance(data, Dataset):
        if features is not None:
            raise InputError("This table has been read already, so --features is too late for it.")
        name, dataset = "The dataset", data if traits is None else _with_sheet(data, traits)
    elif isinstance(data, str | os.PathLike):
        packed = load(data)
        digest = sha256()
        # Alongside the parsing; as a daemon, so that a refusal does not wait for it.
        hashing = Thread(target=digest.update, args=(packed,), daemon=True)
        hashing.start()
        cells = read_cells(data, packed, sheet, threads, with_sheet=traits is None)
        name, dataset = cells.name, assemble(cells, features, traits)
        hashing.join()
        dataset = replace(dataset, sha256=digest.hexdigest())
    else:
        cells = replace(cells_of_object(data), in_memory=True)
        name, dataset = cells.name, assemble(cells, features, traits)
        shared = dataset.values.view()
        shared.flags.writeable = False  # These may be the caller's own values.
        dataset = replace(dataset, values=shared)
    _check(dataset, name)
    dataset = replace(dataset, files=dataset.files + files_among(data, samples))
    return dataset if dataset.sha256 else replace(dataset, sha256=_digest(dataset))


def files_among(*inputs: Any) -> tuple[Path, ...]:
    """The inputs that are paths, which saving a result must not replace."""
    paths = (each for each in inputs if isinstance(each, str | os.PathLike))
    return tuple(Path(path).expanduser().resolve() for path in paths)


def _with_sheet(dataset: Dataset, sheet: Sheet) -> Dataset:
    notes, warnings = list(dataset.notes), list(dataset.warnings)
    own = pd.DataFrame(dataset.sheet, index=dataset.samples)
    table = add_sheet(own, dataset.samples.tolist(), sheet, notes, warnings)
    table = pd.DataFrame(table).set_axis(dataset.samples)
    return replace(dataset, sheet=table, notes=tuple(notes), warnings=tuple(warnings))


def _digest(dataset: Dataset) -> str:
    digest = sha256("\t".join([*dataset.samples, "\n", *dataset.features]).encode(errors="replace"))
    for start in range(0, len(dataset.values), 64):
        digest.update(np.ascontiguousarray(dataset.values[start : start + 64]).data)
    return digest.hexdigest()


def _check(dataset: Dataset, name: str) -> None:
    values = dataset.values
    for what, ids, least in (
        ("sample", dataset.samples, MIN_SAMPLES),
        ("feature", dataset.features, MIN_FEATURES),
    ):
        if len(ids) < least:
            remedy = "Check --features, or add more."
            if min(values.shape) == 1:
                remedy = (
                    "Merge one-sample files, or pivot a table that has one value a row, so that "
                    "each sample and each feature has its own row or column."
                )
            raise InputError(
                f"{name} has too few {what}s: {len(ids)} ({listed(ids) or 'none'}), and cormod "
                f"needs at least {least}. {remedy}"
            )
    infinite = np.isinf(values)
    if infinite.any():
        sample, feature = np.unravel_index(infinite.argmax(), values.shape)
        raise InputError(
            f"{name} has {infinite.sum():,} infinite value(s), the first for feature "
            f"{dataset.features[feature]!r} in sample {dataset.samples[sample]!r}. If they are "
            "logs of zero, give the values before the log; otherwise write NA."
        )
    if all(np.isnan(sample).all() for sample in values):
        raise InputError(f"Every value of {name} is missing. Check how it was exported.")
