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


def cell_counts(cells=600, programmes=4, noise=300, seed=0):
    """AnnData of sparse counts. Each programme has 25 genes and is on in its own type of cell."""
    import anndata
    from scipy.sparse import csr_matrix

    rng = np.random.default_rng(seed)
    truth = np.r_[np.arange(1, programmes + 1).repeat(25), np.zeros(noise, int)]
    types, donors = np.arange(cells) % max(programmes, 1) + 1, rng.integers(6, size=cells)
    means = np.exp(rng.normal(-1.2, np.where(truth > 0, 0.3, 1.1)))
    rates = means * np.where(types[:, None] == truth, 8, 1) * rng.lognormal(0, 0.5, (cells, 1))
    obs = {"cell_type": types, "donor": donors, "arm": donors % 2}
    obs = {name: pd.Categorical([f"{name}{code}" for code in codes]) for name, codes in obs.items()}
    return anndata.AnnData(
        csr_matrix(rng.poisson(rates).astype(np.float32)),
        pd.DataFrame(obs, [f"cell{number}" for number in range(cells)]),
        pd.DataFrame({"truth": truth}, [f"g{number:03}" for number in range(len(truth))]),
        obsm={"X_umap": rng.normal(size=(cells, 2)) + 4 * types[:, None]},
    )


@cache
def cell_study():
    return cormod.find_modules(cell_counts())
