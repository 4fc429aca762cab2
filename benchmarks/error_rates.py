"""How often the default method reports false modules. Half of the designs are declared."""

import argparse
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from models import INDEPENDENT, NOISE, PLANTED, declared, false_modules, pair_f1

import cormod

warnings.simplefilter("ignore", cormod.InputWarning)


def run(values, kind, seed, told):
    options = declared(kind, len(values)) if told else {}
    return cormod.find_modules(values, seed=seed, threads=1, **options).modules


def noise_table(seed):
    rng, (turn, index) = np.random.default_rng([1, seed]), divmod(seed, len(NOISE))
    kind = list(NOISE)[index]
    samples, features = np.exp(rng.uniform(np.log([12, 100]), np.log([200, 4000]))).astype(int)
    found = run(NOISE[kind](rng, samples, features), kind, seed, turn % 2)
    return {"kind": kind, **found[["module", "supermodule"]].any()}


def planted_table(seed):
    turn, index = divmod(seed, len(PLANTED))
    kind = list(PLANTED)[index]
    values, truth = PLANTED[kind](np.random.default_rng([2, seed]))
    found = run(values, kind, seed, turn % 2)
    false = false_modules(truth, found["module"].to_numpy())
    scores = {level: pair_f1(truth, found[level].to_numpy()) for level in ("module", "supermodule")}
    return {"kind": kind, **scores, "modules": len(false), "false": false.sum()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--noise", type=int, default=1000, help="tables without modules")
    parser.add_argument("--planted", type=int, default=480, help="tables with modules")
    args = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        noise = pd.DataFrame(pool.map(noise_table, range(args.noise)))
        planted = pd.DataFrame(pool.map(planted_table, range(args.planted)))

    independent = noise[noise["kind"].isin(INDEPENDENT)]["supermodule"]
    print(f"Noise tables with any module: {noise['module'].mean():.1%} of {len(noise)}")
    print(f"Independent noise with any supermodule: {independent.mean():.1%} of {len(independent)}")
    print(noise.groupby("kind", sort=False).mean().round(2).to_string())
    false = planted["false"].sum() / planted["modules"].sum()
    print(f"False modules among real ones: {false:.1%} of {planted['modules'].sum()}")
    print("F1 at each level, and the numbers of modules and of false ones:")
    print(planted.groupby("kind", sort=False).mean().round(2).to_string())


if __name__ == "__main__":
    main()
