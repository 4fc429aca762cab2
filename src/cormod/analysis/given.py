"""No search: modules from elsewhere, such as WGCNA's colours."""

import numpy as np
import pandas as pd

from cormod.analysis.eigengenes import members
from cormod.core.arrays import Floats
from cormod.core.errors import InputError
from cormod.core.record import Step, counted
from cormod.methods.contract import Modules, candidate_table, number_modules
from cormod.networks.network import Network
from cormod.networks.pairs import Similarity
from cormod.tables.features import loosely
from cormod.tables.ids import listed

_NONE = ("0", "-1", "grey", "gray", "none", "unassigned", "not.correlated", "m0", "me0", "megrey")
_DEGREE = 20


def given_modules(labels: pd.Series, features: pd.Index, profiles: Floats) -> Modules:
    """The analysed features' modules, each with a network of its strongest correlations."""
    own = labels.reindex(features)
    if own.isna().mean() > 0.5:
        loose = labels.set_axis(loosely(labels.index))
        loose = loose[~loose.index.duplicated()].reindex(loosely(features))
        own = max(own, loose, key=pd.Series.count)
    codes, names = pd.factorize(own.mask(own.astype(str).str.lower().isin(_NONE)))
    numbers = number_modules(codes + 1, 2)
    if not numbers.any():
        raise InputError(
            f"--labels puts no two of the analysed features in one module. Its ids are such as "
            f"{listed(labels.index, 2)}, and the table's such as {listed(features, 2)}."
        )
    groups, edges = members(numbers), []
    for rows in groups:
        inside = Similarity(profiles[rows]).strongest(len(rows) * _DEGREE // 2)
        edges.append((rows[inside.source], rows[inside.target], inside.weight))
    unmatched = len(labels) - own.count()
    return Modules(
        labels=numbers,
        reasons=np.where(own.isna(), "not in the labels", "the labels give it no module").tolist(),
        network=Network.from_edges(len(features), *map(np.concatenate, zip(*edges, strict=True))),
        measure="pearson",
        verdict="The modules were given with --labels, and were not tested against chance.",
        steps=(Step(f"The {counted(len(groups), 'module')} came from an earlier analysis."),),
        candidates=candidate_table([], [], [], [], []),
        warnings=(f"{unmatched:,} labelled features are not among the analysed ones.",)
        * bool(unmatched),
        given=[str(names[codes[rows[0]]]) for rows in groups],
    )
