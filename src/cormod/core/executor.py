"""Independent tasks, on threads or on a cluster, with results that do not depend on which."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar
from zlib import crc32

import numpy as np

from cormod.core.progress import track

T = TypeVar("T")
Backend = Callable[[Callable[..., Any], Sequence[Any], tuple[Any, ...]], Iterable[Any]]

# Workers do not inherit this, so a map inside a task runs in that task's thread.
_backend: ContextVar[Backend | None] = ContextVar("backend", default=None)


def stream(seed: int, *identity: int | str) -> np.random.Generator:
    """A task's own random numbers, fixed by who it is rather than by when it runs."""
    return np.random.default_rng([seed, *(crc32(str(part).encode()) for part in identity)])


def parallel_map(
    task: Callable[..., T], items: Iterable[Any], *shared: Any, label: str | None = None
) -> list[T]:
    """Return `task(*shared, item)` for each item, in order.

    `task` is a module-level function that changes none of its arguments, because it may run in
    another process. Large inputs belong in `shared`, which each worker receives once.
    """
    items, backend = list(items), _backend.get()
    if backend is None or len(items) == 1:
        return list(track(map(partial(task, *shared), items), len(items), label))
    return list(track(backend(task, items, shared), len(items), label))


def together(calls: Iterable[Callable[[], Any]], label: str | None = None) -> list[Any]:
    """The results of unlike tasks, in order. Put the longest first."""
    calls = list(calls)
    return parallel_map(_call, range(len(calls)), calls, label=label)


def _call(calls: list[Callable[[], T]], index: int) -> T:
    return calls[index]()


@contextmanager
def using(backend: Backend) -> Iterator[None]:
    """Send the block's maps to a backend."""
    token = _backend.set(backend)
    try:
        yield
    finally:
        _backend.reset(token)
