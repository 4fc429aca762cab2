"""Cell Ranger's matrices, as folders and as HDF5 files."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from cormod.core.errors import InputError
from cormod.tables.annotated import TENX, Annotated
from cormod.tables.source import Bytes, reading, to_utf8, unpack
from cormod.tables.sparse import Matrix

_MATRIX = re.compile(r"(.*?)(matrix)?\.mtx(\.gz)?")


def is_matrix_market(path: Path) -> bool:
    return bool(_MATRIX.fullmatch(path.name))


def matrices_in(folder: Path) -> list[Path]:
    """Those in a folder, or else below it, where Cell Ranger's filtered ones come first."""
    filtered = (f"{outs}filtered*/{genome}*" for outs in ("", "outs/") for genome in ("", "*/"))
    for pattern in ("*", *filtered, "*/*"):
        if found := sorted(filter(is_matrix_market, folder.glob(pattern))):
            return found
    raise InputError(
        f"{folder} is a folder with no matrix.mtx, as a 10x folder has. Give the table's file."
    )


def read_folder(path: Path, load: Callable[[Path], Bytes]) -> Annotated:
    """A Matrix Market file with the ids beside it, under the same prefix as GEO gives them."""
    from scipy.io import mmread

    def ids(*names: str) -> pd.DataFrame:
        prefix = _MATRIX.sub(r"\1", path.name)
        files = (path.with_name(f"{prefix}{n}.tsv{end}") for n in names for end in (".gz", ""))
        if (file := next(filter(Path.exists, files), None)) is None:
            raise InputError(
                f"{path.name} is a Matrix Market file, which has no ids, and there is no "
                f"{prefix}{names[0]}.tsv beside it."
            )
        with reading(file.name, "a list of ids"):
            text = io.BytesIO(to_utf8(unpack(load(file), file.name), file.name))
            return pd.read_csv(text, sep="\t", header=None, dtype=str, na_filter=False, index_col=0)

    genes, cells = ids("features", "genes"), ids("barcodes")
    with reading(path.name, "Matrix Market"):
        load(path)
        counts = mmread(path, spmatrix=False)
    if counts.shape != (len(cells), len(genes)) or len(cells) == len(genes):
        counts = counts.T
    genes = genes.iloc[:, :2].set_axis(["symbol", "feature_types"][: genes.shape[1]], axis=1)
    return Annotated(path.name, cells[[]], {"X": (counts, genes)}, format=TENX)


def in_file(file: Any, name: str) -> Annotated | None:
    """Version 3 has one matrix. Before it, each genome had its own, for the same cells."""
    groups = [group for group in file.values() if hasattr(group, "keys") and "barcodes" in group]
    if not groups:
        return None
    layers = {group.name.strip("/"): _layer(group) for group in groups}
    ids = pd.Index([gene for _, genes in layers.values() for gene in genes.index])
    if len(layers) == 1:
        layers = {"X": next(iter(layers.values()))}
    elif ids.is_unique:
        from scipy.sparse import hstack

        whole = hstack([matrix.read(0, matrix.shape[0]) for matrix, _ in layers.values()])
        layers["X"] = whole, pd.concat([genes for _, genes in layers.values()])
    cells = pd.DataFrame(index=groups[0]["barcodes"].asstr()[:])
    return Annotated(name, cells, layers, format=TENX)


def _layer(group: Any) -> tuple[Any, pd.DataFrame]:
    keys = {
        "id": ("features/id", "genes"),
        "symbol": ("features/name", "gene_names"),
        "feature_types": ("features/feature_type",),
    }
    columns = {
        n: group[k].asstr("utf-8")[:] for n, each in keys.items() for k in each if k in group
    }
    genes, cells = map(int, group["shape"][:])
    return Matrix.in_group(group, (cells, genes)), pd.DataFrame(columns).set_index("id")
