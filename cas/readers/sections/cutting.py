"""Finding a report's sections, and which of them were seen before."""

from __future__ import annotations

from zlib import crc32

from cas.readers import framing
from cas.readers.extraction import may_hold_json_or_xml
from cas.readers.formats import FORMATS, identify
from cas.readers.origin import Origin
from cas.readers.sections.layout import Layout, NotSectionsError, Opening
from cas.readers.sections.pieces import Pieces
from cas.readers.sections.stretches import Guesses, Stretch, Stretching, digest_of
from cas.text import encoding_of

_HEAD = 64 << 10
_MAX_HEAD = 16 << 20  # tables of rules and files may come before the first section
_MAX_SECTION = 64 << 20  # cutting copies a section several times, so a whole decode beats a longer one
_AHEAD = 16 << 10  # within which a section names its file
_SIGHT = 256 << 10  # within which most sections end
_REPEATS = 16  # how many sections may be of a file that had one before, besides a quarter of them all


def layout_of(report: Pieces, format: str | None, origin: Origin) -> Layout:
    """The layout of the format that `read_report` would take the report for."""
    head = bytes(report.read(0, _HEAD))
    if b"\x1b" in head or encoding_of(head) != "utf-8":
        raise NotSectionsError("it has colours, or is not plain UTF-8")
    if head.startswith((b"[", b"{")) and framing.find_json(head) == 0:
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


def cut(report: Pieces, layout: Layout, guesses: Guesses) -> list[tuple[int, Stretch]]:
    """The stretches in their order, each with its start. There is at least one."""

    def still_holds(start: int, length: int, digest: bytes, name: bytes) -> Opening | None:
        """The section that follows, if these bytes are as they were."""
        piece = report.read(start, length + _AHEAD)
        following = layout.following(piece[length:])
        # The same bytes are not the same section if more findings of its file follow them.
        return (
            following if following and following[2] != name and digest_of(piece[:length]) == digest else None
        )

    stretching = Stretching()
    names = set()
    at = count = 0
    opening = _first(report, layout)
    while opening:
        gap, first_bytes, name = opening
        key, start = crc32(first_bytes), at + gap
        for stretch in guesses.stretches(key):
            if opening := still_holds(start, stretch.length, stretch.digest, stretch.last_name):
                stretching.add_stretch(start, stretch)
                at = start + stretch.length
                break
        else:
            earlier = guesses.parts(key)
            same = (length for _, _, length, digest in earlier if still_holds(start, length, digest, name))
            if not (length := next(same, 0) or _length(report, layout, start, name)):
                break
            piece = report.read(at, gap + length + _AHEAD)
            own = piece[: gap + length]
            stretching.add_section(key, start, digest_of(own[gap:]), name, gap, own)
            opening, at = layout.following(piece[len(own) :]), start + length
            names.add(name)
            count += 1
            if count - len(names) > _REPEATS + count // 4:
                raise NotSectionsError("its findings are not grouped by file")
    stretching.close()
    if not stretching.found:
        raise NotSectionsError("it has no section")
    return stretching.found


def _first(report: Pieces, layout: Layout) -> Opening | None:
    sight = _HEAD
    while not (opening := layout.first(report.read(0, sight))) and sight < min(report.size, _MAX_HEAD):
        sight *= 4
    return opening


def _length(report: Pieces, layout: Layout, at: int, name: bytes) -> int:
    """That of the section at `at`, or 0 if it has no end."""
    sight = _SIGHT
    while not (length := layout.length(report.read(at, sight), name)) and at + sight < report.size:
        if sight >= _MAX_SECTION:
            raise NotSectionsError("one file's findings are too long")
        sight *= 4
    return length or 0
