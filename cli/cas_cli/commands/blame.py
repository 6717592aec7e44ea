"""`cas blame`"""

from __future__ import annotations

import click

import cas
from cas.output.trend import NO_HISTORY
from cas_cli import terminal
from cas_cli.display.blame import blame_lines
from cas_cli.filters import owner_option, path_option
from cas_cli.options import PATH, all_option, complete_ref, json_option, pass_project


@click.command("blame")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
@click.option(
    "--ref",
    metavar="REF",
    shell_complete=complete_ref,
    help="Blame this checkpoint's findings, not the latest.",
)
@path_option(help="The same as PATH.")
@owner_option
@all_option
@json_option
@pass_project
def command(
    project: cas.Project,
    paths: tuple[str, ...],
    path: tuple[str, ...],
    ref: str | None,
    owner: tuple[str, ...],
    everything: bool,
    as_json: bool,
) -> None:
    """Show which checkpoint brought in each open finding.

    Findings are followed through edits, moves and renames. PATH is a file, a folder or a glob.

    \b
      cas blame src/loader.py
    """
    paths += path
    blames = project.blame(paths, ref=ref, owner=owner)
    if as_json:
        terminal.echo_json([blame.to_json() for blame in blames])
    elif blames:
        terminal.echo(*blame_lines(blames, everything=everything))
    elif project.list(limit=1) and project.show(ref).audits:
        where = f" in {', '.join(paths)}" * bool(paths) + f" for {', '.join(owner)}" * bool(owner)
        terminal.echo("No findings are open" + terminal.safe(where))
    else:
        terminal.echo(NO_HISTORY)
