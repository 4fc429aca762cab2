"""The main job: read, prepare, find the modules, and analyse them."""

from dataclasses import replace
from typing import Any, Unpack

from cormod.analysis.given import given_modules
from cormod.analysis.stability import stability
from cormod.core.caller import flag, warn
from cormod.core.errors import InputError
from cormod.core.progress import say
from cormod.jobs.interpret import interpret, plan_tests
from cormod.jobs.keywords import changed, public
from cormod.jobs.options import FILE_OPTIONS, Choice, RunOptions, SearchOptions
from cormod.jobs.result import Result
from cormod.jobs.steps import method_of, provenance, read_and_prepare, running
from cormod.prepare import Prepared, standardize
from cormod.tables import files_among, read_collections, read_labels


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
    method, labels, returns = method_of(options), None, None
    if options["labels"] is not None:
        for name in changed(SearchOptions, options) | changed(Choice, options):
            raise InputError(f"--labels replaces the search, so {flag(name)} has no use.")
        labels = read_labels(options["labels"])
    gene_sets = read_collections(options["gene_sets"])
    with running(options):
        dataset, prepared = read_and_prepare(data, options)
        plan = plan_tests(dataset, prepared, options)
        if labels is not None:
            features = dataset.features[prepared.feature_rows]
            found = given_modules(labels, features, standardize(prepared.values))
        else:
            say(f"Searching {prepared.values.shape[1]:,} features for modules.")
            found = method.find(prepared.values, prepared.design)
            if len(found.labels) < method.min_size:
                why = (
                    f"There are fewer features than a module needs (--min-size {method.min_size})."
                )
                found = replace(found, verdict=why)
        warn(*found.warnings)
        if labels is None and found.labels.any():
            returns = stability(method, prepared.values, prepared.design, found)
        sign = method.sign if labels is None else "both"
        about = provenance(dataset, options) | {"sign": sign, "detector": method.detector}
        parts = interpret(dataset, prepared, found, returns, plan, gene_sets, about)
    inputs = dataset.files + files_among(*map(options.get, FILE_OPTIONS))
    return Result.of(parts | {"inputs": inputs}), prepared
