"""All that stands in a tree, new or old: its open findings, its silencers and their sources."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from cas.diff.comparison import Silencer
from cas.diff.silencers import silencers_in
from cas.diff.sources import ReadPath, has_own_lines
from cas.findings.audits import audit_files, read_audit
from cas.findings.blobs import read_rows
from cas.findings.lines import Source, source_of
from cas.findings.model import RULE, Finding, Row, finding_of
from cas.history.record import AuditRecord, Record
from cas.store.objects import Objects


class Standing:
    """The audits of `record`, and the files that `read` gives. Each is read when it is first needed.

    `paths` lists the files in which to look for a silencer that has moved.
    """

    def __init__(
        self, objects: Objects, record: Record, read: ReadPath, paths: Callable[[], Iterable[str]] = tuple
    ) -> None:
        self.audits = record.audits
        self.read = read
        self._objects = objects
        self._paths = paths
        self._rows = cache(self._read_rows)
        self.by_file = cache(self._by_file)
        self.source = cache(self._source)
        self._unparsed = cache(lambda tool: {error.file for error in self.parse_errors(self.audits_by(tool))})

    def _read_rows(self, audit: AuditRecord) -> dict[str, list[Row]]:
        files = audit_files(self._objects, read_audit(self._objects, audit.hash).tree)
        return {file: read_rows(self._objects, entry.hash) for file, entry in files}

    def audits_by(self, tool: str) -> list[AuditRecord]:
        return [audit for audit in self.audits if audit.tool.casefold() == tool.casefold()]

    def rows(
        self, audits: Iterable[AuditRecord], *, suppressed: bool = False
    ) -> Iterator[tuple[str, str, Row]]:
        """Each open finding of these audits, or each suppressed one, as its tool, its file and its row."""
        for audit in audits:
            for file, rows in self._rows(audit).items():
                yield from ((audit.tool, file, row) for row in rows if row[RULE].suppressed == suppressed)

    def _by_file(self, tool: str, rule: str) -> dict[str | None, list[Finding]]:
        """One rule's open findings. A parse error is none of them, because it hides a whole file."""
        found: dict[str | None, list[Finding]] = {}
        for name, file, row in self.rows(self.audits_by(tool)):
            if row[RULE].id == rule and not row[RULE].fatal:
                found.setdefault(file or None, []).append(finding_of(name, file, row))
        return found

    def parse_errors(self, audits: Iterable[AuditRecord]) -> list[Finding]:
        return [finding_of(tool, file, row) for tool, file, row in self.rows(audits) if row[RULE].fatal]

    def has_seen(self, tool: str | None, file: str | None) -> bool:
        """Whether a tool has just audited the whole project and parsed this file. Silencers need none."""
        audits = self.audits_by(tool or "")
        is_whole = bool(audits) and all(each.fresh and each.complete and not each.partial for each in audits)
        return not tool or (is_whole and file not in self._unparsed(tool))

    def _source(self, file: str | None) -> Source | None:
        data = self.read(file) if file and has_own_lines(file) else None
        return None if data is None else source_of(data)

    def silencers(self, file: str | None) -> list[Silencer]:
        data = self.read(file) if file and has_own_lines(file) else None
        return silencers_in(file, data) if file and data else []

    def files_holding(self, text: str) -> list[str]:
        return [path for path in self._paths() if text.encode() in (self.read(path) or b"")]
