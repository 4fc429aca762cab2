"""Keeps a method's many tasks within memory, and tells the user when they will take long."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from cormod.core.executor import parallel_map
from cormod.core.progress import duration, say, track

T = TypeVar("T")

_MEMORY = 4e9
_NOTICE_SECONDS = 120
EDGE_SECONDS = 1e-7  # Roughly, to list an edge and let a detector see it.
EDGE_BYTES = 100


def bounded_map(
    task: Callable[..., T], items: Sequence[Any], *shared: Any, label: str, memory: float
) -> list[T]:
    """`parallel_map` for tasks that each take so many bytes, however many threads there are."""
    width = max(1, int(_MEMORY / max(memory, 1)))
    if width >= len(items):
        return parallel_map(task, items, *shared, label=label)
    starts = range(0, len(items), width)
    batches = (parallel_map(task, items[start : start + width], *shared) for start in starts)
    return [result for batch in track(batches, len(starts), label) for result in batch]


def announce(seconds: float) -> None:
    """Say so, if the work ahead is long."""
    if seconds > _NOTICE_SECONDS:
        say(
            f"The search may need {duration(seconds)} of processor time from here. "
            "Fewer features (--top) or fewer, sparser candidates (--grid) would shorten that."
        )
