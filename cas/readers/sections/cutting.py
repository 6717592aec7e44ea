"""Finding a report's sections, and which of them were seen before."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from zlib import crc32

from blake3 import blake3
from msgspec import Struct

from cas.findings.sections import Seen
from cas.readers import framing
from cas.readers.extraction import may_hold_json_or_xml
from cas.readers.formats import FORMATS, identify
from cas.readers.origin import Origin
from cas.readers.sections.layout import Layout, NotSectionsError
from cas.readers.sections.pieces import Pieces
from cas.text import encoding_of

_HEAD = 64 << 10
_MAX_HEAD = 16 << 20  # tables of rules and files may come before the first section
_MAX_SECTION = 64 << 20  # cutting copies a section several times, so a whole decode beats a longer one
_AHEAD = 16 << 10  # within which a section names its file
_SIGHT = 256 << 10  # within which most sections end
_REPEATS = 16  # how many sections may be of a file that had one before, besides a quarter of them all


class Cut(Struct, gc=False):
    key: int  # a checksum of its first bytes, to find it by next time
    start: int
    length: int
    digest: bytes


def digest_of(data: bytes | memoryview) -> bytes:
    return blake3(data).digest(16)


def layout_of(report: Pieces, format: str | None, origin: Origin) -> Layout:
    """The layout of the format that `read_report` would take the report for."""
    head = bytes(report.read(0, _HEAD))
    if b"\x1b" in head or encoding_of(head) != "utf-8":
        raise NotSectionsError("it has colours, or is not plain UTF-8")
    if framing.find_json(head) == 0:
        return _json_layout(head, format)
    if format in (None, "text") and not may_hold_json_or_xml(head):
        from cas.readers.sections.text_blocks import TextLayout

        return TextLayout(head, origin)
    from cas.readers.sections.xml_items import XmlLayout, format_of

    if (name := format_of(head)) and format in (None, name):
        return XmlLayout(name, origin)
    raise NotSectionsError("it does not start with JSON or XML")


def _json_layout(head: bytes, format: str | None) -> Layout:
    keys = framing.leading_keys(head, 0)
    name = format or identify(head[0], keys)
    if name == "sarif":
        from cas.readers.sections.sarif_results import SarifLayout

        return SarifLayout(name, "results")
    if name not in FORMATS or not FORMATS[name].file_member:
        raise NotSectionsError("its format has no sections")
    from cas.readers.sections.json_lists import ListLayout

    member = FORMATS[name].list_member
    if head.startswith(b"["):
        return ListLayout(name)
    if "L" in FORMATS[name].shapes and not (member and member in keys):
        from cas.readers.sections.json_lines import LinesLayout

        return LinesLayout(name)
    if not member:
        raise NotSectionsError("it is not a list")
    return ListLayout(name, member)


def cut(report: Pieces, layout: Layout, known: Iterable[Mapping[int, Seen]]) -> list[Cut]:
    """The sections in their order. There is at least one. `known` has those of some earlier reports."""
    cuts: list[Cut] = []
    names = set()
    tables = list(known)
    at, sight, opening = 0, _HEAD, None
    while not (opening := layout.first(report.read(0, sight))) and sight < min(report.size, _MAX_HEAD):
        sight *= 4
    while opening:
        gap, first_bytes, name = opening
        at += gap
        key, length = crc32(first_bytes), 0
        for table in tables:
            if seen := table.get(key):
                length, digest = seen.length, seen.digest
                piece = report.read(at, length + _AHEAD)
                opening = layout.following(piece[length:])
                # The same bytes are not the same section if more findings of its file follow them.
                if opening and opening[2] != name and digest_of(piece[:length]) == digest:
                    break
        else:
            if not (length := _length(report, layout, at, name, length)):
                break
            piece = report.read(at, length + _AHEAD)
            opening, digest = layout.following(piece[length:]), digest_of(piece[:length])
        cuts.append(Cut(key, at, length, digest))
        at += length
        if name not in names:
            names.add(name)
        elif len(cuts) - len(names) > _REPEATS + len(cuts) // 4:
            raise NotSectionsError("its findings are not grouped by file")
    if not cuts:
        raise NotSectionsError("it has no section")
    return cuts


def _length(report: Pieces, layout: Layout, at: int, name: bytes, expected: int) -> int:
    """That of the section at `at`, or 0 if it has no end."""
    sight = expected + _SIGHT
    while not (length := layout.length(report.read(at, sight), name)) and at + sight < report.size:
        if sight >= _MAX_SECTION:
            raise NotSectionsError("one file's findings are too long")
        sight *= 4
    return length or 0
