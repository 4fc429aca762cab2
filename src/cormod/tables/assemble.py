"""From cells to a dataset: ids, orientation, annotations and the sample sheet."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from cormod.core.errors import InputError
from cormod.tables import vocabulary
from cormod.tables.cells import Cells, span
from cormod.tables.columns import name_samples, named_columns, used_columns, value_columns
from cormod.tables.dataset import Dataset
from cormod.tables.ids import (
    distinct,
    find_id_column,
    is_text,
    listed,
    matching,
    repeats,
    typical,
    warn_of_mangling,
)
from cormod.tables.long import pivoted
from cormod.tables.orientation import OTHER, orient, undecided
from cormod.tables.sheets import Sheet
from cormod.tables.traits import levels_of, typed

_FEATURE_COUNTS = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]
_OTU_HEADING = re.compile(r"(otu|asv)s?(id)?")
_LINEAGE = re.compile(r"[dk]__")


def assemble(
    cells: Cells, features: str | None, sheet: Sheet | None, patterns: Sequence[str] = ()
) -> Dataset:
    """Decide what the cells mean. `features` and `patterns` are the user's word on that."""
    if wide := pivoted(cells, patterns):
        cells, patterns, features = wide, (), None if wide.features else features
    id_column = name_rows(cells, features)
    if cells.strands and cells.declared is None:
        raise InputError(
            f"{cells.name} is STAR's count of one sample; its columns are strands and units. "
            "Give the files of all the samples together, as in `cormod run *.tab`."
        )
    _qualify_repeats(cells)
    used = used_columns(cells, id_column)
    if patterns:
        cells.declared = named_columns(cells, used, patterns)
    features, reason = _orientation(cells, id_column, features, sheet, bool(patterns))
    if features == "rows" and not cells.in_memory:
        traits = (vocabulary.means(vocabulary.SAMPLE_ANNOTATION, name) for name in _ids(cells))
        cells.lift_rows(next((i for i, is_trait in enumerate(traits) if not is_trait), 0))
    columns = value_columns(cells, id_column, features, sheet)
    if len(patterns) == 1 and features == "rows":
        name_samples(cells, columns, patterns[0])
    described = sorted(set(used).difference(columns))
    values = cells.numbers[:, span(columns)]

    down = _ids(cells).tolist(), _row_details(cells, described)
    across = [cells.header[c] for c in columns], _column_details(cells, columns)
    (feature_ids, annotations), (sample_ids, own) = (
        (down, across) if features == "rows" else (across, down)
    )
    notes, warnings = cells.notes, cells.warnings
    notes.insert(
        0,
        f"Read {len(feature_ids):,} features (in {features}) and {len(sample_ids):,} samples "
        f"(in {OTHER[features]}): {reason}.",
    )
    if described:
        role = "features" if features == "rows" else "samples"
        names = listed((cells.header[c] or "unnamed" for c in described), 10)
        notes.append(f"These columns describe the {role} and are not values: {names}.")
    warn_of_mangling(feature_ids, warnings)
    feature_index = distinct(feature_ids, "feature", warnings)
    sample_index = distinct(sample_ids, "sample", warnings)
    return Dataset(
        values.T if features == "rows" else values,
        sample_index,
        feature_index,
        annotations.set_axis(feature_index),
        typed(own, warnings).set_axis(sample_index) if own.shape[1] else None,
        notes=tuple(notes),
        warnings=tuple(warnings),
        kind=cells.kind or (_kind(cells, sample_ids) if features == "rows" else ""),
        levels=levels_of(own, "category"),
        repeated=(*repeats(feature_ids), *repeats(sample_ids)),
    )


def beside(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The columns of both; the first's, where they share a name."""
    parts = first, second.loc[:, ~second.columns.isin(first.columns)]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)


def _ids(cells: Cells) -> pd.Index:
    assert cells.row_ids is not None
    return cells.row_ids


def name_rows(cells: Cells, features: str | None) -> int | None:
    """Give the rows their ids and drop those that hold no values. Return the column of the ids."""
    if cells.header[:6] == _FEATURE_COUNTS:
        cells.features, cells.format, cells.kind = "rows", "featureCounts output", "counts"
    id_column = _take_ids(cells)
    if id_column is not None or not cells.in_memory or features == "rows":
        _drop_other_rows(cells, id_column)
    return id_column


def _qualify_repeats(cells: Cells) -> None:
    """Where headings repeat under labels such as `Raw abundance`, put those in front."""
    names = pd.Series(cells.header)
    for row in cells.subheaders if repeats(filter(None, cells.header)) else ():
        labels = pd.Series(row).mask(lambda label: label == "").ffill().fillna("")
        if not (qualified := (labels + " " + names).str.strip())[names != ""].duplicated().any():
            cells.header = names.mask(names.duplicated(keep=False), qualified).tolist()
            return


