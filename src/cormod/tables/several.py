"""Several files that hold more samples of the same features."""

import os
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from cormod.core.errors import InputError
from cormod.tables import vocabulary
from cormod.tables.assemble import assemble, name_rows
from cormod.tables.cells import Cells
from cormod.tables.columns import named_columns, used_columns
from cormod.tables.dataset import Dataset
from cormod.tables.ids import distinct, is_text, listed
from cormod.tables.limits import check_size
from cormod.tables.long import fill_unlisted
from cormod.tables.sheets import Sheet
from cormod.tables.sparse import Matrix, Sparse


def sample_names(paths: Sequence[str | Path]) -> list[str]:
    """What tells files apart: `a/quant.sf` is `a`, and `runs/b.htseq.txt` is `b`."""
    parts = [re.split(r"([/\\]|(?=[._]))", str(path)) for path in paths]
    end = len(os.path.commonprefix([each[::-1] for each in parts]))  # noqa: RUF071
    stems = ["".join(each[: len(each) - end]) for each in parts]
    names = [Path(stem).name for stem in stems]
    return names if len(set(names)) == len(names) else stems


def join_files(
    files: Iterator[Cells | Dataset],
    names: list[str],
    features: str | None,
    sheet: Sheet | None,
    patterns: Sequence[str],
) -> Dataset:
    """Files of one sample each are named after the files; other tables keep their names."""
    first, second = next(files), next(files)
    if isinstance(first, Dataset) or isinstance(second, Dataset):
        tables = chain([first, second], files)
        whole = [assemble(t, features, sheet) if isinstance(t, Cells) else t for t in tables]
        return _stacked(whole, names)
    column = (
        _sample_column(deepcopy(first), second.header, patterns) if features != "columns" else None
    )
    heading, parts = first.header[column or 0], []
    for name, cells in zip(names, chain([first, second], files), strict=True):
        if isinstance(cells, Dataset):
            parts.append(cells.dense())
            continue
        if column is None:
            parts.append(assemble(cells, features, sheet, patterns))
            continue
        if len(cells.header) != len(first.header):
            raise InputError(f"{cells.name} has other columns than {first.name}. Leave it out.")
        cells.unit, cells.header[column], cells.declared = heading, name, [column]
        cells.features, cells.format = "rows", "one sample"
        cells.warnings = [text for text in cells.warnings if "no header" not in text]
        cells.notes.append(
            f"Each file is a sample, and its values are in column {column + 1}, {heading!r}."
        )
        part = assemble(cells, None, None)
        # Its other numbers are this sample's own.
        kept = [
            c
            for c in part.annotations
            if c in cells.header and is_text(cells, cells.header.index(c))
        ]
        notes = tuple(note for note in part.notes if "describe the" not in note)
        parts.append(replace(part, annotations=part.annotations[kept], sheet=None, notes=notes))
    return _joined(parts, names)


def _sample_column(cells: Cells, next_header: list[str], patterns: Sequence[str]) -> int | None:
    """The column to take, if this is a file of one sample."""
    header, columns = cells.header, used_columns(cells, name_rows(cells, "rows"))
    columns = named_columns(cells, columns, patterns) or columns
    numeric = [column for column in columns if not is_text(cells, column)]
    numeric = [c for c in numeric if not vocabulary.means(vocabulary.FEATURE_ANNOTATION, header[c])]
    if len(numeric) != 1 and header != next_header:
        return None
    if cells.strands and len(numeric) >= 3:
        _, *stranded = np.nansum(cells.numbers[:, numeric[:3]], axis=0)
        return numeric[1 + int(np.argmax(stranded)) if max(stranded) > 4 * min(stranded) else 0]
    # Of several counts, the largest holds the others.
    totals = np.nansum(cells.numbers, axis=0)
    numeric.sort(key=lambda column: (vocabulary.preference(header[column])[:2], -totals[column]))
    if len(numeric) == 1 or (numeric and vocabulary.unit_of(header[numeric[0]])):
        return numeric[0]
    raise InputError(
        f"{cells.name} has the same columns as the next file, so each seems to be one sample. "
        f"Name its column of values with --columns: {listed((header[c] for c in numeric), 10)}."
    )


