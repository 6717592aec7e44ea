"""Where a run looked, when it did not say: into other worktrees, or at one folder only."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from cas.findings.audits import audit_files, read_audit
from cas.findings.model import Audit
from cas.history.history import History
from cas.history.record import AuditRecord, Record, series_of
from cas.log import info
from cas.save.auditing import ANY_TOOL
from cas.save.reports import Output, Report
from cas.worktree.location import Location, is_under


def _nested_worktrees(location: Location) -> Iterator[str]:
    """The other worktrees of the repository that lie inside this one, as paths from its root."""
    registry = os.path.join(location.common_dir or "", "worktrees")
    for name in os.listdir(registry) if location.common_dir and os.path.isdir(registry) else ():
        with suppress(OSError), open(os.path.join(registry, name, "gitdir"), "rb") as file:
            link = os.path.join(registry, name, os.fsdecode(file.read().rstrip(b"\r\n")))
            if os.path.isfile(link) and (folder := location.relative(os.path.dirname(link))):
                yield folder


def leave_out_worktrees(location: Location, audits: Sequence[Audit]) -> None:
    """A linter walks into an agent's worktree, whose files are no part of this project's checkpoints."""
    for folder in _nested_worktrees(location) if audits else ():
        for audit in audits:
            for file in [file for file in audit.files if is_under(file, folder)]:
                info("Left out the findings of %s in %s, which is in another worktree", audit.tool, file)
                del audit.files[file]


def subfolder_of(location: Location, given: Sequence[Report], audits: Sequence[Audit]) -> str | None:
    """The subfolder that the reports were made in, if they have no finding outside it."""
    folder = location.relative(location.start)
    if not folder or not all(_made_in(location, folder, report) for report in given):
        return None
    is_wider = any(file and not is_under(file, folder) for audit in audits for file in audit.files)
    return None if is_wider else folder


def as_partial(history: History, folder: str, audit: AuditRecord, previous: Record | None) -> AuditRecord:
    """An audit of one folder is of part of the project, unless it builds on one of the whole."""
    earlier = previous and (previous.audit(audit.series) or previous.audit(ANY_TOOL))
    if not audit.fresh or (earlier and not earlier.partial):
        return audit
    if not earlier:
        history.note(
            f"The {audit.tool} audit was made in {folder} and reports nothing outside it, so it counts for"
            f" that folder alone. If it covered the project, run it in {history.location.root}"
        )
    return audit._replace(partial=True)


def implied_scope(
    history: History, folder: str | None, audits: Sequence[Audit], previous: Record | None
) -> list[str]:
    """The subfolder that the audits were made in, if they are silent on earlier findings outside it."""
    location = history.location
    if not folder or not previous:
        return []
    for audit in audits:
        earlier = previous.audit(series_of(audit.tool, audit.category))
        files = audit_files(history.store, earlier and read_audit(history.store, earlier.hash).tree)
        if any(file and not is_under(file, folder) for file, _ in files):
            history.note(
                f"The {audit.tool} audit was made in {folder} and reports nothing outside it, so the findings"
                f" elsewhere are carried. If it covered the project, run it in {location.root}"
            )
            return [folder]
    return []


def _made_in(location: Location, folder: str, report: Report) -> bool:
    if isinstance(report, Output):
        return report.folder == location.start
    if isinstance(report, str | os.PathLike):  # a file outside the project, or a pipe, may come from anywhere
        path = location.relative(report)
        return path is None or is_under(path, folder)
    return not isinstance(report, Audit)
