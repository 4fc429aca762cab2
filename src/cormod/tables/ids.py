"""The ids of samples and features."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from cormod.tables import vocabulary
from cormod.tables.cells import Cells
from cormod.tables.numbers import matches, strings


def listed(items: Iterable[object], most: int = 5) -> str:
    """The first few of these, for a message."""
    names = list(map(str, items))
    return ", ".join(n if len(n) < 80 else n[:70] + "…" for n in names[:most]) + (
        f" and {len(names) - most:,} more" * (len(names) > most)
    )


def repeats(ids: Iterable[str]) -> list[str]:
    """The ids that occur more than once."""
    return [name for name, count in Counter(ids).items() if count > 1]


def distinct(ids: Sequence[str], what: str, warnings: list[str]) -> pd.Index:
    """Ids in which a repeat of `x` is `x.1`, as in R, and an empty one is `unnamed`."""
    index = pd.Index(ids, dtype=object).rename(None)
    if not index.is_unique or "" in index:
        names = [name or "unnamed" for name in index]
        taken, copies = set(names), dict.fromkeys(names, 0)
        later, repeated = np.flatnonzero(pd.Index(names).duplicated()), repeats(names)
        for i in later:
            name = names[i]
            while names[i] in taken:
                copies[name] += 1
                names[i] = f"{name}.{copies[name]}"
            taken.add(names[i])
        if repeated:
            warnings.append(
                f"Duplicate {what} ids: {listed(repeated)}. All are kept, and the repeats have "
                f"distinct ids ({listed((names[i] for i in later), 3)})."
            )
        if "" in index:
            warnings.append(f"{(index == '').sum():,} {what}(s) have no id, and are 'unnamed'.")
        index = pd.Index(names)
    return index.astype(str)


def typical(ids: Sequence[str], pattern: re.Pattern[str]) -> str | None:
    """An id that has this pattern, if most do."""
    some = list(ids[:: len(ids) // 200 + 1])
    found = list(filter(pattern.match, some))
    return found[0] if 2 * len(found) > len(some) else None


def matching(ids: list[str], pattern: re.Pattern[str]) -> list[int]:
    """The positions of the ids that have this pattern as a whole."""
    return np.flatnonzero(matches(strings(ids), f"^({pattern.pattern})$")).tolist()


def warn_of_mangling(features: list[str], warnings: list[str]) -> None:
    """Point out feature ids that were gene names before a spreadsheet opened the file."""
    if mangled := [features[i] for i in matching(features, vocabulary.MANGLED_ID)]:
        warnings.append(
            f"A spreadsheet may have mangled these feature ids into dates or numbers: "
            f"{listed(mangled)}. They are kept as written; MARCH1 and SEPT2 often end up so."
        )


def find_id_column(cells: Cells) -> int | None:
    """The column that names the rows, if any."""
    used = (c for c in range(len(cells.header)) if cells.header[c] or _filled(cells, c))
    first = next(used, None)
    if first is None:
        return None
    if is_text(cells, first):
        if vocabulary.heads_ids(cells.header[first]):
            return first
        # A column of groups or chromosomes may stand before the ids.
        return next((c for c in sorted(cells.words) if _names_rows(cells, c)), first)
    if not _holds_numeric_ids(cells, first):
        text = [c for c in sorted(cells.words) if _names_rows(cells, c)]
        headed = [c for c in text if vocabulary.heads_ids(cells.header[c])]
        unique = [c for c in text if len(cells.text[c].unique()) == len(cells.numbers)]
        return next(iter(headed + unique), None)
    # R and pandas write row numbers in front of the ids, once more with each saving.
    after = next(
        (c for c in range(first, len(cells.header)) if not numbers_rows(cells, [c])), first
    )
    named = vocabulary.heads_ids(cells.header[after])
    return after if named or _names_rows(cells, after) else first


def numbers_rows(cells: Cells, columns: Iterable[int]) -> bool:
    """Whether these columns all have the headings that programs give to row numbers."""
    return all(vocabulary.means(vocabulary.ROW_NUMBER, cells.header[c]) for c in columns)


def _filled(cells: Cells, column: int) -> int:
    return len(cells.words.get(column, ())) + int((~np.isnan(cells.numbers[:, column])).sum())


def is_text(cells: Cells, column: int) -> bool:
    """Whether a column has more words than numbers."""
    return column in cells.words and 2 * len(cells.words[column]) > _filled(cells, column)


def _names_rows(cells: Cells, column: int) -> bool:
    return is_text(cells, column) and 2 * len(cells.text[column].unique()) > len(cells.numbers)


def _holds_numeric_ids(cells: Cells, column: int) -> bool:
    heading, values = cells.header[column], cells.numbers[:, column]
    if vocabulary.heads_ids(heading) or (cells.features == "rows" and not (values % 1).any()):
        return True
    if cells.in_memory:
        return False
    if vocabulary.shape_of(heading) in map(vocabulary.shape_of, cells.header[column + 1 :][:200]):
        return False
    if not (values == values.round()).all() or len(np.unique(values)) < len(values):
        return False
    beside = cells.numbers[:100, column + 1 :]
    return len(values) > 200 or bool((np.diff(values) > 0).all() or (beside % 1 > 0).mean() > 0.5)
