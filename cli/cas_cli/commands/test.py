"""`cas test`"""

from __future__ import annotations

import sys
from typing import Any

import click

import cas
from cas_cli import terminal
from cas_cli.display.checkpoints import saved_lines
from cas_cli.options import PATH, json_option, pass_project


@click.command("test", context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="-- COMMAND...", nargs=-1)
@click.option("-m", "--message", help="A description of the checkpoint.")
@click.option(
    "--junit",
    metavar="PATH",
    type=PATH,
    multiple=True,
    help="Take the counts from this JUnit XML file or folder.",
)
@json_option
@pass_project
def command(project: cas.Project, words: tuple[str, ...], as_json: bool, **options: Any) -> int:
    """Run the tests, and save a checkpoint if they pass.

    The counts and coverage come from pytest, jest, vitest, cargo, go or JUnit XML. The exit status is the
    command's. With --json, its output goes to standard error.

    \b
      cas test -- pytest --cov
      cas restore tests-passing
    """
    streams = {"stdout": sys.stderr if as_json else sys.stdout, "stderr": sys.stderr}
    last = b"\n"

    def relay(stream: str, piece: bytes) -> None:
        nonlocal last
        last = piece if stream == "stdout" else last
        terminal.relay(piece, streams[stream])

    on_terminal = all(map(terminal.is_terminal, streams.values()))
    run = project.test(words, on_output=relay, terminal=on_terminal, **options)
    if not run.passed:  # the library has said why a run that passed saved nothing
        reason = f"ended with status {run.status}" if run.status else "hid a failure behind status 0"
        terminal.note(f"Nothing saved: the command {reason}" + (f" ({run.tests})" if run.tests else ""))
    if as_json:
        terminal.echo_json(run.to_json())
    elif run.checkpoint:
        terminal.echo(*([] if last.endswith(b"\n") else [""]), *saved_lines(run.checkpoint))
    return run.status
