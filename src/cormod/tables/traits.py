"""The types of a sample sheet's columns: numbers, dates or text."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import compress
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api.extensions import take

from cormod.core.arrays import Floats
from cormod.core.errors import InputError
from cormod.tables import numbers
from cormod.tables.cells import spell
from cormod.tables.ids import listed

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY, _YEAR = r"\d\d?(st|nd|rd|th)?", r"(19|20)?\d\d"
_TIME = r"([ T,]+\d\d?:\d\d(:\d\d(\.\d+)?)?\s*([ap]m|Z|UTC|GMT|[-+]\d\d:?\d\d)?)?"
_DAY_AND_MONTH = re.compile(r"^(\d\d?)([-/.] ?)(\d\d?)[-/.] ?(\d{4}|\d\d)\b")
_DATE = re.compile(
    rf"((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?((19|20)\d\d[-/.]\d\d?[-/.]\d\d?"
    rf"|\d\d?[-/.] ?\d\d?[-/.] ?{_YEAR}|{_DAY}[-/. ]*{_MONTH}[-/, ]*{_YEAR}"
    rf"|{_MONTH}[- ]{_DAY}[-, ]+{_YEAR}){_TIME}",
    re.IGNORECASE,
)
_COMPACT_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d")
_SERIAL_DATE = re.compile(r"[2-5]\d{4}")  # Excel counts days.
# In a sheet, None and - are often levels: the treatment that was not given.
_LEVELS = {"None", "-", "Filtered"}
_MISSING = set(numbers.MISSING)
_CODE = re.compile(r"^0\d+$", re.MULTILINE)  # Such as 007.
_FEW, _MANY = 0.1, 10_000


def typed(table: pd.DataFrame, warnings: list[str]) -> pd.DataFrame:
    """A copy in which columns of text that spell numbers or dates have those types."""
    columns = {name: _typed(column, warnings) for name, column in table.items()}
    return pd.DataFrame(columns, index=table.index)


def levels_of(table: pd.DataFrame, kind: str = "object") -> dict[str, list[str]]:
    """The values of the columns of text as they first appear, or else the categories."""
    columns = table.select_dtypes([kind, "string"] if kind == "object" else kind).items()
    return {
        str(name): list(map(spell, c.dropna().unique() if kind == "object" else c.cat.categories))
        for name, c in columns
    }


def _typed(column: pd.Series, warnings: list[str]) -> Any:
    if column.dtype.kind in "fiumM":
        return column.array
    if isinstance(column.dtype, pd.CategoricalDtype) and len(column) > max(
        _MANY, column.nunique() + 1
    ):
        codes, found = pd.factorize(column, use_na_sentinel=False)
        return _typed(pd.Series(found, name=column.name), warnings)[codes]
    name, text = str(column.name), list(map(spell, column.to_numpy(object)))
    marked = [cell for cell in dict.fromkeys(text) if cell[:1] == "#"]
    if marked and (
        errors := list(compress(marked, numbers.matches(numbers.strings(marked), numbers.ERROR)))
    ):
        warnings.append(f"In the sample annotation {name!r}, {listed(errors)} counted as missing.")
        text = ["" if cell in errors else cell for cell in text]
    filled = np.array([cell not in _MISSING for cell in text], bool)
    known = list(compress(text, filled))
    if known and not isinstance(column.dtype, pd.CategoricalDtype):
        for convert in (_dates, _numbers):
            if (converted := convert(name, known, warnings)) is not None:
                if remarks := dict.fromkeys(map(repr, compress(known, np.isnan(converted)))):
                    warnings.append(
                        f"In the sample annotation {name!r}, {listed(remarks)} "
                        "did not fit the other values and counted as missing."
                    )
                return take(converted, np.where(filled, filled.cumsum() - 1, -1), allow_fill=True)
    # Unicode has several ways to write µ and é.
    first: dict[str, str] = {}
    levels: dict[str, Any] = {
        x: first.setdefault(normalize("NFKC", x), x) for x in dict.fromkeys(text)
    }
    _warn_of_slips(name, map(levels.__getitem__, known), warnings)
    levels |= dict.fromkeys(_MISSING - _LEVELS, np.nan)
    return np.array([levels[cell] for cell in text], object)


def _warn_of_slips(name: str, text: Iterable[str], warnings: list[str]) -> None:
    """Point out `Ctrl` among `ctrl`. They stay apart, because case can be meant."""
    commonest: dict[str, tuple[str, int]] = {}
    for level, count in Counter(text).most_common():
        usual, times = commonest.setdefault(level.casefold().rstrip("."), (level, count))
        if count == 1 < times:
            warnings.append(
                f"In the sample annotation {name!r}, {level!r} and {usual!r} count as "
                "different levels. Spell them alike if they are one."
            )


def _numbers(name: str, text: list[str], warnings: list[str]) -> Floats | None:
    if _CODE.search(joined := "\n".join(text)) or not re.search(r"\d", joined):
        return None
    try:
        mark = numbers.decimal_mark(text, 1, f"column {name!r}")
        values, word = numbers.parse(numbers.strings(text), mark)
    except InputError as doubt:
        warnings.append(f"{doubt} Until then the column is text.")
        return None
    word |= np.isinf(values)
    # A measurement with a few remarks, as against codes with a few letters (1, 2, 2b).
    if word.any() and (word.mean() > _FEW or len(np.unique(values[~word])) < 10):
        return None
    return np.where(word, np.nan, values)


def _dates(name: str, cells: list[str], warnings: list[str]) -> Any:
    headed = re.search(r"(?<![a-z])[Dd]ate|Date|DATE|DOB", name)
    if not headed and not any(map(_DATE.fullmatch, cells[:10])):
        return None
    text = pd.Series(cells, dtype=object)
    if headed and all(map(_SERIAL_DATE.fullmatch, text)):
        return pd.to_datetime(text.astype(int), unit="D", origin="1899-12-30").to_numpy()
    compact = headed and all(map(_COMPACT_DATE.fullmatch, text))
    other = np.array([not compact and not _DATE.fullmatch(cell) for cell in text])
    if other.mean() > _FEW:
        return None
    text = text.mask(other, "")
    parts = [match for match in map(_DAY_AND_MONTH.match, text) if match]
    day_first = any(int(match[1]) > 12 or "." in match[2] for match in parts)
    order = r"\3/\1/\4" if day_first else r"\1/\3/\4"
    text = text.map(lambda cell: _DAY_AND_MONTH.sub(order, cell))
    dates = pd.to_datetime(text, format="mixed", errors="coerce", utc=True).dt.tz_localize(None)
    if dates.isna().mean() > _FEW:
        return None
    if parts and not day_first and all(int(match[3]) <= 12 for match in parts):
        warnings.append(
            f"Dates such as {parts[0][0]} in {name!r} were read with the month first. "
            "If the day is first, write them as 2024-12-31."
        )
    return dates.to_numpy()
