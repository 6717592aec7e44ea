"""Working out a restore, and checking all that it needs, before anything is written."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from cas.errors import DamageError, InputError
from cas.history.history import History
from cas.history.record import Record
from cas.restore.reversal import Reversal
from cas.restore.reverting import Reverting
from cas.restore.sparing import spared_changes
from cas.restore.targets import checkpoint_target, commit_target
from cas.save.snapshot import Snapshot
from cas.store import trees
from cas.store.batch import Batch
from cas.store.contents import read_pieces
from cas.store.trees import Entry, Lookup
from cas.text import path_bytes, path_text
from cas.worktree.disk import Disk
from cas.worktree.location import upwards
from cas.worktree.plan import Plan, Spare

if TYPE_CHECKING:
    from cas.worktree.branch import Position


class Request(NamedTuple):
    source: Record | str | Reversal  # a checkpoint or a commit to go back to, or changes to take back
    paths: tuple[str, ...] = ()  # files, folders and globs from the root; none for the whole tree
    files: bool = True
    context: bool = True
    position: Position | None = None  # where the branch goes
    backup: bool = True
    dry_run: bool = False
    is_undo: bool = False

    @property
    def record(self) -> Record | None:
        return self.source if isinstance(self.source, Record) else None

    @property
    def reversal(self) -> Reversal | None:
        return self.source if isinstance(self.source, Reversal) else None

    @property
    def label(self) -> str:
        if isinstance(self.source, Reversal):
            return self.source.label
        return self.source.id if isinstance(self.source, Record) else f"commit {self.source[:7]}"


class Planned(NamedTuple):
    plan: Plan
    paths: frozenset[bytes] | None  # what an undo must cover; None for the whole tree
    conflicts: Mapping[bytes, str] = MappingProxyType({})  # a revert's, each with its reason


def plan_files(
    history: History,
    request: Request,
    disk: Disk,
    batch: Batch,
    snapshot: Snapshot | None,
    *,
    unseen: Collection[bytes] = (),
    created: Collection[bytes] = (),
) -> Planned:
    """The plan from `snapshot`, or from an empty folder. What is in `created` is never spared."""
    scan = snapshot.scan if snapshot else None
    current = scan.root if scan else None
    if isinstance(request.source, Record):
        target = checkpoint_target(history, batch, request.source, current, unseen)
    else:
        assert isinstance(request.source, str)
        target = commit_target(history, batch, request.source, snapshot)
    paths = _chosen(request, batch, (target.root, current), target.spare)
    is_chosen = partial(_is_among, paths)
    changes = [
        change
        for change in trees.changes(batch, current, target.root)
        if is_chosen(change[0]) and not (snapshot and snapshot.selection.is_owned(change[0]))
    ]
    plan = Plan(disk, Lookup(batch, current), Lookup(batch, target.root))
    if snapshot and not request.is_undo:
        unnamed = [change for change in changes if change[0] not in (paths or ())]
        spared = list(spared_changes(history, request.record, snapshot, Lookup(batch, target.root), unnamed))
        plan.kept.update((each.shown_as, each.reason) for each in spared if each.reason)
        staying = {each.path for each in spared}
        changes = [change for change in changes if change[0] not in staying]
    plan.add(
        changes, lambda path: None if path in created else target.spare(path), history.location.common_dir
    )
    known = dict(request.record.files.skipped) if request.record and request.record.files else {}
    skipped = [item for item in scan.survey.skipped.items() if item[0] not in known] if scan else []
    plan.kept.update(
        (path, reason)
        for path, reason in (*skipped, *target.kept)
        if is_chosen(path) and path not in plan.writes and path not in plan.removals
    )
    return Planned(plan, paths)


def plan_revert(
    history: History, request: Request, disk: Disk, snapshot: Snapshot, begun: Record | None
) -> Planned:
    """The plan that takes changes out of `snapshot`.

    `begun` is the safety checkpoint of this same revert, if it was interrupted. The merge then starts from
    that whole tree again, because taking a change out of a file twice does not always give the same text.
    """
    assert request.reversal
    assert snapshot.scan
    batch, current = snapshot.batch, snapshot.scan.root
    start = (begun and begun.root) or current
    reverting = Reverting(history, request.reversal, snapshot, disk, start)
    reverting.take_back(partial(_is_among, _chosen(request, batch, reverting.roots, _spare_nothing)))
    plan = Plan(disk, Lookup(batch, current), Lookup(batch, reverting.root))
    plan.kept.update(reverting.kept)
    plan.unsaved.update(reverting.unseen)
    files, changes = Lookup(batch, current), trees.changes(batch, start, reverting.root)
    waiting = []
    for path, was, now in changes:
        found = trees.leaf(files.get(path))
        if found == was:
            waiting.append((path, was, now))
        elif found is None and disk.status(path) and not disk.is_folder(path):
            plan.unsaved.add(path)
        elif found != now:
            plan.kept[path] = "it changed after the revert was interrupted"
    plan.add(waiting, _spare_nothing, history.location.common_dir)
    return Planned(plan, frozenset(path for path, _, _ in changes), reverting.conflicts)


def _spare_nothing(path: bytes) -> None:
    return None


def _is_among(paths: frozenset[bytes] | None, path: bytes) -> bool:
    return paths is None or b"" in paths or not paths.isdisjoint(upwards(path))


def _chosen(
    request: Request, batch: Batch, roots: Sequence[bytes | None], spare: Spare
) -> frozenset[bytes] | None:
    """The request's paths, with globs expanded in these trees."""
    if not request.paths:
        return None
    lookups = [Lookup(batch, root) for root in roots]
    chosen = set()
    for text in request.paths:
        path = path_bytes(text)
        if request.is_undo or not path or any(lookup.get(path) for lookup in lookups):
            chosen.add(path)
            continue
        files = (name for root in roots for name, _ in trees.walk(batch, root))
        matches = [name for name in files if fnmatchcase(name, path)] if set(text) & set("*?[") else []
        if not matches:
            why = f": {reason}" if (reason := spare(path)) else ""
            hint = f"See `cas ls {request.label}`" if request.record else None
            raise InputError(f"{text} is not in {request.label}{why}", hint)
        chosen.update(matches)
    return frozenset(chosen)


def verify(history: History, batch: Batch, files: Iterable[tuple[bytes, Entry | None]]) -> None:
    """Read every object of these files: reading checks each against its hash."""
    with history.store.reading():
        for path, entry in files:
            try:
                for _ in read_pieces(batch, entry.hash) if entry else ():
                    pass
            except DamageError as error:
                raise DamageError(
                    f"{error.message}: it holds {path_text(path)}. No file was changed"
                ) from None
