"""The order in which the fates are tried: unknown, deleted, silenced, unchecked, and else repaired."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property

from cas.diff.comparison import Ending
from cas.diff.fates.sight import Sight
from cas.diff.fates.silenced import Silencing
from cas.diff.fates.trace import Course, Trace, is_about_the_file
from cas.diff.fates.unchecked import Unchecking
from cas.diff.survival import Survival, Tokens
from cas.diff.versions import Versions
from cas.findings.audited import AuditedFile, Place
from cas.findings.audits import read_audit, read_rule_counts
from cas.findings.lines import Source
from cas.findings.matching import Matching, Whereabouts
from cas.findings.model import LINE, RULE, Row, Rule
from cas.findings.structure import structure_of
from cas.history.details import WRITER
from cas.history.fates import Fate
from cas.history.record import AuditRecord
from cas.tools.linters import TOOLS, tool_named
from cas.tools.silencer_forms import Form
from cas.tools.tool import SettingsFile, Tool

_NEIGHBOURS = (1, -1, 2, -2, 3, -3, 4, -4)


def _record_of(name: str) -> Tool:
    """A tool that cas does not know may be any that it does, or obey comments that hold its own name."""
    if known := tool_named(name):
        return known
    own = Form(name, rf"(?i){re.escape(name)}\W{{1,3}}(?:ignore|disable|skip|allow|suppress)", "statement")
    return Tool(
        name,
        settings=tuple(
            dict.fromkeys(SettingsFile(file.name) for tool in TOOLS.values() for file in tool.settings)
        ),
        silencers=(*dict.fromkeys(form for tool in TOOLS.values() for form in tool.silencers), own),
    )


class Inquest:
    """Finds how one tool's findings went. `skipped` are the files that exist but that TO does not hold."""

    def __init__(
        self,
        old: AuditRecord,
        new: AuditRecord,
        matching: Matching,
        versions: Versions,
        skipped: Collection[str],
    ) -> None:
        self._matching, self._versions, self._skipped = matching, versions, skipped
        objects = versions.objects
        audits = read_audit(objects, old.hash), read_audit(objects, new.hash)
        tool = _record_of(WRITER.read(audits[1].details) or new.tool or old.tool)
        before, after = (
            frozenset(rule for rule, _ in read_rule_counts(objects, each.rules)) for each in audits
        )
        self._sight = Sight(tool, audits, versions, before | after)
        self._silencing = Silencing(tool, versions, before | after)
        self._unchecking = Unchecking(tool, versions, self._sight, after)
        self._tokens, self._later = cache(Tokens), cache(versions.new.file)
        self._entry = cache(versions.new.entry)

    def endings(self, fixed: Sequence[Place]) -> list[Ending]:
        course_of = cache(self._find_course)
        found = [self._first_look(file, file.rows[at], course_of) for file, at in fixed]
        traces = [each for each in found if isinstance(each, Trace)]
        if self._versions.are_known:
            fates: dict[Trace, Fate] = dict.fromkeys(self._unchecking.among(traces), "unchecked")
        else:  # without the earlier settings, code that stands may have gone either way
            fates = {trace: "unknown" for trace in traces if trace.survival == Survival.STANDS}
        ending = cache(Ending)
        return [ending(fates.get(each, "repaired")) if isinstance(each, Trace) else each for each in found]

    def _first_look(
        self, file: AuditedFile, row: Row, course_of: Callable[..., Ending | Course]
    ) -> Ending | Trace:
        """An ending, unless it lies between repaired and unchecked."""
        if not self._versions.new.root or file.path in self._skipped:
            return Ending("unknown")
        if not file.source:
            return Ending(self._without_text(file.path, row[RULE]))
        course = course_of(file, row[LINE], is_about_the_file(row))
        if isinstance(course, Ending):
            return course
        trace = Trace(course, row)
        silencer = self._silencing.silencer_of(trace)
        return Ending("silenced", silencer) if silencer else trace

    def _find_course(self, file: AuditedFile, line: int, is_whole_file: bool) -> Ending | Course:
        """What became of a line, or the ending of its findings if it cannot be followed."""
        assert file.source
        entry = self._entry(file.path)
        if entry and entry.hash == file.hash:
            where: Whereabouts | None = Whereabouts(file, line, intact=True)
        elif entry and not self._later(file.path).source:
            return Ending("unknown")
        elif not entry and self._only_removes:
            where = None
        elif entry and is_whole_file:  # whatever became of its first line
            where = Whereabouts(self._later(file.path), 1, intact=False)
        else:
            where = self._follow(file, file.source, max(line, 1))
        if not where:
            return Ending("unchecked" if not entry and self._sight.leaves_out(file.path) else "deleted")
        return Course(file, line, where, self._tokens, is_whole_file=is_whole_file)

    @cached_property
    def _only_removes(self) -> bool:
        """Whether no code can have moved, so that the files which are gone need not be parsed."""
        return self._versions.are_known and not any(map(self._versions.new.entry, self._versions.changed))

    def _follow(self, file: AuditedFile, source: Source, line: int) -> Whereabouts | None:
        where = self._matching.follow(file, line)
        if not source.words(line) and not (where and where.intact):
            where = self._follow_marks(file, source, line) or where
        return where or self._follow_the_file(file, source, line)

    def _follow_marks(self, file: AuditedFile, source: Source, line: int) -> Whereabouts | None:
        """A line with no words, such as a bracket or a docstring's quotes, goes where a neighbour does."""
        marks = source.text(line)
        for step in _NEIGHBOURS:
            there = self._matching.follow(file, line + step) if source.words(line + step) else None
            text = there and there.file.source and there.file.source.text(there.line - step)
            if there and marks and text and text.startswith(marks):  # it may have gained a comment
                return Whereabouts(there.file, there.line - step, intact=True)
        return None

    def _follow_the_file(self, file: AuditedFile, source: Source, line: int) -> Whereabouts | None:
        """A renamed file takes along what the matcher loses: a small function, or all of `a.py.off`."""
        path = None if self._entry(file.path) else self._versions.renamed.get(file.path)
        if not path or not (later := self._later(path).source):
            return None
        lines, holder = source.mapped_to(later), structure_of(file.path, source).holder(line)
        names = {each.full_name for each in structure_of(file.path, later).definitions}
        if holder and holder.full_name not in names:
            return None
        return Whereabouts(self._later(path), lines.near(line), intact=bool(lines.forward(line)))

    def _without_text(self, path: str, rule: Rule) -> Fate:
        """For a finding about the whole project, or in a file whose lines cas cannot read: a notebook."""
        versions = self._versions
        was = versions.old.entry(path)
        if not versions.are_known or (path and not was):
            return "unknown"
        if was and not versions.new.entry(path):
            return "unchecked" if path in versions.renamed or self._sight.leaves_out(path) else "deleted"
        if path in versions.changed:
            return "unknown"
        return "unchecked" if self._unchecking.explains_untouched(path, rule) else "repaired"
