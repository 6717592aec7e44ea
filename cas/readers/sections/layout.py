"""What a format says about its sections.

A `Layout` only guesses where they are. Its `Frame` then proves the guess: the frame and each section must be
valid alone, in such a way that the whole report can mean nothing but their sum.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, Protocol

from cas.findings.model import Audit

# Gives an audit what is known of its tool. Raises `NotSectionsError` if that concerns the whole run.
Interpret = Callable[[Audit], None]
# Where a section starts in some bytes, its bytes up to the end of its file's name, and that name.
Opening = tuple[int, bytes, bytes]


class NotSectionsError(Exception):
    """The report has to be read as a whole. The message says why."""


class Frame(Protocol):
    """A report without its sections."""

    tool: str  # as far as the report names it: the sections of each are cached apart
    # All else that the findings of a section depend on, besides its own bytes.
    context: bytes

    def read(self, section: memoryview) -> tuple[Audit, Any]:
        """A section's findings, and as plain data whatever else it means for the report."""

    def finish(self, notes: list[Any]) -> Audit:
        """The report's audit without the findings of its sections, given the plain data of each."""


class Layout(Protocol):
    format: str
    kind: str  # the same for reports of which the same may stand between two sections

    def first(self, head: memoryview) -> Opening | None:
        """The first section, in the report's first bytes."""

    def following(self, ahead: memoryview) -> Opening | None:
        """The next section, in the bytes after one."""

    def length(self, piece: memoryview, name: bytes) -> int | None:
        """That of the section with which `piece` starts, or None if its end is not in sight."""

    def frame(self, head: bytes, tail: bytes) -> Frame:
        """The frame that the bytes before the first section and after the last one make."""


class PatternLayout:
    """Sections that end where the next one starts, so the last file's findings stay in the frame.

    `item` matches a finding from its start to its file's name, which is the pattern's only group.
    """

    def __init__(self, format: str, item: bytes) -> None:
        self.format = self.kind = format
        self._item = re.compile(item)

    def first(self, head: memoryview) -> Opening | None:
        found = self._item.search(head)
        return found and (found.start(), found[0], found[1])

    def following(self, ahead: memoryview) -> Opening | None:
        found = self._item.match(ahead)
        return found and (0, found[0], found[1])

    def length(self, piece: memoryview, name: bytes) -> int | None:
        return next((found.start() for found in self._item.finditer(piece) if found[1] != name), None)
