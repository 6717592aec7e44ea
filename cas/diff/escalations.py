"""Findings that survived a change, and got worse."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from cas.findings.matching import Matching, Place
from cas.findings.model import MESSAGE, RULE, SEVERITIES
from cas.findings.unknown_rules import UNKNOWN_RULE

# Other numbers in messages, such as `Argument 2` or `from line 12`, measure nothing.
_OVER_A_LIMIT = (
    r"(?i)\btoo (?:many|long|large|big|high|complex|deep)|complexity|\bexceed|\bmax(?:imum)?\b|\bthreshold"
    r"|\b(?:longer|more|greater) than|line length|\d > \d"
)
_UNDER_A_LIMIT = r"(?i)\btoo (?:few|short|small|low)"
_CODE_OR_POSITION = r"""`[^`]*`|(?<!\w)'[^']*'|"[^"]*"|\b(?:line|column) \d+"""
_NUMBER = r"(?<![\w.-])\d+(?:\.\d+)?(?!\w)"


class Escalation(NamedTuple):
    """A finding's two places, and what rose: its severity, a value that its message measures, or both."""

    old: Place
    new: Place
    severity: bool
    value: bool


def _badness(message: str) -> float | None:
    """The value that a message measures, signed so that more is worse.

    A message gives its limit too, but a value that broke an upper limit is the larger of the two.
    """
    prose = re.sub(_CODE_OR_POSITION, "", message)
    numbers = list(map(float, re.findall(_NUMBER, prose)))
    if numbers and re.search(_UNDER_A_LIMIT, prose):
        return -min(numbers)
    return max(numbers) if numbers and re.search(_OVER_A_LIMIT, prose) else None


def value_rose(old_message: str, new_message: str) -> bool:
    if old_message == new_message:
        return False
    before, after = _badness(old_message), _badness(new_message)
    return before is not None and after is not None and after > before


def escalations(matching: Matching) -> Iterator[Escalation]:
    """Among the findings that are open on both sides."""
    for before, after, pairs in matching.kept:
        for i, j in pairs:
            was, now = before.rows[i], after.rows[j]
            is_same = was[MESSAGE] == now[MESSAGE] and was[RULE] == now[RULE]
            if is_same or was[RULE].suppressed or now[RULE].suppressed:
                continue
            # Where an earlier cas could not read the rule, it did not read the severity either.
            was_read = was[RULE].id != UNKNOWN_RULE or now[RULE].id == UNKNOWN_RULE
            severity = was_read and SEVERITIES.index(now[RULE].severity) < SEVERITIES.index(
                was[RULE].severity
            )
            value = value_rose(was[MESSAGE], now[MESSAGE])
            if severity or value:
                yield Escalation((before, i), (after, j), severity, value)
