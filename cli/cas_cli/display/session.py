"""The status and the briefing as text."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from typing import TYPE_CHECKING

from cas.session.resume import CONTINUATION, FRESH
from cas.text import plural
from cas_cli.display.checkpoints import NO_CHECKPOINTS, age, field_lines, git_place, title, total_findings
from cas_cli.display.findings import changed_file_lines
from cas_cli.display.table import clip, table
from cas_cli.terminal import columns, paint, safe

if TYPE_CHECKING:
    from cas import Checkpoint
    from cas.history.checkpoint import Context
    from cas.session.hook_log import HookFailure
    from cas.session.resume import Briefing
    from cas.session.status import Status

_FILES_SHOWN = 20
_DECISIONS_SHOWN = 20
_FAILURES_SHOWN = 3
_LONGEST_TEXT = 240
_LONGEST_LINE = 500


def within(lines: Sequence[str], characters: int) -> str:
    """The lines in an agent's allowance. What is left out is the middle, as totals and verdicts come last."""
    lines = [clip(line, _LONGEST_LINE) for line in lines]
    if sum(len(line) + 1 for line in lines) <= characters:
        return "\n".join(lines)

    def fitting(part: Sequence[str], room: int) -> int:
        return sum(total <= room for total in accumulate(len(line) + 1 for line in part))

    last = fitting(lines[:-4:-1], characters // 5)
    first = fitting(lines, characters - characters // 5 - 40)
    gap = f"... {plural(len(lines) - first - last, 'line')} left out"
    return "\n".join([*lines[:first], gap, *lines[len(lines) - last :]])


def _sections(*sections: list[str]) -> list[str]:
    return [line for section in sections if section for line in ["", *section]][1:]


def failure_lines(failures: Sequence[HookFailure]) -> list[str]:
    if not failures:
        return []
    lines = [paint(f"{plural(len(failures), 'hook run')} failed", "red")]
    for failure in failures[-_FAILURES_SHOWN:]:
        try:
            when = age(datetime.fromisoformat(failure.timestamp))
        except ValueError:
            when = failure.timestamp
        lines.append(safe(f"  {failure.hook}, {when}: {failure.message}"))
    return lines


def _heading(lead: str, active: Checkpoint, context: Context) -> list[str]:
    findings = total_findings(active) if active.audits else None
    fields = [
        ("Message", (active.message or "").strip().partition("\n")[0]),
        ("Type", f"{active.type} ({active.trigger})"),
        ("Git", git_place(active.git)),
        ("Phase", context.phase),
        ("Task", context.task),
        ("Tests", context.test_summary),
        ("Tokens", None if context.token_usage is None else f"{context.token_usage:,}"),
        ("Findings", findings),
    ]
    shown = [(label, clip(value, _LONGEST_TEXT)) for label, value in fields if value]
    return [f"{lead} {title(active)}, saved {age(active.timestamp)}", *field_lines(shown)]


def _decisions(decisions: Sequence[str], most: int | None) -> list[str]:
    shown = decisions[-most:] if most else decisions
    heading = "Decisions" + (
        f" (the last {most} of {len(decisions):,})" if len(shown) < len(decisions) else ""
    )
    texts = [safe(clip(text, _LONGEST_TEXT) if most else text) for text in shown]
    return [paint(heading, "bold"), *(f"  - {text}" for text in texts)] if shown else []


def _changes(status: Status, most: int | None) -> list[str]:
    files, was, now = status.files, status.active and status.active.git, status.git
    if files is None:
        lines = ["It holds no files to compare with"]
    elif files.total:
        lines = [
            paint(f"{plural(files.total, 'file')} changed since", "bold"),
            *changed_file_lines(files, most),
        ]
    else:
        lines = ["No file has changed since"]
    if was and now and now.commit and was.commit != now.commit:
        lines.append(f"HEAD has moved to {now.commit[:7]}")
    if status.context:
        lines.append(safe(f"The context has changed: {', '.join(status.context)}"))
    return lines


def status_lines(status: Status, *, everything: bool = False) -> list[str]:
    failures = failure_lines(status.hook_failures)
    if status.active is None:
        return _sections([NO_CHECKPOINTS], failures)
    return _sections(
        _heading("Active:", status.active, status.active.context),
        _decisions(status.decisions, None if everything else 5),
        _changes(status, None if everything else _FILES_SHOWN),
        failures,
    )


def _one_line(briefing: Briefing, active: Checkpoint) -> str:
    files, context = briefing.status.files, briefing.context
    parts = (
        f"saved {age(active.timestamp)}",
        f"{plural(files.total, 'file')} changed" if files and files.total else None,
        "a hook failed (see `cas status`)" if briefing.status.hook_failures else None,
        context.phase and f"phase {context.phase}",
        context.task and f"task: {context.task}",
        *(f"goal {goal.name} at {goal.count:,}" for goal in briefing.goals if goal.count is not None),
    )
    name = f" ({active.name})" if active.name else ""
    line = safe(f"Continuing from {active.id}{name}, {', '.join(filter(None, parts))}")
    return clip(line, columns() or _LONGEST_TEXT)


def _trend(totals: Sequence[int]) -> list[str]:
    if len(totals) < 2:
        return []
    heading = f"Findings trend: {totals[-1] - totals[0]:+,} over the last {len(totals)} audits"
    return [paint(heading, "bold"), "  " + " -> ".join(f"{total:,}" for total in totals)]


def _goals(briefing: Briefing) -> list[str]:
    if not briefing.goals:
        return []
    from cas_cli.display.goals import brief_goal_lines

    return brief_goal_lines(briefing.goals)


def _milestones(milestones: Sequence[Checkpoint]) -> list[str]:
    notes = [(saved.message or saved.context.test_summary or "").partition("\n")[0] for saved in milestones]
    rows = table(
        [
            [
                (saved.id, "yellow"),
                (clip(saved.name or "", 60), "bold"),
                age(saved.timestamp),
                clip(note, 100),
            ]
            for saved, note in zip(milestones, notes, strict=True)
        ],
        shrink=(1, 3),
        indent=2,
    )
    return [paint("Recent milestones", "bold"), *rows] if rows else []


def briefing_lines(briefing: Briefing) -> list[str]:
    status, whole = briefing.status, briefing.mode == FRESH
    if status.active is None:
        return status_lines(status)
    if briefing.mode == CONTINUATION:
        return [_one_line(briefing, status.active)]
    return _sections(
        _heading("Fresh start from" if whole else "Resuming from", status.active, briefing.context),
        _decisions(briefing.context.decisions, _DECISIONS_SHOWN if whole else 3),
        _goals(briefing),
        _trend([total for _, total in briefing.trend]) if whole else [],
        _milestones(briefing.milestones) if whole else [],
        [line.replace("--all", "`cas status --all`") for line in _changes(status, _FILES_SHOWN)],
        failure_lines(status.hook_failures),
    )
