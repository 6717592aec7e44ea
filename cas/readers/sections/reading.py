"""Reading a report without decoding the sections that were seen before.

The result is exactly that of `read_report`. Whatever is in doubt, or wrong, is left to that.
"""

from __future__ import annotations

from collections.abc import MutableSequence, Sequence
from copy import copy
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from cas.errors import InputError
from cas.findings.audits import encode_file
from cas.findings.model import NO_FILE, Audit, Row
from cas.findings.sections import Section, Seen
from cas.readers.fields import UnreadableError
from cas.readers.sections.cutting import cut
from cas.readers.sections.layout import Interpret, Layout, NotSectionsError
from cas.readers.sections.pieces import Pieces
from cas.readers.sections.stretches import Guesses, Stretch, digest_of

# msgspec's errors are ValueErrors.
DOUBTS = (NotSectionsError, UnreadableError, InputError, OSError, ValueError, RecursionError)
_Cut = tuple[int, int, bytes]  # a section's start, length and digest


class Earlier(NamedTuple):
    """What to know of a report next time."""

    context: bytes  # a digest of all that a section's findings depend on, besides its own bytes
    stretches: Sequence[Stretch]
    seen: dict[bytes, Seen]  # by the section's digest

    @classmethod
    def unpacked(cls, context: bytes, stretches: Sequence[Any], seen: dict[bytes, Any]) -> Earlier:
        each = map(tuple.__new__, repeat(Seen), seen.values())  # twice as quick as `Seen._make`
        return cls(context, list(map(Stretch._make, stretches)), dict(zip(seen, each, strict=True)))


class Sections:
    """Reads one report, or raises one of `DOUBTS`. `tool` is the name that `interpret` goes by.

    The `known` reports must have had the same kind of layout. Any tool may have written them.
    """

    def __init__(
        self, report: Pieces, layout: Layout, known: Sequence[Earlier], tool: str, interpret: Interpret
    ) -> None:
        self._report = report
        self._format = layout.format
        self._interpret = interpret
        self._found = cut(report, layout, Guesses([earlier.stretches for earlier in known]))
        (start, _), (last_start, last) = self._found[0], self._found[-1]
        end = last_start + last.length
        self._frame = layout.frame(bytes(report.read(0, start)), bytes(report.read(end, report.size - end)))
        self.writer = repr((tool, self._frame.tool)).encode()
        context = digest_of(self.writer + self._frame.context)
        self._known: dict[bytes, Seen] = {}
        for earlier in known:
            if earlier.context == context:
                self._known |= earlier.seen
        self.learned = Earlier(context, [stretch for _, stretch in self._found], {})

    def audit(self) -> Audit:
        """The audit, with a `Section` for the rows of each file that has just one."""
        found: list[tuple[str, MutableSequence[Row]]] = []
        notes = []
        for start, stretch in self._found:
            for _, offset, length, digest in stretch.parts:
                section, seen, blob = (start + offset, length, digest), self._known.get(digest), None
                if seen is None:
                    files, note = self._decode(section)
                    if len(files) > 1:
                        found += files.items()
                        notes.append(note)
                        continue
                    seen, blob = _encode(files, note)
                self.learned.seen[digest] = seen
                notes.append(seen.note)
                if seen.hash:
                    found.append((seen.file, Section(seen, partial(self._rows, section), blob)))
        # If the frame's own audit held the sections, that cycle would keep the report in memory.
        audit = copy(self._frame.finish(notes))
        audit.files = copy(audit.files)
        self._interpreted(audit)
        if self._report.has_changed:
            raise NotSectionsError("it changed while it was read")
        for file, rows in found:
            audit.files[file] = [*audit.files[file], *rows] if file in audit.files else rows
        return audit

    def _interpreted(self, audit: Audit) -> Audit:
        audit.format = self._format
        self._interpret(audit)
        if not audit.complete:
            raise NotSectionsError("its run did not get to the end")
        return audit

    def _decode(self, section: _Cut) -> tuple[dict[str, MutableSequence[Row]], object]:
        start, length, digest = section
        data = self._report.read(start, length)
        if digest_of(data) != digest:
            raise NotSectionsError("it changed while it was read")
        audit, note = self._frame.read(data)
        if self._interpreted(audit).warnings:
            raise NotSectionsError("a finding gives a warning")
        return audit.files, note

    def _rows(self, section: _Cut) -> list[Row]:
        try:
            (rows,) = self._decode(section)[0].values()
        except DOUBTS:
            raise InputError(
                f"{self._report.name} changed while it was read", "Wait for the tool to end, and try again"
            ) from None
        return list(rows)


def _encode(files: dict[str, MutableSequence[Row]], note: object) -> tuple[Seen, bytes | None]:
    """A file's findings take far less memory as a blob than as rows."""
    file, rows = next(iter(files.items()), (NO_FILE, []))
    if not rows:
        return Seen(b"", 0, False, file, note), None
    encoded = encode_file(list(rows), None)
    return Seen(encoded.entry.hash, encoded.entry.size, encoded.unparsed, file, note), encoded.data
