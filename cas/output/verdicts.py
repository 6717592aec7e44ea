"""A check's result in words, for the terminal and for a pull request alike."""

from __future__ import annotations

import json
import shlex

from cas.diff.comparison import EscalatedFinding
from cas.findings.model import SEVERITIES, Finding
from cas.gate.baseline import Baseline
from cas.gate.verdict import Audited, Forbidden, Verdict
from cas.output import allowances
from cas.text import plural

_RULES_NAMED = 3
_SOURCES_NAMED = 2
_HIDDEN_NAMED = 10
_HELD_WORK = {"uncommitted": "uncommitted work", "branch": "commits that the default branch lacks"}


def outcome(verdict: Verdict) -> str:
    """`Failed: 3 new findings`"""
    risen = sum(isinstance(finding, EscalatedFinding) for finding in verdict.failing)
    due = {each.subject for each in verdict.due}
    adopted = len(verdict.adopted)
    failing = sum(not isinstance(each, EscalatedFinding) and each not in due for each in verdict.failing)
    below = len(below_fail_on(verdict))
    reasons = [plural(failing, "new finding")] if failing else []
    reasons += [f"{plural(risen, 'finding')} rose to {verdict.fail_on} on an edited line"] if risen else []
    reasons += [_forbidden(kind, what) for kind, what in verdict.forbidden.items() if what]
    reasons += allowances.failures(verdict)
    if reasons:
        parts = [f"Failed: {'; '.join(reasons)}"]
    elif verdict.missing:
        parts = ["Not passed: no new finding counts so far"]
    else:
        parts = [f"Passed: no new finding{' counts' if verdict.new else 's'}"]
    parts += [f"{adopted:,} adopted"] if adopted else []
    parts += allowances.passes(verdict)
    parts += [f"{below:,} below --fail-on {verdict.fail_on}"] if below else []
    parts += [f"{', '.join(verdict.missing)} did not run"] if verdict.missing else []
    return "; ".join(parts)


def below_fail_on(verdict: Verdict) -> list[Finding]:
    """The new findings that are not severe enough to fail."""
    mild = SEVERITIES[SEVERITIES.index(verdict.fail_on) + 1 :]
    judged = {*verdict.failing, *verdict.allowed}
    return [each for each in verdict.new if each.severity in mild and each not in judged]


def _forbidden(kind: str, what: Forbidden) -> str:
    parts = [f"{plural(len(what.findings), 'finding')} {kind}"] if what.findings else []
    parts += [f"{what.suppressed:,} suppressed"] if what.suppressed else []
    parts += [plural(len(what.silencers), "new silencer")] if what.silencers else []
    return f"{', '.join(parts)} (--forbid {kind})"


def changes_to_the_gate(verdict: Verdict) -> list[str]:
    """The work that the base already holds, and what the change does to settings, tools and allowances."""
    lines = [
        f"The base already holds {_HELD_WORK[held]}, so the findings in that work count as old"
        for held in dict.fromkeys(baseline.holds for baseline in verdict.baselines)
        if held
    ]
    lines += [
        f"The change sets cas's `{key}` from {_spelled(old)} to {_spelled(new)}"
        for key, (old, new) in verdict.settings.items()
    ]
    lines += [f"The change drops {tool}, which the base uses" for tool in verdict.dropped]
    lines += map(_hidden, verdict.hidden[:_HIDDEN_NAMED])
    if more := len(verdict.hidden[_HIDDEN_NAMED:]):
        lines.append(f"It hides {plural(more, 'more new finding')}")
    return lines + allowances.notices(verdict)


def _hidden(finding: Finding) -> str:
    place = ":".join(str(part) for part in (finding.file, finding.range and finding.range[0]) if part)
    what = " ".join(f"{place} {finding.rule} {finding.message}".split())
    return f"The change hides a new finding that the base's settings show: {what}"


def _spelled(value: object) -> str:
    return "nothing" if value in (None, []) else json.dumps(value, ensure_ascii=False)


def suggestion(verdict: Verdict) -> str | None:
    rules = verdict.adoptable
    if not rules:
        return None
    if len(rules) > _RULES_NAMED:
        named, options = plural(len(rules), "rule"), "--adopt all"
    else:
        named, options = ", ".join(rules), " ".join(f"--adopt {shlex.quote(rule)}" for rule in rules)
    return f"If this change turns {named} on, `{options}` lets unchanged lines pass"


def _place(baseline: Baseline) -> str:
    if baseline.distance is None or baseline.commit is None:
        return baseline.checkpoint
    back = f"{plural(baseline.distance, 'commit')} before " if baseline.distance else ""
    return f"{baseline.checkpoint} at {baseline.commit[:7]}, {back}the merge base"


def _against(baseline: Baseline) -> str:
    if baseline.base is None or baseline.commit is None:
        return f"against {baseline.checkpoint}"
    back = f"{plural(baseline.distance, 'commit')} before " if baseline.distance else ""
    if baseline.base == baseline.commit:
        return f"against {baseline.commit[:7]}"
    return f"against {back}the merge base with {baseline.base}, {baseline.commit[:7]}"


def _tool(audited: Audited) -> str:
    sources = ", ".join(audited.sources[:_SOURCES_NAMED])
    sources += (
        f" and {len(audited.sources) - _SOURCES_NAMED} more" if audited.sources[_SOURCES_NAMED:] else ""
    )
    return " ".join(filter(None, [audited.name, audited.version, sources and f"({sources})"]))


def baselines(verdict: Verdict) -> list[str]:
    """`ruff 0.17.8 (pyproject.toml)   against the merge base with main, a7f3c2e`, by tool if bases differ.

    For given reports: `Baseline: cp_5be1c09a77d2 at a7f3c2e, 2 commits before the merge base`.
    """
    ran = {audited.name.casefold(): _tool(audited) for audited in verdict.audited}
    tools: dict[str, list[str]] = {}
    for baseline in verdict.baselines:
        if not ran:
            tools.setdefault(_place(baseline), []).append(baseline.tool)
        elif baseline.tool.casefold() in ran:
            tools.setdefault(_against(baseline), []).append(ran[baseline.tool.casefold()])
    if ran:
        return [f"{', '.join(dict.fromkeys(names))}   {place}" for place, names in tools.items()]
    if len(tools) <= 1:
        return [f"Baseline: {next(iter(tools), verdict.from_)}"]
    return [f"Baseline for {', '.join(names)}: {place}" for place, names in tools.items()]
