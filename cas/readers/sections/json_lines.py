"""Sections of a report with a JSON object a line: the lines in a row that name the same file."""

from __future__ import annotations

from cas.findings.model import Audit
from cas.readers.sections.json_lists import ItemReader, naming
from cas.readers.sections.layout import Frame, NotSectionsError, PatternLayout

_MOST_BLANKS = 64  # after the last line. A whole decode takes another way if there are thousands


class LinesLayout(PatternLayout):
    def __init__(self, format: str) -> None:
        super().__init__(format, rb"(?m)^\{.*?" + naming(format))
        self.kind = f"{format} lines"

    def frame(self, head: bytes, tail: bytes) -> Frame:
        if head or not tail[-_MOST_BLANKS:].strip():
            raise NotSectionsError("something else stands around its lines")
        return _LinesFrame(self.format, tail)


class _LinesFrame:
    def __init__(self, format: str, tail: bytes) -> None:
        self._items = ItemReader(format, tail)
        self.tool = self._items.frame.tool
        self.context = b"lines"

    def read(self, section: memoryview) -> tuple[Audit, None]:
        return self._items.read(section), None

    def finish(self, notes: list[None]) -> Audit:
        return self._items.frame
