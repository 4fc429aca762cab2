"""Errors and warnings in the caller's own terms.

Messages spell options as the command line does. A value follows its flag as one of its choices, a
number or a quoted text, so that it can be told from the words after it.
"""

import re
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from cormod.core.errors import InputError, InputWarning
from cormod.core.progress import say

Choices = Mapping[str, Collection[Any]]

_VALUE = r"""'[^']*'|"[^"]*"|[\w-]+(?:[.,]\w+)*"""
_FLAG = re.compile(rf"(?<![\w/'\"-])--([a-z][a-z-]*)(?: ({_VALUE}))?|`[^`]*`")
_on_command_line = ContextVar("on_command_line", default=False)
_pending: ContextVar[list[str] | None] = ContextVar("pending", default=None)


def flag(name: str) -> str:
    """The command line's spelling of an option."""
    return "--" + name.replace("_", "-")


def as_keywords(message: str, choices: Choices) -> str:
    """The message with `--select cv` as `select='cv'`. Commands in backticks stay as they are."""

    def spell(match: re.Match[str]) -> str:
        name, word = (match[1] or "").replace("-", "_"), match[2] or ""
        if name not in choices:
            return match[0]
        if set(word.split(",")) <= set(choices[name]):
            return f"{name}={word!r}"
        if True in choices[name] and word != "takes":
            return f"{name}=True {word}".rstrip()
        return f"{name}={word}" if re.match(r"['\"\d]", word) else f"{name}= {word}".rstrip()

    return _FLAG.sub(spell, message)


def warn(*messages: str) -> None:
    """Print warnings on the command line; in Python, issue them as the public function returns."""
    pending = _pending.get()
    for message in messages:
        if pending is None:
            say(f"  Warning: {message}")
        else:
            pending.append(message)


@contextmanager
def command_line() -> Iterator[None]:
    """Mark the public functions in the block as called by the command line."""
    token = _on_command_line.set(True)
    try:
        yield
    finally:
        _on_command_line.reset(token)


@contextmanager
def answering(choices: Choices, depth: int = 2) -> Iterator[None]:
    """Give a public function's errors and warnings to its caller, who is `depth` frames up."""
    if _on_command_line.get() or _pending.get() is not None:
        yield
        return
    pending: list[str] = []
    token = _pending.set(pending)
    try:
        yield
    except InputError as error:
        error.args = (as_keywords(str(error), choices),)
        raise
    finally:
        _pending.reset(token)
    for message in pending:
        warnings.warn(as_keywords(message, choices), InputWarning, stacklevel=depth + 2)
