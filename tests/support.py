"""Small tables and paths that many tests share."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from cormod.analysis.traits import Plan, associations, trait_tables
from cormod.prepare import Design

PUBLIC_DATA = Path(__file__).parents[2] / "shared" / "data"


def public_file(name):
    """A public data set that is kept outside the project; skips the test where it is absent."""
    if not (PUBLIC_DATA / name).exists():
        pytest.skip(f"the public data set {name} is not on this machine")
    return PUBLIC_DATA / name


def planted(samples=60, sizes=(60,) * 5, background=300, correlation=0.6, seed=0):
    """A samples × features frame, and each feature's module (0 for background)."""
    rng = np.random.default_rng(seed)
    truth = np.r_[np.repeat(np.arange(1, len(sizes) + 1), sizes), np.zeros(background)].astype(int)
    share = np.where(truth > 0, correlation, 0)
    factors = rng.standard_normal((samples, len(sizes) + 1))[:, truth]
    values = factors * np.sqrt(share) + rng.standard_normal(factors.shape) * np.sqrt(1 - share)
    index = [f"s{i:03d}" for i in range(samples)]
    return pd.DataFrame(values, index, [f"g{i:05d}" for i in range(len(truth))]), truth


def trait_tests(profiles, sheet, design=None, **options):
    """The tables and notes for columns of values, or for one."""
    profiles = np.asarray(profiles, float).reshape(len(sheet), -1)
    profiles = profiles - profiles.mean(axis=0)
    sheet = sheet.set_axis([f"s{i}" for i in range(len(sheet))])
    plan = Plan(sheet, design or Design.independent(len(sheet)), options, {})
    found, notes = associations(plan, profiles / np.linalg.norm(profiles, axis=0))
    traits, contrasts = trait_tables(plan, found, slice(0, profiles.shape[1]))
    return SimpleNamespace(traits=traits, contrasts=contrasts, notes=notes)
