"""Reading a report with all that the records know of the tools."""

from __future__ import annotations

import re
from collections.abc import MutableSequence
from functools import cache
from operator import attrgetter, itemgetter

from cas.errors import InputError
from cas.findings.model import LINE, MESSAGE, RULE, Audit, Row
from cas.log import debug
from cas.readers.fields import excerpt, excerpt_at
from cas.readers.origin import Origin
from cas.readers.reports import RefusedReportError, read_report
from cas.tools.linters import TOOLS, UNKNOWN, tool_named
from cas.tools.tool import Tool

_DIALECTS = {name: tool.dialect for name, tool in TOOLS.items() if tool.dialect}
_GROUPS = ("file", "line", "column", "end_line", "end_column", "severity", "rule", "message", "fixable")
# These formats name their tools. Any other name is a guess, and a command is better evidence.
_NAMING_FORMATS = ("sarif", "cas")
_rule_of, _id_of = itemgetter(RULE), attrgetter("id")


def read_output(
    data: bytes,
    source: str,
    format: str | None = None,
    tool: Tool | None = None,
    pattern: str | None = None,
    status: int | None = None,
    aside: bytes = b"",
) -> list[Audit]:
    """The audits in a report. `tool` wrote it, if that is known. `Origin` explains the other arguments."""
    try:
        audits = read_report(data, source, format, origin_of(tool, pattern, status, aside))
    except RefusedReportError as error:
        writer = tool or tool_named(error.tool)
        if writer and writer.flag and not pattern:
            error.hint = f"For a format that cas reads, add `{writer.flag}` to {writer.name}'s command"
        raise
    for audit in audits:
        interpret(audit, tool)
        debug("%s: %r in the format %s", source, audit, audit.format)
    return audits


def origin_of(
    tool: Tool | None, pattern: str | None = None, status: int | None = None, aside: bytes = b""
) -> Origin:
    known = tool or UNKNOWN
    return Origin(known.name, _DIALECTS, pattern, known.json_format, status, aside)


def interpret(audit: Audit, tool: Tool | None) -> None:
    """Name an audit's tool, and see which of its findings say that the tool gave up on a file or the run."""
    if tool and audit.format not in _NAMING_FORMATS:
        audit.tool = tool.name
    writer = tool_named(audit.tool)
    audit.other_names = (*(audit.other_names or ()), *(writer.former_names if writer else ()))
    for rows in audit.files.values():
        mark_unparsed(audit.tool, rows)
    if writer and (stop := _stop(writer, audit)):
        file, row = stop
        audit.fail(f"an error stopped {writer.name}: {excerpt_at(file, row[LINE], row[MESSAGE])}")


def check_pattern(pattern: str) -> None:
    hint = f"Its named groups may be: {', '.join(_GROUPS)}"
    try:
        groups = re.compile(pattern).groupindex
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(
            f"The pattern {excerpt(pattern)} is not a regular expression: {error}", hint
        ) from None
    if unknown := [name for name in groups if name not in _GROUPS]:
        raise InputError(f"The pattern {excerpt(pattern)} has an unknown group, {unknown[0]}", hint)
    if not groups:
        raise InputError(f"The pattern {excerpt(pattern)} has no named group, such as (?P<file>.+)", hint)


@cache
def _unparsed_rules(name: str) -> dict[str, str]:
    if name:
        return dict((tool_named(name) or UNKNOWN).unparsed)
    return dict((*TOOLS["pylint"].unparsed, *UNKNOWN.unparsed))  # whose rules converters pass on as they are


def mark_unparsed(tool: str, rows: MutableSequence[Row]) -> None:
    """Make those of a file's findings fatal which say that the tool gave up on it."""
    unparsed = _unparsed_rules(tool)
    # Converters put their own name before a rule, as in `flake8.E999`.
    starts = {name: unparsed.get(name.rpartition(".")[2]) for name in set(map(_id_of, map(_rule_of, rows)))}
    if any(start is not None for start in starts.values()):
        for at, (line, column, end_line, end_column, rule, message) in enumerate(rows):
            if (start := starts[rule.id]) is not None and re.match(start, message):
                rows[at] = (line, column, end_line, end_column, rule._replace(fatal=True), message)


def _stop(tool: Tool, audit: Audit) -> tuple[str, Row] | None:
    """The finding that shows that the tool did not get to the end, after its file."""
    if not (tool.stops or tool.may_stop):
        return None
    rows = [(file, row) for file, own in audit.files.items() for row in own]
    placed = {row[RULE].id for file, own in audit.files.items() if file for row in own}
    if stopping := {rule for rule in placed if re.fullmatch(tool.stops, rule)}:
        return next((file, row) for file, row in rows if row[RULE].id in stopping)
    if rows and tool.may_stop and all(re.fullmatch(tool.may_stop, rule) for rule in placed):
        return rows[0]
    return None
