"""Telling an agent's own work from everyone else's, as its session goes on."""

from __future__ import annotations

from collections.abc import Collection

from cas.history.history import History
from cas.history.record import Record
from cas.history.sessions import Brought
from cas.save.reports import Reports
from cas.save.snapshot import Snapshot
from cas.session import commits
from cas.session.feedback import Feedback
from cas.session.progress import Progress, with_files
from cas.store import trees
from cas.store.batch import Batch


def brought_by_git(history: History, progress: Progress, start: Record) -> Brought | None:
    """What git has brought into the running turn, which began with the checkpoint `start`."""
    old, new = start.git and start.git.commit, history.head
    merging = commits.being_merged(history.location)
    # To finish a merge that was under way is the turn's own work.
    if not new or progress.began_merging or (old == new and not merging):
        return None
    moves = commits.moves_since(history.git, progress.turn_mark)
    if not (merging or commits.may_bring_work(moves)):
        return None
    from cas.session.baseline import SessionBaseline

    snapshot = Snapshot(history, start)
    assert snapshot.scan
    changes = trees.changes(snapshot.batch, start.root, snapshot.scan.root)
    taking = SessionBaseline(history, snapshot.batch, start, changes)
    if moves:
        taking.take_commits(old, new, moves, commits.with_made({}, moves))
    if merging:
        taking.take_merge(new, merging)
    saved = taking.save()
    return Brought(saved.hash, tuple(sorted(taking.tangled))) if saved != start or taking.tangled else None


class OwnWork:
    """Keeps the session's baseline current. Most turns leave it alone, and never import what changes it."""

    def __init__(self, history: History, progress: Progress) -> None:
        self._history = history
        self._progress = progress

    def pass_between_turns(self, now: Record) -> None:
        """All that changed since the last turn is someone else's work."""
        history, progress = self._history, self._progress
        baseline, since = with_files(history, progress.baseline), with_files(history, progress.since)
        if not baseline or not since or baseline.root == since.root != now.root:
            progress.baseline = now.hash.hex()
        elif since.root != now.root:
            from cas.session.baseline import SessionBaseline

            changes = trees.changes(history.store, since.root, now.root)
            taking = SessionBaseline(history, Batch(history.store), baseline, changes)
            taking.take_edits([path for path, _, _ in changes])
            progress.baseline = taking.save().hash.hex()

    def baseline(self, since: Record, snapshot: Snapshot, foreign: Collection[bytes]) -> Record:
        """The baseline, once it has taken in the `foreign` files and what git brought after `since`."""
        assert snapshot.scan
        progress, git = self._progress, self._history.git
        baseline = with_files(self._history, progress.baseline) or since
        if progress.baseline not in (None, baseline.hash.hex()):
            self._history.note(f"The session's start was removed, so its work counts only from {since.id}")
        old, new = since.git and since.git.commit, snapshot.standing and snapshot.standing.commit
        moves = commits.moves_since(git, progress.head_mark) if new else []
        progress.head_mark = moves[-1].mark if moves else progress.head_mark
        progress.own_commits = commits.with_made(progress.own_commits, moves)
        merging = commits.being_merged(self._history.location)
        if foreign or merging or commits.may_bring_work(moves):
            from cas.session.baseline import SessionBaseline

            changes = trees.changes(snapshot.batch, since.root, snapshot.scan.root)
            taking = SessionBaseline(self._history, snapshot.batch, baseline, changes)
            if new and moves:
                taking.take_commits(old, new, moves, progress.own_commits)
            if new and merging:
                taking.take_merge(new, merging)
            taking.take_edits(foreign)
            baseline = taking.save()
        progress.baseline = baseline.hash.hex()
        return baseline

    def check(
        self, baseline: Record, snapshot: Snapshot, timeout: float | None, *, may_hold: bool
    ) -> tuple[Feedback, Reports]:
        """The feedback on the agent's own work, and the reports to save. It never raises for a tool."""
        assert snapshot.scan
        progress, root = self._progress, snapshot.scan.root
        if root == baseline.root or root.hex() == progress.settled:
            return Feedback(), Reports()
        from cas.session.judging import judge

        feedback, reports = judge(self._history, progress, baseline, snapshot, timeout, may_hold=may_hold)
        is_settled = may_hold and feedback.is_checked and not feedback.for_agent
        # Once the agent has excluded a file, the same tree no longer means that nothing has changed.
        is_settled = is_settled and self._excludes_the_same(baseline)
        progress.settled = root.hex() if is_settled else None
        return feedback, reports

    def _excludes_the_same(self, baseline: Record) -> bool:
        from cas.save.files import SavedFiles

        excluded = self._history.settings.exclude
        return not excluded or excluded == SavedFiles(self._history.store, baseline.root).settings.exclude
