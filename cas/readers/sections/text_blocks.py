"""Sections of plain text: the lines from a file's first finding to that of the next file.

A finding may take several lines, and the scanner looks at those before and after. So a section must start
with a line at which it does neither. The last file's lines stay in the frame, since any line may follow them.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from cas.findings.model import RULE, Audit
from cas.readers import text
from cas.readers.decoration import undecorate
from cas.readers.encoding import lines_of
from cas.readers.extraction import may_hold_json_or_xml
from cas.readers.origin import Origin
from cas.readers.remarks import Remarks
from cas.readers.sections.layout import Frame, NotSectionsError, PatternLayout
from cas.readers.text_lines import Scanner, is_fresh_start
from cas.text import encoding_of

_PLACE = rb'((?:[A-Za-z]:(?=[\\/]))?[^\s:"|][^:"|\r\n]*+)(?::cell \d++)?(?::\d++)++'
_LOCATED = rb"(?m)^" + _PLACE + rb": \S"
_HEADED = rb"(?m)^(?!help: |info: )\w[^\n]*+\n *+--> " + _PLACE + rb"\r?\n"
# What a section means for the report: its styles, its leftover lines, its errors and all its findings.
_Note = tuple[tuple[str, ...], tuple[str, ...], int, int]


class TextLayout(PatternLayout):
    def __init__(self, head: bytes, origin: Origin) -> None:
        self._origin = origin
        self._is_headed = b"--> " in head and bool(re.search(_HEADED, head))
        super().__init__("text", _HEADED if self._is_headed else _LOCATED)

    def frame(self, head: bytes, tail: bytes) -> Frame:
        return _TextFrame(head, tail, self._origin, self._is_headed)


class _TextFrame:
    def __init__(self, head: bytes, tail: bytes, origin: Origin, is_headed: bool) -> None:
        self._origin = origin
        self._is_headed = is_headed
        self._head, self._tail = Scanner(_plain_lines(head), origin), self._scan(_plain_lines(tail))
        if self._head.found or not self._tail.found:
            raise NotSectionsError("its findings start or end in another layout")
        # The whole output tells which tool wrote it. `finish` sees whether the frame alone told the same.
        self._remarks, tools = self._judge(_styles(self._tail), ())
        self.tool = min(tools)
        self.context = repr((self.tool in self._remarks.totals, is_headed)).encode()

    def _scan(self, lines: list[str]) -> Scanner:
        scan = Scanner(lines, self._origin)
        if scan.looks_back or not is_fresh_start(lines[0], after_blank=self._is_headed):
            raise NotSectionsError("a file's first line may belong to the finding before it")
        return scan

    def _judge(self, styles: set[str], leftover: Iterable[str]) -> tuple[Remarks, set[str]]:
        remarks = Remarks(self._origin, styles)
        remarks.take((*self._head.leftover, *leftover, *self._tail.leftover))
        tools = text.tools_of(styles | remarks.totals.keys(), self._origin.tool)
        return remarks, {tools.get(style, style) for style in styles}

    def _audit(self, scan: Scanner) -> Audit:
        if any(text.leans_on_previous(line, self.tool) for line in scan.found if line.grade == "note"):
            raise NotSectionsError("a note may explain the finding before it")
        audits = text.audits_of(scan.found, dict.fromkeys(_styles(scan), self.tool), "", self._remarks)
        return audits[0] if audits else Audit(self.tool)

    def read(self, section: memoryview) -> tuple[Audit, _Note]:
        lines = _plain_lines(bytes(section))
        scan = self._scan(lines)
        if self._is_headed and not scan.ends_at_blank():
            raise NotSectionsError("a file's last finding may go on in the next lines")
        audit = self._audit(scan)
        counts = Counter(row[RULE].severity for rows in audit.files.values() for row in rows)
        return audit, (tuple(sorted(_styles(scan))), tuple(scan.leftover), counts["error"], counts.total())

    def finish(self, notes: list[_Note]) -> Audit:
        styles, leftovers, errors, totals = zip(*notes, strict=True)
        remarks, tools = self._judge(
            _styles(self._tail).union(*styles), (line for lines in leftovers for line in lines)
        )
        audit = self._audit(self._tail)
        if (
            tools != {self.tool}
            or (self.tool in remarks.totals) != (self.tool in self._remarks.totals)
            or remarks.unread
            or (not self._origin.tool and text.all_clear(remarks, [audit]))
        ):
            raise NotSectionsError("its last file's findings do not show which tools wrote it")
        remarks.counted.update(error=sum(errors), other=sum(totals) - sum(errors))
        remarks.apply_to([audit])
        return audit


def _styles(scan: Scanner) -> set[str]:
    return {line.style for line in scan.found}


def _plain_lines(data: bytes) -> list[str]:
    """The lines of a part of the report, if nothing in it changes how the other parts are read."""
    if b"\x1b" in data or encoding_of(data) != "utf-8" or may_hold_json_or_xml(data):
        raise NotSectionsError("it is not plain text")
    lines = lines_of(data)
    if undecorate(lines).get("") is not lines:
        raise NotSectionsError("its lines have labels")
    return lines
