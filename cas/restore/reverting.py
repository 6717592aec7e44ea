"""The tree that a revert leads to: today's files, with each step's changes merged out of them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from itertools import takewhile
from operator import attrgetter
from os import stat_result
from typing import NamedTuple

from cas.diff.compare import changed_entries, compare_files
from cas.history import lineage
from cas.history.history import History
from cas.history.record import Record
from cas.restore.merging import FileMerger
from cas.restore.reversal import Reversal, Side, Step, ref_of
from cas.restore.targets import Target, checkpoint_target, commit_target
from cas.save.snapshot import Snapshot
from cas.store import trees
from cas.store.batch import Batch
from cas.store.trees import Entry, Lookup, join, leaf
from cas.text import path_bytes, path_text
from cas.worktree.disk import Disk
from cas.worktree.location import parent_of, upwards

IsChosen = Callable[[bytes], bool]
_CLOCKS_DIFFER = 2000  # milliseconds by which a file system's times may lag


class _Change(NamedTuple):
    """What a step did to one file. The two paths differ if it renamed the file."""

    old_path: bytes
    new_path: bytes
    before: Entry | None
    after: Entry | None


class _Edit(NamedTuple):
    """What taking a change back does to one file."""

    source: bytes | None  # where the file is, if it exists
    destination: bytes
    entry: Entry | None


class Reverting:
    """Takes steps out of the tree `root`, which is the snapshot's unless an interrupted revert is resumed."""

    def __init__(self, history: History, reversal: Reversal, snapshot: Snapshot, disk: Disk, root: bytes):
        self._history = history
        self._snapshot = snapshot
        self._batch = snapshot.batch
        self._disk = disk
        assert snapshot.scan
        self._scanned_root = snapshot.scan.root
        self._scanned = Lookup(self._batch, self._scanned_root)
        self._sides = [(step, *self._targets(step)) for step in reversal.steps]
        self._start = self.root = root
        self._moved: dict[bytes, bytes] = {}  # the renames that have been taken back so far
        self._contents_of = cache(lambda root: {entry.hash for _, entry in trees.walk(self._batch, root)})
        self.conflicts: dict[bytes, str] = {}
        self.kept: dict[bytes, str] = {}
        self.unseen: set[bytes] = set()  # files to merge that are on disk, but that the snapshot left out

    def _targets(self, step: Step) -> tuple[Target, Target]:
        def target(side: Side, other: Side) -> Target:
            if isinstance(side, str):
                return commit_target(self._history, self._batch, side, self._snapshot)
            beside = other.root if isinstance(other, Record) else self._scanned_root
            return checkpoint_target(self._history, self._batch, side, beside, ())

        return target(step.before, step.after), target(step.after, step.before)

    @property
    def roots(self) -> list[bytes]:
        """Every tree that takes part."""
        return [self._start, *(target.root for _, *targets in self._sides for target in targets)]

    def take_back(self, is_chosen: IsChosen) -> None:
        for done, (step, before, after) in enumerate(self._sides):
            self._history.progress("Merging", done, len(self._sides))
            edits = self._without_clashes(list(self._edits(step, before, after, is_chosen)))
            entries: dict[bytes, Entry | None] = {edit.source: None for edit in edits if edit.source}
            entries.update((edit.destination, edit.entry) for edit in edits if edit.entry)
            self.root = edited_tree(self._batch, self.root, entries)
            moves = {edit.source: edit.destination for edit in edits if edit.source}
            self._moved = moves | {first: moves.get(last, last) for first, last in self._moved.items()}
            for path, reason in _newly_left_out(step):
                if is_chosen(path):
                    self.kept[path] = f"no checkpoint holds it ({reason})"

    def _edits(self, step: Step, before: Target, after: Target, is_chosen: IsChosen) -> Iterator[_Edit]:
        now = Lookup(self._batch, self.root)
        changes = list(self._changes(before, after))
        missing = {c.new_path for c in changes if c.after and not leaf(now.get(c.new_path))}
        hidden = set(filter(self._is_unseen, missing))
        renamed = self._renamed_since(step.after, after.root, missing - hidden)
        labels = ("now", ref_of(step.after), ref_of(step.before))
        merger = FileMerger(self._batch, self._snapshot.sources, labels)
        for change in changes:
            path = renamed.get(change.new_path, change.new_path)
            names = {change.old_path, change.new_path}
            if not any(map(is_chosen, (path, *names))):
                continue
            if step.own is not None and step.own.isdisjoint(names):
                self.kept[path] = "someone else worked meanwhile, and no edit of this session names it"
            elif not step.tangled.isdisjoint(names):
                self.kept[path] = "the turn's edits to it are mixed with those that git brought"
            elif not step.others.isdisjoint(names):
                self.conflicts[path] = "another session edited it at the same time"
            elif not change.before and self._is_older_than(step, path):
                self.kept[path] = "it was there before, where no checkpoint saw it"
            elif not change.before and self._may_be_moved_in(step, before, change, path):
                self.kept[path] = "it is older than the change, and may come from where no checkpoint saw it"
            elif path in hidden:
                self.unseen.add(path)
            else:
                current = leaf(now.get(path))
                entry, conflict = merger.take_back(path_text(path), change.before, change.after, current)
                # A file that was renamed again since keeps that later name.
                destination = change.old_path if path == change.new_path and entry else path
                if conflict:
                    self.conflicts[destination] = conflict
                if (destination, entry) != (path, current):
                    yield _Edit(path if current else None, destination, entry)

    def _changes(self, before: Target, after: Target) -> Iterator[_Change]:
        """A file that one side merely left out, as it does an ignored one, was not added or removed."""
        changed = {}
        for path, old, new in changed_entries(self._batch, before.root, after.root):
            was_there = old is None and before.spare(path) is not None
            is_there = new is None and after.spare(path) is not None and self._disk.status(path)
            if not (was_there or is_there or self._snapshot.selection.is_owned(path)):
                changed[path] = _Change(path, path, old, new)
        for old_path, new_path in self._renames(before.root, after.root).items():
            if old_path in changed and new_path in changed:
                removal, addition = changed.pop(old_path), changed.pop(new_path)
                yield _Change(old_path, new_path, removal.before, addition.after)
        yield from changed.values()

    def _is_older_than(self, step: Step, path: bytes) -> bool:
        """Whether a file that seems new only came into sight, as it does by `git add --force`."""
        return self._is_dated_before(step, path, attrgetter("st_ctime_ns"))

    def _may_be_moved_in(self, step: Step, before: Target, change: _Change, path: bytes) -> bool:
        """Whether a file that seems new may be one that was ignored, or outside the project, and renamed.

        A rename keeps only the time of the last write. So does unpacking an archive, which is told apart by
        the new folder that it usually makes.
        """
        folder = parent_of(path)
        return (
            self._is_dated_before(step, path, attrgetter("st_mtime_ns"))
            and (not folder or Lookup(self._batch, before.root).get(folder) is not None)
            and not (change.after and change.after.hash in self._contents_of(before.root))
        )

    def _is_dated_before(self, step: Step, path: bytes, time_of: Callable[[stat_result], int]) -> bool:
        start, status = step.before, self._disk.status(path)
        if isinstance(start, str) or start.tree != self._history.tree_id or not (status and status.st_size):
            return False
        return time_of(status) // 10**6 < start.time - _CLOCKS_DIFFER

    def _is_unseen(self, path: bytes) -> bool:
        disk = self._disk
        return (
            not self._scanned.get(path)
            and disk.nearest_folder(path) == parent_of(path)
            and disk.status(path) is not None
            and not disk.is_folder(path)
        )

    def _renames(self, old: bytes, new: bytes) -> dict[bytes, bytes]:
        """Empty files are all alike, so none of them counts as renamed."""
        files = Lookup(self._batch, old)
        pairs = (map(path_bytes, pair) for pair in compare_files(self._snapshot.sources, old, new).renamed)
        return {was: now for was, now in pairs if (entry := files.get(was)) and entry.size}

    def _renamed_since(self, side: Side, root: bytes, paths: Collection[bytes]) -> dict[bytes, bytes]:
        """Where these files of an earlier tree are now."""
        if not paths:
            return {}
        found = {old: new for old, new in self._renames(root, self.root).items() if old in paths}
        # A file that was also rewritten resembles its old self only from one checkpoint to the next.
        trail = {path: path for path in paths if path not in found}
        for later in self._trees_since(side) if trail else ():
            files = Lookup(self._batch, later)
            if not all(leaf(files.get(last)) for last in trail.values()):
                renames = self._renames(root, later)
                trail = {first: renames.get(last, last) for first, last in trail.items()}
                trail = {first: last for first, last in trail.items() if leaf(files.get(last))}
            root = later
            if not trail:
                break
        now = Lookup(self._batch, self.root)
        trail = {first: self._moved.get(last, last) for first, last in trail.items()}
        return found | {
            first: last for first, last in trail.items() if leaf(now.get(last)) and last not in found.values()
        }

    def _trees_since(self, side: Side) -> list[bytes]:
        """The files of each checkpoint after `side` up to the active one, and then today's."""
        history, active = self._history, lineage.active(self._history)
        if isinstance(side, str) or active is None:
            return []
        later = list(takewhile(lambda entry: entry.time > side.time, lineage.ancestry(history, active)))
        return [*(record.root for record in history.records(reversed(later)) if record.root), self._start]

    def _without_clashes(self, edits: list[_Edit]) -> list[_Edit]:
        """A file cannot come back where something else stands. One that stays may then block another."""
        now = Lookup(self._batch, self.root)
        while True:
            leaving = {edit.source for edit in edits if edit.source != edit.destination or not edit.entry}
            clashes = {
                edit: obstacle
                for edit in edits
                if edit.entry and edit.source != edit.destination
                for obstacle in self._in_the_way(now, edit.destination)
                if obstacle not in leaving
            }
            if not clashes:
                return edits
            for edit, obstacle in clashes.items():
                self.conflicts[edit.destination] = (
                    f"it would come back, but {path_text(obstacle)} is in the way"
                )
            edits = [edit for edit in edits if edit not in clashes]

    def _in_the_way(self, now: Lookup, path: bytes) -> Iterator[bytes]:
        yield from (above for above in upwards(path) if leaf(now.get(above)))
        yield from (inner for inner, _ in trees.walk(self._batch, trees.subtree(now.get(path)), path))


def _newly_left_out(step: Step) -> set[tuple[bytes, str]]:
    before, after = (
        set(side.files.skipped) if isinstance(side, Record) and side.files else set()
        for side in (step.before, step.after)
    )
    return after - before


def edited_tree(batch: Batch, root: bytes, edits: Mapping[bytes, Entry | None]) -> bytes:
    """A tree with these files set or removed. Only the folders above them are read."""
    tree, folders = Lookup(batch, root), set(trees.with_parents(map(parent_of, edits)))
    entries: dict[bytes, Entry | None] = {
        join(folder, name): entry
        for folder in folders
        for name, entry in tree.folder(folder).items()
        if leaf(entry) or join(folder, name) not in folders
    }
    entries.update(edits)
    return trees.write_tree(batch, {path: entry for path, entry in entries.items() if entry}, root).hash
