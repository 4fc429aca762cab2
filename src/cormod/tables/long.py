"""Long tables, which have a row for each sample and feature."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, permutations

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats, Ints
from cormod.core.errors import InputError
from cormod.tables import vocabulary
from cormod.tables.cells import Cells
from cormod.tables.columns import named_columns
from cormod.tables.ids import is_text, listed
from cormod.tables.limits import MIN_SAMPLES, check_size

_MOST_COLUMNS, _PAIRS_TRIED = 200, 30


def pivoted(cells: Cells, patterns: Sequence[str]) -> Cells | None:
    """The wide form of a table in which two columns of ids cross; None for any other."""
    header = cells.header
    if cells.features or not 3 <= len(header) <= _MOST_COLUMNS:
        return None
    numeric = [column for column in range(len(header)) if not is_text(cells, column)]
    series = Counter(vocabulary.shape_of(header[column]) for column in numeric)
    if not 0 < max(series.values(), default=0) < MIN_SAMPLES:
        return None
    codes = [
        np.asarray(cells.column_text(c).dictionary_encode().indices, int)
        for c in range(len(header))
    ]
    sizes = [_count(each) for each in codes]
    sides = list(map(vocabulary.side_of, header))
    keys = [c for c in range(len(header)) if c not in numeric or sides[c] or len(header) <= 4]
    if any(sizes[c] == len(codes[c]) for c in keys if sides[c] and c not in numeric):
        return None
    keys = [column for column in keys if 2 * sizes[column] <= len(codes[column])]
    down, across = ([c for c in keys if sides[c] == side] for side in ("rows", "columns"))
    if down and across and max(sizes[column] for column in across) == 1:
        raise InputError(
            f"{cells.name} is a long table that holds one run or sample "
            f"({cells.column_text(across[0])[0].as_py()}). Export all of them in one table."
        )
    pairs = (
        [(a, b) for a in down or keys for b in across or keys]
        if down or across
        else permutations(keys, 2)
    )
    wanted = named_columns(cells, list(range(len(header))), patterns)
    refusal = None
    for a, b in islice(sorted(pairs, key=lambda pair: len(set(pair) & set(numeric))), _PAIRS_TRIED):
        cell, larger = codes[a] * sizes[b] + codes[b], max(sizes[a], sizes[b])
        filled = _count(cell)
        if filled < max(1.5 * larger, 0 if down and across else 0.8 * sizes[a] * sizes[b]):
            continue
        own = [[c for c in range(len(header)) if _fixes(codes[key], codes[c])] for key in (a, b)]
        values = [c for c in wanted or numeric if c not in own[0] + own[1]]
        values.sort(key=lambda column: vocabulary.preference(header[column]))
        if not values or (len(values) > 1 and (wanted or not down)):
            continue
        if len(values) > 1 and not vocabulary.unit_of(header[values[0]]):
            raise InputError(
                f"{cells.name} is a long table with several columns of values "
                f"({listed((header[column] for column in values), 10)}). Name one with --columns."
            )
        if _count(cell * sizes[values[0]] + codes[values[0]]) <= 1.05 * filled:
            wide = _wide(cells, (a, b), codes, own, values[0])
            return replace(wide, features="rows" if down or across else None)
        refusal = refusal or InputError(
            f"{cells.name} is a long table with several values of {header[values[0]]!r} for each "
            f"{header[a]!r} and {header[b]!r}. Summarise them, or name other values with --columns."
        )
    if refusal:
        raise refusal
    return None


def fill_unlisted(values: Floats, unlisted: Ints, composition: bool = False) -> None:
    """Where counts or shares are listed only if they are not zero, the others are zero."""
    known = values[~np.isnan(values)]
    if known.size and known.min() > 0 and (composition or not (known % 1).any()):
        values[unlisted] = 0


def _count(codes: Ints) -> int:
    return len(pd.unique(codes))


def _fixes(key: Ints, other: Ints) -> bool:
    """Whether a column has one value for each id."""
    one = np.empty(key.max() + 1, int)
    one[key] = other
    return bool((one[key] == other).all())


def _wide(
    cells: Cells, keys: tuple[int, int], codes: list[Ints], own: list[list[int]], value: int
) -> Cells:
    ids, details = [], []
    for key, columns in zip(keys, own, strict=True):
        first = np.unique(codes[key], return_index=True)[1]
        text = {c: cells.column_text(c).take(first).to_pylist() for c in columns}
        ids.append(text.pop(key))
        # A column with one value in all describes neither side.
        varied = {cells.header[c]: each for c, each in text.items() if len(set(each)) > 1}
        details.append(pd.DataFrame(varied, range(len(first))))
    check_size(cells.name, *map(len, ids))
    cells.require_numbers([value])
    groups = pd.Series(cells.numbers[:, value]).groupby([codes[key] for key in keys])
    values = groups.mean().unstack().to_numpy(copy=True)
    fill_unlisted(values, groups.size().unstack().isna().to_numpy())
    down, across, unit = (cells.header[column] for column in (*keys, value))
    cells.notes.append(f"It is a long table: {unit!r} for each {down!r} and {across!r}.")
    if repeated := int((groups.max() > groups.min()).sum()):
        cells.warnings.append(
            f"{repeated:,} pairs had several values of {unit!r}, which were averaged."
        )
    return Cells(
        cells.name,
        ids[1],
        values,
        {},
        {},
        row_ids=pd.Index(ids[0], dtype=object, name=down),
        row_details=details[0],
        column_details=details[1],
        declared=range(len(ids[1])),
        format="a long table",
        unit=unit,
        notes=cells.notes,
        warnings=cells.warnings,
    )
