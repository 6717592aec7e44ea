"""Waiting for a burst of edits, and saying which paths it touched. In any doubt, all of them are."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable
from threading import Event, Thread

from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

from cas.log import info
from cas.worktree.rescan import MOST_PATHS, is_plain, topmost

_TICK_MS = 25
_LONGEST_BURST = 10  # quiet periods, after which edits that never pause are saved all the same
# The system drops events in silence when its queue of 16,384 is full. That takes either a flood, of which the
# first thousands still arrive, or a process that has stood still.
_FLOOD = 2000
_STALL = 1.0


class Events:
    """The edits in a working tree, from the moment that this is made."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._watcher = self._start()
        self._stalled, self._closed = Event(), Event()
        self._heartbeat = Thread(target=self._beat, args=(time.monotonic(),), daemon=True)
        self._heartbeat.start()

    def _start(self) -> RustNotify:
        return RustNotify([self._root], False, False, 0, True, True)

    def _beat(self, last: float) -> None:
        while not self._closed.wait(_STALL / 4):
            last, before = time.monotonic(), last
            if last - before > _STALL:
                self._stalled.set()

    def close(self) -> None:
        self._closed.set()
        self._heartbeat.join()
        self._watcher.close()

    def burst(self, quiet: float, matters: Callable[[bytes], bool], stop: Event) -> frozenset[bytes] | None:
        """Wait until edits have paused for `quiet` seconds. None if the whole tree must be looked at."""
        paths: set[bytes] = set()
        events, in_doubt = 0, False
        first = last = None
        while not stop.is_set():
            found = self._next()
            now = time.monotonic()
            touched = set(filter(matters, self._inside(found or ())))
            events = (events if first or found else 0) + len(found or ())
            if touched or found is None or (events > _FLOOD and not first):
                first, last = first or now, now
                paths |= touched
                in_doubt = in_doubt or found is None or events > _FLOOD
            if first and last and (now - last >= quiet or now - first >= _LONGEST_BURST * quiet):
                break
        tops, root = topmost(paths), os.fsencode(self._root)
        is_known = not in_doubt and len(tops) <= MOST_PATHS and all(is_plain(root, path) for path in tops)
        return tops if is_known else None

    def _next(self) -> list[str] | None:
        """The paths of the next tick's events. None if some may have been lost."""
        try:
            found = self._watcher.watch(_TICK_MS, _TICK_MS, _TICK_MS, None)
        except (WatchfilesRustInternalError, FileNotFoundError) as error:  # as for a name that is not UTF-8
            info("Watching anew, after: %s", error)
            self._watcher.close()
            self._watcher = self._start()
            return None
        if found == "signal":
            raise KeyboardInterrupt
        if self._stalled.is_set():
            self._stalled.clear()
            info("This process stood still, so events may have been lost")
            return None
        return [] if isinstance(found, str) else [path for _, path in found]

    def _inside(self, paths: Iterable[str]) -> Iterable[bytes]:
        """From the root. A folder that a link leads to may be watched under the link's name."""
        root = os.path.join(self._root, "")
        for path in paths:
            folder, name = os.path.split(path)
            real = os.path.join(folder if ".git" in folder.split(os.sep) else os.path.realpath(folder), name)
            if real.startswith(root):
                yield os.fsencode(real.removeprefix(root).replace(os.sep, "/"))
