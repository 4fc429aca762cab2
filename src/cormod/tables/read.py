"""From a file or an object in memory to a checked dataset."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import file_digest, sha256
from mmap import mmap
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np
import pandas as pd

from cormod.core.errors import InputError
from cormod.tables import tenx
from cormod.tables.annotated import Annotated
from cormod.tables.assemble import assemble, beside
from cormod.tables.cells import Cells, spell
from cormod.tables.dataset import Dataset
from cormod.tables.features import annotate, set_aside
from cormod.tables.formats import read_cells
from cormod.tables.ids import listed
from cormod.tables.limits import MIN_FEATURES, MIN_SAMPLES
from cormod.tables.objects import cells_of_object
from cormod.tables.selection import select, study_samples
from cormod.tables.several import join_files, sample_names
from cormod.tables.sheets import Sheet
from cormod.tables.source import Bytes, load, reading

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
    layer: str | None = None,
    threads: int | None = None,
    sparse: bool = True,
    fewest: int = MIN_SAMPLES,
) -> Dataset:
    """The dataset in one or more files, a frame, an array, AnnData or a dataset.

    With `sparse`, a matrix of many cells stays so, and AnnData's counts are looked for.
    """
    sparse = sparse and features != "rows" and not columns

    def opened(table: Cells | Annotated, share: float = 1) -> Cells | Dataset:
        if isinstance(table, Cells):
            if layer is not None:
                raise InputError(f"--layer names a layer of AnnData, and {table.name} has none.")
            return table
        with reading(table.name, table.format):
            return table.read(layer, sparse, share)

    traits, paths = None if samples is None else Sheet(samples), _paths(data)
    if sheet is not None and not paths:
        raise InputError("--sheet names a worksheet, but this table is no file. Leave it out.")
    if isinstance(data, Dataset):
        if features or columns or layer:
            raise InputError(
                "This table has been read already, so --features, --columns and --layer are too "
                "late for it."
            )
        name, dataset = "The dataset", data
    elif paths:
        name = Path(paths[0]).name if len(paths) == 1 else "The set of files"
        dataset = set_aside(_of_files(paths, features, sheet, traits, columns, threads, opened))
    else:
        name, table = (whole := _of_object(data)).name, opened(whole)
        if isinstance(table, Cells):
            table = assemble(replace(table, in_memory=True), features, traits, columns)
        dataset = set_aside(table)
        shared = dataset.values.view()
        shared.flags.writeable = False  # These may be the caller's own values.
        dataset = replace(dataset, values=shared)
    dataset = dataset if sparse else dataset.dense()
    _check(dataset, name, fewest)
    keep = ({} if data is dataset else study_samples(dataset)) | dict(keep or {})
    if traits is not None:
        dataset = _with_sheet(dataset, traits)
    if annotations is not None:
        dataset = annotate(dataset, annotations)
    if keep or drop:
        dataset = select(dataset, keep, drop)
        _check(dataset, "The selection", fewest, "Keep more.")
    dataset = replace(dataset, files=dataset.files + files_among(data, samples, annotations))
    return dataset if dataset.sha256 else replace(dataset, sha256=_digest(dataset))


def _paths(data: Any) -> list[Any]:
    paths = list(data) if isinstance(data, list | tuple) else [data]
    return paths if all(isinstance(path, str | os.PathLike) for path in paths) else []


def _of_object(data: Any) -> Cells | Annotated:
    if hasattr(data, "obs_names"):
        return Annotated.of(data, "The AnnData object")
    matrix = hasattr(data, "tocsr") and data.ndim == 2 and data.dtype.kind in "fiu"
    return Annotated.of_matrix(data) if matrix else cells_of_object(data)


def _of_files(
    paths: list[Any],
    features: str | None,
    worksheet: str | None,
    sheet: Sheet | None,
    patterns: Sequence[str],
    threads: int | None,
    opened: Callable[[Cells | Annotated, float], Cells | Dataset],
) -> Dataset:
    digest, hashing = sha256(), list[Thread]()
    places = (Path(path).expanduser() for path in paths)
    paths = [file for at in places for file in (tenx.matrices_in(at) if at.is_dir() else [at])]

    def hashed(path: Path, packed: Bytes, earlier: list[Thread]) -> None:
        for thread in earlier:
            thread.join()
        if not isinstance(packed, mmap):
            return digest.update(packed)
        with path.open("rb") as file:  # Through the map, the whole file would fill the memory.
            file_digest(file, lambda: digest)

    def loaded(path: Path) -> Bytes:
        packed = load(path)
        # Alongside the parsing; as a daemon, so that a refusal does not wait for it.
        hashing.append(Thread(target=hashed, args=(path, packed, hashing[-1:]), daemon=True))
        hashing[-1].start()
        return packed

    def read(path: Path) -> Cells | Dataset:
        if tenx.is_matrix_market(path):
            return opened(tenx.read_folder(path, loaded), 1)
        table = read_cells(path, loaded(path), worksheet, threads, with_sheet=sheet is None)
        return opened(table, 1 / len(paths))

    if len(paths) > 1:
        dataset = join_files(map(read, paths), sample_names(paths), features, sheet, patterns)
    elif isinstance(table := read(paths[0]), Cells):
        dataset = assemble(table, features, sheet, patterns)
    else:
        dataset = table
    hashing[-1].join()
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
    if (column := _column_listed(dataset, sheet)) is None:
        table, levels = sheet.join(ids, notes, warnings)
    else:
        codes, ids = pd.factorize(column)
        table, levels = sheet.join(list(map(spell, ids)), notes, warnings)
        table = table.reindex(codes)
        notes.append(f"Each cell has the row of its {column.name}.")
    dataset = replace(dataset, levels={**dataset.levels, **levels})
    table = beside(table, own).set_axis(dataset.samples)
    return replace(dataset, sheet=table, notes=tuple(notes), warnings=tuple(warnings))


def _column_listed(dataset: Dataset, sheet: Sheet) -> pd.Series | None:
    """The cells' own column, such as their donor, whose levels are the rows of a short sheet."""
    rows = max(len(column.ids) for column in sheet.columns)
    if dataset.sheet is None or 10 * rows > len(dataset.samples):
        return None
    levels = ((column, column.dropna().unique()) for _, column in dataset.sheet.items())
    found = [
        (len(sheet.listed_among(list(map(spell, each)))), column)
        for column, each in levels
        if len(each) <= 2 * rows
    ]
    count, column = max(found, key=lambda pair: pair[0], default=(0, None))
    return column if 2 * count > rows or count > 2 else None


def _digest(dataset: Dataset) -> str:
    digest = sha256("\t".join([*dataset.samples, "\n", *dataset.features]).encode(errors="replace"))
    for start in range(0, len(dataset.values), 64):
        digest.update(np.ascontiguousarray(dataset.values[start : start + 64]).data)
    for rows in map(dataset.sparse.read, dataset.sparse.pieces()) if dataset.sparse else ():
        for array in (rows.data, rows.indices.astype(np.int32), np.diff(rows.indptr).astype(int)):
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def _check(dataset: Dataset, name: str, fewest: int, remedy: str = _MORE) -> None:
    for what, ids, least in (
        ("sample", dataset.samples, fewest),
        ("feature", dataset.features, MIN_FEATURES),
    ):
        if len(ids) < least:
            raise InputError(
                f"{name} has too few {what}s: {len(ids)} ({listed(ids) or 'none'}), and cormod "
                f"needs at least {least}. {remedy}"
            )
    if not len(values := dataset.values):
        return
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
