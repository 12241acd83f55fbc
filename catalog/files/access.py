"""Which files may be touched. A server confines its process to one folder; elsewhere these checks do nothing.

Whatever opens a path that a user named calls `admit` first, and whatever only looks at one calls `inside`.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..refusal import Refusal

Stamp = tuple[object, ...]
Seen = dict[tuple[Callable[[Path], Stamp], Path], Stamp]
"""The paths that some work relied on, each with the state that it was in."""

_root: Path | None = None
_seen: Seen | None = None


@contextmanager
def confined(root: Path) -> Iterator[None]:
    """Confine the whole process, since threads that the work starts must be confined too."""
    global _root
    before, _root = _root, root.resolve()
    try:
        yield
    finally:
        _root = before


def is_confined() -> bool:
    return _root is not None


def inside(path: str | os.PathLike[str]) -> None:
    """Refuse a path that leads out of the root, whether or not anything is there."""
    _check(_stamp, path)


def admit(path: str | os.PathLike[str]) -> None:
    """Refuse a file unless it, and all that a reader may open along with it, is under the root."""
    _check(_stamp_with_parts, path)


@contextmanager
def noting(seen: Seen) -> Iterator[None]:
    """Add to `seen` every path that is checked in the block."""
    global _seen
    before, _seen = _seen, seen
    try:
        yield
    finally:
        _seen = before


def is_unchanged(seen: Seen) -> bool:
    try:
        return all(stamp(path) == then for (stamp, path), then in seen.items())
    except Refusal:
        return False


def _check(stamp: Callable[[Path], Stamp], typed: str | os.PathLike[str]) -> None:
    if _root is None:
        return
    if "\0" in os.fspath(typed):
        raise Refusal("bad-path", "A path cannot hold a null character.")
    # Some readers expand `~` and some do not, so both readings must pass.
    for path in {Path(typed), Path(os.path.expanduser(typed))}:  # noqa: PTH111 - Path's raises on an unknown user
        now = stamp(path)
        if _seen is not None:
            _seen.setdefault((stamp, path), now)


def _real(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    if _root is not None and not real.is_relative_to(_root):
        fixes = ["Give a path under the root folder, or copy the file there. A link must lead there too."]
        raise Refusal("outside-root", f"{path} leads outside the folder that this server may use.", fixes)
    return real


def _stamp(path: Path) -> Stamp:
    real = _real(path)
    with suppress(OSError):
        status = real.stat()
        return real, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return ()


def _stamp_with_parts(path: Path) -> Stamp:
    """A file's parts are those beside it of the same stem: `.dbf`, `.labels.toml`, `.aux.xml`, `.gpkg-wal`."""
    real = _real(path)
    parts = {path}
    with suppress(OSError):
        if real.is_dir():
            parts.update(real.rglob("*"))
        for file in {path, real} - {_root}:
            start = file.stem.lower() + "."
            names = os.listdir(_real(file.parent))  # noqa: PTH208 - no Path is made for the many that do not match
            parts.update(file.parent / name for name in names if name.lower().startswith(start))
    return tuple(map(_stamp, sorted(parts)))
