"""From a path to its bytes, and from bytes to UTF-8 text."""

import io
import mmap
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from xopen import xopen

from cormod.core.errors import InputError
from cormod.tables.limits import check_text_size

Bytes = bytes | bytearray | mmap.mmap

_COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # In this order, unless a byte-order mark says.


@contextmanager
def reading(name: str, form: str) -> Iterator[None]:
    """Report a library's failure on a damaged file as bad input."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each library has errors of its own, with no common base.
        raise InputError(
            f"{name} could not be read as {form} ({error}). "
            "It may be damaged or cut short: fetch or export it again."
        ) from error


def load(path: Any) -> Bytes:
    """A file's bytes, as they are on disk."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file, not a {type(path).__name__}.")
    try:
        with Path(path).expanduser().open("rb") as file:
            if os.fstat(file.fileno()).st_size == 0:  # Pipes, too, have no size.
                return _read_all(file, str(path))
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def unpack(data: Bytes, name: str) -> Bytes:
    """The contents of a compressed file, or of a zip archive that holds one file."""
    if data[:5].startswith(_COMPRESSED):
        with reading(name, "a compressed file"), xopen(io.BytesIO(data), "rb", threads=0) as file:
            return _read_all(file, name)
    if data[:4] == b"PK\x03\x04":
        with reading(name, "a zip archive or workbook"), zipfile.ZipFile(io.BytesIO(data)) as box:
            check_text_size(name, sum(member.file_size for member in box.infolist()))
            files = [n for n in box.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            if len(files) == 1:
                return box.read(files[0])
            if not {"[Content_Types].xml", "content.xml"} & set(files):
                raise InputError(f"{name} is an archive of {len(files)} files. Unpack the table.")
    return data


def _read_all(file: IO[bytes], name: str) -> bytearray:
    data = bytearray()
    while piece := file.read(1 << 20):
        data += piece
        check_text_size(name, len(data))
    return data


def to_utf8(data: Bytes, name: str) -> Bytes:
    """Text in the encodings that R, Excel and Windows write, as UTF-8."""
    if np.frombuffer(data, np.uint8).max(initial=0) > 127:  # ASCII needs no copy.
        from bs4 import UnicodeDammit

        data = (UnicodeDammit(bytes(data), user_encodings=_ENCODINGS).unicode_markup or "").encode()
    if data[:4096].count(b"\0") > 1:
        raise InputError(
            f"{name} is not text, nor a workbook, Parquet or h5ad file. "
            "Export the table as CSV or TSV in UTF-8."
        )
    return data
