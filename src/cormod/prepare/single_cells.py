"""Preparing single cells: from sparse counts to each gene's place among the main components."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats, Ints
from cormod.core.caller import warn
from cormod.core.errors import InputError
from cormod.core.executor import stream
from cormod.core.record import counted
from cormod.prepare.adjust import checked_terms, note_adjustment
from cormod.prepare.components import principal_components
from cormod.prepare.covariates import Covariate, require_columns, sheet_column
from cormod.prepare.draft import Draft
from cormod.prepare.prepared import Prepared, SingleCells
from cormod.prepare.recipe import Recipe
from cormod.prepare.replicates import donor_design
from cormod.prepare.residuals import (
    CellTable,
    Residuals,
    added,
    fit_residuals,
    over_cells,
)
from cormod.prepare.scores import evenly
from cormod.tables.dataset import Dataset
from cormod.tables.ids import listed
from cormod.tables.sparse import FEWEST_CELLS, Matrix, Sparse, are_molecules, is_whole

_FEWEST_TO_SEARCH, _FEWEST_SEEN = 30, 10
_MANY_CELLS, _CHECKED_CELLS = 1000, 20_000


def are_cells(dataset: Dataset) -> bool:
    """Many samples of counts that are mostly zero: very low ones, or very many, or 10x's."""
    if len(dataset.samples) < FEWEST_CELLS or dataset.kind not in ("", "counts"):
        return False
    if dataset.sparse is None:
        return are_molecules(Matrix.of(dataset.values).glance())
    some = dataset.sparse.matrices[0].glance()
    many = len(dataset.samples) >= _MANY_CELLS
    return dataset.kind == "counts" or are_molecules(some) or (many and is_whole(some))


def counts_of(dataset: Dataset) -> Sparse:
    return dataset.sparse or Sparse.of(Matrix.of(dataset.values))


def totals(counts: Sparse) -> tuple[Any, ...]:
    """Each cell's depth; and for each feature, the cells that have it and its count in all."""
    parts = over_cells(_totals, counts, counts)
    return np.concatenate([part[0] for part in parts]), *added(part[1:] for part in parts)


def _totals(counts: Sparse, pieces: list[slice]) -> tuple[Any, ...]:
    depth, features = [], []
    for rows in map(counts.read, pieces):
        if not 0 <= rows.data.min(initial=0) <= rows.data.max(initial=0) < np.inf:
            raise InputError(
                "Single cells need counts, and some of these values are negative, missing or "
                "infinite. Name the layer of counts with --layer, or use --normalize none."
            )
        depth.append(rows.sum(axis=1, dtype=float))
        sums = (np.bincount(rows.indices, w, rows.shape[1]) for w in (rows.data > 0, rows.data))
        features.append(tuple(sums))
    return np.concatenate(depth), *added(features)


