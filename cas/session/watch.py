"""`cas watch`: a checkpoint after each burst of edits, from a look at only what they touched."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing, suppress
from threading import Event

from cas.errors import CasError, InputError
from cas.history.catalog import Listed
from cas.history.history import History
from cas.log import Phase, info
from cas.maintenance.retention import Policy, expired
from cas.save.draft import Draft
from cas.save.snapshot import selection_of
from cas.worktree.events import Events
from cas.worktree.git import GitMissingError
from cas.worktree.location import upwards
from cas.worktree.marks import LIST_SIZES, GitMarks, git_marks, indexed_sizes
from cas.worktree.rescan import Earlier, Touched
from cas.worktree.scan import Scan

DRAFT = Draft(type="auto", trigger="watch")
Save = Callable[[Touched | None], Scan | None]


class Watch:
    def __init__(self, history: History, save: Save) -> None:
        self._history = history
        self._save = save
        self._scan: Scan | None = None  # the last one, unless it failed
        self._marks: GitMarks | None = None  # from before that scan
        self._sizes: dict[bytes, int] | None = None  # from the index that those marks stand for
        self._selection = selection_of(history)

    def run(self, quiet: float, stop: Event) -> None:
        with closing(Events(self._history.location.root)) as events:
            self.save(None)
            while True:
                paths = events.burst(quiet, self._matters, stop)
                if stop.is_set():
                    return
                try:
                    self.save(paths)
                except CasError as error:  # such as half-typed settings, which the next edit may mend
                    self._history.note(f"Nothing was saved: {error.message}")

    def save(self, paths: frozenset[bytes] | None) -> None:
        """Save, given all the `paths` that were touched since the last time, or None if that is not known."""
        with Phase("Saving the burst"):
            self._save_touched(paths)
        self._selection = selection_of(self._history)
        if self._marks and self._sizes is None:
            self._sizes = indexed_sizes(self._history.git.run(*LIST_SIZES), self._marks)

    def _save_touched(self, paths: frozenset[bytes] | None) -> None:
        history, earlier, self._scan = self._history, self._scan, None
        history.refresh()
        before, marks = self._marks, self._git_marks()
        self._marks = marks
        # `include` reaches into ignored folders, of which git lists nothing.
        is_enough = marks and marks == before and not history.settings.include
        touched = (
            Touched(Earlier.of(earlier), paths, self._sizes or {})
            if earlier and paths and is_enough
            else None
        )
        info("Looking at %s", sorted(touched.paths) if touched else "the whole working tree")
        if marks != before:
            self._sizes = None
        self._scan = self._save(touched)

    def _git_marks(self) -> GitMarks | None:
        with suppress(GitMissingError):
            return git_marks(self._history.location) if self._history.location.git_dir else None
        return None

    def _matters(self, path: bytes) -> bool:
        if path.partition(b"/")[0] == b".git" or self._selection.is_owned(path):
            return False
        if self._scan is None or self._selection.may_include(path):
            return True
        survey = self._scan.survey
        return not any(up in survey.ignored or up in survey.foreign for up in upwards(path))


def check_options(quiet: float, keep: int) -> None:
    if not 0 < quiet <= 3600:
        raise InputError(f"--quiet cannot be {quiet}", "Give seconds, above 0 and up to 3,600")
    if keep < 1:
        raise InputError(f"{keep} is not a number of checkpoints to keep", "Give 1 or more")


def surplus(history: History, keep: int) -> list[Listed]:
    """This tree's checkpoints from `cas watch` beyond the newest `keep`, unless something needs them."""
    own = (entry for entry in history.catalog if entry.type == DRAFT.type and entry.tree == history.tree_id)
    watched = [record.hash for record in history.readable(own) if record.trigger == DRAFT.trigger]
    older = set(watched[keep:])
    return (
        [entry for entry in expired(history, Policy(types=[DRAFT.type])) if entry.hash in older]
        if older
        else []
    )
