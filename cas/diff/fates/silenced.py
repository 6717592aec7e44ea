"""Whether a suppression now covers a fixed finding, and which."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property, partial
from itertools import accumulate

from cas.diff.comparison import Silencer
from cas.diff.fates.trace import Trace
from cas.diff.spans import Spans
from cas.diff.survival import Survival
from cas.diff.versions import Version, Versions
from cas.findings.audited import AuditedFile
from cas.findings.lines import Source
from cas.findings.model import END_LINE, LINE
from cas.tools.silencer_forms import Form
from cas.tools.silencer_names import is_among, is_another_rule
from cas.tools.silencers import Suppression, holds_words, rules_named, suppressions_in
from cas.tools.tool import Tool

_LONGEST_STATEMENT = 50  # lines


class _Suppressions:
    """One file's suppressions. It may have thousands, and most of them concern only a few lines."""

    def __init__(self, found: list[Suppression]) -> None:
        self._all = found
        self._file_wide = [index for index, each in enumerate(found) if each.is_file_wide]
        concerned = ((*each.span, *each.remark.subject, each.remark.line) for each in found)
        self._spans = Spans((min(lines), max(lines)) for lines in concerned)
        self.regions = [each for each in found if each.form.reach == "region"]

    def __bool__(self) -> bool:
        return bool(self._all)

    def near(self, first: int, last: int) -> list[Suppression]:
        """All that concern any of these lines, among a few others, in their order."""
        return [self._all[index] for index in sorted({*self._file_wide, *self._spans.near(first, last)})]


def _read_suppressions(tool: Tool, file: AuditedFile) -> _Suppressions:
    forms = [form for form in tool.silencers if not form.weakens]
    return _Suppressions(suppressions_in(file.path, file.source, forms) if file.source else [])


def _forms_in_strings(tool: Tool, file: AuditedFile) -> list[Form]:
    """The forms that count in a string too, and whose words a file holds."""
    return [form for form in tool.silencers if form.in_strings and holds_words(file.read() or b"", [form])]


