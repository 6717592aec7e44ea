"""How far a running session has come."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cas.errors import StoreError
from cas.files import atomic
from cas.files.lock import locked
from cas.history.history import History
from cas.history.record import Record
from cas.session.live import session_folder, used_within

_WAIT = 30.0
_FILE = "progress.json"
_RUNS_FOR = 86_400  # No hook tells of a session's end, so it runs until it has been idle for these seconds.


class Progress:
    """Checkpoints are given by their hashes in hex, and times in milliseconds."""

    def __init__(self) -> None:
        # The session
        self.first: str | None = None  # its newest `session-start`
        self.since: str | None = None  # the checkpoint of its last start or end of a turn
        self.head_mark: str | None = None  # where git's log of HEAD stood at that checkpoint
        self.baseline: str | None = None  # the files at `since` without the agent's own work
        self.own_commits: dict[str, str] = {}  # each with what a rebase keeps of it
        self.settled: str | None = None  # the tree of files of which nothing more is to be said
        self.complaints: dict[str, int] = {}  # how often each was made
        self.handled: dict[str, tuple[str, int]] = {}  # for each kind of event: by whose hook, and when
        # Its turn
        self.start: str | None = None  # None between turns
        self.began = 0
        self.turn_mark: str | None = None  # where git's log of HEAD stood at its start
        self.began_merging = False  # a merge was under way then
        self.holds = 0


def with_files(history: History, hash: str | None) -> Record | None:
    """A checkpoint that `Progress` names. None if it was pruned, or holds no files."""
    entry = history.catalog.get(bytes.fromhex(hash)) if hash else None
    record = entry and history.record(entry)
    return record if record and record.root else None


@contextmanager
def progress_of(history: History, id: str) -> Iterator[Progress]:
    """A session's progress, for one process at a time. It is written back if all goes well."""
    if not os.path.isdir(history.location.store):
        with history.store.writing():
            pass  # that made the folder, private and ignored as every store's is
    folder = session_folder(history.location, id)
    os.makedirs(folder, exist_ok=True)
    with locked(folder, wait=_WAIT) as is_free:
        if not is_free:
            raise StoreError(f"Another hook of this session has been running for {_WAIT:g} seconds")
        progress = _read(folder)
        yield progress
        atomic.write(os.path.join(folder, _FILE), json.dumps(vars(progress)).encode())


def _read(folder: str) -> Progress:
    progress = Progress()
    # A file that a power cut spoiled is as good as none: the session begins again.
    with suppress(FileNotFoundError, ValueError), open(os.path.join(folder, _FILE), "rb") as file:
        vars(progress).update(json.load(file))
    return progress


def needed_by_sessions(history: History) -> set[bytes]:
    """The checkpoints that running sessions, in any working tree, are judged against or can go back to."""
    running = map(_read, used_within(history.location, _RUNS_FOR))
    named = (hash for each in running for hash in (each.first, each.since, each.baseline, each.start))
    return {bytes.fromhex(hash) for hash in named if hash}
