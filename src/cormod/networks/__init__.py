"""Measures and estimators: prepared values in, a path of networks out."""

from importlib import import_module

from cormod.core.errors import InputError
from cormod.networks.estimator import Estimator
from cormod.networks.measures import SIGNED

# name: (module, class). Imported on use, since a run needs only one.
ESTIMATORS = {
    "threshold": ("threshold", "Threshold"),
    "soft": ("soft", "Soft"),
    "glasso": ("glasso", "GraphicalLasso"),
    "neighborhood": ("neighborhood", "Neighborhood"),
    "clime": ("clime", "Clime"),
}
PENALIZED = ("glasso", "neighborhood", "clime")


def estimator(network: str, measure: str, positive: bool) -> Estimator:
    if measure not in SIGNED:
        signed = f"Use a --measure with a sign ({', '.join(SIGNED)})"
        if network in PENALIZED:
            raise InputError(
                f"--network {network} does not work with --measure {measure}: partial "
                f"correlations come from a matrix of signed correlations. {signed}, "
                "or --network threshold."
            )
        if positive:
            raise InputError(
                f"--sign positive does not work with --measure {measure}, which does not tell "
                f"a rising relation from a falling one. {signed}, or --sign both."
            )
    module, name = ESTIMATORS[network]
    return getattr(import_module(f"{__name__}.{module}"), name)(measure, positive)
