"""Which annotation columns name or describe a feature."""

import re

import pandas as pd

_SYMBOL = r"symbol|(^|[^a-z])(gene|feature).?names?$|^(gene|name)s?$"
_OTHER_ID = r"entrez|locus|ensembl|gene.?ids?$"
_DESCRIPTION = r"product|description|title|function|taxonomy"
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


def id_parts(features: pd.Index) -> dict[str, pd.Index]:
    """The ids inside ids such as `TP53 (7157)` and `ENSG00000141510|TP53`."""
    parts = features.str.extract(r"^([^|( ]+)(?:\|| ?\(|(?<=\d{11})_)([^|() ]+)").fillna("")
    if (parts[0] == "").mean() > 0.5:
        return {}
    return {
        f"the {n} part of the id": pd.Index(parts[i]) for i, n in enumerate(["first", "second"])
    }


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
