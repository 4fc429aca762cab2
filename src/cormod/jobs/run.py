"""The main job: read, prepare, find the modules, and analyse them."""

from dataclasses import replace
from typing import Any, NamedTuple, Unpack, overload

from cormod.analysis.given import given_modules
from cormod.analysis.stability import stability
from cormod.core.caller import flag, warn
from cormod.core.errors import InputError
from cormod.core.progress import say
from cormod.jobs.interpret import interpret, plan_tests
from cormod.jobs.keywords import changed, public
from cormod.jobs.options import FILE_OPTIONS, Choice, RunByOptions, RunOptions, SearchOptions
from cormod.jobs.result import Result, Results
from cormod.jobs.steps import method_of, prepared_from, provenance, read, running, wants_counts
from cormod.methods import Method
from cormod.methods.default import Default
from cormod.methods.default.single_cells import InCells
from cormod.prepare import Prepared, standardize
from cormod.prepare.single_cells import are_cells
from cormod.tables import Dataset, files_among, read_collections, read_labels
from cormod.tables.ontology import GeneSets
from cormod.tables.selection import split


@overload
def find_modules(data: Any, *, by: str, **options: Unpack[RunOptions]) -> Results: ...
@overload
def find_modules(data: Any, **options: Unpack[RunOptions]) -> Result: ...
@public
def find_modules(data: Any, **options: Unpack[RunByOptions]) -> Result | Results:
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
        The modules with their eigengenes, tests and network. With `by`, a dict of them by level,
        which has `save` too.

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
    column = options.pop("by")
    return run(data, options) if column is None else _run_by(data, column, options)


def run(data: Any, options: RunOptions) -> Result:
    """Every option must be there."""
    job = _Job.of(options)
    with running(options):
        return job.result(*prepared_from(read(data, options, job.sparse), options, job.takes_cells))


def _run_by(data: Any, column: str, options: RunOptions) -> Results:
    job, results = _Job.of(options), Results()
    with running(options):
        dataset = read(data, options, job.sparse)
        if job.sparse and are_cells(dataset):  # Those of a rare type, too.
            options = options | {"normalize": "cells"}
        for level, part in split(dataset, column):
            say(f"{column} = {level}: {len(part.samples):,} samples.")
            try:
                results[level] = job.result(*prepared_from(part, options, job.takes_cells))
            except InputError as error:
                results.left_out[level] = str(error)
                warn(f"{column} = {level} has no result. {error}")
    if not results:
        raise InputError(next(iter(results.left_out.values())))
    return results


class _Job(NamedTuple):
    """What is checked and read before any table is."""

    options: RunOptions
    method: Method
    labels: Any
    gene_sets: list[GeneSets]

    @classmethod
    def of(cls, options: RunOptions) -> "_Job":
        method, labels = method_of(options), None
        if options["labels"] is not None:
            for name in changed(SearchOptions, options) | changed(Choice, options):
                raise InputError(f"--labels replaces the search, so {flag(name)} has no use.")
            labels = read_labels(options["labels"])
        return cls(options, method, labels, read_collections(options["gene_sets"]))

    @property
    def takes_cells(self) -> bool:
        plain = isinstance(self.method, Default) and self.method.measure in ("auto", "pearson")
        return plain and not self.options["time_series"]

    @property
    def sparse(self) -> bool:
        return self.takes_cells and wants_counts(self.options)

    def result(self, dataset: Dataset, prepared: Prepared) -> Result:
        options, method, labels, gene_sets = self
        if prepared.cells is not None and isinstance(method, Default):
            if options["save_normalized"]:
                raise InputError("Single cells are never made dense, as --save-normalized needs.")
            method = InCells.of(method, prepared.cells.shared)
        plan, returns = plan_tests(dataset, prepared, options), None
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
            returns = stability(method, prepared, found)
        about = provenance(dataset, options) | {
            "sign": method.sign if labels is None else "both",
            "detector": method.detector,
            "single_cells": prepared.cells is not None,
        }
        parts = interpret(dataset, prepared, found, returns, plan, gene_sets, about)
        inputs = dataset.files + files_among(*map(options.get, FILE_OPTIONS))
        return Result.of(parts | {"inputs": inputs})
