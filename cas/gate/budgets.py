"""Budgets: new findings of some kind pass while their total is within a limit, or at least does not rise."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from cas.diff.comparison import Comparison
from cas.findings.model import RULE, Finding
from cas.gate.standing import Standing
from cas.history.filter_index import FilterIndex
from cas.history.filters import Filter
from cas.log import info
from cas.settings import Budget

_FILTERS = ("rules", "tools", "paths", "owners", "severity")


class Spending(NamedTuple):
    """How a change leaves one budget."""

    budget: Budget
    before: int
    total: int
    new: int
    hidden: int  # findings that were silenced, unchecked or went in an unknown way: they make no room
    excused: int  # new findings that are accepted or adopted: they are no rise
    whole: bool  # False if an audit saw only part of the project, so that the total may be higher

    @property
    def name(self) -> str:
        return ", ".join(value for key in _FILTERS for value in getattr(self.budget, key)) or "all findings"

    @property
    def exceeded(self) -> bool:
        counted = self.total + self.hidden
        return counted > self.budget.max and counted - self.excused > self.before

    def to_json(self) -> dict[str, Any]:
        return {
            **{key: list(getattr(self.budget, key)) for key in _FILTERS},
            "max": self.budget.max,
            "before": self.before,
            "total": self.total,
            "new": self.new,
            "hidden": self.hidden,
            "whole": self.whole,
            "exceeded": self.exceeded,
        }


class Budgeted(NamedTuple):
    spendings: list[Spending]
    within: list[Finding]  # new findings that every budget which chooses them has room for
    beyond: list[Finding]  # new findings of an exceeded budget: they fail whatever their severity


def judge_budgets(
    budgets: Sequence[tuple[Budget, Filter]],
    comparison: Comparison,
    excused: Sequence[Finding],
    before: Standing,
    after: Standing,
) -> Budgeted:
    """`excused` are the new findings that pass for another reason."""
    filters = [chosen for _, chosen in budgets]
    open_before, open_after = (_counts(side, filters) for side in (before, after))
    # Some reports keep a silenced finding and mark it, so that it is not among the fixed ones.
    marked_before, marked_after = (_counts(side, filters, suppressed=True) for side in (before, after))
    hidden = FilterIndex(each for each in comparison.fixed if each.fate not in ("repaired", "deleted"))
    new, passing = FilterIndex(comparison.new), FilterIndex(excused)
    spendings = []
    spendings_of: dict[Finding, list[Spending]] = defaultdict(list)
    for budget, chosen in budgets:
        its_new = new.among(chosen)
        marked = _total(marked_after, chosen) - _total(marked_before, chosen)
        audits = [audit for audit in after.audits if chosen.chooses_tool(audit.tool)]
        spending = Spending(
            budget,
            _total(open_before, chosen),
            _total(open_after, chosen),
            len(its_new),
            len(hidden.among(chosen)) + max(marked, 0),
            len(passing.among(chosen)),
            all(audit.complete and not audit.partial for audit in audits),
        )
        info("The budget for %s went from %d to %d", spending.name, spending.before, spending.total)
        spendings.append(spending)
        for finding in set(its_new):
            spendings_of[finding].append(spending)
    # A parse error hides the rest of its file, so no budget has room for one.
    broken = set(after.parse_errors(after.audits))
    within, beyond = [], []
    for finding in (Counter(comparison.new) - Counter(excused)).elements():
        own = spendings_of[finding]
        if any(spending.exceeded for spending in own):
            beyond.append(finding)
        elif own and all(spending.whole for spending in own) and finding not in broken:
            within.append(finding)
    return Budgeted(spendings, within, beyond)


class _Count(NamedTuple):
    tool: str
    file: str
    rule: str
    severity: str
    findings: int


def _counts(
    standing: Standing, filters: Sequence[Filter], *, suppressed: bool = False
) -> FilterIndex[_Count]:
    audits = (audit for audit in standing.audits if any(each.chooses_tool(audit.tool) for each in filters))
    rows = standing.rows(audits, suppressed=suppressed)
    counts = Counter((tool, file, row[RULE].id, row[RULE].severity) for tool, file, row in rows)
    return FilterIndex(_Count(*alike, count) for alike, count in counts.items())


def _total(counts: FilterIndex[_Count], chosen: Filter) -> int:
    return sum(count.findings for count in counts.among(chosen))
