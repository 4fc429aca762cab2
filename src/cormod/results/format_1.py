"""What later formats record, worked out for a folder of format 1."""

from typing import Any

import numpy as np
import pandas as pd

from cormod.analysis import wording
from cormod.core.arrays import Ints
from cormod.core.record import Step, as_listed
from cormod.methods.wording import DETECTORS, NETWORKS, citing, estimated

# The reasons of features that were analysed. Any other is one of preparation.
_SEARCHED = (
    "",
    "no edge",
    "module too small",
    "no modules found",
    "it follows no module",
    "its module is no better than chance",
)


def rows(summary: dict[str, Any], saved: dict[str, Any], tables: dict[str, Any]) -> dict[str, Any]:
    """Each table's number of rows, and their keys.

    The profiles hold only positions, but were sorted by id (a time series' samples apart), which
    tells the id that stood at each position.
    """
    modules, count = tables["modules"], summary["n_modules"]
    searched = modules["reason"].isin(_SEARCHED).to_numpy()
    samples = tables["eigengenes"]["sample"]
    if not summary["options"]["time_series"]:
        samples = _restored(samples, np.ones(len(samples), bool), saved["samples"])
    by_sample = {"rows": len(saved["samples"]), "keys": {"sample": samples}}
    found = {
        "modules": {
            "rows": summary["n_features"],
            "keys": {"feature": _restored(modules["feature"], searched, saved["features"])},
        },
        "module_summary": {"rows": count, "keys": {"module": range(1, count + 1)}},
        "links": {"rows": summary["n_edges"]},
        "normalized": {"rows": summary["n_analysed"]},
        **dict.fromkeys(["eigengenes", "sample_checks", "sheet"], by_sample),
    }
    if "traits" in tables:
        names = tables["sheet"].columns.intersection(tables["traits"]["trait"], sort=False)
        names = names.append(pd.Index(tables["traits"]["trait"])).unique()
        keys = {"module": np.arange(1, count + 1).repeat(len(names)), "trait": [*names] * count}
        found["traits"] = {"rows": count * len(names), "keys": keys}
    return {name: layout for name, layout in found.items() if name in tables}


def _restored(ids: pd.Series, analysed: Any, positions: Ints) -> Any:
    if analysed.sum() != len(positions) or positions.max() >= len(ids):
        return ids  # Rows are missing, which the caller finds.
    restored = np.empty(len(ids), object)
    restored[positions] = ids[analysed].sort_values()
    restored[np.delete(np.arange(len(ids)), positions)] = ids[~analysed]
    return restored


def check(parts: dict[str, Any]) -> None:
    """Refuse profiles whose ids could not be restored: they would not give the memberships."""
    profiles, modules = parts["profiles"], parts["modules"].query("module > 0")[:1000]
    eigengenes = parts["eigengenes"].set_index("sample").loc[profiles.columns].to_numpy(float)
    own = eigengenes.T[modules["module"] - 1]
    membership = (profiles.loc[modules["feature"]].to_numpy() * own).sum(axis=1)
    if not np.allclose(membership, modules["membership"], atol=0.02):
        raise ValueError(
            "modules.tsv or eigengenes.tsv was changed; in a time series that this early release "
            "saved, the samples must also keep their order"
        )
    if parts["summary"]["n_modules"] and not parts["selection"]["chosen"].any():
        raise ValueError("selection.tsv has lost the chosen row")


def summary(old: dict[str, Any], parts: dict[str, Any]) -> dict[str, Any]:
    options = old["options"]
    parameter = NETWORKS[options["network"]][1]
    steps = [estimated(options["network"], old["measure"], options["sign"] == "positive")]
    if old["value"] is not None:
        how = "fixed" if options["at"] is not None else f"chosen by --select {options['select']}"
        sentence = f"At a {parameter} of {old['value']:.3g}, {how}, modules were found by {{}}."
        if "submodule" in parts["modules"].drop(columns=old["annotations"]):
            old = old | {"view": None, "value": None}  # No threshold gives the default's modules.
            sentence = "Modules were proposed by {}, and refined with a mixture model."
            if options["damping"] == "auto":
                steps.append(Step("Dominant factors that belonged to no module were damped."))
        steps.append(citing(sentence, *DETECTORS[old["detector"]]))
    steps.append(Step(old["verdict"]))
    modules = parts["module_summary"].drop(columns="stability", errors="ignore")
    tests = wording.steps(modules, parts.get("traits"), "enrichment" in parts, old["n_analysed"])
    record = {
        "preparation": list(map(Step, old["preparation"])),
        "search": steps,
        "analysis": tests,
    }
    features, samples = parts["modules"]["feature"], parts["eigengenes"]["sample"]
    # The first repeat of `x` was named `x.1`.
    repeated = [x for ids in (features, samples) for x in ids[(ids + ".1").isin(ids)]]
    return old | {
        "level": "module",
        "n_supermodules": None,
        "parameter": parameter,
        "sign": options["sign"],
        "steps": as_listed(record),
        "design": "inferred" if options["group"] is None else "declared",
        "levels": {},
        "repeated_ids": repeated * any(text.startswith("Duplicate") for text in old["warnings"]),
    }
