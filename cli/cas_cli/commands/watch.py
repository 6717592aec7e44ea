"""`cas watch`"""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

import click

import cas
from cas_cli import terminal
from cas_cli.display.checkpoints import saved_lines
from cas_cli.failures import INTERRUPTED
from cas_cli.options import Count, json_option, pass_project


@click.command("watch")
@click.option("--check", is_flag=True, help="Run the linters too, and save their findings.")
@click.option(
    "--quiet", metavar="SECONDS", type=float, default=0.5, help="The pause that ends a burst (default: 0.5)."
)
@click.option(
    "--keep-last",
    metavar="N",
    type=Count(1),
    default=1000,
    help="Keep about N of these checkpoints (default: 1000).",
)
@json_option
@pass_project
def command(project: cas.Project, as_json: bool, **options: Any) -> int:
    """Save a checkpoint after each burst of edits.

    It stays in the foreground until Ctrl-C, and looks only at the files that changed. With --json it prints
    one checkpoint a line.

    \b
      cas watch --check
    """

    def show(checkpoint: cas.Checkpoint) -> None:
        terminal.echo(*[json.dumps(checkpoint.to_json())] if as_json else saved_lines(checkpoint))
        terminal.flush()

    with suppress(KeyboardInterrupt):  # the usual way to stop, and so no error
        project.watch(on_save=show, **options)
    terminal.tell("Stopped watching")
    return INTERRUPTED
