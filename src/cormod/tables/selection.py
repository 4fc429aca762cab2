"""Analysing only some of the samples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from cormod.core.errors import InputError
from cormod.tables import vocabulary
from cormod.tables.cells import spell
from cormod.tables.dataset import Dataset
from cormod.tables.ids import listed

_MOST_LEVELS = 200


def study_samples(dataset: Dataset) -> dict[str, list[str]]:
    """What to keep if the table marks its own samples among blanks and controls, as Olink's do."""
    for name, column in () if dataset.sheet is None else dataset.sheet.items():
        marked = vocabulary.means(vocabulary.SAMPLE_TYPE, str(name)) and column.nunique() > 1
        if marked and (
            marks := [mark for mark in column.unique() if str(mark).lower() == "sample"]
        ):
            return {name: marks}
    return {}


def split(dataset: Dataset, name: str) -> Iterator[tuple[str, Dataset]]:
    """The samples of each level of a column, which they then no longer have."""
    column, sheet = _column(dataset, name, "--by"), pd.DataFrame(dataset.sheet).drop(columns=name)
    levels = [level for level in dict.fromkeys([*dataset.levels.get(name, ()), *column]) if level]
    if not 0 < len(levels) <= _MOST_LEVELS:
        raise InputError(f"--by takes up to {_MOST_LEVELS} levels, and {name} has {len(levels):,}.")
    dataset = replace(dataset, sheet=sheet if sheet.shape[1] else None)
    for level in levels:
        if count := (kept := (column == level).to_numpy()).sum():
            note = f"The {count:,} of {len(kept):,} samples with {name} = {level} are analysed."
            yield level, replace(dataset.take(kept), notes=(*dataset.notes, note))


def _column(dataset: Dataset, name: str, option: str) -> pd.Series:
    if (sheet := dataset.sheet) is None or name not in sheet:
        columns = "there is none" if sheet is None else f"it has {listed(sheet.columns, 12)}"
        raise InputError(f"{option} needs a column {name!r} in the sample sheet; {columns}.")
    return sheet[name].astype(object).map(spell)


def select(dataset: Dataset, keep: Mapping[str, Sequence[str]], drop: Sequence[str]) -> Dataset:
    """The samples that have one of the values in each column of `keep`, less those in `drop`."""
    samples = dataset.samples
    if unknown := [name for name in drop if name not in samples]:
        raise InputError(f"--drop names {listed(unknown)}, and the samples are {listed(samples)}.")
    kept = ~samples.isin(drop)
    for name, wanted in keep.items():
        values = _column(dataset, name, "--keep")
        if absent := [value for value in wanted if value not in set(values)]:
            levels = listed(values.unique(), 12)
            raise InputError(f"--keep finds no sample with {name}={absent[0]}; {name} is {levels}.")
        kept &= values.isin(wanted).to_numpy()
    note = f"{kept.sum():,} of {len(kept):,} samples are analysed"
    rules = [f"{name}={','.join(values)}" for name, values in keep.items()]
    note += f": --keep {','.join(rules)!r}." if keep else ", as --drop asked."
    return replace(dataset.take(kept), notes=(*dataset.notes, note))
