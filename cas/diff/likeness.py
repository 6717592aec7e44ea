"""What tells that a new finding is one that was fixed before: its rule, its message and its line of code."""

from __future__ import annotations

from binascii import crc32
from collections.abc import Hashable

from cas.findings.audited import AuditedFile
from cas.findings.messages import gist

_LONG_LINE = 2000

Likeness = tuple[str, str, Hashable]


def likeness_of(file: AuditedFile, index: int) -> Likeness:
    line, column, end_line, end_column, rule, message = file.rows[index]
    text = file.source and file.source.text(line)
    if text and len(text) > _LONG_LINE:
        text = None  # all the findings of a minified line would be alike
    return rule.id, gist(message), (column, end_line - line, end_column) if text is None else text


def clue_to(likeness: Likeness) -> int:
    """One byte of its hash. That is enough to tell most findings of one file and rule apart."""
    return crc32(ascii(likeness).encode()) & 0xFF
