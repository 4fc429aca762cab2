"""Tables as text that spreadsheets, R and pandas read right, and that loads back exactly."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from isal import igzip

# Text that looks guarded already is guarded again, so that removing one apostrophe is exact.
_FORMULA = r"'*(?:[ \n]*[=+\-@][\s\S]|[\t\r])"
_TEXT, _TEXT_OR_MISSING = "text", "text or missing"


def guard(texts: Any) -> pa.Array:
    """Put an apostrophe before each text that a spreadsheet would run as a formula."""
    return pc.replace_substring_regex(pa.array(texts, pa.string()), f"^({_FORMULA})", r"'\1")


def _column(column: pd.Series) -> tuple[pa.Array, str]:
    """A column as it is written, and the name of its type."""
    if pd.api.types.is_bool_dtype(column.dtype):  # R takes only the capitals for logical values.
        return pc.if_else(pa.array(column), "TRUE", "FALSE"), str(column.dtype)
    if pd.api.types.is_numeric_dtype(column.dtype):
        return pa.array(column), str(column.dtype)
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, names = column.cat.codes.to_numpy(), column.cat.categories
    else:
        codes, names = pd.factorize(column)
    cells = pa.DictionaryArray.from_arrays(
        pa.array(codes, mask=codes < 0), guard(names.astype(str))
    )
    return cells, _TEXT_OR_MISSING if cells.null_count else _TEXT


def _needs_quotes(cells: pa.Array) -> bool:
    texts = getattr(cells, "dictionary", cells)
    is_text = pa.types.is_string(texts.type)
    return is_text and bool(pc.any(pc.match_substring_regex(texts, '["\t\r\n]')).as_py())


def write_table(frame: pd.DataFrame, path: Path) -> dict[str, str]:
    """Write a frame without its index as TSV, gzipped if the name ends in .gz.

    Returns each column's type, with which `read_table` restores the frame.
    """
    names = list(map(str, frame.columns))
    columns, types = zip(*(_column(column) for _, column in frame.items()), strict=True)
    header = io.StringIO()
    csv.writer(header, delimiter="\t").writerow(guard(names).to_pylist())
    quoting = "needed" if any(map(_needs_quotes, columns)) else "none"
    style = pyarrow.csv.WriteOptions(
        include_header=False, batch_size=8192, delimiter="\t", quoting_style=quoting
    )
    zipped = path.suffix == ".gz"
    with igzip.IGzipFile(path, "wb", 1, mtime=0) if zipped else path.open("wb") as file:
        file.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
        pyarrow.csv.write_csv(pa.table(list(columns), names), file, style)
    return dict(zip(names, types, strict=True))


def read_table(path: Path, types: Mapping[str, str]) -> pd.DataFrame:
    """Read what `write_table` wrote, given the types that it returned."""
    numbers = {name: kind for name, kind in types.items() if kind not in (_TEXT, _TEXT_OR_MISSING)}
    schema = dict.fromkeys(types, pa.string()) | {
        name: pa.array(pd.Series([], dtype=kind)).type for name, kind in numbers.items()
    }
    headings = guard(list(types)).to_pylist()
    try:
        with pa.input_stream(path) as file:
            text = file.read_buffer()
        if text[-1:].to_pybytes() not in (b"\n", b"\r"):
            raise ValueError("it ends in the middle of a row, or lacks the last line end")
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(block_size=2**25),  # A block has to hold the longest row.
            pyarrow.csv.ParseOptions(
                delimiter="\t", newlines_in_values=True, ignore_empty_lines=len(types) > 1
            ),
            # By heading, since a user may have moved columns, or added some.
            pyarrow.csv.ConvertOptions(
                column_types=dict(zip(headings, schema.values(), strict=True)),
                include_columns=headings,
            ),
        )
    except (OSError, ValueError, KeyError) as error:
        raise ValueError(f"{path.name}: {error}") from error
    columns = {}
    for (name, kind), cells in zip(types.items(), table.columns, strict=True):
        if name not in numbers:
            cells = pc.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1")
        column = cells.to_pandas()
        column = column.mask(column == "") if kind == _TEXT_OR_MISSING else column
        columns[name] = column.astype(kind) if name in numbers else column
    return pd.DataFrame(columns)
