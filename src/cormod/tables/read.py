"""From a file or an object in memory to a checked dataset."""

import os
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np
import pandas as pd

from cormod.core.errors import InputError
from cormod.tables.assemble import assemble, beside
from cormod.tables.cells import Cells
from cormod.tables.dataset import Dataset
from cormod.tables.features import annotate, set_aside
from cormod.tables.formats import read_cells
from cormod.tables.ids import listed
from cormod.tables.limits import MIN_FEATURES, MIN_SAMPLES
from cormod.tables.objects import cells_of_object
from cormod.tables.selection import select, study_samples
from cormod.tables.several import join_files, sample_names
from cormod.tables.sheets import Sheet
from cormod.tables.source import load

_MORE = "Check --features and --columns. With a file for each sample, give all the files together."


def as_dataset(
    data: Any,
    *,
    features: str | None = None,
    sheet: str | None = None,
    samples: Any = None,
    columns: Sequence[str] = (),
    keep: Any = None,
    drop: Sequence[str] = (),
    annotations: Any = None,
    threads: int | None = None,
) -> Dataset:
    """The dataset in one or more files, a frame, an array, AnnData or a dataset."""
    traits, paths = None if samples is None else Sheet(samples), _paths(data)
    if sheet is not None and not paths:
        raise InputError("--sheet names a worksheet, but this table is no file. Leave it out.")
    if isinstance(data, Dataset):
        if features or columns:
            raise InputError(
                "This table has been read already, so --features and --columns are too late for it."
            )
        name, dataset = "The dataset", data
    elif paths:
        name = Path(paths[0]).name if len(paths) == 1 else "The set of files"
        dataset = set_aside(_of_files(paths, features, sheet, traits, columns, threads))
    else:
        cells = replace(cells_of_object(data), in_memory=True)
        name, dataset = cells.name, set_aside(assemble(cells, features, traits, columns))
        shared = dataset.values.view()
        shared.flags.writeable = False  # These may be the caller's own values.
        dataset = replace(dataset, values=shared)
    _check(dataset, name)
    keep = ({} if data is dataset else study_samples(dataset)) | dict(keep or {})
    if traits is not None:
        dataset = _with_sheet(dataset, traits)
    if annotations is not None:
        dataset = annotate(dataset, annotations)
    if keep or drop:
        dataset = select(dataset, keep, drop)
        _check(dataset, "The selection", "Keep more.")
    dataset = replace(dataset, files=dataset.files + files_among(data, samples, annotations))
    return dataset if dataset.sha256 else replace(dataset, sha256=_digest(dataset))


def _paths(data: Any) -> list[Any]:
    paths = list(data) if isinstance(data, list | tuple) else [data]
    return paths if all(isinstance(path, str | os.PathLike) for path in paths) else []


def _of_files(
    paths: list[Any],
    features: str | None,
    worksheet: str | None,
    sheet: Sheet | None,
    patterns: Sequence[str],
    threads: int | None,
) -> Dataset:
    digest = sha256()

    def read(path: Any) -> Cells:
        packed = load(path)
        # Alongside the parsing; as a daemon, so that a refusal does not wait for it.
        hashing = Thread(target=digest.update, args=(packed,), daemon=True)
        hashing.start()
        cells = read_cells(path, packed, worksheet, threads, with_sheet=sheet is None)
        hashing.join()
        return cells

    if len(paths) == 1:
        dataset = assemble(read(paths[0]), features, sheet, patterns)
    else:
        dataset = join_files(map(read, paths), sample_names(paths), features, sheet, patterns)
    return replace(dataset, sha256=digest.hexdigest())


def files_among(*inputs: Any) -> tuple[Path, ...]:
    """The inputs that are paths, which saving a result must not replace."""
    paths = (path for each in inputs for path in _paths(each))
    return tuple(Path(path).expanduser().resolve() for path in paths)


def _with_sheet(dataset: Dataset, sheet: Sheet) -> Dataset:
    notes, warnings = list(dataset.notes), list(dataset.warnings)
    own = pd.DataFrame(dataset.sheet, index=dataset.samples)
    # A repeat of `x` was renamed `x.1`, and has the same row in the sheet.
    stems = dataset.samples.str.replace(r"\.\d+$", "", regex=True)
    ids = dataset.samples.where(~stems.isin(dataset.repeated), stems).tolist()
    table, levels = sheet.join(ids, notes, warnings)
    dataset = replace(dataset, levels={**dataset.levels, **levels})
    table = beside(table, own).set_axis(dataset.samples)
    return replace(dataset, sheet=table, notes=tuple(notes), warnings=tuple(warnings))


def _digest(dataset: Dataset) -> str:
    digest = sha256("\t".join([*dataset.samples, "\n", *dataset.features]).encode(errors="replace"))
    for start in range(0, len(dataset.values), 64):
        digest.update(np.ascontiguousarray(dataset.values[start : start + 64]).data)
    return digest.hexdigest()


def _check(dataset: Dataset, name: str, remedy: str = _MORE) -> None:
    values = dataset.values
    for what, ids, least in (
        ("sample", dataset.samples, MIN_SAMPLES),
        ("feature", dataset.features, MIN_FEATURES),
    ):
        if len(ids) < least:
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
