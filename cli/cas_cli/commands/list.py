"""`cas list`"""

from __future__ import annotations

from typing import Any

import click

import cas
from cas_cli.display.listing import print_list
from cas_cli.options import Count, json_option, pass_project


@click.command("list")
@click.option("-n", "--limit", metavar="N", type=Count(0), help="Show N instead of 20.")
@click.option("--all", is_flag=True, help="Show every one, safety checkpoints and baselines too.")
@click.option("-l", "--long", is_flag=True, help="Also show the commit, date, and lines added and removed.")
@click.option("--branch", metavar="NAME", help="Only those on this branch.")
@click.option("--type", metavar="TYPE", multiple=True, help="Only those of this type.")
@click.option("--tag", multiple=True, help="Only those with this tag.")
@click.option("--thread", metavar="ID", help="Only those of this Amp thread.")
@click.option("--session", metavar="ID", help="Only those of the agent's session whose id starts so.")
@click.option("--since", metavar="TIME", help="Only from this time on: 2026-01-15, or 7d.")
@click.option("--until", metavar="TIME", help="Only up to this time.")
@json_option
@pass_project
def command(project: cas.Project, **options: Any) -> None:
    """List checkpoints, newest first.

    NEW, FIXED and FILES count what changed since the checkpoint before.

    \b
      cas list --type manual --since 7d
    """
    print_list(project, **options)
