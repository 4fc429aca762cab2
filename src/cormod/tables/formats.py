"""Which format a file is in, and what that format says about its table."""

import re
from io import BytesIO
from mmap import mmap
from pathlib import Path
from typing import Any

from cormod.core.errors import InputError
from cormod.tables import geo, tenx
from cormod.tables.annotated import Annotated
from cormod.tables.cells import Cells
from cormod.tables.delimited import cells_of_rows, cells_of_text
from cormod.tables.layout import find_layout
from cormod.tables.limits import check_text_size
from cormod.tables.objects import cells_of_frame, read_parquet
from cormod.tables.rows import delimit, head_of
from cormod.tables.source import Bytes, reading, to_utf8, unpack
from cormod.tables.workbook import is_workbook, worksheets

_CONVERT_BIOM = "a BIOM file. Convert it with `biom convert --to-tsv`"
_UNREAD = {
    rb"(RD[AX]\d\n)?X\n\x00\x00": "an R data file. Export the table with write.csv",
    rb"%%MatrixMarket": "a Matrix Market file, which has no ids. Give its 10x folder",
    rb'\{\s*"id"': _CONVERT_BIOM,
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page. Download the table itself",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the table with `git lfs pull`",
}


def read_cells(
    path: Any, packed: Bytes, sheet: str | None, threads: int | None, with_sheet: bool
) -> Cells | Annotated:
    """Read a file in whichever format its first bytes show.

    `with_sheet` is whether to take the sample annotations that a GEO series holds.
    """
    name = Path(path).name
    data = unpack(packed, name)
    if is_workbook(data):
        return _worksheet(data, name, sheet)
    if sheet is not None:
        raise InputError(f"--sheet names a worksheet, but {name} is no workbook. Leave it out.")
    if data[:4] == b"PAR1":
        return cells_of_frame(read_parquet(data, name), name)
    if data[:4] == b"\x89HDF":
        return _hdf5(Path(path).expanduser() if isinstance(data, mmap) else BytesIO(data), name)
    for signature, what in _UNREAD.items():
        if re.match(signature, data[:100]):
            raise InputError(f"{name} is {what}.")
    check_text_size(name, len(data))
    data = to_utf8(data, name)
    start = bytes(data[:1000]).lstrip(b'" \r\n')
    if start.startswith((b"!Series_", b"!Sample_", geo.BEGIN)) and data.find(geo.BEGIN) >= 0:
        return geo.read_series_matrix(data, name, threads=threads, with_sheet=with_sheet)
    cells = cells_of_text(delimit(data, name, numeric=True), threads=threads)
    if gct := re.match(rb"#1\.[23]\W+(\d+)\W(\d+)(?:[\t ,;](\d+)[\t ,;](\d+))?", start):
        _describe_gct(cells, *(int(count) for count in gct.groups() if count))
    elif start.startswith(b"# Constructed from biom"):
        cells.features, cells.format, cells.kind = "rows", "a BIOM table", "composition"
    return cells


def _describe_gct(
    cells: Cells, features: int, samples: int, details: int = 1, traits: int = 0
) -> None:
    """GCT states its own size, so that a file that was cut short can be told."""
    extra = traits - len(cells.subheaders)
    rows, columns = len(cells.numbers) - extra, len(cells.header) - 1 - details
    if rows != features or columns != samples:
        cells.warnings.append(
            f"Line 2 of {cells.name} announces {features} features and {samples} samples, "
            "which is not what follows. Check that the file is whole."
        )
    cells.features, cells.format = "rows", "a GCT file"
    cells.declared = range(1 + details, len(cells.header))
    cells.lift_rows(max(extra, 0))
    cells.subheaders = [[re.sub(r"^-666(\.0)?$", "", c) for c in row] for row in cells.subheaders]


def _worksheet(data: Bytes, name: str, wanted: str | None) -> Cells:
    """The wanted worksheet, or else the first that holds a table."""
    failures = []
    for title, rows in worksheets(data, name, wanted):
        try:
            layout = find_layout(head_of(rows), title)
        except InputError as failure:
            failures.append(failure)
            continue
        cells = cells_of_rows(rows, layout, title)
        if wanted is None and title != name:
            cells.notes.append(f"Read {title}, the first with a table; --sheet picks another.")
        return cells
    raise failures[0] if failures else InputError(f"{name} has no visible worksheet: use --sheet.")


def _hdf5(source: Any, name: str) -> Annotated:
    import h5py

    with reading(name, "HDF5"):
        file = h5py.File(source)  # It stays open while anything in it is in use.
        if "observation" in file:
            raise InputError(f"{name} is {_CONVERT_BIOM}.")
        if "obs" in file:
            return Annotated.in_file(file, source, name)
        if (found := tenx.in_file(file, name)) is None:
            raise InputError(f"{name} is an HDF5 file with no matrix X. Save it as h5ad, with X.")
        return found
