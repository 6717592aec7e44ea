"""`cas verify`"""

from __future__ import annotations

import click

import cas
from cas.maintenance.examine import Damage, Verification
from cas.text import plural
from cas_cli import terminal
from cas_cli.display.table import rest, table
from cas_cli.failures import NO
from cas_cli.options import all_option, json_option, pass_project

_SHOWN = 20


@click.command("verify")
@click.option("--repair", is_flag=True, help="Repair what it can, from the working tree and git.")
@click.option("--remote", metavar="[REMOTE]", is_flag=False, flag_value="", help="Check a remote instead.")
@all_option
@json_option
@pass_project
def command(project: cas.Project, repair: bool, remote: str | None, everything: bool, as_json: bool) -> int:
    """Check the store for damage, and repair it if asked.

    It checks every hash and reference, and ends with status 1 if there is damage. A repair never discards
    anything.

    \b
      cas verify --repair
    """
    result = project.verify(repair=repair, remote=remote or remote is not None)
    if as_json:
        terminal.echo_json(result.to_json())
    elif result.ok and not (result.checkpoints or result.objects or result.repaired):
        terminal.echo("There is no checkpoint to check")
    else:
        terminal.echo(*_lines(result, None if everything else _SHOWN))
        if not result.ok and remote is None and not repair:
            terminal.echo("Try `cas verify --repair`")
        elif result.damaged:
            terminal.echo(
                "The tree and git cannot heal these. To give them up, `cas rm` them and run `cas gc`"
            )
    return 0 if result.ok else NO


def _lost(damage: Damage) -> str:
    lost = ["its record"] if damage.record else []
    lost += ["all files" if path == "." else path for path in damage.paths]
    lost += ["its findings" if path == "." else f"the findings of {path}" for path in damage.findings]
    return ", ".join(lost)


def _lines(result: Verification, most: int | None) -> list[str]:
    checked = plural(result.checkpoints, "checkpoint")
    checked += f" and {plural(result.objects, 'object')}" if result.objects else ""
    shown = result.damaged[:most]
    verdict = f"damage in {plural(len(result.damaged), 'checkpoint')}" if result.damaged else "damage found"
    return [
        *map(terminal.safe, (*result.repaired, *result.problems)),
        *table([[(damage.checkpoint, "yellow"), _lost(damage)] for damage in shown]),
        *rest(len(result.damaged) - len(shown)),
        f"Checked {checked}: "
        + (terminal.paint("all whole", "green") if result.ok else terminal.paint(verdict, "red")),
    ]
