"""Numbers as people write them."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cormod.core.arrays import Bools, Floats
from cormod.core.errors import InputError

MISSING = ["", "NA", "na", "N/A", "n/a", "#N/A", "#NV", "<NA>", "NaN", "nan", "NAN", "-nan"]
MISSING += ["null", "NULL", "None", ".", "-", "–", "—", "?", "--", "'--", "Filtered"]
MISSING += ["Undetermined", "[Not Available]", "[Not Applicable]", "[Not Evaluated]", "[Unknown]"]
MISSING += ["< LOD", "<LOD", "< LLOQ", "<LLOQ", "BLQ"]
# A spreadsheet's failed formula, in any language: #DIV/0!, #NAME?, #ZAHL!.
ERROR = r"^#[¡¿]?[\p{Lu}/0]+[!?]$"

_SPACES = " \u00a0\u202f'’"
_PLAIN_DECIMAL = re.compile(r"\d\.(\d\d?|\d{4,})( |$)")
_OTHER = {".": ",", ",": "."}
# With this many three-digit endings and no shorter one, they are not decimals.
_CONVINCING = 60


class Typed(str):
    """The spelling of a number that its source stored as one, so that its point is decimal."""


def strings(cells: Iterable[str | None]) -> pa.Array:
    """Cells as an Arrow array."""
    return pa.array(cells, pa.large_string())


_MISSING = strings(MISSING)


def _pattern(mark: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{_OTHER[mark]}{_SPACES}]\d{{3}})+)"
    return rf"^[-+−]?(({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?( ?%)?|(?i:inf(inity)?))$"


def matches(cells: pa.Array, pattern: str) -> Bools:
    """Which cells hold this pattern."""
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def classify(cells: pa.Array, marks: str = ".,") -> tuple[Bools, Bools]:
    """Which of these trimmed cells are numbers, and which are words. The rest are missing."""
    number = matches(cells, "|".join(map(_pattern, marks)))
    missing = pc.is_in(cells, _MISSING).to_numpy(zero_copy_only=False)
    word = ~number & ~missing
    word[word] = ~matches(cells.filter(word), ERROR)
    return number, word


def decimal_mark(texts: list[str], width: int, name: str, usual: str = ".") -> str:
    """Whether 1.5 or 1,5 is one and a half, in cells that are `width` to a row.

    `usual` is what the file's separator suggests.
    """
    if any(type(text) is Typed and "." in text for text in texts):
        return "."
    if "," not in (joined := " ".join(texts)) and _PLAIN_DECIMAL.search(joined):
        return "."
    cells, other = strings(texts), _OTHER[usual]
    as_usual, as_other = matches(cells, _pattern(usual)), matches(cells, _pattern(other))
    if votes := int((as_usual & ~as_other).sum()) - int((as_other & ~as_usual).sum()):
        return usual if votes > 0 else other

    # Every number with a mark looks like 1,234. Whole numbers beside them suggest thousands.
    marked = matches(cells, r"^[-+−]?\d+[.,]\d{3}$").reshape(-1, width)
    if not marked.any():
        return usual
    example = cells[int(marked.argmax())].as_py()
    mark = example[-4]
    whole = matches(cells, r"^[-+−]?[1-9]\d*$").reshape(-1, width)[:, marked.any(axis=0)]
    if whole.sum() < 0.01 * marked.sum():
        return mark
    if marked.sum() >= _CONVINCING:
        return _OTHER[mark]
    if mark == usual:
        return mark
    raise InputError(
        f"In {name}, {example!r} could be a decimal or a number of thousands. "
        "Save the table without thousands separators."
    )


def parse(cells: pa.Array, mark: str) -> tuple[Floats, Bools]:
    """The values of trimmed cells, NaN where they have none, and which of them are words."""
    with suppress(pa.ArrowInvalid):  # Arrow takes plain numbers far faster than patterns do.
        if mark == ".":
            plain = pc.if_else(pc.is_in(cells, _MISSING), None, cells).cast(pa.float64())
            return plain.to_numpy(zero_copy_only=False, writable=True), np.zeros(len(cells), bool)
    number, word = classify(cells, mark)
    digits = pc.replace_substring_regex(cells.filter(number), f"[{_OTHER[mark]}{_SPACES}%]", "")
    digits = pc.replace_substring(pc.replace_substring(digits, "−", "-"), ",", ".")
    values = np.full(len(cells), np.nan)
    values[number] = digits.cast(pa.float64()).to_numpy()
    # Among small decimals, a rare 5,123 is a slip of the finger and not five thousand.
    grouped = number & pc.match_substring(cells, _OTHER[mark]).to_numpy(zero_copy_only=False)
    if 0 < grouped.sum() < 0.1 * number.sum():
        others = np.abs(values[number & ~grouped])
        if others.max() < 100 and (others % 1).any():
            values[grouped], word[grouped] = np.nan, True
    return values, word
