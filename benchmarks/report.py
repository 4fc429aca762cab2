"""What a sheet, gene sets, the report and figures add to a run, and how long help takes."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from public_data import data_folder
from timing import CORMOD, best_time, run_command

folder = data_folder(__doc__) / "expression"
with tempfile.TemporaryDirectory() as scratch:
    out = Path(scratch, "out")
    run = CORMOD, "run", folder / "leukemia.tsv.gz", "-o", out, "--quiet"
    more = (
        "--samples",
        folder / "leukemia_samples.tsv",
        "--annotations",
        folder / "leukemia_symbols.tsv",
    )
    rounds = [[run_command(*run, *each)[0] for each in (["--no-report"], more)] for _ in range(5)]
    bare, whole = map(median, zip(*rounds, strict=True))
    size = (out / "report.html").stat().st_size / 1e6
print(
    f"Leukemia: {whole:.2f} s with everything (a page of {size:.1f} MB), {bare:.2f} s without, "
    f"{whole / bare:.2f}× the time (target at most 2×)"
)
helping = best_time(lambda: run_command(CORMOD, "--help"))[0]
importing = best_time(lambda: run_command(sys.executable, "-c", "import numpy, pandas, numba"))[0]
print(
    f"cormod --help: {helping:.3f} s, importing NumPy, pandas and Numba {importing:.3f} s, "
    f"{helping / importing:.2f}× the time (target at most 0.33×)"
)
