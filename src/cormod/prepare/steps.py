"""The steps of preparation, in order."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cormod.prepare.adjust import adjust
from cormod.prepare.checks import check_samples, sample_profiles
from cormod.prepare.draft import Draft
from cormod.prepare.fitted import Preparation
from cormod.prepare.gaps import exclude_incomplete, impute, mark_unmeasured
from cormod.prepare.normalize import normalize
from cormod.prepare.prepared import Prepared
from cormod.prepare.recipe import Recipe
from cormod.prepare.replicates import donor_design, study_design, with_copies
from cormod.prepare.scores import NormalScores, Standardize, variances
from cormod.prepare.single_cells import prepare_cells
from cormod.tables.dataset import Dataset


def prepare(dataset: Dataset, recipe: Recipe) -> Prepared:
    """Sort, filter, normalise and adjust a table, and check its samples."""
    if recipe.normalize == "cells":
        return prepare_cells(dataset, recipe)
    dataset = dataset.dense()
    draft = Draft.sorted_from(dataset, keep_sample_order=recipe.time_series)
    for reason in filter(None, set(dataset.left_out)):
        draft.exclude(np.array(dataset.left_out, object)[draft.feature_rows] == reason, reason)
    draft.remove_excluded()
    if recipe.normalize in ("auto", "log", "npn"):
        mark_unmeasured(draft)
    exclude_incomplete(draft)
    _exclude_constant(draft)  # Before a sample's size factor can make them vary.
    if normalize(draft, recipe.normalize):
        _exclude_constant(draft)
    draft.remove_excluded()
    adjust(draft, recipe)
    if recipe.top:
        _keep_most_variable(draft, recipe.top)
    draft.remove_excluded()
    if constant := sum(reason.startswith("constant") for reason in draft.reasons):
        draft.note(f"{constant:,} constant or nearly constant features were left out.")
    missing = impute(draft)
    if recipe.normalize == "npn":  # Last, because it makes all variances equal.
        draft.apply(NormalScores.fit(draft.values))
        draft.note("The values were turned into normal scores, as --normalize asked.")
    draft.transforms.append(Standardize.fit(draft.values))
    profiles = sample_profiles(draft.values)
    design = study_design(draft, profiles, recipe)
    checks = check_samples(draft, profiles)
    design = with_copies(design, checks, draft)
    abundance = None
    if draft.depth is not None:
        checks["depth"] = draft.depth[draft.samples].to_numpy()
        abundance = pd.Series(draft.values.mean(axis=0)).rank(pct=True).round(3).to_numpy()
    return Prepared(
        draft.values,
        missing,
        draft.feature_rows,
        draft.sample_rows,
        draft.reasons.tolist(),
        design,
        checks.assign(block=design.blocks),
        Preparation(tuple(draft.transforms)),
        tuple(draft.steps),
        tuple(draft.warnings),
        abundance,
    )


def redesign(
    dataset: Dataset, prepared: Prepared, group: str | None, time_series: bool, cells: bool
) -> Prepared:
    """With the groups of samples that a new sheet, or a new --group, gives."""
    rows = prepared.sample_rows, prepared.feature_rows
    draft = Draft(dataset, prepared.values, *rows, np.array(prepared.reasons, object), [])
    recipe = Recipe(group=group, time_series=time_series)
    if cells:
        design = donor_design(draft, group)
    else:
        design = study_design(draft, sample_profiles(prepared.values), recipe)
        design = with_copies(design, prepared.checks, draft)
    return replace(prepared, design=design, checks=prepared.checks.assign(block=design.blocks))


def _exclude_constant(draft: Draft) -> None:
    values = draft.values
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    draft.exclude(~(high > low), "constant")
    # Any two features that stand out in the same one sample correlate perfectly.
    others = np.minimum(
        (values > low).sum(axis=0, dtype=np.int32), (values < high).sum(axis=0, dtype=np.int32)
    )
    draft.exclude(others == 1, "constant but for one sample")
    draft.require_features()


def _keep_most_variable(draft: Draft, count: int) -> None:
    beyond = np.ones(draft.values.shape[1], bool)
    beyond[np.argsort(-variances(draft.values) * draft.kept, kind="stable")[:count]] = False
    if left := draft.exclude(beyond, f"not among the {count} most variable"):
        draft.note(f"Kept the {count:,} most variable features; {left:,} were left out.")
