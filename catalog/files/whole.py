"""Writing a file whole or not at all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..refusal import Refusal
from .access import inside

_SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx", ".qpj", ".qmd", ".shp.xml")


def check_target(path: str | Path, overwrite: bool) -> Path:
    """Refuse a path that cannot be written, or may not be; return the file it leads to."""
    if "\0" in str(path):
        raise Refusal("cannot-write", "A file's name cannot hold a NUL character.", ["Give another name."])
    inside(path)
    with _writing(path):
        target = Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 - Path's raises on an unknown user
        if not target.parent.is_dir():
            cause = f"The folder {Path(path).parent} does not exist."
            raise Refusal("cannot-write", cause, ["Create it, or write somewhere else."])
        if target.exists() and not target.is_file():
            raise Refusal("cannot-write", f"{path} is a folder or device, not a file.", ["Give a file's name."])
        old = _existing_parts(target)
        if old and not overwrite:
            shown = path if target in old else old[0]
            raise Refusal("output-exists", f"{shown} already exists.", ["Add --overwrite to replace it."])
        if not all(os.access(each, os.W_OK) for each in (target.parent, *old)):
            raise Refusal("cannot-write", f"You may not write {path}.", ["Write somewhere else."])
    return target


@contextmanager
def whole_file(path: str | Path, overwrite: bool) -> Iterator[Path]:
    """Yield a temporary path of the same name, which becomes `path` only if the block ends well.

    Files written beside it, such as a shapefile's parts, go along.
    """
    target = check_target(path, overwrite)
    with _writing(path), TemporaryDirectory(prefix=".tensity-", dir=target.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        old.mkdir()
        yield new / target.name
        check_target(path, overwrite)  # another program may have made it meanwhile
        parts = sorted(new.iterdir(), key=lambda part: part.name == target.name)
        for part in parts:
            with part.open("rb+") as stream:
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, part)
        if len(parts) == 1:
            parts[0].replace(target)
        else:
            aside = [(part, old / part.name) for part in _existing_parts(target)]
            _move_all(aside + [(part, target.with_name(part.name)) for part in parts])


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Make every move or, if stopped, none."""
    begun = []
    try:
        for source, destination in moves:
            begun.append((source, destination))
            source.replace(destination)
    except BaseException:
        for source, destination in reversed(begun):
            if not source.exists():
                destination.replace(source)
        raise


def _existing_parts(target: Path) -> list[Path]:
    if target.suffix.lower() != ".shp":
        return [target] if target.exists() else []
    names = [each for each in target.parent.iterdir() if each.name.startswith(target.stem)]
    return sorted(each for each in names if each.name.removeprefix(target.stem).lower() in _SHAPEFILE_PARTS)


@contextmanager
def _writing(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"{path} was not written: {error.strerror or error}."
        raise Refusal("cannot-write", cause, ["Check the free space and permissions, or write elsewhere."]) from error
