"""The pointers that Git LFS commits in place of large files."""

from __future__ import annotations

import os
from contextlib import suppress

LONGEST_POINTER = 1024
_START = b"version https://git-lfs.github.com/spec/"


def is_pointer(contents: bytes) -> bool:
    return len(contents) < LONGEST_POINTER and contents.startswith(_START)


def is_pointed_at(pointer: bytes, path: bytes) -> bool:
    """Whether the file at `path` is the one that a pointer stands for."""
    from hashlib import file_digest

    lines = pointer.splitlines() if is_pointer(pointer) else []
    with suppress(OSError):
        if os.path.isfile(path) and b"size %d" % os.path.getsize(path) in lines:
            with open(path, "rb") as file:
                return b"oid sha256:" + file_digest(file, "sha256").hexdigest().encode() in lines
    return False
