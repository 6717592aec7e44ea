"""`cas prune`"""

from __future__ import annotations

from typing import Any

import click

import cas
from cas_cli.display.maintenance import remove_with_consent
from cas_cli.options import Count, confirm_options, json_option, pass_project

_COUNT = Count(0)


@click.command("prune")
@click.option("--keep-last", metavar="N", type=_COUNT, help="Keep the N newest.")
@click.option(
    "--keep-daily", metavar="N", type=_COUNT, help="Keep one for each of the last N days that have any."
)
@click.option(
    "--keep-weekly", metavar="N", type=_COUNT, help="Keep one for each of the last N weeks that have any."
)
@click.option(
    "--keep-monthly", metavar="N", type=_COUNT, help="Keep one for each of the last N months that have any."
)
@click.option("--keep-within", metavar="AGE", help="Keep all that are younger than AGE: 12h, 7d, 6mo.")
@click.option("--older-than", metavar="AGE", help="Remove only those that are older than AGE.")
@click.option("--type", metavar="TYPE", multiple=True, help="Look only at those of this type.")
@click.option("--all", is_flag=True, help="Also remove named manual, tagged and backfilled ones.")
@confirm_options
@json_option
@pass_project
def command(project: cas.Project, yes: bool, dry_run: bool, as_json: bool, **policy: Any) -> None:
    """Remove the checkpoints that a policy does not keep.

    It removes every checkpoint that the options do not keep. The active and latest checkpoints always stay,
    and so do each branch's newest baseline and those that `undo` or a running agent's session needs.

    \b
      cas prune --keep-last 100 --keep-daily 30 --dry-run
    """
    remove_with_consent(
        lambda dry, ids: project.prune(**policy, dry_run=dry, only=ids),
        yes=yes,
        dry_run=dry_run,
        as_json=as_json,
    )
