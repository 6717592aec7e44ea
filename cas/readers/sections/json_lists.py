"""Sections of a JSON list: the items in a row that name the same file."""

from __future__ import annotations

import re
from importlib import import_module

import msgspec

from cas.findings.model import Audit
from cas.readers.formats import FORMATS
from cas.readers.sections.layout import Frame, NotSectionsError, Opening

_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_COMMA = re.compile(rb"[ \t\r\n]*+,[ \t\r\n]*+(?=\{)")
_BRACE = rb'(?:[^"{}]++|' + _STRING + rb")*+([{}])"
_ENDS_ITEM = rb"\s*+(?:,\s*+\{|\])"
_MAX_DEPTH = 12  # of the objects around a file's name, within an item


def as_list(section: bytes | memoryview) -> memoryview:
    return memoryview(b"".join((b"[", section, b"]")))


class ListLayout:
    """A report that is one list, whose items its reader takes one by one."""

    _start = rb"\A\[[ \t\r\n]*+(?=\{)"

    def __init__(self, format: str) -> None:
        self.format = format
        self._name = re.compile(rb'"%b":\s*+(%b)' % (FORMATS[format].file_member.encode(), _STRING))

    def first(self, head: memoryview) -> Opening | None:
        return self._opening(head, re.search(self._start, head))

    def following(self, ahead: memoryview) -> Opening | None:
        return self._opening(ahead, _COMMA.match(ahead))

    def _opening(self, data: memoryview, before: re.Match[bytes] | None) -> Opening | None:
        if before and (named := self._name.search(data, start := before.end())):
            return start, data[start : named.end()].tobytes(), named[1]
        return None

    def length(self, piece: bytes, name: bytes) -> int | None:
        end = start = 0
        while True:
            inside = start
            for named in self._name.finditer(piece, start):
                if named[1] != name:
                    break
                inside = named.end()
            if inside == start:
                return end or None
            end = _end_of_item(piece, start, inside)
            # An item may name another file after its own, so the next one can still belong here.
            if not end or not (comma := _COMMA.match(piece, end)):
                return end or None
            start = comma.end()
            if not self._name.search(piece, start):
                return None

    def frame(self, head: bytes, tail: bytes) -> Frame:
        if tail.strip(b" \t\r\n") != b"]":
            raise NotSectionsError("more than the list's end follows its sections")
        return _ListFrame(self.format)


def _end_of_item(data: bytes, start: int, inside: int) -> int:
    """Where the item ends that `inside` is in, of the items from `start` on. 0 if it does not."""
    next_brace, ends_item = re.compile(_BRACE).match, re.compile(_ENDS_ITEM).match
    depth = climbed = 0
    while climbed < _MAX_DEPTH and (brace := next_brace(data, inside)):
        inside = brace.end()
        if brace[1] == b"{":
            depth += 1
        elif depth:
            depth -= 1
        elif ends_item(data, inside) and _is_json(as_list(memoryview(data)[start:inside])):
            return inside
        else:
            climbed += 1
    return 0


def _is_json(data: memoryview) -> bool:
    try:
        msgspec.json.decode(data, type=msgspec.Raw)
    except msgspec.DecodeError:
        return False
    return True


class _ListFrame:
    context = b""

    def __init__(self, format: str) -> None:
        self._module = FORMATS[format].module

    def read(self, section: memoryview) -> tuple[Audit, None]:
        (audit,) = import_module(self._module).read(as_list(section))
        return audit, None

    def finish(self, notes: list[None]) -> Audit:
        return self.read(memoryview(b""))[0]
