"""What is known of the features: further annotations, and which are not to be analysed."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cormod.core.errors import InputError
from cormod.tables import vocabulary
from cormod.tables.cells import spell
from cormod.tables.dataset import Dataset
from cormod.tables.ids import listed, matching
from cormod.tables.records import records_of

_DECOY = "a decoy, a contaminant or a control, as the table says"


def loosely(names: pd.Index) -> pd.Index:
    """Ids without their letter case and Ensembl's version."""
    return names.str.replace(r"^(ENS\w+)\.\d+$", r"\1", regex=True).str.upper()


def annotate(dataset: Dataset, source: Any) -> Dataset:
    """Add the columns of a table, by whichever of them holds most of the features' ids."""
    joins = []
    for name, table in records_of(source, "the annotations"):
        for heading, column in table.map(spell).items():
            for form in (pd.Index, loosely):
                ids = form(pd.Index(column, dtype=object))
                first = np.r_[np.flatnonzero(~ids.duplicated()), -1]
                rows = first[ids[first[:-1]].get_indexer(form(dataset.features))]
                joins.append((np.sum(rows >= 0), rows, name, table, heading))
    count, rows, name, table, heading = max(joins, key=lambda join: join[0])
    if not count:
        raise InputError(
            f"No column of {name} holds the ids of the features ({listed(dataset.features, 3)})."
        )
    unnamed = table.columns[table.columns.str.fullmatch(r"unnamed(\.\d+)?")]
    new = table.drop(columns=[heading, *unnamed]).map(spell).reindex(rows, fill_value="")
    own = dataset.annotations.drop(columns=new.columns, errors="ignore")
    note = f"{count:,} of {len(rows):,} features were found in {name}, by its column {heading!r}."
    annotations = pd.concat([new.set_axis(dataset.features), own], axis=1)
    return replace(dataset, annotations=annotations, notes=(*dataset.notes, note))


def set_aside(dataset: Dataset) -> Dataset:
    """Mark decoys and contaminants, and all ranks but one of a table that holds their sums."""
    ids, notes = dataset.features.tolist(), list(dataset.notes)
    reasons = np.full(len(ids), "", object)
    reasons[matching(ids, vocabulary.DECOY_ID)] = _DECOY
    for name, column in dataset.annotations.items():
        if vocabulary.means(vocabulary.DECOY_FLAG, str(name)):
            reasons[column.astype(str).str.fullmatch(vocabulary.DECOY_MARK)] = _DECOY
    if count := np.count_nonzero(reasons):
        notes.append(f"{count:,} decoys, contaminants or controls are not analysed.")
    if (analysed := _one_rank(ids, dataset.annotations)) and any(analysed):
        analysed = [wanted and not reason for wanted, reason in zip(analysed, reasons, strict=True)]
        reasons[~np.array(analysed) & (reasons == "")] = (
            "a sum or a part of the features that are analysed"
        )
        notes.append(
            f"The table holds features beside their sums, so only the {sum(analysed):,} of one "
            f"rank are analysed."
        )
    return replace(dataset, left_out=tuple(reasons) if reasons.any() else (), notes=tuple(notes))


def _one_rank(ids: list[str], annotations: pd.DataFrame) -> list[bool] | None:
    """Species or else the finest rank of a taxonomy; the totals, where they are split once."""
    for name, column in annotations.items():
        # The ranks as Kraken and mothur write them.
        if {"D", "P", "G", "S"} <= set(column[:200]) and column.str.len().max() <= 2:
            return (column == "S").tolist()
        if name == "taxlevel":
            return (column == max(column, key=lambda level: (len(level), level))).tolist()
    known = set(ids)
    for mark in "|;":
        if sum(name.rpartition(mark)[0] in known for name in ids if mark in name) > len(ids) / 3:
            depths = [name.count(mark) for name in ids]
            species = [n.count(mark) for n in ids if re.match(" ?s__", n.rpartition(mark)[2])]
            wanted = species[0] if species else max(depths) * (max(depths) > 1)
            return [depth == wanted for depth in depths]
    return None
