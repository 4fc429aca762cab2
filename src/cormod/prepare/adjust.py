"""Removing covariates while keeping protected effects."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats, Ints
from cormod.core.errors import InputError
from cormod.core.executor import stream
from cormod.prepare.covariates import (
    Covariate,
    Kind,
    basis,
    finite,
    overlap,
    require_columns,
    sheet_column,
    terms,
)
from cormod.prepare.draft import Draft
from cormod.prepare.fitted import Sheet
from cormod.prepare.recipe import Recipe
from cormod.prepare.scores import NormalScores, chunks, variances
from cormod.tables.ids import listed
from cormod.tables.limits import MIN_SAMPLES

_CONFOUNDED = 1 - 1e-8


@dataclass(frozen=True, eq=False)
class Adjustment:
    """Subtracts the fitted effects of covariates."""

    covariates: tuple[Covariate, ...]
    centre: Floats
    """The mean of each of their terms."""
    effects: Floats
    """Terms × features."""

    @classmethod
    def of(cls, columns: list[pd.Series], span: Floats, effects: Floats) -> "Adjustment":
        """From the effects of an orthonormal basis of the columns' terms."""
        covariates = tuple(map(Covariate.fit, columns))
        model = np.hstack([each.encode(c) for each, c in zip(covariates, columns, strict=True)])
        centre, scale = (
            model.mean(axis=0),
            np.where(np.ptp(model, axis=0) > 0, model.std(axis=0), np.inf),
        )
        weights = np.linalg.lstsq((model - centre) / scale, span, rcond=1e-10)[0]
        return cls(covariates, centre, (weights / scale[:, None]) @ effects)

    def apply(self, values: Floats, sheet: Sheet) -> Floats:
        sheet = pd.DataFrame(sheet)
        require_columns(sheet, [each.name for each in self.covariates])
        model = np.hstack([each.encode(finite(sheet[each.name])) for each in self.covariates])
        for chunk in chunks(values):
            values[:, chunk] -= (model - self.centre) @ self.effects[:, chunk]
        return values


@dataclass(frozen=True, eq=False)
class Untied:
    """Normal scores with each feature's own mean and spread, for some of the features."""

    columns: Ints
    scores: NormalScores
    mean: Floats
    spread: Floats

    def apply(self, values: Floats, sheet: Sheet) -> Floats:
        part = values[:, self.columns]
        scores = self.scores.apply(part) * self.spread + self.mean
        values[:, self.columns] = np.where(np.isnan(part), np.nan, scores)
        return values


def checked_terms(draft: Draft, recipe: Recipe) -> tuple[Floats, Floats] | None:
    """Orthonormal columns for what is to be removed and for what is kept, if that can be done."""
    if not recipe.adjust:
        if recipe.protect:
            raise InputError("--protect keeps effects while others are removed. Add --adjust.")
        return None
    samples = len(draft.sample_rows)
    unwanted = {name: _covariate(draft, name, "--adjust") for name in recipe.adjust}
    wanted = {name: _covariate(draft, name, "--protect") for name in recipe.protect}
    removed, kept = basis(unwanted.values(), samples), basis(wanted.values(), samples)
    _refuse_confounding(unwanted, wanted, overlap(removed, kept), samples)
    if samples - removed.shape[1] - kept.shape[1] < MIN_SAMPLES:
        raise InputError(
            f"{listed([*unwanted, *wanted])} would use {removed.shape[1] + kept.shape[1]} degrees "
            f"of freedom, which leaves too few of {samples} samples. Adjust for fewer columns."
        )
    _check_other_columns(draft, recipe, removed)
    return removed, kept


def adjust(draft: Draft, recipe: Recipe) -> None:
    """Fit all covariates to each feature at once, and subtract the part of the unwanted ones."""
    if (spans := checked_terms(draft, recipe)) is None:
        return
    (removed, kept), samples = spans, len(draft.values)
    _untie(draft)
    model = np.hstack([removed, kept, np.full((samples, 1), samples**-0.5)])
    effects, before = np.empty((removed.shape[1], draft.values.shape[1])), variances(draft.values)
    for chunk in chunks(draft.values):
        part = draft.values[:, chunk].astype(np.float64)
        effects[:, chunk] = _coefficients(model, part - np.nanmean(part, axis=0))[: len(effects)]
    columns = [sheet_column(draft, name, "") for name in dict.fromkeys(recipe.adjust)]
    draft.apply(adjustment := Adjustment.of(columns, removed, effects))
    explained = variances(draft.values) < 1e-10 * before
    draft.exclude(explained, "constant after adjustment")
    note_adjustment(draft, adjustment.covariates, recipe)


