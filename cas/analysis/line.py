"""One branch's line of history: what trend, blame and the report go over."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise

from cas.diff.changes import Cell, Step, cached_steps, steps_between
from cas.errors import InputError
from cas.history import lineage
from cas.history.catalog import Listed
from cas.history.history import History
from cas.history.record import BACKFILL, SAFETY, Record, Series
from cas.history.refs import resolve


def tip_of(history: History, ref: str | None = None, branch: str | None = None) -> Listed | None:
    """The checkpoint at which a line ends."""
    if ref is not None and branch is not None:
        raise InputError("Give a REF or --branch, not both")
    if ref is not None:
        return history.catalog.get(resolve(history, ref).hash)
    if branch is None or branch == history.branch:
        head, found = history.head, lineage.latest(history)
    else:
        head = history.tip_of(branch)
        own = (entry for entry in history.catalog if entry.branch == branch and entry.type != SAFETY)
        found = next(own, None) or lineage.inherited(history, head)
    if found is None and branch in (None, history.branch):
        head, found = None, lineage.newest(history)
    if found is None and branch is not None and history.catalog:
        raise InputError(f"There is no checkpoint on the branch {branch}", "See `cas list --all`")
    return found and _furthest(history, found, head)


def _is_audit_of_commit(entry: Listed) -> bool:
    return entry.clean and entry.stamp is not None and entry.type != SAFETY and entry.tree != lineage.SCRATCH


def _furthest(history: History, entry: Listed, head: str | None) -> Listed:
    """The audited, clean checkpoint nearest to a branch's `head` at a commit after `entry`'s, else `entry`.

    A pull or a backfill leaves `latest` behind, and runners finish in any order. Without a `head`, the
    checkpoints' own commits show the way.
    """
    if entry.commit is None:
        return entry
    if entry.stamp is None and not history.record(entry).audits:
        # A hook's checkpoint, say, must not hide the audit that a backfill or a runner made of its commit.
        beside = (e for e in history.catalog.at(entry.commit) if e.type == BACKFILL or e.tree != entry.tree)
        entry = next(filter(_is_audit_of_commit, beside), entry)
    if entry.commit == head:
        return entry
    usable = [e for e in history.catalog if _is_audit_of_commit(e)][::-1]
    if head is None:
        children = {e.commit_parent: e for e in usable if e.branch == entry.branch}
        while entry.commit in children:
            entry = children.pop(entry.commit)
        return entry
    at = {e.commit: e for e in usable}
    commits = history.first_parents(head)
    later = commits[: commits.index(entry.commit)] if entry.commit in commits else ()
    return next((at[commit] for commit in later if commit in at), entry)


def line_of(history: History, ref: str | None = None, branch: str | None = None) -> list[Listed]:
    """The checkpoints that lead to a REF, or to the last on this or another branch, oldest first."""
    tip = tip_of(history, ref, branch)
    return _with_pulled(history, list(lineage.ancestry(history, tip))[::-1]) if tip else []


def _with_pulled(history: History, line: list[Listed]) -> list[Listed]:
    """A line, with what other trees audited of the commits that it passes over.

    A checkpoint follows its own tree's last one, so it would get the blame for all that a pull brought.
    """
    covered = {entry.commit for entry in line if _is_audit_of_commit(entry)}
    pulled: dict[str | None, Listed] = {}
    for entry in history.catalog:
        is_pulled = entry.tree != history.tree_id and entry.type != BACKFILL
        if is_pulled and entry.commit not in covered and _is_audit_of_commit(entry):
            pulled.setdefault(entry.commit, entry)
    if not pulled:
        return line
    whole, is_outdated = line[:1], False
    for before, entry in pairwise(line):
        for commit in _commits_after(history, before, entry):
            # An audit by other tools would read as tools being turned off and on.
            if commit in pulled and _tools(history, pulled[commit]) == _tools(history, entry):
                whole.append(pulled.pop(commit))
                is_outdated = True
        # One that only carries an audit from before the pulled ones would bring back what they fixed.
        is_outdated = is_outdated and entry.stamp is None
        if not is_outdated:
            whole.append(entry)
    return whole


def _commits_after(history: History, before: Listed, entry: Listed) -> list[str]:
    """The commits from after one checkpoint's up to another's, oldest first."""
    if not entry.commit or entry.commit == before.commit:
        return []
    if entry.commit_parent == before.commit:
        return [entry.commit]
    commits: list[str] = []
    for commit in history.walk_from(entry.commit):
        if commit == before.commit:
            return commits[::-1]
        commits.append(commit)
    return []


def _tools(history: History, entry: Listed) -> set[Series]:
    return {audit.series for audit in history.record(entry).audits}


class Station:
    """An audited checkpoint of a line, with the step from the audited one before."""

    def __init__(self, entry: Listed, open: int, step: Step | None) -> None:
        self.entry = entry
        self.open = open
        self.step = step

    @cached_property
    def cells(self) -> list[Cell]:
        return list(self.step.breakdown()) if self.step else []


def audited(history: History, line: list[Listed], since: int = 0) -> list[Station]:
    """A line from its first checkpoint at or after `since`. One without an audit says nothing of findings."""
    known = cached_steps(history.store, [entry.hash for entry in line])
    stations: list[Station] = []
    unknown: dict[int, tuple[Record, Record]] = {}
    last = None
    with history.store.reading():
        for at, (entry, step) in enumerate(zip(line, known, strict=True)):
            open = step.open if step else _open_in(history.record(entry))
            if open is None:
                continue
            if stations or entry.time >= since:
                if last is not None and not (step and last == at - 1):
                    unknown[len(stations)] = (history.record(line[last]), history.record(entry))
                stations.append(Station(entry, open, None if last is None else step))
            last = at
    for at, step in zip(unknown, steps_between(history, list(unknown.values())), strict=True):
        stations[at].step = step
    return stations


def _open_in(record: Record) -> int | None:
    return record.summary.total_findings if record.audits else None
