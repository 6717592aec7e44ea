"""For each open finding, the checkpoint that brought it in."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from cas.analysis.origins import Origin, Origins
from cas.errors import CasError
from cas.findings.audits import audit_files, read_audit
from cas.findings.blobs import read_rows
from cas.findings.collector import PausedCollector
from cas.findings.model import RULE, Finding, by_position, finding_of
from cas.history import times
from cas.history.catalog import Listed
from cas.history.filters import Filter
from cas.history.history import History
from cas.history.record import short_id
from cas.history.times import iso_of
from cas.worktree.log import Commit, read_commits


class Blame(NamedTuple):
    """An open finding, and the checkpoint `since` which it has been there.

    `uncommitted`: that checkpoint held work on top of `commit`, so `author` may not be the finding's.
    `from_start`: it was the tool's first audit, so the finding may be older.
    `fixed_in`: the checkpoint that had fixed the finding, before it came back.
    """

    finding: Finding
    since: str
    timestamp: datetime
    commit: str | None
    author: str | None
    uncommitted: bool
    thread: str | None
    from_start: bool
    fixed_in: str | None

    def to_json(self) -> dict[str, Any]:
        return {
            **self.finding.to_json(),
            "since": self.since,
            "timestamp": iso_of(self.timestamp),
            "commit": self.commit,
            "author": self.author,
            "uncommitted": self.uncommitted,
            "thread": self.thread,
            "fromStart": self.from_start,
            "fixedIn": self.fixed_in,
        }


def blame(history: History, line: list[Listed], chosen: Filter, *, remember: bool = True) -> list[Blame]:
    """The open findings at the end of a line, sorted by file and position."""
    origins = Origins(history, line)
    origins.resume()
    if origins.done < len(line):
        origins.catch_up()
        if remember:
            origins.save()
    found = _open_findings(history, origins, chosen)
    commits = commits_of(history, {line[place].commit or "" for _, (place, _), _ in found})

    @cache
    def described(origin: Origin, start: int) -> tuple[Any, ...]:
        place, fixed = origin
        entry = line[place]
        commit = commits.get(entry.commit or "")
        return (
            short_id(entry.hash),
            times.moment(entry.time),
            entry.commit,
            commit and commit.author,
            bool(entry.commit) and not entry.clean,
            entry.thread,
            place == start,
            None if fixed is None else short_id(line[fixed].hash),
        )

    with PausedCollector():
        return [Blame(finding, *described(origin, start)) for finding, origin, start in found]


def _open_findings(history: History, origins: Origins, chosen: Filter) -> list[tuple[Finding, Origin, int]]:
    store = history.store
    last = max((ledger.place for ledger in origins.ledgers.values()), default=None)
    audits = () if last is None else origins.record(last).audits
    found = []
    with store.reading(), PausedCollector():
        for audit in audits:
            ledger = origins.ledgers[audit.series]
            for file, entry in sorted(audit_files(store, read_audit(store, audit.hash).tree)):
                if chosen.chooses_file(file):
                    rows = read_rows(store, entry.hash)
                    found += [
                        (finding_of(audit.tool, file, row), origin, ledger.start)
                        for row, origin in zip(rows, ledger.origins(file, len(rows)), strict=True)
                        if not row[RULE].suppressed
                    ]
    return sorted(found, key=lambda item: by_position(item[0])) if len(audits) > 1 else found


def commits_of(history: History, hashes: Iterable[str]) -> dict[str, Commit]:
    if history.location.git_dir:
        with suppress(CasError):  # without git, all but the authors can still be told
            return read_commits(history.git, hashes)
    return {}