def prepare_cells(dataset: Dataset, recipe: Recipe) -> Prepared:
    """The prepared "samples" are mixtures of the components. The cells stay in their order."""
    counts, order, cells = counts_of(dataset), dataset.features.argsort(), len(dataset.samples)
    if cells < _FEWEST_TO_SEARCH:
        raise InputError(
            f"A search needs at least {_FEWEST_TO_SEARCH} cells, and there are {cells}."
        )
    reasons = np.array(dataset.left_out or [""] * len(order), object)
    draft = Draft(dataset, np.empty((cells, 0)), np.arange(cells), order, reasons, [])
    depth, seen, sums = totals(counts)
    _refuse_empty_droplets(depth)
    if not depth.all():
        draft.remove_samples(depth == 0, "having no counts")
        counts, depth = counts.take(depth > 0), depth[depth > 0]
    least = int(np.clip(len(depth) // 50, 3, _FEWEST_SEEN))
    if low := draft.exclude(seen[order] < least, f"detected in fewer than {least} cells"):
        draft.note(f"{low:,} features were left out for being in fewer than {least} cells.")
    draft.require_features()
    draft.feature_rows = order[draft.kept]
    place = np.full(len(order), -1, np.int32)
    place[draft.feature_rows] = np.arange(len(draft.feature_rows))

    sheet = None if dataset.sheet is None else dataset.sheet.iloc[draft.sample_rows]
    table, varies = fit_residuals(counts, depth, place, sheet, *_covariates(draft, recipe))
    draft.exclude(~varies, "constant once depth and covariates are taken out")
    draft.require_features()
    draft.feature_rows = draft.feature_rows[varies]
    draft.note(
        "The values were treated as counts in single cells: scaled by depth, logged, and freed of "
        "what depth explains. No reads were dropped."
    )
    design = donor_design(draft, recipe.group)
    sides = np.zeros(len(depth), bool)
    sides[design.split(stream(0, "halves"))[0]] = True
    whole, *halves = principal_components(table, sides)
    shared = whole.shared(len(depth), recipe.top)
    draft.note(
        f"Genes were compared on the first {len(whole.variances)} principal components. "
        f"{counted(whole.beyond_noise(len(depth)), 'component')} stood above the noise, and the "
        f"{shared.sum():,} genes that follow those were searched."
    )
    first = table.scores(whole.loadings[:, :2] / np.sqrt(whole.variances[:2] * len(shared)))
    first *= np.sqrt(len(depth))
    checks = {"sample": draft.samples, "pc1": first[:, 0], "pc2": first[:, -1]}
    checks |= {"outlier_score": np.nan, "outlier": False, "duplicate_of": ""}
    checks |= {"depth": depth / table.fit.median, "block": design.blocks}
    if dataset.embedding is not None:
        checks["embedding1"], checks["embedding2"] = dataset.embedding[draft.sample_rows].T
    return Prepared(
        whole.as_samples(),
        None,
        draft.feature_rows,
        draft.sample_rows,
        draft.reasons.tolist(),
        design,
        pd.DataFrame(checks),
        table.fit,
        tuple(draft.steps),
        tuple(draft.warnings),
        pd.Series(sums[draft.feature_rows]).rank(pct=True).round(3).to_numpy(),
        SingleCells(table, shared, [half.as_samples() for half in halves]),
    )


def scores_of_cells(fit: Residuals, dataset: Dataset, places: Ints, weights: Floats) -> Floats:
    """Weighted sums of the residuals of new cells. `places` are the fitted features in theirs."""
    names = [each.name for each in fit.covariates]
    sheet = pd.DataFrame(dataset.sheet)
    require_columns(sheet, names)
    counts, place = counts_of(dataset), np.full(len(dataset.features), -1, np.int32)
    place[places[places >= 0]] = fit.place[places >= 0]
    weights = weights * np.isin(np.arange(len(weights)), place)[:, None]
    depth = totals(counts)[0]
    table = CellTable.of(counts, np.where(depth > 0, depth, 1), sheet, replace(fit, place=place))
    for each, values in zip(fit.covariates, table.columns, strict=True):
        if each.levels is not None and (new := values < 0).any():
            unknown = listed(sheet[each.name][new].unique())
            warn(f"The result has no {each.name} {unknown}; those cells got the mean adjustment.")
    return np.where(depth[:, None] > 0, table.scores(weights), np.nan)


def _refuse_empty_droplets(depth: Floats) -> None:
    ordered = np.sort(depth)
    usual = ordered[np.searchsorted(np.cumsum(ordered), ordered.sum() / 2)]  # Of the median read.
    if np.median(depth) <= usual / 50:
        raise InputError(
            f"Half of these barcodes have at most {np.median(depth):.0f} counts, so most are empty "
            "droplets. Give the filtered matrix, such as filtered_feature_bc_matrix."
        )


def _covariates(draft: Draft, recipe: Recipe) -> list[tuple[Covariate, ...]]:
    """Those to remove and those to protect. Some of the cells are enough to check them."""
    rows = draft.sample_rows[evenly(len(draft.sample_rows), _CHECKED_CELLS)]
    checked_terms(replace(draft, sample_rows=rows), recipe)
    removed, protected = (
        tuple(Covariate.fit(sheet_column(draft, name, "")) for name in names)
        for names in (recipe.adjust, recipe.protect)
    )
    if removed:
        note_adjustment(draft, removed, recipe)
    return [removed, protected]
