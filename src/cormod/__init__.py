"""Modules in correlation networks, with the threshold chosen from the modular structure."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cormod import simulate as simulate
    from cormod.core.errors import InputError as InputError
    from cormod.core.errors import InputWarning as InputWarning
    from cormod.jobs.analyze import analyze as analyze
    from cormod.jobs.compare import compare as compare
    from cormod.jobs.finder import ModuleFinder as ModuleFinder
    from cormod.jobs.preserve import preserve as preserve
    from cormod.jobs.project import project as project
    from cormod.jobs.read import read_table as read_table
    from cormod.jobs.result import Result as Result
    from cormod.jobs.result import load as load
    from cormod.jobs.run import find_modules as find_modules
    from cormod.jobs.samples import score_by_samples as score_by_samples
    from cormod.report import plots as plots

__version__ = "0.1.0"

# Imported on first use, so that `cormod --help` does not wait for NumPy.
_HOMES = {
    "InputError": "core.errors",
    "InputWarning": "core.errors",
    "ModuleFinder": "jobs.finder",
    "Result": "jobs.result",
    "analyze": "jobs.analyze",
    "compare": "jobs.compare",
    "find_modules": "jobs.run",
    "load": "jobs.result",
    "preserve": "jobs.preserve",
    "project": "jobs.project",
    "read_table": "jobs.read",
    "score_by_samples": "jobs.samples",
}
_MODULES = {"plots": "report.plots", "simulate": "simulate"}
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"cormod.{_MODULES[name]}")
    if name not in _HOMES:
        raise AttributeError(f"module 'cormod' has no attribute {name!r}")
    return getattr(import_module(f"cormod.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
