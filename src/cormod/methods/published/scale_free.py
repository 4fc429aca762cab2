"""WGCNA's criterion (Zhang and Horvath 2005): the lowest power whose network looks scale-free."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from cormod.core.arrays import Floats
from cormod.methods.contract import Modules
from cormod.methods.published.selector import Selector
from cormod.networks.soft import POWERS, Soft
from cormod.prepare.design import Design

FIT = 0.85
_BINS = 10


@dataclass(frozen=True, kw_only=True)
class ScaleFree(Selector):
    criterion = ("the scale-free fit", "Langfelder and Horvath 2008")
    works_on = ("soft",)
    needs = "it chooses a power"
    uses_weights = True

    def select(self, values: Floats, design: Design) -> Modules:
        grid = self.candidates(values, len(POWERS))
        connectivity = cast(Soft, self.estimator).connectivity(values, grid)
        fit, slope = np.transpose([power_law(each) for each in connectivity])
        # A rising line is no power law, however well it fits.
        scores, mean = -np.sign(slope) * fit, connectivity.mean(axis=1)
        density = mean / (connectivity.shape[1] - 1)
        table = self.score_table(grid, density, scores, slope=slope, mean_connectivity=mean)
        if not (scores > FIT).any():
            return self.refuse(
                values.shape[1],
                table,
                f"No power gives a scale-free fit above {FIT}; the best is "
                f"{scores.max():.2f}. That "
                "is no evidence against modules: fix a power with --at, or use the "
                "default selector.",
            )
        best = int(np.flatnonzero(scores > FIT)[-1])
        (network,) = self.estimator.path(values, grid[[best]])
        verdict = f"This is the lowest power with a scale-free fit above {FIT}: {scores[best]:.2f}."
        kept = 2 * network.weight.sum(dtype=float) / connectivity[best].sum()
        if kept < 0.999:
            verdict += (
                f" Its {len(network):,} strongest edges were kept, with {kept:.1%} of the weight."
            )
        return self.conclude(table, best, network, verdict)


def power_law(connectivity: Floats) -> tuple[float, float]:
    """R² and slope of log frequency on log connectivity, in WGCNA's ten bins, empty ones too."""
    low, high = connectivity.min(), connectivity.max()
    if high - low <= 1e-6 * high:
        return 0.0, 0.0
    breaks = np.linspace(low, high, _BINS + 1)
    bins = np.searchsorted(breaks[1:-1], connectivity)
    counts = np.bincount(bins, minlength=_BINS)
    means = np.bincount(bins, connectivity, _BINS) / np.maximum(counts, 1)
    x = np.log10(np.where(means > 0, means, (breaks[:-1] + breaks[1:]) / 2))
    (xx, xy), (_, yy) = np.cov(x, np.log10(counts / len(connectivity) + 1e-9))
    return (xy**2 / (xx * yy), xy / xx) if yy > 0 else (0.0, 0.0)
