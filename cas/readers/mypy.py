"""mypy's `--output json`."""

from __future__ import annotations

import re

import msgspec

from cas.findings.model import Audit
from cas.readers.fields import Collector, excerpt_at, position, position_from_zero

# The errors that have the code `syntax` although mypy goes on to check the file.
_CHECKS_ON = (
    r'(?i)Invalid "type: ignore"|Type ignore with error code|Syntax error in type (?:comment|annotation)'
    r"|Type signature has too|Function has duplicate type signatures|Ellipses cannot|.* argument constructor"
    r"|Expected (?:arg constructor|string literal)|(?:Await|Named|Yield) expression cannot be used"
)


class _Error(msgspec.Struct, gc=False):
    file: str
    message: str
    severity: str
    line: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    code: str | None = None


def read(data: memoryview) -> list[Audit]:
    report = Collector("mypy")
    for found in msgspec.json.Decoder(_Error).decode_lines(data):
        if found.severity == "note" and not is_own_note(found.code, found.message):
            continue
        end_column = position(found.end_line) and position_from_zero(found.end_column)
        span = (found.line, position_from_zero(found.column), found.end_line, end_column)
        report.add(found.file, span, found.code, found.severity, found.message)
        if found.severity == "error" and is_blocking(found.code, found.message):
            report.audit.fail(f"an error stopped mypy: {excerpt_at(found.file, found.line, found.message)}")
    return [report.audit]


def is_own_note(code: str | None, message: str) -> bool:
    """Whether a note is a finding. The others explain an error, and some come only when the cache is cold."""
    return code in ("annotation-unchecked", "deprecated") or message.startswith("Revealed ")


def is_blocking(code: str | None, message: str) -> bool:
    return code is None or (code == "syntax" and not re.match(_CHECKS_ON, message))
