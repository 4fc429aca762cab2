"""The leading principal components of the cells, and the genes that follow them."""

from typing import NamedTuple

import numpy as np

from cormod.core.arrays import Bools, Floats
from cormod.core.executor import stream
from cormod.core.fdr import false_discovery_rate
from cormod.core.progress import track
from cormod.prepare.residuals import CellTable

COMPONENTS = 64
_PASSES = 6
_MARGIN = 1.05
_FDR = 0.2  # Lenient, since the search has its own test.


class Components(NamedTuple):
    loadings: Floats
    """Features × components: their correlations."""
    variances: Floats
    """In features' worth, largest first."""

    def as_samples(self) -> Floats:
        """One more row than components, whose columns are centred and have the same products."""
        from scipy.linalg import helmert

        count = self.loadings.shape[1]
        # Turned, so that no row stands for one large component, as an outlying sample would.
        turn = np.linalg.qr(stream(0, "turn").standard_normal((count, count)))[0]
        return (self.loadings @ turn @ helmert(count + 1)).T.astype(np.float32)

    def beyond_noise(self, cells: int) -> int:
        """How many exceed the Marchenko–Pastur edge by two Tracy–Widom scales and a margin."""
        roots = np.sqrt([cells, len(self.loadings)])
        scale = np.sum(1 / roots) ** (1 / 3) / roots.sum()
        return int(np.sum(self.variances > (_MARGIN + 2 * scale) * roots.sum() ** 2 / cells))

    def shared(self, cells: int, most: int | None = None) -> Bools:
        """The features that follow those components more than an independent one would."""
        from scipy.special import chdtrc

        if not (count := self.beyond_noise(cells)):
            return np.zeros(len(self.loadings), bool)
        # Each feature pulls the components toward itself, and a weak component the most.
        ratio = len(self.loadings) / cells
        excess = self.variances[:count] - 1 - ratio
        signal = (excess + np.sqrt(excess**2 - 4 * ratio)) / 2
        z = self.loadings[:, :count] * np.sqrt(cells) * signal / (signal + 1)
        squares = np.square(z).sum(axis=1)
        shared = false_discovery_rate(chdtrc(count, squares)) <= _FDR
        shared[np.argsort(-squares, kind="stable")[most or len(shared) :]] = False
        return shared


def principal_components(table: CellTable, sides: Bools) -> list[Components]:
    """Of all the cells, then of those on each side: by block Krylov iteration, in one space."""
    features = len(table.fit.lengths)
    # Not the run's seed: the prepared table depends on the input alone.
    block: Floats = stream(0, "components").standard_normal((features, min(COMPONENTS, features)))
    basis, products = np.empty((features, 0)), []
    for _ in track(range(_PASSES), _PASSES, "Components"):
        if not (block := _new_directions(block, basis)).size:
            break
        products.append(table.product(block, sides).astype(np.float32))
        basis, block = np.hstack([basis, block]), products[-1].sum(axis=0, dtype=float)
    halves, basis = np.concatenate(products, axis=2), basis.astype(np.float32)
    return [_leading(basis, product) for product in (halves.sum(axis=0), *halves)]


def _new_directions(block: Floats, basis: Floats) -> Floats:
    for _ in range(2):  # Once is not enough against rounding.
        block = block / np.linalg.norm(block, axis=0).clip(1e-300)
        block -= basis @ (basis.T @ block)
        squares, turn = np.linalg.eigh(block.T @ block)
        block = block @ (turn[:, squares > 1e-8] / np.sqrt(squares[squares > 1e-8]))
    return block


def _leading(basis: Floats, product: Floats) -> Components:
    variances, turn = np.linalg.eigh((basis.T @ product).astype(float))
    kept = np.flatnonzero(variances > 1e-5 * variances[-1])[::-1][:COMPONENTS]
    loadings = product @ (turn[:, kept] / np.sqrt(variances[kept])).astype(np.float32)
    return Components(loadings * np.where(np.sum(loadings**3, axis=0) < 0, -1, 1), variances[kept])
