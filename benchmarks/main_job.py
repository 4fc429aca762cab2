"""The whole command against R's WGCNA on the leukemia table, and the time to start."""

import os
import sys
import tempfile
from pathlib import Path

from public_data import data_folder
from timing import CORMOD, report, run_command

IMPORTS = (sys.executable, "-c", "import numpy, pandas, numba")


def best(*command, repeats=5):
    return min(run_command(*command) for _ in range(repeats))


def main():
    table = data_folder(__doc__) / "expression/leukemia.tsv.gz"
    imports, _ = best(*IMPORTS)
    print(f"Importing NumPy, pandas and Numba: {imports:.2f} s")
    print(f"--help: {best(CORMOD, '--help')[0] / imports:.2f} of that (target 0.33)")
    with tempfile.TemporaryDirectory() as folder:
        out, cold = Path(folder, "out"), {**os.environ, "NUMBA_CACHE_DIR": folder}
        first, _ = run_command(CORMOD, "demo", "-o", out, "--quiet", env=cold)
        print(f"First demo, compiling: {first:.1f} s, {first / imports:.0f}× that (target 30×)")
        command = (CORMOD, "run", table, "-o", out, "--no-report", "--quiet")
        seconds, memory = best(*command)
    peer_seconds, peer_memory = run_command("Rscript", Path(__file__).with_name("wgcna.R"), table)
    job = f"Leukemia, in {memory:.2f} GB against {peer_memory:.1f} GB"
    report(job, "WGCNA", peer_seconds, seconds, 50)


if __name__ == "__main__":
    main()
