"""`cas tools`"""

from __future__ import annotations

import os
import shlex
from typing import TYPE_CHECKING

import click

import cas
from cas_cli import terminal
from cas_cli.display.table import Cell, table
from cas_cli.options import json_option, pass_project

if TYPE_CHECKING:
    from cas.save.auditors import ToolInUse


@click.command("tools")
@json_option
@pass_project
def command(project: cas.Project, as_json: bool) -> None:
    """List the linters that check and audit would run.

    They are those under [audits] in the settings, or else the tools whose settings files the project has.
    Programs come from the project's own environment first, and then from the PATH.

    \b
      cas tools
    """
    tools = project.tools()
    if as_json:
        terminal.echo_json([tool.to_json() for tool in tools])
    elif tools:
        terminal.echo(*table([_row(tool, project.root) for tool in tools]))
    else:
        terminal.echo(
            "cas found no linter's settings file, such as ruff.toml or eslint.config.js. To name a linter"
            " yourself, put a line such as `ruff = true` under [audits] in cas.toml"
        )


def _row(tool: ToolInUse, root: str) -> list[Cell]:
    how: Cell = (": ".join(filter(None, ["not installed", tool.install])), "red")
    if tool.command:
        program, *arguments = tool.command
        how = shlex.join([program.removeprefix(root + os.sep), *arguments]).replace("'{files}'", "{files}")
    return [(tool.name, "bold"), tool.version or "", (tool.source or "", "dim"), how]
