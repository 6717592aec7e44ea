"""`cas restore`"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import cas
from cas_cli import terminal
from cas_cli.display import asking
from cas_cli.display.restore import choice_label, done_lines, note_kept, preview_lines
from cas_cli.options import (
    PATH,
    all_option,
    confirm_options,
    json_option,
    output_option,
    pass_project,
    path_goes,
    ref_argument,
)

if TYPE_CHECKING:
    from cas.restore.restored import Restored


@click.command("restore")
@ref_argument
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
@confirm_options
@click.option("--context-only", is_flag=True, help="Load the context, and touch no file.")
@click.option("--reset", is_flag=True, help="Also move the branch and the index to its commit.")
@click.option("--no-backup", is_flag=True, help="Save no safety checkpoint, so you cannot undo this.")
@output_option("DIR", "Write the files into this empty folder instead.", alias="--to")
@all_option
@json_option
@pass_project
@path_goes("cas restore latest")
def command(
    project: cas.Project,
    ref: str | None,
    yes: bool,
    dry_run: bool,
    no_backup: bool,
    everything: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Go back to a checkpoint, or to a commit's files.

    A safety checkpoint is saved first, and `cas undo` goes back to it. HEAD, branches and the index stay as
    they are, unless you pass --reset. With no REF it offers a list to choose from, or with --yes it restores
    `latest`. With PATHs, only those files are restored.

    \b
      cas restore
      cas restore latest~1 --yes
      cas restore HEAD~2 src/loader.py
    """
    options["backup"] = not no_backup
    can_ask = terminal.can_ask() and not as_json
    must_ask = not (yes or dry_run or options["context_only"] or options["output"] is not None)
    if must_ask and not can_ask:
        raise cas.InputError(
            "A restore asks first, and cannot ask without a terminal or with --json",
            "Pass --yes, --context-only or --dry-run",
        )
    if ref is None and can_ask and not yes and (ref := _pick(project)) is None:
        terminal.echo("Cancelled: nothing was changed")
        return
    if must_ask or dry_run:
        preview = project.restore(ref, dry_run=True, **options)
        if as_json:
            terminal.echo_json(preview.to_json())
            return
        checkpoint = project.show(preview.checkpoint) if preview.checkpoint else None
        terminal.echo(*preview_lines(preview, checkpoint, everything))
        note_kept(preview, everything)
        if dry_run:
            return
        answer = _ask(preview, checkpoint, has_paths=bool(options["paths"]))
        if answer is None:
            terminal.echo("Cancelled: nothing was changed")
            return
        # What was shown is what is restored, even if `latest` has moved on meanwhile.
        ref, options = preview.checkpoint or f"git:{preview.commit}", options | answer
    restored = project.restore(ref, **options)
    note_kept(restored, everything)
    if as_json:
        terminal.echo_json(restored.to_json())
    else:
        terminal.echo(*done_lines(restored, everything))


def _pick(project: cas.Project) -> str | None:
    recent = project.list() or [project.latest()]  # which says that there is none
    return asking.choose("Restore which checkpoint?", [(choice_label(saved), saved.id) for saved in recent])


def _ask(preview: Restored, checkpoint: cas.Checkpoint | None, *, has_paths: bool) -> dict[str, bool] | None:
    """The options that the user chooses."""
    choices: list[tuple[str, dict[str, bool] | None]] = []
    if preview.context:
        choices.append(("Context only", {"context_only": True, "reset": False}))
    has_files = checkpoint is None or checkpoint.files is not None
    what = " and ".join(["context"] * preview.context + ["files"] * has_files).capitalize()
    if has_files:
        choices.append((what, {"reset": False}))
    now, then = preview.git, checkpoint.git if checkpoint else preview.git
    if now and then and preview.commit and not has_paths:
        differs = now.commit != preview.commit and now.branch == then.branch
        if differs or preview.reset:
            reset = (f"{what}, and reset {now.branch or 'HEAD'} to {preview.commit[:7]}", {"reset": True})
            choices.insert(0 if preview.reset else len(choices), reset)
    return asking.choose("Restore what?", [*choices, ("Cancel", None)])
