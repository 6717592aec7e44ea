"""Checkpoints as text."""

from __future__ import annotations

import time
from collections.abc import Sequence
from datetime import datetime

from cas.text import plural, size_text
from cas_cli.display.table import Cell, flow, rest, table, width_of
from cas_cli.terminal import fold, paint, safe

TYPE_CHECKING = False  # the status line comes through here, and has no time to import `typing`
if TYPE_CHECKING:
    from cas import Checkpoint
    from cas.history.checkpoint import GitState
    from cas.history.fates import Fates
    from cas.history.listing import Checkpoints

_AGES = ((365 * 86400, "y"), (30 * 86400, "mo"), (86400, "d"), (3600, "h"), (60, "min"))
_SKIPPED_SHOWN = 10
_SESSION_SHOWN = 13  # an id that begins with the time needs this many characters to tell it from the next
EARLIER = "from an earlier audit"
NO_CHECKPOINTS = "No checkpoints yet: save one with `cas audit`, or `cas create` to run no linter"


def age(moment: datetime) -> str:
    seconds = time.time() - moment.timestamp()
    for length, unit in _AGES:
        if abs(seconds) >= length:
            return (
                f"{seconds // length:.0f}{unit} ago" if seconds > 0 else f"in {-seconds // length:.0f}{unit}"
            )
    return "just now"


def title(checkpoint: Checkpoint) -> str:
    """`cp_91d04e6b3fa8 (async-io)`"""
    name = f" ({paint(safe(checkpoint.name), 'bold')})" if checkpoint.name else ""
    return paint(checkpoint.id, "yellow") + name


def uncommitted_files(git: GitState) -> str:
    return plural(git.uncommitted, "uncommitted file")


def git_place(git: GitState | None) -> str:
    """`main@a7f3c2e`"""
    if git is None:
        return ""
    branch = safe(git.branch or "HEAD")
    return f"{branch}@{git.commit[:7]}" if git.commit else f"{branch} (no commit)"


def new_and_fixed(new: int, fixed: int) -> str:
    parts = ((new, "new", "red"), (fixed, "fixed", "green"))
    return ", ".join(paint(f"{count:,} {word}", style if count else None) for count, word, style in parts)


def _new_and_gone(new: int, fixed: int, fates: Fates) -> str:
    """The word `fixed` is used only where no finding is known to have gone some other way."""
    if not fates.not_repaired:
        return new_and_fixed(new, fixed)
    from cas.output.fates import gone

    return f"{paint(f'{new:,} new', 'red' if new else None)}, {paint(gone(fates), 'yellow')}"


def saved_lines(checkpoint: Checkpoint) -> list[str]:
    """What `create` and its kin print."""
    if not checkpoint.created:
        return [f"Nothing to save: nothing changed since {title(checkpoint)}"]
    changes, context, git = checkpoint.changes, checkpoint.context, checkpoint.git
    parts = [f"Saved {title(checkpoint)}", git_place(git)]
    if changes and changes.files is not None:
        parts.append(f"{plural(changes.files, 'file')} changed")
    elif checkpoint.files:
        parts.append(plural(checkpoint.files.count, "file"))
    if checkpoint.audits:
        is_audited = any(audit.fresh for audit in checkpoint.audits)
        if changes and is_audited:
            parts.append(_new_and_gone(changes.new, changes.fixed, changes.fates))
        parts.append(
            plural(checkpoint.summary.total_findings, "finding") + " (carried over)" * (not is_audited)
        )
    details = [
        git and git.uncommitted and uncommitted_files(git),
        context.phase and f"phase {safe(context.phase)}",
        context.token_usage is not None and plural(context.token_usage, "token"),
        context.test_summary and f"tests: {safe(context.test_summary)}",
        checkpoint.thread and f"thread {safe(checkpoint.thread)}",
    ]
    lines = [*flow(parts), *flow([detail for detail in details if isinstance(detail, str)], 2)]
    return [*lines, paint(f"  Go back to it with: cas restore {checkpoint.id}", "dim")]


def _branch(checkpoint: Checkpoint) -> str:
    return (checkpoint.git.branch or "HEAD") if checkpoint.git else ""


def _label(checkpoint: Checkpoint) -> str:
    """What tells a checkpoint from its neighbours: `turn-end: loader.py, api.py`"""
    message = (checkpoint.message or "").strip().partition("\n")[0]
    tested = checkpoint.context.test_summary if checkpoint.type == "auto:test" and not message else None
    if subject := checkpoint.subject or tested:
        return ". ".join(filter(None, [f"{checkpoint.trigger}: {subject}", message]))
    return message or ("" if checkpoint.trigger == "user" else checkpoint.trigger)


def _session(checkpoint: Checkpoint, longest: int | None = None) -> str:
    session = checkpoint.session
    return f"{session.agent or ''} {session.id[:longest]}".lstrip() if session else ""


def total_findings(checkpoint: Checkpoint) -> str:
    """`1,204`, or `1,204 (from an earlier audit)`"""
    return f"{checkpoint.summary.total_findings:,}" + f" ({EARLIER})" * checkpoint.has_earlier_findings


