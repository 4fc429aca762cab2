"""Sub-modules, super-modules and second modules, on planted truths and on flat ones."""

import warnings

import numpy as np
from models import PLANTED, nested, overlapping, pair_f1

import cormod

warnings.simplefilter("ignore", cormod.InputWarning)

SEEDS = range(5)
COLUMNS = ["submodule", "second_module"]


def run(values):
    return cormod.find_modules(values, no_report=True).modules


def levels(between, seed):
    """How well the finest level reported gives the groups, and the coarsest the families."""
    values, groups = nested(np.random.default_rng([3, seed]), between)
    found = run(values)
    module, below, above = (
        found[name].to_numpy() for name in ["module", "submodule", "supermodule"]
    )
    finest = module * (below.max() + 1) + below
    coarsest = np.where(above > 0, above + module.max(), module)
    return module.max(), pair_f1(groups, finest), pair_f1((groups + 2) // 3, coarsest)


def second_modules(seed):
    values, first, second = overlapping(np.random.default_rng([4, seed]))
    found = run(values)
    module, other = found["module"].to_numpy(), found["second_module"].to_numpy()
    name = np.array(
        [0, *(np.bincount(first[module == m]).argmax() for m in range(1, module.max() + 1))]
    )
    right = (np.sort([name[module], name[other]], axis=0) == np.sort([first, second], axis=0)).all(
        0
    )
    return right[second > 0].mean(), right[other > 0].mean()


def main():
    for between in (0.3, 0.5, 0.7, 0.8, 0.9):
        count, groups, families = np.mean([levels(between, seed) for seed in SEEDS], axis=0)
        print(
            f"Groups of a family correlate at {between}: {count:.1f} modules, "
            f"F1 {groups:.2f} for groups and {families:.2f} for families"
        )
    recall, precision = np.mean([second_modules(seed) for seed in SEEDS], axis=0)
    print(f"Second modules: recall {recall:.2f}, precision {precision:.2f}")
    print(f"Flat truths: of {len(SEEDS)} tables, those with any " + ", ".join(COLUMNS))
    for kind, model in PLANTED.items():
        if kind != "correlated modules":
            tables = [run(model(np.random.default_rng([5, seed]))[0]) for seed in SEEDS]
            print(f"  {kind}: {sum(table[COLUMNS].any().to_numpy() for table in tables)}")


if __name__ == "__main__":
    main()
