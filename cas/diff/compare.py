"""What changed between two checkpoints: findings, files and context."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from cas.diff.comparison import Comparison as Comparison
from cas.diff.comparison import Counts, Ending, EscalatedFinding, FixedFinding, Silencer
from cas.diff.comparison import FileChanges as FileChanges
from cas.diff.escalations import Escalation, escalations
from cas.diff.files import changed_entries as changed_entries
from cas.diff.files import compare_files as compare_files
from cas.diff.sources import Sources
from cas.diff.versions import Versions, versions_of
from cas.findings.audits import file_of, read_audit, read_rule_counts
from cas.findings.blobs import read_rows
from cas.findings.matching import Matching, Place
from cas.findings.model import RULE, Finding, by_position, finding_of
from cas.findings.summary import Delta, Summary
from cas.history.fates import Fate
from cas.history.record import AuditRecord, Record, Series, read_carried
from cas.log import Phase
from cas.store import trees
from cas.store.objects import Objects
from cas.text import path_bytes, path_text, plural

_VANISHED_RULE = 10  # fewer findings than this may well have been fixed in one go, if their files changed
_VANISHED_FILES = 10


class SeriesChanges:
    """One tool's part of a comparison. Only open findings are in `new` and `fixed`.

    What takes more reading of the sources is worked out when it is first asked for.
    """

    def __init__(self, sources: Sources, before: Record | None, after: Record, series: Series) -> None:
        self._sources, self._before, self._after = sources, before, after
        self.old_audit = old = before.audit(series) if before else None
        self.new_audit = new = after.audit(series)
        self.tool = next(audit.tool for audit in (new, old) if audit)
        if old and new and old.hash == new.hash:
            self.matching = Matching([], [], [], [])
        else:
            with Phase(f"Matching the findings of {series[0]}"):
                self.matching = sources.match_audits(old, new, before and before.root, after.root)
        unread = _unparsed(self.matching, sources.lookup(after.root))
        self.new, self.fixed, self.counts = _tally(old, new, self.matching, unread)

    def findings(self, places: Iterable[Place]) -> list[Finding]:
        return [finding_of(self.tool, file.path, file.rows[index]) for file, index in places]

    @cached_property
    def _versions(self) -> Versions:
        """The files that the two audits saw."""
        seen_by, before = self._sources.seen_by, self._before
        old_root = seen_by(self.old_audit, before.root if before else None)
        return versions_of(self._sources, old_root, seen_by(self.new_audit, self._after.root))

    @cached_property
    def _endings(self) -> list[Ending]:
        if not self.fixed or not self.old_audit or not self.new_audit:
            return [Ending("unchecked")] * len(self.fixed)
        from cas.diff.fates.inquest import Inquest  # only a comparison that has fixed findings needs it

        files = self._after.files
        skipped = {path_text(path) for path, _ in files.skipped} if files else set()
        with Phase(f"Telling how the findings of {self.tool} went"):
            inquest = Inquest(self.old_audit, self.new_audit, self.matching, self._versions, skipped)
            return inquest.endings(self.fixed)

    @property
    def fates(self) -> list[Fate]:
        """How each of `fixed` went, in the same order."""
        return [ending.fate for ending in self._endings]

    @cached_property
    def silencers(self) -> list[Silencer]:
        """This tool's suppressions that were added or widened between the files of its two audits."""
        return _added_silencers(self._versions, [self.tool], only_theirs=True)

    @cached_property
    def escalations(self) -> list[Escalation]:
        return list(escalations(self.matching))

    @property
    def fixed_findings(self) -> list[FixedFinding]:
        return list(map(FixedFinding.of, self.findings(self.fixed), self._endings))

    @property
    def escalated_findings(self) -> list[EscalatedFinding]:
        """In the order of `escalations`."""
        return [EscalatedFinding.of(*self.findings((each.new, each.old))) for each in self.escalations]


def compare_series(sources: Sources, before: Record | None, after: Record) -> Iterator[SeriesChanges]:
    audits = (*(before.audits if before else ()), *after.audits)
    for series in sorted({audit.series for audit in audits}):
        yield SeriesChanges(sources, before, after, series)


def _unparsed(matching: Matching, files: trees.Lookup) -> set[str]:
    """The files that the tool gave up on, and whose findings no earlier audit was at hand to fill in."""
    broken = {file for file, at in matching.arrived if file.rows[at][RULE].fatal}
    return {
        file.path
        for file in broken
        if all(row[RULE].fatal for row in file.rows)
        or ((held := files.get(path_bytes(file.path))) and held.hash == file.hash)
    }


