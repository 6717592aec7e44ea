"""`cas mcp`"""

from __future__ import annotations

import click

import cas
from cas_cli.opening import LazyProject


@click.command("mcp")
@click.pass_obj
def command(lazy: LazyProject) -> None:
    """Serve the checkpoints to an agent over MCP.

    It speaks on standard input and output, and needs the `mcp` extra. Its tools are check, audit, create,
    list, show, diff, findings, next, resume, revert, restore and undo.

    \b
      claude mcp add cas -- cas mcp
    """
    try:
        from cas_cli.mcp import make_server
    except ImportError as error:
        raise cas.InputError(
            f"`cas mcp` needs version 2 of the mcp package ({error})",
            "Install cas with its extra: cas-checkpoints[mcp]",
        ) from None
    make_server(lazy.store).run()
