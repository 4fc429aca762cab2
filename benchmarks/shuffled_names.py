"""How many modules get a name, as they are found and with their labels shuffled."""

import warnings

import numpy as np
from public_data import data_folder

import cormod

warnings.simplefilter("ignore", cormod.InputWarning)
folder, rng = data_folder(__doc__) / "expression", np.random.default_rng(0)
TABLES = {
    "leukemia.tsv.gz": {"annotations": folder / "leukemia_symbols.tsv"},
    "cerebellum_counts.tsv.gz": {},
    "liver_female.csv.gz": {},
}
for table, options in TABLES.items():
    result = cormod.find_modules(folder / table, **options)
    labels = result.labels[result.profiles.index]
    shuffled = [labels.set_axis(rng.permutation(labels.index)) for _ in range(10)]
    named = [cormod.analyze(result, labels=each).module_summary["name"] != "" for each in shuffled]
    real = (result.module_summary["name"] != "").mean()
    print(f"{table}: {real:.0%} of {labels.max()} modules; shuffled, {np.mean(named):.1%}")
