"""`cas check`"""

from __future__ import annotations

from typing import Any

import click

import cas
from cas_cli.checking import check
from cas_cli.formats import format_options
from cas_cli.options import PATH, complete_ref, pass_project
from cas_cli.trailing import TrailingCommand


@click.command("check", cls=TrailingCommand)
@click.option(
    "--base",
    metavar="REF",
    shell_complete=complete_ref,
    help="The branch, commit or checkpoint to compare with.",
)
@click.option("--git-base", is_flag=True, help="Compare with the merge base, not with your last audit.")
@click.option("--staged", is_flag=True, help="Judge what is staged, not the working tree.")
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "info"], case_sensitive=False),
    metavar="SEVERITY",
    help="The lowest severity that fails: error, warning or info (the default).",
)
@click.option(
    "--forbid",
    type=click.Choice(["silenced", "unchecked", "deleted", "escalated"]),
    metavar="KIND",
    multiple=True,
    help="Fail on silenced, unchecked, deleted or escalated findings too.",
)
@click.option("--adopt", metavar="RULE|all", multiple=True, help="Let a newly enabled rule pass in old code.")
@click.option("--base-policy", is_flag=True, help="Judge by the base's settings, not the change's.")
@click.option("--stored-baseline", is_flag=True, help="Never audit the base: use what is stored.")
@click.option(
    "--make-baseline", is_flag=True, help="Audit the base even with a command that cas does not know."
)
@click.option("--allow-incomplete", is_flag=True, help="If a tool crashes, judge what it did find.")
@click.option("--remote", metavar="REMOTE", help="Look for a stored baseline on this remote too.")
@click.option(
    "--tool",
    metavar="NAME",
    multiple=True,
    help="Run only this linter. With a command or a report, name its findings.",
)
@click.option(
    "--audit", "audits", metavar="FILE", type=PATH, multiple=True, help="A tool's report, or - for stdin."
)
@click.option("--audit-format", metavar="NAME", help="The reports' format, if cas cannot tell it.")
@click.option(
    "--scope",
    metavar="PATH",
    type=PATH,
    multiple=True,
    help="The tool looked only here, so keep its other findings.",
)
@click.option(
    "--strip-prefix", metavar="PATH", type=PATH, multiple=True, help="Take this off the reports' paths."
)
@click.option("--allow-empty", is_flag=True, help="Take an empty report as clean (with --tool).")
@click.option(
    "--summary", metavar="FILE", type=PATH, help="Also append the verdict to this file, as Markdown."
)
@format_options
@pass_project
def command(project: cas.Project, **options: Any) -> int:
    """Fail if a change has new findings.

    It runs the project's linters, and compares their findings with those at the merge base of the default
    branch. If you have saved an audit, it compares with the active checkpoint instead, unless you pass
    --git-base. The working tree is not saved. The status is 1 when the change fails, and 2 when there is no
    baseline, or a tool failed or is missing.

    \b
      cas check
      cas check --base main --forbid silenced
      cas check -- ruff check --select ALL
    """
    return check(project, **options)
