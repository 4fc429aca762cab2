"""The record of what a run did, from which the report writes its methods."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple


class Step(NamedTuple):
    text: str
    """What was done, as a paper would say it."""
    cites: tuple[str, ...] = ()
    """The works that the text cites, as keys of `report.methods.REFERENCES`."""
    advice: str = ""
    """What the user should know besides, and a paper does not need."""

    def __str__(self) -> str:
        return f"{self.text} {self.advice}".rstrip()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def as_listed(parts: Mapping[str, Iterable[Step]]) -> list[dict[str, Any]]:
    """The steps of each part of a job, as summary.json lists them."""
    return [
        {"text": step.text, "cites": list(step.cites), "part": part}
        for part, steps in parts.items()
        for step in steps
    ]
