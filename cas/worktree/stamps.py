"""A file's stamp: what must be equal for its cached hash to be trusted."""

from __future__ import annotations

import os
from operator import attrgetter

Stamp = tuple[int, int, int, int, int]
stamp_of = attrgetter("st_mode", "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")
MODE, SIZE, MODIFIED, CHANGED, INODE = range(5)
SECOND = 1_000_000_000
_BY_DESCRIPTOR = os.stat in os.supports_dir_fd and hasattr(os, "O_PATH")


def stamp_at(path: str | bytes) -> Stamp | None:
    """None if nothing is there, or it cannot be reached."""
    try:
        stamp: Stamp = stamp_of(os.lstat(path))
    except OSError:
        return None
    return stamp


def if_settled(stamp: Stamp | None, began: int) -> Stamp | None:
    """A stamp, unless it is so new that a write after the time `began` could leave it the same."""
    if stamp is None:
        return None
    tick = 2 * SECOND if stamp[CHANGED] % SECOND == 0 else SECOND // 50  # FAT's, or the kernel's clock's
    recent = began - tick
    return None if stamp[CHANGED] >= recent or recent <= stamp[MODIFIED] < recent + 5 * SECOND else stamp


def stamps_in(folder: bytes, names: list[bytes]) -> list[Stamp] | None:
    """The hot loop of a large tree. None if any name fails.

    Threads would only hand the interpreter's lock back and forth, and a second process gains nothing on two
    cores, because `git status` has the other one.
    """
    if not _BY_DESCRIPTOR:
        return None
    lstat = os.lstat
    try:
        descriptor = os.open(folder, os.O_PATH | os.O_DIRECTORY)
        try:
            return [stamp_of(lstat(name, dir_fd=descriptor)) for name in names]
        finally:
            os.close(descriptor)
    except OSError:
        return None
