"""The findings that a change brings and hides at once, by turning a rule off or dropping a tool.

No audit has them: the base lacks their code, and today's settings pass over it. So today's code is audited
once more, with the base's command and settings.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from posixpath import basename, dirname

from cas.backfill.picking import may_hold_settings
from cas.backfill.scratch import scratch_folder
from cas.diff.compare import SeriesChanges, compare_files
from cas.diff.comparison import FileChanges
from cas.diff.fates.entries import differences, entries_of
from cas.errors import CasError, InputError
from cas.findings.model import LINE, RULE, Audit, Finding, by_position, finding_of
from cas.gate.baseline import Found
from cas.gate.judging import is_severe_enough
from cas.gate.plans import Plan, paths_named_by
from cas.gate.request import Request
from cas.gate.sides import Sides, with_files
from cas.history.history import History
from cas.history.totals import with_audits
from cas.log import info
from cas.save.auditing import Auditing, encode_audit
from cas.save.files import ProjectFiles
from cas.save.jobs import Job, command_digest
from cas.save.runs import Runs, added_up
from cas.store import trees
from cas.text import path_bytes, path_text
from cas.tools.detect import section_in, steers
from cas.tools.linters import tool_named
from cas.tools.tool import Tool
from cas.worktree.location import is_under
from cas.worktree.patterns import IGNORE_FILE, IgnoreRules

_DATA = (".json", ".jsonc", ".yaml", ".yml")
_MAY_HIDE = "so a new finding that today's settings hide would not show"
_SEPARATELY = "Change the settings and the code separately"


class Hidden:
    """Today's files are in `folder`, and `format` is that of a command's report."""

    def __init__(
        self, history: History, request: Request, sides: Sides, folder: str, format: str | None
    ) -> None:
        self._history, self._request, self._sides = history, request, sides
        self._folder, self._format = folder, format
        self._snapshot = sides.snapshot
        self._after = sides.snapshot.unsaved(None)
        self.unknown: list[InputError] = []  # one for each tool that could not be run in that way

    def by(self, plan: Plan, earlier: ProjectFiles, today: Sequence[Job], fail_on: str) -> list[Finding]:
        """Those of one tool, whose base has the files `earlier`. A dropped tool has no jobs `today`."""
        assert plan.subject
        baselines = [
            with_files(self._history, self._snapshot.batch, each)
            for series, each in self._sides.found.items()
            if series[0] == plan.name
        ]
        if not baselines:
            return []
        files = compare_files(self._snapshot.sources, baselines[0].record.root, self._after.root)
        laid_over, _ = plan.subject.stages(plan.jobs)[0]
        change = _Change(files, laid_over, plan.jobs[0].tool, plan.jobs, earlier, self._sides.today)
        if not change.code or not (command_digest(today) != command_digest(plan.jobs) or change.loosened):
            return []
        name = plan.jobs[0].name
        info("%s may check less than before, so it runs with the base's command and settings too", name)
        try:
            audits = self._audit(plan, change)
        except CasError as error:
            problem = f"The change cannot be audited with the base's settings of {name}, {_MAY_HIDE}"
            self.unknown.append(InputError(f"{problem}: {error.message}", error.hint or _SEPARATELY))
            return []
        found = (each for baseline in baselines for each in self._unreported(baseline, audits, fail_on))
        return sorted(found, key=by_position)

    def _audit(self, plan: Plan, change: _Change) -> list[Audit]:
        """Audit the base, with today's version of the change's code."""
        assert plan.subject
        for job in plan.jobs:
            if reason := self._request.reason_not_to_move(job, self._history.location.root):
                raise reason
        with scratch_folder(self._history, plan.jobs) as scratch:
            if plan.subject.record:
                scratch.fill(plan.subject.record.root)
            else:
                scratch.check_out(str(plan.subject.commit), plan.subject.without)
                scratch.replace_pointers()
            scratch.copy_from(self._folder, change.code)
            audits = []
            with Runs(self._history, scratch, format=self._format, deadline=self._request.deadline) as runs:
                for overlay, jobs in plan.subject.stages(plan.jobs):
                    scratch.lay_over({**overlay, **change.moved_settings})
                    runs.set_up(jobs)
                    audits += runs.finish(runs.start(jobs)).audits
        return added_up(audits)

    def _unreported(self, baseline: Found, audits: Sequence[Audit], fail_on: str) -> Iterator[Finding]:
        """The new findings of `audits` that would fail, and that today's audits lack or rate lower."""
        batch, sources, root = self._snapshot.batch, self._snapshot.sources, self._after.root
        auditing = Auditing(batch, sources, None, root, (), same_commit=False)
        records = auditing.audits([encode_audit(batch, audit, root) for audit in audits], ())
        series = baseline.audit.series
        part = SeriesChanges(sources, baseline.record, with_audits(batch, self._after, records), series)
        today = [audit for audit in self._snapshot.audits if audit.tool.casefold() == series[0]]
        for file, at in part.new:
            row = file.rows[at]
            is_reported = any(
                (other[LINE], other[RULE].id) == (row[LINE], row[RULE].id)
                and is_severe_enough(other, fail_on)
                and not other[RULE].suppressed
                for audit in today
                for other in audit.files.get(file.path, ())
            )
            if is_severe_enough(row, fail_on) and not is_reported:
                yield finding_of(part.tool, file.path, row)


