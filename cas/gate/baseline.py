"""Baselines that are in the store: the base's own audit, or that of its nearest ancestor."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from cas.errors import InputError
from cas.findings.model import Audit
from cas.gate.base import DEEPEN, Base, default_base, is_shallow
from cas.history import lineage
from cas.history.catalog import Listed
from cas.history.history import History
from cas.history.record import AuditRecord, FilesRecord, Record, series_of
from cas.history.refs import at_commit
from cas.history.tuples import WithAttributes
from cas.log import info
from cas.save.auditing import ANY_TOOL
from cas.save.reports import Reports
from cas.text import plural

Fetch = Callable[[Sequence[str], Sequence[str]], None]  # makes the baseline of some commits and tools local
Held = Literal["uncommitted", "branch"]  # work that the default branch lacks


class _Baseline(NamedTuple):
    tool: str
    checkpoint: str
    commit: str | None
    distance: int | None


class Baseline(WithAttributes, _Baseline):
    """Where one tool's baseline is from. `distance` counts commits back from the merge base, if any."""

    made: bool = False  # this very check audited the base
    base: str | None = None  # the branch or revision of the merge base
    holds: Held | None = None  # told only of the active checkpoint

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"made": self.made, "holds": self.holds}


class Found(NamedTuple):
    """One tool's baseline. `record` has the files that `audit` saw."""

    record: Record
    audit: AuditRecord
    base: Base
    distance: int | None
    made: bool = False
    holds: Held | None = None

    def described(self, tool: str) -> Baseline:
        baseline = Baseline(tool, self.record.id, self.record.git and self.record.git.commit, self.distance)
        baseline.made, baseline.base = self.made, self.base.name if self.base.commit else None
        baseline.holds = self.holds
        return baseline


def active_base(history: History) -> Base | None:
    entry = lineage.active(history)
    return entry and Base(history.record(entry), None, "latest", "it is the active checkpoint")


def as_audited(history: History, record: Record, audit: AuditRecord) -> Record:
    """`record` with the files that one of its audits saw, so that a later save cannot make new code old."""
    if audit.fresh or audit.basis == record.root is not None or (audit.current and not audit.basis):
        return record
    if audit.basis and history.store.has(audit.basis):
        return record._replace(files=FilesRecord(audit.basis, 0, 0))
    origin = origin_of(history, record, audit)
    return record._replace(files=origin and origin.files, git=origin and origin.git)


def origin_of(history: History, record: Record, audit: AuditRecord) -> Record | None:
    """The checkpoint with which one of `record`'s audits was saved. None if that was removed."""
    if audit.fresh:
        return record
    for earlier in history.readable(lineage.ancestry(history, Listed.of(record))):
        if (own := earlier.audit(audit.series)) and own.hash == audit.hash and own.fresh:
            return earlier
    return None


def git_base(history: History, *, may_fetch: bool) -> Base | None:
    """The default merge base. None if git has none, and the active checkpoint's audits may serve instead."""
    try:
        return default_base(history, may_fetch=may_fetch)
    except InputError as error:
        active = active_base(history)
        if not (active and active.record and active.record.audits):
            raise
        history.note(f"The active checkpoint is the base, since git gives none: {error.message}")
        return None


class StoredBaselines:
    """The checkpoints that can serve for a base, nearest first. `tools` are those that are known so far.

    With `or_active`, the active checkpoint serves where no other does.
    """

    def __init__(
        self,
        history: History,
        base: Base | None,
        fetch: Fetch | None,
        reports: Reports,
        tools: Sequence[str],
        *,
        or_active: bool = False,
    ) -> None:
        self._history = history
        self._base = base
        self._fetch = fetch
        self._reports = reports
        self._asked = {tool.casefold() for tool in tools}
        self._is_active = base is None
        self._or_active = or_active
        self._bring(tools)

    def _bring(self, tools: Sequence[str]) -> None:
        history = self._history
        start = history.head if self._is_active else self._base and self._base.commit
        if self._fetch and start:
            self._fetch(history.first_parents(start), tools)
            history.reload()
        if self._is_active:
            self._base = active_base(history)

    def nearest(self) -> Record:
        """The first checkpoint that has an audit."""
        for record, _, _ in self._candidates():
            if record.audits:
                return record
        raise self.missing(None)

    def of(self, audits: Sequence[Audit]) -> list[Found]:
        """The baseline of each audit."""
        found = list(map(self.find, audits))
        if self._fetch and any(
            (each is None or each.distance) and audit.tool.casefold() not in self._asked
            for audit, each in zip(audits, found, strict=True)
        ):
            self._bring([audit.tool for audit in audits])  # only now are the reports' tools known
            found = list(map(self.find, audits))
        if None in found:
            raise self.missing(audits[found.index(None)])
        chosen = [each for each in found if each]
        for record, audit, base, distance, *_ in chosen:
            place = f"the nearest audit, {plural(distance, 'commit')} before {base}" if distance else base.why
            info("The baseline of %s is %s: %s", audit.tool, record.id, place)
        return chosen

    def find(self, audit: Audit) -> Found | None:
        for record, base, distance in self._candidates():
            if old := record.audit(series_of(audit.tool, audit.category)) or record.audit(ANY_TOOL):
                return Found(as_audited(self._history, record, old), old, base, distance)
        return None

    def _candidates(self) -> Iterator[tuple[Record, Base, int | None]]:
        """Each with the base that it stands for, and its distance from that in commits."""
        history, base = self._history, self._base
        if base and base.record:
            yield base.record, base, None
        elif base and base.commit and history.catalog:
            for distance, commit in self._ancestors(base.commit):
                if record := at_commit(history, commit):
                    yield record, base, distance
            if self._or_active and (active := active_base(history)) and active.record:
                yield active.record, active, None

    def _ancestors(self, start: str) -> Iterator[tuple[int, str]]:
        history = self._history
        yield 0, start
        line = history.first_parents(start)
        yield from enumerate(line[1:], 1)
        # A branch that merged main and then became main has main's old commits as second parents.
        others = {entry.commit for entry in history.catalog if entry.clean}.difference(line)
        for commit in (history.git.ask("rev-list", start, "--") or "").split() if others else ():
            if commit in others:
                yield int(history.git.ask("rev-list", "--count", f"{commit}..{start}", "--") or 0), commit

    def missing(self, audit: Audit | None) -> InputError:
        history, base = self._history, self._base
        what = "There is no baseline"
        if audit:
            what += f" for {audit.tool}" + (f" ({audit.category})" if audit.category else "")
        make = f"`{_command_for(self._reports)}`"
        if base and base.commit:
            hint = f"Run {make} on a clean checkout of {base.commit[:7]}, or use `cas backfill`"
            return InputError(
                f"{what} at {base} or before it", f"{hint}. {DEEPEN}" if is_shallow(history) else hint
            )
        for record, _, _ in self._candidates():
            tools = ", ".join(sorted({old.tool for old in record.audits}))
            has = f"has audits only by {tools}" if tools else "has no audit"
            return InputError(f"{what}: {record.id} {has}", f"Save one with {make}")
        other = ", or name one with --base" if history.catalog else ""
        return InputError(f"{what}: this working tree has no checkpoint", f"Save one with {make}{other}")


def _command_for(reports: Reports) -> str:
    """The command that saves a baseline for such a check."""
    words = ["cas", "create", "--audit", "REPORT"] if reports.given else ["cas", "audit"]
    words += ["--tool", reports.tool] if reports.tool else []
    words += ["--allow-empty"] if reports.allow_empty else []
    return shlex.join(words)
