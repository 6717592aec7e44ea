"""Running a command, or the project's auditors, in the working tree."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from cas.history.history import History
from cas.save.files import ProjectFiles, WorkingFiles
from cas.save.jobs import Job, MissingToolsError, by_name, choose_jobs, installed, jobs_in
from cas.save.reports import Reports
from cas.save.runs import Runs, Site
from cas.text import plural


class ToolInUse(NamedTuple):
    """An auditor in one folder of the project. Without a `command`, it is used but not installed."""

    name: str
    command: list[str] | None
    version: str | None
    source: str | None  # the file that shows that the project uses it
    folder: str
    install: str | None

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def tools_in_use(history: History) -> list[ToolInUse]:
    files = WorkingFiles(history)
    jobs = jobs_in(files, history.location.root)
    with Runs(history, Site(history, files)) as runs:
        runs.ask_versions(jobs)
        return [
            ToolInUse(
                job.name,
                _whole_command(job, history.location.root),
                runs.version([job]),
                job.source,
                job.folder or ".",
                job.install or (job.tool and job.tool.install) or None,
            )
            for job in jobs
        ]


def _whole_command(job: Job, root: str) -> list[str] | None:
    """`{files}` stands for the project's files, for a tool that has to be handed them."""
    if not job.is_installed(root):
        return None
    ending: Sequence[str] = ()
    if job.use and not job.use.has_targets:
        ending = ("{files}",) if job.use.tool.everything is None else job.use.tool.everything
    return [str(job.program), *job.auditor.command[1:], *ending]


def run_auditors(
    history: History,
    command: Sequence[str],
    options: Reports,
    *,
    allow_incomplete: bool,
    tools: Sequence[str] = (),
) -> Reports:
    """`options`, given the output of `command` or, without one, that of the project's auditors.

    A tool that is not installed is a MissingToolsError, whose `result` has the others' output.
    """
    for path in options.scope:
        history.location.inside(path)  # refuse it before a long run
    files = WorkingFiles(history)
    jobs, missing = installed(choose_jobs(files, history.location, command, tools))
    runs = Runs(history, Site(history, files), format=options.format, allow_incomplete=allow_incomplete)
    with noting_edits(history, files, jobs), runs:
        started = [runs.start(each) for each in by_name(jobs).values()]
        reports = options._replace(given=list(map(runs.finish, started)))
    if missing:
        raise MissingToolsError(missing, reports)
    return reports


@contextmanager
def noting_edits(history: History, files: ProjectFiles | None, jobs: Sequence[Job]) -> Iterator[None]:
    """Say so if files change meanwhile. Only a user's own command can do that: a composed one never edits."""
    own = [job.name for job in jobs if job.use is None]
    paths = files.paths if own and files else []
    before = _stamps(history.location.root, paths)
    try:
        yield
    finally:
        after = _stamps(history.location.root, paths)
        if edited := [path for path, was, now in zip(paths, before, after, strict=True) if was != now]:
            others = f" and {plural(len(edited) - 1, 'other file')}" if edited[1:] else ""
            history.note(
                f"{edited[0]}{others} changed while {', '.join(own)} ran. If the command fixes what it finds,"
                " these are the findings that were left: turn its fixing off"
            )


def _stamps(root: str, paths: Sequence[str]) -> list[tuple[int, int] | None]:
    def stamp(path: str) -> tuple[int, int] | None:
        try:
            status = os.lstat(os.path.join(root, path))
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    return list(map(stamp, paths))
