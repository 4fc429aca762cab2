"""The main job: read, prepare, find the modules, and analyse them."""

from dataclasses import replace
from typing import Any, Unpack

from cormod.analysis import wording
from cormod.analysis.eigengenes import eigengenes
from cormod.analysis.enrichment import enrichment_table
from cormod.analysis.stability import stability
from cormod.analysis.traits import factor_notes, trait_table
from cormod.core.caller import warn
from cormod.core.progress import say
from cormod.jobs.keywords import public
from cormod.jobs.options import RunOptions
from cormod.jobs.result import Result
from cormod.jobs.steps import method_of, provenance, read_and_prepare, running, tell
from cormod.methods import Method, Modules
from cormod.networks.measures import CORRELATIONS, MEASURES, SIGNED
from cormod.prepare import Prepared, standardize
from cormod.results import assembly
from cormod.results.text import plain
from cormod.tables import Dataset, files_among, read_gene_sets


@public
def find_modules(data: Any, **options: Unpack[RunOptions]) -> Result:
    """Find the sparse network of a table, its modules, and the evidence for them.

    Parameters
    ----------
    data : path, DataFrame, array, sparse matrix, AnnData or Dataset
        A file, a table from `read_table`, or samples × features in memory.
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
    return Result(**parts, inputs=inputs), prepared


def _analyse(
    dataset: Dataset,
    prepared: Prepared,
    method: Method,
    found: Modules,
    gene_sets: dict[str, list[str]] | None,
    options: RunOptions,
) -> dict[str, Any]:
    profiles = rows = standardize(prepared.values)
    if found.measure in CORRELATIONS and found.measure != "pearson":
        rows = MEASURES[found.measure].embed(prepared.values)
    summaries, design = eigengenes(profiles, found.labels), prepared.design
    returns = None
    # Work for the report. Modules of a measure that is not monotone follow no one profile.
    if found.labels.any() and not options["no_report"] and found.measure in SIGNED:
        returns = stability(rows, found.labels, design, method.positive, method.seed)
    tables = assembly.tables(dataset, prepared, found, summaries, returns)
    tables["links"] = assembly.links(prepared, found.network, rows)
    tables["profiles"] = assembly.labelled(dataset, prepared, profiles)
    if options["save_normalized"]:
        tables["normalized"] = assembly.normalized(dataset, prepared)
    notes: list[str] = []
    warnings: list[str] = []
    if dataset.sheet is not None:
        sheet = dataset.sheet.iloc[prepared.sample_rows]
        tables["traits"], notes = trait_table(summaries.values, sheet, design, options["group"])
        components = prepared.checks[["pc1", "pc2"]].to_numpy(float)
        notes[:0] = factor_notes(components, sheet, design, options["group"])
    if gene_sets is not None:
        analysed = prepared.feature_rows
        names = dataset.features[analysed], dataset.annotations.iloc[analysed].rename(columns=str)
        tables["enrichment"], matched, warnings = enrichment_table(
            *names, found.labels, summaries.signs, gene_sets
        )
        notes += matched
    tell(*notes)
    warn(*warnings)
    analysis = wording.steps(tables["module_summary"], tables.get("traits"), gene_sets is not None)
    summary = {
        **provenance(dataset, options),
        "n_modules": found.labels.max(),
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
            for step in (*prepared.steps, *found.steps, *analysis)
        ],
        "annotations": assembly.annotation_names(dataset, tables["modules"]),
        "repeated_ids": dataset.repeated,
    }
    return {"summary": plain(summary), **tables}
