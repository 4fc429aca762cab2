"""Associations with sample traits: one linear model, fitted to the units that are independent."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats, Ints
from cormod.core.fdr import false_discovery_rate
from cormod.prepare.covariates import Kind, finite
from cormod.prepare.design import Design
from cormod.prepare.surrogates import block_means
from cormod.tables.ids import listed

MAX_LEVELS = 100
_MIN_SAMPLES = 4


class Untestable(Exception):
    """Why a column of the sample sheet cannot be tested."""


class Association(NamedTuple):
    """A trait against each of several profiles."""

    test: str
    contrast: str
    """What a positive effect means, for a trait with two levels."""
    n: Floats
    effect: Floats
    """A correlation; with several levels, the correlation ratio, which has no sign."""
    terms: int
    freedom: Floats

    def p(self) -> Floats:
        """The F test, which with one term is the two-sided t test."""
        from scipy.special import betainc

        return betainc(self.freedom / 2, self.terms / 2, 1 - self.effect**2)


def _model(trait: pd.Series) -> tuple[str, str, Floats]:
    """The test that fits a trait's type, its contrast, and the model's columns."""
    numeric = trait.dtype.kind in "iuf"
    codes, levels = pd.factorize(trait if numeric else trait.astype(str), sort=True)
    if len(trait) < _MIN_SAMPLES:
        raise Untestable(f"known for fewer than {_MIN_SAMPLES} samples")
    if len(levels) == 1:
        raise Untestable("one value only")
    if len(levels) == 2:
        low, high = (f"{level:g}" if numeric else level for level in levels)
        return "t-test", f"{high} vs {low}", codes[:, None].astype(float)
    if Kind.of(trait) is not Kind.LEVELS:
        return "correlation", "", trait.to_numpy(float)[:, None]
    if len(levels) > min(len(trait) / 2, MAX_LEVELS):
        raise Untestable("too many levels")
    return "anova", "", (codes[:, None] == np.arange(1, len(levels))).astype(float)


def _fit(model: Floats, profiles: Floats, blocks: Ints) -> tuple[Floats, int]:
    """Each profile's correlation with the model, once both are centred within blocks."""
    centred = model - block_means(model, blocks)[blocks]
    vectors, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    basis = vectors[:, lengths > 1e-12 * np.abs(model).max()]
    # The profiles may be the whole table, so they are neither centred nor widened in a copy.
    means = block_means(profiles, blocks) if blocks.any() else profiles.mean(axis=0)[None]
    squares = np.einsum("ij,ij->j", profiles, profiles)
    left = squares - np.bincount(blocks) @ means**2
    # What is left of a constant after centring is rounding error, which must not correlate.
    spread = np.sqrt(np.where(left > 1e-5 * squares, left, np.inf))
    if model.shape[1] == basis.shape[1] == 1:
        explained = (centred[:, 0] / lengths[0]).astype(profiles.dtype) @ profiles
    else:
        explained = np.linalg.norm(basis.T.astype(profiles.dtype) @ profiles, axis=0)
    return (explained / spread).clip(-1, 1), basis.shape[1]


def _between_share(model: Floats, blocks: Ints) -> float:
    return float(block_means(model, blocks)[blocks].var(axis=0).sum() / model.var(axis=0).sum())


def associate(
    profiles: Floats, trait: pd.Series, design: Design, group: str | None = None
) -> Association:
    """Test the centred columns of a samples × profiles matrix, where the trait is known."""
    if group is not None and trait.name == group:
        # Whether the groups themselves differ is judged by the samples within them.
        trait = trait.astype(object)
        design = Design(np.arange(len(trait)), design.time_series)
    known = np.flatnonzero(finite(trait).notna())
    test, contrast, model = _model(trait.iloc[known])
    if len(known) < len(trait):
        profiles, design = profiles.T.take(known, axis=1).T, design.take(known)
    blocks = np.zeros(len(known), int)
    if design.grouped and not design.time_series:
        if _between_share(model, design.blocks) < 0.5:
            test, blocks = f"{test}, within groups", design.blocks
        elif design.block_count > model.shape[1] + 1:
            model, profiles = (block_means(x, design.blocks) for x in (model, profiles))
            test, blocks = f"{test}, group means", np.zeros(design.block_count, int)
        elif not design.inferred:
            raise Untestable("one group for each level")
        # Otherwise the inferred groups are this trait's levels, and their samples its replicates.
    effect, terms = _fit(model, profiles, blocks)
    lost = blocks.max() + 1 + terms
    if terms == 0 or len(blocks) <= lost:
        raise Untestable("too few groups")
    n = np.full(len(effect), float(len(blocks)))
    if design.time_series:
        n = np.min([design.effective_samples(profiles, column) for column in model.T], axis=0)
        test, n = f"{test}, effective n", np.maximum(n.round(), lost + 1)
    return Association(test, contrast, n, effect, terms, n - lost)


def trait_table(
    eigengenes: Floats, sheet: pd.DataFrame, design: Design, group: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """Every module against every column of the sheet, and notes on the columns left out."""
    found, skipped = {}, dict[str, list[str]]()
    for name, trait in sheet.items():
        try:
            found[name] = associate(eigengenes, trait, design, group)
        except Untestable as reason:
            skipped.setdefault(str(reason), []).append(str(name))
    count, tests = eigengenes.shape[1], found.values()

    def by_module(columns: list[Floats]) -> Floats:
        return np.array(columns, float).T.ravel()

    p = by_module([test.p() for test in tests])
    table = {
        "module": np.arange(1, count + 1).repeat(len(found)),
        "trait": pd.Series(list(map(str, found)) * count, dtype=str),
        "test": pd.Series([test.test for test in tests] * count, dtype=str),
        "n": by_module([test.n for test in tests]).astype(int),
        "effect": by_module([test.effect for test in tests]),
        "p": p,
        "fdr": false_discovery_rate(p),
        "contrast": pd.Series([test.contrast for test in tests] * count, dtype=str),
    }
    notes = [f"Not tested as traits ({why}): {listed(names)}." for why, names in skipped.items()]
    return pd.DataFrame(table), notes


def effect_symbol(test: str) -> str:
    return "eta" if test.startswith("anova") else "r"


def factor_notes(
    components: Floats, sheet: pd.DataFrame, design: Design, group: str | None
) -> list[str]:
    """Name the columns of the sheet that track the table's first principal components."""
    table = trait_table(components, sheet, design, group)[0].sort_values("p", kind="stable")
    table = table[(table["fdr"] <= 0.01) & (table["effect"].abs() >= 0.5)]
    notes = []
    for number, rows in table.groupby("module"):
        about = zip(rows["trait"], map(effect_symbol, rows["test"]), rows["effect"], strict=True)
        names = [f"{name} ({symbol} = {effect:.2f})" for name, symbol, effect in about]
        notes.append(
            f"A dominant factor of the table (PC{number}) tracks {listed(names)}. "
            "If that is technical, --adjust removes it."
        )
    return notes
