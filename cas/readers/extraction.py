"""Taking reports of JSON or XML out of all that a command printed."""

from __future__ import annotations

import re
from contextlib import suppress
from importlib import import_module

import msgspec

from cas.findings.model import Audit
from cas.readers import framing
from cas.readers.fields import NO_RESULTS, UnreadableError, excerpt
from cas.readers.formats import FORMATS, KNOWN_FORMATS, LIST_FORMATS, identify
from cas.readers.origin import Origin
from cas.text import decode

# A launcher may log a few lines of JSON around a report. A file of nothing else is refused early.
_MAX_FOREIGN_VALUES = 1000
_TAIL = 4096  # bytes of status lines after a report
XML_FORMATS = [name for name, format in FORMATS.items() if format.shapes == "<"]


class Extraction:
    """The `audits` found so far in some output, and the text that stands beside their reports."""

    def __init__(self, data: bytes, format: str | None, origin: Origin) -> None:
        self._data = data
        self._format = format
        self._origin = origin
        self._values = framing.Values(data)
        self._beside: list[bytes] = []
        self.audits: list[Audit] = []

    def read_json(self) -> None:
        data, at, foreign = self._data, 0, 0
        while (start := framing.find_json(data, at)) is not None:
            name = self._format or identify(data[start], framing.leading_keys(data, start))
            if not name and not at and self._is_quoted(start):
                return
            self._beside.append(data[at:start])
            found, at = self._read_value(start, name)
            self.audits += found
            if not found:
                foreign += 1
                self._beside.append(b" ".join(data[start:at].split()))
            if foreign > _MAX_FOREIGN_VALUES:
                raise UnreadableError(
                    "is a log of JSON values, not a report of a known format", KNOWN_FORMATS
                )
        self._beside.append(data[at:])
        if foreign and not self.audits and not self._is_quoted(len(data)):
            raise UnreadableError("is JSON, but not a report of a known format", KNOWN_FORMATS)

    def _read_value(self, start: int, name: str | None) -> tuple[list[Audit], int]:
        """The audits in the JSON at `start`, none if it is no report, and where it ends."""
        data, view = self._data, memoryview(self._data)
        if name and "L" in FORMATS[name].shapes and framing.is_fragment(data[max(start - 64, 0) : start]):
            raise UnreadableError("has a damaged or cut line before its first finding")
        if name and not self.audits and (last := self._last_bracket()) > start:
            with suppress(msgspec.DecodeError):  # most often it ends at the last bracket, which spares a pass
                return _decode(name, view[start:last]), last
        end = self._values.end(start)
        keys = framing.top_keys(view[start:end]) if name is None or data[start] == ord("[") else set()
        if keys is None and name not in LIST_FORMATS:
            return of_format("empty-list", [Audit("")]), end
        name = name or (identify(data[start], keys) if keys else self._origin.json_format)
        if name is None:
            return [], end
        if "L" in FORMATS[name].shapes and data[start] == ord("{") and data.find(b"\n", start, end) < 0:
            objects, others = framing.split_lines(data[start:])
            self._beside.append(others)
            return _decode(name, memoryview(objects)), len(data)
        return _decode(name, view[start:end]), end

    def _last_bracket(self) -> int:
        """Where the last closing bracket ends, or 0 if more than lines of plain text follow it."""
        last = max(self._data.rfind(b"]", -_TAIL), self._data.rfind(b"}", -_TAIL)) + 1
        return last if last and re.fullmatch(rb"\s*+|[ \t]*+[\r\n][^{]*+", self._data[last:]) else 0

    def _is_quoted(self, start: int) -> bool:
        """Whether JSON at `start` is only source code or a message inside a report of another kind."""
        if start == 0 or (start < len(self._data) and framing.is_cut_off(self._data, start)):
            return False
        from cas.readers.text import has_findings

        before = self._data[:start]
        return any(_find_xml(name, before) for name in XML_FORMATS) or has_findings(before, self._origin)

    def read_xml(self) -> None:
        names = [self._format] if self._format else XML_FORMATS
        name = next((name for name in names if _find_xml(name, self._data)), None)
        if name is None:
            return
        from cas.readers import xml_elements

        data, at = xml_elements.without_controls(decode(self._data).encode()), 0
        reader = import_module(FORMATS[name].module).Reader()
        self._beside.clear()
        while root := _find_xml(name, data, at):
            self._beside.append(data[at : root.start()])
            at = root.start() + xml_elements.walk(memoryview(data)[root.start() :], reader.visit)
        self._beside.append(data[at:])
        self.audits = of_format(name, [reader.audit])

    def finish(self) -> list[Audit]:
        for audit in self.audits:
            if audit.problem == NO_RESULTS and self._origin.status == 0:
                audit.complete, audit.problem = True, None
        beside = b"\n".join(self._beside)
        if beside.strip() or self._origin.aside.strip():
            from cas.readers.text import check_beside

            check_beside(self.audits, beside, self._origin)
        return self.audits


def holds_json_or_xml(data: bytes) -> bool:
    """Whether some output starts with JSON, or holds a report of JSON or XML."""
    start = framing.find_json(data)
    if start is not None and (
        not data[:start].strip() or identify(data[start], framing.leading_keys(data, start))
    ):
        return True
    return any(_find_xml(name, data) for name in XML_FORMATS)


def may_hold_json_or_xml(data: bytes) -> bool:
    """Whether anything in some output, quoted or not, looks like the start of such a report."""
    return framing.find_json(data) is not None or any(_find_xml(name, data) for name in XML_FORMATS)


def _find_xml(name: str, data: bytes, at: int = 0) -> re.Match[bytes] | None:
    """The next root element that starts a line or follows a tag. Any other is quoted."""
    for root in re.compile(FORMATS[name].marks[0].encode()).finditer(data, at):
        before = data[max(root.start() - 256, 0) : root.start()].rstrip(b" \t")
        if not before or before.endswith((b"\n", b"\r", b">", b"\xef\xbb\xbf")):
            return root
    return None


def _decode(name: str, data: memoryview) -> list[Audit]:
    try:
        return of_format(name, import_module(FORMATS[name].module).read(data))
    except msgspec.ValidationError as error:
        raise UnreadableError(f"is not a valid {name} report: {excerpt(str(error))}") from None


def of_format(name: str, audits: list[Audit]) -> list[Audit]:
    for audit in audits:
        audit.format = name
    return audits
