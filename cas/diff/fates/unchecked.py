"""Whether a fixed finding went because its tool no longer looks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from posixpath import split, splitext

from cas import log
from cas.diff.fates.sight import Bearing, Sight
from cas.diff.fates.trace import Trace
from cas.diff.survival import Survival
from cas.diff.versions import Versions
from cas.findings.audited import AuditedFile
from cas.findings.model import LINE, RULE, Rule
from cas.tools.skipped_code import skipped_lines
from cas.tools.tool import Tool

# One edit may well cure fewer findings than this in other files, though they were a rule's last.
_VANISHED_RULE = 10


class Unchecking:
    """`reported` holds the rules that the later audit has findings of."""

    def __init__(self, tool: Tool, versions: Versions, sight: Sight, reported: frozenset[str]) -> None:
        self._tool, self._versions, self._sight, self._reported = tool, versions, sight, reported
        self._rules_in = cache(_open_rules)
        self._skipped_in = cache(lambda file: skipped_lines(file.read() or b"", tool.skips))
        self._is_far = cache(lambda rule: any(fnmatchcase(rule, pattern) for pattern in tool.far_rules))

    def among(self, traces: Sequence[Trace]) -> set[Trace]:
        turned_off = self._rules_turned_off(traces)
        return {trace for trace in traces if self._is_unchecked(trace, turned_off)}

    def explains_untouched(self, path: str, rule: Rule) -> bool:
        """Whether a finding that left a file which did not change is unchecked."""
        return not self._may_be_cured_elsewhere(path, rule) or bool(self._sight.bearing(path, rule))

    @cached_property
    def _changed_suffixes(self) -> set[str]:
        return {splitext(path)[1] for path in self._versions.changed}

    def _may_be_cured_elsewhere(self, path: str, rule: Rule) -> bool:
        """Whether other code changed, and such a change can cure a finding of this rule."""
        kinds = {*self._tool.suffixes, splitext(path)[1]} if path else self._changed_suffixes
        return self._is_far(rule.id) and not self._changed_suffixes.isdisjoint(kinds)

    def _rules_turned_off(self, traces: Sequence[Trace]) -> set[str]:
        """The rules that left untouched files with no cause in sight, as they do after a change of command.

        They are then taken to be off in the edited files too.
        """
        unexplained = [
            trace
            for trace in traces
            if trace.is_untouched and self._sight.bearing(trace.old.path, trace.rule) < Bearing.NAMED
        ]
        rules = {
            each.rule.id for each in unexplained if not self._may_be_cured_elsewhere(each.old.path, each.rule)
        }
        if not self._sight.has_same_command:
            counts = Counter(each.rule.id for each in unexplained if each.rule.id not in self._reported)
            files = Counter(rule for rule, _ in {(each.rule.id, each.old) for each in unexplained})
            rules |= {rule for rule, count in counts.items() if count >= _VANISHED_RULE and files[rule] > 1}
        if rules:
            log.info("%s no longer seems to check %s", self._tool.name, ", ".join(sorted(rules)))
        return rules

    def _is_unchecked(self, trace: Trace, turned_off: Collection[str]) -> bool:
        path, rule = trace.new.path, trace.rule
        if trace.is_untouched:
            return rule.id in turned_off or self.explains_untouched(path, rule)
        if self._tool.skips and self._is_newly_skipped(trace):
            return True
        is_still_reported = rule.id in self._rules_in(trace.new)
        bearing = self._sight.bearing(path, rule)
        if rule.id in turned_off:
            # If the rule has findings elsewhere, the run may only have left some files out.
            bearing = max(bearing, Bearing.POSSIBLE if rule.id in self._reported else Bearing.NAMED)
        if trace.has_moved and not is_still_reported:
            bearing = max(bearing, self._bearing_of_move(trace))
        # An edit may have left the fault in place, but only a rule that is off here can hide that.
        least = Survival.EDITED if bearing == Bearing.NAMED and not is_still_reported else Survival.STANDS
        return bool(bearing) and trace.survives(least)

    def _is_newly_skipped(self, trace: Trace) -> bool:
        """Whether a type checker now passes over its code, as when a function loses its annotations."""
        now = sum(trace.line in part for part in self._skipped_in(trace.new))
        is_deeper = now > 0 and now > sum(trace.row[LINE] in part for part in self._skipped_in(trace.old))
        return is_deeper and trace.survival >= Survival.EDITED

    def _bearing_of_move(self, trace: Trace) -> Bearing:
        """Whether the tool may be looking past the place that the code went to."""
        old, new = trace.old, trace.new
        if self._sight.tells_apart(old.path, new.path):
            return Bearing.NAMED if not new.rows else Bearing.POSSIBLE
        if new.rows:
            return Bearing.NONE
        if _sort_of(old.path) != _sort_of(new.path):
            return Bearing.POSSIBLE
        is_only_renamed = trace.old_source is trace.new_source
        return Bearing.POSSIBLE if is_only_renamed and not self._is_far(trace.rule.id) else Bearing.NONE


def _sort_of(path: str) -> tuple[str, bool, str]:
    """What tools pick files by: the folder, a first character that hides, and endings such as `.d.ts`."""
    folder, name = split(path)
    return folder, name.startswith((".", "_")), name[1:].partition(".")[2]


def _open_rules(file: AuditedFile) -> set[str]:
    return {row[RULE].id for row in file.rows if not row[RULE].suppressed}
