"""Tables that give several quantities for each sample, such as `S1_count` and `S1_FPKM`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cormod.tables import vocabulary
from cormod.tables.likeness import Looks

_GAP = re.compile(r"(?<=[^\W_]|[)\]])(?<![Pp]eak)(?:[^\w)\]]|_)+(?=[^\W_])")
_FEWEST_SAMPLES, _MOST_QUANTITIES, _TRIED = 3, 30, 10


class Family(NamedTuple):
    """Columns whose headings have one affix."""

    pattern: str
    """The affix, with * for the rest."""
    columns: dict[str, int]
    """By the rest of their headings."""


class Choice(NamedTuple):
    best: Family
    others: list[int]
    """The columns of the other quantities."""
    rival: Family | None
    """One that is just as likely to be meant."""


def choose_quantity(names: dict[int, str], looks: Looks) -> Choice | None:
    """The quantity to analyse, if families of columns repeat the samples and are not samples too.

    `ctl_1` and `trt_1` are parallel as well. A second quantity shows two of these: a word for one,
    another range, type or profile, and the same noise.
    """
    for samples, families in _parallel(names):
        families.sort(key=lambda family: vocabulary.preference(family.pattern))
        grid = [[family.columns[sample] for sample in samples] for family in families]
        rich = [looks.rich(grid, columns).mean() > 0.5 for columns in grid]
        best = rich.index(True)
        words = [vocabulary.quantity_words(family.pattern) for family in families]
        differences, unlike = looks.differences(grid[best]), []
        for index, columns in enumerate(grid):
            noise = looks.shared_noise(grid[best], columns)
            signs = np.sum(differences[:, columns].mean(axis=1) > 0.5) + (noise > 0.6)
            if index != best and signs + (noise > 0.99) + (words[index] != words[best]) >= 2:
                unlike.append(index)
        others = {column for index in unlike for column in grid[index]}
        chosen = families[best]
        if others and vocabulary.unit_of(chosen.pattern):
            alike = (family for index, family in enumerate(families) if index not in unlike)
            others |= names.keys() - {c for family in alike for c in family.columns.values()}
            # Parts of a sample, such as `S1___2` or `L S1`, are further quantities too.
            extra = chosen.columns.keys() - set(samples)
            others |= {
                chosen.columns[name] for name in extra if not _ends(name).isdisjoint(samples)
            }
            return Choice(chosen, sorted(others), None)
        # A few blanks are parallel to the first few samples.
        if others and 2 * len(samples) * len(grid) > len(names):
            rivals = [families[i] for i in unlike if rich[i] and not words[i]]
            rival = rivals[0] if rivals and chosen.pattern != "*" else None
            return Choice(chosen, sorted(others), rival)
    return None


def _ends(name: str) -> set[str]:
    return {end for gap in _GAP.finditer(name) for end in (name[: gap.start()], name[gap.end() :])}


def _parallel(names: dict[int, str]) -> Iterator[tuple[list[str], list[Family]]]:
    """Sets of families that end, or start, with the same samples; the likeliest sets first."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for column, name in names.items():
        found["*"][name] = column
        for gap in _GAP.finditer(name):
            found[name[: gap.end()] + "*"][name[gap.end() :]] = column
            found["*" + name[gap.start() :]][name[: gap.start()]] = column
    found = {pattern: each for pattern, each in found.items() if len(each) >= _FEWEST_SAMPLES}
    patterns = defaultdict(set)
    for pattern, columns in found.items():
        for sample in columns:
            patterns[sample].add(pattern)
    grids = []
    for samples in dict.fromkeys(tuple(sorted(columns)) for columns in found.values()):
        shared = set.intersection(*(patterns[sample] for sample in samples))
        if 1 < len(shared) <= _MOST_QUANTITIES:
            named = len(set(map(vocabulary.unit_of, shared))) > 1
            grids.append(
                (
                    named,
                    len(samples),
                    len(shared),
                    len(samples[0]),
                    samples,
                    sorted(shared),
                )
            )
    for *_, samples, affixes in sorted(grids, reverse=True)[:_TRIED]:
        yield list(samples), [Family(pattern, found[pattern]) for pattern in affixes]