def note_adjustment(draft: Draft, covariates: tuple[Covariate, ...], recipe: Recipe) -> None:
    keeping = f", keeping those of {listed(recipe.protect)}" if recipe.protect else ""
    described = (
        f"{each.name} ({'linear' if each.levels is None else 'levels'})" for each in covariates
    )
    draft.note(f"The effects of {listed(described)} were removed{keeping}.")


def _covariate(draft: Draft, name: str, option: str) -> Floats:
    column = sheet_column(draft, name, option)
    levels = column.nunique()
    if levels < 2:
        raise InputError(f"{option} {name!r}: this column does not vary. Leave it out.")
    if Kind.of(column) is Kind.LEVELS and levels > min(0.9 * len(column), 1000):
        raise InputError(
            f"{option} {name!r}: this column has {levels} different labels for {len(column)} "
            "samples. Use one that holds numbers, or groups of samples."
        )
    if column.isna().any():
        lacking = listed(draft.samples[column.isna().to_numpy()])
        draft.warnings.append(f"Samples with no {name} were given a level of their own: {lacking}.")
    return terms(column)


def _refuse_confounding(
    unwanted: dict[str, Floats], wanted: dict[str, Floats], joint: float, samples: int
) -> None:
    if joint < _CONFOUNDED:
        return
    pairs = (
        (first, second)
        for first in unwanted
        for second in wanted
        if overlap(basis([unwanted[first]], samples), basis([wanted[second]], samples))
        > _CONFOUNDED
    )
    first, second = next(pairs, (listed(unwanted), listed(wanted)))
    raise InputError(
        f"{first} is confounded with {second}: removing the one would remove the other. "
        f"Run without --adjust {first!r}, and read the modules knowing that the two cannot be told "
        "apart."
    )


def _check_other_columns(draft: Draft, recipe: Recipe, removed: Floats) -> None:
    """Catch an effect that would vanish although no option names it."""
    sheet = draft.dataset.sheet
    assert sheet is not None
    for name in sheet.columns.difference([*recipe.adjust, *recipe.protect], sort=False):
        column = sheet_column(draft, name, "")
        if not 2 <= column.nunique() <= removed.shape[1] + 1:
            continue
        model = terms(column)
        if np.square(removed.T @ model).sum(axis=0).min() < _CONFOUNDED:
            continue
        for other in recipe.adjust:
            if np.array_equal(
                *(pd.factorize(c)[0] for c in (column, sheet_column(draft, other, "")))
            ):
                raise InputError(
                    f"{other} is confounded with {name}: they group the samples alike, so removing "
                    f"the one removes the other. Run without --adjust {other!r}, or adjust for "
                    "both if both are unwanted."
                )
        draft.warnings.append(f"Adjusting for {listed(recipe.adjust)} also removes all of {name}.")


def _untie(draft: Draft) -> None:
    """Spread out the values of features that are often at their floor.

    Subtracting a batch's mean would sort the tied values by batch, alike in all such features.
    """
    rng, values = stream(0, "ties"), draft.values
    floor = np.fmin.reduce(values)
    tied = (values == floor).sum(axis=0) > max(2, len(values) / 4)
    part, count = values[:, tied].astype(np.float64), tied.sum()
    moments = np.nanmean(part, axis=0), np.nanstd(part, axis=0)
    untied = Untied(np.flatnonzero(tied), NormalScores.fit(part), *moments)
    draws = [rng.random((len(values), tied[chunk].sum())) for chunk in chunks(values)]
    part = np.where(part == floor[tied], floor[tied] - 1 - np.hstack(draws), part)
    broken = replace(untied, columns=np.arange(count), scores=NormalScores.fit(part))
    values[:, tied] = broken.apply(part, None)
    draft.transforms.append(untied)
    if count:
        draft.note(
            f"{count} features with many equal values were turned into normal scores, with ties "
            "in random order, so that adjusting does not make them correlate."
        )


def _coefficients(model: Floats, values: Floats) -> Floats:
    """Least squares for each column, on the samples in which it is observed."""
    observed = ~np.isnan(values)
    sums = model.T @ np.where(observed, values, 0)
    # The ridge settles the level of a batch in which a feature was never observed.
    ridge = 1e-10 * np.eye(model.shape[1])
    coefficients = np.linalg.solve(model.T @ model + ridge, sums)
    gappy = np.flatnonzero(~observed.all(axis=0))
    for columns in np.array_split(gappy, 1 + len(gappy) * model.size // 2**22):
        normal = (observed.T[columns, None, :] * model.T) @ model + ridge
        coefficients[:, columns] = np.linalg.solve(normal, sums.T[columns, :, None])[..., 0].T
    return coefficients