def _take_ids(cells: Cells) -> int | None:
    if cells.row_ids is not None:
        return None
    column = find_id_column(cells)
    if column is None:
        first = int(not cells.in_memory)
        cells.row_ids = pd.Index(map(str, range(first, first + len(cells.numbers))), dtype=object)
        cells.notes.append("The rows have no ids, so they were numbered.")
    else:
        cells.row_ids = pd.Index(
            cells.column_text(column).to_pylist(), dtype=object, name=cells.header[column]
        )
    return column


def _drop_other_rows(cells: Cells, id_column: int | None) -> None:
    """Drop empty rows, remarks, and the tallies that counting tools add."""
    ids = _ids(cells).tolist()
    tallies = matching(ids, vocabulary.TALLY_ROW)
    names = [ids[i] for i in tallies]
    cells.strands = "N_unmapped" in names and (
        len(cells.header) == 4 or "unstranded" in cells.header
    )
    if any("_" in name for name in names):
        cells.features, cells.format, cells.kind = "rows", "HTSeq or STAR output", "counts"
    if tallies:
        cells.notes.append(f"These rows are tallies, and were left out: {listed(names)}.")

    keep = np.ones(len(ids), bool)
    keep[tallies] = False
    # Most rows are cleared by one look at the last column.
    gaps = np.flatnonzero(np.isnan(cells.numbers[:, -1:]).all(axis=1))
    empty = gaps[np.isnan(np.delete(cells.numbers[gaps], id_column or 0, axis=1)).all(axis=1)]
    if cells.lines is not None:
        keep[[i for i in empty if ids[i][:1] in ("", "#")]] = False
        end, blank = len(ids), set(empty.tolist())
        if 0 in blank and ids[0] and vocabulary.heads_ids(ids[0]):
            # Under several header rows, pandas gives the heading of the ids a row of its own.
            keep[0], cells.row_ids = False, _ids(cells).rename(ids[0])
        while end and (end - 1 in blank or not keep[end - 1]):
            end -= 1
        if remarks := [i for i in range(end, len(ids)) if keep[i] and " " in ids[i]]:
            keep[remarks] = False
            cells.notes.append(f"Remarks were left out: {listed(repr(ids[i]) for i in remarks)}.")
    if not keep.all():
        cells.keep_rows(np.flatnonzero(keep))


def _orientation(
    cells: Cells, id_column: int | None, given: str | None, sheet: Sheet | None, named: bool
) -> tuple[str, str]:
    ids = _ids(cells)
    found = orient(cells, ids, sheet)
    if given:
        if found and found[0] != given:
            cells.warnings.append(
                f"--features {given} was followed, but they seem to be in {found[0]}: {found[1]}."
            )
        return given, "--features says so"
    if named and not found:
        return "rows", "--columns names the samples"
    if cells.in_memory and not named:
        if found and found[0] == "rows":
            raise InputError(
                f"{cells.name} seems to have its features in rows ({found[1]}), "
                "but tables in memory are samples × features. "
                'Pass features="rows", or features="columns" to insist.'
            )
        return "columns", "tables in memory are samples × features"
    if found is None:
        columns = [c for c in used_columns(cells, id_column) if not is_text(cells, c)]
        raise undecided(cells, ids, [cells.header[column] for column in columns], sheet)
    return found


def _row_details(cells: Cells, described: list[int]) -> pd.DataFrame:
    """The annotation columns, as they were written."""
    headings = distinct([cells.header[column] for column in described], "column", [])
    columns = {
        h: cells.column_text(c).to_pylist() for h, c in zip(headings, described, strict=True)
    }
    table = pd.DataFrame(columns, index=range(len(cells.numbers)))
    return table if cells.row_details is None else cells.row_details.reset_index(drop=True)


def _column_details(cells: Cells, columns: list[int]) -> pd.DataFrame:
    """What the source and its further header rows say about each column of values."""
    titles, rows = [], []
    for row in cells.subheaders:
        # Perseus has no column for titles, and starts the row with `#!{C:Group}`.
        tag = re.match(r"#!\{(?:\w:)?(.*?)\}", row[0])
        titles.append(tag[1] if tag else next(filter(None, row[: min(columns, default=0)]), row[0]))
        rows.append([row[0][tag.end() :], *row[1:]] if tag else row)
    headings = distinct(titles, "column", [])
    table = pd.DataFrame(dict(zip(headings, rows, strict=True)), range(len(cells.header)))
    if cells.subheaders:
        cells.notes.append(
            f"These rows describe the columns and are not values: {listed(headings)}."
        )
    if cells.column_details is not None:
        table = beside(cells.column_details, table)
    return table.iloc[columns].reset_index(drop=True)


def _kind(cells: Cells, samples: list[str]) -> str:
    """What the ids, their heading, or the name that a pipeline gives its file, says."""
    if typical(_ids(cells), vocabulary.ARRAY_PROBE):
        return "intensities"
    if any(map(vocabulary.SPECTRA.search, (cells.unit, *samples[:1], str(_ids(cells).name)))):
        return "spectra"
    if vocabulary.means(_OTU_HEADING, str(_ids(cells).name)) or typical(_ids(cells), _LINEAGE):
        return "composition"
    return "counts" if re.search(r"merged\.(gene|transcript)_counts", cells.name) else ""
