"""pyright's `--outputjson`."""

from __future__ import annotations

import msgspec

from cas.findings.model import NO_FILE, Audit
from cas.readers.fields import Collector, position_from_zero


class _Point(msgspec.Struct, gc=False):
    line: int
    character: int


class _Range(msgspec.Struct, gc=False):
    start: _Point
    end: _Point


class _Diagnostic(msgspec.Struct, gc=False):
    severity: str
    message: str
    file: str = NO_FILE
    range: _Range | None = None
    rule: str | None = None


class _Summary(msgspec.Struct, rename="camel"):
    files_analyzed: int | None = None
    error_count: int = 0


class _Report(msgspec.Struct, rename="camel"):
    general_diagnostics: list[_Diagnostic]
    version: str | None = None
    summary: _Summary = msgspec.field(default_factory=_Summary)


def read(data: memoryview, elsewhere: int = 0) -> list[Audit]:
    """`elsewhere` is the number of findings that were cut out of the report as sections."""
    document = msgspec.json.decode(data, type=_Report)
    report, summary = Collector("pyright", document.version), document.summary
    for found in document.general_diagnostics:
        at = found.range
        span = (at.start.line, at.start.character, at.end.line, at.end.character) if at else ()
        report.add(found.file, [*map(position_from_zero, span)], found.rule, found.severity, found.message)
    if summary.files_analyzed == 0:
        report.audit.fail("pyright analysed no files")
    # Under `--level`, it counts warnings that it does not list.
    report.check_total(summary.error_count, elsewhere)
    return [report.audit]
