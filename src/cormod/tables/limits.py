"""The largest and the smallest table that cormod takes."""

from pathlib import Path

import psutil

from cormod.core.errors import InputError

MIN_SAMPLES = 4
MIN_FEATURES = 2
MAX_SIDE = 2_000_000
MAX_CELLS, MAX_GENES = 5_000_000, 200_000
MAX_VALUES = 1_000_000_000
MAX_TEXT_BYTES = 20 * MAX_VALUES
# The values in double precision, and the two working copies that preparing them needs.
BYTES_PER_VALUE = 24

_CONTAINER_MEMORY = Path("/sys/fs/cgroup/memory.max")
_REMEDY = (
    "Keep fewer features or samples (drop those near zero; save single cells as sparse counts)"
)


def machine_memory() -> int:
    """Bytes of physical memory, or of a container's share of it."""
    share = _CONTAINER_MEMORY.read_text().strip() if _CONTAINER_MEMORY.is_file() else "max"
    total = int(psutil.virtual_memory().total)
    return min(total, int(share)) if share.isdigit() else total


def check_size(name: str, rows: int, columns: int, *, so_far: bool = False) -> None:
    """Refuse a table that is past the limits or would not fit in memory."""
    size = f"{name} has {'at least ' if so_far else ''}{rows:,} rows and {columns:,} columns"
    if max(rows, columns) > MAX_SIDE or rows * columns > MAX_VALUES:
        raise InputError(
            f"{size}; cormod takes up to {MAX_SIDE:,} of either and {MAX_VALUES:,} values in all. "
            f"{_REMEDY}."
        )
    needed, memory = rows * columns * BYTES_PER_VALUE, machine_memory()
    if needed > memory:
        raise InputError(
            f"{size}, which needs about {needed / 1e9:.1f} GB of memory; this machine has "
            f"{memory / 1e9:.1f} GB. {_REMEDY}, or use a larger machine."
        )


def check_sparse_size(name: str, cells: int, features: int) -> None:
    if cells > MAX_CELLS or features > MAX_GENES:
        raise InputError(
            f"{name} has {cells:,} cells and {features:,} features; cormod takes up to "
            f"{MAX_CELLS:,} and {MAX_GENES:,}. Keep fewer, or check that the cells were filtered."
        )


def check_text_size(name: str, size: int) -> None:
    """Refuse a file whose contents alone are too large."""
    most = min(MAX_TEXT_BYTES, machine_memory() * 3 // 5)
    if size > most:
        raise InputError(
            f"{name} holds more than {most / 1e9:.1f} GB, the most that cormod reads on this "
            f"machine. {_REMEDY}."
        )
