"""A table's cells, before it is known which are samples and which are features."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cormod.core.arrays import Floats, Ints
from cormod.core.errors import InputError
from cormod.tables.numbers import Typed


@dataclass(eq=False)
class Cells:
    """What every reader hands on. Readers of particular formats add what the format says."""

    name: str
    """What messages call the source."""
    header: list[str]
    numbers: Floats
    """Rows × columns; NaN where a cell is missing or is a word."""
    text: dict[int, pa.Array]
    """The cells as written, for the first column and any that may not be values."""
    words: dict[int, Ints]
    """For each column that has any, the rows that hold words."""
    lines: Ints | None = None
    """Each row's line in the file."""
    row_ids: pd.Index | None = None
    """Named after their heading. None until found, unless the source keeps them apart."""
    subheaders: list[list[str]] = field(default_factory=list)
    """Further header rows, which describe the columns."""
    row_details: pd.DataFrame | None = None
    column_details: pd.DataFrame | None = None
    """Annotations that the source keeps apart from its values."""
    declared: Sequence[int] | None = None
    """The columns of values, where the source says which they are."""
    in_memory: bool = False
    features: str | None = None
    format: str = ""
    """The format that says where the features are, with its article."""
    kind: str = ""
    unit: str = ""
    """What the headings called the values, if that was taken off them."""
    strands: bool = False
    """Whether the first columns are STAR's counts of one sample: unstranded, then each strand."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def column_text(self, column: int) -> pa.Array:
        """One column as text."""
        if column in self.text:
            return self.text[column]
        values = pa.array(self.numbers[:, column], from_pandas=True)
        with suppress(pa.ArrowInvalid):  # Whole numbers are written out, without an exponent.
            values = values.cast("int64")
        return values.cast("large_string").fill_null("")

    def lift_rows(self, count: int) -> None:
        """Make the first rows subheaders: they describe the columns, and are not values."""
        if count:
            top = [list(map(spell, row)) for row in self.numbers[:count].tolist()]
            for column, cells in self.text.items():
                for row, cell in zip(top, cells[:count].to_pylist(), strict=True):
                    row[column] = cell
            self.subheaders = self.subheaders + top
            self.keep_rows(np.arange(count, len(self.numbers)))

    def keep_rows(self, rows: Ints) -> None:
        """Drop every other row."""
        self.numbers = self.numbers[span(rows)]
        self.text = {column: cells.take(rows) for column, cells in self.text.items()}
        words = {column: np.flatnonzero(np.isin(rows, at)) for column, at in self.words.items()}
        self.words = {column: at for column, at in words.items() if len(at)}
        self.lines = None if self.lines is None else self.lines[rows]
        self.row_ids = None if self.row_ids is None else self.row_ids[rows]
        self.row_details = None if self.row_details is None else self.row_details.iloc[rows]

    def require_numbers(self, columns: Sequence[int]) -> None:
        """Refuse the first word in these columns."""
        if wordy := [column for column in columns if column in self.words]:
            column = min(wordy, key=lambda column: self.words[column][0])
            row, count = self.words[column][0], sum(len(self.words[c]) for c in wordy)
            others = f", nor are {count - 1:,} other cells" if count > 1 else ""
            raise InputError(
                f"{self.place(row, column)}: {self.text[column][row].as_py()[:60]!r} is not a "
                f"number{others}. Correct it, or write NA for a missing value."
            )

    def place(self, row: int, column: int) -> str:
        """Where a cell is, for a message."""
        line = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        return f"{self.name}, {line}, column {self.header[column]!r}"


def span(positions: Sequence[int] | Ints) -> slice | Sequence[int] | Ints:
    """Rising positions as a slice where they are unbroken, so that indexing makes no copy."""
    unbroken = len(positions) > 0 and positions[-1] - positions[0] == len(positions) - 1
    return slice(positions[0], positions[-1] + 1) if unbroken else positions


def spell(value: Any) -> str:
    """A typed cell as a spreadsheet shows it: 7 rather than 7.0, and nothing for a gap."""
    if isinstance(value, str):
        return value if type(value) is Typed else value.strip()
    if isinstance(value, float | np.floating):
        return "" if value != value else Typed(str(value).removesuffix(".0"))
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, tuple):
        return "_".join(map(spell, value))
    return str(value)
