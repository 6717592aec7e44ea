"""The gate: the working tree and its audits against a baseline. The working tree is not saved.

The tools are started first, and the rest of the gate is imported while they work.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from cas.errors import InputError
from cas.gate.request import Request
from cas.history.history import History
from cas.history.record import Record
from cas.save.files import StagedFiles, WorkingFiles
from cas.save.head_start import take_started
from cas.save.jobs import (
    Job,
    MissingToolsError,
    by_name,
    choose_jobs,
    installed,
    judges_files_alone,
    only_name,
)
from cas.save.reports import Reports
from cas.worktree.recall import looking_ahead

if TYPE_CHECKING:
    from cas.backfill.scratch import Scratch
    from cas.gate.sides import Checked
    from cas.gate.verdict import Verdict
    from cas.save.snapshot import Snapshot


def check(history: History, reports: Reports, request: Request) -> Verdict:
    """With no report in `reports`, the command or the project's auditors run."""
    if request.stored_baseline and request.make_baseline:
        raise InputError("--stored-baseline and --make-baseline ask for opposite things", "Give one of them")
    if not reports.given:
        return _check_auditors(history, reports, request).verdict
    from cas.gate.given import check_reports

    return check_reports(history, reports._replace(tool=only_name(request.tools)), request)


def check_since(
    history: History, start: Record, timeout: float | None = None, scanned: Snapshot | None = None
) -> Checked:
    """Run the auditors once, and judge by the very files and the policy of the checkpoint `start`.

    Running out of `timeout`, in seconds, is an error. A run that stops early is judged by what it found.
    """
    deadline = None if timeout is None else time.monotonic() + timeout
    request = Request(
        allow_incomplete=True, base_policy=True, start=start, deadline=deadline, scanned=scanned
    )
    return _check_auditors(history, Reports(), request)


def _check_auditors(history: History, options: Reports, request: Request) -> Checked:
    """A tool that is not installed is a MissingToolsError, whose `result` is the others' verdict."""
    from cas.save.runs import Runs, Site

    for path in options.scope:
        history.location.inside(path)  # refuse it before a long run
    scan = request.scanned.scan if request.scanned else None
    files = (
        StagedFiles(history)
        if request.staged
        else WorkingFiles(history, scan.survey.listing if scan else None)
    )
    jobs, missing = installed(choose_jobs(files, history.location, request.command, request.tools))
    with ExitStack() as stack:
        scratch = _staged(history, jobs, request, stack) if request.staged else None
        runs = Runs(
            history,
            scratch or Site(history, files),
            format=options.format,
            allow_incomplete=request.allow_incomplete,
            deadline=request.deadline,
            started=take_started(history.location.root, () if scratch else jobs),
        )
        stack.enter_context(runs)
        runs.set_up(jobs if scratch else ())
        # The others wait for the scan, which tells them what changed, or may edit files and so precede it.
        started = {
            name: runs.start(own)
            for name, own in by_name(jobs).items()
            if own[0].use and not judges_files_alone(own)
        }
        runs.ask_versions(jobs)
        listing = None
        if not scratch and not request.scanned and all(job.use for job in jobs):
            listing = stack.enter_context(looking_ahead(history.location, history.store))
        from cas.gate.running import RunningCheck

        judged = scratch.history if scratch else history
        checked = RunningCheck(history, judged, options, request, runs, jobs).finish(
            missing, started, listing
        )
    if missing:
        error = MissingToolsError(missing, checked.verdict)
        checked.verdict.missing = error.tools
        raise error
    return checked


def _staged(history: History, jobs: Sequence[Job], request: Request, stack: ExitStack) -> Scratch:
    from cas.backfill.scratch import scratch_folder

    for job in jobs:
        if reason := request.reason_not_to_move(job, history.location.root):
            raise InputError(
                f"--staged runs the tools in a scratch folder, but {reason.message}", reason.hint
            )
    scratch = stack.enter_context(scratch_folder(history, jobs))
    scratch.check_out_staged()
    return scratch
