"""The main job: read, prepare, find the modules, and analyse them."""

from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from cormod.analysis import wording
from cormod.analysis.eigengenes import eigengenes
from cormod.analysis.enrichment import enrichment_table
from cormod.analysis.stability import stability
from cormod.analysis.traits import factor_notes, trait_table
from cormod.core.arrays import Floats
from cormod.core.caller import warn
from cormod.core.progress import say
from cormod.jobs.keywords import public
from cormod.jobs.options import RunOptions
from cormod.jobs.result import Result
from cormod.jobs.steps import method_of, provenance, read_and_prepare, running, tell
from cormod.methods import Method, Modules
from cormod.networks.measures import CORRELATIONS, MEASURES
from cormod.prepare import Prepared, standardize
from cormod.results import assembly
from cormod.results.text import plain
from cormod.tables import Dataset, files_among, read_gene_sets

GeneSets = dict[str, list[str]] | None


@public
def find_modules(data: Any, **options: Unpack[RunOptions]) -> Result:
    """Find the sparse network of a table, its modules, and the evidence for them.

    Parameters
    ----------
    data : path, DataFrame, array, sparse matrix, AnnData or Dataset
        A file, a list of files, a table from `read_table`, or samples × features in memory.
    **options
        The options of `cormod run`, such as `samples=sheet` or `min_size=10`.

    Returns
    -------
    Result
        The modules with their eigengenes, tests and network.

    Raises
    ------
    InputError
        If the input or an option cannot be used.

    Warns
    -----
    InputWarning
        If something should be checked, such as an outlying sample.

    Examples
    --------
    >>> table = cormod.simulate.generate("blocks", modules=4, correlation=0.6).table
    >>> result = cormod.find_modules(table, min_size=10)
    >>> result.module_summary["size"].tolist()
    [60, 60, 60, 60]
    """
    return run(data, options)[0]


def run(data: Any, options: RunOptions) -> tuple[Result, Prepared]:
    """The result, and the prepared table that it came from. Every option must be there."""
    method = method_of(options)
    gene_sets = None if options["gene_sets"] is None else read_gene_sets(options["gene_sets"])
    with running(options):
        dataset, prepared = read_and_prepare(data, options)
        say(f"Searching {prepared.values.shape[1]:,} features for modules.")
        found = method.find(prepared.values, prepared.design)
        if len(found.labels) < method.min_size:
            why = f"There are fewer features than a module needs (--min-size {method.min_size})."
            found = replace(found, verdict=why)
        warn(*found.warnings)
        parts = _analyse(dataset, prepared, method, found, gene_sets, options)
    inputs = dataset.files + files_among(options["gene_sets"])
    return Result.of(parts | {"inputs": inputs}), prepared


def _analyse(
    dataset: Dataset,
    prepared: Prepared,
    method: Method,
    found: Modules,
    gene_sets: GeneSets,
    options: RunOptions,
) -> dict[str, Any]:
    """The attributes of the result."""
    profiles = rows = standardize(prepared.values)
    if found.measure in CORRELATIONS and found.measure != "pearson":
        rows = MEASURES[found.measure].embed(prepared.values)
    shared = assembly.shared(dataset, prepared, found, profiles, rows, options["save_normalized"])
    level = partial(_level, dataset, prepared, profiles, gene_sets, options["group"])
    returns = None
    if found.labels.any():
        returns = stability(method, prepared.values, prepared.design, found)
    own, notes, warnings = level(found, returns)
    tell(*notes)
    warn(*warnings)
    steps = wording.steps(own["module_summary"], own["traits"], gene_sets is not None, len(rows))
    summary = plain(
        {
            **provenance(dataset, options),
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
            "sign": method.sign,
            "detector": method.detector,
            "verdict": found.verdict,
            "preparation": prepared.notes,
            "reading": dataset.notes,
            "notes": notes,
            "steps": [
                {"text": step.text, "cites": step.cites}
                for step in (*prepared.steps, *found.steps, *steps)
            ],
            "annotations": assembly.annotation_names(dataset, own["modules"]),
            "repeated_ids": dataset.repeated,
        }
    )
    parts = {"summary": summary, **shared, **own}
    if found.supermodule is not None:
        above = level(found.broad(), None)[0]
        about = {
            "level": "supermodule",
            "n_modules": summary["n_supermodules"],
            "n_supermodules": None,
            "verdict": "",
            "annotations": assembly.annotation_names(dataset, above["modules"]),
        }
        parts["supermodules"] = {"summary": summary | about, **shared, **above}
    return parts


def _level(
    dataset: Dataset,
    prepared: Prepared,
    profiles: Floats,
    gene_sets: GeneSets,
    group: str | None,
    found: Modules,
    returns: Floats | None,
) -> tuple[dict[str, Any], list[str], list[str]]:
    """The tables of modules or of supermodules, with their notes and warnings."""
    summaries, design = eigengenes(profiles, found.labels), prepared.design
    tables = assembly.tables(dataset, prepared, found, summaries, returns)
    tables |= {"traits": None, "enrichment": None}
    notes: list[str] = []
    warnings: list[str] = []
    if dataset.sheet is not None:
        sheet = dataset.sheet.iloc[prepared.sample_rows]
        tables["traits"], notes = trait_table(summaries.values, sheet, design, group)
        components = prepared.checks[["pc1", "pc2"]].to_numpy(float)
        notes[:0] = factor_notes(components, sheet, design, group)
    if gene_sets is not None:
        analysed = prepared.feature_rows
        names = dataset.features[analysed], dataset.annotations.iloc[analysed].rename(columns=str)
        tables["enrichment"], matched, warnings = enrichment_table(
            *names, found.labels, summaries.signs, gene_sets
        )
        notes += matched
    return tables, notes, warnings
