"""The files of a saved result. Every format must open whole in every later release."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa

from cormod.core.errors import InputError
from cormod.results import fitted, format_1
from cormod.results.text import write_json
from cormod.results.tsv import read_table, write_table
from cormod.tables.ids import listed

Parts = dict[str, Any]

FORMAT = 2
ENDS = ("source", "target")
# attribute of a result: its file. A table that a run did not make is None, and has no file.
TABLES = {
    "modules": "modules.tsv",
    "module_summary": "module_summary.tsv",
    "eigengenes": "eigengenes.tsv",
    "selection": "selection.tsv",
    "sample_checks": "sample_checks.tsv",
    "links": "edges.tsv.gz",
    "sheet": "sample_sheet.tsv",
    "traits": "traits.tsv",
    "contrasts": "contrasts.tsv",
    "enrichment": "enrichment.tsv",
    "normalized": "normalized.tsv.gz",
    "kme": "memberships.tsv.gz",
}
# The columns that name a table's rows. They bring it back in order after a user has sorted it.
KEYS = {
    "modules": ["feature"],
    "module_summary": ["module"],
    "eigengenes": ["sample"],
    "sample_checks": ["sample"],
    "sheet": ["sample"],
    "traits": ["module", "trait"],
    "contrasts": ["module", "trait", "level"],
    "normalized": ["feature"],
    "kme": ["feature"],
}
BROAD = "supermodules"
# What the supermodules have of their own. In their subfolder, the rest is the result's.
_OWN = ("modules", "module_summary", "eigengenes", "traits", "contrasts", "enrichment", "kme")
_BROKEN = (OSError, EOFError, ValueError, LookupError, TypeError, BadZipFile)


def _ids(parts: dict[str, Any]) -> tuple[pd.Index, pd.Index]:
    return pd.Index(parts["modules"]["feature"]), pd.Index(parts["eigengenes"]["sample"])


def write(parts: dict[str, Any], folder: Path) -> None:
    """Write the attributes of a result into an empty folder."""
    features, samples = _ids(parts)
    ends = {end: pd.Categorical.from_codes(parts["links"][end], features) for end in ENDS}
    tables = {**parts, "links": parts["links"].assign(**ends)}
    _write_tables({name: tables[name] for name in TABLES}, parts["summary"], folder)
    if (broad := parts[BROAD]) is not None:
        (folder / BROAD).mkdir()
        _write_tables({name: getattr(broad, name) for name in _OWN}, broad.summary, folder / BROAD)
    profiles = parts["profiles"]
    np.savez(
        folder / "profiles.npz",
        values=profiles.to_numpy(),
        features=features.get_indexer(profiles.index),
        samples=samples.get_indexer(profiles.columns),
    )
    if parts["fitted"] is not None:
        fitted.write(parts["fitted"], folder / "fitted.npz")


def refuse_to_replace(folder: str | PathLike[str], sha256: str) -> None:
    """Keep the result of a table. It may have been given in memory, so its content tells."""
    there = Path(folder).expanduser() / "summary.json"
    about = json.loads(there.read_bytes()) if (there.parent / "modules.gmt").exists() else {}
    if about.get("input_sha256") == sha256:
        raise InputError(
            f"The output folder {folder} holds a result of the reference table. Choose another."
        )


def _write_tables(tables: dict[str, Any], summary: dict[str, Any], folder: Path) -> None:
    def write_one(name: str) -> dict[str, Any]:
        table = tables[name]
        columns = write_table(table, folder / TABLES[name])
        return {"columns": columns, "rows": len(table), **_keys(table, KEYS.get(name, []))}

    names = [name for name, table in tables.items() if table is not None]
    with ThreadPoolExecutor(summary["options"].get("threads") or pa.cpu_count()) as pool:
        layout = dict(zip(map(TABLES.get, names), pool.map(write_one, names), strict=True))
    (folder / "layout.json").write_text(json.dumps(layout), "utf-8")
    write_json(summary, folder / "summary.json")


def _keys(table: pd.DataFrame, keys: list[str]) -> dict[str, Any]:
    """A table of tests has the same rows for each module, so those of the first are enough."""
    repeats = int(table["module"].max()) if len(keys) > 1 and len(table) else 1
    return {"keys": {key: table[key][: len(table) // repeats].tolist() for key in keys}}


def read(folder: Path) -> dict[str, Any]:
    """The attributes of the result in a folder, with those of its supermodules as one of them."""
    if folder.resolve().name == BROAD and not (folder / "profiles.npz").exists():
        return read(folder.resolve().parent)[BROAD]
    if not (folder / "summary.json").is_file():
        raise InputError(
            f"{folder} holds no result: it has no summary.json. "
            "Give a folder that `cormod run` wrote."
        )
    try:
        summary = json.loads((folder / "summary.json").read_text("utf-8"))
        if summary["format"] <= FORMAT:
            return _read(folder, summary)
    except _BROKEN as error:
        raise InputError(
            f"{folder} is not a whole result of `cormod run` ({error}). "
            "Give a folder that `cormod run` wrote, with every row and id as it was written."
        ) from error
    raise InputError(
        f"{folder} was saved in format {summary['format']} by a newer cormod, and this one reads "
        f"formats up to {FORMAT}. Upgrade cormod to open it."
    )


def _read_tables(folder: Path, rows: Callable[[Parts], Parts] | None = None) -> Parts:
    """`rows` works out, from the tables of format 1, what later layouts say of their rows."""
    layout = json.loads((folder / ("columns.json" if rows else "layout.json")).read_text("utf-8"))
    layout = {file: {"columns": types} for file, types in layout.items()} if rows else layout
    files = {name: file for name, file in TABLES.items() if file in layout}
    parts = {name: read_table(folder / f, layout[f]["columns"]) for name, f in files.items()}
    for name, known in (rows(parts) if rows else {}).items():
        layout[files[name]] |= known
    parts = {name: _as_written(parts[name], file, layout[file]) for name, file in files.items()}
    if "enrichment" in parts:
        by = ["module", "p"]
        parts["enrichment"] = parts["enrichment"].sort_values(by, kind="stable", ignore_index=True)
    return parts


def _read(folder: Path, summary: dict[str, Any]) -> Parts:
    with np.load(folder / "profiles.npz") as file:
        saved = dict(file)
    first_format = summary["format"] == 1
    parts = _read_tables(folder, partial(format_1.rows, summary, saved) if first_format else None)
    features, samples = _ids(parts)
    links = parts["links"].sort_values("weight", ascending=False, kind="stable", ignore_index=True)
    for end in ENDS:
        links[end] = features.get_indexer(links[end]).astype(np.int32)
        if (links[end] < 0).any():
            raise ValueError("edges.tsv.gz names features that modules.tsv lacks")
    axes = (
        features[saved["features"]],
        None if summary.get("single_cells") else samples[saved["samples"]],
    )
    if (folder / "fitted.npz").exists():
        parts["fitted"] = fitted.read(folder / "fitted.npz")
    parts |= {"links": links, "profiles": pd.DataFrame(saved["values"], *axes, copy=False)}
    if first_format:
        format_1.check(parts | {"summary": summary})
        summary = format_1.summary(summary, parts) | {"format": FORMAT}
    if summary.get("n_supermodules") is not None:
        own = json.loads((folder / BROAD / "summary.json").read_text("utf-8"))
        parts[BROAD] = {**parts, **_read_tables(folder / BROAD), "summary": own}
    return {"summary": summary, **parts}


def _as_written(table: pd.DataFrame, file: str, layout: dict[str, Any]) -> pd.DataFrame:
    """The table in the order in which it was written. It must have those rows and no others."""
    if len(table) != layout.get("rows", len(table)):
        raise ValueError(f"{file} has {len(table):,} rows, and was written with {layout['rows']:,}")
    if not (keys := layout.get("keys")) or table.empty:
        return table
    if (repeats := len(table) // len(next(iter(keys.values())))) > 1:
        modules = np.arange(1, repeats + 1).repeat(len(keys["module"]))
        keys = {key: values * repeats for key, values in keys.items()} | {"module": modules}
    written = pd.MultiIndex.from_arrays(list(keys.values()))
    places = written.get_indexer(pd.MultiIndex.from_frame(table[list(keys)]))
    if len(lost := np.setdiff1d(np.arange(len(table)), places)):
        raise ValueError(f"{file} has lost the row of {listed(written[lost].get_level_values(0))}")
    return table.iloc[np.argsort(places)].reset_index(drop=True)
