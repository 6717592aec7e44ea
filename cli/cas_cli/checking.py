"""`cas check` without click. It imports little until the slow tools have been started."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

import cas
from cas.save.head_start import head_start
from cas_cli import terminal
from cas_cli.failures import NO
from cas_cli.plain import read_plainly
from cas_cli.running import end_tools_on_signals, shown
from cas_cli.saving import read_audits

_FLAGS = {"--json": "as_json", "--git-base": "git_base", "--staged": "staged", "--base-policy": "base_policy"}


def plain_options(words: Sequence[str]) -> dict[str, Any] | None:
    """The arguments of `check` for the usual command lines, and None for one that click has to look at."""
    return read_plainly(
        words, arguments=(), flags=_FLAGS, values={"--base": "base"}, lists={"--tool": "tool"}
    )


def with_head_start(options: dict[str, Any], run: Callable[[], int | None]) -> int | None:
    """Start the tools, and then `run` the check that has these plain options."""
    if options.get("staged"):
        return run()
    end_tools_on_signals()
    with head_start(".", options.get("tool", ())):
        import_module("cas_cli.display.verdicts")  # while the tools work, and not after them
        return run()


def check(
    project: cas.Project,
    words: Sequence[str] = (),
    audits: Sequence[str] = (),
    summary: str | None = None,
    format: str | None = None,
    everything: bool = False,
    as_json: bool = False,
    **options: Any,
) -> int:
    """Print the verdict, and return the exit status."""
    from cas_cli.documents import chosen_format

    show = partial(_show, format=chosen_format(format, as_json), everything=everything, summary=summary)
    verdict = shown(lambda: project.check(words, audits=read_audits(audits), **options), show)
    return 0 if verdict.passed else NO


def _show(verdict: cas.Verdict, format: str, everything: bool, summary: str | None) -> None:
    from cas.output.document import of_comparison
    from cas.output.formats import render
    from cas_cli.display.findings import SHOWN
    from cas_cli.display.verdicts import brief_lines, verdict_lines
    from cas_cli.documents import write_document

    if format == "text":
        terminal.echo(*verdict_lines(verdict, everything=everything))
    elif format == "json":
        terminal.echo_json(verdict.to_json())
    else:
        write_document(format, of_comparison(verdict), everything=everything)
        terminal.tell("\n".join(brief_lines(verdict)))
    if summary:
        with open(summary, "a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(render("markdown", of_comparison(verdict)._replace(most=SHOWN)))
