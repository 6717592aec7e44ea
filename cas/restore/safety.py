"""The safety checkpoint: one scan both plans a restore and saves all that it will write over or remove."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from cas.errors import InputError
from cas.history import lineage
from cas.history.extra import CREATED, FORCED, IGNORED, path_lists, recorded_paths
from cas.history.history import History
from cas.history.record import SAFETY, Record
from cas.restore.planning import Request, plan_files, plan_revert, verify
from cas.save.create import put_record
from cas.save.draft import Draft, next_record
from cas.save.snapshot import Snapshot
from cas.store.trees import Lookup
from cas.text import path_text
from cas.worktree.disk import Disk
from cas.worktree.plan import Plan

_SCANS = 10  # two are enough, unless something keeps writing


class Safety:
    """The working tree as it is, and the `plan` that leads from there to what was asked for.

    `begun` is the safety checkpoint of this same restore, if it was interrupted.
    """

    def __init__(self, history: History, request: Request, begun: Record | None, *, trusting: bool) -> None:
        self._history = history
        self._request = request
        entry = lineage.active(history)
        self._previous = entry and history.record(entry)
        self.paths: frozenset[bytes] | None = None
        self.conflicts: Mapping[bytes, str] = {}
        # A commit's large files pass through the store, even when nothing is backed up. So do those that a
        # revert merges, even in a preview, because a dry batch could not give them back for the next step.
        dry = (request.dry_run and not request.reversal) or (
            not request.backup and request.record is not None
        )
        created = recorded_paths(request.record, CREATED) if request.is_undo else frozenset()
        unseen = recorded_paths(request.record, IGNORED) | recorded_paths(begun, IGNORED)
        self._forced: set[bytes] = set()
        for _ in range(_SCANS):
            self.snapshot = snapshot = Snapshot(
                history, self._previous, files=request.files, dry=dry, forced=self._forced, trusting=trusting
            )
            batch = snapshot.batch
            disk = Disk(history.location.root, history.store, history.claims(history))
            current = Lookup(batch, snapshot.scan.root if snapshot.scan else None)
            if not request.files:
                self.plan = Plan(disk, current, current)
                return
            self.plan, self.paths, self.conflicts = (
                plan_revert(history, request, disk, snapshot, begun)
                if request.reversal
                else plan_files(history, request, disk, batch, snapshot, unseen=unseen, created=created)
            )
            # What a restore added goes with its undo, even if the scan now leaves it out.
            hidden = {path for path in created - self._forced if not current.get(path) and disk.status(path)}
            if not self.plan.unsaved and not hidden:
                break
            self._refuse_to_lose()
            self._forced |= self.plan.unsaved | hidden
        else:
            raise InputError(
                f"Files keep appearing in the way, such as {path_text(min(self.plan.unsaved | hidden))}",
                "Stop what writes them and try again",
            )
        self._verify()

    def _refuse_to_lose(self) -> None:
        unsaved = self.plan.unsaved
        if unsaved and not self._request.backup:
            raise InputError(
                f"{path_text(min(unsaved))} is in the way, and checkpoints leave it out",
                "Move it away, or leave out --no-backup so that cas saves it first",
            )
        if hopeless := unsaved & self._forced:
            path, scan = min(hopeless), self.snapshot.scan
            why = f" ({reason})" if scan and (reason := scan.survey.skipped.get(path)) else ""
            raise InputError(
                f"{path_text(path)} is in the way, and cannot be saved first{why}",
                "Move it away and try again",
            )

    def _verify(self) -> None:
        plan, request, batch = self.plan, self._request, self.snapshot.batch
        if request.record or not request.dry_run:
            verify(self._history, batch, ((path, now) for path, (_, now) in plan.writes.items()))
        if request.backup and not request.dry_run:
            # The scan does not store again what the store has, and that copy may have been damaged since.
            verify(self._history, batch, ((path, was) for path, (was, _) in plan.writes.items()))
            verify(self._history, batch, plan.removals.items())

    @contextmanager
    def saving(self) -> Iterator[Record]:
        """Make the checkpoint durable, in one transaction with whatever the caller writes."""
        history, request, snapshot, previous = self._history, self._request, self.snapshot, self._previous
        batch, scan = snapshot.batch, snapshot.scan
        lists = {
            CREATED: {path for path, (was, _) in self.plan.writes.items() if was is None},
            IGNORED: scan.survey.ignored if scan else set(),
            FORCED: self._forced,
        }
        if request.is_undo:
            trigger, message = "undo", "Before an undo"
        elif request.reversal:
            trigger, message = "revert", f"Before reverting {request.label}"
        else:
            trigger, message = "restore", f"Before restoring {request.label}"
        draft = Draft(message=message, type=SAFETY, trigger=trigger, extra=path_lists(lists))
        record = snapshot.fill(next_record(history, batch, draft, previous), previous)
        record = put_record(batch, record, previous and previous.hash)
        with batch.commit() as roots:
            history.reload()
            if scan:
                scan.save_cache()
            roots.append(record.hash)
            history.catalog.add([record])
            yield record
