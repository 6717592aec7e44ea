"""`cas goals`"""

from __future__ import annotations

import click

import cas
from cas_cli import terminal
from cas_cli.display.goals import goal_lines
from cas_cli.options import all_option, json_option, pass_project, ref_or_option


@click.command("goals")
@ref_or_option
@click.option("--goal", metavar="NAME", multiple=True, help="Only this goal.")
@click.option("--branch", metavar="NAME", help="Follow this branch instead of the current one.")
@all_option
@json_option
@pass_project
def command(
    project: cas.Project,
    ref: str | None,
    goal: tuple[str, ...],
    branch: str | None,
    everything: bool,
    as_json: bool,
) -> None:
    """Show where each goal stands, and when it will be reached.

    Goals are set under [[goals]] in cas.toml. The forecast continues the rate of the last 90 days. Silenced
    and unchecked findings do not count as progress.

    \b
      cas goals
      cas goals --goal typed-api --json
    """
    goals = project.goals(ref, goal=goal, branch=branch)
    if as_json:
        terminal.echo_json([each.to_json() for each in goals])
    elif goals:
        terminal.echo(*goal_lines(goals, everything=everything))
    else:
        example = ("[[goals]]", 'name = "typed-api"', 'rules = ["ANN*"]', "target = 0")
        terminal.echo("There are no goals yet. Add one to cas.toml:", "", *(f"  {line}" for line in example))
