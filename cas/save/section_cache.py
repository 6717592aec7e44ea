"""What the sections of a working tree's last large reports came to, so that only changed ones are decoded."""

from __future__ import annotations

import os
from functools import partial

from cas.findings.collector import PausedCollector
from cas.findings.model import Audit
from cas.findings.sections import Seen
from cas.history.history import History
from cas.log import info
from cas.store import cache_keys
from cas.text import path_bytes
from cas.version import VERSION

WORTH_IT = 128 << 10
# What a section comes to depends on the readers and on the tools' records. Raise the number when they change.
_READING = f"{VERSION}+4"


class SectionCache:
    """It has a row for each format and tool, so that saving one report does not cost another its sections."""

    def __init__(self, history: History) -> None:
        self._cache = history.store.cache
        self._prefix = cache_keys.SECTIONS + path_bytes(history.location.key) + b"\0"
        self._known: dict[str, dict[bytes, dict[int, Seen]]] = {}
        self._seen: dict[tuple[str, bytes], dict[int, Seen]] = {}

    def _key(self, format: str, writer: bytes = b"") -> bytes:
        return self._prefix + format.encode() + b"\0" + writer

    def _known_of(self, format: str) -> dict[bytes, dict[int, Seen]]:
        """Those of all tools, since a report may name its own only after its sections."""
        if format not in self._known:
            self._known[format] = {
                writer: dict(zip(keys, map(Seen._make, rows), strict=True))
                for writer, (version, keys, rows) in self._cache.group(self._key(format)).items()
                if version == _READING
            }
        return self._known[format]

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
                known = self._known_of(layout.format)
                sections = Sections(pieces, layout, known, origin.tool, partial(interpret, tool=writer))
                audit = sections.audit()
        except DOUBTS as doubt:
            info("%s is decoded as a whole: %s", name, doubt)
            return None
        self._seen.setdefault((layout.format, sections.writer), {}).update(sections.seen)
        return audit

    def save(self) -> None:
        for (format, writer), seen in self._seen.items():
            if seen != self._known[format].get(writer):
                self._cache.set(self._key(format, writer), (_READING, list(seen), list(seen.values())))
