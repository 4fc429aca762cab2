"""Which columns hold values, and which only describe the rows.

Samples look alike. A column is none if two things speak against it, of its heading, its place, and
its range, type and profile. Columns whose headings differ only in digits are judged together.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import compress, dropwhile
from os.path import commonprefix

import numpy as np
import pandas as pd

from cormod.core.arrays import Bools, Ints
from cormod.core.errors import InputError
from cormod.tables import vocabulary
from cormod.tables.cells import Cells
from cormod.tables.ids import distinct, is_text, listed, numbers_rows, repeats
from cormod.tables.likeness import Looks
from cormod.tables.limits import MIN_SAMPLES
from cormod.tables.quantities import choose_quantity
from cormod.tables.sheets import Sheet


def used_columns(cells: Cells, id_column: int | None) -> list[int]:
    """All but the ids, and those that have neither a heading nor contents."""
    return [
        column
        for column, heading in enumerate(cells.header)
        if column != id_column
        and (
            (heading and not heading.startswith("Unnamed: "))
            or column in cells.words
            or not np.isnan(cells.numbers[:, column]).all()
        )
    ]


def named_columns(cells: Cells, columns: list[int], patterns: Sequence[str]) -> list[int]:
    """Those that --columns names."""
    found = set()
    for pattern in patterns:
        glob = pattern.replace("[", "[[]")  # Headings have brackets; patterns seldom need them.
        if not (new := [c for c in columns if fnmatchcase(cells.header[c], glob)]):
            raise InputError(
                f"No column of {cells.name} matches --columns {pattern!r}. Its columns are "
                f"{listed((cells.header[column] for column in columns), 12)}."
            )
        found.update(new)
    return sorted(found)


def value_columns(
    cells: Cells, id_column: int | None, features: str, sheet: Sheet | None
) -> list[int]:
    """The columns of values. A word among them is an error."""
    columns = used_columns(cells, id_column)
    if cells.declared is not None:
        values = sorted(set(columns).intersection(cells.declared))
    else:
        # Row numbers, or one column of groups.
        before = [column for column in columns if column < (id_column or 0)]
        values = columns[len(before) if len(before) == 1 or numbers_rows(cells, before) else 0 :]
        if values:
            values = (
                _samples(cells, values, sheet) if features == "rows" else _features(cells, values)
            )
    cells.require_numbers(values)
    return values


def _samples(cells: Cells, columns: list[int], sheet: Sheet | None) -> list[int]:
    header = cells.header
    known = sheet.listed_among(header, loosely=False) if sheet else set()
    shapes = {vocabulary.shape_of(header[column]) for column in columns}
    if len(shapes) == 1 and not known:
        return columns
    looks = Looks(cells.numbers)
    if len(known) < MIN_SAMPLES or known.intersection(repeats(header)):
        columns = _one_quantity(cells, columns, looks)
        known = sheet.listed_among([header[column] for column in columns]) if sheet else set()
    at, names = np.array(columns), [header[column] for column in columns]
    family = pd.factorize(np.array([vocabulary.shape_of(n).lower() for n in names], object))[0]
    sizes = np.bincount(family)
    lone = sizes[family] == 1

    def mostly(signs: Iterable[bool]) -> Bools:
        return (2 * np.bincount(family, list(signs)) > sizes)[family]

    described = mostly(_is_text(cells, column) for column in columns)
    described |= [vocabulary.means(vocabulary.FEATURE_ANNOTATION, name) for name in names]
    words = list(map(vocabulary.quantity_words, names))
    certain = core = np.array([name in known for name in names])
    if not known:
        measured = ~described & [not vocabulary.is_statistic(name) for name in names]
        if not (measured := measured if measured.sum() > 1 else ~described).any():
            return []
        core = np.isin(at, looks.crowd(at[measured], 2.0 - lone[measured]))
    core = np.isin(family, family[core])
    differences = looks.differences(at[core])[:, at]
    unlike = np.sum([mostly(each) for each in differences], axis=0)
    uses = Counter(word for own, inside in zip(words, core, strict=True) if inside for word in own)
    usual = {word for word, count in uses.items() if 4 * count > core.sum()}
    worded = np.array([bool(own - usual) for own in words])

    # The samples stand together: those with names of a series, or else all that look alike.
    series = core & ~lone if 2 * np.sum(core & ~lone) > core.sum() and not known else core
    series = series & ~worded if (series & ~worded).any() else series
    place, (first, last) = np.arange(len(at)), np.flatnonzero(series)[[0, -1]]
    outside = (place < first) | (place > last)
    start = commonprefix(list(compress(names, series)))  # noqa: RUF071
    if vocabulary.unit_of(start):
        worded |= [not name.startswith(start) for name in names]
    doubts = 2 * described + unlike + worded
    doubts[np.isin(at, sums := looks.sums(at[doubts < 2]))] = 2
    beside = np.convolve(doubts >= 2, [1, 0, 1])[1:-1] > 0
    doubts += outside & lone & (worded | beside | ~lone[series].all())
    doubts += _cut_off(doubts >= 2, first, last) & lone
    if known:
        doubts = np.where(core, 0, doubts + 1 + (outside | ~lone))
    else:
        kept = doubts < 2
        rival = ~(kept | lone | described | worded | np.isin(at, sums))
        _require_one_block(
            cells, at, kept, rival & looks.rich([at[core]], at), differences[0] & lone
        )
    doubts[certain] = 0
    explained = ((worded | described) & (unlike > 0)) | np.isin(at, [*sums, *cells.words])
    unsure = (doubts >= 2) & ~explained & ~np.isnan(looks.values[:, at]).all(axis=0)
    if doubtful := listed(header[column] or "unnamed" for column in at[unsure]):
        cells.warnings.append(
            f"Taken for annotation, not for samples: {doubtful}. "
            "If these are samples, list them in the sample sheet or give --columns."
        )
    return at[doubts < 2].tolist()


def _one_quantity(cells: Cells, columns: list[int], looks: Looks) -> list[int]:
    """The columns without further quantities of the same samples, which get their plain names."""
    names = distinct([cells.header[column] for column in columns], "column", [])
    if not (choice := choose_quantity(dict(zip(columns, names, strict=True)), looks)):
        return columns
    if choice.rival:
        patterns = [choice.best.pattern, choice.rival.pattern]
        raise _two_readings(cells, patterns, [len(choice.best.columns), len(choice.rival.columns)])
    others = set(choice.others)
    columns = [column for column in columns if column not in others]
    cells.notes.append(
        f"Each sample has several quantities. Those headed {choice.best.pattern!r} are analysed; "
        "--columns picks others."
    )
    name_samples(cells, columns, choice.best.pattern)
    return columns


def name_samples(cells: Cells, columns: list[int], pattern: str) -> None:
    """Take a unit, as in `LFQ intensity *`, off the headings if they all have it."""
    start, _, end = pattern.partition("*")
    names = [cells.header[column] for column in columns]
    if vocabulary.unit_of(pattern) and all(n.startswith(start) and n.endswith(end) for n in names):
        cells.unit = pattern
        for column, name in zip(columns, names, strict=True):
            cells.header[column] = name.removeprefix(start).removesuffix(end).strip(" :")


def _require_one_block(cells: Cells, at: Ints, kept: Bools, rival: Bools, odd: Bools) -> None:
    if rival.sum() >= max(MIN_SAMPLES, kept.sum() / 2):
        blocks = [[cells.header[column] for column in at[block]] for block in (kept, rival)]
        globs = (dict.fromkeys(vocabulary.shape_of(n).replace("0", "*") for n in b) for b in blocks)
        raise _two_readings(cells, list(map(",".join, globs)), list(map(len, blocks)))
    if kept.sum() >= MIN_SAMPLES and odd[kept].mean() >= 0.5:
        raise InputError(
            f"The columns of {cells.name} ({listed(cells.header[c] for c in at[kept])}) differ too "
            "much to be samples. Name the samples with --columns, or check --features."
        )


def _two_readings(cells: Cells, patterns: list[str], sizes: list[int]) -> InputError:
    lines = (f"\n  --columns {p!r} for {n:,} samples" for p, n in zip(patterns, sizes, strict=True))
    return InputError(
        f"{cells.name} has two blocks of columns that could be the samples. Add one of these, or "
        f"both patterns with a comma between them:{''.join(lines)}"
    )


def _features(cells: Cells, columns: list[int]) -> list[int]:
    """Features differ in range, so only names and places show the traits on either side."""
    names = [cells.header[column] for column in columns]
    shapes = list(map(vocabulary.shape_of, names))
    text = np.array([_is_text(cells, column) for column in columns])
    series = Counter(shape for shape, is_words in zip(shapes, text, strict=True) if not is_words)
    text &= [not series[shape] for shape in shapes]
    if cells.in_memory or text.all():
        return np.array(columns)[~text].tolist()
    inner = np.array([series[shape] > 1 for shape in shapes])
    known = np.array([bool(vocabulary.FEATURE_ID.match(name)) for name in names])
    if known[~text].mean() > 2 / 3:
        inner |= known
    else:
        # The longest run between columns of text, less those that are unlike a series in it.
        run = np.cumsum(text) == np.bincount(np.cumsum(text)).argmax()
        if inner[~text].mean() > 0.9:
            unlike = Looks(cells.numbers).differences(np.array(columns)[inner])[:2, columns]
            run &= ~unlike.any(axis=0)
        inner |= run
    inner = np.flatnonzero(inner & ~text)
    for end in (1, -1):
        inner = np.array(
            list(dropwhile(lambda i: vocabulary.is_trait(names[i]), inner[::end]))[::end], int
        )
    kept = ~text
    if len(inner):
        kept[: inner[0]] = kept[inner[-1] + 1 :] = False
    if unsure := [
        n for n, out in zip(names, ~kept & ~text, strict=True) if out and not vocabulary.is_trait(n)
    ]:
        cells.warnings.append(
            f"Taken for traits, not for features: {listed(unsure)}. If these are features, "
            "give --columns."
        )
    return np.array(columns)[kept].tolist()


def _cut_off(walls: Bools, first: int, last: int) -> Bools:
    """Which columns have an annotation between them and the block from `first` to `last`."""
    passed = np.cumsum(walls)
    return (passed < passed[first]) | (passed - walls > passed[last])


def _is_text(cells: Cells, column: int) -> bool:
    """Whether a column is mostly words, and not one of values with `n.d.` for most of them."""
    if not is_text(cells, column):
        return False
    words = cells.text[column].take(cells.words[column])
    return len(words.unique()) > 3 or np.isnan(cells.numbers[:, column]).mean() > 0.9
