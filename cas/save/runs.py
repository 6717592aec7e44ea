"""Running jobs side by side, in the working tree or in a copy of it."""

from __future__ import annotations

import os
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from functools import cached_property
from threading import Event
from typing import Any, NamedTuple, Self

from cas.errors import InputError
from cas.findings.model import Audit
from cas.history.details import COMMAND
from cas.history.history import History
from cas.history.record import Series, series_of
from cas.readers.paths import relocate
from cas.save.files import ProjectFiles, WorkingFiles
from cas.save.jobs import Job, command_digest
from cas.save.reports import Output
from cas.text import path_text
from cas.tools import process
from cas.tools.distributions import installed_version
from cas.tools.runner import run_auditor
from cas.worktree.git import child_environment
from cas.worktree.listing import start_listing
from cas.worktree.location import is_under

# Bytes of paths in one run. cmd.exe, which starts `npx.cmd`, takes 8,191 characters in all.
_ROOM = 6000 if os.name == "nt" else 100_000
_TICK = 0.05
_VERSION = re.compile(rb"(?<!\d)\d+(?:\.\d+)+[\w.+-]*")


def shares(paths: Iterable[str]) -> Iterator[list[str]]:
    """Paths as a command's arguments, in lists that each fit on one command line."""
    share: list[str] = []
    size = 0
    for path in paths:
        if share and size + len(os.fsencode(path)) > _ROOM:
            yield share
            share, size = [], 0
        # Such a name would be read as an option, or as a file of arguments.
        share.append("./" + path if path.startswith(("-", "@", "+")) else path)
        size += len(os.fsencode(path)) + 9  # a separator, and a pointer
    if share:
        yield share


class Site:
    """Where tools run. This one is the working tree, and a scratch folder has its own kind."""

    is_working_tree = True

    def __init__(self, history: History, files: ProjectFiles) -> None:
        self.root = history.location.root
        self.files = files
        self._history = history
        self.environment = child_environment()

    def command(self, job: Job) -> list[str]:
        return [job.program or job.auditor.command[0], *job.auditor.command[1:]]

    def has_sources(self, job: Job) -> bool:
        return True

    def place(self, audit: Audit, cwd: str) -> None:
        """Make the paths of an audit that was made in `cwd` start at the root."""
        audit.warnings += relocate(audit, self.root, cwd)

    @cached_property
    def ignored(self) -> list[str]:
        """The files and folders of the working tree that git ignores, or should: installed packages."""
        location = self._history.location
        with closing(start_listing(location.root, bool(location.git_dir), index=False)) as listing:
            listing.wait()
            installed = WorkingFiles(self._history).environments if listing.untracked else []
            ignored = (path_text(path) for path in listing.ignored)
            return sorted(
                [
                    *installed,
                    *(path for path in ignored if not any(is_under(path, each) for each in installed)),
                ]
            )


class Running(NamedTuple):
    """One tool's jobs, under way."""

    jobs: Sequence[Job]
    runs: Sequence[Future[list[Audit]]]


