"""Sample sheets, joined by id."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any
from unicodedata import normalize

import pandas as pd

from cormod.core.errors import InputError
from cormod.tables import vocabulary
from cormod.tables.cells import spell
from cormod.tables.ids import listed
from cormod.tables.records import records_of
from cormod.tables.traits import levels_of, typed

_TOKEN = re.compile(r"[^\W_]+")
_FRACTION = re.compile(r"-?\d*\.\d*[1-9]\d*")
_LEADING = 5  # Any of a sheet's first columns may hold the ids, whatever they look like.
_READS = re.compile(r"(fastq|fq|file(name)?|bam|lane|run)[12]?")
_MOST_TOKENS, _MOST_LOOSE = 40, 5000  # Of an id, and of the ids, that are searched for parts.


@dataclass(frozen=True)
class IdColumn:
    """A column that may hold the sample ids."""

    source: str
    table: pd.DataFrame
    heading: str
    ids: list[str]

    @property
    def counts_rows(self) -> bool:
        first = int(self.ids[:1] == ["1"])
        return self.ids == list(map(str, range(first, first + len(self.ids))))

    @cached_property
    def names(self) -> "Names":
        return Names(self.ids)


class Names:
    """Ids, by what is left of them after what tools do to them."""

    def __init__(self, ids: Sequence[str]) -> None:
        self.ids = dict.fromkeys(filter(None, ids))
        self.bare: dict[str, list[str]] = defaultdict(list)
        for name in self.ids:
            self.bare[_bare(name)].append(name)

    @cached_property
    def parts(self) -> dict[str, list[str]]:
        """By each run of whole words inside them: a barcode's start, or the stem of a path."""
        parts = defaultdict(list)
        for name in self.ids if len(self.ids) <= _MOST_LOOSE else ():
            words = _TOKEN.findall(name)[-_MOST_TOKENS:]
            runs = (words[i:j] for i, j in combinations(range(len(words) + 1), 2))
            # A number amid a name is no id.
            for run in {".".join(r) for r in runs if r[0] == words[0] or not "".join(r).isdigit()}:
                parts[run].append(name)
        return parts

    def inside(self, longer: "Names") -> dict[str, str]:
        """For each of the longer ids, the one longest id of these that it holds."""
        found = defaultdict(list)
        for key in self.bare.keys() & longer.parts.keys():
            for name in longer.parts[key]:
                found[name].extend(self.bare[key])
        best = {name: max(each, key=len) for name, each in found.items()}
        return {
            name: own for name, own in best.items() if all(other in own for other in found[name])
        }


class Sheet:
    """A sample sheet whose id column is not yet known."""

    def __init__(self, source: Any) -> None:
        self.columns = [
            IdColumn(name, table, str(heading), list(map(spell, table[heading])))
            for name, table in records_of(source, "the sample sheet")
            for place, (heading, cells) in enumerate(zip(table, table.to_numpy().T, strict=True))
            if place < _LEADING or place == table.shape[1] - 1 or _could_be_ids(cells[:50])
        ]

    def listed_among(self, ids: Sequence[str], loosely: bool = True) -> set[str]:
        """Those of these ids that the sheet lists, if they are its samples on the whole."""
        names, best = Names(ids), set[str]()
        for column in self.columns:
            # Row numbers would match anything that is numbered.
            if column.counts_rows and vocabulary.side_of(column.heading) != "columns":
                continue
            shared = _match(names, column, loosely).keys()
            named = sum(not _bare(name).isdigit() for name in shared)
            if 2 * len(shared) > len(names.ids) or 2 * named > len(column.ids):
                best = max(best, set(shared), key=len)
        return best

    def join(
        self, samples: list[str], notes: list[str], warnings: list[str]
    ) -> tuple[pd.DataFrame, dict[str, list[str]]]:
        """One row for each of these samples, in their order; and the levels in the sheet's."""

        def merit(pair: tuple[IdColumn, dict[str, str]]) -> tuple[int, bool, int]:
            column, matches = pair
            exact = sum(sample == match for sample, match in matches.items())
            return len(matches), not column.counts_rows, exact

        names = Names(samples)
        for loosely in (False, True):
            column, matches = max(((c, _match(names, c, loosely)) for c in self.columns), key=merit)
            if 2 * len(matches) > len(names.ids):
                break
        if not matches:
            column = max(self.columns, key=lambda column: len(set(column.ids)))
            raise InputError(
                f"No column of {column.source} holds the ids of the samples "
                f"({_with_near_matches(samples, [i for c in self.columns for i in c.ids])}). "
                "A sheet is joined by id, never by position: add a column of these ids."
            )
        if column.heading in set(samples) - matches.keys():
            raise InputError(
                f"{column.source} starts with the sample {column.heading!r}, so it has no header. "
                "Add a first row that names its columns."
            )
        used = set(matches.values())
        table = column.table.set_axis(column.ids).drop(columns=column.heading)
        table = table.drop(columns=[c.heading for c in self._row_numbers(column)])
        table = _one_row_each(table[table.index.isin(used)], column.source)
        notes.append(
            f"{len(matches):,} of {len(set(samples)):,} samples were found in {column.source}, "
            f"by its column {column.heading!r}."
        )
        if respelled := [f"{a} = {b}" for a, b in matches.items() if a != b]:
            warnings.append(
                f"Some ids are spelled differently in the table and in {column.source}, and were "
                f"taken to be the same: {listed(respelled)}."
            )
        unused = [i for i in dict.fromkeys(column.ids) if i and i not in used]
        if absent := [sample for sample in samples if sample not in matches]:
            spare = f" Its rows without a sample: {listed(unused)}." if unused else ""
            warnings.append(
                f"{len(absent):,} sample(s) are not in {column.source}, and have missing values "
                f"for its columns: {_with_near_matches(absent, unused)}.{spare}"
            )
        elif unused:
            notes.append(f"Rows of {column.source} without a sample: {listed(unused)}.")
        table = typed(table, warnings)
        joined = table.reindex([matches.get(sample) for sample in samples])
        return joined.reset_index(drop=True), levels_of(table) | levels_of(column.table, "category")

    def _row_numbers(self, chosen: IdColumn) -> list[IdColumn]:
        """The columns without a heading in which R and pandas number the rows."""
        return [
            column
            for column in self.columns
            if column.table is chosen.table
            and column is not chosen
            and re.fullmatch(r"unnamed(\.\d+)?|Unnamed: 0", column.heading)
            and all(map(str.isdigit, filter(None, column.ids)))
        ]


