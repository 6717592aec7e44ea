"""`cas revert`"""

from __future__ import annotations

import click

import cas
from cas.restore.revert import CONFLICT_MODES
from cas_cli import terminal
from cas_cli.display import asking
from cas_cli.display.restore import note_kept
from cas_cli.display.revert import done_lines, preview_lines
from cas_cli.failures import NO
from cas_cli.options import (
    PATH,
    all_option,
    confirm_options,
    json_option,
    pass_project,
    path_goes,
    ref_argument,
)


@click.command("revert")
@ref_argument
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
@click.option(
    "--session", "sessions", metavar="ID", multiple=True, help="Take back every turn of this session."
)
@click.option(
    "--conflicts",
    type=click.Choice(CONFLICT_MODES),
    default="stop",
    help="On a conflict, change nothing (the default), or write markers.",
)
@confirm_options
@all_option
@json_option
@pass_project
@path_goes("cas revert latest")
def command(
    project: cas.Project,
    ref: str | None,
    paths: tuple[str, ...],
    sessions: tuple[str, ...],
    conflicts: str,
    yes: bool,
    dry_run: bool,
    everything: bool,
    as_json: bool,
) -> int:
    """Take back one change, and keep every other edit.

    It takes back what the checkpoint REF changed, or all changes in a range FROM..TO. If REF ends an agent's
    turn, it takes back the whole turn. A safety checkpoint is saved first, and `cas undo` goes back to it. If
    a later edit overlaps, no file changes and the status is 1.

    \b
      cas revert latest~2
      cas revert before-port..latest src/loader.py
      cas revert --session 7f3a --dry-run
    """
    if len(sessions) > 1:
        raise cas.InputError("A revert takes one --session", "Take them back one by one, the newest first")
    session = sessions[0] if sessions else None
    if session is not None and ref is not None:
        paths = (ref, *paths)
        ref = None
    if not (yes or dry_run) and (as_json or not terminal.can_ask()):
        raise cas.InputError(
            "A revert asks first, and cannot ask without a terminal or with --json", "Pass --yes or --dry-run"
        )
    reverted = project.revert(ref, paths, session=session, conflicts=conflicts, dry_run=dry_run or not yes)
    if reverted.dry_run and not as_json:
        terminal.echo(*preview_lines(project, reverted, everything))
        note_kept(reverted, everything)
        if dry_run or (reverted.conflicts and not reverted.markers):
            return NO if reverted.conflicts else 0
        if not asking.confirm("Take these changes back?"):
            terminal.echo("Cancelled: nothing was changed")
            return 0
        # What was shown is what is taken back, even if `latest` has moved on meanwhile.
        reverted = project.revert(reverted.ref, paths, session=reverted.session, conflicts=conflicts)
    note_kept(reverted, everything)
    if as_json:
        terminal.echo_json(reverted.to_json())
    else:
        terminal.echo(*done_lines(reverted, everything))
    return NO if reverted.conflicts else 0
