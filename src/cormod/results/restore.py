"""From a result back to what it was assembled from, so that it can be analysed again."""

from typing import Any

import numpy as np
import pandas as pd

from cormod.analysis.eigengenes import Eigengenes
from cormod.core.arrays import Floats
from cormod.core.record import Step
from cormod.methods.contract import Modules
from cormod.networks.network import Network
from cormod.prepare import Prepared
from cormod.results.data import ResultData
from cormod.tables import Dataset


def inputs(result: ResultData) -> tuple[Dataset, Prepared]:
    """The analysed samples, with standardised values in the place of the prepared ones."""
    summary, profiles = result.summary, result.profiles
    features, samples = pd.Index(result.modules["feature"]), pd.Index(result.eigengenes["sample"])
    feature_rows, sample_rows = (
        features.get_indexer(profiles.index),
        samples.get_indexer(result.sample_order),
    )
    dataset = Dataset(
        np.empty((0, len(features))),
        samples,
        features,
        result.modules[summary["annotations"]].set_axis(features),
        None if result.sheet is None else result.sheet.set_index("sample"),
        summary["input_sha256"],
        tuple(summary["reading"]),
        tuple(summary["warnings"]),
        repeated=tuple(summary["repeated_ids"]),
        levels=summary["levels"],
    )
    ours = result.modules.drop(columns=summary["annotations"])
    prepared = Prepared(
        profiles.to_numpy().T,
        None,
        feature_rows,
        sample_rows,
        result.modules["reason"].tolist(),
        result.design,
        result.sample_checks.iloc[sample_rows],
        result.fitted,
        _steps(result, "preparation"),
        (),
        ours["abundance_rank"].to_numpy()[feature_rows] if "abundance_rank" in ours else None,
    )
    return dataset, prepared


def modules(result: ResultData, prepared: Prepared) -> tuple[Modules, Floats | None]:
    """What the search found, and the stability of it."""
    summary, links, each = result.summary, result.links, result.module_summary
    table = result.modules.drop(columns=summary["annotations"]).iloc[prepared.feature_rows]
    place = np.zeros(len(result.modules), np.int32)
    place[prepared.feature_rows] = np.arange(len(table))
    ends = place[links["source"]], place[links["target"]]
    optional = {
        name: table[name].to_numpy()
        for name in ("submodule", "supermodule", "second_module")
        if name in table
    }
    optional |= {name: each[name].to_numpy() for name in ("p", "fdr") if name in each}
    found = Modules(
        labels=table["module"].to_numpy(),
        reasons=table["reason"].tolist(),
        network=Network(len(table), *ends, links["weight"].to_numpy()),
        measure=summary["measure"],
        verdict=summary["verdict"],
        steps=_steps(result, "search"),
        candidates=result.selection,
        parameter=summary["parameter"],
        value=summary["value"],
        given=each["label"].tolist() if "label" in each else None,
        **optional,
    )
    return found, each["stability"].to_numpy() if "stability" in each else None


def cell_scores(result: ResultData, prepared: Prepared) -> list[Eigengenes]:
    """Those of each level, which only the counts could give again."""
    found = []
    for level in (result, result.supermodules):
        if level is not None and level.single_cells:
            table = level.modules.iloc[prepared.feature_rows]
            found.append(
                Eigengenes(
                    level.eigengenes.iloc[:, 1:].to_numpy(np.float32),
                    table["membership"].to_numpy(),
                    level.module_summary["variance_explained"].to_numpy(),
                    table["weight"].to_numpy(),
                    level.memberships().to_numpy(),
                )
            )
    return found


def carry_over(old: ResultData, parts: dict[str, Any], same_modules: bool) -> None:
    """Give the new attributes what cannot be computed again from a result."""
    for new in filter(None, (parts, parts.get("supermodules"))):
        summary = new["summary"]
        new["normalized"], summary["preparation"] = old.normalized, old.summary["preparation"]
        summary["options"]["save_normalized"] = old.normalized is not None
        if same_modules:
            new["links"] = old.links


def _steps(result: ResultData, part: str) -> tuple[Step, ...]:
    steps = (step for step in result.summary["steps"] if step["part"] == part)
    return tuple(Step(step["text"], tuple(step["cites"])) for step in steps)
