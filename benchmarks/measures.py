"""Whole matrices of each measure against its peers, with the largest difference between them.

Peers: the dcor package, and R's pcaPP, WGCNA, infotheo, parmigene and minerva. One that is
not installed is reported and skipped. R's times leave out its start and its reading of the table.
"""

import argparse
import os
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from timing import best_time, report

from cormod.core.workers import workers
from cormod.networks.matrix import full_matrix
from cormod.networks.measures import MEASURES

CORES = len(os.sched_getaffinity(0))
SHAPES = {
    "kendall": [(500, 200), (40, 5000)],
    "bicor": [(4000, 200)],
    "dcor": [(150, 200), (30, 5000)],
    "mi": [(300, 200)],
    "mic": [(80, 200)],
}
# Package and call; the last field says whether the call computes the same estimator.
R_PEERS = {
    "kendall": [("pcaPP", "cor.fk(x)", True)],
    "bicor": [("WGCNA", f"bicor(x, nThreads = {CORES})", True)],
    "mi": [
        (
            "infotheo",
            "sqrt(1 - exp(-2 * pmax(mutinformation(discretize(x), method = 'mm'), 0)))",
            True,
        ),
        ("parmigene", "knnmi.all(t(x))", False),
    ],
    "mic": [("minerva", f"mine(x, n.cores = {CORES})$MIC", True)],
}
R_JOB = """
if (!suppressMessages(require({package}, quietly = TRUE))) quit(status = 3)
x <- matrix(readBin("x", "double", {samples} * {features}), {samples}, byrow = TRUE)
seconds <- min(replicate(2, system.time(result <<- {call})[["elapsed"]]))
writeBin(c(seconds, result), "result")
"""


def in_r(rscripts, package, call, values):
    """The seconds and the matrix from the first R that has the package."""
    samples, features = values.shape
    job = R_JOB.format(package=package, call=call, samples=samples, features=features)
    with tempfile.TemporaryDirectory() as folder:
        values.tofile(Path(folder, "x"))
        for rscript in rscripts:
            done = subprocess.run([rscript, "-e", job], cwd=folder, capture_output=True)
            if done.returncode != 3:
                done.check_returncode()
                result = np.fromfile(Path(folder, "result"))
                return result[0], result[1:].reshape(features, features)
    return None


def with_dcor(values):
    """The dcor package's compiled O(n log n) method, over all pairs in parallel."""
    if find_spec("dcor") is None:
        return None
    import dcor

    rows, (first, second) = np.ascontiguousarray(values.T), np.triu_indices(values.shape[1], 1)

    def covariances(left, right):
        mode = dcor.CompileMode.COMPILE_PARALLEL
        return dcor.rowwise(dcor.distance_covariance_sqr, left, right, compile_mode=mode)

    def matrix():
        result, variance = np.eye(len(rows)), covariances(rows, rows)
        squared = covariances(rows[first], rows[second])
        result[first, second] = np.sqrt(squared / np.sqrt(variance[first] * variance[second]))
        return result

    return best_time(matrix, repeats=1)


def compare(name, features, samples, rscripts):
    rng = np.random.default_rng(0)
    values = rng.standard_normal((samples, features)) + rng.standard_normal((samples, 1))

    def matrix():
        similarity = MEASURES[name].similarity(values)
        return full_matrix(similarity.rows, similarity.tile)

    with workers():
        seconds, ours = best_time(matrix, repeats=2)
    peers = [("dcor", with_dcor(values), True)] if name == "dcor" else []
    for package, call, same in R_PEERS.get(name, []):
        peers.append((package, in_r(rscripts, package, call, values), same))
    for peer, result, same in peers:
        if result is None:
            print(f"{name}: {peer} is not installed")
            continue
        report(
            f"{name}, {features} × {samples}",
            peer,
            result[0],
            seconds,
            None if name == "mic" else 2,
        )
        difference = np.abs(np.triu(ours - result[1], 1)).max()
        print(f"  largest difference {difference:.1e}" if same else "  a different estimator")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", action="append", default=["Rscript"], help="another R to try")
    rscripts = parser.parse_args().rscript
    for name, shapes in SHAPES.items():
        for shape in shapes:
            compare(name, *shape, rscripts)
