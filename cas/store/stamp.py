"""Noticing that something other than cas has written the store's file, as a copy or a restored cache has.

Reading all that a checkpoint shares would take longer than saving it, so a save does that only then.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cas.store.peek import FILE_NAME

STAMP_NAME = FILE_NAME + "-stamp"
_UNFINISHED = b"new"
_SIZE = 128


class Stamp:
    """A small file beside the store's: what that looked like after cas last wrote it. It may be lost."""

    def __init__(self, folder: str) -> None:
        self._store = os.path.join(folder, FILE_NAME)
        self._path = os.path.join(folder, STAMP_NAME)

    def changed_outside(self) -> int:
        """When cas last found the file changed by something else, in milliseconds since 1970, or 0."""
        looks, _, noticed = self._read().partition(b" ")
        if looks == _UNFINISHED:
            return 0
        if looks == self._looks() and noticed.isdigit():
            return int(noticed)
        now = time.time_ns() // 1_000_000
        self._renew(now)
        return now

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Goes around each of cas's own writes."""
        noticed = self.changed_outside()
        try:
            yield
        finally:
            self._renew(noticed)

    def mark_unfinished(self) -> None:
        """Call it before making the store's file, which is empty until its first commit.

        This write must not fail in silence: an empty file without the mark counts as cut short.
        """
        self._write(_UNFINISHED)

    @property
    def is_unfinished(self) -> bool:
        return self._read() == _UNFINISHED

    def _looks(self) -> bytes:
        try:
            found = os.stat(self._store)
        except OSError:
            return b"absent"
        return b"%d:%d:%d:%d" % (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)

    def _read(self) -> bytes:
        try:
            with open(self._path, "rb", buffering=0) as file:
                return file.read(_SIZE).rstrip()
        except OSError:
            return b""

    def _renew(self, noticed: int) -> None:
        with suppress(OSError):
            self._write(b"%s %d" % (self._looks(), noticed))

    def _write(self, text: bytes) -> None:
        # It is overwritten in place, because ext4 flushes a file that was truncated or replaced.
        with open(os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o600), "wb", 0) as file:
            file.write(text.ljust(_SIZE))
