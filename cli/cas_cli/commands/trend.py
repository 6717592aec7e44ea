"""`cas trend`"""

from __future__ import annotations

from typing import Any

import click

import cas
from cas.analysis.grouping import GROUPINGS
from cas_cli.display.trend import print_trend
from cas_cli.documents import chosen_format
from cas_cli.filters import filter_options, path_option
from cas_cli.options import Count, WithAlias, all_option, json_option, pass_project, path_goes, ref_or_option


@click.command("trend")
@ref_or_option
@click.option("--by", type=click.Choice(GROUPINGS), help="Add a row for each of these.")
@click.option("--branch", metavar="NAME", help="Follow this branch instead of the current one.")
@click.option("--since", metavar="TIME", help="Only from this time on: 2026-01-15, or 90d.")
@filter_options
@path_option(cls=WithAlias, alias="--folder")
@click.option("--depth", metavar="N", type=Count(1), default=1, help="With --by folder, group N levels down.")
@click.option("--format", type=click.Choice(["text", "json", "csv"]), help="The output's format.")
@all_option
@json_option
@pass_project
@path_goes("cas trend --path")
def command(
    project: cas.Project, format: str | None, everything: bool, as_json: bool, **options: Any
) -> None:
    """Chart open, new and fixed findings over time.

    It charts the audits up to REF, marks where rules were turned on (^) or off (v), and gives the pace of the
    last 90 days. Silenced and unchecked findings do not count as progress. To get a history from past
    commits, run `cas backfill` first.

    \b
      cas trend --by rule --since 6mo
      cas trend --by folder --path src --format csv
    """
    print_trend(project, chosen_format(format, as_json), everything, **options)
