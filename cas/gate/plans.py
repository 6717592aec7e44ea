"""How a base is audited: with today's program, and its own command and settings where it has them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cas.backfill.baselines import Subject
from cas.backfill.picking import may_hold_settings
from cas.errors import InputError
from cas.gate.base import Base
from cas.gate.bases import Bases
from cas.gate.request import Request
from cas.log import info
from cas.save.files import ProjectFiles
from cas.save.jobs import Job, by_name, jobs_in
from cas.save.runs import Runs
from cas.tools.detect import detect, steers
from cas.worktree.location import is_under


class Plan(NamedTuple):
    """How one tool would audit its base. There is no `subject` if the base's files are not known."""

    name: str  # of its series
    base: Base
    subject: Subject | None
    jobs: Sequence[Job]
    version: str | None
    today: ProjectFiles


class Planner:
    """`runs` are today's."""

    def __init__(self, root: str, request: Request, bases: Bases, runs: Runs) -> None:
        self._root, self._request, self._bases, self._runs = root, request, bases, runs
        self._jobs: dict[ProjectFiles, dict[str, list[Job]]] = {}

    def jobs_of(self, files: ProjectFiles) -> dict[str, list[Job]]:
        """The auditors that the base asks for. Settings that cannot be read ask for none."""
        if files not in self._jobs:
            try:
                self._jobs[files] = by_name(jobs_in(files, self._root))
            except InputError as error:
                info("The base's settings cannot be read: %s", error.message)
                self._jobs[files] = {}
        return self._jobs[files]

    def plan(self, name: str, today: Sequence[Job], *, adopting: bool = False) -> Plan:
        base, version = self._bases.base_of(name), self._runs.version(today)
        subject, files = self._bases.subject_of(base, name), self._bases.files_of(base, name)
        if subject is None or files is None:
            return Plan(name, base, None, today, version, self._runs.site.files)
        if self._request.command:
            own = list(today) if self._was_used(today[0], files) else []
        else:
            own = [_with_todays_options(job, today[0]) for job in self.jobs_of(files).get(name, ())]
        own = [] if adopting else own
        # A tool may be new to the project, or to one package of it.
        added = [job for job in today if not any(each.folder == job.folder for each in own)]
        overlay = self._overlay(added, files) | self._named_files(own if self._request.command else [], files)
        subject = subject._replace(
            overlay=overlay,
            is_own=not (added or self._request.command),
            own_folders=frozenset(job.folder for job in own if added),
        )
        return Plan(name, base, subject, [*own, *added], version, self._runs.site.files)

    def _was_used(self, job: Job, files: ProjectFiles) -> bool:
        """False if today's files have the settings of a command's tool, and the base's do not."""
        base, today = (
            any(use.tool is job.tool for use in detect(each.paths, each.read))
            for each in (files, self._runs.site.files)
        )
        return base or not today

    def _overlay(self, jobs: Sequence[Job], files: ProjectFiles) -> dict[str, bytes | None]:
        """Today's settings of these jobs, where the base has others."""
        today = self._runs.site.files
        named = {path for job in jobs for path in paths_named_by(job)}
        paths = (
            path
            for path in ({*today.paths, *files.paths} if jobs else ())
            for job in jobs
            if is_under(path, job.folder)
            and (steers(job.tool, path) if job.tool else "/" not in path and may_hold_settings(path))
        )
        wanted = {*paths, *filter(may_hold_settings, named)}
        overlay = {path: data for path in wanted if (data := today.read(path)) != files.read(path)}
        return overlay | self._named_files(jobs, files)

    def _named_files(self, jobs: Sequence[Job], files: ProjectFiles) -> dict[str, bytes | None]:
        """The files that commands name and the base lacks, such as a new script."""
        today = self._runs.site.files
        named = {path for job in jobs for path in paths_named_by(job)}.intersection(today.paths)
        return {path: today.read(path) for path in named.difference(files.paths)}

    def plan_dropped(self, name: str, beside: str) -> Plan:
        """For a tool that only the base of the tool `beside` uses."""
        base = self._bases.base_of(beside)
        files = self._bases.files_of(base, beside)
        assert files
        jobs = self.jobs_of(files)[name]
        version = self._runs.version([job._replace(folder="") for job in jobs])
        return Plan(name, base, self._bases.subject_of(base, beside), jobs, version, self._runs.site.files)


def paths_named_by(job: Job) -> Iterator[str]:
    for word in job.auditor.command:
        path = os.path.normpath(os.path.join(job.folder, word.rpartition("=")[2])).replace(os.sep, "/")
        if not os.path.isabs(path) and not path.startswith(".."):
            yield path


def _with_todays_options(job: Job, today: Job) -> Job:
    """A job of the base, with what today's entry says of auditing a base."""
    ours, theirs = today.auditor, job.auditor
    baseline = theirs.baseline if ours.baseline is None else ours.baseline
    return job._replace(
        auditor=theirs._replace(baseline=baseline, setup=ours.setup or theirs.setup, timeout=ours.timeout)
    )