def unknown_to_reports(sides: Sides, files: FileChanges) -> Iterator[InputError]:
    """An error for each known tool whose settings may hide a new finding from the report that was given."""
    for audit in sides.snapshot.audits:
        if sides.earlier and (tool := tool_named(audit.tool)):
            change = _Change(files, (), tool, (), sides.earlier, sides.today)
            if any(map(tool.reads, change.code)) and change.loosened:
                yield InputError(
                    f"The change edits both code and {change.loosened[0]}, and {tool.name}'s report was made"
                    f" elsewhere, {_MAY_HIDE}",
                    f"{_SEPARATELY}, or leave out --audit so that cas can try the base's settings",
                )


def newly_ignored(sides: Sides, settings: Iterable[str]) -> Iterator[InputError]:
    """An error for each of these settings files that the change itself keeps out of git's sight."""
    if sides.earlier:
        before, now = _ignore_rules(sides.earlier), _ignore_rules(sides.today)
        for path in settings:
            if now.ignores(path_bytes(path)) and not before.ignores(path_bytes(path)):
                yield InputError(f"The change has git ignore {path}, {_MAY_HIDE}", "Commit it, or remove it")


def _ignore_rules(files: ProjectFiles) -> IgnoreRules:
    return IgnoreRules(lambda folder: files.read(path_text(trees.join(folder, IGNORE_FILE))))


class _Change:
    """The changed files, but for those `laid_over` the base, as one tool's `settings` and as other `code`."""

    def __init__(
        self,
        files: FileChanges,
        laid_over: Iterable[str],
        tool: Tool | None,
        jobs: Sequence[Job],
        earlier: ProjectFiles,
        today: ProjectFiles,
    ) -> None:
        self._tool, self._earlier, self._today = tool, earlier, today
        changed = set(files.paths).difference(laid_over)
        settings = _settings_among(changed, tool, jobs, earlier)
        # Settings go with their package when that moves, as its code does.
        self._moved_from = {
            new: old
            for old, new in files.renamed
            if old in settings and basename(old) == basename(new)
            if not any(is_under(path, dirname(old)) and today.read(path) is not None for path in today.paths)
        }
        self.moved_settings = {new: earlier.read(old) for new, old in self._moved_from.items()}
        self.settings = settings.difference(self._moved_from.values())
        self.code = changed - self.settings

    @cached_property
    def loosened(self) -> list[str]:
        """The settings files that may now have the tool check less."""
        return sorted(filter(self._may_loosen, self.settings))

    def _may_loosen(self, path: str) -> bool:
        """False if the change leaves the tool's part of a file alone, or plainly makes it check more."""
        if path_bytes(basename(path)) == IGNORE_FILE:
            rules = _ignore_rules(self._today)
            return any(rules.ignores(path_bytes(each)) for each in self.code)
        section = (self._tool and section_in(self._tool, path)) or ""
        old, new = self._earlier.read(self._moved_from.get(path, path)), self._today.read(path)
        return (old is None) != (new is None) or bool(
            differences(entries_of(path, old, section), entries_of(path, new, section))
        )


def _settings_among(
    paths: Collection[str], tool: Tool | None, jobs: Sequence[Job], earlier: ProjectFiles
) -> set[str]:
    """The tool's own files, those that its command names, and those that its settings extend."""
    named = {path for job in jobs for path in paths_named_by(job)}
    scripts = {next(paths_named_by(job), None) for job in jobs}
    own = [earlier.read(path) or b"" for path in earlier.paths if tool and steers(tool, path)]

    def is_settings(path: str) -> bool:
        if path in scripts or (tool and steers(tool, path)):
            return True
        is_taken_in = any(path_bytes(basename(path)) in text for text in own) if tool else "/" not in path
        is_data = may_hold_settings(path) or path.endswith(_DATA)
        return is_data and (path in named or is_taken_in)

    return set(filter(is_settings, paths))
