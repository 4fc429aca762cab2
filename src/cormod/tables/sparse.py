"""Tables that stay sparse, in memory or in their files, and are read some rows at a time."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from cormod.core.arrays import Bools, Floats, Ints
from cormod.core.errors import InputError
from cormod.tables.limits import check_size, machine_memory
from cormod.tables.source import reading

FEWEST_CELLS = 100
_PIECE, _GLANCE = 2048, 200  # Rows.
_HELD_BYTES = 2.5e9  # A larger matrix is read from its file in every pass.
_MOLECULES = 10  # The mean of the counts that are not zero is far above this for reads.


@dataclass(frozen=True)
class OnDisk:
    """An array in an HDF5 file, which any process that sees the file can slice."""

    path: str
    key: str

    def __getitem__(self, rows: slice) -> Any:
        import h5py

        with reading(Path(self.path).name, "HDF5"), h5py.File(self.path) as file:
            return file[self.key][rows]


@dataclass(frozen=True, eq=False)
class Matrix:
    """The arrays of a CSR matrix, or just `data` for a dense one."""

    shape: tuple[int, int]
    data: Any
    indices: Any = None
    indptr: Any = None
    columns: Ints | None = None
    """Those that count, if not all do."""
    undo: str = ""
    """How the values came from counts: "scaled" by cell, or scaled and "logged"."""

    @classmethod
    def of(cls, matrix: Any) -> "Matrix":
        """From an array, a SciPy matrix, or what an HDF5 file or a backed AnnData holds."""
        matrix = getattr(matrix, "group", matrix)
        if hasattr(matrix, "tocsr"):
            matrix = matrix.tocsr()
            return cls(matrix.shape, matrix.data, matrix.indices, matrix.indptr)
        if not hasattr(matrix, "attrs"):
            return cls(matrix.shape, matrix)
        if hasattr(matrix, "shape"):
            return cls(matrix.shape, _stored(matrix))
        about = {name.removeprefix("h5sparse_"): value for name, value in matrix.attrs.items()}
        rows, columns = map(int, about["shape"])
        if not str(about.get("encoding-type", about.get("format"))).startswith("csc"):
            return cls.in_group(matrix, (rows, columns))
        if (size := 16 * len(matrix["data"])) > machine_memory():
            raise InputError(
                f"This matrix is stored by gene, and turning it needs {size / 1e9:.0f} GB of "
                "memory. Save it by cell (CSR), which is read in pieces."
            )
        return cls.of(cls.in_group(matrix, (columns, rows)).read(0, columns).T)

    @classmethod
    def in_group(cls, group: Any, shape: tuple[int, int]) -> "Matrix":
        return cls(shape, _stored(group["data"]), _stored(group["indices"]), group["indptr"][:])

    def held(self, share: float = 1) -> "Matrix":
        """In memory, if it is small enough for this share of the room."""
        room = share * min(_HELD_BYTES, machine_memory() / 4)
        if self.indptr is None or 8 * int(self.indptr[-1]) > room:
            return self
        return replace(self, data=self.data[:], indices=self.indices[:])

    def read(self, start: int, stop: int) -> Any:
        """Some rows, as a SciPy matrix that must not be changed."""
        from scipy.sparse import csr_array

        if self.indptr is None:
            rows = csr_array(np.asarray(self.data[start:stop], np.float32))
        else:
            ends = self.indptr[start : stop + 1]
            span = slice(int(ends[0]), int(ends[-1]))
            with reading("The matrix", "a sparse matrix"):
                arrays = (
                    np.asarray(self.data[span], np.float32),
                    self.indices[span],
                    (ends - ends[0]).astype(np.int32),
                )
                rows = csr_array(arrays, (len(ends) - 1, self.shape[1]))
                rows.check_format()  # The compiled loops trust the indices.
        rows = rows if self.columns is None else rows[:, self.columns]
        return _as_counts(rows, self.undo) if self.undo else rows

    def glance(self) -> Any:
        """A few rows from the middle."""
        start = max(0, (self.shape[0] - _GLANCE) // 2)
        return self.read(start, min(start + _GLANCE, self.shape[0]))


def _stored(array: Any) -> Any:
    on_disk = array.file.driver != "fileobj"
    return OnDisk(str(Path(array.file.filename).resolve()), array.name) if on_disk else array[:]


def _as_counts(rows: Any, undo: str) -> Any:
    """Each cell's smallest value is taken to be one molecule."""
    rows = rows.copy()
    rows.eliminate_zeros()
    with np.errstate(over="ignore", invalid="ignore"):
        values = np.expm1(rows.data) if undo == "logged" else rows.data
        sizes = np.diff(rows.indptr)
        values /= np.minimum.reduceat(values, rows.indptr[:-1][sizes > 0]).repeat(sizes[sizes > 0])
        rows.data = np.where(np.abs(values - values.round()) < 0.05, values.round(), values)
    return rows


def is_mostly_zero(rows: Any) -> bool:
    """And nowhere negative or missing."""
    return bool(0 < 2 * np.count_nonzero(rows.data) < np.prod(rows.shape) and rows.data.min() >= 0)


def is_whole(rows: Any) -> bool:
    """Whether these are mostly zeros, and the rest counts."""
    values = rows.data[rows.data != 0]
    return is_mostly_zero(rows) and np.mean(values == values.round()) > 0.9 and values.max() > 2


def are_molecules(rows: Any) -> bool:
    """Whether these are counts as low as those of single cells, unlike a microbiome's."""
    return is_whole(rows) and rows.sum() < _MOLECULES * np.count_nonzero(rows.data)


@dataclass(frozen=True, eq=False)
class Sparse:
    """Some rows of one matrix, or of several that have the same columns."""

    matrices: tuple[Matrix, ...]
    rows: Ints
    """Ascending, and counted through all the matrices."""

    @classmethod
    def of(cls, *matrices: Matrix) -> "Sparse":
        return cls(matrices, np.arange(sum(matrix.shape[0] for matrix in matrices)))

    def take(self, kept: Bools) -> "Sparse":
        return replace(self, rows=self.rows[kept])

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum([0, *(matrix.shape[0] for matrix in self.matrices)])

    def pieces(self) -> list[slice]:
        """Runs of `rows` that are read together, wherever the matrices are kept."""
        starts = map(np.arange, self._starts[:-1], self._starts[1:], [_PIECE] * len(self.matrices))
        ends = np.unique([*np.searchsorted(self.rows, np.concatenate([*starts])), len(self.rows)])
        return list(map(slice, ends[:-1].tolist(), ends[1:].tolist()))

    def read(self, piece: slice) -> Any:
        rows = self.rows[piece]
        which = int(np.searchsorted(self._starts, rows[0], "right")) - 1
        rows = rows - self._starts[which]
        part = self.matrices[which].read(rows[0], rows[-1] + 1)
        return part if part.shape[0] == len(rows) else part[rows - rows[0]]

    def dense(self, width: int) -> Floats:
        check_size("The table", len(self.rows), width)
        values = np.empty((len(self.rows), width), np.float32)
        for piece in self.pieces():
            values[piece] = self.read(piece).toarray()
        return values
