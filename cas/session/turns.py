"""Following an agent's session from turn to turn."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from contextlib import suppress

from cas.history import lineage, times
from cas.history.history import History
from cas.history.record import Record
from cas.history.sessions import SESSION_START, TURN_END, TURN_START, Session, Turn, turn_of
from cas.save.create import Saved
from cas.save.draft import Draft
from cas.save.reports import Reports
from cas.save.snapshot import Snapshot
from cas.session import commits
from cas.session.feedback import FEEDBACK_OPENING, Feedback, unchecked
from cas.session.live import Activity, forget_old_sessions, other_folders, session_folder
from cas.session.own_work import OwnWork, brought_by_git
from cas.session.progress import Progress, with_files
from cas.store import trees
from cas.worktree.recall import looking_ahead

Save = Callable[..., Saved]  # `cas.save.create`, for this history
_REPEATED_WITHIN = 10_000  # milliseconds


class Turns:
    """The steps of one session. With `checks`, each turn's end judges the agent's own work."""

    def __init__(
        self, history: History, session: Session, progress: Progress, save: Save, *, checks: bool
    ) -> None:
        self._history = history
        self._progress = progress
        self._save = save
        self._own_work = OwnWork(history, progress) if checks else None
        self._folder = session_folder(history.location, session.id)
        self._draft = Draft(type="auto", session=session if session.id else None)

    @property
    def has_begun(self) -> bool:
        return self._progress.since is not None

    @property
    def is_in_turn(self) -> bool:
        return self._progress.start is not None

    def is_repeat(self, event: str, host: str, fired: int) -> bool:
        """Whether another hook has brought this very event, side by side or from other settings."""
        other, ended = self._progress.handled.get(event, (host, 0))
        return fired < ended + (0 if other == host else _REPEATED_WITHIN)

    def note_handled(self, event: str, host: str) -> None:
        self._progress.handled[event] = host, times.now()

    def begin_session(self, tokens: int | None = None) -> Record:
        """Save `session-start`, even if nothing has changed, so that the name means this session's start."""
        progress = self._progress
        self._close_interrupted_turn()
        draft = self._draft._replace(name=SESSION_START, trigger=SESSION_START, tokens=tokens, always=True)
        start = self._save(draft, Reports()).record
        self._start_from(start)
        progress.first, progress.began = start.hash.hex(), start.time
        forget_old_sessions(self._folder)
        return start

    def begin_turn(self, prompt: str = "") -> None:
        progress = self._progress
        if progress.holds and FEEDBACK_OPENING in prompt:
            return  # some agents pass the feedback on as a prompt, and the turn goes on
        if progress.since is None:
            start = self.begin_session()
        else:
            self._close_interrupted_turn()
            since = with_files(self._history, progress.since)
            draft = self._draft._replace(trigger=TURN_START, changed_since=since and since.root)
            start = self._save(draft, Reports()).record
            self._start_from(start)
        progress.start, progress.began = start.hash.hex(), max(times.now(), progress.began + 1)

    def before_compaction(self, tokens: int | None = None) -> None:
        self._save(self._draft._replace(trigger="pre-compact", tokens=tokens), Reports())

    def end_turn(
        self, tokens: int | None = None, timeout: float | None = None, *, may_hold: bool = True
    ) -> Feedback:
        """Save the turn's end. If the feedback holds the agent, the turn goes on and ends again later."""
        progress = self._progress
        if progress.since is None and (active := lineage.active(self._history)):
            progress.since, progress.began = active.hash.hex(), active.time  # the hooks came in mid-session
        progress.start = progress.start or progress.since
        own, others = self._activity()
        feedback, reports, snapshot = Feedback(), Reports(), None
        if not self._own_work:
            progress.baseline = None
        elif since := with_files(self._history, progress.since):
            with looking_ahead(self._history.location, self._history.store) as listing:
                snapshot = Snapshot(self._history, since, listing=listing)
            baseline = self._own_work.baseline(since, snapshot, others.edited - own.edited)
            feedback, reports = self._own_work.check(baseline, snapshot, timeout, may_hold=may_hold)
            if snapshot.scan and snapshot.scan.root == since.root and turn_of(since) and since.stamp:
                reports = Reports()  # it was held and changed nothing, so these findings are saved already
            if bool(snapshot.audits) != bool(reports.given):
                snapshot = None  # the check has scanned for itself, or has failed half way
        else:
            feedback = unchecked("the checkpoint of its start is missing")
        self._save_end(own.edited, tokens, reports, snapshot, shared=bool(others.last))
        if feedback.for_agent:
            progress.holds += 1
        else:
            self._leave_turn()
        return feedback

    def _activity(self) -> tuple[Activity, Activity]:
        """This session's during the turn, and that of all others."""
        began = self._progress.began
        return Activity([self._folder], began), Activity(other_folders(self._folder), began)

    def _leave_turn(self) -> None:
        progress = self._progress
        progress.start, progress.holds, progress.began = None, 0, times.now()
        progress.began_merging = bool(commits.being_merged(self._history.location))

    def _start_from(self, now: Record) -> None:
        if self._own_work:
            self._own_work.pass_between_turns(now)
        else:
            self._progress.baseline = None
        progress = self._progress
        progress.since = now.hash.hex()
        progress.turn_mark = progress.head_mark = commits.head_mark(self._history.git) if now.git else None
        progress.began_merging = bool(commits.being_merged(self._history.location))

    def _close_interrupted_turn(self) -> None:
        """End a turn whose end no hook saw. What was written after the agent's last step is the person's."""
        since = with_files(self._history, self._progress.since) if self._progress.start else None
        own, others = self._activity()
        if since and own.last:
            snapshot = Snapshot(self._history, since)
            assert snapshot.scan
            changed = {path for path, _, _ in trees.changes(snapshot.batch, since.root, snapshot.scan.root)}
            edited = own.edited | {
                path for path in changed - others.edited if self._written(path) <= own.last
            }
            if self._own_work:
                self._own_work.baseline(since, snapshot, changed - edited)
            self._save_end(edited, None, Reports(), snapshot, shared=True)
        self._leave_turn()

    def _written(self, path: bytes) -> float:
        """When a file was last written, in whole milliseconds. For one that is gone, that is not known."""
        with suppress(OSError):
            return os.lstat(os.path.join(os.fsencode(self._history.location.root), path)).st_mtime_ns // 10**6
        return float("inf")

    def _save_end(
        self,
        edited: Collection[bytes],
        tokens: int | None,
        reports: Reports,
        snapshot: Snapshot | None,
        *,
        shared: bool,
    ) -> None:
        progress = self._progress
        since, active = with_files(self._history, progress.since), lineage.active(self._history)
        turn = progress.start and Turn(
            bytes.fromhex(progress.start), progress.began, tuple(sorted(edited)), shared
        )
        start = with_files(self._history, progress.start)
        brought = start and brought_by_git(self._history, progress, start)
        draft = self._draft._replace(
            trigger=TURN_END,
            changed_since=start and start.root,
            tokens=tokens,
            extra=tuple(each.as_extra() for each in (turn, brought) if each),
            # A commit, a test run or another session may have saved the turn's files already.
            always=bool(since and active and self._history.record(active).root != since.root),
        )
        progress.since = self._save(draft, reports, scanned=snapshot).record.hash.hex()