def _could_be_ids(cells: Sequence[Any]) -> bool:
    """Neither measurements nor a few levels."""
    measured = any(_FRACTION.fullmatch(str(cell)) for cell in cells[:5])
    return not measured and 4 * len(set(map(str, cells))) > len(cells)


def _one_row_each(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """Merge the rows of an id, which may differ only in the files and lanes of its reads."""
    if table.index.is_unique:
        return table
    differs = table.map(spell).groupby(level=0).nunique() > 1
    varying = list(differs.columns[differs.any()])
    if traits := [name for name in varying if not vocabulary.means(_READS, name)]:
        raise InputError(
            f"{source} has rows that differ for the same id: "
            f"{listed(differs.index[differs[traits].any(axis=1)])} (in {listed(traits)}). "
            "Keep one row for each."
        )
    return table[~table.index.duplicated()].drop(columns=varying)


def _bare(name: str) -> str:
    """An id less what tools do to it: R's dots and X, and Excel's lost zeros."""
    name = re.sub(r"^(\d+)\.0$", r"\1", name)  # pandas, in a column of numbers with a gap.
    name = re.sub(r"^X(?=\d)", "", re.sub(r"[\W_]", ".", normalize("NFKC", name)))
    return name.lstrip("0") or name if name.isdigit() else name


def _match(samples: Names, column: IdColumn, loosely: bool) -> dict[str, str]:
    """Each sample's id in the sheet: its own, or the one respelling that fits no other sample.

    Loosely, if that leaves most without one: the id that it holds, or the only one that holds it.
    """
    theirs = column.names
    matches = {
        samples.bare[key][0]: theirs.bare[key][0]
        for key in samples.bare.keys() & theirs.bare.keys()
        if len(samples.bare[key]) == len(theirs.bare[key]) == 1
    } | {name: name for name in samples.ids.keys() & theirs.ids.keys()}
    # A column of groups is no column of ids, although the samples may be named after it.
    names_rows = 2 * len(theirs.ids) > len(column.ids) and not column.counts_rows
    if loosely and names_rows and 2 * len(matches) <= min(len(samples.ids), len(theirs.ids)):
        holders = samples.inside(theirs)
        uses = Counter(holders.values())
        longer = {sample: name for name, sample in holders.items() if uses[sample] == 1}
        matches = max(longer, theirs.inside(samples), key=len) | matches
    return {name: matches[name] for name in samples.ids if name in matches}


def _with_near_matches(samples: list[str], candidates: list[str]) -> str:
    """Near is the same letters and digits. One that differs would be another patient."""

    def key(name: str) -> str:
        return re.sub(r"[\W_]|(?<!\d)0+(?=\d)", "", name.casefold())

    near = {key(name): name for name in candidates[:20_000]}
    return listed(
        f"{name} (near {near[key(name)]})" if key(name) in near else name for name in samples
    )
