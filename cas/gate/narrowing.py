"""Running a tool that judges each file alone on the changed files, and taking the rest from an audit."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from stat import S_ISLNK, S_ISREG
from typing import NamedTuple

from cas.backfill.picking import reason_to_run_on_all
from cas.diff.fates.entries import entries_of
from cas.findings.audits import StoredAudit, audit_files, read_audit
from cas.findings.blobs import read_rows
from cas.findings.model import NO_FILE
from cas.findings.sections import Section
from cas.gate.baseline import origin_of
from cas.history.details import COMMAND
from cas.history.extra import UNCOMMITTED, recorded_paths
from cas.history.history import History
from cas.history.lineage import SCRATCH
from cas.history.record import Record, series_of
from cas.log import info
from cas.save.files import ProjectFiles
from cas.save.jobs import Job, command_digest
from cas.save.reports import Output
from cas.save.snapshot import Snapshot
from cas.store import trees
from cas.store.objects import Objects
from cas.store.trees import Entry
from cas.text import path_text, plural
from cas.tools.detect import section_in


class Narrowed(NamedTuple):
    """The `paths` that changed since an earlier audit, and that audit's findings by file."""

    paths: list[str]
    earlier: Mapping[str, Entry]
    format: str
    objects: Objects

    def complete(self, output: Output) -> bool:
        """Make the audit of `paths` a whole one. False if only a run on everything can tell what that is.

        A tool checks a file that it is handed even if it would never pick it. So findings are believed only
        in files that had some when the tool picked for itself.
        """
        audit, *others = output.audits
        doubted = [file for file, rows in audit.files.items() if rows and not (file and file in self.earlier)]
        if doubted or NO_FILE in self.earlier or others or audit.category or not audit.complete:
            info("%s runs on everything, to see whether it picks %s", audit.tool, ", ".join(doubted))
            return False
        changed = set(self.paths)
        for file, entry in self.earlier.items():
            if file not in changed:
                rows = partial(read_rows, self.objects, entry.hash)
                # A whole path is placed without a look at the disk.
                audit.files[os.path.join(output.folder, file)] = Section.stored(entry.hash, entry.size, rows)
        audit.format = audit.format if audit.format not in ("", "empty-list") else self.format
        return True


class Narrowing:
    """Finds what to run one tool's jobs on. `today` are the files of `snapshot`."""

    def __init__(
        self,
        history: History,
        snapshot: Snapshot,
        today: ProjectFiles,
        jobs: Sequence[Job],
        version: str | None,
    ) -> None:
        assert snapshot.scan
        assert jobs[0].tool
        self._history, self._today, self._jobs, self._version = history, today, jobs, version
        self._tool, self._scan, self._objects = jobs[0].tool, snapshot.scan, snapshot.batch

    def best_of(self, known: Iterable[Record]) -> Narrowed | None:
        """The fewest files, given checkpoints that may have the tool's audit. None means everything."""
        tool = self._tool
        if any(tool.reads(path_text(path)) for path in self._scan.survey.skipped):
            info("%s runs on everything, since checkpoints leave out some files that it may check", tool.name)
            return None
        options = [each for each in map(self._since, known) if each]
        if not options:
            return None
        stored, changed = min(options, key=lambda each: len(each[1]))
        earlier = dict(audit_files(self._objects, stored.tree))
        paths = [path for path in sorted(changed) if tool.reads(path) or path in earlier]
        info("%s runs on the %s that changed", tool.name, plural(len(paths), "file"))
        return Narrowed(paths, earlier, stored.format, self._objects)

    def _since(self, record: Record) -> tuple[StoredAudit, set[str]] | None:
        """A checkpoint's audit and the files that may have changed since, if a run can build on it."""
        tool, objects = self._tool, self._objects
        audit = record.audit(series_of(self._jobs[0].name, ""))
        if not (audit and audit.complete and audit.basis and objects.has(audit.basis)) or audit.partial:
            return None
        stored = read_audit(objects, audit.hash)
        is_same_run = (stored.version, COMMAND.read(stored.details)) == (
            self._version,
            command_digest(self._jobs),
        )
        unsettled = (
            _unsettled(origin_of(self._history, record, audit)) if self._version and is_same_run else None
        )
        if unsettled is None:
            return None
        changed = trees.changes(objects, audit.basis, self._scan.root)
        changes = {path_text(path): how for path, was, now in changed if (how := _how(was, now))}
        reason = reason_to_run_on_all(tool, changes)
        if not reason and not all(map(tool.reads, changes)):
            reason = self._reason_to_pick_others
        if reason:
            info("%s cannot build on %s, since %s", tool.name, record.id, reason)
            return None
        return stored, {*changes, *unsettled}

    @cached_property
    def _reason_to_pick_others(self) -> str | None:
        """Why the tool may check a file whose name has none of its usual endings."""
        tool = self._tool
        for path in self._today.paths if tool.picks_more else ():
            if (section := section_in(tool, path)) is not None:
                entries = entries_of(path, self._today.read(path), section)
                if any(re.match(tool.picks_more, " ".join(entry)) for entry in entries):
                    return f"{path} may have it check other kinds of files"
        for name, entry in trees.walk(self._objects, self._scan.root):
            if S_ISLNK(entry.mode) and tool.reads(path := path_text(name)):
                return f"{path} is a link, which may lead to a file of any name"
        return None


def _unsettled(origin: Record | None) -> Collection[str] | None:
    """The files that may have been edited after the tool read them, and before `origin` saved them.

    In a working tree those are all that were uncommitted. None if they are not known.
    """
    if origin and origin.tree == SCRATCH:
        return ()
    uncommitted = list(map(path_text, recorded_paths(origin, UNCOMMITTED)))
    git = origin and origin.git
    return uncommitted if git and git.commit and (uncommitted or not git.uncommitted) else None


def _how(was: Entry | None, now: Entry | None) -> str:
    """git's letter for a change, with T for any that concerns a link. Empty for a change of no account."""
    if any(entry and not S_ISREG(entry.mode) for entry in (was, now)):
        return "T"
    if was and now:
        return "M" if was.hash != now.hash or (was.mode ^ now.mode) & 0o100 else ""
    return "A" if now else "D"
