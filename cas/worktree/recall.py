"""Sparing a large tree the whole scan: git finds the tracked files that were touched since the last one.

`git status` cannot say that, because it calls a file clean whose bytes or permissions have changed. But
`git diff-files` lists every file whose stat is not the one in the index, whatever is in it. So if the index
is older than the last scan and has not been written since, a file that is not listed is as that scan saw it.
`Seen` accounts for all that the index does not hold.
"""

from __future__ import annotations

import time
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from typing import TYPE_CHECKING

from cas.log import info
from cas.store import cache_keys
from cas.store.store import Store
from cas.text import path_bytes
from cas.worktree.git import Git, GitMissingError, filters_off, stop
from cas.worktree.listing import GitListing, Listing, start_listing
from cas.worktree.location import Location
from cas.worktree.marks import LIST_SIZES, git_marks, index_stamp, indexed_sizes
from cas.worktree.stamps import SECOND, SIZE, if_settled

if TYPE_CHECKING:
    from subprocess import Popen

    from cas.worktree.rescan import Touched
    from cas.worktree.scan import Scan
    from cas.worktree.seen import Differences
    from cas.worktree.selection import Selection

LARGE_INDEX = 200_000  # bytes, or about 2,000 files: with fewer, a whole scan is as quick
_FORM = 2  # of the cache's row
_EVERY_STAT_FIELD = ("-c", "core.trustctime=true", "-c", "core.checkStat=default")


class Recall:
    """Sets git to work at once: on what was touched if the last scan can be built on, else on a listing."""

    def __init__(self, location: Location, store: Store) -> None:
        self._location = location
        self._store = store
        self._key = cache_keys.STATS + path_bytes(location.key) + b"\1"
        self._began = time.time_ns()
        self._marks = git_marks(location)
        form, marks, packed = store.cache.get(self._key) or (None, None, None)
        is_current = (form, marks) == (_FORM, repr(self._marks))
        self._packed: bytes | None = packed if is_current else None
        self._has_given_up = is_current and not packed
        self._running = ExitStack()
        self._listing: Listing | None = None
        self._differences: Differences | None = None
        self._sizes: Popen[bytes] | None = None
        self._reported: list[bytes] = []
        self._learned: tuple[bytes | None, bytes] | None = None  # what was seen, and its tree
        if self._packed:
            self._git = Git(location.root, *_EVERY_STAT_FIELD, *filters_off(self._marks.filters))
            self._check = self._start("diff-files", "-z", "--name-only", "--ignore-submodules=dirty")
        else:
            self._list_all()

    def close(self) -> None:
        self._running.close()

    def _start(self, *arguments: str | bytes) -> Popen[bytes]:
        process = self._git.start(*arguments)
        self._running.callback(stop, process)
        return process

    def _list_all(self) -> Listing:
        self.close()
        self._listing = GitListing(self._location.root, filters=self._marks.filters)
        return self._running.enter_context(closing(self._listing))

    def listing(self, selection: Selection, previous: bytes | None) -> tuple[Listing, Touched | None]:
        """A listing of what was touched since the files tree `previous` was scanned, or else of all files."""
        if self._listing:
            return self._listing, None
        from cas.worktree.seen import DoubtError

        try:
            touched = self._touched(selection, previous)
        except DoubtError as doubt:
            info("Looking at the whole working tree, because %s", doubt)
            return self._list_all(), None
        info("Only these were touched since the last scan: %s", sorted(touched.paths))
        listing = touched.listing(self._location.root, self._marks.filters)
        self._running.callback(listing.close)
        if isinstance(listing, GitListing):  # The sizes spare asking git when these files are edited again.
            self._sizes = self._start(*LIST_SIZES, *touched.paths)
        return listing, touched

    def _touched(self, selection: Selection, previous: bytes | None) -> Touched:
        from cas.worktree.seen import Differences, DoubtError, Seen

        assert self._packed
        seen = Seen.unpacked(self._packed)
        if seen.earlier.root != previous:
            raise DoubtError("the last scan is not the one to build on")
        if seen.selection != selection.fingerprint:
            raise DoubtError("other files are wanted than last time")
        differences = Differences(self._location.root, seen, self._store)
        self._reported = self._git.finish(self._check).split(b"\0")[:-1]
        if index_stamp(self._location) != self._marks.index_stamp:
            raise DoubtError("git's index was written meanwhile")
        touched = differences.touched(self._reported)
        self._differences = differences
        return touched

    def learn(self, scan: Scan, selection: Selection) -> bool:
        """Work out what the next scan can build on. False if the cache has that already."""
        # git compares whole seconds, so an edit in the second in which the index was written can escape it.
        is_index_settled = if_settled(self._marks.index_stamp, self._began - SECOND)
        if not is_index_settled or self._has_given_up or not selection.fingerprint:
            return False
        from cas.worktree.seen import seen_in

        seen = seen_in(scan, selection, self._began, self._reported, self._differences)
        if seen and self._sizes:
            seen = seen._replace(sizes=seen.sizes | indexed_sizes(self._git.finish(self._sizes), self._marks))
        if self._differences and seen == self._differences.seen:
            return False
        self._learned = seen.packed() if seen else None, scan.root
        return True

    def save(self) -> None:
        """Keep what was learned, in the transaction that stores the tree."""
        if self._learned:
            packed, root = self._learned
            self._store.cache.set(self._key, (_FORM, repr(self._marks), packed), root)


Looking = Listing | Recall


def start_looking(location: Location, store: Store, *, files: bool) -> Looking:
    """Set git to work on a tree. Without `files`, only its standing with git is wanted."""
    index = index_stamp(location) if files else None
    if index and index[SIZE] >= LARGE_INDEX:
        with suppress(GitMissingError):
            return Recall(location, store)
    return start_listing(location.root, bool(location.git_dir), index=files)


def looking_ahead(
    location: Location, store: Store, *, files: bool = True
) -> AbstractContextManager[Looking | None]:
    """`start_looking` now, so that git works beside the imports that a save has still to pay for."""
    return closing(start_looking(location, store, files=files)) if location.git_dir else nullcontext()
