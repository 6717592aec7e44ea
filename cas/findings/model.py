"""Findings as users see them, and the rows that cas works on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, MutableSequence, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any, Final, NamedTuple

from cas.errors import InputError

SEVERITIES = ("error", "warning", "info")
NO_FILE = ""
MAX_POSITION = 2**53
# The last tag of a rule whose findings the tool can fix by itself. A stored rule has no room for a field.
FIXABLE = "cas:fixable"

Range = tuple[int | None, int | None, int | None, int | None]


class _FixableTags(tuple[str, ...]):
    """The tags of a finding that has an automatic fix. Callers unpack a finding, so it can gain no field."""


class Finding(NamedTuple):
    """One thing that a tool reported. `range` is start line, start column, end line, end column, from 1."""

    tool: str
    rule: str
    severity: str
    message: str
    file: str | None = None
    range: Range | None = None
    docs_url: str | None = None
    tags: tuple[str, ...] = ()
    suppressed: bool = False

    @property
    def fixable(self) -> bool:
        """Whether the tool has an automatic fix for it."""
        return isinstance(self.tags, _FixableTags)

    def to_json(self) -> dict[str, Any]:
        return {
            "tool": self.tool,
            "rule": self.rule,
            "severity": self.severity,
            "message": self.message,
            "file": self.file,
            "range": self.range and list(self.range),
            "docsUrl": self.docs_url,
            "tags": list(self.tags),
            **({"suppressed": True} if self.suppressed else {}),
            **({"fixable": True} if self.fixable else {}),
        }


class Rule(NamedTuple):
    """All that a finding shares with others of its kind."""

    id: str
    severity: str
    docs_url: str = ""
    tags: tuple[str, ...] = ()
    suppressed: bool = False
    fatal: bool = False  # the tool could not parse the file, so it did not look for anything else there

    @property
    def fixable(self) -> bool:
        return self.tags[-1:] == (FIXABLE,)


# Line, column, end line, end column, rule and message, with 0 for a part that the tool did not give.
# Plain tuples sort and transpose in native code, which is most of what `create` does with them.
Row = tuple[int, int, int, int, Rule, str]
LINE: Final = 0
COLUMN: Final = 1
END_LINE: Final = 2
END_COLUMN: Final = 3
RULE: Final = 4
MESSAGE: Final = 5
# Rows, transposed.
Columns = tuple[Sequence[int], Sequence[int], Sequence[int], Sequence[int], Sequence[Rule], Sequence[str]]


def fix_tags(fixable: object) -> tuple[str, ...]:
    return (FIXABLE,) if fixable else ()


@lru_cache(maxsize=1 << 10)
def _public_tags(tags: tuple[str, ...]) -> tuple[str, ...]:
    return _FixableTags(tags[:-1]) if tags[-1:] == (FIXABLE,) else tags


def finding_of(tool: str, path: str, row: Row) -> Finding:
    line, column, end_line, end_column, rule, message = row
    span = (line or None, column or None, end_line or None, end_column or None)
    fields = (
        tool,
        rule.id,
        rule.severity,
        message,
        path or None,
        span if line or column or end_line or end_column else None,
        rule.docs_url or None,
        rule.tags and _public_tags(rule.tags),
        rule.suppressed,
    )
    return tuple.__new__(Finding, fields)  # a named tuple's own constructor would double the cost


def findings_of(tool: str, path: str, columns: Columns) -> list[Finding]:
    """`finding_of` for all the rows of a file, in half the time."""
    lines, starts, end_lines, ends, rules, messages = columns
    if not (all(lines) and all(starts) and all(end_lines) and all(ends) and rules):
        return [finding_of(tool, path, row) for row in zip(*columns, strict=True)]
    ids, severities, urls, tags, suppressed, _ = zip(*rules, strict=True)
    fields = zip(
        repeat(tool),
        ids,
        severities,
        messages,
        repeat(path or None),
        zip(lines, starts, end_lines, ends, strict=True),
        urls if all(urls) else [url or None for url in urls],
        map(_public_tags, tags) if any(tags) else tags,
        suppressed,
    )
    return list(map(tuple.__new__, repeat(Finding), fields))


def row_of(finding: Finding) -> Row:
    if finding.severity not in SEVERITIES:
        raise InputError(
            f"Finding {finding.rule} has the severity {finding.severity!r}", "Use error, warning or info"
        )
    span = [part or 0 for part in finding.range or (0, 0, 0, 0)]
    if len(span) != 4 or not all(isinstance(part, int) and 0 <= part < MAX_POSITION for part in span):
        raise InputError(
            f"Finding {finding.rule} has the range {finding.range!r}",
            "A range is start line, start column, end line and end column, each from 1 or None",
        )
    tags = (*finding.tags, *fix_tags(finding.fixable))
    rule = Rule(finding.rule, finding.severity, finding.docs_url or "", tags, finding.suppressed)
    return (span[0], span[1], span[2], span[3], rule, finding.message)


def by_position(finding: Finding) -> tuple[object, ...]:
    """The sort key of every list of findings."""
    line, column, end_line, end_column = finding.range or (0, 0, 0, 0)
    span = (line or 0, column or 0, end_line or 0, end_column or 0)
    return (finding.file or "", span, finding.tool, finding.rule, finding.message)


class Audit:
    """One tool's findings at one time, read from a report or built in code.

    An audit that is not `complete` comes from a run that failed part of the way: it fixes nothing.
    `category` keeps apart several runs of one tool, such as one for each language.
    """

    def __init__(
        self,
        tool: str,
        findings: Iterable[Finding] = (),
        *,
        complete: bool = True,
        version: str | None = None,
        category: str = "",
    ) -> None:
        self.tool = tool  # empty when the report does not say
        self.complete = complete
        self.version = version
        self.category = category
        self.format = ""  # the reader's name
        self.problem: str | None = None  # why the audit is not complete
        self.warnings: list[str] = []  # what the user should hear of the run or its report; not stored
        # The names that the tool may have among the earlier audits. None if the user gave it its name.
        self.other_names: tuple[str, ...] | None = None
        self.package = ""  # of a monorepo, where a task runner's label says which one the paths start from
        self.details: dict[str, Any] = {}  # plain data that a view writes back, such as rule kinds
        self.files: dict[str, MutableSequence[Row]] = defaultdict(list)
        for finding in findings:
            self.files[finding.file or NO_FILE].append(row_of(finding))

    @property
    def has_findings(self) -> bool:
        return any(self.files.values())

    def fail(self, problem: str) -> None:
        """Make the audit incomplete. The first problem is the one that the user hears of."""
        self.complete, self.problem = False, self.problem or problem

    def __repr__(self) -> str:
        return f"<Audit {self.tool!r}: {sum(map(len, self.files.values()))} findings>"
