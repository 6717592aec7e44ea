"""Running a tool and reading what it prints. The readers are slow to import, so the tool is started first."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from threading import Event

from cas.errors import InputError
from cas.findings.model import RULE, Audit, Rule
from cas.log import Phase, info
from cas.readers.encoding import without_escapes
from cas.readers.fields import excerpt
from cas.readers.paths import relocate
from cas.text import decode
from cas.tools.commands import tool_of, tool_run_by
from cas.tools.linters import UNKNOWN, tool_named
from cas.tools.process import Finished, Started, run
from cas.tools.tool import Tool

# Python and Node exit with 1 on an uncaught error, as most tools do when they find something.
_CRASHES = (b"Traceback (most recent call last):", b"\nNode.js v")
_TO_A_FILE = frozenset(("-o", "--output", "--output-file"))
_UNREAD = Rule("E902", "error", fatal=True)  # as Python's linters call an error of input


def run_auditor(
    command: Sequence[str],
    cwd: str,
    *,
    tool: str | None = None,
    format: str | None = None,
    ok_statuses: Sequence[int] | None = None,
    env: Mapping[str, str] | None = None,
    allow_incomplete: bool = True,
    cancelled: Event | None = None,
    timeout: float | None = None,
    pattern: str | None = None,
    started: Started | None = None,
    folder: str = "",
) -> list[Audit]:
    """The audits that `command` prints. A failed run gives incomplete ones or an error, never a clean one.

    `tool` names the audits. `ok_statuses` are the statuses, besides 0, of a run that finished and found
    something. `env` is the command's whole environment. Without `allow_incomplete`, a failed run is an error.
    Setting `cancelled` from another thread ends the command and its children, as does the `timeout`.
    `pattern` is a regular expression with named groups that reads one finding from a line.
    `started` is the command's process, if it has been started already.
    `folder` is how an error names `cwd`, if that is not the project's root.
    """
    if pattern:
        from cas.tools.reading import check_pattern

        check_pattern(pattern)
    info("Running `%s` in %s", shlex.join(command), cwd)
    with Phase(f"`{shlex.join(command[:2])}`"), ExitStack() as leaving:
        if variable := (tool_run_by(command) or UNKNOWN).fresh_cache:
            from tempfile import TemporaryDirectory

            cache = leaving.enter_context(TemporaryDirectory(prefix="cas-"))
            env = {variable: cache, **(os.environ if env is None else env)}
        process = run(command, cwd, env, timeout, cancelled, started)
    audits = audits_of(process, tool, format, ok_statuses, pattern)
    if more := _words_past_errors(process, audits[0]):
        (capped,) = run_auditor(
            [*command, *more], cwd, tool=tool, env=env, cancelled=cancelled, timeout=timeout
        )
        _add_unreached(audits[0], capped)
    for audit in audits:
        if audit.package:  # placed now, since two packages may have files of one name
            relocate(audit, cwd, cwd)
            audit.package = ""
        if not (audit.complete or allow_incomplete):
            raise incomplete(audit, folder)
    return audits


def audits_of(
    process: Finished,
    tool: str | None = None,
    format: str | None = None,
    ok_statuses: Sequence[int] | None = None,
    pattern: str | None = None,
) -> list[Audit]:
    """What a command that has ended found, judged by its output and its status."""
    name, status = tool_of(process.args), process.returncode
    ending = f"{name} was killed by signal {-status}" if status < 0 else f"{name} exited with status {status}"
    known = tool_named(name) or tool_named(tool or "")
    audits = _read(process, name, known, ending, format, pattern)
    finished = _has_finished(process, audits, known, ok_statuses)
    if known and known.passes_over:
        _add_unread_files(audits[0], known, process.stderr)
    for audit in audits:
        audit.tool = tool or audit.tool or name
        audit.other_names = None if tool else (*(audit.other_names or ()), name)
        if not finished:
            audit.fail(ending + _last_words(process, or_output=False))
    return audits


def _words_past_errors(process: Finished, audit: Audit) -> tuple[str, ...]:
    """What to add for a second run, if errors hid findings from a command that cas composed."""
    known = tool_run_by(process.args) or UNKNOWN
    is_composed = tuple(process.args[1:]) == (*known.command[1:], *(known.everything or ()))
    return known.past_errors if is_composed and process.returncode and audit.complete else ()


def _add_unreached(audit: Audit, capped: Audit) -> None:
    """Add what only the run without errors found. A rule that the first run denied gives errors."""
    rules = {row[RULE] for rows in audit.files.values() for row in rows}
    errors = {rule.id for rule in rules if rule.severity == "error"}
    for file, rows in capped.files.items():
        reached = {(row[:RULE], row[RULE].id) for row in audit.files[file]}
        for line, column, end_line, end_column, rule, message in rows:
            if ((line, column, end_line, end_column), rule.id) not in reached:
                graded = rule._replace(severity="error") if rule.id in errors else rule
                audit.files[file].append((line, column, end_line, end_column, graded, message))
    audit.complete, audit.problem, audit.warnings = capped.complete, capped.problem, capped.warnings


def incomplete(audit: Audit, folder: str = "") -> InputError:
    where = f" in {folder}" if folder else ""
    reason = f" ({audit.problem})" if audit.problem else ""
    return InputError(
        f"The {audit.tool} audit is incomplete{where}{reason}",
        "Mend what stopped the tool, or pass --allow-incomplete to go on with what it found",
    )


def _read(
    process: Finished, name: str, known: Tool | None, ending: str, format: str | None, pattern: str | None
) -> list[Audit]:
    """The audits on the command's two streams. If it failed, they must hold a finding."""
    from cas.readers.extraction import holds_json_or_xml
    from cas.readers.reports import RefusedReportError
    from cas.tools.reading import read_output

    streams, status = (known or UNKNOWN).streams, process.returncode
    report, aside = process.stdout if "stdout" in streams else b"", process.stderr
    if "stderr" in streams and holds_json_or_xml(aside) and not holds_json_or_xml(report):
        report, aside = aside, report
    if known and not known.may_be_silent and not report.strip():
        raise InputError(
            f"{name} printed no report{_last_words(process)}", "Run it without --json to see why"
        )
    if known and not status and not report.strip() and _must_report(known, process.args):
        raise InputError(
            f"{name} printed no report{_last_words(process)}",
            "Check that it is installed whole, and that it prints its report and writes no file",
        )
    hint = "Run the command yourself to see why it fails"
    if known and known.download:
        hint += f". If it lacks the project's packages, run `{known.download}` first"
    try:
        audits = read_output(report, f"The output of {name}", format, known, pattern, status, aside)
        if not status or any(audit.has_findings for audit in audits):
            return audits
    except InputError as error:
        writer = tool_named(error.tool) if isinstance(error, RefusedReportError) else None
        if not status or (writer and status in writer.statuses):
            raise
        has_flag = known and known.flag in shlex.join(process.args)
        if status in (known or UNKNOWN).statuses and not (has_flag or _has_crashed(process)):
            hint = error.hint or hint
    raise InputError(f"{ending}, and printed no findings that cas can read{_last_words(process)}", hint)


