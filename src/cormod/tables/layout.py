"""Where a table's header is, and where its values start."""

from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from cormod.core.arrays import Bools
from cormod.core.errors import InputError
from cormod.tables import vocabulary
from cormod.tables.numbers import classify, parse, strings
from cormod.tables.rows import Row, usual_rows


@dataclass
class Layout:
    header: list[str]
    body: list[Row]
    """The first rows of values."""
    textual: list[int]
    """Columns to keep as written, because they may be ids or annotations."""
    subheaders: list[list[str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def may_be_trimmed(self, row: Row) -> bool:
        """Whether a row may only lack empty cells at its end, and has not lost its id."""
        number = classify(strings(each.cells[0] for each in (row, *self.body[-3:])))[0]
        return row.ended and len(row.cells) < len(self.header) and not number[0] > number[1:].all()


def ragged(name: str, row: Row, width: int) -> InputError:
    """The error for a row of the wrong length."""
    return InputError(
        f"{name}, line {row.line}: {len(row.cells)} cell(s), where the other rows have {width}. "
        "Mend or remove that line; write NA for a missing value, and put quotation marks around "
        "text that holds the separator."
    )


def find_layout(head: list[Row], name: str) -> Layout:
    """Tell titles, header rows and values apart in the first rows of a table."""
    usual = usual_rows(head)
    if not usual:
        raise _no_values(name)
    width = _width(head, usual)
    open_ended = not any(row.cells[-1] for row in usual[1:] if len(row.cells) == width)
    fitted: list[Row] = []
    for row in head:
        if fitted and len(row.cells) < width and not (row.is_comment or fitted[-1].filled < 2):
            header_next = not classify(strings(row.cells[1:]))[0].any() and len(fitted) < 3
            row = row if header_next else Row(row.line, row.cells + [""] * (width - len(row.cells)))
        if cells := _fit(row, width, open_ended):
            fitted.append(Row(row.line, cells))
    number, word = (
        mask.reshape(-1, width) for mask in classify(strings(c for r in fitted for c in r.cells))
    )
    lower = slice(np.r_[0, np.flatnonzero(number[:, 1:].any(axis=1))][-1] // 2, None)
    numeric = number[lower].sum(axis=0) > word[lower].sum(axis=0)
    numeric[0] = False
    if not numeric.any():
        raise _no_values(name)

    numbers, words = number[:, numeric].sum(axis=1), word[:, numeric].sum(axis=1)
    # A title that a spreadsheet padded with empty cells is as long as any row.
    rows = [i for i in range(len(fitted)) if 2 * (numbers[i] + words[i]) > numeric.sum()]
    rows = rows or np.flatnonzero(numbers + words).tolist()
    top: list[int] = []
    for position, i in enumerate(rows[:-1]):
        if numbers[i] == 0 or (
            top and not fitted[i].cells[0] and (words > numbers)[i : i + 5].any()
        ):
            is_header = True
        elif top:
            is_header = _is_true_header(fitted[i], fitted[top[-1]], words[i] > numbers[i])
        else:
            below = [fitted[j] for j in rows[position + 1 :]]
            is_header = _is_header(fitted[i], below, numeric, words[i])
        if not is_header:
            break
        top.append(i)
    top = [i for i in top if not fitted[i].is_comment or i == top[-1]]

    if top:
        chosen = max(top, key=lambda i: len(set(fitted[i].cells) - {""}))
        header, last = fitted[chosen].cells, fitted[top[-1]].line
        # Rows among those of the header describe the columns too, however empty they are.
        among = [i for i in range(chosen, top[-1]) if i not in top and not fitted[i].is_comment]
        layout = Layout(
            header, [], [], [fitted[i].cells for i in sorted({*top, *among} - {chosen})]
        )
        if _is_shifted(header, numeric):
            layout.header = ["", *header[:-1]]
            layout.warnings.append(
                f"The header of {name} ends one cell before its values do, so it was moved one "
                f"to the right: {header[0]!r} heads the second column."
            )
    else:
        above = [row for row in head if row.line < fitted[rows[0]].line and not row.is_comment]
        if above and 2 * above[-1].filled > max(width, 4):
            raise ragged(name, above[-1], width)
        last = above[-1].line if above else fitted[0].line - 1
        layout = Layout([f"column{i + 1}" for i in range(width)], [], [])
        layout.warnings.append(f"{name} has no header, so its columns were numbered.")
    layout.body = [row for row in head if row.line > last]
    wordy = np.asarray(word[[row.line > last for row in fitted]].any(axis=0))
    layout.textual = [0, *(np.flatnonzero(wordy[1:]) + 1).tolist()]
    return layout


def _width(head: list[Row], usual: list[Row]) -> int:
    """That of most rows; or the header's, if spreadsheets have trimmed them."""
    rows = [row for row in head if row.filled > 1 and not row.is_comment]
    first = next((i for i, row in enumerate(rows) if classify(strings(row.cells[1:]))[0].any()), 0)
    header = rows[max(first - 1, 0)]
    return max(len(usual[0].cells), header.filled + (not header.cells[0]) if header.ended else 0)


def _is_shifted(header: list[str], numeric: Bools) -> bool:
    """Whether this is R's short header, padded at the wrong end by a spreadsheet."""
    last = np.flatnonzero(numeric)[-1]
    if header[last] or not all(header[:last]) or vocabulary.heads_ids(header[0]):
        return False
    return vocabulary.shape_of(header[0]) in map(vocabulary.shape_of, header[1:last])


def _no_values(name: str) -> InputError:
    return InputError(
        f"{name} holds no table of numbers. It needs a header, then rows of an id and its values, "
        "separated by tabs, commas, semicolons or spaces."
    )


def _fit(row: Row, width: int, open_ended: bool) -> list[str] | None:
    """A row at the table's width, if it could be a header or a row of values."""
    cells = row.cells
    if cells[0] == "#" and len(cells) == width + 1:
        return cells[1:]
    if len(cells) == width - 1 and not row.is_comment:  # R leaves out the heading of the ids.
        return [*cells, ""] if open_ended else ["", *cells]
    return cells[:width] if len(cells) >= width and not any(cells[width:]) else None


def _is_header(row: Row, below: list[Row], numeric: Bools, words: int) -> bool:
    """Whether a first row that has numbers is a header: sample ids are often numbers."""
    first = next((i for i, cell in enumerate(below[0].cells) if cell), 0)
    corner = row.cells[first]
    if (corner and vocabulary.heads_ids(corner)) or words > 1:
        return True
    ids = [other.cells[first] for other in below]
    if not corner:
        return all(ids)
    shapes = set(map(vocabulary.shape_of, ids))
    if vocabulary.shape_of(corner) in shapes and not corner.isdigit():
        return False
    labels = list(compress(row.cells, numeric))
    if len(labels) < 3:
        return bool(words)
    if len(set(labels)) == len(labels) and corner[0].isalpha():
        # The corner breaks a series of ids, or the labels rise as times and doses do.
        series = len(shapes) == 1 and len(ids) > 4 and "0" not in vocabulary.shape_of(corner)
        if series and all(map(str.isdecimal, labels)):
            return True
        if _rises(row, numeric) and not any(_rises(other, numeric) for other in below[:3]):
            return True
    if words or any(len(label) > 1 and label.isdigit() and label[0] == "0" for label in labels):
        return True
    if not all(map(str.isdecimal, labels)) or len(set(labels)) < len(labels):
        return False
    counts = all(map(str.isdigit, compress(below[0].cells, numeric)))
    return not counts or labels == sorted(labels, key=lambda label: (len(label), label))


def _rises(row: Row, numeric: Bools) -> bool:
    """Whether a row's numbers rise throughout, and are too many to do so by chance."""
    values = parse(strings(compress(row.cells, numeric)), ".")[0]
    return len(values) >= 6 and bool((np.diff(values) > 0).all())


def _is_true_header(row: Row, above: Row, wordy: bool) -> bool:
    """Whether a row under a row of group labels is the header, though it has numbers."""
    repeats = len(set(above.cells)) < len(set(row.cells))
    return repeats and (wordy or (bool(row.cells[0]) and vocabulary.heads_ids(row.cells[0])))
