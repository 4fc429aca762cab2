"""New traits, tests, gene sets or labels for a saved result, with no new search."""

from dataclasses import replace
from os import PathLike
from typing import Any, Unpack

from cormod.analysis.given import given_modules
from cormod.core.caller import warn
from cormod.core.errors import InputError
from cormod.jobs.interpret import interpret, plan_tests
from cormod.jobs.keywords import changed, checked, public
from cormod.jobs.options import FILE_OPTIONS, AnalyzeOptions, RunOptions
from cormod.jobs.result import Result, load
from cormod.jobs.steps import recorded, running, tell
from cormod.prepare import redesign
from cormod.results import restore
from cormod.tables import as_dataset, files_among, read_collections, read_labels


@public
def analyze(result: Result | str | PathLike[str], **options: Unpack[AnalyzeOptions]) -> Result:
    """Test a result's modules against new traits, a new model or new gene sets.

    What is not given stays as it was: the sheet, the tests and the enrichment.

    Parameters
    ----------
    result : Result, str or path
        A result, or its folder.
    **options
        Those of `cormod analyze`, such as `samples=sheet` or `test="diet * sex"`.

    Returns
    -------
    Result
        With the same modules, unless `labels` gives others.

    Examples
    --------
    >>> cormod.analyze(result, test="poly(weight, 2)").traits["df_term"].tolist()
    [2, 2, 2, 2]
    """
    old = result if isinstance(result, Result) else load(result)
    if old.summary["level"] != "module":
        raise InputError("These are supermodules. Give the whole result; both levels are analysed.")
    if old.single_cells and options["labels"] is not None:
        raise InputError(
            "Other modules of single cells need the counts: use `cormod run --labels`."
        )
    given = changed(AnalyzeOptions, options)
    before = checked(RunOptions, {}) | old.summary["options"]
    kept = {name: before[name] for name in ("group", "time_series", "adjust", "test", "survival")}
    asked: dict[str, Any] = kept | given
    gene_sets = read_collections(options["gene_sets"])
    with running(options):
        dataset, prepared = restore.inputs(old)
        known = len(dataset.notes), len(dataset.warnings)
        if options["samples"] is not None or options["annotations"] is not None:
            # A new sheet replaces the old one, but for the columns that the result rests on.
            # Cells keep their own, by which a sheet of donors is joined.
            if (
                options["samples"] is not None
                and dataset.sheet is not None
                and not old.single_cells
            ):
                needed = dataset.sheet.filter([asked["group"], *asked["adjust"]])
                dataset = replace(dataset, sheet=needed, levels={})
            dataset = as_dataset(
                dataset, samples=options["samples"], annotations=options["annotations"]
            )
        if given.keys() & {"samples", "group"}:
            prepared = redesign(
                dataset, prepared, asked["group"], asked["time_series"], old.single_cells
            )
        tell(*dataset.notes[known[0] :])
        warn(*dataset.warnings[known[1] :])
        plan = plan_tests(dataset, prepared, asked)
        found, stability = restore.modules(old, prepared)
        if options["labels"] is not None:
            features = dataset.features[prepared.feature_rows]
            found = given_modules(read_labels(options["labels"]), features, prepared.values.T)
            stability = None
            warn(*found.warnings)
        sets = {name: options[name] for name in ("gene_sets", "organism")}
        record = (
            before
            | recorded((sets if given.keys() & sets.keys() else {}) | given)
            | {"no_report": options["no_report"]}
        )
        earlier = []
        if not given.keys() & {"gene_sets", "organism"} and before["gene_sets"] is not None:
            # The user's sets are not saved, and the bundled ones must not take their place.
            record["organism"] = "none" if options["labels"] is None else "auto"
            levels = (old, old.supermodules) if options["labels"] is None else ()
            earlier = [level.enrichment for level in levels if level is not None]
        about = old.summary | {"options": record | {"save_normalized": False}}
        about["single_cells"], scores = old.single_cells, restore.cell_scores(old, prepared)
        parts = interpret(
            dataset, prepared, found, stability, plan, gene_sets, about, earlier, scores
        )
    restore.carry_over(old, parts, same_modules=options["labels"] is None)
    return Result.of(parts | {"inputs": files_among(result, *map(options.get, FILE_OPTIONS))})
