"""`cas status`"""

from __future__ import annotations

import click

import cas
from cas.session import hook_log
from cas.session.status import Status
from cas.worktree.location import Location
from cas_cli import terminal
from cas_cli.display.line import status_line
from cas_cli.display.session import failure_lines, status_lines
from cas_cli.opening import LazyProject
from cas_cli.options import all_option, json_option


@click.command("status")
@click.option("--line", is_flag=True, help="Print one short line for a prompt, and scan no files.")
@all_option
@json_option
@click.pass_obj
def command(lazy: LazyProject, line: bool, everything: bool, as_json: bool) -> None:
    """Show the active checkpoint and what has changed since.

    The active checkpoint is the one that you last saved or restored. It also tells you if a hook has failed
    or is gone.

    \b
      cas status
      PS1='$(cas status --line) \\$ '
    """
    if line and as_json:
        terminal.echo_json({"line": status_line(".", lazy.store)})
    elif line:
        terminal.echo(status_line(".", lazy.store))
    elif as_json:
        terminal.echo_json(_status(lazy).to_json())
    else:
        status = _status(lazy)
        terminal.echo(*status_lines(status, everything=everything))
        if status.hook_failures:
            log = hook_log.log_path(Location(".", lazy.store))
            terminal.echo(f"  To dismiss these, delete {terminal.safe(log)}")


def _status(lazy: LazyProject) -> Status:
    try:
        return lazy.project.status()
    except cas.CasError:
        # What stops this command has probably stopped the hooks too.
        for text in failure_lines(hook_log.failures(Location(".", lazy.store))):
            terminal.tell(text)
        raise
