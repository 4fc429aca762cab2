"""Small studies with every optional input, for the tests of results and reports."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from support import planted

import cormod
from cormod.tables import as_dataset

MARKUP = [
    "</script><script>window.ran=1</script>",
    '<img src=x onerror="window.ran=1">',
    '=SUM(A1)&"q" $\\x$ <!--',
    "00123",
    "NA",
]


@cache
def study(sizes=(20, 12, 8), markup=False, **options):
    """A result whose first module tracks `weight` and is the gene set `first`."""
    frame, truth = planted(30, sizes, 15, 0.85)
    frame.iloc[:, 5:9] *= -1
    odd = MARKUP if markup else []
    frame.columns = [*odd, *frame.columns[len(odd) :]]
    frame.index = [*odd, *frame.index[len(odd) :]]
    frame["flat"] = 1.0
    sheet = pd.DataFrame(
        {
            odd[1] if odd else "weight": frame.iloc[:, 0].round(2),
            "tissue": np.resize(odd[:3] or ["liver", "fat", "gut"], 30),
            "sex": np.resize(["f", "m"], 30),
        }
    )
    symbols = [*odd[::-1], *(f"Sym{i}" for i in range(len(odd), len(truth))), np.nan]
    annotations = pd.DataFrame({"symbol": symbols, "module": "theirs"}, frame.columns)
    dataset = replace(as_dataset(frame), annotations=annotations)
    sets = {odd[0] if odd else "first": list(frame.columns[:15]), "all": list(frame.columns)}
    return cormod.find_modules(dataset, samples=sheet, gene_sets=sets, **{"at": 0.7, **options})
