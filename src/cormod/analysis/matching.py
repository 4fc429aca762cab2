"""The features of one table among those of another."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cormod.analysis.naming import spellings
from cormod.core.arrays import Ints
from cormod.tables.features import loosely


class Match(NamedTuple):
    places: Ints
    """For each of our features, its position among theirs, or −1."""
    how: str


def match_features(ours: pd.DataFrame, theirs: pd.DataFrame) -> Match:
    """By whichever of their ids and names pair the most. Both are annotations, indexed by id."""
    best = Match(theirs.index.get_indexer(ours.index), "by id")
    if np.mean(best.places >= 0) > 0.95:
        return best
    first, second = (
        {way: loosely(names) for way, names in spellings(t.index, t.rename(columns=str)).items()}
        for t in (ours, theirs)
    )
    for own, names in first.items():
        for other, others in second.items():
            places = _paired(names, others)
            if np.sum(places >= 0) > 1.05 * np.sum(best.places >= 0):
                best = Match(places, f"by {own}" + f" and {other}" * (own != other))
    return best


def _paired(ours: pd.Index, theirs: pd.Index) -> Ints:
    """A name that stands for several features, on either side, pairs none."""
    single = np.flatnonzero(~theirs.duplicated(keep=False) & (theirs != ""))
    places = np.r_[single, -1][theirs[single].get_indexer(ours)]
    return np.where(ours.duplicated(keep=False), -1, places)
