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
from cormod.tables.ontology import GeneSets, through_ontology
from cormod.tables.records import read_records
from cormod.tables.source import load, to_utf8, unpack

_GO = re.compile(r"GO:\d{7}")
_LABEL_HEADING = re.compile(r".*(module|cluster|communit|colou?r|label).*")
# cormod's own tables put an apostrophe before text that a spreadsheet would run.
_GUARD = re.compile(r"^'(?='*[-=+@])")


def read_gene_sets(source: Any) -> dict[str, list[str]]:
    """Each set's distinct members, from a GMT file or a mapping."""
    if isinstance(source, Mapping):
        if lone := [name for name, members in source.items() if isinstance(members, str)]:
            raise InputError(f"The gene set {lone[0]!r} is one text. Give a list of ids.")
        return {str(name): list(dict.fromkeys(map(spell, ids))) for name, ids in source.items()}
    name, rows = _rows(source)
    return _sets(rows, name)


def read_collections(sources: Any) -> list[GeneSets]:
    """From GMT files, mappings, GAF files, and tables of genes and their GO ids."""
    found = []
    for source in (
        sources if isinstance(sources, list | tuple) else [sources] * (sources is not None)
    ):
        if isinstance(source, Mapping):
            found.append(GeneSets.of("the sets", read_gene_sets(source)))
            continue
        name, rows = _rows(source)
        genes = _go_annotations([row for row in rows if not row[0].startswith(("!", "#"))])
        found.append(
            through_ontology(name, genes) if genes else GeneSets.of(name, _sets(rows, name))
        )
    return found


def _rows(source: Any) -> tuple[str, list[list[str]]]:
    data, name = load(source), Path(source).name
    lines = map(bytes.decode, bytes(to_utf8(unpack(data, name), name)).splitlines())
    return name, [[cell.strip().strip('"') for cell in line.split("\t")] for line in lines if line]


def _go_annotations(rows: list[list[str]]) -> list[tuple[list[str], list[str]]]:
    """Each line's ids of a gene and its GO ids; nothing if these are the lines of a GMT file."""
    if rows and all(len(row) >= 15 and _GO.fullmatch(row[4]) for row in rows[:20]):
        lines = (row for row in rows if len(row) >= 15 and "NOT" not in row[3].split("|"))
        return [([row[1], row[2], *filter(None, row[10].split("|"))], [row[4]]) for row in lines]
    genes = []
    for row in rows:
        cells = row if len(row) > 1 else [cell.strip('" ') for cell in row[0].split(",")]
        terms, rest = _GO.findall(" ".join(cells)), [c for c in cells if not _GO.search(c)]
        if terms and rest:
            # Annotation tools work on proteins or transcripts, and tables count genes.
            gene = re.sub(r"(\.[tp]?\d+|-[PR][A-Z]|_i\d+)+$", "", rest[0])
            genes.append(([gene, rest[0]], terms))
    # In a GMT file, a line is a term: its id is never repeated, and stands alone.
    terms = [term for _, own in genes for term in own]
    return genes if len(set(terms)) < 0.9 * len(terms) else []


def _sets(rows: list[list[str]], name: str) -> dict[str, list[str]]:
    sets: dict[str, dict[str, None]] = {}
    for title, *rest in rows:
        if ids := list(filter(None, rest[1:])):
            # Enrichr appends a weight to each id.
            members = (re.sub(r",\d\.\d+$", "", member) for member in ids)
            sets.setdefault(title, {}).update(dict.fromkeys(members))
    if not sets:
        raise InputError(
            f"{name} holds no gene set. Each line of a GMT file has a name, a description and "
            "then the ids, separated by tabs. A GAF file, or genes with their GO ids, will do too."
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
