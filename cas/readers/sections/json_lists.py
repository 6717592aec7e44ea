"""Sections of a JSON list: the items in a row that name the same file."""

from __future__ import annotations

import re
from collections.abc import Callable
from importlib import import_module

import msgspec

from cas.findings.model import Audit
from cas.readers.formats import FORMATS
from cas.readers.sections.layout import Frame, NotSectionsError, Opening

MARKER = b'"cas:sections"'
_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_COMMA = re.compile(rb"[ \t\r\n]*+,[ \t\r\n]*+(?=\{)")
_BRACE = rb'(?:[^"{}]++|' + _STRING + rb")*+([{}])"
_ENDS_ITEM = rb"\s*+(?:,\s*+\{|\])"
_MAX_DEPTH = 12  # of the objects around a file's name, within an item


def naming(format: str) -> bytes:
    """The pattern of the member that names an item's file. The name is its group."""
    return rb'"%b":\s*+(%b)' % (FORMATS[format].file_member.encode(), _STRING)


def as_list(section: memoryview) -> memoryview:
    return memoryview(b"".join((b"[", section, b"]")))


def with_marker(head: bytes, tail: bytes) -> bytes:
    """A report with `MARKER` in place of its sections. Decoding it shows which list they are the items of."""
    if MARKER in head or MARKER in tail:
        raise NotSectionsError("it holds the marker")
    return head + MARKER + tail


class ListLayout:
    """A list whose items a reader takes one by one. It is the whole report, or else its `member`."""

    def __init__(self, format: str, member: str = "") -> None:
        self.format = self.kind = format
        self._member = member
        self._start = (rb'"%b":\s*+' % member.encode() if member else rb"\A") + rb"\[[ \t\r\n]*+(?=\{)"
        self._name = re.compile(naming(format))

    def first(self, head: memoryview) -> Opening | None:
        return self._opening(head, re.search(self._start, head))

    def following(self, ahead: memoryview) -> Opening | None:
        return self._opening(ahead, _COMMA.match(ahead))

    def _opening(self, data: memoryview, before: re.Match[bytes] | None) -> Opening | None:
        if before and (named := self._name.search(data, start := before.end())):
            return start, data[start : named.end()].tobytes(), named[1]
        return None

    def length(self, piece: memoryview, name: bytes) -> int | None:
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
        return _ListFrame(self.format, self._member, head, tail)


def _end_of_item(data: memoryview, start: int, inside: int) -> int:
    """Where the item ends that `inside` is in, of the items from `start` on. 0 if it does not."""
    next_brace, ends_item = re.compile(_BRACE).match, re.compile(_ENDS_ITEM).match
    depth = climbed = 0
    while climbed < _MAX_DEPTH and (brace := next_brace(data, inside)):
        inside = brace.end()
        if brace[1] == b"{":
            depth += 1
        elif depth:
            depth -= 1
        elif ends_item(data, inside) and _is_json(as_list(data[start:inside])):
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


class ItemReader:
    """A format's reader, for the parts of one report. `frame` is the audit of the part that is no section."""

    def __init__(self, format: str, frame: bytes, *elsewhere: int) -> None:
        self._read: Callable[..., list[Audit]] = import_module(FORMATS[format].module).read
        self.frame: Audit
        (self.frame,) = self._read(memoryview(frame), *elsewhere)
        self._tool = self.frame.tool  # the audit may be given another name before a section is decoded

    def read(self, report: memoryview) -> Audit:
        audits = self._read(report)
        if [audit.tool for audit in audits] != [self._tool]:
            raise NotSectionsError("its findings name their own tools")
        return audits[0]


class _ListFrame:
    def __init__(self, format: str, member: str, head: bytes, tail: bytes) -> None:
        self._format, self._bytes = format, head + tail
        marked, members = with_marker(head, tail), {}
        if member:
            members = msgspec.json.decode(marked, type=dict[str, msgspec.Raw])
            marked = bytes(members.get(member, b"[]"))
        if msgspec.json.decode(marked, type=list[msgspec.Raw]) != [msgspec.Raw(MARKER)]:
            raise NotSectionsError("its sections are not the whole list of its findings")
        self._items = ItemReader(format, self._bytes)
        self.tool = self._items.frame.tool
        # A section is read as a report of its own, which has no other member but those that a reader needs.
        needed = {name: members[name] for name in FORMATS[format].inherited if name in members}
        lists = dict.fromkeys((*FORMATS[format].other_lists, member), ())
        self.context = msgspec.json.encode({**needed, **lists} if member else ())
        self._before, _, after = self.context.rpartition(b"]")
        self._after = b"]" + after

    def read(self, section: memoryview) -> tuple[Audit, int]:
        """The number is that of its findings."""
        audit = self._items.read(memoryview(b"".join((self._before, section, self._after))))
        return audit, sum(map(len, audit.files.values()))

    def finish(self, notes: list[int]) -> Audit:
        if FORMATS[self._format].has_total:
            return ItemReader(self._format, self._bytes, sum(notes)).frame
        return self._items.frame
