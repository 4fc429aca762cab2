"""Penalty paths against pyhuge, with the accuracy of both, and the memory of a large fit.

Needs pyhuge. Both sides start from the table and return every network of the path.
"""

import sys

import numpy as np
import pyhuge
from timing import best_time, report, run_command

from cormod.core.workers import workers
from cormod.networks import estimator
from cormod.networks.glasso import GraphicalLasso

# A weak common factor joins nearly all features in one block, the worst case for memory.
LARGE_FIT = """
import numpy as np
from cormod.core.workers import workers
from cormod.networks.glasso import GraphicalLasso, log_likelihood

rng = np.random.default_rng(0)
factors = rng.standard_normal((200, 500)) + 0.5 * rng.standard_normal((200, 1))
values = rng.standard_normal((200, 10_000)) + factors.repeat(20, axis=1)
with workers():
    (precision,) = GraphicalLasso().precisions(values, np.array([0.33]))
    log_likelihood(precision, 0.33)
"""


def violation(theta, correlation, penalty):
    """The largest breach of the graphical lasso's optimality conditions."""
    gap = np.linalg.inv(theta) - correlation
    return np.where(theta != 0, abs(gap - penalty * np.sign(theta)), abs(gap) - penalty).max()


def compare(name, method, values, grid, target):
    """Time one estimator on both sides, and return the peer's fit."""
    model = estimator(name, "pearson", False)
    with workers():
        seconds, path = best_time(lambda: model.path(values, grid))
    peer_seconds, fit = best_time(
        lambda: pyhuge.huge(values, grid, method=method, verbose=False), warm_up=False
    )
    report(f"{name}, cluster graph, 1000 × 200", "pyhuge", peer_seconds, seconds, target)
    differ = 0
    for network, adjacency in zip(path, fit.path, strict=True):
        theirs = {(i, j) for i, j in zip(*adjacency.nonzero(), strict=True) if i < j}
        differ += len(theirs ^ set(zip(network.source, network.target, strict=True)))
    print(f"  {differ} of {sum(map(len, path)):,} edges on the path differ")
    return fit


def main():
    # First, because a child's peak memory is at least that of its parent.
    seconds, memory = run_command(sys.executable, "-c", LARGE_FIT)
    print(f"glasso, 10,000 × 200, one penalty: {seconds:.3g} s, {memory:.2f} GB (target under 4)")

    values = pyhuge.huge_generator(200, 1000, "cluster", verbose=False, random_state=0).data
    correlation = np.corrcoef(values.T)
    grid = np.abs(np.triu(correlation, 1)).max() * np.geomspace(1, 0.4, 50)
    compare("neighborhood", "mb", values, grid, 2)
    fit = compare("glasso", "glasso", values, grid, 3)
    precision = GraphicalLasso().precisions(values, grid)[-1]
    theta = np.diag(precision.diagonal)
    theta[precision.source, precision.target] = precision.value
    theta += np.triu(theta, 1).T
    ours, theirs = (violation(matrix, correlation, grid[-1]) for matrix in (theta, fit.icov[-1]))
    print(f"  optimality at the smallest penalty: cormod {ours:.1e}, pyhuge {theirs:.1e}")


if __name__ == "__main__":
    main()
