"""GEO series matrices."""

import re
from collections import defaultdict
from itertools import chain, count

import pandas as pd

from cormod.core.errors import InputError
from cormod.tables.cells import Cells
from cormod.tables.delimited import cells_of_text
from cormod.tables.rows import Text, delimit
from cormod.tables.source import Bytes
from cormod.tables.traits import typed

BEGIN, END = b"!series_matrix_table_begin", b"!series_matrix_table_end"


def read_series_matrix(data: Bytes, name: str, *, threads: int | None, with_sheet: bool) -> Cells:
    """The table between the two markers, and the characteristics listed above it."""
    begin, end = data.find(BEGIN), data.rfind(END)
    if end < begin:
        raise InputError(f"{name} ends before {END.decode()}. Download it again.")
    if len(data[begin : min(end, begin + 2**24)].strip().splitlines()[:3]) < 3:
        raise InputError(
            f"{name} is a GEO series matrix that holds no values, as is usual for sequencing. "
            "Take the table of counts from the series' supplementary files."
        )
    # Blank lines stand in for the preamble, so that messages give true line numbers.
    start = data.find(b"\n", begin) + 1
    body = b"\n" * data[:start].count(b"\n") + data[start : data.rfind(b"\n", 0, end) + 1]
    text = delimit(body, name, numeric=True)
    cells = cells_of_text(text, threads=threads)
    cells.features, cells.format = "rows", "a GEO series matrix"
    if with_sheet:
        preamble = Text(name, data[max(data.find(b"!Sample_"), 0) : begin], text.separator)
        cells.column_details = _characteristics(preamble, len(cells.header))
    return cells


def _characteristics(preamble: Text, width: int) -> pd.DataFrame:
    """One row per column of the table. Samples need not list their traits in the same order."""
    columns: dict[str, list[str]] = defaultdict(lambda: [""] * width)
    for row in preamble.rows():
        field = row.cells[0].removeprefix("!Sample_") if row.cells else ""
        if field.startswith(("title", "source_name", "characteristics")):
            for column, cell in enumerate(row.cells[1:width], 1):
                for key, value in _tagged(field, cell):
                    names = chain([key], (f"{key}.{n}" for n in count(1)))
                    columns[next(n for n in names if not columns[n][column])][column] = value
    return typed(pd.DataFrame(columns, index=range(width)), [])


def _tagged(field: str, cell: str) -> list[tuple[str, str]]:
    """`age: 40; sex: M` as two traits. A text without a tag is named after its field."""
    if not field.startswith("characteristics") or ":" not in cell:
        return [(field.removesuffix("_ch1"), cell)] * bool(cell)
    channel = "" if field.endswith("ch1") else field[-4:]
    parts = (part.partition(":") for part in re.split(r"[;,](?=\s*[^\W\d][^:;,]*: )", cell))
    return [
        (key.strip() + channel, value.strip()) if colon else (field.removesuffix("_ch1"), key)
        for key, colon, value in parts
    ]
