"""Which annotation columns name or describe a feature."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

_SYMBOL = r"symbol|(^|[^a-z])(gene|feature).?names?$|^(pg.)?(gene|name)s?$"
_OTHER_ID = r"entrez|locus|ensembl|uniprot|gene.?ids?$"
_DESCRIPTION = r"product|description|title|function|taxonomy"
_PARTS = re.compile(r"[|;() ]+(?:/// )?|(?<=\d{11})_")
_RANKS = re.compile(r"\b[dkp]__\w|^(Bacteria|Archaea|Eukaryota|Fungi)\b.*;")
_NO_TAXON = re.compile(r"(?i)_*|na|nan|(un(classified|cultured|assigned|known)|metagenome).*")
_UNKNOWN = ("0", "NA", "-", "---", "-666")


def _columns(annotations: pd.DataFrame, pattern: str) -> list[str]:
    return [name for name in annotations.columns if re.search(pattern, name, re.IGNORECASE)]


def as_text(column: pd.Series) -> pd.Series:
    """Cells as text, empty where unknown. An Entrez id that was read as 17776.0 is 17776."""
    text = column.astype(str).where(column.notna(), "")
    text = text.str.removesuffix(".0") if column.dtype.kind == "f" else text
    return text.mask(text.isin(_UNKNOWN), "")


def name_columns(annotations: pd.DataFrame) -> list[str]:
    """The columns by which a list of genes might name the features."""
    return _columns(annotations, f"{_SYMBOL}|{_OTHER_ID}")


def spellings(features: pd.Index, annotations: pd.DataFrame) -> dict[str, pd.Index]:
    """The ways to name the features, with the parts of `TP53 (7157)`, `ENSG…|TP53` and `P1;P2`."""
    found = {"id": features}
    found |= {name: pd.Index(as_text(annotations[name])) for name in name_columns(annotations)}
    for column, names in list(found.items()):
        if any(map(_PARTS.search, names[:: len(names) // 200 + 1])):
            parts = [[*_PARTS.split(name), ""] for name in names]
            for place, which in enumerate(["first", "second"]):
                found[f"the {which} part of {column}"] = pd.Index([each[place] for each in parts])
    return found


def lineages(features: pd.Index, annotations: pd.DataFrame) -> dict[str, list[str]]:
    """Each taxon's features, where their ids or a column such as `taxonomy` give their lineage."""
    columns = [annotations[name].astype(str) for name in _columns(annotations, "taxon|lineage")]
    for texts in (*columns, features):
        if len(texts) and np.mean([bool(_RANKS.search(text)) for text in texts[:200]]) > 0.5:
            taxa: dict[str, list[str]] = defaultdict(list)
            for feature, text in zip(features, texts, strict=True):
                for taxon in dict.fromkeys(
                    map(str.strip, re.split(r"(?:^|[;|])\s*(?:\w__)?", text))
                ):
                    if not _NO_TAXON.fullmatch(taxon):
                        taxa[taxon].append(feature)
            return dict(taxa)
    return {}


def display_names(features: pd.Series, annotations: pd.DataFrame) -> pd.Series:
    """Each feature's symbol where it has one, else its id."""
    for name in _columns(annotations, _SYMBOL):
        symbols = as_text(annotations[name])
        return symbols.mask(symbols == "", features)
    return features


def descriptions(annotations: pd.DataFrame) -> pd.Series:
    """A few words on each feature, where the input has them."""
    for name in _columns(annotations, _DESCRIPTION):
        return as_text(annotations[name])
    return pd.Series("", annotations.index)
