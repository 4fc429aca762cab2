"""How well each module returns when the search is run again on half of the samples."""

import numpy as np

from cormod.core.arrays import Floats, Ints
from cormod.core.executor import parallel_map, stream
from cormod.methods import Method, Modules
from cormod.methods.contract import shared_members
from cormod.prepare import Prepared
from cormod.tables.limits import MIN_SAMPLES

_FEATURES = 30_000  # Over all splits, of which there are from one to three.


def halves(features: int) -> int:
    """The number of half-samples. Large tables get fewer, since each is a search of its own."""
    return 2 * int(np.clip(_FEATURES // 2 // features, 1, 3))


def stability(method: Method, prepared: Prepared, found: Modules) -> Floats | None:
    """Each module's mean Jaccard index with its best match; None if halves are too small.

    The halves come in complementary pairs, and keep groups and stretches of time whole.
    """
    values, parts = prepared.values, list[Ints]()
    if prepared.cells is not None:
        values, sizes = np.vstack(prepared.cells.halves), list(map(len, prepared.cells.halves))
        parts = np.split(np.arange(len(values)), sizes[:1])
    else:
        for split in range(halves(values.shape[1]) // 2):
            parts += prepared.design.split(stream(method.seed, "half", split))
    if min(map(len, parts)) < MIN_SAMPLES:
        return None
    return np.mean(parallel_map(_matches, parts, method, values, found, label="Stability"), axis=0)


def _matches(method: Method, values: Floats, found: Modules, half: Ints) -> Floats:
    again = method.again(values[half], found)
    shared = shared_members(found.labels, again)
    union = np.bincount(found.labels)[1:, None] + np.bincount(again, minlength=2)[1:] - shared
    return (shared / union).max(axis=1)
