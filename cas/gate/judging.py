"""From today's audits and their baselines to a verdict, one step at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from itertools import groupby
from operator import itemgetter

from cas.diff.compare import SeriesChanges, cautions, compare_files, comparison
from cas.diff.sources import MAX_SOURCE, ReadPath, Sources, has_own_lines
from cas.findings.audits import read_audit, read_rule_counts
from cas.findings.lines import Source
from cas.findings.model import RULE, SEVERITIES, Finding, Row, by_position, finding_of
from cas.gate.baseline import Found
from cas.gate.edits import Edits
from cas.gate.policy import Policy
from cas.gate.verdict import Forbidden, Verdict
from cas.history.filters import rule_patterns
from cas.history.history import History
from cas.history.record import Record, Series
from cas.save.naming import was_misread
from cas.store import trees
from cas.text import plural
from cas.tools.linters import tool_named
from cas.worktree.commits import Blobs

# A tool's base as today's command and settings see it, if it can be audited.
Reaudit = Callable[[str], Record | None]


class Judging:
    """`before` has every tool's baseline, and `found` says where each is from. `after` is today."""

    def __init__(
        self,
        history: History,
        sources: Sources,
        committed: Blobs,
        before: Record,
        after: Record,
        found: Mapping[Series, Found],
    ) -> None:
        self._history, self._sources, self._committed = history, sources, committed
        self._before, self._after, self._found = before, after, found
        self._now = partial(sources.file, trees.Lookup(sources.objects, after.root))

    def verdict(self, policy: Policy, adopt: Sequence[str], reaudit: Reaudit) -> Verdict:
        everything = sorted({audit.series for audit in self._after.audits} | self._found.keys())
        parts = self.parts = {
            series: self._compare(series, self._baseline_of(series)) for series in everything
        }
        verdict = Verdict.of(comparison(self._sources, self._before, self._after, list(parts.values())))
        verdict.fail_on, verdict.forbid = policy.fail_on, policy.forbid
        verdict.failing, verdict.adopted, verdict.adoptable, verdict.baselines = [], [], [], []
        for series, found in self._found.items():
            part = parts[series]
            verdict.baselines.append(found.described(part.tool))
            if part.new_audit:
                for caution in cautions(self._sources.objects, part.old_audit, part.new_audit):
                    self._history.note(caution)
                self._note_unresolved(part)
                self._judge_new(verdict, part, found, adopt, reaudit)
                self._judge_escalated(verdict, part, found)
        verdict.failing.sort(key=by_position)
        verdict.adopted.sort(key=by_position)
        verdict.adoptable = sorted(set(verdict.adoptable))
        verdict.forbidden = {kind: self._of_kind(verdict, kind) for kind in policy.forbid}
        verdict.lines = self._quote(sorted([*verdict.new, *verdict.escalated], key=by_position))
        return verdict

    def _note_unresolved(self, part: SeriesChanges) -> None:
        """An old import that a type checker cannot find does not fail, but it hides every misuse of it."""
        tool, objects = tool_named(part.tool), self._sources.objects
        if not (tool and tool.unresolved and part.old_audit and part.new_audit):
            return
        old, new = (
            Counter(
                rule for rule, _ in read_rule_counts(objects, rules).elements() if rule in tool.unresolved
            )
            for rules in (read_audit(objects, each.hash).rules for each in (part.old_audit, part.new_audit))
        )
        if both := old & new:
            self._history.note(
                f"{part.tool} cannot resolve {plural(both.total(), 'import')} ({', '.join(sorted(both))}),"
                " so it does not check their uses. Install or build the project's packages"
            )

    def _baseline_of(self, series: Series) -> Record:
        return self._found[series].record if series in self._found else self._before

    def _in_git(self, record: Record) -> ReadPath | None:
        commit = record.git and record.git.commit
        if not commit or not self._history.location.git_dir:
            return None
        return partial(self._committed.file, commit, limit=MAX_SOURCE)

    def _compare(self, series: Series, record: Record) -> SeriesChanges:
        """Each tool is compared with the files of its own baseline."""
        old, new = record.audit(series), self._after.audit(series)
        sources = self._sources
        is_that_commit = record.git and record.git.clean and old and old.current
        if is_that_commit and new and new.complete and (read := self._in_git(record)):
            sources = sources.with_earlier(read)
        return SeriesChanges(sources, record, self._after, series)

    def _edits(self, part: SeriesChanges, record: Record) -> Edits | None:
        sources, renamed = self._sources, part.matching.renamed
        if record.root:
            renamed = list(compare_files(sources, record.root, self._after.root).renamed)
        saved = record.root and partial(sources.file, trees.Lookup(sources.objects, record.root))
        read = saved or self._in_git(record)
        return Edits(read, self._now, {new: old for old, new in renamed}) if read else None

    def _judge_new(
        self, verdict: Verdict, part: SeriesChanges, found: Found, adopt: Sequence[str], reaudit: Reaudit
    ) -> None:
        """A new finding that is severe enough fails, unless its rule is adopted and it stands in old code."""
        rows = [(path, row) for path, row in _new_rows(part) if is_severe_enough(row, verdict.fail_on)]
        if not rows:
            return
        objects = self._sources.objects
        rules = {row[RULE].id for _, row in rows}
        adopted = {rule for rule in rules if _is_adopted(part.tool, rule, adopt)}
        assert part.new_audit
        old, new = (read_audit(objects, audit.hash) for audit in (found.audit, part.new_audit))
        seen = {rule for rule, _ in read_rule_counts(objects, old.rules)}
        if was_misread(old, seen, new, part.tool):
            self._history.note(
                f"The baseline lacks some of {part.tool}'s findings, so those in old code pass"
            )
            adopted = rules
        unseen = rules - seen
        edits = self._edits(part, found.record) if adopted or unseen else None
        is_old = self._old_to_todays_settings(part, reaudit) if adopted else None
        is_old = is_old or (edits.spare if edits else None)
        if adopted and is_old is None:
            self._history.note(
                f"{found.record.id} holds no files, so --adopt cannot tell which lines are unchanged"
            )
        for path, row in rows:
            rule = row[RULE].id
            passes = rule in adopted and is_old and is_old(path, row)
            (verdict.adopted if passes else verdict.failing).append(finding_of(part.tool, path, row))
            if rule in unseen - adopted and not row[RULE].fatal and edits and edits.spare(path, row):
                verdict.adoptable.append(rule)

    def _old_to_todays_settings(
        self, part: SeriesChanges, reaudit: Reaudit
    ) -> Callable[[str, Row], bool] | None:
        """Whether a finding is one that today's settings find in the base too."""
        assert part.new_audit
        record = reaudit(part.tool)
        if record is None or not record.audit(part.new_audit.series):
            return None
        caused = Counter(_new_rows(self._compare(part.new_audit.series, record)))

        def is_old(path: str, row: Row) -> bool:
            caused[path, row] -= 1
            return caused[path, row] < 0

        return is_old

    def _judge_escalated(self, verdict: Verdict, part: SeriesChanges, found: Found) -> None:
        """One that rose across `fail_on` fails if its line was edited, not if the settings raised it."""
        risen = [
            (new.path, new.rows[at], finding)
            for ((old, was), (new, at), *_), finding in zip(
                part.escalations, part.escalated_findings, strict=True
            )
            if is_severe_enough(new.rows[at], verdict.fail_on)
            and not is_severe_enough(old.rows[was], verdict.fail_on)
        ]
        edits = self._edits(part, found.record) if risen else None
        for path, row, finding in sorted(risen, key=itemgetter(0)):
            if not (edits and edits.spare(path, row)):
                verdict.failing.append(finding)

    def _of_kind(self, verdict: Verdict, kind: str) -> Forbidden:
        if kind == "escalated":
            return Forbidden(list(verdict.escalated))
        gone = [finding for finding in verdict.fixed if finding.fate == kind]
        if kind == "silenced":
            suppressed = verdict.counts.suppressed + self._count_born_suppressed()
            return Forbidden(gone, list(verdict.silencers), suppressed)
        return Forbidden(gone)

    def _count_born_suppressed(self) -> int:
        """New findings that are suppressed from outside the source, as by `eslint --suppress-all`."""
        from cas.diff.silencers import silencers_in

        return sum(
            not silencers_in(file.path, self._now(file.path) or b"", finding_of(part.tool, file.path, row))
            for part in self.parts.values()
            for file, at in part.matching.arrived
            if (row := file.rows[at])[RULE].suppressed
        )

    def _quote(self, findings: list[Finding]) -> dict[Finding, str]:
        """Each finding's source line. Findings on one line share one copy of it."""
        lines: dict[Finding, str] = {}
        for file, group in groupby(findings, lambda finding: finding.file):
            data = self._now(file) if file and has_own_lines(file) else None
            source = None if data is None else Source(data)
            for number, on_it in groupby(group, lambda finding: finding.range and finding.range[0]):
                if line := source and number and source.quote(number):
                    lines |= dict.fromkeys(on_it, line)
        return lines


def _new_rows(part: SeriesChanges) -> Iterator[tuple[str, Row]]:
    """File by file, as `Edits` wants them."""
    return iter(sorted(((file.path, file.rows[at]) for file, at in part.new), key=itemgetter(0)))


def is_severe_enough(row: Row, fail_on: str) -> bool:
    return SEVERITIES.index(row[RULE].severity) <= SEVERITIES.index(fail_on)


def _is_adopted(tool: str, rule: str, adopt: Sequence[str]) -> bool:
    """Stricter than a filter, since it lets findings pass: `react` does not stand for `react/jsx-key`."""
    return any(
        pattern in ("all", rule, f"{tool}/{rule}") or fnmatchcase(rule, pattern)
        for pattern in rule_patterns(adopt)
    )
