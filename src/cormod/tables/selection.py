"""Analysing only some of the samples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from cormod.core.errors import InputError
from cormod.tables import vocabulary
from cormod.tables.cells import spell
from cormod.tables.dataset import Dataset
from cormod.tables.ids import listed


def study_samples(dataset: Dataset) -> dict[str, list[str]]:
    """What to keep if the table marks its own samples among blanks and controls, as Olink's do."""
    for name, column in () if dataset.sheet is None else dataset.sheet.items():
        marked = vocabulary.means(vocabulary.SAMPLE_TYPE, str(name)) and column.nunique() > 1
        if marked and (
            marks := [mark for mark in column.unique() if str(mark).lower() == "sample"]
        ):
            return {name: marks}
    return {}


def select(dataset: Dataset, keep: Mapping[str, Sequence[str]], drop: Sequence[str]) -> Dataset:
    """The samples that have one of the values in each column of `keep`, less those in `drop`."""
    samples, sheet = dataset.samples, dataset.sheet
    if unknown := [name for name in drop if name not in samples]:
        raise InputError(f"--drop names {listed(unknown)}, and the samples are {listed(samples)}.")
    kept = ~samples.isin(drop)
    for name, wanted in keep.items():
        if sheet is None or name not in sheet:
            columns = "there is none" if sheet is None else f"it has {listed(sheet.columns, 12)}"
            raise InputError(f"--keep needs a column {name!r} in the sample sheet; {columns}.")
        values = sheet[name].astype(object).map(spell)
        if absent := [value for value in wanted if value not in set(values)]:
            levels = listed(values.unique(), 12)
            raise InputError(f"--keep finds no sample with {name}={absent[0]}; {name} is {levels}.")
        kept &= values.isin(wanted).to_numpy()
    note = f"{kept.sum():,} of {len(kept):,} samples are analysed"
    rules = [f"{name}={','.join(values)}" for name, values in keep.items()]
    note += f": --keep {','.join(rules)!r}." if keep else ", as --drop asked."
    return replace(
        dataset,
        values=np.compress(kept, dataset.values, axis=0),
        samples=samples[kept],
        sheet=None if sheet is None else sheet[kept],
        notes=(*dataset.notes, note),
    )
