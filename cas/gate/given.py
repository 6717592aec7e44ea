"""A check of reports that were made elsewhere. Only a stored baseline can serve for those."""

from __future__ import annotations

from cas.errors import InputError
from cas.gate.base import Base, named_base
from cas.gate.baseline import StoredBaselines, git_base
from cas.gate.held_work import past_stand_ins
from cas.gate.request import Request
from cas.gate.sides import Sides, judge, policy_for, refuse_incomplete, under
from cas.gate.unseen import refuse_to_pass
from cas.gate.verdict import Verdict
from cas.history.history import History
from cas.history.record import Record, series_of
from cas.save.files import CommitFiles, ProjectFiles, SavedFiles, WorkingFiles
from cas.save.reports import Reports
from cas.save.snapshot import Snapshot


def check_reports(history: History, reports: Reports, request: Request) -> Verdict:
    if request.command or request.staged or request.make_baseline:
        raise InputError(
            "A command, --staged and --make-baseline need cas to run the tool, but --audit gives its report",
            "Leave out --audit",
        )
    request = past_stand_ins(history, request, may_fetch=False)
    if request.base is not None:
        base: Base | None = named_base(history, request.base, may_fetch=False)
    else:
        base = git_base(history, may_fetch=False) if request.git_base else None
    tools = [reports.tool] if reports.tool else []
    stored = StoredBaselines(history, base, request.fetch, reports, tools, or_active=request.prefers_git)
    nearest = stored.nearest()
    today, earlier = WorkingFiles(history), _files_of(history, base and base.commit, nearest)
    policy = policy_for(request, today, earlier)
    snapshot = Snapshot(under(history, policy), nearest, reports, dry=True)
    refuse_incomplete(snapshot.audits, request)
    named = [audit for audit in snapshot.audits if audit.tool]
    found = dict(
        zip((series_of(audit.tool, audit.category) for audit in named), stored.of(named), strict=True)
    )
    sides = Sides(snapshot, today, earlier, found, nearest)
    verdict = judge(history, request, policy, sides, lambda tool: None)
    if "unchecked" in policy.forbid:
        from cas.gate.hidden import unknown_to_reports

        refuse_to_pass(history, verdict, unknown_to_reports(sides, verdict.files))
    return verdict


def _files_of(history: History, merge_base: str | None, record: Record) -> ProjectFiles | None:
    if record.root and not merge_base:
        return SavedFiles(history.store, record.root)
    commit = merge_base or (record.git.commit if record.git and record.git.clean else None)
    return CommitFiles(history, commit) if commit and history.commit_of(commit) else None
