"""Restores and reverts as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cas.text import plural
from cas_cli import terminal
from cas_cli.display.checkpoints import age, context_fields, field_lines, git_place, title, uncommitted_files
from cas_cli.display.table import flow, rest, table
from cas_cli.terminal import paint, safe

if TYPE_CHECKING:
    from cas import Checkpoint
    from cas.restore.restored import Restored, Reverted

_SHOWN = 20


def _source(restored: Restored) -> str:
    return paint(restored.checkpoint or f"commit {(restored.commit or '')[:7]}", "yellow")


def _counts(restored: Restored | Reverted) -> str:
    files = restored.files
    kinds = ((files.modified, "modified"), (files.added, "added"), (files.removed, "removed"))
    return ", ".join(f"{len(paths):,} {word}" for paths, word in kinds if paths)


def _file_lines(restored: Restored | Reverted, everything: bool) -> list[str]:
    files = restored.files
    # What is removed comes first: a list that is cut short must not hide it.
    kinds = (
        (files.removed, "remove", "red"),
        (files.modified, "modify", "yellow"),
        (files.added, "add", "green"),
    )
    rows = [((word, style), path) for paths, word, style in kinds for path in paths]
    shown = rows if everything else rows[:_SHOWN]
    flag = "--dry-run --all" if restored.dry_run else restored.safety and "`cas undo --dry-run --all`"
    return [*table(shown, indent=2), *rest(len(rows) - len(shown), flag=flag)]


def note_kept(restored: Restored | Reverted, everything: bool) -> None:
    shown = restored.kept if everything else restored.kept[:_SHOWN]
    for path, reason in shown:
        terminal.note(f"{'Leaving' if restored.dry_run else 'Left'} {path} alone: {reason}")
    if len(restored.kept) > len(shown):
        terminal.note(f"The same goes for {plural(len(restored.kept) - len(shown), 'more file')}")


def preview_lines(restored: Restored, checkpoint: Checkpoint | None, everything: bool) -> list[str]:
    """What a restore would load, the git state beside the current one, and the files that would change."""
    fields = []
    if checkpoint:
        cause = "" if checkpoint.trigger in ("user", checkpoint.name) else f" ({checkpoint.trigger})"
        fields += [("Message", checkpoint.message or ""), ("Saved", age(checkpoint.timestamp) + cause)]
        fields += [field for field in context_fields(checkpoint) if field[0] != "Decision"]
        fields += [("Decision", decision) for decision in restored.decisions]
        if checkpoint.git:
            fields.append(("Git then", f"{git_place(checkpoint.git)}, {uncommitted_files(checkpoint.git)}"))
    if restored.git:
        fields.append(("Git now", f"{git_place(restored.git)}, {uncommitted_files(restored.git)}"))
    if restored.reset:
        fields.append(("Reset", f"the branch would move to {(restored.commit or '')[:7]}"))
    return [
        title(checkpoint) if checkpoint else _source(restored),
        *field_lines([field for field in fields if field[1]]),
        "",
        *would_change_lines(restored, everything, f" in {safe(restored.to)}" if restored.to else ""),
    ]


def would_change_lines(restored: Restored | Reverted, everything: bool, where: str = "") -> list[str]:
    count = restored.files.total
    if not count:
        return ["No file would change"]
    heading = f"{plural(count, 'file')} would change{where}: {_counts(restored)}"
    return [heading, *_file_lines(restored, everything)]


def _branch_move(restored: Restored) -> str:
    now, was = restored.commit or "", restored.git and restored.git.commit
    return f"branch at {now[:7]}" + (f", from {was[:7]}" if was and was != now else "")


def done_lines(restored: Restored, everything: bool, *, is_undo: bool = False) -> list[str]:
    if restored.to:
        return [
            f"Wrote {plural(restored.files.total, 'file')} of {_source(restored)} into {safe(restored.to)}"
        ]
    heading = f"Went back to {_source(restored)}" if is_undo else f"Restored {_source(restored)}"
    details = ["context loaded" * restored.context, _branch_move(restored) * restored.reset]
    return [*changed_lines(restored, everything, heading, *details), *_git_difference(restored)]


def _git_difference(restored: Restored) -> list[str]:
    """Where git stands, if that is not where it stood for the checkpoint and the restore does not mend it."""
    then, now = restored.git_then, restored.git
    if not then or not now or restored.reset:
        return []
    same_place = (then.branch, then.commit) == (now.branch, now.commit)
    if same_place and (restored.files.total or then.uncommitted == now.uncommitted):
        return []
    if same_place:
        return [f"It was saved with {uncommitted_files(then)}, and git has {now.uncommitted:,} now"]
    return [f"It was saved at {git_place(then)}, and git stays at {git_place(now)}"]


def changed_lines(restored: Restored | Reverted, everything: bool, heading: str, *details: str) -> list[str]:
    count = restored.files.total
    parts = [heading, f"{plural(count, 'file')} changed" if count else "no file changed", *details]
    lines = [*flow(parts), *_file_lines(restored, everything)]
    if restored.safety:
        lines.append(f"Safety checkpoint {paint(restored.safety, 'yellow')}  Take this back with: cas undo")
    return lines


def in_brief(checkpoint: Checkpoint) -> str:
    """`cp_91d04e6b3fa8 (async-io), 5min ago: Read files in threads`"""
    name = checkpoint.name or (checkpoint.type != "manual" and checkpoint.trigger)
    said = (checkpoint.message or "").strip().partition("\n")[0]
    return f"{checkpoint.id}{f' ({name})' if name else ''}, {age(checkpoint.timestamp)}{said and f': {said}'}"


def choice_label(checkpoint: Checkpoint) -> str:
    """A checkpoint in the picker."""
    said = (checkpoint.message or "").strip().partition("\n")[0]
    kind = "" if checkpoint.type == "manual" else checkpoint.type
    parts = (
        checkpoint.id,
        f"{age(checkpoint.timestamp):>9}",
        git_place(checkpoint.git),
        checkpoint.name,
        said or kind,
    )
    return "  ".join(filter(None, parts))
