"""`cas backfill`"""

from __future__ import annotations

from typing import Any

import click

import cas
from cas.text import plural
from cas_cli import terminal
from cas_cli.options import Count, json_option, pass_project
from cas_cli.running import shown
from cas_cli.trailing import TrailingCommand


@click.command("backfill", cls=TrailingCommand)
@click.argument("range", required=False)
@click.option("--commits", metavar="N", type=Count(1), help="The last N commits (default: 100).")
@click.option("--no-files", is_flag=True, help="Save findings, but no files.")
@click.option(
    "--tool", metavar="NAME", multiple=True, help="Run only this linter. With a command, name its findings."
)
@click.option(
    "--setup", metavar="COMMAND", default="", help="Run this first at each commit, such as 'npm ci'."
)
@click.option("--audit-format", metavar="NAME", help="The reports' format, if cas cannot tell it.")
@json_option
@pass_project
def command(project: cas.Project, words: list[str], no_files: bool, as_json: bool, **options: Any) -> None:
    """Audit past commits, and record each at its own time.

    It works in a scratch folder and follows first parents. With no command, it runs the project's linters.
    With {files} in the command, only the files that a commit changed are audited again. After an interrupt,
    the same command goes on where it stopped.

    \b
      cas backfill
      cas backfill --commits 500 -- ruff check --output-format json {files}
      cas backfill v1.0..main -- mypy --output json src
    """
    shown(lambda: project.backfill(words, files=not no_files, **options), lambda done: _show(done, as_json))


def _show(done: cas.Backfill, as_json: bool) -> None:
    if as_json:
        terminal.echo_json(done.to_json())
        return
    parts = [f"Recorded {plural(len(done.saved), 'commit')}"]
    parts += [f"{done.existing:,} already there"] * bool(done.existing)
    parts += [f"{len(done.skipped):,} skipped where the tool failed"] * bool(done.skipped)
    terminal.echo(", ".join(parts), *(f"  skipped {skipped.commit[:7]}" for skipped in done.skipped))
