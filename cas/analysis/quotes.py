"""The line of source that each finding stands on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby

from cas.diff.sources import MAX_SOURCE, Sources, has_own_lines
from cas.findings.audits import read_audit, tree_path
from cas.findings.lines import Source
from cas.findings.model import NO_FILE, Finding
from cas.history.history import History
from cas.history.record import Record
from cas.store import trees
from cas.text import path_bytes
from cas.worktree.commits import Blobs
from cas.worktree.patterns import Patterns

_LONGEST = 160


def quotes(history: History, record: Record, findings: Iterable[Finding]) -> Iterator[str]:
    """A line for each of a checkpoint's findings, which come sorted by file. It is empty where none is known.

    The text is the one that the tool saw: from the store or, for a clean checkpoint without files, from git.
    Files that the settings call secrets are never quoted.
    """
    store, secrets = history.store, Patterns(history.settings.secrets)
    audits = [(each.tool, trees.Lookup(store, read_audit(store, each.hash).tree)) for each in record.audits]
    is_commit = not record.files and record.git and record.git.clean and history.location.git_dir
    commit = record.git.commit if record.git and is_commit else None
    audited_here = {audit.tool for audit in record.audits if audit.fresh or audit.current}

    def read(tool: str, file: str) -> bytes | None:
        if not has_own_lines(file) or secrets.matches(path_bytes(file)):
            return None
        for entry in (found.get(tree_path(file)) for name, found in audits if name == tool):
            if entry and entry.source and store.has(entry.source):
                return Sources(store).read(entry.source)
        return blobs.file(commit, file, MAX_SOURCE) if commit and tool in audited_here else None

    with closing(Blobs(history.git)) as blobs:
        for file, in_file in groupby(findings, lambda finding: finding.file or NO_FILE):
            sources: dict[str, Sequence[bytes]] = {}
            for finding in in_file:
                if finding.tool not in sources:
                    sources[finding.tool] = Source(read(finding.tool, file) or b"").raw
                yield _quote(sources[finding.tool], finding)


def _quote(lines: Sequence[bytes], finding: Finding) -> str:
    """Of a long line, the part around the finding."""
    line, column, _, _ = finding.range or (None,) * 4
    if not line or line > len(lines):
        return ""
    text = lines[line - 1]
    start = max((column or 0) - _LONGEST // 2, 0) if len(text) > _LONGEST else 0
    part = text[start : start + _LONGEST].decode(errors="replace").strip().removeprefix("\ufeff")
    return "\u2026" * bool(start) + part + "\u2026" * (start + _LONGEST < len(text))
