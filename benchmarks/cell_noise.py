"""How often independent genes, with the means and depths of real cells, give any module.

python benchmarks/cell_noise.py FILE.h5ad... [--tables N]
"""

import argparse

import numpy as np
from scipy.sparse import csr_array

import cormod


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--tables", type=int, default=54)
    args = parser.parse_args()
    for file in args.files:
        counts, false = cormod.read_table(file).to_frame().to_numpy(), 0
        for seed in range(args.tables):
            rng = np.random.default_rng(seed)
            depths = rng.choice(counts.sum(axis=1), (300, 1000, len(counts))[seed % 3])
            rates = np.outer(depths, counts.sum(axis=0) / counts.sum())
            if dispersion := (0, 0.3, 1)[seed // 3 % 3]:
                rates *= rng.gamma(1 / dispersion, dispersion, rates.shape)
            result = cormod.find_modules(csr_array(rng.poisson(rates)), normalize="cells")
            false += result.labels.any() or result.supermodules.labels.any()
        print(f"{file}: {false} of {args.tables} tables have a module or a supermodule", flush=True)


if __name__ == "__main__":
    main()
