"""AnnData, in memory, backed or in a file: which of its matrices to analyse."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats
from cormod.core.errors import InputError
from cormod.tables.cells import Cells, spell
from cormod.tables.dataset import Dataset
from cormod.tables.ids import distinct, listed, repeats
from cormod.tables.limits import check_size, check_sparse_size
from cormod.tables.objects import dense
from cormod.tables.sparse import FEWEST_CELLS, Matrix, Sparse, is_mostly_zero, is_whole
from cormod.tables.traits import levels_of, typed

_EMBEDDINGS = ("umap", "tsne", "spatial")
TENX = "a 10x matrix"
_GENES = "Gene Expression"


@dataclass(frozen=True, eq=False)
class Annotated:
    """Matrices of samples × features, with what is known of both."""

    name: str
    obs: pd.DataFrame
    layers: Mapping[str, tuple[Any, pd.DataFrame]]
    """Each matrix, unread, with its features. X comes first."""
    obsm: Mapping[str, Any] = field(default_factory=dict)
    format: str = "AnnData"

    @classmethod
    def of(cls, data: Any, name: str) -> "Annotated":
        layers = {key: (matrix, data.var) for key, matrix in {"X": data.X, **data.layers}.items()}
        if data.raw is not None:
            layers["raw"] = data.raw.X, data.raw.var
        found = {key: pair for key, pair in layers.items() if pair[0] is not None}
        return cls(name, data.obs, found, data.obsm)

    @classmethod
    def of_matrix(cls, matrix: Any) -> "Annotated":
        obs, var = (pd.DataFrame(index=range(size)) for size in matrix.shape)
        return cls("The array", obs, {"X": (matrix, var)}, format="a sparse matrix")

    @classmethod
    def in_file(cls, file: Any, source: Any, name: str) -> "Annotated":
        import anndata

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About the layout of files from older versions.
            if hasattr(file["obs"], "shape"):  # Before version 0.7, levels were in `uns`.
                return cls.of(anndata.read_h5ad(source), name)
            obs, var = (anndata.io.read_elem(file[part]) for part in ("obs", "var"))
            matrices = {"X": file.get("X"), **file.get("layers", {})}
            layers = {key: (each, var) for key, each in matrices.items() if each is not None}
            if "raw/X" in file:
                layers["raw"] = file["raw/X"], anndata.io.read_elem(file["raw/var"])
        return cls(name, obs, layers, file.get("obsm", {}))

    def read(self, layer: str | None, sparse: bool, share: float = 1) -> Cells | Dataset:
        """A dataset if the matrix may stay `sparse`, which also has its counts looked for.

        `share` is this table's part of the memory in which matrices are held.
        """
        if not self.layers or (layer is not None and layer not in self.layers):
            lacking = f"no layer {layer!r} for --layer" if self.layers else "no matrix"
            raise InputError(f"{self.name} has {lacking}. It has {listed(self.layers) or 'none'}.")
        key, matrix = layer or next(iter(self.layers)), None
        if sparse and len(self.obs) >= FEWEST_CELLS:
            key, matrix = self._counts(key, only=layer is not None)
        source, var = self.layers[key]
        notes = [f"The values are those of the layer {key!r}; --layer picks another."] * (
            key != "X"
        )
        if matrix is None and self.format != TENX:
            return self._cells(source, var, notes)
        return self._dataset(matrix or _matrix(source), var, notes, share)

    def _counts(self, first: str, only: bool) -> tuple[str, Matrix | None]:
        """The first layer if it holds counts, or else the widest from which they can be had."""
        usual = _matrix(self.layers[first][0])
        found = {first: _counts_in(usual)}
        if not only and ((own := found[first]) is None or own.undo):
            others = (key for key in self.layers if key != first)
            found |= {key: _counts_in(_matrix(self.layers[key][0])) for key in others}
        if counts := [(key, matrix) for key, matrix in found.items() if matrix is not None]:
            return min(counts, key=lambda c: (-c[1].shape[1], bool(c[1].undo), "count" not in c[0]))
        stays = usual.indptr is not None and is_mostly_zero(usual.glance())
        return first, usual if stays else None

    def _cells(self, source: Any, var: pd.DataFrame, notes: list[str]) -> Cells:
        check_size(self.name, len(self.obs), len(var))
        if hasattr(source, "attrs"):
            from anndata.io import read_elem

            source = source[:] if hasattr(source, "shape") else read_elem(source)
        return Cells(
            self.name,
            list(map(spell, var.index)),
            dense(source, self.name),
            {},
            {},
            row_ids=pd.Index(map(spell, self.obs.index)),
            row_details=self.obs,
            column_details=var,
            declared=range(len(var)),
            features="columns",
            format=self.format,
            notes=notes,
        )

    def _dataset(
        self, matrix: Matrix, var: pd.DataFrame, notes: list[str], share: float
    ) -> Dataset:
        if matrix.shape != (len(self.obs), len(var)):
            raise InputError(
                f"{self.name} has a matrix of {matrix.shape[0]:,} cells and {matrix.shape[1]:,} "
                f"features, but ids for {len(self.obs):,} and {len(var):,}."
            )
        check_sparse_size(self.name, *matrix.shape)
        kinds = var.get("feature_types", pd.Series(_GENES, var.index)).astype(str)
        if 0 < (genes := (kinds == _GENES).to_numpy()).sum() < len(genes):
            notes.append(f"Only genes were read, and not: {listed(kinds[~genes].unique())}.")
            matrix, var = replace(matrix, columns=np.flatnonzero(genes)), var[genes]
        if matrix.undo:
            notes.append(f"The values were {matrix.undo} counts, which was undone.")
        doubts: list[str] = []
        cell_ids, gene_ids = (list(map(spell, ids.tolist())) for ids in (self.obs.index, var.index))
        samples, features = (
            distinct(cell_ids, "sample", doubts),
            distinct(gene_ids, "feature", doubts),
        )
        return Dataset(
            np.empty((0, len(features)), np.float32),
            samples,
            features,
            var.set_axis(features),
            typed(self.obs, doubts).set_axis(samples) if self.obs.shape[1] else None,
            notes=(
                f"Read {len(features):,} features and {len(samples):,} cells from {self.format}.",
                *notes,
            ),
            warnings=tuple(doubts),
            kind="counts" if self.format == TENX else "",
            repeated=(*repeats(gene_ids), *repeats(cell_ids)),
            levels=levels_of(self.obs, "category"),
            sparse=Sparse.of(matrix.held(share)),
            embedding=self._embedding(),
        )

    def _embedding(self) -> Floats | None:
        for word in _EMBEDDINGS:
            for key in sorted(self.obsm, key=len):
                places = self.obsm[key]
                if word in key.lower() and getattr(places, "shape", ())[1:] in ((2,), (3,)):
                    return np.asarray(places, np.float32)[:, :2]
        return None


def _counts_in(matrix: Matrix) -> Matrix | None:
    """The matrix as counts, with its scaling and logarithm undone if need be."""
    if not is_mostly_zero(matrix.glance()):
        return None
    forms = (replace(matrix, undo=undo) for undo in ("", "scaled", "logged"))
    return next((form for form in forms if is_whole(form.glance())), None)


def _matrix(source: Any) -> Matrix:
    return source if isinstance(source, Matrix) else Matrix.of(source)
