"""Result folders, which appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from cormod.core.errors import InputError
from cormod.tables import files_among

MANIFEST = ".cormod-files"
_UNFINISHED = ".cormod-unfinished-"
# File browsers leave these behind. They move to the new result instead of blocking it.
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


def check_folder(path: str | os.PathLike[str], inputs: Iterable[Any] = ()) -> Path:
    """Refuse a place that cannot take a result without loss. Returns its absolute path."""
    folder = Path(path).expanduser().resolve()
    for given in files_among(*inputs):
        if given.is_relative_to(folder):
            raise InputError(
                f"The output folder {path} holds the input {given}, and a result needs a folder to "
                "itself. Choose a new or empty one."
            )
    existing = next(place for place in (folder, *folder.parents) if place.exists())
    if not existing.is_dir():
        raise InputError(f"{existing} is a file, not a folder. Choose another output folder.")
    if existing == folder:
        manifest = folder / MANIFEST
        listed_there = manifest.read_text("utf-8").splitlines() if manifest.is_file() else []
        ours = {MANIFEST, *listed_there}
        found = (name for name in _listing(folder) if Path(name).name not in _LITTER)
        others = list(islice((name for name in found if name not in ours), 4))
        if others:
            listed = ", ".join(others[:3]) + (", ..." if len(others) > 3 else "")
            raise InputError(
                f"The output folder {path} holds files that cormod did not write ({listed}). "
                "Choose a new or empty folder, or move them away."
            )
    if not os.access(existing, os.W_OK):
        raise InputError(f"You may not write in {existing}. Choose another output folder.")
    return folder


def _contents(folder: Path) -> list[Path]:
    """What a folder holds, apart from the work of a run that is writing, or was killed."""
    return [path for path in folder.iterdir() if not path.name.startswith(_UNFINISHED)]


def _listing(folder: Path) -> Iterator[str]:
    """Every path below a folder, as the manifest spells it. A folder's ends in a slash."""
    for path in sorted(_contents(folder)):
        if path.is_dir() and not path.is_symlink():
            yield f"{path.name}/"
            yield from (f"{path.name}/{name}" for name in _listing(path))
        else:
            yield path.name


def _must_stay(folder: Path) -> bool:
    """Whether renaming the folder would fail, or leave the user's shell in a deleted one."""
    return folder.exists() and (
        folder == Path.cwd() or os.path.ismount(folder) or not os.access(folder.parent, os.W_OK)
    )


def _swap_folders(folder: Path, new: Path, old: Path) -> list[tuple[Path, Path]]:
    if not folder.exists():
        return [(new, folder)]
    shutil.copymode(folder, new)
    for name in _LITTER.intersection(file.name for file in folder.iterdir()):
        shutil.copy2(folder / name, new)
    return [(folder, old), (new, folder)]


def _swap_files(folder: Path, new: Path, old: Path) -> list[tuple[Path, Path]]:
    """The manifest covers the files at every step, and summary.json only ever a whole result."""

    def arriving(place: Path) -> list[str]:
        names = (file.name for file in _contents(place) if file.name not in _LITTER)
        return sorted(names, key=lambda name: (name != MANIFEST, name == "summary.json"))

    old.mkdir()
    leaving = [(folder / name, old / name) for name in reversed(arriving(folder))]
    return leaving + [(new / name, folder / name) for name in arriving(new)]


def _rename_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.rename(source)
        raise


@contextmanager
def result_folder(path: str | os.PathLike[str], inputs: Iterable[Any] = ()) -> Iterator[Path]:
    """Yield an empty folder for files, which replace those of `path` if the block succeeds."""
    folder = check_folder(path, inputs)
    folder.parent.mkdir(parents=True, exist_ok=True)
    place, swap = (folder, _swap_files) if _must_stay(folder) else (folder.parent, _swap_folders)
    work = Path(tempfile.mkdtemp(prefix=_UNFINISHED, dir=place))
    new, old = work / "new", work / "old"
    try:
        new.mkdir()
        yield new
        names = list(_listing(new))
        (new / MANIFEST).write_text("".join(f"{name}\n" for name in names), "utf-8")
        check_folder(path)  # Someone may have put a file there in the meantime.
        _rename_all_or_none(swap(folder, new, old))
        shutil.rmtree(old, ignore_errors=True)
    finally:
        if not any(old.glob("*")):  # An earlier result that could not be put back is kept.
            shutil.rmtree(work)
