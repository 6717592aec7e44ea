"""Making a baseline on demand, by auditing earlier files in the scratch folder."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from cas.backfill.baselines import LENT, SUBJECT, Subject
from cas.backfill.packages import note_other_packages, uses_packages
from cas.backfill.scratch import Scratch, scratch_folder
from cas.diff.sources import Sources
from cas.errors import InputError
from cas.findings.model import Audit
from cas.history import times
from cas.history.details import COMMAND
from cas.history.extra import path_lists
from cas.history.history import History
from cas.history.lineage import SCRATCH
from cas.history.record import Carried, FilesRecord, GitRecord, Record
from cas.history.totals import summarize
from cas.log import Phase
from cas.save.auditing import Auditing, encode_audit
from cas.save.create import put_record
from cas.save.files import CommitFiles
from cas.save.jobs import Job, by_name, command_digest
from cas.save.runs import Runs, added_up
from cas.save.snapshot import selection_of
from cas.store.batch import Batch
from cas.store.objects import CHECKPOINT, CONTEXT, hash_of
from cas.text import path_bytes
from cas.worktree.log import read_commits


class Made(NamedTuple):
    record: Record | None  # None if every tool failed
    failures: dict[str, InputError]  # by the name of the tool's series


def make_baseline(
    history: History,
    subject: Subject,
    jobs: Sequence[Job],
    versions: Mapping[str, str | None],
    *,
    format: str | None = None,
    deadline: float | None = None,
) -> Made:
    """Audit the subject and save the result. `versions` are those of today's programs, by tool."""
    with Phase("Making the baseline"), scratch_folder(history, jobs) as scratch:
        batch = scratch.batch()
        if subject.record:
            scratch.fill(subject.record.root)
            scratch.lay_over(_left_out(history, subject))
        else:
            scratch.check_out(str(subject.commit), subject.without)
            scratch.replace_pointers()
        # The files are read first, since what is laid over them or the tools may change them.
        is_untouched = not subject.overlay and all(job.use and not job.auditor.setup for job in jobs)
        files = None if is_untouched else _files(scratch, batch, subject)
        if uses_packages(jobs):
            note_other_packages(history, scratch.files, "the base")
        audits: list[Audit] = []
        failures: dict[str, InputError] = {}
        with Runs(history, scratch, format=format, deadline=deadline) as runs:
            for overlay, own in subject.stages(jobs):
                scratch.lay_over(overlay)
                started = _Started(runs, own)
                files = files or _files(scratch, batch, subject)
                audits += started.finish()
                failures |= started.failures
    if subject.own_folders:
        audits = _of_both_stages(audits, jobs, failures)
    lent = {path_bytes(file) for audit in audits for file in audit.files if scratch.is_lent(file)}
    if not audits or not files:
        return Made(None, failures)
    for audit in audits:
        audit.version = versions.get(audit.tool.casefold()) or audit.version
        for path in subject.overlay:  # what a tool finds in today's files is not the base's
            audit.files.pop(path, None)
    return Made(_save(history, batch, subject, files, audits, lent), failures)


def _of_both_stages(audits: list[Audit], jobs: Sequence[Job], failed: Container[str]) -> list[Audit]:
    """One audit for each tool that failed in neither, as if all its jobs had run together."""
    whole = [audit for audit in added_up(audits) if audit.tool.casefold() not in failed]
    for audit in whole:
        audit.details.update(COMMAND.holding(command_digest(by_name(jobs)[audit.tool.casefold()])))
    return whole


def _left_out(history: History, subject: Subject) -> dict[str, bytes | None]:
    """The files that the settings keep out of checkpoints, as their commit has them. Tools see them too."""
    if not history.settings.exclude or not subject.commit or not history.commit_of(subject.commit):
        return {}
    files, selection = CommitFiles(history, subject.commit), selection_of(history)
    return {path: files.read(path) for path in files.paths if selection.is_excluded(path_bytes(path))}


class _Started:
    """Every tool's run in the scratch folder. One that fails does not stop the others."""

    def __init__(self, runs: Runs, jobs: Sequence[Job]) -> None:
        self._runs = runs
        self.failures: dict[str, InputError] = {}
        for setup in dict.fromkeys(job.auditor.setup for job in jobs if job.auditor.setup):
            needing = [job for job in jobs if job.auditor.setup == setup]
            try:
                runs.set_up(needing)
            except InputError as error:
                self.failures |= dict.fromkeys(by_name(needing), error)
        self._running = {
            name: runs.start(own) for name, own in by_name(jobs).items() if name not in self.failures
        }

    def finish(self) -> list[Audit]:
        audits = []
        for name, running in self._running.items():
            try:
                found = self._runs.finish(running).audits
                if broken := next((audit for audit in found if not audit.complete), None):
                    raise InputError(broken.problem or f"The {broken.tool} audit is incomplete")
                audits += found
            except InputError as error:
                self.failures[name] = error
        return audits


def _files(scratch: Scratch, batch: Batch, subject: Subject) -> FilesRecord:
    if subject.record and subject.record.files:
        return subject.record.files
    scan = scratch.scan(batch, None)
    return FilesRecord(scan.root, scan.count, scan.size)


def _save(
    history: History,
    batch: Batch,
    subject: Subject,
    files: FilesRecord,
    audits: list[Audit],
    lent: set[bytes],
) -> Record:
    auditing = Auditing(batch, Sources(batch), None, files.root, (), same_commit=False)
    records = auditing.audits([encode_audit(batch, audit, files.root) for audit in audits], ())
    git, time = None, times.now()
    if subject.commit:
        commit = read_commits(history.git, [subject.commit]).get(subject.commit)
        is_commits_own = subject.is_own and not (subject.record or subject.overlay or subject.without or lent)
        git = GitRecord(None, subject.commit, commit and commit.parent, 0, clean=is_commits_own)
        # What someone saved at that commit must be the newer of the two, and so stand for the commit.
        if commit and is_commits_own:
            time = min(commit.time, time)
    record = Record(
        hash=b"",
        time=time,
        revision=1,
        previous=None,
        tree=SCRATCH,
        type="auto",
        trigger="check",
        context=batch.put(CONTEXT, Carried().encode()),
        message=f"The baseline of {subject.record.id if subject.record else str(subject.commit)[:7]}",
        git=git,
        files=files,
        audits=records,
        summary=summarize(batch, records),
        extra=(*SUBJECT.holding(subject.digest(history.location.root)), *path_lists({LENT: lent})),
    )
    record = put_record(batch, never_removed(history, record), None)
    with Phase("Saving the baseline"), batch.commit() as roots:
        history.reload()
        roots.append(record.hash)
        history.catalog.add([record])
    return record


def never_removed(history: History, record: Record) -> Record:
    """A removed id stays removed, so the same record, made again, takes a later revision."""
    while hash_of(CHECKPOINT, record.encode()) in history.catalog.removed:
        record = record._replace(revision=record.revision + 1)
    return record
