"""A report's bytes, a piece at a time, so that a large file is never in memory as a whole."""

from __future__ import annotations

import os

_WINDOW = 512 << 10  # a larger one costs a short process more in fresh pages than it saves in reads


class Pieces:
    """The bytes of a report that is in memory."""

    def __init__(self, data: bytes, name: str = "The report") -> None:
        self.name = name
        self.size = len(data)
        self._held = memoryview(data)

    def read(self, at: int, length: int) -> memoryview:
        """Shorter than `length` only at the report's end."""
        return self._held[at : at + length]

    @property
    def has_changed(self) -> bool:
        return False


class FilePieces(Pieces):
    """The bytes of a regular file, which is open only while a window of it is read.

    A mapping would need no windows, but would end the process if the tool wrote its report again meanwhile.
    """

    def __init__(self, path: str, name: str) -> None:
        super().__init__(b"", name)
        self._path = os.path.abspath(path)
        self._stamp = self._stamp_now()
        self.size = self._stamp[0]
        self._start = 0

    def _stamp_now(self) -> tuple[int, ...]:
        status = os.stat(self._path)
        return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns

    def read(self, at: int, length: int) -> memoryview:
        if at < self._start or min(at + length, self.size) > self._start + len(self._held):
            with open(self._path, "rb") as file:
                self._start = file.seek(at)
                self._held = memoryview(file.read(max(length, _WINDOW)))
        return self._held[at - self._start : at - self._start + length]

    @property
    def has_changed(self) -> bool:
        return self._stamp_now() != self._stamp
