"""`cas phase`"""

from __future__ import annotations

from typing import Any

import click

import cas
from cas_cli import terminal
from cas_cli.display.checkpoints import saved_lines
from cas_cli.options import json_option, pass_project


@click.command("phase")
@click.argument("name")
@click.option("-m", "--message", help="A description of the checkpoint.")
@click.option("--task", help="The task in hand. Later checkpoints keep it.")
@click.option("--decision", "decisions", multiple=True, help="A decision to add to the earlier ones.")
@json_option
@pass_project
def command(project: cas.Project, name: str, as_json: bool, **options: Any) -> None:
    """Enter a phase of the work, and save a checkpoint.

    The checkpoint is named after the phase that ends.

    \b
      cas phase build --task "Invoice API"
      cas restore phase-design-complete
    """
    saved = project.phase(name, **options)
    if as_json:
        terminal.echo_json(saved.to_json())
    elif saved.created:
        terminal.echo(*saved_lines(saved))
    else:
        terminal.echo(f"Nothing to save: the phase is {terminal.safe(name)} already")
