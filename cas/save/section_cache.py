"""What the sections of a working tree's last large reports came to, so that only changed ones are decoded."""

from __future__ import annotations

import os
from functools import partial
from itertools import starmap
from typing import TYPE_CHECKING

from cas.findings.collector import PausedCollector
from cas.findings.model import Audit
from cas.history.history import History
from cas.log import info
from cas.store import cache_keys
from cas.text import path_bytes
from cas.version import VERSION

if TYPE_CHECKING:
    from cas.readers.sections.reading import Earlier

WORTH_IT = 128 << 10
# What a section comes to depends on the readers and on the tools' records. Raise the number when they change.
_READING = f"{VERSION}+5"


class SectionCache:
    """It has a row for each format and tool, so that saving one report does not cost another its sections."""

    def __init__(self, history: History) -> None:
        self._cache = history.store.cache
        self._prefix = cache_keys.SECTIONS + path_bytes(history.location.key) + b"\0"
        self._known: dict[str, dict[bytes, list[Earlier]]] = {}  # by the kind of layout and the writer
        self._learned: dict[tuple[str, bytes], list[Earlier]] = {}

    def _key(self, kind: str, writer: bytes = b"") -> bytes:
        return self._prefix + kind.encode() + b"\0" + writer

    def _known_of(self, kind: str) -> list[Earlier]:
        """The reports of all tools, since one may name its own only after its sections."""
        from cas.readers.sections.reading import Earlier

        if kind not in self._known:
            self._known[kind] = {
                writer: list(starmap(Earlier.unpacked, reports))
                for writer, (version, *reports) in self._cache.group(self._key(kind)).items()
                if version == _READING
            }
        return [earlier for reports in self._known[kind].values() for earlier in reports]

    def read(self, report: bytes | str, name: str, format: str | None, tool: str | None) -> Audit | None:
        """The audit in these bytes, or in the file at this path. None if it has to be read as a whole."""
        from cas.readers import limits
        from cas.readers.sections.cutting import layout_of
        from cas.readers.sections.pieces import FilePieces, Pieces
        from cas.readers.sections.reading import DOUBTS, Sections
        from cas.tools.linters import tool_named
        from cas.tools.reading import interpret, origin_of

        if isinstance(report, str) and not os.path.isfile(report):
            return None
        writer = tool_named(tool or "")
        origin = origin_of(writer)
        try:
            pieces = FilePieces(report, name) if isinstance(report, str) else Pieces(report, name)
            if not WORTH_IT <= pieces.size <= limits.MAX_REPORT_BYTES:
                return None
            layout = layout_of(pieces, format, origin)
            with PausedCollector():
                known = self._known_of(layout.kind)
                sections = Sections(pieces, layout, known, origin.tool, partial(interpret, tool=writer))
                audit = sections.audit()
        except DOUBTS as doubt:
            info("%s is decoded as a whole: %s", name, doubt)
            return None
        self._learned.setdefault((layout.kind, sections.writer), []).append(sections.learned)
        return audit

    def save(self) -> None:
        for (kind, writer), reports in self._learned.items():
            if reports != self._known[kind].get(writer):
                self._cache.set(self._key(kind, writer), (_READING, *reports))
