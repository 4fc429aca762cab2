"""Small tables of text: sample sheets and lists of labels."""

from pathlib import Path
from typing import Any

import pandas as pd

from cormod.core.errors import InputError
from cormod.tables.cells import spell
from cormod.tables.ids import distinct
from cormod.tables.layout import ragged
from cormod.tables.objects import read_parquet
from cormod.tables.rows import Row, delimit, head_of, usual_rows
from cormod.tables.source import load, to_utf8, unpack
from cormod.tables.vocabulary import heads_ids
from cormod.tables.workbook import is_workbook, worksheets


def records_of(source: Any, name: str) -> list[tuple[str, pd.DataFrame]]:
    """The tables of a file, or a frame that messages call `name`."""
    if isinstance(source, pd.DataFrame | pd.Series):
        return [(name, with_index(pd.DataFrame(source)))]
    return read_records(source)


def read_records(path: Any) -> list[tuple[str, pd.DataFrame]]:
    """A file's table, or one for each worksheet that has one, with what to call it."""
    data = load(path)
    name = Path(path).name
    data = unpack(data, name)
    if data[:4] == b"PAR1":
        return [(name, with_index(read_parquet(data, name)))]
    if is_workbook(data):
        sheets = list(worksheets(data, name, None))
    else:
        rows = list(delimit(to_utf8(data, name), name, numeric=False).rows())
        # An Illumina sheet has the run's settings above its [Data].
        start = next((i + 1 for i, row in enumerate(rows) if row.cells[:1] == ["[Data]"]), 0)
        sheets = [(name, rows[start:])]
    tables = [(title, _table(rows, title)) for title, rows in sheets if usual_rows(head_of(rows))]
    if not tables:
        raise InputError(f"{name} holds no table. It needs a header, ids and at least one column.")
    return tables


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame whose index, where its ids may be, is its last column."""
    table = frame.reset_index(drop=True).set_axis(range(frame.shape[1]), axis=1)
    table[frame.shape[1]] = list(map(spell, frame.index))
    return table.set_axis(_headings([*map(spell, frame.columns), spell(frame.index.name)]), axis=1)


def _headings(names: list[str]) -> pd.Index:
    return distinct(names, "column", [])


def _table(rows: list[Row], name: str) -> pd.DataFrame:
    rows = [row for row in rows if row.filled]
    usual = usual_rows(head_of(rows))
    width, filled = len(usual[0].cells), sorted(row.filled for row in usual)[len(usual) // 2]

    def is_header(row: Row) -> bool:
        # QIIME's header starts with #, but has no space after it as remarks do.
        remark = row.is_comment and row.cells[0][1:2] in (" ", "#")
        return not remark and len(row.cells) >= width - 1 and row.filled >= 0.6 * (filled - 0.5)

    # A lone heading is the header only if it lacks just the heading of the ids.
    starts = [i for i, row in enumerate(rows) if is_header(row)]
    start = starts[0]
    if rows[start].filled == 1 and len(starts) > 1:
        lone, below = rows[start], rows[starts[1]]
        if (len(lone.cells) == width and lone.cells[0]) or heads_ids(below.cells[0]):
            start = starts[1]
    header = rows[start].cells
    body = [row for row in rows[start + 1 :] if not row.is_comment and row.cells != header]
    if len(header) == width - 1:
        header = ["", *header] if any(row.cells[-1] for row in usual) else [*header, ""]
    for row in body:
        if any(row.cells[len(header) :]):
            raise ragged(name, row, len(header))
    # Spreadsheets leave out the empty cells at the end of a row.
    cells = [(row.cells + [""] * len(header))[: len(header)] for row in body]
    table = pd.DataFrame(cells, columns=_headings(header), dtype=object)
    return table.loc[:, [bool(h) or any(row[i] for row in cells) for i, h in enumerate(header)]]
