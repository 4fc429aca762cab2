"""The cells of delimited text and of worksheets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import dropwhile, islice

import numpy as np
import pyarrow as pa

from cormod.core.arrays import Floats
from cormod.core.errors import InputError
from cormod.tables import numbers
from cormod.tables.blocks import Block, read_blocks
from cormod.tables.cells import Cells
from cormod.tables.layout import Layout, find_layout, ragged
from cormod.tables.limits import check_size
from cormod.tables.rows import Row, Text, head_of

_BATCH_CELLS = 200_000


def cells_of_text(text: Text, threads: int | None) -> Cells:
    """Read delimited text: by blocks, and row by row from the first irregular block to the last."""
    layout = find_layout(head_of(text.rows()), text.name)
    usual = "," if text.separator == ";" else "."
    try:
        mark = _decimal_mark([row.cells for row in layout.body], layout, text.name, usual)
    except InputError:  # Later rows may settle it.
        return cells_of_rows(text.rows(), layout, text.name, usual)
    blocks, values = read_blocks(text, layout, mark, threads)
    irregular = [i for i, block in enumerate(blocks) if block.text is None]
    if not irregular:
        return _described(_of_blocks(blocks, values, layout, text.name, mark), layout, mark)

    first, last = blocks[irregular[0]], blocks[irregular[-1]]
    stretch = replace(text, data=text.data[first.bytes.start : last.bytes.stop])
    rows = stretch.rows(layout.body[0].line + first.rows.start)
    middle, its_mark = _of_rows(rows, layout, text.name, mark)
    before, after = blocks[: irregular[0]], blocks[irregular[-1] + 1 :]
    if its_mark != mark and (before or after):
        return cells_of_rows(text.rows(), layout, text.name, usual)
    parts = [_of_blocks(part, values, layout, text.name, mark) for part in (before, after) if part]
    parts.insert(bool(before), middle)
    return _described(_stacked(parts) if before or after else middle, layout, its_mark)


def cells_of_rows(rows: Iterable[Row], layout: Layout, name: str, usual: str = ".") -> Cells:
    """Read rows of text, with their blank lines, remarks and formatted numbers."""
    body = dropwhile(lambda row: row.line < layout.body[0].line, rows)
    cells, mark = _of_rows(body, layout, name, usual)
    return _described(cells, layout, mark)


def _of_blocks(blocks: list[Block], values: Floats, layout: Layout, name: str, mark: str) -> Cells:
    start, stop = blocks[0].rows.start, blocks[-1].rows.stop
    lines = layout.body[0].line + np.arange(start, stop)
    cells = Cells(name, layout.header, values[start:stop], {}, {}, lines)
    for column, *pieces in zip(layout.textual, *(b.text or () for b in blocks), strict=True):
        cells.text[column] = pa.concat_arrays(pieces)
        cells.numbers[:, column], word = numbers.parse(cells.text[column], mark)
        cells.words[column] = np.flatnonzero(word)
    return cells


def _of_rows(rows: Iterable[Row], layout: Layout, name: str, usual: str) -> tuple[Cells, str]:
    width, lines, batches = len(layout.header), [], []
    spread: list[list[str]] = []
    body = _whole_rows(rows, layout, name)
    while batch := list(islice(body, _BATCH_CELLS // width + 1)):
        lines += [row.line for row in batch]
        check_size(name, len(lines), width, so_far=True)
        spread += [row.cells for row in (batch[:10] if spread else batch)]
        batches.append(numbers.strings([cell for row in batch for cell in row.cells]))
    flat = pa.chunked_array(batches, pa.large_string()).combine_chunks()
    del batches
    mark = _decimal_mark(spread, layout, name, usual)
    values, word = numbers.parse(flat, mark)
    gaps = np.flatnonzero(np.isnan(values) & ~word)
    errors = gaps[numbers.matches(flat.take(gaps), numbers.ERROR) & (gaps % width > 0)]
    values, word = values.reshape(-1, width), word.reshape(-1, width)
    cells = Cells(name, layout.header, values, {}, {}, np.array(lines, int))
    for column in {*layout.textual, *np.flatnonzero(word.any(axis=0)).tolist()}:
        cells.text[column] = flat.take(np.arange(column, len(flat), width))
        cells.words[column] = np.flatnonzero(word[:, column])
    if len(errors):
        layout.warnings.append(
            f"{len(errors):,} cell(s) hold a spreadsheet's error, and count as missing. The first "
            f"is {flat[errors[0]].as_py()} at {cells.place(*divmod(errors[0], width))}."
        )
    return cells, mark


def _stacked(parts: list[Cells]) -> Cells:
    values = np.concatenate([part.numbers for part in parts])
    lines = np.concatenate([np.asarray(part.lines) for part in parts])
    cells = Cells(parts[0].name, parts[0].header, values, {}, {}, lines)
    starts = np.cumsum([0, *(len(part.numbers) for part in parts[:-1])])
    for column in set().union(*(part.text for part in parts)):
        cells.text[column] = pa.concat_arrays([part.column_text(column) for part in parts])
        cells.words[column] = np.concatenate(
            [p.words[column] + s for p, s in zip(parts, starts, strict=True) if column in p.words]
        )
    return cells


def _whole_rows(rows: Iterable[Row], layout: Layout, name: str) -> Iterator[Row]:
    """Rows at the table's width. Remarks may follow the table, but not interrupt it."""
    width, remark, after_gap, short = len(layout.header), None, False, []
    gaps = False
    for row in rows:
        cells = row.cells
        if not row.filled:
            after_gap = True
            continue
        if cells[:width] == layout.header:
            continue  # Printed pages and joined files repeat the header.
        if any(cells[width:]) or len(cells) < width - (not layout.header[-1]):
            if row.is_comment:
                continue
            prose = " " in cells[0] and not numbers.classify(numbers.strings(cells[1:]))[0].any()
            if prose or (after_gap and 2 * row.filled < width):
                remark = remark or row
                continue
            if not layout.may_be_trimmed(row):
                raise ragged(name, row, width)
            short.append(row)
        if remark:
            raise ragged(name, remark, width)
        yield Row(row.line, cells[:width] + [""] * (width - len(cells)))
        after_gap, gaps = False, gaps or "" in cells
    # One such row in a table that is otherwise full may as well have lost a cell in its middle.
    if len(short) == 1 and not gaps and width - 1 not in layout.textual:
        raise ragged(name, short[0], width)
    if short:
        layout.warnings.append(
            f"{len(short):,} row(s) of {name} end early, the first at line {short[0].line}. Their "
            "last cells count as missing, as when a spreadsheet leaves out empty ones."
        )
    if remark:
        layout.warnings.append(f"Remarks in {name} were left out, starting at line {remark.line}.")


def _decimal_mark(rows: list[list[str]], layout: Layout, name: str, usual: str) -> str:
    width = len(layout.header)
    first = max(1, width - 200)
    cells = [c for row in rows if len(row) >= width for c in row[first:width]]
    return numbers.decimal_mark(cells, width - first, name, usual)


def _described(cells: Cells, layout: Layout, mark: str) -> Cells:
    cells.words = {column: rows for column, rows in cells.words.items() if len(rows)}
    cells.subheaders, cells.warnings = layout.subheaders, list(dict.fromkeys(layout.warnings))
    if mark == ",":
        cells.notes.append("Numbers were read with a decimal comma: 1.234,5 is 1234.5.")
    return cells