def _must_report(tool: Tool, command: Sequence[str]) -> bool:
    """Whether silence cannot mean a clean run: the command asks for JSON, or sends its report to a file."""
    words = [part for word in command for part in word.split("=", 1)]
    asks = f" {tool.flag} " in f" {' '.join(words)} " or not _TO_A_FILE.isdisjoint(words)
    return asks and not tool.silent_with_flag


def _add_unread_files(audit: Audit, tool: Tool, errors: bytes) -> None:
    """A file that the tool could not read is one that does not parse. Otherwise it would count as clean."""
    for found in re.finditer(tool.passes_over, decode(without_escapes(errors))):
        audit.files[found["file"]].append((1, 1, 1, 1, _UNREAD, found["message"].strip()))


def _has_crashed(process: Finished) -> bool:
    return any(crash in process.stderr for crash in _CRASHES)


def _has_finished(
    process: Finished, audits: list[Audit], known: Tool | None, ok_statuses: Sequence[int] | None
) -> bool:
    """Whether the command's status is that of a run that got to its end."""
    status = process.returncode
    if status == 0 or _has_crashed(process):
        return status == 0
    if ok_statuses is not None:
        return status in ok_statuses
    if audits[0].format == "checkstyle":  # Checkstyle's own status is its count of errors
        errors = sum(row[RULE].severity == "error" for rows in audits[0].files.values() for row in rows)
        if status == errors % 256:
            return True
    return status in (known or tool_named(audits[0].tool) or UNKNOWN).statuses


def _last_words(process: Finished, or_output: bool = True) -> str:
    output = process.stderr.strip() or (process.stdout.strip() if or_output else b"")
    lines = [line for line in decode(without_escapes(output[-4096:])).splitlines() if line.strip()]
    return ": " + " | ".join(excerpt(line) for line in lines[-4:]) if lines else ""
