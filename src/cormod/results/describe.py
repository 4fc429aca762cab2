"""A result in plain words, for the terminal, the notebook and the report."""

from collections.abc import Callable
from itertools import islice

import pandas as pd

from cormod.analysis.traits import effect_symbol
from cormod.core.record import counted
from cormod.tables.ids import listed

FDR = 0.05
_NAMED = 6
PREFIXES = {"module": "M", "supermodule": "S"}


def headline(modules: pd.DataFrame, analysed: int, level: str) -> str:
    """What was found, from the table with a row per module."""
    sizes = modules["size"]
    if sizes.empty:
        return f"No {level}s were found among {analysed:,} analysed features."
    low, high = sizes.min(), sizes.max()
    span = f"{high:,}" if low == high else f"{low:,} to {high:,}"
    return (
        f"Found {counted(len(sizes), level)} of {span} features, holding {sizes.sum():,} of "
        f"the {analysed:,} analysed ({sizes.sum() / analysed:.0%})."
    )


def names(modules: pd.DataFrame, sets: pd.DataFrame | None, level: str) -> list[str]:
    """What the most clearly enriched are called, and which may be technical."""
    if sets is not None:
        best = modules["module"].map(sets.groupby("module")["p"].min())
        modules = modules.loc[best.sort_values(kind="stable").index]
    said = []
    for column, what in (("name", "a name"), ("caution", "signs of being technical")):
        if column in modules and len(rows := modules[modules[column] != ""]):
            each = (
                f"{PREFIXES[level]}{n} {text}"
                for n, text in zip(rows["module"], rows[column], strict=True)
            )
            first = "; ".join(islice(each, _NAMED)) + "; …" * (len(rows) > _NAMED)
            said.append(f"{len(rows):,} {'has' if len(rows) == 1 else 'have'} {what}: {first}.")
    return said


def stability(modules: pd.DataFrame) -> list[str]:
    if "stability" not in modules:
        return []
    stable = modules["stability"] >= 0.5
    return [
        f"On half as many samples, {stable.sum():,} of {counted(len(stable), 'module')} would be "
        "found again (a stability of at least 0.5)."
    ]


def _hits(
    table: pd.DataFrame, level: str, what: str, detail: Callable[[pd.Series], str]
) -> list[str]:
    hits = table[table["fdr"] <= FDR]
    if hits.empty:
        return [f"No {level} is {what} at an FDR of {FDR:.0%}."]
    best, count = hits.loc[hits["p"].idxmin()], hits["module"].nunique()
    return [
        f"{counted(count, level)} {'is' if count == 1 else 'are'} {what} at an FDR of "
        f"{FDR:.0%}; the clearest is {PREFIXES[level]}{best['module']} with {detail(best)}."
    ]


def effect_text(row: pd.Series) -> str:
    """Of a row of traits.tsv."""
    if row["test"].startswith("cox"):
        return f"hazard ratio {row['hazard_ratio']:.2f} per SD"
    sides = f" for {row['contrast']}" if row["contrast"] else ""
    return f"{effect_symbol(row['test'])} = {row['effect']:.2f}{sides}"


def traits(table: pd.DataFrame | None, level: str) -> list[str]:
    def detail(row: pd.Series) -> str:
        return f"{row['trait']} ({effect_text(row)}, n = {row['n']})"

    if table is None or table.empty:
        return []
    counts = table.loc[table["fdr"] <= FDR, "trait"].value_counts(sort=False)
    each = listed((f"{name} {n}" for name, n in counts.nlargest(len(counts)).items()), 8)
    found = _hits(table, level, "associated with a trait", detail)
    return found + [f"{level.capitalize()}s for each trait: {each}."] * (len(counts) > 1)


def enrichment(table: pd.DataFrame | None, level: str) -> list[str]:
    def detail(row: pd.Series) -> str:
        return f"{row['set']} ({row['overlap']} of the set's {row['set_size']} genes)"

    if table is None:
        return []
    # A programme says more than the markers of some cell type that runs it.
    marks = table["set"].astype(str).str.contains("(cell type, ", regex=False)
    return _hits(table.assign(p=table["p"] + marks), level, "enriched for a gene set", detail)