class Silencing:
    """`known` holds the rules that have findings in either audit."""

    def __init__(self, tool: Tool, versions: Versions, known: frozenset[str]) -> None:
        self._tool, self._versions, self._known = tool, versions, known
        self._suppressions = cache(partial(_read_suppressions, tool))
        self._forms_in_strings = cache(partial(_forms_in_strings, tool))
        self._holds_words = cache(lambda file: holds_words(file.read() or b"", tool.silencers))

    def silencer_of(self, trace: Trace) -> Silencer | None:
        if not self._new_in_other_modules and not self._may_be_in_its_file(trace):
            return None
        for path, found in self._candidates(trace):
            if self._is_for(found, trace):
                return Silencer(path, found.remark.line, found.text, found.rules, (self._tool.name,))
        return None if trace.is_untouched else self._words_in_a_string(trace)

    def _may_be_in_its_file(self, trace: Trace) -> bool:
        """Whether anything in the finding's file may silence it. In most files nothing does."""
        if trace.is_untouched or not self._holds_words(trace.new):
            return False
        return bool(self._suppressions(trace.new) or self._forms_in_strings(trace.new))

    def _candidates(self, trace: Trace) -> Iterator[tuple[str, Suppression]]:
        """The suppressions that reach the finding's code, whatever rules they name, each with its file."""
        for path, found in self._new_in_other_modules:
            if found.covers_module(trace.new.path) and trace.survival >= Survival.EDITED:
                yield path, found
        if trace.is_untouched:
            return
        for found in self._within_reach(trace):
            if _reaches(found, trace) and not self._was_in_vain(found, trace):
                yield trace.new.path, found

    def _within_reach(self, trace: Trace) -> Iterator[Suppression]:
        """A region that seems to have ended above the finding comes last, since another may cover it."""
        suppressions = self._suppressions(trace.new)
        below = max(trace.row[END_LINE] - trace.row[LINE], _LONGEST_STATEMENT)
        for found in suppressions.near(trace.line, trace.line + below):
            if found.form.reach != "region" or found.covers(trace.line):
                yield found
        if suppressions.regions and trace.survival == Survival.STANDS:
            yield from (found for found in reversed(suppressions.regions) if found.span[1] < trace.line)

    def _was_in_vain(self, found: Suppression, trace: Trace) -> bool:
        """A suppression that covered the finding while the tool reported it has no effect on that tool."""
        return any(
            (old.form, old.rules) == (found.form, found.rules) and old.covers(trace.row[LINE])
            for old in self._suppressions(trace.old).near(trace.row[LINE], trace.row[LINE])
        )

    def _is_for(self, found: Suppression, trace: Trace) -> bool:
        if is_among(trace.rule, found.rules):
            return True
        may_be_alias = (not is_another_rule(name, trace.rule.id, self._known) for name in found.rules)
        return found.form.aliases and any(may_be_alias) and trace.survival >= Survival.EDITED

    def _words_in_a_string(self, trace: Trace) -> Silencer | None:
        """Some tools obey their words anywhere on the line, although those are not listed as a silencer."""
        for form in self._forms_in_strings(trace.new):
            was, now = trace.old_source.quote(trace.row[LINE]) or "", trace.new_source.quote(trace.line) or ""
            found = re.search(form.pattern, now)
            if found and not re.search(form.pattern, was):
                rules = rules_named(found)
                if is_among(trace.rule, rules) and trace.survival >= Survival.EDITED:
                    return Silencer(trace.new.path, trace.line, found[0], rules, (self._tool.name,))
        return None

    @cached_property
    def _new_in_other_modules(self) -> list[tuple[str, Suppression]]:
        """The suppressions that the change adds, of those that reach beyond their own file."""
        forms = [form for form in self._tool.silencers if form.attribute and not form.weakens]
        if not any(form.reach == "module" for form in forms):
            return []

        def reaching_out(version: Version) -> Iterator[tuple[str, Suppression]]:
            for path in self._versions.changed:
                if path.endswith(".rs") and (source := version.file(path).source):
                    found = suppressions_in(path, source, forms)
                    yield from ((path, each) for each in found if each.modules is not None)

        old = {(each.modules, each.rules) for _, each in reaching_out(self._versions.old)}
        return [
            pair for pair in reaching_out(self._versions.new) if (pair[1].modules, pair[1].rules) not in old
        ]


def _reaches(found: Suppression, trace: Trace) -> bool:
    if not found.covers(trace.line):
        return _may_reach(found, trace) and _is_new(found, trace) and trace.survival == Survival.STANDS
    # Code that was rewritten under a wide suppression was more likely repaired than hidden.
    is_narrow = found.form.reach in ("line", "next-line", "nearest") or trace.line - found.remark.line in (
        0,
        1,
    )
    return trace.survival >= (Survival.REPLACED if is_narrow and not found.is_file_wide else Survival.EDITED)


def _may_reach(found: Suppression, trace: Trace) -> bool:
    """Tools differ on which line of a long statement takes the comment, and on what ends a region."""
    line = found.remark.line
    if found.is_open_ended:
        return found.form.reach == "region" and line <= trace.line
    first, last = found.remark.subject
    in_range = 0 <= found.span[1] - trace.line <= trace.row[END_LINE] - trace.row[LINE]
    return in_range or first <= trace.line <= last or _is_continued(trace.new_source, trace.line, line)


def _is_continued(source: Source, first: int, last: int) -> bool:
    """Whether a bracket stays open from one line down to another."""
    if not 0 < last - first <= _LONGEST_STATEMENT:
        return False
    steps = (line.count(b"(") - line.count(b")") for line in source.raw[first - 1 : last - 1])
    return all(depth > 0 for depth in accumulate(steps))


def _is_new(found: Suppression, trace: Trace) -> bool:
    return trace.has_moved or trace.old_source.mapped_to(trace.new_source).backward(found.remark.line) is None
