"""A result's eigengenes in new samples."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats, Ints
from cormod.core.errors import InputError
from cormod.core.record import counted
from cormod.prepare.residuals import Residuals
from cormod.prepare.single_cells import scores_of_cells
from cormod.results import export, storage
from cormod.results.data import ResultData
from cormod.results.describe import PREFIXES
from cormod.results.folder import result_folder
from cormod.results.text import write_json
from cormod.results.tsv import write_table
from cormod.tables import Dataset
from cormod.tables.cells import spell
from cormod.tables.ids import distinct


def weights_of(result: ResultData) -> Floats:
    """Analysed features × modules: what turns standardised values into eigengenes."""
    table = result.modules.set_index("feature").loc[result.profiles.index]
    labels, membership = table["module"].to_numpy(), table["membership"].to_numpy()
    own = membership / np.bincount(labels, membership**2)[labels].clip(1e-300)
    own = table["weight"].to_numpy() if result.single_cells else own
    return (labels[:, None] == np.arange(1, result.summary["n_modules"] + 1)) * own[:, None]


def scores_in(result: ResultData, dataset: Dataset, places: Ints, weights: Floats) -> Floats:
    """Samples × the columns of `weights`. `places` are the result's features in the dataset."""
    if result.fitted is None:
        raise InputError(
            "This result was saved by cormod 0.1.0, which did not keep how its table was "
            "prepared. Run it again, with --labels modules.tsv for the same modules."
        )
    if isinstance(result.fitted, Residuals):
        return scores_of_cells(result.fitted, dataset, places, weights)
    values = dataset.dense().values[:, places].astype(float)
    values[:, places < 0] = np.nan
    return result.fitted.transform(values, dataset.sheet) @ weights


@dataclass(frozen=True, eq=False, repr=False)
class Projection:
    """The eigengenes of a result's modules in other samples, on the scale of its own."""

    eigengenes: pd.DataFrame
    """`sample`, then a column per module."""
    module_summary: pd.DataFrame
    """Each module's `size`, and how many of its features are `missing`."""
    summary: dict[str, Any]
    supermodules: Self | None = None
    inputs: tuple[Path, ...] = ()

    def __repr__(self) -> str:
        about, table = self.summary, self.module_summary
        return (
            f"{counted(len(table), about['level'])} scored in "
            f"{counted(len(self.eigengenes), 'sample')}. {table['missing'].sum():,} of their "
            f"{table['size'].sum():,} features are missing from the table."
        )

    def save(self, folder: str | PathLike[str]) -> None:
        """Write eigengenes.tsv, module_summary.tsv and summary.json, whole or not at all.

        Parameters
        ----------
        folder : str or path
            Any but that of the result which was projected.

        Examples
        --------
        >>> cormod.project(result, table[:3]).save("projected")
        """
        storage.refuse_to_replace(folder, self.summary["reference_sha256"])
        with result_folder(folder, self.inputs) as new:
            for level, place in ((self, new), (self.supermodules, new / storage.BROAD)):
                if level is not None:
                    place.mkdir(exist_ok=True)
                    write_table(level.eigengenes, place / "eigengenes.tsv")
                    write_table(level.module_summary, place / "module_summary.tsv")
                    write_json(level.summary, place / "summary.json")

    def to_anndata(self, adata: Any, key: str = "cormod") -> None:
        """Write each module's score into `obs`, in standard deviations of the first samples.

        Parameters
        ----------
        adata : anndata.AnnData
            It is changed in place.
        key : str, default "cormod"
            The columns are called `cormod_M1`, `cormod_S1` and so on.

        Examples
        --------
        >>> import anndata
        >>> cormod.project(result, data := anndata.AnnData(table)).to_anndata(data)
        >>> list(data.obs)[-1]
        'cormod_M4'
        """
        ids = distinct(list(map(spell, adata.obs_names)), "", [])
        if not ids.isin(self.eigengenes["sample"]).any():
            raise InputError("The AnnData has none of the samples that were projected.")
        if self.supermodules is not None:
            self.supermodules.to_anndata(adata, key)
        scores = self.eigengenes.set_index("sample").reindex(ids)
        spread = np.sqrt(self.summary["n_reference_samples"] - 1)
        export.into_obs(adata, scores * spread, key, PREFIXES[self.summary["level"]])
