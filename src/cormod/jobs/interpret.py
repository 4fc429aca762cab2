"""From modules to a result: eigengenes, trait tests and enrichment, at each level."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cormod.analysis import titles, wording
from cormod.analysis.eigengenes import Eigengenes, cell_scores, eigengenes
from cormod.analysis.enrichment import enrichment_table, match_sets
from cormod.analysis.traits import Plan, associations, factor_notes, trait_tables
from cormod.core.arrays import Floats
from cormod.core.caller import flag, warn
from cormod.core.errors import InputError
from cormod.core.record import as_listed
from cormod.jobs.steps import tell
from cormod.methods import Modules
from cormod.networks.measures import CORRELATIONS, MEASURES
from cormod.prepare import Prepared, standardize
from cormod.results import assembly
from cormod.results.text import plain
from cormod.tables import Dataset
from cormod.tables.ontology import GeneSets

Parts = dict[str, Any]


def plan_tests(dataset: Dataset, prepared: Prepared, options: Mapping[str, Any]) -> Plan | None:
    """The models for the traits. A fault in them shows before any search."""
    if dataset.sheet is not None:
        sheet = dataset.sheet.iloc[prepared.sample_rows]
        return Plan(sheet, prepared.design, options, dataset.levels)
    for name in ("test", "survival"):
        if options[name]:
            raise InputError(f"{flag(name)} names columns of a sheet. Give one with --samples.")
    return None


def interpret(
    dataset: Dataset,
    prepared: Prepared,
    found: Modules,
    stability: Floats | None,
    plan: Plan | None,
    gene_sets: list[GeneSets],
    about: Parts,
    earlier: Sequence[Any] = (),
    summaries: Sequence[Eigengenes] = (),
) -> Parts:
    """The attributes of the result. `about` is what its summary says of input and search.

    `earlier` has each level's enrichment, which stays if there are no sets to test, and
    `summaries` its eigengenes, where the prepared values do not give them.
    """
    cells = about["single_cells"]
    # For cells, the length of a profile is how much of the gene the components explain.
    profiles = rows = (
        np.ascontiguousarray(prepared.values.T) if cells else standardize(prepared.values)
    )
    if found.measure in CORRELATIONS and found.measure != "pearson":
        rows = MEASURES[found.measure].embed(prepared.values)
    with_values = about["options"]["save_normalized"]
    shared = assembly.shared(dataset, prepared, found, profiles, rows, with_values, cells)
    levels = [found] if found.supermodule is None else [found, found.broad()]
    if prepared.cells is not None:
        summaries = cell_scores(prepared.values, prepared.cells.table, [v.labels for v in levels])
    summaries = summaries or [eigengenes(profiles, level.labels) for level in levels]
    tested, notes = _traits(plan, summaries, prepared)
    features = dataset.features[prepared.feature_rows]
    annotations = dataset.annotations.iloc[prepared.feature_rows].rename(columns=str)
    collections = match_sets(features, annotations, gene_sets, about["options"]["organism"])
    tables, warnings = [], list[str]()
    for matched in collections:
        said, doubted = matched.remark(features)
        notes, warnings = notes + said, warnings + doubted
    for index, (level, summary, tests) in enumerate(zip(levels, summaries, tested, strict=True)):
        enrichment = earlier[index] if earlier else None
        if collections:
            enrichment = enrichment_table(collections, level.labels, summary.signs)
        words = {
            "name": titles.names(enrichment, level.labels.max()),
            "caution": titles.cautions(
                level.labels, summary, prepared.checks, prepared.abundance, tests["traits"]
            ),
        }
        returns = stability if level is found else None
        own = assembly.tables(dataset, prepared, level, summary, returns, words)
        tables.append(own | tests | {"enrichment": enrichment})
    tell(*notes)
    warn(*warnings)

    bundle = [
        each.sets.source for each in collections if each.sets.source.startswith("the bundled")
    ]
    own, enriched = tables[0], tables[0]["enrichment"] is not None
    steps = {
        "preparation": prepared.steps,
        "search": found.steps,
        "analysis": wording.steps(
            own["module_summary"], own["traits"], enriched, len(rows), bool(bundle), cells
        ),
    }
    whole = {
        **about,
        "level": "module",
        "n_modules": found.labels.max(),
        "n_supermodules": None if found.supermodule is None else found.supermodule.max(),
        "view": None if found.value is None else found.measure,
        "value": found.value,
        "parameter": found.parameter,
        "warnings": [*dataset.warnings, *prepared.warnings, *found.warnings, *warnings],
        "n_analysed": len(profiles),
        "n_edges": len(found.network),
        "measure": found.measure,
        "verdict": found.verdict,
        "preparation": prepared.notes,
        "reading": dataset.notes,
        "notes": notes,
        "steps": as_listed(steps),
        "annotations": assembly.annotation_names(dataset, own["modules"]),
        "repeated_ids": dataset.repeated,
        "design": prepared.design.origin,
        "levels": {n: t.levels for n, t in plan.traits.items() if t.levels} if plan else {},
    }
    parts = {"summary": plain(whole), **shared, **own}
    for above in tables[1:]:
        broad = {
            "level": "supermodule",
            "n_modules": parts["summary"]["n_supermodules"],
            "n_supermodules": None,
            "verdict": "",
            "annotations": assembly.annotation_names(dataset, above["modules"]),
        }
        parts["supermodules"] = {"summary": parts["summary"] | broad, **shared, **above}
    return parts


def _traits(
    plan: Plan | None, levels: Sequence[Eigengenes], prepared: Prepared
) -> tuple[list[Parts], list[str]]:
    """Each level's tables, and the notes. The levels and two components share each model's fit."""
    if plan is None:
        return [{"traits": None, "contrasts": None}] * len(levels), []
    components = standardize(prepared.checks[["pc1", "pc2"]].to_numpy(float)).T
    profiles = [components, *(level.values for level in levels)]
    found, notes = associations(plan, np.hstack(profiles))
    ends = np.cumsum([0, *(each.shape[1] for each in profiles)])
    first, *spans = map(slice, ends[:-1], ends[1:])
    tables = [
        dict(zip(("traits", "contrasts"), trait_tables(plan, found, s), strict=True)) for s in spans
    ]
    return tables, factor_notes(plan, found, first) + notes
