"""From arrays over the analysed features, which are sorted by id, to the tables of a result."""

from typing import Any

import numpy as np
import pandas as pd

from cormod.analysis.edges import pair_products
from cormod.analysis.eigengenes import Eigengenes, by_membership
from cormod.analysis.naming import display_names
from cormod.analysis.titles import opposites
from cormod.core.arrays import Floats, Ints
from cormod.methods.contract import Modules
from cormod.networks.network import Network
from cormod.prepare import Prepared
from cormod.tables import Dataset

_HUBS = 5


def _beside(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Our columns, then the input's, each of which is renamed if its name is taken."""
    names, given = list(ours.columns), list(map(str, theirs.columns))
    for name in given:
        if name in names:
            while name in names or name in given:
                name = f"input_{name}"
        names.append(name)
    table = pd.concat([ours, theirs.reset_index(drop=True)], axis=1)
    table.columns = names
    objects = table.columns[table.dtypes == np.dtype(object)]
    text = table[objects].astype(str).where(table[objects].notna())  # Which is how they load.
    return pd.concat([table.drop(columns=objects), text], axis=1)[names]


def annotation_names(dataset: Dataset, modules: pd.DataFrame) -> list[str]:
    """What the input's annotation columns are called in the table of features."""
    return list(modules.columns[modules.shape[1] - dataset.annotations.shape[1] :])


def _modules(
    dataset: Dataset, prepared: Prepared, chosen: Modules, found: Eigengenes
) -> pd.DataFrame:
    def spread(values: Any) -> Any:
        values = np.asarray(values)
        column = np.zeros(len(dataset.features), values.dtype)
        column[prepared.feature_rows] = values
        return column

    levels = {name: getattr(chosen, name) for name in ("submodule", "supermodule", "second_module")}
    levels |= {"abundance_rank": prepared.abundance, "weight": found.weights}
    reasons = np.array(prepared.reasons, object)
    reasons[prepared.feature_rows] = np.where(chosen.labels > 0, "", chosen.reasons)
    columns = {
        "feature": dataset.features,
        "module": spread(chosen.labels),
        "membership": spread(found.membership),
        "sign": spread(found.signs),
        "degree": spread(chosen.network.degree),
        "reason": reasons,
        **{name: spread(values) for name, values in levels.items() if values is not None},
    }
    return _beside(pd.DataFrame(columns), dataset.annotations)


def _levels(chosen: Modules, groups: list[Ints]) -> dict[str, Any]:
    """The supermodule that holds most of each module, and its number of submodules."""
    above, below = chosen.supermodule, chosen.submodule
    if above is None or below is None:
        return {}
    return {
        "supermodule": np.array([np.bincount(above[rows]).argmax() for rows in groups], int),
        "submodules": np.array([below[rows].max() for rows in groups], int),
    }


def _module_summary(
    chosen: Modules, found: Eigengenes, names: Any, stability: Floats | None
) -> pd.DataFrame:
    groups = by_membership(chosen.labels, found.membership)
    columns = {
        "module": np.arange(1, len(groups) + 1),
        **({} if chosen.given is None else {"label": pd.Series(chosen.given, dtype=str)}),
        "size": np.bincount(chosen.labels)[1:],
        "negative": np.bincount(chosen.labels[found.signs < 0], minlength=len(groups) + 1)[1:],
        "variance_explained": found.variance_explained,
        **({} if stability is None else {"stability": stability}),
        **({} if chosen.p is None else {"p": chosen.p, "fdr": chosen.fdr}),
        **_levels(chosen, groups),
        "hubs": pd.Series([", ".join(names[rows[:_HUBS]]) for rows in groups], dtype=str),
    }
    return pd.DataFrame(columns)


def tables(
    dataset: Dataset,
    prepared: Prepared,
    chosen: Modules,
    found: Eigengenes,
    stability: Floats | None,
    words: dict[str, list[str]],
) -> dict[str, Any]:
    """The tables of one level: a row per feature, per module and per sample."""
    modules = _modules(dataset, prepared, chosen, found)
    names = display_names(modules["feature"], modules[annotation_names(dataset, modules)])
    names = names.to_numpy()[prepared.feature_rows]
    order = np.argsort(prepared.sample_rows)
    headings = [f"M{number + 1}" for number in range(found.values.shape[1])]
    eigengenes = pd.DataFrame(found.values[order], columns=headings, copy=False)
    eigengenes.insert(0, "sample", _samples(dataset, prepared)["sample"])
    kme = None
    if found.memberships is not None:
        kme = pd.DataFrame(found.memberships, columns=headings)
        kme.insert(0, "feature", dataset.features[prepared.feature_rows])
    return {
        "kme": kme,
        "modules": modules,
        "module_summary": _module_summary(chosen, found, names, stability).assign(
            opposite=opposites(found.values),
            **{name: pd.Series(texts, dtype=str) for name, texts in words.items()},
        ),
        "eigengenes": eigengenes,
    }


def shared(
    dataset: Dataset,
    prepared: Prepared,
    chosen: Modules,
    profiles: Floats,
    rows: Floats,
    with_values: bool,
    cells: bool,
) -> dict[str, Any]:
    """The tables that do not depend on the level. `rows` give each edge's signed correlation."""
    sheet, order = dataset.sheet, np.argsort(prepared.sample_rows)
    if sheet is not None:
        sheet = _beside(_samples(dataset, prepared), sheet.iloc[prepared.sample_rows[order]])
    return {
        "selection": chosen.candidates.reset_index(drop=True),
        "sample_checks": prepared.checks.iloc[order].reset_index(drop=True),
        "sheet": sheet,
        "links": _links(prepared, chosen.network, rows),
        "profiles": _labelled(dataset, prepared, profiles, cells),
        "fitted": prepared.preparation,
        "normalized": _normalized(dataset, prepared) if with_values else None,
    }


def _samples(dataset: Dataset, prepared: Prepared) -> pd.DataFrame:
    return pd.DataFrame({"sample": dataset.samples[np.sort(prepared.sample_rows)]})


def _links(prepared: Prepared, network: Network, rows: Floats) -> pd.DataFrame:
    """The edges, by position in the input."""
    positions = prepared.feature_rows.astype(np.int32)
    columns = {
        "source": positions[network.source],
        "target": positions[network.target],
        "weight": network.weight,
        "correlation": pair_products(rows, network.source, network.target).clip(-1, 1),
    }
    return pd.DataFrame(columns, copy=False)


def _labelled(
    dataset: Dataset, prepared: Prepared, rows: Floats, cells: bool = False
) -> pd.DataFrame:
    """An analysed features × samples matrix, with its ids."""
    features = dataset.features[prepared.feature_rows].rename("feature")
    samples = dataset.samples[prepared.sample_rows].rename("sample")
    return pd.DataFrame(rows, features, None if cells else samples, copy=False)


def _normalized(dataset: Dataset, prepared: Prepared) -> pd.DataFrame:
    """The analysed values in the input's order, features in rows, with their gaps restored."""
    values = prepared.values
    if prepared.missing is not None:
        values = np.where(prepared.missing, np.nan, values)
    order = np.argsort(prepared.feature_rows), np.argsort(prepared.sample_rows)
    frame = _labelled(dataset, prepared, values.T).iloc[order]
    return _beside(frame.index.to_frame(index=False), frame)
