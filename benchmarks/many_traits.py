"""What 500 traits and 300 modules add to the main job, from the sheet to the written tests."""

import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from public_data import data_folder
from timing import CORMOD, run_command

table = data_folder(__doc__) / "expression" / "leukemia.tsv.gz"
frame, rng = pd.read_csv(table, sep="\t", index_col=0), np.random.default_rng(0)
numbers = pd.DataFrame(rng.normal(size=(128, 400)).round(3), frame.columns).add_prefix("t")
factors = pd.DataFrame(rng.choice(list("abc"), (128, 100)), frame.columns).add_prefix("f")
with tempfile.TemporaryDirectory() as scratch:
    sheet, labels = Path(scratch, "sheet.csv"), Path(scratch, "labels.csv")
    numbers.mask(rng.random(numbers.shape) < 0.05).join(factors).to_csv(sheet, index_label="sample")
    pd.Series(np.arange(len(frame)) % 300 + 1, frame.index, name="module").to_csv(labels)
    run = CORMOD, "run", table, "-o", Path(scratch, "out"), "--no-report", "--quiet"
    # One trait, so that both sides import what the main job imports anyway.
    numbers[["t0"]].to_csv(one := Path(scratch, "one.csv"), index_label="sample")
    commands = run, *((*run, "--labels", labels, "--samples", each) for each in (one, sheet))
    rounds = [[run_command(*command)[0] for command in commands] for _ in range(5)]
main, without, whole = map(median, zip(*rounds, strict=True))
print(f"The traits add {whole - without:.2f} s, {(whole - without) / main:.0%} of the main job")
