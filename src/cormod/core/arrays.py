"""Array types, and the decorator of every compiled kernel."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Numbers = NDArray[Any]  # Either kind; NumPy's stubs take every `bincount` for whole numbers.
Bools = NDArray[np.bool_]

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a hot loop: cached on disk, and free of the GIL so that threads run it at once."""
    settings: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(F, numba.njit(cache=True, **settings)(function))
    except RuntimeError:  # Neither the install folder nor the home folder can be written.
        _warn_uncached()
        return cast(F, numba.njit(**settings)(function))


@cache
def _warn_uncached() -> None:
    logging.getLogger("cormod").warning(
        "cormod has no writable folder for its compiled code, so every run compiles it again. "
        "Set NUMBA_CACHE_DIR to a folder of your own."
    )


def distinct_rows(table: Numbers) -> tuple[Numbers, Ints]:
    """The distinct rows in order, and each row's place among them. NumPy's is slow on millions."""
    places: Ints = np.zeros(len(table), np.int64)
    for column in table.T:
        values = np.unique(column)
        places = places * len(values) + np.searchsorted(values, column)
        places = np.searchsorted(np.unique(places), places)
    first = np.empty(places.max(initial=-1) + 1, np.int64)
    first[places] = np.arange(len(table))
    return table[first], places
