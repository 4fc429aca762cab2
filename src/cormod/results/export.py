"""Modules and their network in the file formats of other tools."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cormod.analysis.edges import backbone
from cormod.analysis.eigengenes import by_membership
from cormod.results.tsv import guard

EDGES_PER_FEATURE = 3
# XML cannot hold most control characters, and turns bare tabs in an attribute into spaces.
_XML_TEXT = {code: f"\\u{code:04x}" for code in (*range(32), 0xFFFE, 0xFFFF)}
_XML_TEXT |= {code: f"&#{code};" for code in b'\t\n\r"&<>'}
_GRAPHML_TYPES = {"i": "int", "u": "int", "f": "double"}


def write_gmt(modules: pd.DataFrame, prefix: str, path: Path) -> None:
    """One line per module, hubs first."""
    ids = guard(pc.replace_substring_regex(pa.array(modules["feature"]), "[\t\r\n]", " "))
    ids = ids.to_numpy(zero_copy_only=False)
    groups = by_membership(modules["module"].to_numpy(), modules["membership"].to_numpy())
    lines = (
        f"{prefix}{m}\tcormod\t" + "\t".join(ids[rows]) + "\n" for m, rows in enumerate(groups, 1)
    )
    path.write_bytes("".join(lines).encode())


def into_obs(adata: Any, scores: pd.DataFrame, key: str, prefix: str) -> None:
    """A column for each module, in the place of any that an earlier result wrote."""
    names = [f"{key}_{prefix}{number + 1}" for number in range(scores.shape[1])]
    stale = adata.obs.columns.astype(str).str.fullmatch(rf"{re.escape(key)}_{prefix}\d+")
    new = pd.DataFrame(scores.to_numpy(np.float32), adata.obs_names, names)
    adata.obs = pd.concat([adata.obs.loc[:, ~stale], new], axis=1)


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in _GRAPHML_TYPES:
        return pa.array(column.to_numpy().round(4)).cast(pa.string())
    return pa.array([cell.translate(_XML_TEXT) for cell in column.tolist()], pa.string())


def _keys(kind: str, table: pd.DataFrame) -> str:
    return "".join(
        f'<key id="{name}" for="{kind}" attr.name="{name}" '
        f'attr.type="{_GRAPHML_TYPES.get(column.dtype.kind, "string")}"/>\n'
        for name, column in table.items()
    )


def _elements(kind: str, attributes: dict[str, pa.Array], table: pd.DataFrame) -> str:
    parts = [f"<{kind}"]
    for name, cells in attributes.items():
        parts += [f' {name}="', cells, '"']
    parts.append(">")
    for name, column in table.items():
        parts += [f'<data key="{name}">', _cells(column), "</data>"]
    return "".join(pc.binary_join_element_wise(*parts, f"</{kind}>\n", "").to_pylist())


def write_graphml(nodes: pd.DataFrame, links: pd.DataFrame, path: Path) -> None:
    """The features in modules, each with its few strongest edges inside its module."""
    labels = nodes["module"].to_numpy()
    source, target = links["source"].to_numpy(), links["target"].to_numpy()
    inside = np.flatnonzero((labels[source] == labels[target]) & (labels[source] > 0))
    shown = inside[backbone(source[inside], target[inside], EDGES_PER_FEATURE)]
    ids = _cells(nodes["feature"])
    ends = {"source": ids.take(source[shown]), "target": ids.take(target[shown])}
    nodes = nodes[labels > 0].drop(columns="feature")
    edges = links[["weight", "correlation"]].iloc[shown]
    parts = (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n',
        _keys("node", nodes),
        _keys("edge", edges),
        '<graph id="cormod" edgedefault="undirected">\n',
        _elements("node", {"id": ids.filter(labels > 0)}, nodes),
        _elements("edge", ends, edges),
        "</graph>\n</graphml>\n",
    )
    path.write_bytes("".join(parts).encode())
