"""The types of a sample sheet's columns: numbers, dates or text."""

import re
from collections import Counter
from unicodedata import normalize

import numpy as np
import pandas as pd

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
_FEW = 0.1


def typed(table: pd.DataFrame, warnings: list[str]) -> pd.DataFrame:
    """A copy in which columns of text that spell numbers or dates have those types."""
    columns = {name: _typed(column, warnings) for name, column in table.items()}
    return pd.DataFrame(columns, index=table.index)


def _typed(column: pd.Series, warnings: list[str]) -> pd.Series:
    if column.dtype.kind in "fiumM":
        return column
    text = column.astype(object).map(spell).astype(object)
    if (errors := numbers.matches(numbers.strings(text.tolist()), numbers.ERROR)).any():
        warnings.append(
            f"In the sample annotation {column.name!r}, {listed(text[errors].unique())} "
            "counted as missing."
        )
        text = text.mask(errors, "")
    known = text[~text.isin(numbers.MISSING)]
    if len(known) and not isinstance(column.dtype, pd.CategoricalDtype):
        for convert in (_dates, _numbers):
            if (converted := convert(known, warnings)) is not None:
                if remarks := list(map(repr, known[converted.isna()].unique())):
                    warnings.append(
                        f"In the sample annotation {column.name!r}, {listed(remarks)} "
                        "did not fit the other values and counted as missing."
                    )
                return converted.reindex(column.index)
    # Unicode has several ways to write µ and é.
    spellings = {normalize("NFKC", level): level for level in reversed(text.unique())}
    text = text.map({level: spellings[normalize("NFKC", level)] for level in text.unique()})
    _warn_of_slips(text[~text.isin(numbers.MISSING)], warnings)
    return text.mask(text.isin(set(numbers.MISSING) - _LEVELS))


def _warn_of_slips(text: pd.Series, warnings: list[str]) -> None:
    """Point out `Ctrl` among `ctrl`. They stay apart, because case can be meant."""
    commonest: dict[str, tuple[str, int]] = {}
    for level, count in Counter(text).most_common():
        usual, times = commonest.setdefault(level.casefold().rstrip("."), (level, count))
        if count == 1 < times:
            warnings.append(
                f"In the sample annotation {text.name!r}, {level!r} and {usual!r} count as "
                "different levels. Spell them alike if they are one."
            )


def _numbers(text: pd.Series, warnings: list[str]) -> pd.Series | None:
    if any(re.fullmatch(r"0\d+", cell) for cell in text):  # Codes, such as 007.
        return None
    cells = numbers.strings(text.tolist())
    try:
        values, word = numbers.parse(
            cells, numbers.decimal_mark(list(text), 1, f"column {text.name!r}")
        )
    except InputError as doubt:
        warnings.append(f"{doubt} Until then the column is text.")
        return None
    word |= np.isinf(values)
    # A measurement with a few remarks, as against codes with a few letters (1, 2, 2b).
    if word.any() and (word.mean() > _FEW or len(np.unique(values[~word])) < 10):
        return None
    return pd.Series(np.where(word, np.nan, values), text.index)


def _dates(text: pd.Series, warnings: list[str]) -> pd.Series | None:
    headed = re.search(r"(?<![a-z])[Dd]ate|Date|DATE|DOB", str(text.name))
    if headed and all(map(_SERIAL_DATE.fullmatch, text)):
        return pd.to_datetime(text.astype(int), unit="D", origin="1899-12-30")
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
            f"Dates such as {parts[0][0]} in {text.name!r} were read with the month first. "
            "If the day is first, write them as 2024-12-31."
        )
    return dates
