"""The values that every format has, made valid, and the error for those that cannot be."""

from __future__ import annotations

from collections.abc import Sequence

from cas.findings.model import MAX_POSITION, NO_FILE, Audit, Rule, fix_tags

UNKNOWN_RULE = "unknown"
# The problem of a SARIF log that may be a clean one or a failed one. Only the command's status tells which.
NO_RESULTS = "the run has no list of results"

_WORDS = {
    "error": "error fatal critical blocker major high e f",
    "warning": "warning warn minor medium performance portability w",
    "info": "info information note notice none hint help message suggestion remark advice ignore low style "
    "convention refactor i c r",
}
_SEVERITIES = {word: severity for severity, words in _WORDS.items() for word in words.split()}
_SEVERITIES["fatal error"] = "error"
_MAX_UNKNOWN_WORDS = 5


class UnreadableError(Exception):
    """A reader's refusal. `cause` continues a sentence that starts with the report's name.

    `tool` is the tool that wrote the report, where another of its formats would serve.
    """

    def __init__(self, cause: str, hint: str | None = None, tool: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.hint = hint
        self.tool = tool


class EmptyError(Exception):
    """The report holds nothing, or nothing but noise."""


class Rules(dict[Rule, Rule]):
    """`rules[Rule(...)]` is the one shared copy of that rule."""

    def __missing__(self, rule: Rule) -> Rule:
        self[rule] = rule
        return rule


def position(value: int | None) -> int:
    """A line or column, or 0 for what tools write when they have none: null, -1, a huge sentinel."""
    return value if value and 0 < value < MAX_POSITION else 0


def position_from_zero(value: int | None) -> int:
    return 0 if value is None else position(value + 1)


def position_from_text(digits: str | None) -> int:
    return int(digits) if digits and len(digits) < 16 and digits.isdecimal() else 0  # below MAX_POSITION


def severity_of(word: str | None, audit: Audit | None = None) -> str:
    """One of our three severities for a tool's own word. The `audit` gets a warning of an unknown one."""
    severity = _SEVERITIES.get((word or "warning").strip().lower())
    if severity is None and audit and len(audit.warnings) < _MAX_UNKNOWN_WORDS:
        warning = f"the severity {excerpt(word or '', 40)!r} is unknown to cas, and counts as a warning"
        audit.warnings += [warning] * (warning not in audit.warnings)
    return severity or "warning"


class Collector:
    """Builds an audit from the findings of a report, in the tool's own words and numbers."""

    def __init__(self, tool: str, version: str | None = None) -> None:
        self.audit = Audit(tool, version=version)
        self._rules = Rules()

    def add(
        self,
        path: str | None,
        span: Sequence[int | None],
        rule: str | None,
        severity: str | None,
        message: str,
        *,
        url: str | None = None,
        fixable: object = False,
        suppressed: bool = False,
    ) -> None:
        """`span` is line, column, end line and end column, from 1, as far as the tool gives them."""
        line, column, end_line, end_column = map(position, (*span, 0, 0, 0, 0)[:4])
        grade = severity_of(severity, self.audit)
        shared = self._rules[Rule(rule or UNKNOWN_RULE, grade, url or "", fix_tags(fixable), suppressed)]
        self.audit.files[path or NO_FILE].append((line, column, end_line, end_column, shared, message))

    def check_total(self, total: int, elsewhere: int) -> None:
        listed = elsewhere + sum(map(len, self.audit.files.values()))
        if total > listed:
            self.audit.fail(f"the report lists {listed:,} of its {total:,} findings")


def excerpt_at(file: str | None, line: int | None, message: str) -> str:
    """A finding's message after its place, as far as that is known."""
    place = f"{file}:{line}" if file and line and line > 0 else file
    return f"{excerpt(place)}: {excerpt(message)}" if place else excerpt(message)


def excerpt(text: str, length: int = 160) -> str:
    """Outside text made fit for a one-line message."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: length * 4]).split())
    return line if len(line) <= length else line[: length - 3] + "..."
