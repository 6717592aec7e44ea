"""A checkpoint's audits: fresh ones filled in from their predecessors, and the others carried over."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import itemgetter
from stat import S_ISREG
from typing import NamedTuple

from cas.diff.sources import Sources, has_own_lines
from cas.errors import DamageError, InputError
from cas.findings.audits import FileFindings, encode_reported, read_audit, tree_path, write_audit
from cas.findings.model import MESSAGE, Audit
from cas.history.record import AuditRecord, Record, series_of
from cas.store import trees
from cas.store.batch import Batch
from cas.store.objects import MAX_OBJECT_SIZE, Objects
from cas.text import path_bytes, path_text, size_text
from cas.worktree.location import is_under

ANY_TOOL = series_of("", "")  # a clean report that named no tool
_message = itemgetter(MESSAGE)


class Encoded(NamedTuple):
    """A fresh audit with the work done that does not depend on the checkpoint before it."""

    audit: Audit
    files: dict[str, FileFindings]


def encode_audit(batch: Batch, audit: Audit, root: bytes | None) -> Encoded:
    lookup = trees.Lookup(batch, root)

    def source(file: str) -> bytes | None:
        entry = lookup.get(path_bytes(file)) if has_own_lines(file) else None
        return entry.hash if entry and S_ISREG(entry.mode) else None

    with batch.store.reading():
        sources = {file: source(file) for file in audit.files} if root else {}
    # The messages alone show nearly every excess, before the work of encoding them.
    decoded = {file: rows for file, rows in audit.files.items() if isinstance(rows, list)}
    _check_sizes(audit, {file: sum(map(len, map(_message, rows))) for file, rows in decoded.items()})
    files = {file: encode_reported(rows, sources.get(file)) for file, rows in audit.files.items() if rows}
    _check_sizes(audit, {file: len(findings.data) for file, findings in files.items() if findings.data})
    return Encoded(audit, files)


def _check_sizes(audit: Audit, sizes: Mapping[str, int]) -> None:
    if over := {file or "no file": size for file, size in sizes.items() if size > MAX_OBJECT_SIZE}:
        each = " each" * (len(over) > 1)
        raise InputError(
            f"The findings of {audit.tool or 'the report'} in {', '.join(over)} take at least"
            f" {size_text(min(over.values()))}{each}, over the limit of {size_text(MAX_OBJECT_SIZE)}",
            f"Have the tool leave {'those files' if each else 'that file'} out",
        )


class Auditing:
    """Builds the audits of a checkpoint whose files are `root`, on those of `previous`.

    With `trusting` off, a fresh audit is stored whole and leans on no object that is already there.
    """

    def __init__(
        self,
        batch: Batch,
        sources: Sources,
        previous: Record | None,
        root: bytes | None,
        untracked: Collection[bytes],
        *,
        same_commit: bool,
        trusting: bool = True,
        folder: str | None = None,
    ) -> None:
        self._batch = batch
        self._sources = sources
        self._previous = previous
        self._before = {audit.series: audit for audit in previous.audits} if previous else {}
        self._root = root
        self._untracked = untracked
        self._same_commit = same_commit  # both checkpoints are that commit, with no tracked file changed
        self._trusting = trusting
        self._folder = folder  # the working tree, if the fresh audits are of it

    def audits(
        self, fresh: Sequence[Encoded], scope: Sequence[str], dropped: Sequence[str] = ()
    ) -> tuple[AuditRecord, ...]:
        for tool in dropped:
            if not any(series[0] == tool.casefold() for series in self._before):
                known = ", ".join(sorted({audit.tool for audit in self._before.values()} - {""})) or "none"
                raise InputError(f"There is no audit by {tool} to drop", f"The tools here are: {known}")
        unwanted = {tool.casefold() for tool in dropped}
        audits = {record.series: record for record in (self._fresh(each, scope) for each in fresh)}
        if audits.keys() - self._before.keys():
            unwanted.add("")  # the tool that a nameless clean report stood for has come
        for series, old in self._before.items():
            if series not in audits and series[0] not in unwanted:
                audits[series] = old._replace(fresh=False, current=self._describes(old, ()))
        return tuple(audits[series] for series in sorted(audits))

    def _describes(self, old: AuditRecord, scope: Sequence[str]) -> bool:
        """Whether an earlier audit still holds outside `scope`. A stray untracked file does no harm."""
        if old.basis is None or self._root is None:
            return old.current and self._same_commit
        try:
            changed = trees.changes(self._batch, old.basis, self._root)
        except DamageError:  # the reference is weak
            return False
        return all(
            path in self._untracked or any(is_under(path_text(path), part) for part in scope)
            for path, was, now in changed
            if not was or not now or was.hash != now.hash
        )

    def _fresh(self, encoded: Encoded, scope: Sequence[str]) -> AuditRecord:
        audit, files = encoded.audit, dict(encoded.files)
        old = self._before.get(series_of(audit.tool, audit.category)) or self._before.get(ANY_TOOL)
        scoped = bool(scope) and "" not in scope
        if old and (scoped or not audit.complete or any(found.unparsed for found in files.values())):
            from cas.save.departures import Earlier
            from cas.save.gaps import Gaps

            previous = self._previous
            assert previous
            origin = Earlier(self._sources.seen_by(old, previous.root), previous.git and previous.git.commit)
            tree = read_audit(self._batch, old.hash).tree
            gaps = Gaps(self._sources, tree, self._root, files, self._folder, origin)
            gaps.fill(complete=audit.complete, scope=scope if scoped else ())
        hash, summary = write_audit(self._batch, audit, files, old.hash if old and self._trusting else None)
        whole = audit.complete and not scoped
        current = whole or (audit.complete and old is not None and self._describes(old, scope))
        return AuditRecord(
            hash,
            (old and old.tool) or audit.tool,
            audit.category,
            complete=audit.complete,
            fresh=True,
            current=current,
            partial=not whole and (old is None or old.partial),
            basis=self._root if current else None,
            summary=summary,
        )


def any_finding_in(objects: Objects, audits: Iterable[AuditRecord], paths: Collection[bytes]) -> bool:
    """Whether an audit has an open finding in one of these files, or below one that ends in `/`."""
    for audit in audits if paths else ():
        lookup = trees.Lookup(objects, read_audit(objects, audit.hash).tree)
        entries = (lookup.get(tree_path(path_text(path)).removesuffix(b"/")) for path in paths)
        if any(entry and entry.size for entry in entries):
            return True
    return False
