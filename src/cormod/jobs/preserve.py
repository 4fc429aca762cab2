"""Do the modules of a result hold in a second cohort?"""

from os import PathLike
from typing import Any, Unpack

import numpy as np

from cormod.analysis.preservation import MIN_SHARED, table_savings, z_summary
from cormod.core.errors import InputError
from cormod.jobs.keywords import public
from cormod.jobs.options import PreserveOptions
from cormod.jobs.result import Result, load
from cormod.jobs.steps import NO_MODULES, prepared_from, provenance, read, running, wants_counts
from cormod.prepare import standardize
from cormod.results.preservation import STRONG, WEAK, Preservation
from cormod.tables import files_among


@public
def preserve(
    reference: Result | str | PathLike[str], data: Any, **options: Unpack[PreserveOptions]
) -> Preservation:
    """Test a result's modules in a second table, whose features are matched by id.

    Parameters
    ----------
    reference : Result, str or path
        A result, or its folder.
    data : path, DataFrame, array, sparse matrix, AnnData or Dataset
        The second table, as for `find_modules`.
    **options
        Those that read and prepare a table, and `replicates`, the number of permutations.

    Returns
    -------
    Preservation
        Its `table` has a row for each module.

    Examples
    --------
    >>> second = cormod.simulate.generate("blocks", modules=4, correlation=0.6, seed=1).table
    >>> cormod.preserve(result, second, replicates=20).table["shared"].tolist()
    [60, 60, 60, 60]
    """
    result = reference if isinstance(reference, Result) else load(reference)
    count, features = result.summary["n_modules"], result.profiles.index
    if count == 0:
        raise InputError(NO_MODULES)
    with running(options):
        dataset = read(data, options, wants_counts(options))
        dataset, prepared = prepared_from(dataset, options, cells=True)
        rows = dataset.features[prepared.feature_rows].get_indexer(features)
        shared, every_label = rows >= 0, result.labels[features].to_numpy()
        labels = every_label[shared]
        sizes = np.bincount(labels, minlength=count + 1)[1:]
        if sizes.max() < MIN_SHARED:
            raise InputError(
                f"The second table shares {shared.sum()} features with the result, too few to test "
                f"a module. Its ids are such as {', '.join(dataset.features[:2])}, and the "
                f"result's such as {', '.join(features[:2])}. Give both the same kind of id, and "
                "check --features."
            )
        first = standardize(result.profiles.to_numpy()[shared].T)
        second = standardize(prepared.values)[rows[shared]]
        scores = z_summary(first, second, labels, count, options["replicates"], options["seed"])
        assigned = labels > 0
        kept = result.labels.index.isin(features[shared][assigned])
        edges = max(1, int((kept[result.links["source"]] & kept[result.links["target"]]).sum()))
        positive = result.summary["sign"] == "positive"
        (reference_savings, _), (savings, shuffled) = (
            table_savings(profiles[assigned], labels[assigned], edges, positive, options["seed"])
            for profiles in (first, second)
        )
    z = scores["z_summary"]
    evidence = np.select([z > STRONG, z >= WEAK, z < WEAK], ["strong", "weak", "none"], "untested")
    table = result.module_summary[["module", "size"]].assign(shared=sizes, evidence=evidence)
    summary = {
        **provenance(dataset, options),
        "level": result.summary["level"],
        "reference_sha256": result.summary["input_sha256"],
        "n_reference": len(features),
        "n_shared": int(shared.sum()),
        "savings": savings,
        "reference_savings": reference_savings,
        "shuffled_savings": shuffled,
        "preparation": prepared.notes,
        "reading": dataset.notes,
        "warnings": [*dataset.warnings, *prepared.warnings],
    }
    return Preservation(table.join(scores), summary, dataset.files + files_among(reference))
