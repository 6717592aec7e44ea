"""Several sections in a row under one digest, since hashing them at once is twice as quick as one by one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from blake3 import blake3

ENOUGH = 128 << 10  # bytes, from which a stretch takes no further section
_DIGEST_SIZE = 16

# A section: a checksum of its first bytes to find it by, its offset in its stretch, its length and digest.
Part = tuple[int, int, int, bytes]


def digest_of(data: bytes | memoryview) -> bytes:
    return blake3(data).digest(_DIGEST_SIZE)


class Stretch(NamedTuple):
    parts: Sequence[Part]
    length: int
    digest: bytes  # of its sections and of the gaps between them
    last_name: bytes  # of the file in its last section


class Guesses:
    """The stretches and the sections of each earlier report, by the checksum of their first bytes."""

    def __init__(self, reports: Sequence[Sequence[Stretch]]) -> None:
        self._stretches = [{each.parts[0][0]: each for each in report} for report in reports]
        self._parts = [{part[0]: part for each in report for part in each.parts} for report in reports]

    def stretches(self, key: int) -> list[Stretch]:
        return [table[key] for table in self._stretches if key in table]

    def parts(self, key: int) -> list[Part]:
        return [table[key] for table in self._parts if key in table]


class Stretching:
    """Gathers a report's sections into stretches, and notes where each of those starts."""

    def __init__(self) -> None:
        self.found: list[tuple[int, Stretch]] = []
        self._parts: list[Part] = []
        self._hasher = blake3()
        self._start = 0
        self._name = b""

    def add_section(self, key: int, at: int, digest: bytes, name: bytes, gap: int, data: memoryview) -> None:
        """The section at `at`. `data` is the `gap` before it and then the section."""
        if self._parts:
            self._hasher.update(data)
        else:
            self._start, self._hasher = at, blake3(data[gap:])
        self._parts.append((key, at - self._start, len(data) - gap, digest))
        self._name = name
        if at + len(data) - gap - self._start >= ENOUGH:
            self.close()

    def add_stretch(self, at: int, stretch: Stretch) -> None:
        self.close()
        self.found.append((at, stretch))

    def close(self) -> None:
        if self._parts:
            _, offset, length, _ = self._parts[-1]
            digest = self._hasher.digest(_DIGEST_SIZE)
            self.found.append((self._start, Stretch(tuple(self._parts), offset + length, digest, self._name)))
            self._parts = []
