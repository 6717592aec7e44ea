"""Which checkpoints a policy lets go."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from cas.errors import InputError
from cas.history import lineage, times
from cas.history.catalog import Listed
from cas.history.history import History
from cas.history.listing import check_types
from cas.history.record import BACKFILL, SAFETY, TYPES, Series, short_id

CLEAN_AFTER = 7 * 86_400_000


class Policy(NamedTuple):
    """A checkpoint goes if it is of one of `types`, is `older_than`, and no `keep_` rule keeps it."""

    keep_last: int | None = None
    keep_daily: int | None = None
    keep_weekly: int | None = None
    keep_monthly: int | None = None
    keep_within: int | None = None
    older_than: int | None = None
    types: Sequence[str] = ()
    take_named: bool = False
    take_tagged: bool = False
    take_backfilled: bool = False

    def check(self) -> None:
        check_types(self.types)
        keeps = [value for value in self[:5] if value is not None]
        if any(value < 0 for value in keeps):
            raise InputError("A --keep option cannot be below zero")
        if any(keeps) or self.older_than is not None or self.types:
            return
        if keeps:
            raise InputError("This policy would keep no checkpoint", "Keep at least one, or use `cas rm`")
        raise InputError(
            "`prune` needs a policy", "Try `cas prune --keep-last 100 --keep-daily 30 --dry-run`"
        )

    def spares(self, entry: Listed) -> bool:
        """Whether a checkpoint is of a kind that stays unless it is asked for."""
        return (
            (entry.type == "manual" and bool(entry.name) and not self.take_named)
            or (bool(entry.tags) and not self.take_tagged)
            or (entry.type == BACKFILL and not self.take_backfilled and BACKFILL not in self.types)
        )


def cleaning(*, manual: bool) -> Policy:
    types = [
        type for type in TYPES if type.startswith("auto") or type == SAFETY or (manual and type == "manual")
    ]
    return Policy(older_than=CLEAN_AFTER, types=types, take_named=manual)


def _hashes_in(value: object) -> Iterator[bytes]:
    if isinstance(value, bytes):
        yield value
    elif isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _hashes_in(item)


_Serving = dict[Series | None, bytes]  # for each tool, and under None for any, the checkpoint that serves


def _at_branch_tips(history: History, at_commit: Mapping[str | None, _Serving]) -> Iterator[_Serving]:
    """What serves nearest to the tip of each branch, local or remote. Shared commits are passed only once."""
    listed = history.git.ask("for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes")
    tips = set((listed or "").split())
    graph = history.git.ask("rev-list", "--first-parent", "--parents", "--branches", "--remotes") or ""
    parents = {
        commit: rest.partition(" ")[0] for commit, _, rest in (x.partition(" ") for x in graph.split("\n"))
    }
    nearest: dict[str, _Serving] = {"": {}}
    for tip in tips:
        line, commit = [], tip
        while commit not in nearest:
            line.append(commit)
            commit = parents.get(commit, "")
        serving = nearest[commit]
        for commit in reversed(line):
            nearest[commit] = serving = serving | at_commit[commit] if commit in at_commit else serving
        yield serving


def _baselines(history: History) -> Iterator[bytes]:
    """On each branch, the newest clean checkpoint, and the newest with each tool's complete audit.

    A branch is both the name that a checkpoint was saved under and a line of commits: CI runners save on a
    detached HEAD and finish in any order.
    """
    clean = [entry for entry in history.catalog if entry.clean and entry.type != SAFETY]
    by_branch: dict[str | None, _Serving] = defaultdict(dict)
    by_commit: dict[str | None, _Serving] = defaultdict(dict)
    for entry, record in zip(clean[::-1], history.records(clean[::-1]), strict=True):
        series = (audit.series for audit in record.audits if audit.complete and audit.current)
        serving: _Serving = dict.fromkeys((None, *series), entry.hash)
        by_branch[entry.branch] |= serving
        by_commit[entry.commit] |= serving
    at_tips = _at_branch_tips(history, by_commit) if clean and history.location.git_dir else ()
    for serving in chain(by_branch.values(), at_tips):
        yield from serving.values()


def _pinned(history: History) -> set[bytes]:
    """What always stays: all that a working tree's state names, its latest on each branch, and baselines."""
    states = history.store.state.group("tree/").values()
    pinned = {*_hashes_in(tuple(states)), *_baselines(history)}
    trees = {state["id"] for state in states}
    latest = {(e.tree, e.branch): e.hash for e in reversed(list(history.catalog)) if e.type != SAFETY}
    pinned.update(hash for (tree, _), hash in latest.items() if tree in trees)
    pinned.update(entry.hash for entry in (lineage.latest(history), lineage.active(history)) if entry)
    return pinned


def _newest_in_each(
    entries: list[Listed], count: int | None, period: Callable[[datetime], Hashable]
) -> list[Listed]:
    newest: dict[Hashable, Listed] = {}
    for entry in entries if count else ():
        newest.setdefault(period(times.moment(entry.time).astimezone()), entry)
    return list(newest.values())[:count]


def expired(history: History, policy: Policy) -> list[Listed]:
    """The checkpoints that a policy removes, newest first."""
    now = times.now()
    entries = [entry for entry in history.catalog if not policy.types or entry.type in policy.types]
    # Safety checkpoints do not use up a policy's places, unless it is about nothing else.
    counted = [entry for entry in entries if entry.type != SAFETY] or entries
    last = counted[: policy.keep_last or 0]
    kept = {
        *(entry for entry in entries if last and entry >= last[-1]),
        *_newest_in_each(counted, policy.keep_daily, lambda moment: moment.date()),
        *_newest_in_each(counted, policy.keep_weekly, lambda moment: moment.isocalendar()[:2]),
        *_newest_in_each(counted, policy.keep_monthly, lambda moment: (moment.year, moment.month)),
    }
    ages = [age for age in (policy.keep_within, policy.older_than) if age is not None]
    pinned = _pinned(history)
    return [
        entry
        for entry in entries
        if entry not in kept
        and entry.hash not in pinned
        and not policy.spares(entry)
        and all(entry.time < now - age for age in ages)
    ]


def prunable(
    history: History, policy: Policy, needed: Collection[bytes], only: Collection[str] | None = None
) -> list[Listed]:
    """`expired`, without the hashes that are `needed`, and narrowed to the ids that someone has agreed to."""
    entries = [entry for entry in expired(history, policy) if entry.hash not in needed]
    return entries if only is None else [entry for entry in entries if short_id(entry.hash) in only]
