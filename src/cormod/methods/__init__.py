"""Ways to find modules: prepared values in, modules and a record of the steps out."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from cormod.core.caller import flag
from cormod.core.errors import InputError
from cormod.methods.contract import Method, Modules
from cormod.methods.default import Default
from cormod.methods.published import SELECTORS, selector
from cormod.methods.published.fixed import Fixed
from cormod.networks.measures import CORRELATIONS

__all__ = ["Method", "Modules", "choose", "parameters_of"]


def choose(select: str = "auto", at: float | None = None, **given: Any) -> Method:
    """The method that these options ask for. One that it would ignore is refused."""
    if at is not None:
        return _fixed(select, at, given)
    kind, network = selector(select), given.get("network", "threshold")
    if network not in kind.works_on:
        others = _selectors(lambda name: network in selector(name).works_on)
        raise InputError(
            f"--select {select} does not work with --network {network}: {kind.needs}. "
            f"Use {' or '.join(f'--network {each}' for each in kind.works_on)}, or {others}."
        )
    if _is_default(select, given):
        given.pop("network", None)
    for name in sorted(given.keys() - parameters_of(select, given)):
        users = _selectors(lambda other: name in parameters_of(other, {}))  # noqa: B023
        if name in parameters_of(select, {}):
            raise InputError(
                f"{flag(name)} is for thresholded correlations, and means nothing with this "
                "--network or --measure."
            )
        raise InputError(f"{flag(name)} means nothing to --select {select}; it is for {users}.")
    return Default(**given) if _is_default(select, given) else kind(**given)


def parameters_of(select: str, given: dict[str, Any]) -> set[str]:
    """The names of the options that a method takes."""
    kind = Default if _is_default(select, given) else selector(select)
    return {field.name for field in fields(kind)}


def _is_default(select: str, given: dict[str, Any]) -> bool:
    """The default method damps profiles, which other networks and measures do not have."""
    plain = given.get("measure", "pearson") in CORRELATIONS
    return select == "auto" and plain and given.get("network", "threshold") == "threshold"


def _selectors(suits: Callable[[str], bool]) -> str:
    return " or ".join(f"--select {name}" for name in SELECTORS if suits(name))


def _fixed(select: str, at: float, given: dict[str, Any]) -> Fixed:
    """A fixed value, with the measure, detector and weights of the selector that it replaces."""
    for name in sorted(given.keys() & {"grid", "max_density", "replicates", "null", "damping"}):
        raise InputError(
            f"--at fixes the network, and {flag(name)} is for a search; give only one."
        )
    kind = selector(select)
    usual: dict[str, Any] = {
        "measure": kind.measure,
        "detector": kind.detector,
        "weighted": kind.uses_weights,
    }
    return Fixed(grid=(at,), **usual | given)
