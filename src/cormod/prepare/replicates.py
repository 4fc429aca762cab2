"""Groups of samples: declared in the sample sheet, or plain from the data."""

import re

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats, Ints
from cormod.core.errors import InputError
from cormod.prepare.covariates import sheet_column
from cormod.prepare.design import Design
from cormod.prepare.draft import Draft
from cormod.prepare.recipe import Recipe
from cormod.prepare.roles import Role, role_of
from cormod.prepare.scores import evenly
from cormod.prepare.surrogates import block_means, intraclass_correlation
from cormod.tables.ids import listed
from cormod.tables.vocabulary import words_of

_MOST_SAMPLES = 3000
_LARGEST_BLOCK = 12
_FEWEST_GROUPS = 3
_FEWEST_REPLICATED = 4
_GAP = 0.7
_REPLICATE_MARK = re.compile(r"(?<!\d)\d$|(?<=[\d_.-])[a-fA-F]$")
_LARGEST_NAMED, _FEWEST_NAMED = 6, 6
_ALIKE = 0.3
_TECHNICAL = re.compile(r"tech\w* ?rep\w* ?")
_LIFELONG = re.compile(r"genotype|sex|gender|strain|breed|(study |treatment )?arm|cohort")
_ORIGIN = r"ind|(sample|library|specimen)( (id|name))?|orig ident|file"
_COPIES = re.compile(r"(?i)lane|run|injection")  # What technical copies differ in.


def study_design(draft: Draft, profiles: Floats, recipe: Recipe) -> Design:
    """The design that the options declare or, failing that, the standardised profiles show."""
    if recipe.group:
        return Design(_declared_blocks(draft, recipe.group), recipe.time_series)
    if subjects := _subject_column(draft):
        return Design(_declared_blocks(draft, subjects), recipe.time_series)
    if (copies := _technical_replicates(draft)) is not None:
        return Design(copies, recipe.time_series)
    if recipe.time_series:
        return Design(np.arange(len(profiles)), time_series=True)
    blocks = _blocks_by_distance(profiles)
    if blocks is None:
        blocks = _blocks_by_name(draft.samples, profiles)
    if blocks is None:
        _warn_of_autocorrelation(draft, profiles)
    if blocks is None or (blocks := _told_apart(blocks, draft)).max() + 1 == len(blocks):
        return Design.independent(len(profiles))
    example = listed(draft.samples[blocks == np.argmax(np.bincount(blocks) > 1)])
    draft.note(
        f"The {len(blocks)} samples look like replicates in {blocks.max() + 1} groups, which "
        "splits keep together.",
        f"One is {example}; --group names the true ones.",
    )
    return Design(blocks, origin="inferred")


def donor_design(draft: Draft, group: str | None) -> Design:
    """Cells count by their donor, or else by the sample that they came from."""
    sheet = pd.DataFrame(draft.dataset.sheet)
    few = [
        name
        for pattern in (Role.SUBJECT.value, _ORIGIN)
        for name in sheet
        if re.fullmatch(pattern, words_of(str(name)).strip())
        and _FEWEST_GROUPS <= sheet_column(draft, name, "").nunique() <= len(draft.sample_rows) / 5
    ]
    if name := group or next(iter(few), None):
        return Design(_declared_blocks(draft, name, cells=True))
    if sheet.shape[1]:
        draft.warnings.append(
            "No column names three or more donors, so each cell counts as independent, and the "
            "p-values of traits hold for these cells only. If one does, name it with --group."
        )
    return Design.independent(len(draft.sample_rows))


def with_copies(design: Design, checks: pd.DataFrame, draft: Draft) -> Design:
    """Where no groups are known, a sample and its duplicates are one, unless the sheet differs."""
    originals = checks["duplicate_of"].where(checks["duplicate_of"] != "", checks["sample"])
    if design.grouped or design.time_series or originals.is_unique:
        return design
    return Design(_told_apart(pd.factorize(originals)[0], draft))


def _subject_column(draft: Draft) -> str | None:
    """A column such as `patient`, in which some of at least three have several samples."""
    sheet = draft.dataset.sheet
    for name in () if sheet is None else sheet.columns:
        if role_of(str(name)) is Role.SUBJECT:
            column = sheet_column(draft, name, "")
            if _FEWEST_GROUPS <= column.nunique() < column.count():
                return name
    return None


def _technical_replicates(draft: Draft) -> Ints | None:
    """Samples whose rows differ only in a column such as `tech_rep`, and in their names."""
    sheet = draft.dataset.sheet
    marks = [] if sheet is None else [c for c in sheet if _TECHNICAL.fullmatch(words_of(str(c)))]
    if sheet is None or not marks:
        return None
    sheet = sheet.iloc[draft.sample_rows]
    shared = sheet.loc[:, (sheet.nunique() < len(sheet)) & (sheet.columns != marks[0])]
    blocks = pd.factorize(pd.util.hash_pandas_object(shared.assign(_=0), index=False))[0]
    repeats = pd.DataFrame({"block": blocks, "copy": sheet[marks[0]].to_numpy()}).duplicated()
    if repeats.any() or not _FEWEST_GROUPS <= blocks.max() + 1 < len(blocks):
        return None
    draft.note(f"Samples that differ only in {marks[0]} count once, as {blocks.max() + 1} in all.")
    return blocks


