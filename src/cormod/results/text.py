"""Nested data as JSON."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def plain(value: Any) -> Any:
    """Nested data in the types that JSON has; a number that is not finite becomes None."""
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not -np.inf < value < np.inf else value


def write_json(value: Any, path: Path) -> None:
    path.write_text(json.dumps(plain(value), indent=2, ensure_ascii=False) + "\n", "utf-8")
