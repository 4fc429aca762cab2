"""The cells of frames and arrays."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cormod.core.arrays import Floats, Ints
from cormod.core.errors import InputError
from cormod.tables import numbers
from cormod.tables.cells import Cells, spell
from cormod.tables.limits import check_size
from cormod.tables.source import Bytes, reading
from cormod.tables.vocabulary import heads_ids


def cells_of_object(data: Any) -> Cells:
    """A table in memory. Its values are shared where they can be, and never written to."""
    if isinstance(data, pd.DataFrame):
        return cells_of_frame(data, "The frame")
    if hasattr(data, "to_pandas"):  # Polars, Arrow and xarray.
        return cells_of_object(data.to_pandas())
    values = dense(data, "The array")
    rows, columns = (list(map(str, range(size))) for size in values.shape)
    return Cells(
        "The array", columns, values, {}, {}, row_ids=pd.Index(rows), declared=range(len(columns))
    )


def cells_of_frame(frame: pd.DataFrame, name: str) -> Cells:
    """A frame's columns; those that are not numeric are read as a file's would be."""
    check_size(name, *frame.shape)
    kinds = np.array([dtype.kind for dtype in frame.dtypes], "U1")
    numeric = np.isin(kinds, list("fiu" if (kinds != "b").any() else "b"))
    single = numeric.any() and all(dtype == np.float32 for dtype in set(frame.dtypes[numeric]))
    dtype = np.float32 if single else np.float64
    text: dict[int, pa.Array] = {}
    words: dict[int, Ints] = {}
    if numeric.all():
        values = _floats(frame, dtype)
    else:
        values = np.empty(frame.shape, dtype, order="F")
        values[:, numeric] = _floats(frame.loc[:, numeric], dtype)
        for column in np.flatnonzero(~numeric).tolist():
            text[column] = numbers.strings(list(map(spell, frame.iloc[:, column])))
            values[:, column], word = numbers.parse(text[column], ".")
            if word.any():
                words[column] = np.flatnonzero(word)
    cells = Cells(name, list(map(spell, frame.columns)), values, text, words)
    if frame.index.name or not frame.index.equals(pd.RangeIndex(len(frame))):
        cells.row_ids = pd.Index(list(map(spell, frame.index)), name=spell(frame.index.name))
    return cells


def read_parquet(data: Bytes, name: str) -> pd.DataFrame:
    """A Parquet file, with the index that pandas saved in it."""
    from pyarrow import parquet

    with reading(name, "Parquet"):
        file = parquet.ParquetFile(pa.BufferReader(data))
        check_size(name, file.metadata.num_rows, file.metadata.num_columns)
        frame = file.read().to_pandas()
        # Levels of an index, and the row numbers that a filter leaves, are read as in a text file.
        index = frame.index
        numbered = index.name is None and index.dtype.kind == "i"
        if index.nlevels > 1 and index.get_level_values(0).is_unique:
            return frame.reset_index()
        first = frame.iloc[:, 0]
        ids_first = heads_ids(str(first.name)) or (first.dtype.kind == "O" and first.is_unique)
        return frame.reset_index(drop=True) if numbered and ids_first else frame


def _floats(frame: pd.DataFrame, dtype: type) -> Floats:
    # Only nullable columns need `astype`, which copies.
    return (frame if set(frame.dtypes) == {np.dtype(dtype)} else frame.astype(dtype)).to_numpy()


def dense(matrix: Any, name: str) -> Floats:
    wanted = "Give a path, a frame, AnnData, or a two-dimensional array of real numbers"
    try:
        if not hasattr(matrix, "shape"):
            matrix = np.array(matrix, float)
        if len(matrix.shape) != 2 or np.dtype(matrix.dtype).kind in "cMm":
            raise ValueError(f"its shape is {matrix.shape} and its type {matrix.dtype}")
        check_size(name, *matrix.shape)
        if hasattr(matrix, "to_memory"):  # A sparse X that AnnData left on disk.
            matrix = matrix.to_memory()
        dtype = np.float32 if matrix.dtype == np.float32 else np.float64
        if hasattr(matrix, "toarray"):
            return matrix.astype(dtype).toarray()
        if np.ma.isMaskedArray(matrix):
            return np.ma.filled(matrix.astype(dtype), np.nan)
        return np.asarray(matrix, dtype)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not a table of numbers ({error}). {wanted}.") from None
