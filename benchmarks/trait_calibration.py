"""How often the trait tests reject at 5% and 1% when no trait has an effect."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from cormod.analysis.traits import Plan, associations
from cormod.prepare import Design

STUDIES, PROFILES = 100, 100


def noise(rng, samples):
    return rng.normal(size=(samples, PROFILES))


def grid(**levels):
    return pd.MultiIndex.from_product(list(map(list, levels.values())), names=levels).to_frame(
        index=False
    )


def factorial(rng, kept=24):
    sheet = grid(co2="ab", nitrate="ab", iron="ab", rep=range(3)).sample(kept, random_state=rng)
    return noise(rng, kept), sheet, None, {}


def covariates(rng):
    sheet = pd.DataFrame({"diet": rng.choice(list("abc"), 40), "age": rng.normal(size=40)})
    return noise(rng, 40), sheet, None, {"test": "diet * age"}


def adjusted(rng):
    sheet = pd.DataFrame({"batch": np.arange(24) // 6, "diet": rng.random(24) < np.arange(24) / 24})
    values = pd.DataFrame(noise(rng, 24))
    values -= values.groupby(sheet["batch"]).transform("mean")
    return values.to_numpy(), sheet, None, {"adjust": ["batch"]}


def subjects(rng, visits, kept=1.0, copies=1):
    sheet = grid(arm="ab", subject=range(6), visit=list("abcd"[:visits]))
    sheet = sheet.sample(frac=kept, random_state=rng)
    blocks = sheet.groupby(["arm", "subject"]).ngroup().to_numpy()
    values, rows = 2 * noise(rng, 12)[blocks] + noise(rng, len(sheet)), np.arange(len(sheet))
    rows = rows.repeat(copies)
    return values[rows] + noise(rng, len(rows)), sheet.iloc[rows], Design(blocks[rows]), {}


def course(rng):
    sheet = grid(arm="ab", time=[5, 20, 30, 60, 120], rep=range(3))
    return noise(rng, 30), sheet, Design(np.arange(30), time_series=True), {}


def series(rng):
    values = lfilter([1], [1, -0.8], rng.normal(size=(200, PROFILES + 1)), axis=0)
    sheet = pd.DataFrame({"signal": values[:, 0], "task": np.arange(200) // 20 % 2})
    return values[:, 1:], sheet, Design(np.arange(200), time_series=True), {}


def survival(rng):
    event, censoring = rng.exponential(size=(2, 80))
    sheet = pd.DataFrame({"OS.time": np.minimum(event, censoring), "OS": event < censoring})
    return noise(rng, 80), sheet, None, {}


DESIGNS = {
    "2 × 2 × 2 in triplicate": factorial,
    "the same, less three samples": lambda rng: factorial(rng, 21),
    "a factor and a covariate": covariates,
    "an adjusted, unbalanced batch": adjusted,
    "pairs in two arms": lambda rng: subjects(rng, 2),
    "four visits in two arms": lambda rng: subjects(rng, 4),
    "the same, a fifth missed": lambda rng: subjects(rng, 4, kept=0.8),
    "20 cells for each subject and visit": lambda rng: subjects(rng, 2, copies=20),
    "a time course with arms": course,
    "one autocorrelated series": series,
    "survival": survival,
}


def p_values(values, sheet, design, options):
    values = values - values.mean(axis=0)
    sheet = sheet.set_axis([f"s{row}x" for row in range(len(sheet))])
    plan = Plan(sheet, design or Design.independent(len(sheet)), options, {})
    found = associations(plan, values / np.linalg.norm(values, axis=0))[0]
    return [test.p for test in found.values()]


def main():
    rng = np.random.default_rng(0)
    for name, design in DESIGNS.items():
        p = np.concatenate([each for _ in range(STUDIES) for each in p_values(*design(rng))])
        print(f"{name:38} {np.mean(p < 0.05):5.1%} {np.mean(p < 0.01):5.1%}  of {len(p):,} tests")


if __name__ == "__main__":
    main()