class Runs:
    """Leaving its `with` block ends whatever still runs. `deadline` is a time by `time.monotonic`.

    `started` has the processes of the jobs that are running on everything already.
    """

    def __init__(
        self,
        history: History,
        site: Site,
        *,
        format: str | None = None,
        allow_incomplete: bool = False,
        deadline: float | None = None,
        started: Mapping[Job, process.Started] | None = None,
    ) -> None:
        self.site = site
        self._started = dict(started or {})
        self._history = history
        self._format, self._allow_incomplete, self._deadline = format, allow_incomplete, deadline
        self._pool = ThreadPoolExecutor(max(os.cpu_count() or 1, 8))
        self._cancelled = Event()
        self._versions: dict[tuple[str, ...], Future[str | None]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._cancelled.set()
        self._pool.shutdown(cancel_futures=True)

    def start(self, jobs: Sequence[Job], paths: Sequence[str] | None = None) -> Running:
        """Start one tool's jobs: on everything, or on these files."""
        runs = [self._pool.submit(self._run, job, paths) for job in jobs]
        self.ask_versions(jobs)
        return Running(jobs, runs)

    def ask_versions(self, jobs: Sequence[Job]) -> list[Future[str | None]]:
        for job in jobs:
            if job.launch and job.launch not in self._versions:
                self._versions[job.launch] = self._pool.submit(self._version, job)
        return [self._versions[job.launch] for job in jobs if job.launch]

    def version(self, jobs: Sequence[Job]) -> str | None:
        """One tool's version. A monorepo's packages may each have their own."""
        asked = self.ask_versions(jobs)
        self._wait(jobs, asked)
        return ", ".join(sorted({version for each in asked if (version := each.result())})) or None

    def finish(self, running: Running) -> Output:
        """One audit for each series, with the version and the digest of the command."""
        jobs, runs = running
        self._wait(jobs, runs)
        audits = added_up([audit for run in runs for audit in run.result()])
        version = self.version(jobs)
        for audit in audits:
            audit.version = version or audit.version
            audit.details.update(COMMAND.holding(command_digest(jobs)))
        is_placed = bool(jobs[0].use) or not self.site.is_working_tree
        return Output(audits, os.path.join(self.site.root, "" if is_placed else jobs[0].folder))

    def set_up(self, jobs: Sequence[Job]) -> None:
        """Run the `setup` commands of these jobs at the root, each once."""
        for setup, job in {job.auditor.setup: job for job in jobs if job.auditor.setup}.items():
            started = self._pool.submit(
                process.run, setup, self.site.root, self._variables(job), job.auditor.timeout, self._cancelled
            )
            self._wait([job], [started])
            if (done := started.result()).returncode:
                words = " | ".join(os.fsdecode(done.stderr.strip() or done.stdout.strip()).splitlines()[-4:])
                raise InputError(f"The setup of {job.name} exited with status {done.returncode}: {words}")

    def _wait(self, jobs: Sequence[Job], futures: Sequence[Future[Any]]) -> None:
        while running := wait(futures, _TICK).not_done:
            if self._deadline is not None and time.monotonic() > self._deadline:
                raise InputError(f"{jobs[0].name} did not finish in the time allowed, and was stopped")
            self._history.progress(f"Running {jobs[0].name}", len(futures) - len(running), len(futures))

    def _variables(self, job: Job) -> dict[str, str]:
        variables = job.variables(self.site.root, self.site.environment)
        if not self.site.is_working_tree:
            variables["PWD"] = os.path.normpath(os.path.join(self.site.root, job.folder))
        return variables

    def _version(self, job: Job) -> str | None:
        assert job.tool
        assert job.launch
        root = self._history.location.root
        distribution = job.tool.distribution if len(job.launch) == 1 else ""  # `python -m` looks here first
        if distribution and (known := installed_version(distribution, job.launch[0], self.site.environment)):
            return known
        with suppress(InputError):  # the run itself says what is wrong with the program
            command = [*job.launch, *job.tool.version]
            cwd = os.path.join(root, job.folder)
            done = process.run(command, cwd, self._variables(job), job.auditor.timeout, self._cancelled)
            if not done.returncode and (found := _VERSION.search(done.stdout or done.stderr)):
                return found[0].decode().rstrip(".")
        return None

    def _endings(self, job: Job, paths: Sequence[str] | None) -> list[list[str]]:
        """What follows the command, for each time that it has to run."""
        if job.use is None or (paths is None and job.whole_run is not None):
            return [list(job.whole_run or ())]
        tool = job.use.tool
        if paths is None:
            paths = list(filter(tool.reads, self.site.files.paths))
        inside = (
            path[len(job.folder) :].lstrip("/")
            for path in paths
            if is_under(path, job.folder) and os.path.isfile(os.path.join(self.site.root, path))
        )
        return [[*tool.with_files, *share] for share in shares(inside)]

    def _run(self, job: Job, paths: Sequence[str] | None) -> list[Audit]:
        auditor, cwd = job.auditor, os.path.normpath(os.path.join(self.site.root, job.folder))
        audits = [
            audit
            for ending in (self._endings(job, paths) if self.site.has_sources(job) else ())
            for audit in run_auditor(
                [*self.site.command(job), *ending],
                cwd,
                tool=auditor.name or None,
                format=(None if job.use else self._format) or auditor.format,
                ok_statuses=auditor.ok_statuses,
                env=self._variables(job),
                allow_incomplete=self._allow_incomplete,
                cancelled=self._cancelled,
                timeout=auditor.timeout,
                pattern=auditor.pattern,
                folder=job.folder,
                started=self._started.pop(job, None) if paths is None else None,
            )
        ]
        for audit in audits if job.use or not self.site.is_working_tree else ():
            self.site.place(audit, cwd)
            if job.use and job.use.tool.alone:
                self._leave_out_ignored(audit)
        return audits or [Audit(job.name)]

    def _leave_out_ignored(self, audit: Audit) -> None:
        """Some tools walk into a virtual environment or a build folder, which is no part of any change."""
        for path in audit.files.keys() - {"", *self.site.files.paths}:
            if any(is_under(path, ignored) for ignored in self.site.ignored):
                del audit.files[path]


def added_up(audits: Sequence[Audit]) -> list[Audit]:
    """One audit a series. Runs in two folders may both look at a file: what both found counts once."""
    merged: dict[Series, Audit] = {}
    for audit in audits:
        first = merged.setdefault(series_of(audit.tool, audit.category), audit)
        if first is audit:
            continue
        for file, rows in audit.files.items():
            known = first.files.setdefault(file, [])
            known += (Counter(rows) - Counter(known)).elements()
        first.complete &= audit.complete
        first.problem = first.problem or audit.problem
        first.format = first.format if first.format not in ("", "empty-list") else audit.format
        first.warnings += audit.warnings
    return list(merged.values())
