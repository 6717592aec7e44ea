"""Comparing with an audit whose report an earlier cas could read only in part.

Such a finding has the rule `unknown`, and its real rule may still stand in its message.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from cas.findings.audited import AuditedFile
from cas.findings.messages import gist
from cas.findings.model import MESSAGE, RULE, Row, Rule

UNKNOWN_RULE = "unknown"
_PREFIX = r"^(?:\[[^\]]*\]|\S+)[ :-]*"  # `error: `, `G101: ` or `[warning] `
_SUFFIX = r"(?<!\s)\s*(?:\[[^\[\]]*\]|\([^()]*\))$"  # ` [no-undef]` or ` (errcheck)`
_MOST_LABELS = 3


def _without_labels(message: str) -> Iterator[str]:
    """The message, and what is left of it as more and more labels are cut from its ends."""
    for _ in range(_MOST_LABELS + 1):
        rest = message
        for _ in range(_MOST_LABELS):
            yield rest
            rest = re.sub(_SUFFIX, "", rest)
        message = re.sub(_PREFIX, "", message)


def is_read_better(was: Row, now: Row) -> bool:
    """Whether two findings on one line are one, read with and without its rule."""
    if (was[RULE].id == UNKNOWN_RULE) == (now[RULE].id == UNKNOWN_RULE):
        return False
    whole, part = (was, now) if was[RULE].id == UNKNOWN_RULE else (now, was)
    return gist(part[MESSAGE]) in gist(whole[MESSAGE])


def _has_unknown_rule(file: AuditedFile) -> bool:
    return UNKNOWN_RULE in [row[RULE].id for row in file.rows]


def stand_ins(files: Iterable[AuditedFile], others: list[AuditedFile]) -> dict[AuditedFile, AuditedFile]:
    """For each file with unknown rules, a copy whose findings read as their like does in `others`."""
    unread = list(filter(_has_unknown_rule, files))
    known: dict[str, tuple[Rule, str]] = {
        gist(row[MESSAGE]): (row[RULE], row[MESSAGE])
        for file in (others if unread else ())
        for row in file.rows
        if row[RULE].id != UNKNOWN_RULE
    }

    def read_better(row: Row) -> Row:
        if row[RULE].id == UNKNOWN_RULE:
            for message in _without_labels(row[MESSAGE]):
                if like := known.get(gist(message)):
                    return (*row[:RULE], like[0], message)
        return row

    return {
        file: AuditedFile(file.path, list(map(read_better, file.rows)), file.hash, file.read)
        for file in (unread if known else ())
    }