def _nested(blocks: Ints, draft: Draft, name: str) -> Ints:
    """Mouse 1 of one genotype is not mouse 1 of the other."""
    sheet, subjects = draft.dataset.sheet, sheet_column(draft, name, "")
    assert sheet is not None
    for other in sheet.columns.drop(name):
        codes = pd.factorize(sheet_column(draft, other, ""))[0]
        split = pd.factorize(blocks * (len(blocks) + 1) + codes)[0]
        if split.max() + 1 < 1.5 * (blocks.max() + 1) or 2 * codes.max() > len(codes):
            continue
        if _LIFELONG.fullmatch(words_of(str(other)).strip()):
            draft.note(f"The same {name} in another {other} was taken to be another one.")
            blocks = split
        elif (
            role_of(str(other)) is Role.LABEL
            and subjects.dtype.kind in "if"
            and subjects.min() == 1
        ):
            draft.warnings.append(
                f"{name} 1 was taken to be the same one in every {other}. If the numbers start "
                "again in each, give each subject an id of its own."
            )
    return blocks


def _told_apart(blocks: Ints, draft: Draft) -> Ints:
    """Split the groups by every column of the sheet that does more than name samples."""
    sheet = draft.dataset.sheet
    for name in () if sheet is None else sheet.columns:
        column = sheet_column(draft, name, "")
        names = column.dtype.kind not in "iuf" and column.nunique() > 0.9 * len(column)
        if not names and role_of(str(name)) is not Role.ID and not _COPIES.fullmatch(str(name)):
            blocks = pd.factorize(blocks * (len(blocks) + 1) + pd.factorize(column)[0])[0]
    return blocks


def _declared_blocks(draft: Draft, name: str, cells: bool = False) -> Ints:
    blocks = pd.factorize(sheet_column(draft, name, "--group"))[0]
    if (lacking := blocks < 0).any() and cells:  # Singly, they would outnumber the donors.
        blocks[lacking] = blocks.max() + 1
        draft.warnings.append(f"The {lacking.sum():,} cells with no {name} count as one more.")
    elif lacking.any():
        blocks[lacking] = blocks.max() + 1 + np.arange(lacking.sum())
        draft.warnings.append(
            f"Samples with no {name} were taken as independent: {listed(draft.samples[lacking])}."
        )
    blocks = _nested(blocks, draft, name)
    if (count := blocks.max() + 1) < _FEWEST_GROUPS:
        raise InputError(
            f"--group {name!r} leaves {count} independent group(s), and correlations need at least "
            f"{_FEWEST_GROUPS}. Name the column that marks replicates or subjects, not "
            "conditions, or run without --group."
        )
    draft.note(f"Splits and tests keep each of the {count} groups of {name} together.")
    return blocks


def _blocks_by_distance(profiles: Floats) -> Ints | None:
    """Small sets of samples, each far closer inside than to any other, if most samples have one."""
    samples, features = profiles.shape
    largest = min(_LARGEST_BLOCK, samples // 3)
    if largest < 2 or samples > _MOST_SAMPLES or features < 50:
        return None
    unit = profiles / np.maximum(np.linalg.norm(profiles, axis=1, keepdims=True), 1e-12)
    distances = np.maximum(1 - unit @ unit.T, 1e-4)
    np.fill_diagonal(distances, 0)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, : largest + 1]
    steps = np.take_along_axis(distances, nearest, axis=1)
    sizes = 2 + np.argmin(steps[:, 1:-1] / steps[:, 2:], axis=1)
    blocks = np.arange(samples)
    for sample in np.argsort(sizes, kind="stable"):  # A larger set absorbs those inside it.
        members = nearest[sample, : sizes[sample]]
        inside = distances[np.ix_(members, members)].max(axis=1)
        outside = steps[members, len(members)]
        if (inside < _GAP * outside).all():
            blocks[members] = members.min()
    blocks = np.unique(blocks, return_inverse=True)[1]
    replicated = _mostly_replicated(blocks, _FEWEST_REPLICATED)
    return blocks if replicated and _differ_by_noise(unit, blocks) else None


def _blocks_by_name(samples: pd.Index, profiles: Floats) -> Ints | None:
    """Sets such as `heat_1` to `heat_3`, if the typical feature bears the names out."""
    blocks = pd.factorize(samples.map(lambda name: _REPLICATE_MARK.sub("", name)))[0]
    if np.bincount(blocks).max() > _LARGEST_NAMED or not _mostly_replicated(blocks, _FEWEST_NAMED):
        return None
    return blocks if np.median(intraclass_correlation(profiles, blocks)) > _ALIKE else None


def _mostly_replicated(blocks: Ints, fewest: int) -> bool:
    sizes = np.bincount(blocks)
    return bool(np.sum(sizes > 1) >= fewest and sizes[sizes > 1].sum() >= len(blocks) / 2)


def _differ_by_noise(unit: Floats, blocks: Ints) -> bool:
    """Whether the members of a block differ in other directions than the blocks do.

    Where a few factors explain everything, chance makes close sets too, but along those factors.
    """
    means = block_means(unit, blocks)
    deviations = unit - means[blocks]
    directions = np.linalg.qr(means[evenly(len(means), min(100, unit.shape[1] // 4))].T)[0]
    return bool(
        np.square(deviations @ directions).sum() <= 0.4 * np.square(deviations).sum() + 1e-6
    )


def _warn_of_autocorrelation(draft: Draft, profiles: Floats) -> None:
    ordered = profiles[np.argsort(draft.sample_rows)]
    lagged = np.einsum("ij,ij->j", ordered[1:], ordered[:-1])
    typical = np.median(lagged)
    # Fewer samples leave too few groups for --group to take.
    if len(profiles) >= 3 * _FEWEST_GROUPS and typical > max(_ALIKE, 6 / np.sqrt(profiles.size)):
        draft.warnings.append(
            f"Samples that stand next to each other in the table are alike (r = {typical:.2f}). "
            "If they are replicates, name them with --samples and --group; if they are in time "
            "order, use --time-series. If the table is only sorted by condition, all is well."
        )
