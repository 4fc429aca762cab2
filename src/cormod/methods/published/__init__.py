"""The published methods: an estimator, a criterion that chooses from its path, and a detector."""

from importlib import import_module

from cormod.methods.published.selector import Selector

# name: (module, class). Imported on use, since a run needs only one.
SELECTORS = {
    "auto": ("excess", "ExcessSavings"),
    "savings": ("savings", "Savings"),
    "cv": ("cv", "CrossValidation"),
    "gap": ("gap", "Gap"),
    "stars": ("stars", "Stars"),
    "pc": ("path_connectivity", "PathConnectivity"),
    "agnes": ("agnes", "Agnes"),
    "ebic": ("ebic", "Ebic"),
    "scale-free": ("scale_free", "ScaleFree"),
    "rmt": ("rmt", "RandomMatrix"),
}


def selector(name: str) -> type[Selector]:
    module, kind = SELECTORS[name]
    return getattr(import_module(f"{__name__}.{module}"), kind)
