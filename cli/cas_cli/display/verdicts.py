"""A check's result as text."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cas.diff.comparison import EscalatedFinding
from cas.output import verdicts
from cas.output.document import excerpt
from cas_cli import terminal
from cas_cli.display.findings import SHOWN, by_file, changed_findings, counts_line
from cas_cli.display.table import Cell, rest
from cas_cli.terminal import paint, safe

if TYPE_CHECKING:
    from cas.findings.model import Finding
    from cas.gate.verdict import Verdict

_INDENT = "      "
_WIDEST = 160


def _source_of(verdict: Verdict) -> Callable[[Finding], list[str]]:
    width = max((terminal.columns() or _WIDEST) - len(_INDENT) - 2, 20)

    def source(finding: Finding) -> list[str]:
        line = verdict.lines.get(finding, "").replace("\t", " ")
        code = excerpt(line, finding.range and finding.range[1], width)
        return [_INDENT + paint("| ", "dim") + safe(code)] if code else []

    return source


def _passing(verdict: Verdict, title: str, findings: list[Finding], most: int | None) -> list[str]:
    marked: list[tuple[Cell, Finding]] = [(("+", "dim"), finding) for finding in findings[:most]]
    return (
        [title, *by_file(marked, _source_of(verdict)), *rest(len(findings) - len(marked))] if findings else []
    )


def verdict_lines(verdict: Verdict, *, everything: bool) -> list[str]:
    most = None if everything else SHOWN
    passing = [
        _passing(verdict, "Adopted, on unchanged lines:", verdict.adopted, most),
        _passing(verdict, "Accepted, or within budget:", verdict.allowed, most),
        _passing(verdict, f"Below --fail-on {verdict.fail_on}:", verdicts.below_fail_on(verdict), most),
    ]
    # A silenced finding is shown by its silencer, if the change added that.
    added = set(verdict.silencers)
    gone = [each for each in verdict.fixed if each.fate in verdict.forbid and each.silencer not in added]
    changed = changed_findings(
        most,
        new=[finding for finding in verdict.failing if not isinstance(finding, EscalatedFinding)],
        escalated=verdict.escalated,
        silencers=verdict.silencers,
        fixed=gone,
        below=_source_of(verdict),
    )
    # Silencers and escalated findings stand among the failing ones whether they fail or not.
    heading = "Failing, and other changes:" if verdict.silencers or verdict.escalated else "Failing:"
    title = [heading] if verdict.failing and any(passing) else []
    warnings = [paint(safe(line), "yellow") for line in verdicts.changes_to_the_gate(verdict)]
    sections = [list(map(safe, verdicts.baselines(verdict))), *passing, title + changed, warnings]
    lines = [line for section in sections if section for line in (*section, "")]
    lines += [
        counts_line(verdict),
        paint(safe(verdicts.outcome(verdict)), "green" if verdict.passed else "red"),
    ]
    suggestion = verdicts.suggestion(verdict)
    return [*lines, safe(suggestion)] if suggestion else lines


def brief_lines(verdict: Verdict) -> list[str]:
    """For the log, when standard output is for a program."""
    lines = [*verdicts.baselines(verdict), *verdicts.changes_to_the_gate(verdict), verdicts.outcome(verdict)]
    return [safe(line) for line in (*lines, verdicts.suggestion(verdict)) if line]