def _tally(
    old: AuditRecord | None, new: AuditRecord | None, matching: Matching, unread: set[str]
) -> tuple[list[Place], list[Place], Counts]:
    """The new findings, the fixed ones, and the counts."""
    arrived = [(file, at) for file, at in matching.arrived if not file.rows[at][RULE].suppressed]
    fixed = [(file, at) for file, at in matching.gone if not file.rows[at][RULE].suppressed]
    moved = suppressed = 0
    for before, after, pairs in matching.kept:
        renamed = before.path != after.path
        for i, j in pairs:
            was, now = before.rows[i], after.rows[j]
            if now[RULE].suppressed:
                suppressed += not was[RULE].suppressed
            elif was[RULE].suppressed:
                arrived.append((after, j))
            elif renamed or was[:RULE] != now[:RULE]:
                moved += 1
    # Two partial audits in a row cover the same ground: the second was filled in from the first.
    if new and new.partial and not (new.complete and old and old.partial):
        fixed = []
    elif unread:
        fixed = [(file, at) for file, at in fixed if file.path not in unread or file.rows[at][RULE].fatal]
    unchanged = (new.summary.total_findings if new else 0) - len(arrived) - moved
    return arrived, fixed, Counts(len(arrived), len(fixed), moved, unchanged, suppressed)


def _added_silencers(
    versions: Versions, tools: Iterable[str], *, only_theirs: bool = False
) -> list[Silencer]:
    if not versions.changed:
        return []
    from cas.diff.silencers import added_silencers  # `create` has no use for it
    from cas.tools.linters import tool_named

    audited = {known.name for known in map(tool_named, tools) if known}
    with Phase("Looking for new silencers"):
        found = added_silencers(versions, audited)
    return [each for each in found if not (only_theirs and audited) or audited.intersection(each.tools)]


def _context_fields(objects: Objects, record: Record | None) -> dict[str, Any]:
    carried = read_carried(objects, record)
    fields: dict[str, Any] = {
        "phase": carried.phase,
        "task": carried.task,
        "tokenUsage": record and record.tokens,
        "decisions": list(carried.decisions),
        "testSummary": record and record.tests,
    }
    for path, data in carried.files:
        import json

        fields |= {f"{path}:{key}": value for key, value in json.loads(data).items()}
    return fields


def compare_context(objects: Objects, before: Record | None, after: Record) -> dict[str, tuple[Any, Any]]:
    old, new = _context_fields(objects, before), _context_fields(objects, after)
    return {key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}


def comparison(
    sources: Sources, before: Record | None, after: Record, series: list[SeriesChanges]
) -> Comparison:
    """The whole comparison, from the result of `compare_series`."""
    versions = versions_of(sources, before and before.root, after.root)
    result = Comparison(
        before.id if before else None,
        after.id if after.hash else None,
        Delta.between(before.summary if before else Summary(), after.summary),
        Counts(*map(sum, zip(*(part.counts for part in series), strict=True))),
        sorted((finding for part in series for finding in part.findings(part.new)), key=by_position),
        sorted((finding for part in series for finding in part.fixed_findings), key=by_position),
        versions.files,
        compare_context(sources.objects, before, after) if after.hash else {},
        tools=tuple(
            (part.tool, not part.new_audit or part.new_audit.complete) for part in series if part.tool
        ),
    )
    result.silencers = _added_silencers(versions, (part.tool for part in series))
    result.escalated = sorted((each for part in series for each in part.escalated_findings), key=by_position)
    return result


def _rules_in_untouched_files(objects: Objects, old: bytes, new: bytes, root: bytes | None) -> set[str]:
    """The earlier rules of the files whose findings changed though their text did not."""
    files = trees.Lookup(objects, root if root and objects.has(root) else None)  # the reference is weak
    return {
        row[RULE].id
        for path, was, _ in trees.changes(objects, old, new)
        if was and (held := files.get(path_bytes(file_of(path)))) and held.hash == was.source
        for row in read_rows(objects, was.hash)
    }


def cautions(objects: Objects, old: AuditRecord | None, new: AuditRecord | None) -> Iterator[str]:
    """Signs that findings came or went for another reason than a change to the code."""
    if old and not new and old.summary.total_findings:
        yield f"Only the earlier checkpoint has an audit by {old.tool}, so all its findings count as fixed"
    if not old or not new or old.hash == new.hash:
        return
    before, after = read_audit(objects, old.hash), read_audit(objects, new.hash)
    if before.version and after.version and before.version != after.version:
        yield f"{new.tool} went from version {before.version} to {after.version}: its findings may differ"
    if new.partial:
        return
    lost = old.summary.total_files - new.summary.total_files
    if lost >= _VANISHED_FILES and 2 * lost >= old.summary.total_files:
        yield (
            f"{lost:,} of the {old.summary.total_files:,} files with {new.tool} findings have none now."
            " If it ran on part of the tree, pass --scope"
        )
    elif before.rules != after.rules:
        counts: Counter[str] = Counter()
        for (rule, _), count in read_rule_counts(objects, before.rules).items():
            counts[rule] += count
        left = {rule for rule, _ in read_rule_counts(objects, after.rules)}
        gone = [(rule, n) for rule, n in counts.most_common() if n > 1 and rule not in left]
        if gone and gone[-1][1] < _VANISHED_RULE:
            untouched = _rules_in_untouched_files(objects, before.tree, after.tree, new.basis)
            gone = [(rule, n) for rule, n in gone if n >= _VANISHED_RULE or rule in untouched]
        if gone:
            named = ", ".join(f"{rule} ({count:,})" for rule, count in gone[:5])
            more = f" and {plural(len(gone) - 5, 'more rule')}" if len(gone) > 5 else ""
            yield f"All {new.tool} findings of {named}{more} vanished at once. Was a rule turned off?"
