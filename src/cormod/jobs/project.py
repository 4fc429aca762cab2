"""A saved result's eigengenes in new samples."""

from dataclasses import replace
from os import PathLike
from typing import Any, Unpack

import numpy as np
import pandas as pd

from cormod.core.caller import warn
from cormod.jobs.keywords import public
from cormod.jobs.options import ProjectOptions
from cormod.jobs.result import Result, load
from cormod.jobs.steps import matched, provenance, read, running
from cormod.results.projection import Projection, scores_in, weights_of
from cormod.tables import files_among
from cormod.tables.ids import listed


@public
def project(
    result: Result | str | PathLike[str], data: Any, **options: Unpack[ProjectOptions]
) -> Projection:
    """Give a result's eigengenes in new samples or cells, from one up.

    Each is prepared as the result's own were. A feature that the table lacks counts as typical.

    Parameters
    ----------
    result : Result, str or path
        A result, or its folder.
    data : path, DataFrame, array, sparse matrix, AnnData or Dataset
        The new table, on the scale of the first.
    **options
        Those that read a table.

    Returns
    -------
    Projection
        With `eigengenes`, and the same for `supermodules`.

    Examples
    --------
    >>> cormod.project(result, table[:1]).eigengenes.shape
    (1, 5)
    """
    old = result if isinstance(result, Result) else load(result)
    levels = [level for level in (old, old.supermodules) if level is not None]
    with running(options):
        dataset = read(data, options, sparse=old.single_cells, fewest=1)
        places, note = matched(old, dataset)
        weights = list(map(weights_of, levels))
        scores = scores_in(old, dataset, places, np.hstack(weights))
    about = provenance(dataset, options) | {
        "reference_sha256": old.summary["input_sha256"],
        "n_reference_samples": len(old.eigengenes),
        "reading": [*dataset.notes, note],
    }
    projected, parts = [], np.split(scores, [weights[0].shape[1]], axis=1)
    for level, own in zip(levels, parts, strict=False):
        table = level.module_summary.filter(["module", "name", "size"])
        missing = np.bincount(level.labels.to_numpy()[places < 0], minlength=len(table) + 1)[1:]
        own[:, missing == table["size"]] = np.nan
        warnings = []
        if len(thin := table["module"][missing > table["size"] / 2]):
            names = listed(f"{level.prefix}{module}" for module in thin)
            warnings.append(f"The table lacks most features of {names}, whose scores say little.")
        warn(*warnings)
        eigengenes = pd.DataFrame(own, columns=level.eigengenes.columns[1:], copy=False)
        eigengenes.insert(0, "sample", dataset.samples)
        summary = about | {
            "level": level.summary["level"],
            "warnings": [*dataset.warnings, *warnings],
        }
        projected.append(Projection(eigengenes, table.assign(missing=missing), summary))
    broad = projected[1] if len(projected) > 1 else None
    return replace(projected[0], supermodules=broad, inputs=dataset.files + files_among(result))
