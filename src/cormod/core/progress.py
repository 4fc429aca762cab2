"""What a run tells the user while it works. All of it goes to standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

_quiet = ContextVar("quiet", default=True)


def say(message: str) -> None:
    """Print one line, unless the run is quiet."""
    if not _quiet.get():
        print(message, file=sys.stderr, flush=True)


def track(items: Iterable[T], total: int, label: str | None) -> Iterable[T]:
    """Show a bar once a labelled step has run for two seconds."""
    if label is None or _quiet.get():
        return items
    from tqdm import tqdm

    # A log file gets a line now and then, where a terminal gets a moving bar.
    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(items, label, total, leave=False, delay=2, mininterval=interval)


def duration(seconds: float) -> str:
    return f"{seconds / 3600:,.0f} hours" if seconds > 7200 else f"{seconds / 60:.0f} minutes"


@cache
def _compile_notice() -> Any:
    """A listener that says, once in a process, why a first run is slow."""
    from numba.core.event import Listener

    class Notice(Listener):
        said = False

        def on_start(self, _: Any) -> None:
            if not self.said:
                self.said = True
                print("Compiling, which the first run has to do.", file=sys.stderr, flush=True)

        def on_end(self, _: Any) -> None:
            pass

    return Notice()


@contextmanager
def reporting(quiet: bool) -> Iterator[None]:
    """Turn messages on or off for the length of a run."""
    token = _quiet.set(quiet)
    try:
        if quiet:
            yield
        else:
            from numba.core.event import install_listener

            with install_listener("numba:compile", _compile_notice()):
                yield
    finally:
        _quiet.reset(token)
