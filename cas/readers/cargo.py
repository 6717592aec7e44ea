"""cargo's `--message-format json`, for clippy and for the compiler's own lints."""

from __future__ import annotations

import os
import re

import msgspec

from cas.findings.model import Audit
from cas.readers.fields import Collector, excerpt_at


class _Expansion(msgspec.Struct):
    span: _Span


class _Span(msgspec.Struct):
    file_name: str
    line_start: int
    column_start: int
    line_end: int
    column_end: int
    is_primary: bool = False
    suggestion_applicability: str | None = None
    expansion: _Expansion | None = None


class _Code(msgspec.Struct):
    code: str


class _Diagnostic(msgspec.Struct):
    message: str
    level: str
    code: _Code | None = None
    spans: list[_Span] = []
    children: list[_Diagnostic] = []


class _Message(msgspec.Struct):
    reason: str
    message: _Diagnostic | None = None
    success: bool = True


_SUMMARY = r"aborting due to|\d+ warnings? emitted"


def read(data: memoryview) -> list[Audit]:
    messages = msgspec.json.Decoder(_Message).decode_lines(data)
    report = Collector("clippy")
    for found in (each.message for each in messages if each.message):
        if found.level != "failure-note" and (found.spans or not re.match(_SUMMARY, found.message)):
            _add(report, found)
    audit = report.audit
    for rows in audit.files.values():
        rows[:] = dict.fromkeys(rows)  # a file is compiled once for each target that has it
    if messages[-1].reason != "build-finished":
        audit.fail("cargo's messages stop before the end of the build")
    elif audit.complete and not messages[-1].success:
        if any(each.message and each.message.level == "error" for each in messages):
            audit.warnings.append("an error keeps dependent crates unchecked: add `-- --cap-lints warn`")
        else:
            audit.fail("the build failed")
    return [audit]


def _add(report: Collector, found: _Diagnostic) -> None:
    at = next((span for span in found.spans if span.is_primary), None)
    while at and at.expansion and (os.path.isabs(at.file_name) or at.file_name.startswith("<")):
        at = at.expansion.span  # from another crate's macro to the place that uses it
    span = (at.line_start, at.column_start, at.line_end, at.column_end) if at else ()
    suggested = (span.suggestion_applicability for child in found.children for span in child.spans)
    rule, level = found.code.code if found.code else None, found.level.partition(":")[0]
    report.add(
        at.file_name if at else None,
        span,
        rule,
        level,
        found.message,
        fixable="MachineApplicable" in suggested,
    )
    if level == "error" and (rule is None or re.fullmatch(r"E\d+", rule)):
        cause = excerpt_at(at.file_name if at else None, at.line_start if at else None, found.message)
        report.audit.fail(f"the code does not compile: {cause}")
