"""Delimited text as rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from threading import Lock
from typing import NamedTuple

from cormod.core.errors import InputError
from cormod.tables.numbers import MISSING, classify, strings
from cormod.tables.source import Bytes

# In order of preference: free text holds more spaces than commas, and more commas than tabs.
_SEPARATORS = "\t;,| "
_LINE = re.compile(rb"[^\r\n]+(?:\r*\n|\r)?|\r*\n|\r")
_HEAD_ROWS, _HEAD_ROWS_IF_WIDE, _HEAD_CELLS = 100, 6, 5000
_MISSING = set(MISSING)
_lifting = Lock()


class Row(NamedTuple):
    line: int
    cells: list[str]
    ended: bool = True
    """Whether empty cells at its end could have been left out, and the file was not cut there."""

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def has_number(self) -> bool:
        return any(cell[-1:].isdigit() for cell in self.cells[len(self.cells) // 2 :])

    @property
    def is_comment(self) -> bool:
        first = self.cells[0] if self.cells else ""
        return first.startswith(("#", "!")) and not first[1:].isdigit()  # Mice are called #12.


@dataclass(frozen=True)
class Text:
    """UTF-8 text and the separator between its cells."""

    name: str
    data: Bytes
    separator: str

    def offset(self, line: int) -> int:
        """The byte at which a line starts."""
        return next(islice(_LINE.finditer(self.data), line - 1, None)).start()

    def rows(self, first: int = 1) -> Iterator[Row]:
        """Every row, with its cells trimmed. `first` is the number of the first line."""
        spaced, ends, line = self.separator == " ", [0], first

        def lines(start: int) -> Iterator[str]:
            for match in _LINE.finditer(self.data, start):
                ends.append(match.end())
                text = match[0].decode(errors="replace")
                yield (text.strip() if spaced else text.rstrip("\r\n")) + "\n"

        reader = csv.reader(lines(0), delimiter=self.separator, skipinitialspace=True)
        while (cells := _next_row(reader)) is not None:
            if (len(ends) > 2 or "\n" in "".join(cells[-1:])) and _swallows_rows(
                cells, self.separator
            ):
                # The mark that opened it is a letter of the text, such as a stray one in a name.
                cells = self.data[ends[0] : ends[1]].decode(errors="replace").split(self.separator)
                del ends[2:]
                reader = csv.reader(lines(ends[1]), reader.dialect)
            ended = not spaced and self.data[ends[-1] - 1] in b"\r\n"
            yield Row(line, list(map(str.strip, cells)), ended)
            line += len(ends) - 1
            del ends[:-1]


def _next_row(reader: Iterator[list[str]]) -> list[str] | None:
    """Lift the process's limit on a cell for one row: featureCounts lists every exon in one."""
    with _lifting:
        limit = csv.field_size_limit(2**31 - 1)
        try:
            return next(reader, None)
        finally:
            csv.field_size_limit(limit)


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell that spans lines holds whole rows, and is not just a wrapped remark."""
    if separator == " ":
        return True
    inside = sum(cell.count(separator) for cell in cells if "\n" in cell)
    return inside >= max(len(cells) - 1, 2)


def head_of(rows: Iterable[Row]) -> list[Row]:
    """Enough of the first rows, less the empty ones, to show how a table is laid out."""
    head, count, cells = list[Row](), 0, 0
    for row in rows:
        empty = 2 * sum(cell in _MISSING for cell in row.cells) > len(row.cells)
        if row.filled and not (empty and len(head) > _HEAD_ROWS and not row.has_number):
            head.append(row)
        if row.filled > 1 and not row.is_comment and (row.has_number or not empty):
            count, cells = count + 1, cells + row.filled
        if count >= _HEAD_ROWS or len(head) >= 20 * _HEAD_ROWS:
            break
        if count >= _HEAD_ROWS_IF_WIDE and cells >= _HEAD_CELLS:
            break
    return head


def usual_rows(head: list[Row]) -> list[Row]:
    """The rows that have the commonest number of cells."""
    rows = [row for row in head if row.filled > 1 and not row.is_comment]
    widths = Counter(len(row.cells) for row in reversed(rows))
    return [row for row in rows if len(row.cells) == max(widths, key=widths.__getitem__)]


def delimit(data: Bytes, name: str, *, numeric: bool) -> Text:
    """Find the separator: the one that gives even rows and, in a table of values, numbers."""

    def merit(text: Text) -> float:
        head = head_of(text.rows())
        rows = usual_rows(head)
        if not rows:
            return 0
        # Rows may be shorter than the first, if they have lost their empty cells.
        even = max(len(rows), sum(3 < len(row.cells) <= len(head[0].cells) for row in head) / 2)
        evenness = even / sum(not row.is_comment for row in head)
        if numeric:
            number, word = classify(strings(c for row in rows for c in row.cells[1:][-200:]))
            evenness *= (number.sum() + 0.01) / (number.sum() + word.sum() + 0.01)
        return evenness

    start = data[: 1 << 20]
    if not start.strip():
        raise InputError(f"{name} is empty. Check that it was written or copied in full.")
    found = [Text(name, data, s) for s in _SEPARATORS if s.encode() in start]
    if len(found) < 2:
        return found[0] if found else Text(name, data, "\t")
    merits = list(map(merit, found))
    # A title or a short row costs the right separator a little, so the preferred one need not win.
    return next(text for text, m in zip(found, merits, strict=True) if m >= 0.4 * max(merits))
