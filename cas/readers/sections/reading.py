"""Reading a report without decoding the sections that were seen before.

The result is exactly that of `read_report`. Whatever is in doubt, or wrong, is left to that.
"""

from __future__ import annotations

from collections.abc import Mapping, MutableSequence
from functools import partial

from cas.errors import InputError
from cas.findings.audits import encode_file
from cas.findings.model import NO_FILE, Audit, Row
from cas.findings.sections import Section, Seen
from cas.readers.fields import UnreadableError
from cas.readers.sections.cutting import Cut, cut, digest_of
from cas.readers.sections.layout import Interpret, Layout, NotSectionsError
from cas.readers.sections.pieces import Pieces

# msgspec's errors are ValueErrors.
DOUBTS = (NotSectionsError, UnreadableError, InputError, OSError, ValueError, RecursionError)
Known = Mapping[bytes, Mapping[int, Seen]]


class Sections:
    """Reads one report, or raises one of `DOUBTS`. `tool` is the name that `interpret` goes by.

    `known` has what was `seen` of the last report of each `writer` of this format.
    """

    def __init__(self, report: Pieces, layout: Layout, known: Known, tool: str, interpret: Interpret) -> None:
        self._report = report
        self._format = layout.format
        self._interpret = interpret
        self._cuts = cut(report, layout, known.values())
        start, end = self._cuts[0].start, self._cuts[-1].start + self._cuts[-1].length
        self._frame = layout.frame(bytes(report.read(0, start)), bytes(report.read(end, report.size - end)))
        self.writer = repr((tool, self._frame.tool)).encode()
        self._known = known.get(self.writer, {})
        self._context = digest_of(self.writer + self._frame.context)
        self.seen: dict[int, Seen] = {}  # what to know next time

    def audit(self) -> Audit:
        """The audit, with a `Section` for the rows of each file that has just one."""
        found: list[tuple[str, MutableSequence[Row]]] = []
        notes = []
        for each in self._cuts:
            seen, blob = self._known.get(each.key), None
            if seen is None or seen.digest != each.digest or seen.context != self._context:
                files, note = self._decode(each)
                if len(files) > 1:
                    found += files.items()
                    notes.append(note)
                    continue
                seen, blob = self._encode(each, files, note)
            self.seen[each.key] = seen
            notes.append(seen.note)
            if seen.hash:
                found.append((seen.file, Section(seen, partial(self._rows, each), blob)))
        audit = self._interpreted(self._frame.finish(notes))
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

    def _decode(self, section: Cut) -> tuple[dict[str, MutableSequence[Row]], object]:
        data = self._report.read(section.start, section.length)
        if digest_of(data) != section.digest:
            raise NotSectionsError("it changed while it was read")
        audit, note = self._frame.read(data)
        if self._interpreted(audit).warnings:
            raise NotSectionsError("a finding gives a warning")
        return audit.files, note

    def _encode(
        self, section: Cut, files: dict[str, MutableSequence[Row]], note: object
    ) -> tuple[Seen, bytes | None]:
        """A file's findings take far less memory as a blob than as rows."""
        file, rows = next(iter(files.items()), (NO_FILE, []))
        seen = Seen(b"", 0, False, file, section.length, section.digest, self._context, note)
        if not rows:
            return seen, None
        encoded = encode_file(list(rows), None)
        entry = encoded.entry
        return seen._replace(hash=entry.hash, open=entry.size, unparsed=encoded.unparsed), encoded.data

    def _rows(self, section: Cut) -> list[Row]:
        try:
            (rows,) = self._decode(section)[0].values()
        except DOUBTS:
            raise InputError(
                f"{self._report.name} changed while it was read", "Wait for the tool to end, and try again"
            ) from None
        return list(rows)
