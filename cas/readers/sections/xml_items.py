"""Sections of an XML report: the elements in a row that name the same file.

The format's `Reader` must remember nothing from one child of its `PARENTS` to the next.
"""

from __future__ import annotations

import re
from importlib import import_module

from cas.findings.model import Audit
from cas.readers import framing, xml_elements
from cas.readers.extraction import XML_FORMATS
from cas.readers.formats import FORMATS
from cas.readers.origin import Origin
from cas.readers.reports import read_report
from cas.readers.sections.layout import Frame, NotSectionsError, PatternLayout

_MARKER = "cas:sections"
_DECLARATION = rb"""(?:<\?xml[\w ="'.-]*+\?>)?\s*+"""
# Each format is named for the element that marks it, and that speaks of the whole report.
_RESERVED = "|".join((*(f"<{name}" for name in XML_FORMATS), _MARKER)).encode()


def format_of(head: bytes) -> str | None:
    """That of a report which starts with its root element, or with a declaration and then that."""
    roots = ((name, _DECLARATION + FORMATS[name].marks[0].encode()) for name in XML_FORMATS)
    return next((name for name, root in roots if re.match(root, head)), None)


class XmlLayout(PatternLayout):
    def __init__(self, format: str, origin: Origin) -> None:
        super().__init__(format, import_module(FORMATS[format].module).Reader.ITEM)
        self._origin = origin

    def frame(self, head: bytes, tail: bytes) -> Frame:
        return _XmlFrame(self.format, head, tail, self._origin)


class _XmlFrame:
    context = b""

    def __init__(self, format: str, head: bytes, tail: bytes, origin: Origin) -> None:
        self._reader = import_module(FORMATS[format].module).Reader
        _require_plain(tail)
        if _MARKER.encode() in head or xml_elements.without_controls(head) != head or framing.find_json(head):
            raise NotSectionsError("its first lines are not plain XML")
        marked = re.sub(_DECLARATION, b"", head, count=1) + f"<{_MARKER}/>".encode() + tail
        if _parents_of_markers(marked) != [self._reader.PARENTS]:
            raise NotSectionsError("its sections are not the items of its only root")
        (self._audit,) = read_report(head + tail, "The report", None, origin)
        if self._audit.format != format:
            raise NotSectionsError("it holds a report of another format")
        self.tool = self._audit.tool

    def read(self, section: memoryview) -> tuple[Audit, None]:
        _require_plain(data := bytes(section))
        reader, depth = self._reader(), len(self._reader.PARENTS)
        wrapped = f"<{_MARKER}>".encode() * depth + data + f"</{_MARKER}>".encode() * depth
        xml_elements.walk(memoryview(wrapped), reader.visit)
        return reader.audit, None

    def finish(self, notes: list[None]) -> Audit:
        return self._audit


def _parents_of_markers(root: bytes) -> list[tuple[str, ...]]:
    """The elements that are open at each marker."""
    found: list[tuple[str, ...]] = []
    parents: list[str] = []

    def visit(name: str, attributes: dict[str, str]) -> None:
        if name == _MARKER:
            found.append(tuple(parents))
        if name.startswith("/"):
            parents.pop()
        else:
            parents.append(name)

    if root[xml_elements.walk(memoryview(root), visit) :].strip():
        raise NotSectionsError("something follows its root")
    return found


def _require_plain(data: bytes) -> None:
    """Refuse a part of the report that could change how the other parts are read."""
    if (
        re.search(_RESERVED, data)
        or framing.find_json(data) is not None
        or xml_elements.without_controls(data) != data
    ):
        raise NotSectionsError("it has control characters, or may hold another report")
