"""From what `create` and `check` were given to one audit a series, with paths from the project's root."""

from __future__ import annotations

import os
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from cas.errors import InputError
from cas.findings.model import Audit
from cas.history.history import History
from cas.history.record import Record, Series, series_of
from cas.log import Phase, info
from cas.save.section_cache import SectionCache
from cas.text import path_bytes, plural

_MAX_WARNINGS = 5


class NamedReport(NamedTuple):
    """A report's bytes, and what messages call it."""

    name: str
    data: bytes


class Output(NamedTuple):
    """What an auditor found, and the folder that it ran in."""

    audits: list[Audit]
    folder: str


Report = str | os.PathLike[str] | bytes | NamedReport | Output | Audit


class Reports(NamedTuple):
    """The reports of one `create` or `check`, and how to read them."""

    given: Sequence[Report] = ()
    format: str | None = None
    tool: str | None = None
    scope: Sequence[str | os.PathLike[str]] = ()
    allow_empty: bool = False
    strip_prefix: Sequence[str] = ()

    def paths(self, history: History) -> set[bytes]:
        """The reports that are files in the project."""
        named = (report for report in self.given if isinstance(report, str | os.PathLike))
        return {path_bytes(path) for path in map(history.location.relative, named) if path}

    def repeatable(self, history: History) -> Reports:
        """These reports with those in pipes read now: a second reading would find them empty, or hang."""

        def held(report: Report) -> Report:
            if not isinstance(report, str | os.PathLike) or os.path.isfile(_path_of(history, report)):
                return report
            from cas.readers.reports import load_report

            history.progress("Reading reports", 0, None)
            return NamedReport(os.fspath(report), load_report(_path_of(history, report)))

        return self._replace(given=list(map(held, self.given)))


def _path_of(history: History, report: str | os.PathLike[str]) -> str:
    """Where to open a report. If it can be, that is as it was given, for the sake of messages."""
    start = history.location.start
    return os.fspath(report) if os.path.realpath(os.curdir) == start else os.path.join(start, report)


def read_reports(
    history: History, reports: Reports, previous: Record | None, sections: SectionCache
) -> list[Audit]:
    """Reports of one tool add up. `previous` helps to name the tool of a report that does not."""
    if not reports.given:
        if reports.tool or reports.scope or reports.format or reports.allow_empty:
            raise InputError(
                "--tool, --scope, --audit-format and --allow-empty describe a report, and none was given",
                "Pass one with --audit FILE, or --audit - for standard input",
            )
        return []
    from cas.readers.paths import relocate
    from cas.save.naming import Naming

    history.progress("Reading reports", 0, None)
    location = history.location
    prefixes = (*reports.strip_prefix, *history.settings.strip_prefix)
    with Phase("Reading the reports"):
        read = [
            (audit, report.folder if isinstance(report, Output) else location.start)
            for report in reports.given
            for audit in _read(history, report, reports, sections)
        ]
    naming = Naming(history, previous, [audit for audit, _ in read])
    merged: dict[Series, Audit] = {}
    for audit, folder in read:
        for warning in relocate(audit, location.root, folder, prefixes):
            history.note(warning)
        audit.tool = naming.name_of(audit, reports.tool)
        for warning in _shortened(audit.warnings):
            history.note(f"{audit.tool or 'The report'}: {warning}")
        info("Read a report in the format %s as an audit by %s", audit.format, audit.tool or "any tool")
        if not audit.complete:
            reason = f" ({audit.problem})" if audit.problem else ""
            history.note(f"The {audit.tool} audit is incomplete{reason}, so nothing counts as fixed")
        first = merged.setdefault(series_of(audit.tool, audit.category), audit)
        if first is not audit:
            _add_to(first, audit)
    if series_of("", "") in merged:
        from cas.readers.formats import LIST_FORMATS

        if any(audit.format in LIST_FORMATS for audit in merged.values()):
            del merged[series_of("", "")]  # that `[]` was a clean part of the same tool's run
    return list(merged.values())


def _shortened(warnings: list[str]) -> list[str]:
    more = len(warnings) - _MAX_WARNINGS
    return [*warnings[:_MAX_WARNINGS], f"and {plural(more, 'more warning')}"] if more > 0 else warnings


def _read(history: History, report: Report, reports: Reports, sections: SectionCache) -> list[Audit]:
    if isinstance(report, Audit):
        return [_copy(report)]
    if isinstance(report, Output):
        return list(map(_copy, report.audits))
    from cas.readers.reports import EmptyReportError, load_report
    from cas.tools.linters import tool_named
    from cas.tools.reading import read_output

    data: bytes | str
    if isinstance(report, bytes):
        source, data = "The report", report
    elif isinstance(report, NamedReport):
        source, data = report
    else:
        source, data = os.fspath(report), _path_of(history, report)
    if audit := sections.read(data, source, reports.format, reports.tool):
        return [audit]
    if isinstance(data, str):
        data = load_report(data)
    try:
        return read_output(data, source, reports.format, tool_named(reports.tool or ""))
    except EmptyReportError:
        if reports.allow_empty and reports.tool:
            return [Audit(reports.tool)]
        raise


def _copy(audit: Audit) -> Audit:
    own = copy(audit)
    own.details = dict(audit.details)
    own.files = {file: copy(rows) for file, rows in audit.files.items()}
    return own


def _add_to(first: Audit, other: Audit) -> None:
    for file, rows in other.files.items():
        first.files.setdefault(file, []).extend(rows)
    first.complete &= other.complete
    first.problem = first.problem or other.problem
    first.version = max(first.version or "", other.version or "") or None
    if first.format == "empty-list":
        first.format = other.format
    first.details = first.details or other.details
