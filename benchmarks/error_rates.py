"""How often the default method reports false modules, and whether its p-values hold."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from unittest.mock import patch

import numpy as np
import pandas as pd
from models import NOISE, PLANTED, false_modules, pair_f1

import cormod
from cormod.methods import significance


def run(values, seed):
    """The modules, and the p-values of all candidates, the rejected ones included."""
    adjust = significance.false_discovery_rate
    with patch.object(significance, "false_discovery_rate", wraps=adjust) as spy:
        result = cormod.find_modules(values, seed=seed, no_report=True, threads=1)
    return result.modules["module"].to_numpy(), spy.call_args_list[0].args[0]


def noise_table(seed):
    rng = np.random.default_rng([1, seed])
    kind = list(NOISE)[seed % len(NOISE)]
    samples, features = np.exp(rng.uniform(np.log([12, 100]), np.log([200, 2000]))).astype(int)
    found, p = run(NOISE[kind](rng, samples, features), seed)
    return {"kind": kind, "samples": samples, "features": features, "modules": found.max(), "p": p}


def planted_table(seed):
    kind = list(PLANTED)[seed % len(PLANTED)]
    values, truth = PLANTED[kind](np.random.default_rng([2, seed]))
    found, _ = run(values, seed)
    false = false_modules(truth, found)
    return {"kind": kind, "F1": pair_f1(truth, found), "modules": len(false), "false": false.sum()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--noise", type=int, default=1000, help="tables without modules")
    parser.add_argument("--planted", type=int, default=170, help="tables with modules")
    args = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        noise = pd.DataFrame(pool.map(noise_table, range(args.noise)))
        planted = pd.DataFrame(pool.map(planted_table, range(args.planted)))

    any_module = noise["modules"] > 0
    print(f"Noise tables with any module: {any_module.mean():.1%} of {len(noise)}")
    print(any_module.groupby(noise["kind"], sort=False).mean().to_string())
    print(noise[any_module].drop(columns="p").to_string())
    p = np.concatenate(noise["p"])
    for level in (0.5, 0.1, 0.05, 0.01, 0.001):
        print(f"Chance modules with p ≤ {level}: {np.mean(p <= level):.4f} of {len(p)}")
    false = planted["false"].sum() / planted["modules"].sum()
    print(f"False modules among real ones: {false:.1%} of {planted['modules'].sum()}")
    print(planted.groupby("kind", sort=False).mean().round(2).to_string())


if __name__ == "__main__":
    main()
