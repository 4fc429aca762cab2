"""The false discovery rate, for modules, traits and gene sets alike."""

import numpy as np

from cormod.core.arrays import Floats


def false_discovery_rate(p: Floats, tests: float = 0) -> Floats:
    """Benjamini–Hochberg, over at least so many tests; those not listed have p = 1."""
    from scipy.stats import false_discovery_control

    return np.minimum(false_discovery_control(p) * max(tests / max(len(p), 1), 1), 1)
