"""Whether the features are a table's rows or its columns: from evidence, never from shape."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from cormod.core.errors import InputError
from cormod.tables import vocabulary
from cormod.tables.cells import Cells
from cormod.tables.ids import listed, typical
from cormod.tables.likeness import agreement
from cormod.tables.limits import MIN_SAMPLES
from cormod.tables.sheets import Sheet

OTHER = {"rows": "columns", "columns": "rows"}
_FEWEST = (30, MIN_SAMPLES)  # Features and samples, for the values to show anything.
_HEADED = "its ids are headed"


def orient(cells: Cells, ids: pd.Index, sheet: Sheet | None) -> tuple[str, str] | None:
    """Where the features are and why, or None if nothing says so or the signs disagree."""
    if cells.features:
        return cells.features, f"it is {cells.format}"
    found = signs(cells, ids, sheet)
    # The corner may head the header instead, as `sample` does over a column of genes.
    others = [sign for sign in found if not sign[1].startswith(_HEADED)]
    for evidence, least in ((found, 1), (others, 2)):
        if len(evidence) >= least and len({side for side, _ in evidence}) == 1:
            return evidence[0]
    return None


def signs(cells: Cells, ids: pd.Index, sheet: Sheet | None) -> list[tuple[str, str]]:
    """What the labels suggest; and the values, unless they are against more than the corner."""
    found = list(_labels(cells, ids, sheet))
    named = {side for side, why in found if not why.startswith(_HEADED)}
    settled = named and len({side for side, _ in found}) == 1
    # Columns of unlike quantities would make the rows agree, so only the shorter side is asked.
    down = len(cells.numbers) > len(cells.header)
    side, values = ("rows", cells.numbers) if down else ("columns", cells.numbers.T)
    if settled or cells.in_memory or OTHER[side] in named or np.less(values.shape, _FEWEST).any():
        return found
    # Features can agree too, as stocks do, but seldom so well and without the samples agreeing.
    if agreement(values) > max(0.7, agreement(values.T) + 0.4):
        found.append((side, f"its {OTHER[side]} agree with each other, as samples do"))
    return found


def _labels(cells: Cells, ids: pd.Index, sheet: Sheet | None) -> Iterator[tuple[str, str]]:
    """What the sample sheet, the headings and the ids suggest."""
    if sheet is not None:
        across, down = bool(sheet.listed_among(cells.header)), bool(sheet.listed_among(ids))
        if across != down:
            side = "rows" if across else "columns"
            yield side, f"the sample sheet lists the {OTHER[side]}"
    heading = str(ids.name or "")
    if side := vocabulary.side_of(heading):
        yield side, f"{_HEADED} {heading!r}"
    if traits := [row[0] for row in cells.subheaders if vocabulary.is_trait(row[0])]:
        yield "rows", f"a row gives each column's {traits[0]!r}"
    # One such heading is not enough unless it is over text: `length` may be a measured feature.
    edges = dict.fromkeys(cells.header[:12] + cells.header[-3:])
    details = [h for h in edges if h != heading and vocabulary.means(vocabulary.FEATURE_DETAIL, h)]
    if not vocabulary.means(vocabulary.SAMPLE_HEADING, heading) and (
        len(details) > 2
        or any(h.lower() in ("mz", "m/z", "row m/z") for h in details)
        or any(cells.header.index(h) in cells.words for h in details if _clear(h))
    ):
        yield "rows", f"it has annotations of features ({listed(details, 3)})"
    for side, names in (("rows", ids), ("columns", cells.header)):
        if example := typical(names, vocabulary.FEATURE_ID):
            yield side, f"ids such as {example!r} name features"
        elif example := typical(names, vocabulary.SAMPLE_ID):
            yield OTHER[side], f"ids such as {example!r} name samples"
        elif example := _gene_symbol(names):
            yield side, f"ids such as {example!r} are gene symbols"


def _clear(heading: str) -> bool:
    return not vocabulary.means(vocabulary.TWO_SIDED, heading)


def _gene_symbol(names: Sequence[str]) -> str | None:
    # Samples may be called CD1 to CD20, but not after several families of genes.
    found = list(filter(vocabulary.COMMON_SYMBOL.match, names[:: len(names) // 2000 + 1]))
    return found[0] if len(set(map(vocabulary.shape_of, found))) >= 3 else None


def undecided(cells: Cells, ids: pd.Index, columns: list[str], sheet: Sheet | None) -> InputError:
    """The error that shows both readings."""
    found = dict(reversed(signs(cells, ids, sheet)))
    why = f" ({found['rows']}, but {found['columns']})" if len(found) == 2 else ""
    sides = {"rows": ids, "columns": columns}
    readings = (
        f"\n  --features {side} for {len(sides[side]):,} features ({listed(sides[side], 3)}) "
        f"and {len(sides[other]):,} samples ({listed(sides[other], 3)})"
        for side, other in OTHER.items()
    )
    return InputError(
        f"{cells.name} does not show whether its features are in rows or in columns{why}. "
        f"Add one of:{''.join(readings)}"
    )
