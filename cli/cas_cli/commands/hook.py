"""`cas hook`"""

from __future__ import annotations

from collections.abc import Sequence

import click
from click.core import ParameterSource

from cas.errors import InputError
from cas.worktree.location import Location
from cas_cli import terminal
from cas_cli.hooks import agent_install, git_install
from cas_cli.hooks.agent import NAMES, agent_named
from cas_cli.hooks.editing import Edit
from cas_cli.hooks.entry import run_hook
from cas_cli.hooks.turn_events import CHECK_SECONDS
from cas_cli.opening import LazyProject
from cas_cli.options import Count, json_option

_host_argument = click.argument("host", type=click.Choice(["git", *NAMES]))


@click.group("hook")
def command() -> None:
    """Let git or a coding agent save checkpoints by themselves.

    \b
      cas hook install git
      cas hook uninstall claude
    """


def _print(location: Location, edits: Sequence[Edit], closing: str, as_json: bool) -> None:
    rows = [{"path": location.relative(path) or str(path), "action": action} for action, path in edits]
    if as_json:
        terminal.echo_json(rows)
    else:
        terminal.echo(
            *(f"{row['action'].capitalize()} {terminal.safe(row['path'])}" for row in rows), closing
        )


@command.command("install")
@_host_argument
@click.option(
    "--check",
    is_flag=True,
    help="Run the linters at each turn's end, and have the agent repair what it broke.",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=Count(1),
    help=f"How long --check may audit (default: {CHECK_SECONDS}).",
)
@json_option
@click.pass_context
def install(context: click.Context, host: str, check: bool, timeout: int | None, as_json: bool) -> None:
    """Add cas to git's or an agent's hooks, and keep yours.

    For Claude Code it also adds three skills, and a status line where there is none.

    \b
      cas hook install claude --check
    """
    if check and host == "git":
        raise InputError(
            "--check is for an agent's hooks", "To gate commits, run `cas check` from a pre-commit hook"
        )
    if timeout and not check:
        raise InputError("--timeout limits the linters, which run only with --check")
    location = Location(".", context.obj.store)
    # The hooks inherit CAS_STORE, but would know nothing of --store.
    is_named = context.find_root().get_parameter_source("store") == ParameterSource.COMMANDLINE
    store = location.store if is_named else None
    if host == "git":
        _print(
            location,
            git_install.install(location, store),
            "Each commit and push now saves a checkpoint",
            as_json,
        )
        return
    agent = agent_named(host)
    edits = agent_install.install(agent, location, store, (timeout or CHECK_SECONDS) if check else None)
    effects = ", saves checkpoints, and is told what each turn broke" if check else " and saves checkpoints"
    _print(location, edits, f"From its next session, {agent.title} gets a briefing{effects}", as_json)
    if agent.after_install:
        terminal.note(agent.after_install)


@command.command("uninstall")
@_host_argument
@json_option
@click.pass_obj
def uninstall(lazy: LazyProject, host: str, as_json: bool) -> None:
    """Take out what `install` added. The checkpoints stay.

    \b
      cas hook uninstall git
    """
    location = Location(".", lazy.store)
    agent = None if host == "git" else agent_named(host)
    edits = agent_install.uninstall(agent, location) if agent else git_install.uninstall(location)
    whose = f"{agent.title if agent else 'git'}'s"
    _print(location, edits, f"cas {'is no longer' if edits else 'was not'} in {whose} hooks", as_json)


@command.command("run", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="HOST EVENT", nargs=-1)
@click.pass_obj
def run(lazy: LazyProject, arguments: tuple[str, ...]) -> int:
    """Do what an installed hook does. It always exits with 0.

    \b
      cas hook run git post-commit
      echo '{"cwd": "."}' | cas hook run claude Stop
    """
    return run_hook(list(arguments), lazy.store)
