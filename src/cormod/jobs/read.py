"""Reading a table, without analysing it."""

from collections.abc import Sequence
from os import PathLike
from typing import Unpack

from cormod.core.caller import warn
from cormod.jobs.keywords import public
from cormod.jobs.options import TableOptions
from cormod.tables import Dataset, as_dataset


@public
def read_table(
    path: str | PathLike[str] | Sequence[str | PathLike[str]], **options: Unpack[TableOptions]
) -> Dataset:
    """Read a table of samples and features, as `cormod run` does.

    Parameters
    ----------
    path : str, path or list of them
        A file of text, Excel, GEO, h5ad or Parquet; or several, with more samples each.
    **options
        Those that read a table, as in `find_modules`.

    Returns
    -------
    Dataset
        The values with their ids, annotations and sample sheet. `find_modules` takes it.

    Examples
    --------
    >>> table = cormod.simulate.generate("blocks").table
    >>> table.to_csv("table.csv")
    >>> cormod.read_table("table.csv").to_frame().shape
    (100, 240)
    """
    dataset = as_dataset(path, **options)
    warn(*dataset.warnings)
    return dataset
