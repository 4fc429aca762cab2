"""A result in plain words, for the terminal, the notebook and the report."""

from collections.abc import Callable

import pandas as pd

from cormod.analysis.traits import effect_symbol
from cormod.core.record import counted

FDR = 0.05


def headline(modules: pd.DataFrame, analysed: int) -> str:
    """What was found, from the table with a row per module."""
    sizes = modules["size"]
    if sizes.empty:
        return f"No modules were found among {analysed:,} analysed features."
    low, high = sizes.min(), sizes.max()
    span = f"{high:,}" if low == high else f"{low:,} to {high:,}"
    return (
        f"Found {counted(len(sizes), 'module')} of {span} features, holding {sizes.sum():,} of "
        f"the {analysed:,} analysed ({sizes.sum() / analysed:.0%})."
    )


def stability(modules: pd.DataFrame) -> list[str]:
    if "stability" not in modules:
        return []
    stable = modules["stability"] >= 0.5
    share = modules["size"][stable].sum() / modules["size"].sum()
    verb = "returns" if stable.sum() == 1 else "return"
    return [
        f"{stable.sum():,} of {counted(len(stable), 'module')} ({share:.0%} of the features in "
        f"modules) usually {verb} when formed again from half of the samples."
    ]


def _hits(table: pd.DataFrame, what: str, detail: Callable[[pd.Series], str]) -> list[str]:
    hits = table[table["fdr"] <= FDR]
    if hits.empty:
        return [f"No module is {what} at an FDR of {FDR:.0%}."]
    best, count = hits.loc[hits["p"].idxmin()], hits["module"].nunique()
    return [
        f"{counted(count, 'module')} {'is' if count == 1 else 'are'} {what} at an FDR of "
        f"{FDR:.0%}; the clearest is M{best['module']} with {detail(best)}."
    ]


def traits(table: pd.DataFrame | None) -> list[str]:
    def detail(row: pd.Series) -> str:
        effect = f"{effect_symbol(row['test'])} = {row['effect']:.2f}"
        return f"{row['trait']} ({effect}, n = {row['n']})"

    return [] if table is None or table.empty else _hits(table, "associated with a trait", detail)


def enrichment(table: pd.DataFrame | None) -> list[str]:
    def detail(row: pd.Series) -> str:
        return f"{row['set']} ({row['overlap']} of the set's {row['set_size']} genes)"

    return [] if table is None else _hits(table, "enriched for a gene set", detail)
