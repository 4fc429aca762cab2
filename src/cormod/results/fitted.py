"""The fitted preparation as a file of plain arrays. The names here are part of the format."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cormod.prepare import adjust, covariates, depth, fitted, gaps, rescale, residuals, scores, vst
from cormod.results.text import plain

_STEPS = {
    kind.__name__: kind
    for kind in (
        *(fitted.Preparation, fitted.Keep, gaps.Fill, gaps.ZerosAreGaps),
        *(rescale.Log, rescale.Unlog, rescale.CentreLogs, rescale.Reads, rescale.WholeSamples),
        *(depth.MedianOfRatios, depth.Totals, vst.Stabilize, vst.StabilizeLocally),
        *(adjust.Adjustment, adjust.Untied, covariates.Covariate),
        *(scores.NormalScores, scores.Standardize, residuals.Residuals),
    )
}


def write(preparation: Any, path: Path) -> None:
    arrays: dict[str, Any] = {}

    def encoded(value: Any) -> Any:
        if is_dataclass(value):
            own = {each.name: encoded(getattr(value, each.name)) for each in fields(value)}
            return {"step": _STEPS[type(value).__name__].__name__, "fields": own}
        if isinstance(value, pd.Index):
            return {"labels": plain(value.tolist())}
        if isinstance(value, np.ndarray):
            arrays[name := f"array{len(arrays)}"] = value
            return {"array": name}
        return list(map(encoded, value)) if isinstance(value, tuple) else plain(value)

    np.savez(path, steps=json.dumps(encoded(preparation)), **arrays)


def read(path: Path) -> Any:
    def decoded(value: Any) -> Any:
        match value:
            case {"step": name, "fields": own}:
                return _STEPS[name](**{key: decoded(each) for key, each in own.items()})
            case {"labels": labels}:
                return pd.Index(labels, dtype=object)
            case {"array": name}:
                return file[name]
        return tuple(map(decoded, value)) if isinstance(value, list) else value

    with np.load(path) as file:
        return decoded(json.loads(str(file["steps"])))
