"""The tables of the tests, and what is said about them."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from cormod.analysis.traits.columns import Untestable
from cormod.analysis.traits.linear import Association
from cormod.analysis.traits.plan import Plan
from cormod.core.arrays import Floats
from cormod.core.fdr import false_discovery_rate
from cormod.prepare.roles import Role
from cormod.tables.ids import listed


def associations(plan: Plan, profiles: Floats) -> tuple[dict[str, Association], list[str]]:
    """Every test of the plan on samples × profiles, and notes on the columns that have none."""
    found, skipped = {}, dict(plan.skipped)
    for name in plan.models:
        try:
            found[name] = plan.test(name, profiles)
        except Untestable as reason:
            skipped[name] = str(reason)
    reasons: dict[str, list[str]] = {}
    for name, why in skipped.items():
        reasons.setdefault(why, []).append(name)
    return found, [
        f"Not tested as traits ({why}): {listed(each)}." for why, each in reasons.items()
    ]


def trait_tables(
    plan: Plan, found: dict[str, Association], columns: slice
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tests and the contrasts of some of the profiles, which are the modules from 1."""
    count, tests = columns.stop - columns.start, found.values()

    def numbers(each: list[Floats]) -> Floats:
        return np.array([values[columns] for values in each], float).T.ravel()

    def texts(each: list[str]) -> Any:
        return pd.Series(each, dtype=str).array.take(np.tile(np.arange(len(each)), count))

    p = numbers([test.p for test in tests])
    traits = {
        "module": np.arange(1, count + 1).repeat(len(found)),
        "trait": texts(list(found)),
        "test": texts([test.test for test in tests]),
        "n": numbers([test.n for test in tests]).astype(int),
        "effect": numbers([test.effect for test in tests]),
        "p": p,
        "fdr": false_discovery_rate(p),
        "contrast": texts([test.contrast for test in tests]),
        "statistic": numbers([test.statistic for test in tests]),
        "df_term": np.tile(np.array([test.df_term for test in tests], int), count),
        "df_error": numbers([test.df_error for test in tests]),
        "model": texts(list(map(plan.text, found))),
    }
    if any(test.hazard is not None for test in tests):
        for row, name in enumerate(["hazard_ratio", "hazard_low", "hazard_high"]):
            traits[name] = numbers(
                [t.n * np.nan if t.hazard is None else t.hazard[row] for t in tests]
            )

    levels = [(name, *level) for name, test in found.items() for level in test.levels]
    p = numbers([level[4] for level in levels])
    contrasts = {
        "module": np.arange(1, count + 1).repeat(len(levels)),
        "trait": texts([level[0] for level in levels]),
        "level": texts([level[1] for level in levels]),
        "effect": numbers([level[2] for level in levels]),
        "p": p,
        "fdr": false_discovery_rate(p),
        "difference": numbers([level[3] for level in levels]),
    }
    return pd.DataFrame(traits, copy=False), pd.DataFrame(contrasts, copy=False)


def effect_symbol(test: str) -> str:
    return "eta" if test.startswith("anova") else "r"


def factor_notes(plan: Plan, found: dict[str, Association], columns: slice) -> list[str]:
    """Name the columns of the sheet that track the table's first principal components."""
    table = trait_tables(plan, found, columns)[0].sort_values("p", kind="stable")
    table = table[(table["fdr"] <= 0.01) & (table["effect"].abs() >= 0.5)]
    notes = []
    for number, rows in table[table["trait"].isin(list(plan.traits))].groupby("module"):
        notes.append(f"A dominant factor of the table (PC{number}) tracks {listed(rows['trait'])}.")
        # Advice to adjust for anything else would have a novice remove the experiment.
        with suppress(StopIteration):
            name = next(n for n in rows["trait"] if plan.traits[n].role is Role.TECHNICAL)
            notes[-1] += (
                f" To remove {name}, run again with --adjust {name!r}, and name the factors of "
                "the experiment with --protect."
            )
    return notes
