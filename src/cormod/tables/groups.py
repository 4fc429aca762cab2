"""Groups of features that come from elsewhere: gene sets and existing modules."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from cormod.core.errors import InputError
from cormod.tables import vocabulary
from cormod.tables.cells import spell
from cormod.tables.ids import listed
from cormod.tables.numbers import MISSING
from cormod.tables.records import read_records
from cormod.tables.source import load, to_utf8, unpack

_LABEL_HEADING = re.compile(r".*(module|cluster|communit|colou?r|label).*")
# cormod's own tables put an apostrophe before text that a spreadsheet would run.
_GUARD = re.compile(r"^'(?='*[-=+@])")


def read_gene_sets(source: Any) -> dict[str, list[str]]:
    """Each set's distinct members, from a GMT file or a mapping."""
    if isinstance(source, Mapping):
        if lone := [name for name, members in source.items() if isinstance(members, str)]:
            raise InputError(f"The gene set {lone[0]!r} is one text. Give a list of ids.")
        return {str(name): list(dict.fromkeys(map(spell, ids))) for name, ids in source.items()}
    data = load(source)
    name = Path(source).name
    sets: dict[str, dict[str, None]] = {}
    for line in bytes(to_utf8(unpack(data, name), name)).splitlines():
        title, *rest = (cell.strip().strip('"') for cell in line.decode().split("\t"))
        if ids := list(filter(None, rest[1:])):
            # Enrichr appends a weight to each id.
            members = (re.sub(r",\d\.\d+$", "", member) for member in ids)
            sets.setdefault(title, {}).update(dict.fromkeys(members))
    if not sets:
        raise InputError(
            f"{name} holds no gene set. Each line of a GMT file has a name, a description and "
            "then the ids, separated by tabs."
        )
    return {title: list(members) for title, members in sets.items()}


def read_labels(source: Any) -> pd.Series:
    """Each feature's module as text, from a file or a mapping. Unlabelled features are left out."""
    if isinstance(source, Mapping | pd.Series):
        name, pairs = "The labels", [(spell(a), spell(b)) for a, b in source.items()]
    else:
        name, table = read_records(source)[0]
        pairs = _labelled(table.map(spell), name)
    pairs = list(dict.fromkeys(pair for pair in pairs if pair[1] not in MISSING))
    if not pairs:
        raise InputError(
            f"{name}: no feature has a module. Give a column of ids and one of labels."
        )
    labels = pd.Series([b for _, b in pairs], pd.Index([a for a, _ in pairs], name="feature"))
    if not labels.index.is_unique:
        raise InputError(
            f"{name}: {listed(labels.index[labels.index.duplicated()].unique())} "
            "cannot be in more than one module. Keep one row for each feature."
        )
    return labels.rename("module")


def _labelled(table: pd.DataFrame, name: str) -> list[tuple[str, str]]:
    headings = list(table.columns)
    numbered = headings[0] == "unnamed" and all(map(str.isdigit, table["unnamed"]))
    if numbered and len(headings) > 2 and not vocabulary.means(_LABEL_HEADING, headings[1]):
        headings.pop(0)  # R's row numbers.
    named = [heading for heading in headings if vocabulary.means(_LABEL_HEADING, heading)]
    label = named[0] if named else headings[min(1, len(headings) - 1)]
    ids = next((heading for heading in headings if heading != label), None)
    if ids is None:
        raise InputError(f"{name} has one column. Give a column of ids and one of labels.")
    pairs = [(_GUARD.sub("", a), b) for a, b in zip(table[ids], table[label], strict=True)]
    headless = not named and (table[label] == label).any()
    return [(ids, label), *pairs] if headless else pairs
