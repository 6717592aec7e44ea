"""`cas resume`"""

from __future__ import annotations

import click

import cas
from cas_cli import terminal
from cas_cli.commands import restore
from cas_cli.display import asking
from cas_cli.display.session import briefing_lines
from cas_cli.display.table import clip
from cas_cli.options import json_option, pass_project


@click.command("resume")
@click.option("--full", is_flag=True, help="Show everything, even if the last checkpoint is recent.")
@json_option
@pass_project
def command(project: cas.Project, full: bool, as_json: bool) -> None:
    """Say where the work stood, and offer to go back.

    Within 30 minutes of the last checkpoint it prints one line. Within 4 hours it prints the context and
    what changed since. After that it adds the decisions, the findings trend and the recent milestones. On a
    terminal it offers the named checkpoints, and --json lists those choices.

    \b
      cas resume
    """
    briefing = project.resume(full=full)
    if as_json:
        terminal.echo_json(briefing.to_json())
        return
    terminal.echo(*briefing_lines(briefing))
    if not briefing.milestones or not terminal.can_ask():
        return
    width = max((terminal.columns() or 80) - 5, 20)
    choices = [(clip(f"{label}: {description}", width), id) for label, description, id in briefing.choices]
    terminal.echo("")
    if id := asking.choose("Go on from where?", choices):
        click.get_current_context().invoke(restore.command, ref=id, paths=())
    else:
        terminal.echo("Starting fresh: nothing was changed")