def _row(checkpoint: Checkpoint, with_branch: bool, restored: str | None, long: bool) -> list[Cell]:
    changes, audited = checkpoint.changes, bool(checkpoint.audits)
    return [
        (checkpoint.id, "yellow"),
        (checkpoint.name or "", "bold"),
        (checkpoint.type, "dim" if checkpoint.type != "manual" else None),
        _branch(checkpoint) * with_branch,
        f"{checkpoint.timestamp.astimezone():%Y-%m-%d %H:%M}" if long else age(checkpoint.timestamp),
        f"{'*' * checkpoint.has_earlier_findings}{checkpoint.summary.total_findings:,}" if audited else "",
        (f"+{changes.new:,}" if changes and changes.new else "", "red"),
        (f"-{changes.fixed:,}" if changes and changes.fixed else "", "green"),
        f"{changes.files:,}" if changes and changes.files is not None else "",
        checkpoint.thread or "",
        _session(checkpoint, _SESSION_SHOWN),
        (checkpoint.git.commit or "")[:7] if long and checkpoint.git else "",
        "+{:,} -{:,}".format(*checkpoint.lines) if checkpoint.lines and any(checkpoint.lines) else "",
        ("(active) " * (checkpoint.id == restored) + _label(checkpoint)).rstrip(),
    ]


def list_lines(checkpoints: Checkpoints, *, long: bool = False) -> list[str]:
    header = (
        "ID",
        "NAME",
        "TYPE",
        "BRANCH",
        "DATE" if long else "AGE",
        "FINDINGS",
        "NEW",
        "FIXED",
        "FILES",
        "THREAD",
        "SESSION",
        "COMMIT",
        "LINES",
        "MESSAGE",
    )
    with_branch = len(set(map(_branch, checkpoints))) > 1
    rows = [_row(checkpoint, with_branch, checkpoints.restored, long) for checkpoint in checkpoints]
    lines = table(rows, header, right=(5, 6, 7, 8), shrink=(1, 3, 9, 13), drop=(9, 8, 2, 3, 10))
    has_earlier = any(checkpoint.has_earlier_findings for checkpoint in checkpoints)
    return [*lines, paint(f"* {EARLIER}", "dim")] if has_earlier else lines


def context_fields(checkpoint: Checkpoint) -> list[tuple[str, str]]:
    context = checkpoint.context
    fields = [
        ("Phase", context.phase),
        ("Task", context.task),
        *(("Decision", decision) for decision in context.decisions),
        ("Tokens", None if context.token_usage is None else f"{context.token_usage:,}"),
        ("Tests", context.test_summary),
        ("Test command", checkpoint.test_command),
        ("Thread", checkpoint.thread),
        ("Session", _session(checkpoint)),
    ]
    return [(label, value) for label, value in fields if value]


def _context_files(checkpoint: Checkpoint) -> list[tuple[str, str]]:
    import json

    return [
        (path, f"{key}: {json.dumps(value, ensure_ascii=False)}")
        for path, fields in checkpoint.context_files.items()
        for key, value in fields.items()
    ]


def _findings(checkpoint: Checkpoint) -> list[tuple[str, str]]:
    summary, changes, delta = checkpoint.summary, checkpoint.changes, checkpoint.delta
    if not checkpoint.audits:
        return []
    total = f"{total_findings(checkpoint)} in {plural(summary.total_files, 'file')}"
    kinds = f"{plural(summary.errors, 'error')}, {plural(summary.warnings, 'warning')}, {summary.info:,} info"
    audits = [
        (audit.tool or "any tool")
        + (f"/{audit.category}" if audit.category else "")
        + " (carried over)" * (not audit.fresh)
        + " (incomplete)" * (not audit.complete)
        for audit in checkpoint.audits
    ]
    fields = [("Findings", f"{total}: {kinds}"), ("Audits", ", ".join(audits))]
    if changes and delta:
        from cas.output.fates import gone

        went = gone(changes.fates) if changes.fates.not_repaired else f"{changes.fixed:,} fixed"
        fields.insert(1, ("Change", f"{changes.new:,} new, {went} ({delta.total_findings:+,})"))
    return fields


def field_lines(fields: Sequence[tuple[str, str]]) -> list[str]:
    labels = [safe(label) for label, _ in fields]
    width = max(map(width_of, labels), default=0)
    return [
        f"  {paint(label, 'dim')}{' ' * (width - width_of(label))}  {fold(safe(value), width + 4)}".rstrip()
        for label, (_, value) in zip(labels, fields, strict=True)
    ]


def detail_lines(checkpoint: Checkpoint, *, everything: bool = False) -> list[str]:
    """What `show` prints."""
    git, files = checkpoint.git, checkpoint.files
    fields = [
        ("Saved", f"{checkpoint.timestamp.astimezone():%Y-%m-%d %H:%M:%S %Z} ({age(checkpoint.timestamp)})"),
        ("Type", f"{checkpoint.type} ({checkpoint.trigger})"),
        (
            "Revision",
            f"{checkpoint.revision}" + (f", after {checkpoint.parent}" if checkpoint.parent else ""),
        ),
        ("Subject", checkpoint.subject or ""),
        ("Tags", ", ".join(checkpoint.tags)),
        ("Git", f"{git_place(git)}, {uncommitted_files(git)}" if git else ""),
        *context_fields(checkpoint),
        *_context_files(checkpoint),
        *_findings(checkpoint),
        ("Files", f"{files.count:,} ({size_text(files.bytes)})" if files else "not saved"),
    ]
    skipped = files.skipped if files else ()
    shown = skipped if everything else skipped[:_SKIPPED_SHOWN]
    fields += [("Left out", f"{path}: {reason}") for path, reason in shown]
    message = ["  " + fold(safe(line), 2) for line in (checkpoint.message or "").splitlines()]
    return [
        title(checkpoint),
        *([*message, ""] if message else []),
        *field_lines([field for field in fields if field[1]]),
        *rest(len(skipped) - len(shown), "more left out"),
    ]
