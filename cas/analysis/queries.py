"""Looking inside the store: checkpoints, their findings and their files."""

from __future__ import annotations

import stat
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cas.errors import InputError
from cas.findings.audits import audit_files, read_audit
from cas.findings.blobs import read_findings
from cas.findings.collector import PausedCollector
from cas.findings.model import Finding, by_position
from cas.history.filters import Filter, Paths, from_root
from cas.history.history import History
from cas.history.record import Record
from cas.store import trees
from cas.store.contents import read_pieces
from cas.store.store import AHEAD
from cas.text import path_bytes, path_text


class File(NamedTuple):
    """A saved file. `type` is `file` or `symlink`, and `mode` its permission bits."""

    path: str
    type: str
    mode: int
    size: int
    hash: str

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"mode": f"{self.mode:04o}"}


def findings(history: History, record: Record, chosen: Filter, *, suppressed: bool = False) -> list[Finding]:
    """A checkpoint's open findings, or its suppressed ones, sorted by file and position."""
    audits = [audit for audit in record.audits if chosen.chooses_tool(audit.tool)]
    store = history.store
    found: list[Finding] = []
    for audit in audits:
        with store.reading(), PausedCollector():
            every = sorted(audit_files(store, read_audit(store, audit.hash).tree))
            files = [(file, entry.hash) for file, entry in every if chosen.chooses_file(file)]
            for done, (file, hash) in enumerate(files):
                history.progress("Reading findings", done, len(files))
                if done % AHEAD == 0:
                    store.read_ahead(hash for _, hash in files[done : done + AHEAD])
                found += read_findings(store, hash, audit.tool, file, suppressed=suppressed)
    if chosen.rules or chosen.severities:
        found = list(filter(chosen.chooses, found))
    note_gaps(history, record, chosen.tools)
    return sorted(found, key=by_position) if len(audits) > 1 else found


def note_gaps(history: History, record: Record, tools: Sequence[str]) -> None:
    """Say where the checkpoint has no audit to answer by."""
    known = {audit.series[0] for audit in record.audits}
    if unknown := [tool for tool in tools if known.isdisjoint((tool.casefold(), ""))]:
        history.note(f"{record.id} has no audit by {', '.join(unknown)}")
    elif not known:
        history.note(f"{record.id} has no audit. Save one with `cas audit`")


def _root(record: Record) -> bytes:
    if record.root is None:
        raise InputError(f"{record.id} holds no files", "It was saved with --no-files, or imported")
    return record.root


def files(history: History, record: Record, paths: Sequence[str] = ()) -> list[File]:
    chosen = Paths(from_root(history, paths))
    with history.store.reading():
        entries = sorted(trees.walk(history.store, _root(record)))
    return [
        File(path, "symlink" if stat.S_ISLNK(mode) else "file", stat.S_IMODE(mode), size, hash.hex())
        for name, (mode, hash, size, _) in entries
        if (path := path_text(name)) in chosen
    ]


def contents(history: History, record: Record, path: str) -> Iterator[bytes]:
    """A saved file in pieces. `path` counts from where cas runs or, failing that, from the root."""
    lookup = trees.Lookup(history.store, _root(record))
    inside = history.location.inside(path)
    entry = lookup.get(path_bytes(inside)) or lookup.get(path_bytes(path))
    if entry is None or entry.mode == trees.FOLDER:
        reason = dict(record.files.skipped if record.files else ()).get(path_bytes(inside))
        problem = "is a folder in" if entry or not inside else "is not in"
        why = f" (left out: {reason})" if reason else ""
        raise InputError(f"{path} {problem} {record.id}{why}", f"See `cas ls {record.id}`")
    return read_pieces(history.store, entry.hash)