def _joined(parts: list[Dataset], names: list[str]) -> Dataset:
    """The samples of all the parts, with the features of any."""
    first, warnings = parts[0], list(dict.fromkeys(w for part in parts for w in part.warnings))
    features, annotations = first.features, first.annotations
    for part, name in zip(parts, names, strict=True):
        if part.features.equals(features):
            continue
        new = ~part.features.isin(features)
        if new.mean() > (0.95 if first.kind == "composition" else 0.5):
            raise InputError(
                f"{name} has other features ({listed(part.features[new], 2)}) than {names[0]} "
                f"({listed(first.features, 2)}). Several tables must be samples of the same ones."
            )
        if new.any():
            features = features.append(part.features[new])
            annotations = pd.concat([annotations, part.annotations[new]]).fillna("")
    sizes = [len(part.samples) for part in parts]
    check_size("The files together", sum(sizes), len(features))
    at = [part.features.get_indexer(features) for part in parts]
    values = np.concatenate([part.values[:, own] for part, own in zip(parts, at, strict=True)])
    unlisted = np.repeat([own < 0 for own in at], sizes, axis=0)
    values[unlisted] = np.nan
    if unlisted.any():
        fill_unlisted(values, unlisted, first.kind == "composition")
    samples = distinct([sample for part in parts for sample in part.samples], "sample", warnings)
    sheets = [pd.DataFrame(part.sheet, part.samples) for part in parts]
    sheet = pd.concat(sheets).set_axis(samples)
    if max(sizes) > 1:
        sheet["file"] = np.repeat(names, sizes)
    summary = (
        f"Read {len(features):,} features and {len(samples):,} samples from {len(parts)} files."
    )
    return replace(
        first,
        values=values,
        samples=samples,
        features=features,
        annotations=annotations,
        sheet=sheet if sheet.shape[1] else None,
        notes=(summary, *first.notes[1:]),
        warnings=tuple(warnings),
    )


def _stacked(parts: list[Dataset], names: list[str]) -> Dataset:
    """The cells of all the parts, with the features that all have."""
    first, warnings = parts[0], list(dict.fromkeys(w for part in parts for w in part.warnings))
    shared = np.all([first.features.isin(part.features) for part in parts], axis=0)
    features, most = first.features[shared], max(len(part.features) for part in parts)
    if 2 * len(features) < most:
        raise InputError(
            f"These files share only {len(features):,} of {most:,} features. Several tables must "
            "be samples of the same ones."
        )
    if len(features) < most:
        warnings.append(f"Only the {len(features):,} features that every file has were read.")
    matrices = []
    for part in parts:
        matrix = part.sparse.matrices[0] if part.sparse else Matrix.of(part.values)
        if not part.features.equals(features):
            at = part.features.get_indexer(features)
            matrix = replace(matrix, columns=at if matrix.columns is None else matrix.columns[at])
        matrices.append(matrix)
    files = np.array(names, object).repeat([len(part.samples) for part in parts])
    samples = first.samples.append([part.samples for part in parts[1:]])
    # Every library draws on the same barcodes.
    samples = samples if samples.is_unique else distinct(files + "_" + samples, "sample", warnings)
    sheet = pd.concat([pd.DataFrame(part.sheet, part.samples) for part in parts])
    summary = f"Read {len(features):,} features and {len(samples):,} cells from {len(parts)} files."
    return replace(
        first,
        values=np.empty((0, len(features)), np.float32),
        sparse=Sparse.of(*matrices),
        samples=samples,
        features=features,
        annotations=first.annotations[shared],
        sheet=sheet.set_axis(samples).assign(file=files),
        embedding=None,
        notes=(summary, *first.notes[1:]),
        warnings=tuple(warnings),
    )
