"""Changes that a restore leaves out, because of how today's working tree is set up."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cas.history.extra import UNCOMMITTED, recorded_paths
from cas.history.history import History
from cas.history.record import Record
from cas.restore import journal
from cas.save.snapshot import Snapshot
from cas.settings import FILE_NAME
from cas.store.trees import Change, Entry, Lookup
from cas.worktree.location import upwards
from cas.worktree.patterns import IGNORE_FILE
from cas.worktree.plan import Plan

# What `cas hook install` writes: the command of a hook, or the mark of a skill.
_HOOK = re.compile(rb"\bhook\W{1,4}run\b|From `cas hook install")
_HOOK_PLACES = (b".", b"lefthook")
_RULE_FILES = (IGNORE_FILE, FILE_NAME.encode(), b"pyproject.toml")


class Spared(NamedTuple):
    path: bytes
    shown_as: bytes  # the path itself, or the folder that is spared as a whole
    reason: str  # empty if it is not worth a word


def uncovered_by(history: History, plan: Plan, snapshot: Snapshot) -> set[bytes]:
    """The files and folders that some restore may have uncovered, once this plan is carried out."""
    paths = set(journal.uncovered(history))
    if snapshot.scan and any(
        path.rpartition(b"/")[2] in _RULE_FILES for path in (*plan.writes, *plan.removals)
    ):
        survey = snapshot.scan.survey
        listed = {path.removesuffix(b"/") for path in survey.listing.untracked}
        paths.update(survey.ignored, survey.skipped, filter(snapshot.selection.is_excluded, listed))
    return set(filter(plan.disk.status, paths))


def spared_changes(
    history: History, record: Record | None, snapshot: Snapshot, target: Lookup, changes: Collection[Change]
) -> Iterator[Spared]:
    """The paths that must stay as they are. `record` is the target's checkpoint, if it is one."""
    assert snapshot.scan
    uncovered = {path for path in journal.uncovered(history) if not target.get(path)}
    tracked = set(snapshot.scan.survey.listing.tracked) if uncovered else ()
    # What was edited but not committed then is in no commit, so it is written even where git hides files.
    hidden = snapshot.standing.absent - recorded_paths(record, UNCOMMITTED) if snapshot.standing else ()

    def holds_hooks(entry: Entry | None) -> bool:
        text = entry and snapshot.sources.read(entry.hash)
        return bool(text and b"cas" in text and _HOOK.search(text))

    for path, was, now in changes:
        root = next((above for above in upwards(path) if above in uncovered), None)
        if root and now is None and path not in tracked:
            yield Spared(path, root, "checkpoints left it out until a restore changed the rules")
        elif was is None and path in hidden:
            yield Spared(path, path, "")
        elif path.startswith(_HOOK_PLACES) and holds_hooks(was) and not holds_hooks(now):
            yield Spared(path, path, "it holds the hooks of cas. Name it as a PATH to restore it too")
