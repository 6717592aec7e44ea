"""The work that the active checkpoint already holds, whose findings a check against it takes for old."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, partial

from cas.errors import InputError
from cas.gate.base import Base, default_base
from cas.gate.baseline import Found, Held, active_base, origin_of
from cas.gate.request import Request
from cas.history import lineage
from cas.history.history import History
from cas.history.record import BACKFILL, Record, Series
from cas.history.sessions import SESSION_START


def with_held_work(history: History, found: Mapping[Series, Found]) -> dict[Series, Found]:
    """The same baselines, of which those from the active checkpoint say what work they hold."""
    is_on_branch = cache(partial(_is_branch_work, history))

    def held(each: Found) -> Held | None:
        record = each.base.record
        audit = record and record.audit(each.audit.series)
        origin = origin_of(history, record, audit) if record and audit else record
        git = origin and origin.git
        if not git or not git.commit:
            return None
        return "uncommitted" if not git.clean else "branch" if is_on_branch(git.commit) else None

    return {series: each._replace(holds=held(each)) for series, each in found.items()}


def past_stand_ins(history: History, request: Request, *, may_fetch: bool) -> Request:
    """Prefer the merge base on a branch that nobody has audited in this working tree.

    A backfilled, pulled or fetched audit stands in for the active one there. It may be of the branch's last
    commit, so that the branch would be compared with itself, or so old that the default branch's later
    findings would count as new.
    """
    if request.base is not None or request.start or request.git_base or not history.head:
        return request
    active = active_base(history)
    record = active and active.record
    has_stand_in = _has_only_stand_ins(history, record) if record else request.fetch is not None
    base = _merge_base(history, may_fetch=may_fetch) if has_stand_in else None
    # On the default branch itself the merge base is HEAD, and only the stand-in can judge its last commits.
    if base and (base.commit != history.head or history.branch not in (None, base.name)):
        return request._replace(git_base=True)
    return request


def _has_only_stand_ins(history: History, record: Record) -> bool:
    restored = history.tree_state.get("active", {}).get(history.branch_key)
    origins = (origin_of(history, record, audit) for audit in record.audits)
    return bool(record.audits) and all(
        origin and origin.hash != restored and (origin.type == BACKFILL or origin.tree != history.tree_id)
        for origin in origins
    )


def _merge_base(history: History, *, may_fetch: bool) -> Base | None:
    try:
        return default_base(history, may_fetch=may_fetch)
    except InputError:
        return None


def _is_branch_work(history: History, commit: str) -> bool:
    """Whether a commit has work that the default branch lacks. False if there is no such branch."""
    base = _merge_base(history, may_fetch=False)
    if base is None or base.commit == commit:
        return False
    return bool(history.git.ask("rev-list", "-1", commit, f"^{base.commit}", "--"))


def suggest_other_bases(history: History, found: Mapping[Series, Found]) -> None:
    """An agent's hooks audit at each turn, so the active checkpoint may already hold the agent's findings."""
    active = next((each.base.record for each in found.values() if each.base.record), None)
    if active is None:
        return
    hints = []
    if any(each.holds for each in found.values()):
        hints.append("To judge the whole branch, pass --git-base")
    if _is_after_session_start(history, active):
        hints.append(f"To judge the whole session, pass --base {SESSION_START}")
    if hints:
        history.note(". ".join([f"The baseline is the active checkpoint, {active.id}", *hints]))


def _is_after_session_start(history: History, record: Record) -> bool:
    starts = history.catalog.mentioning(SESSION_START.encode(), lambda entry: entry.name == SESSION_START)
    own = (
        each for each in starts if each.tree == history.tree_id and lineage.is_on_this_branch(history, each)
    )
    start = next(own, None)
    return start is not None and start.time < record.time
