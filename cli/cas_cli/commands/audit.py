"""`cas audit`"""

from __future__ import annotations

from typing import Any

import click

import cas
from cas_cli import terminal
from cas_cli.display.checkpoints import saved_lines
from cas_cli.options import PATH, json_option, pass_project
from cas_cli.running import shown


@click.command("audit", context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="[-- COMMAND...]", nargs=-1)
@click.option("--name", help="A name for the checkpoint.")
@click.option("-m", "--message", help="A description of the checkpoint.")
@click.option("--tag", "tags", multiple=True, help="A label to filter by. `prune` keeps tagged checkpoints.")
@click.option(
    "--tool", metavar="NAME", multiple=True, help="Run only this linter. With a command, name its findings."
)
@click.option("--audit-format", metavar="NAME", help="The output's format, if cas cannot tell it.")
@click.option(
    "--scope",
    metavar="PATH",
    type=PATH,
    multiple=True,
    help="The tool looks only here, so keep its other findings.",
)
@click.option(
    "--strip-prefix", metavar="PATH", type=PATH, multiple=True, help="Take this off the output's paths."
)
@click.option(
    "--allow-incomplete", is_flag=True, help="Save what a crashed tool found, and count nothing as fixed."
)
@click.option("--no-files", is_flag=True, help="Save the findings, but no files.")
@click.option("--force", is_flag=True, help="Save even if the project is a home folder or /.")
@json_option
@pass_project
def command(
    project: cas.Project, words: tuple[str, ...], no_files: bool, as_json: bool, **options: Any
) -> None:
    """Run a tool and save a checkpoint with its findings.

    With no command, it runs the linters that `cas tools` lists. Unlike a pipe into `cas create`, it sees
    the tool's exit status, so a crash is never read as clean.

    \b
      cas audit -- ruff check --output-format json
      cas audit -m "Before the upgrade"
    """
    shown(lambda: project.audit(words, files=not no_files, **options), lambda saved: _show(saved, as_json))


def _show(saved: cas.Checkpoint, as_json: bool) -> None:
    if as_json:
        terminal.echo_json(saved.to_json())
    else:
        terminal.echo(*saved_lines(saved))
