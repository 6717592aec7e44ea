"""The lines of a tool's output that are neither a finding nor part of one.

Each is noise, a warning, a total, an all-clear, or a sign that the output was not understood. An audit with
such a sign is incomplete, since a finding that was not read would count as fixed.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from cas.findings.model import RULE, Audit
from cas.readers.fields import excerpt
from cas.readers.origin import Origin

# What package managers, task runners and build tools say around a command, also when it has found something.
_LAUNCHERS = (
    # npm, yarn and bun
    r"[>$] |npm (?:error|ERR!|notice)|yarn run v|Done in |error Command failed with exit code|info Visit "
    r"|error: script \".*\" exited with code|\(Use `node --trace"
    # pnpm
    r"|ELIFECYCLE|ERR_PNPM_RECURSIVE_FAIL|Exit status \d|(?:Failed|Done)$|Scope: (?:all )?\d"
    r"|Summary: \d+ fails?,|\S+ [\w:-]+\$ |ERROR\s+\S+@\S* [\w:-]+: `"
    # Turborepo
    r"|\u2022 (?:turbo \d|Packages in scope|Running \S+ in|Remote caching)|cache (?:miss|hit|bypass),"
    r"|(?:Cached|Time): +\d|ERROR:? +(?:run failed|command finished with error)|\S+#\S+: +(?:\w+ +)?command "
    # make, ninja, just and task
    r"|g?make(?:\[\d+\])?: (?:\*\*\* \[|Entering|Leaving|Target .* not remade)|FAILED: |ninja: build stopped"
    r"|error: Recipe `.*` failed|task: Failed to run task"
    # uv
    r"|(?:Installed|Uninstalled|Resolved|Prepared|Audited) \d+ packages?|Download(?:ing|ed) "
    # GitHub Actions
    r"|(?:Error: |##\[error\])Process completed with exit|::(?:end)?group::"
)
# A line of a launcher's log in JSON, unless it tells of an error.
_LOG_ENTRY = r'(?i)\{(?=.*"(?:level|msg|time)":)(?!.*"(?:error|fatal|line)").*\}$'
_WARNING = (
    r"(?i:\W{0,4}(?:npm |level=)?(?:warn|warning|deprecated)\b)|⚠|.{0,4200}?\b[A-Z]\w*Warning: "
    r"|ERR_PNPM_RECURSIVE_\w+_FIRST_FAIL"
)
# Turborepo ends its other tasks when one fails, and only its summary shows that.
_TASKS = r"Tasks: +(?P<successful>\d{1,9}) successful, (?P<total>\d{1,9}) total|Failed: +(?P<failed>\S+#.*)"
# The tool has died, or says that it did not get to the end.
_ERROR = (
    r"(?i:\W{0,4}(?:fatal|error|panic|critical|exception|failed|failure|cannot|can't|could not|couldn't"
    r"|unable to|oops|aborted|uncaught|unhandled)\b(?![./-]\w))|[\w.]*(?:Error|Exception)\b(?: \[\w+\])?:"
    r"|[^ ]+:? (?:fatal |internal (?:compiler )?)?error: |level=(?:error|fatal)|\[\w+\]\s+ERROR\s"
    r"|Traceback \(most recent call last\):|ruff failed$|thread '[^']*'.{0,20} panicked at|Node\.js v\d"
    r"|compilation terminated|Killed$|Segmentation fault"
    r"|.{0,4200}?(?:: (?:command )?not found$|No such file or directory|Permission denied)"
)
# With no report at all, a status of 0 is the only sign of a clean run, so any word of failure outweighs it.
_DOUBT = (
    r"(?i)(?<!\b0 )(?<!\bno )(?<!without )\b(?:errors?|fail(?:ed|s|ure)?|exception|cannot|can't|could not"
    r"|couldn't|unable|not found|invalid|missing|denied|no such|crash(?:ed)?|does not exist)\b|[✖✗❌]"
)
_FINDING = (
    r"(?<=[\w\])])\.[A-Za-z]\w{0,9}+"  # a file, and then a place in it
    r"(?::\d++(?:[:\] ]|$)|\(\d++(?:, ?\d++)*+\) ?:|\"?[:,]? \(?line \d)"
    r"|^\d++:\d++ +\S|^[^\s:]++:\d++:(?:\d++:)? (?<!\d\d:\d\d: )(?<!\d\d:\d\d:\d\d: )"
    r"|^\[?\{ ?\"|^\"\w++\": |^</?(?:error|file|testcase)\b"  # a piece of JSON or XML
)
# Most tools that count their findings do it in these words.
_ANY_TOTAL = (
    r"\W*(?:(?:Found|\w+ found|\w+ ends with) )?(\d{1,15}) (?:problem|issue|error|warning|violation)s?"
    r"(?:$|[.:,]| \(| found| in )"
)
_MAX_LENGTH = 5000  # of what is looked at in a line


class Remarks:
    """What the lines beside a report's findings say. `speakers` are the tools whose findings were read."""

    def __init__(self, origin: Origin, speakers: Iterable[str] = ()) -> None:
        likely = [tool for tool in (origin.tool, *sorted(speakers)) if tool in origin.dialects]
        self._dialects = {tool: origin.dialects[tool] for tool in (*likely, *origin.dialects)}
        self.problem: str | None = None
        self.unread = ""  # the tool whose layout this is, if cas does not read it
        self.clear: list[list[str]] = []  # for each all-clear, the tools that word it so
        self.totals: dict[str, Counter[str]] = {}
        self.warnings: list[str] = []
        self._unsuccessful = 0  # of a task runner's tasks
        self.unknown: list[str] = []  # the lines that fit nothing
        self.counted: Counter[str] = Counter()  # the findings that no audit lists yet, by severity

    def take(self, lines: Iterable[str]) -> None:
        for line in (line[:_MAX_LENGTH] for line in lines):
            if not (
                self._is_worded_by_tool(line) or re.match(_LAUNCHERS, line) or re.match(_LOG_ENTRY, line)
            ):
                self._judge(line)

    def _speakers(self, line: str, kind: str) -> Iterator[tuple[str, re.Match[str]]]:
        for tool, dialect in self._dialects.items():
            if (pattern := getattr(dialect, kind)) and (match := re.match(pattern, line)):
                yield tool, match

    def _is_worded_by_tool(self, line: str) -> bool:
        if total := next(self._speakers(line, "total"), None):
            self._count(*total)
        elif clear := [tool for tool, _ in self._speakers(line, "all_clear")]:
            self.clear.append(clear)
        elif failure := next(self._speakers(line, "failure"), None):
            self.totals.setdefault(failure[0], Counter())
            self._fail("the output says", line)
        elif unread := next(self._speakers(line, "unread"), None):
            self.unread = self.unread or unread[0]
            self._fail(f"cas does not read this layout of {unread[0]}", line)
        else:
            return any(self._speakers(line, "noise"))
        return True

    def _judge(self, line: str) -> None:
        if re.match(_WARNING, line):
            self.warnings.append(line)
        elif tasks := re.match(_TASKS, line):
            if tasks["total"]:
                self._unsuccessful = int(tasks["total"]) - int(tasks["successful"])
            elif len(tasks["failed"].split(",")) < self._unsuccessful:
                self._fail("other tasks were ended early, for want of `--continue`", line)
        elif re.match(_ERROR, line):
            self._fail("the output says", line)
        elif total := re.match(_ANY_TOTAL, line):
            self._count("", total)
        elif re.search(_FINDING, line):
            self._fail("cas cannot read what looks like a finding", line)
        else:
            self.unknown.append(line)

    def _count(self, tool: str, total: re.Match[str]) -> None:
        counts = self.totals.setdefault(tool, Counter())
        counts["all"] += sum(int(number) for number in total.groups() if number)
        counts["errors"] += int(total.groupdict().get("errors") or 0)

    def _fail(self, why: str, line: str) -> None:
        # A traceback names its error only at its end.
        if not self.problem or (self.problem.endswith("(most recent call last):") and re.match(_ERROR, line)):
            self.problem = f"{why}: {excerpt(line)}"

    def doubt(self, lines: Iterable[str]) -> None:
        """Judge these unknown lines more strictly, for a run that printed no report."""
        for line in lines:
            if re.search(_DOUBT, line):
                self._fail("the output says", line)

    def apply_to(self, audits: Sequence[Audit]) -> None:
        """Give the audits their warnings, and make them incomplete if the output was not all understood."""
        problem = self.problem or self.shortfall(audits)
        for audit in audits:
            if problem:
                audit.fail(problem)
        audits[0].warnings += (excerpt(line, 300) for line in dict.fromkeys(self.warnings))

    def shortfall(self, audits: Sequence[Audit]) -> str | None:
        """How the findings fall short of a total that the output gives, if they do."""
        for tool, counts in self.totals.items():
            own = [audit for audit in audits if audit.tool == tool] or audits
            listed = self.counted + Counter(
                row[RULE].severity for audit in own for rows in audit.files.values() for row in rows
            )
            if counts["errors"] > listed["error"]:
                return f"the output counts {counts['errors']:,} errors, but lists {listed['error']:,}"
            if counts["all"] > listed.total():
                return f"the output counts {counts['all']:,} findings, but lists {listed.total():,}"
        return None
