"""`cas bisect`"""

from __future__ import annotations

import click

import cas
from cas_cli import terminal
from cas_cli.display.bisect import bisection_lines
from cas_cli.failures import NO
from cas_cli.options import complete_ref, json_option, pass_project


class _WithCommand(click.Command):
    """BAD is optional, so only the `--` tells it from the command's first word, and click drops that."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if (
            "--" not in args
            and len(args) > 2
            and not ctx.resilient_parsing
            and not {"-h", "--help"} & {*args}
        ):
            raise cas.InputError("The command must come after --", "Such as `cas bisect GOOD -- pytest -x`")
        dashes = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:dashes])
        ctx.params["words"] = args[dashes + 1 :]
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "-- COMMAND..."]


@click.command("bisect", cls=_WithCommand)
@click.argument("good", shell_complete=complete_ref)
@click.argument("bad", required=False, shell_complete=complete_ref)
@json_option
@pass_project
def command(project: cas.Project, good: str, bad: str | None, words: list[str], as_json: bool) -> int:
    """Find the first checkpoint at which a command fails.

    Each try runs in a scratch folder, so the working tree is not touched. BAD defaults to `latest`. As in
    `git bisect run`, the command's status 0 means good, 125 skips, and any other below 128 means bad.

    \b
      cas bisect tests-passing -- pytest -x tests/test_loader.py
    """
    bisection = project.bisect(good, bad, command=words)
    if as_json:
        terminal.echo_json(bisection.to_json())
    else:
        terminal.echo(*bisection_lines(bisection))
    return 0 if bisection.first else NO
