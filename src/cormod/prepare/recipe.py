"""What the user says about preparing a table."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The fields are named as their options are."""

    normalize: str = "auto"
    top: int | None = None
    adjust: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()
    group: str | None = None
    time_series: bool = False
