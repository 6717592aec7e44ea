"""`cas create` without click, which takes longer to import than a usual save takes."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import cas
from cas_cli import terminal
from cas_cli.plain import read_plainly

_VALUES = {"-m": "message", "--message": "message", "--tool": "tool"}
_FLAGS = {"--json": "as_json", "--no-files": "no_files"}
_NEEDED_NEXT = ("cas.save.create", "cas.tools.reading", "cas.readers.sections.reading", "cas.diff.breakdown")


def plain_options(words: Sequence[str]) -> dict[str, Any] | None:
    """The arguments of `save` for the usual command lines, and None for one that click has to look at."""
    return read_plainly(words, arguments=("name",), flags=_FLAGS, values=_VALUES, lists={"--audit": "audits"})


def save(
    project: cas.Project, audits: Sequence[str], no_files: bool = False, as_json: bool = False, **options: Any
) -> None:
    saved = project.create(audits=read_audits(audits), files=not no_files, **options)
    if saved.created and saved.name and not audits and os.path.isfile(saved.name):
        terminal.note(f"{saved.name} was taken as the checkpoint's name. A report goes after --audit")
    if as_json:
        terminal.echo_json(saved.to_json())
    else:
        from cas_cli.display.checkpoints import saved_lines

        terminal.echo(*saved_lines(saved))


def read_audits(audits: Sequence[str]) -> list[Any]:
    """`--audit` values as the library takes them, with standard input read."""
    if "-" not in audits:
        return list(audits)
    if audits.count("-") > 1:
        raise cas.InputError("Standard input can hold only one report", "Save the others to files")
    if sys.stdin is None or sys.stdin.isatty():
        raise cas.InputError(
            "`--audit -` reads a report from a pipe, and there is none",
            "Try `ruff check --output-format json | cas create --audit -`",
        )
    from cas.readers.limits import MAX_REPORT_BYTES
    from cas.save.reports import NamedReport

    for module in _NEEDED_NEXT:  # while the tool is still at work
        import_module(module)
    piped = NamedReport("Standard input", sys.stdin.buffer.read(MAX_REPORT_BYTES + 1))
    return [piped if audit == "-" else audit for audit in audits]
