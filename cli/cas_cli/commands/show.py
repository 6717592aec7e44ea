"""`cas show`"""

from __future__ import annotations

import click

import cas
from cas_cli import terminal
from cas_cli.display.checkpoints import detail_lines
from cas_cli.display.digest import digest_lines
from cas_cli.options import all_option, json_option, pass_project, ref_or_option


@click.command("show")
@ref_or_option
@all_option
@json_option
@pass_project
def command(project: cas.Project, ref: str | None, everything: bool, as_json: bool) -> None:
    """Show one checkpoint.

    REF is `latest` (the default), a name, an id or its first six digits, a timestamp id, or a git revision.
    Add ~N to go N checkpoints back.

    \b
      cas show async-io~1
    """
    checkpoint = project.show(ref)
    if as_json:
        terminal.echo_json(checkpoint.to_json())
    else:
        terminal.echo(*detail_lines(checkpoint, everything=everything))
        terminal.echo(*digest_lines(project.digest(checkpoint.hash), everything))
