"""What is kept of a running session between its hooks: small files in the store's folder.

A hook runs after every edit and command, so noting one opens no store and imports next to nothing.
"""

from __future__ import annotations

import json
import os
import time
from binascii import crc32
from contextlib import suppress

from cas.worktree.location import Location

_SESSIONS = "sessions"
_ACTIVITY = "activity"
_UNTOLD = "untold"
_FORGOTTEN_AFTER = 30 * 86400


def _folder_name(text: str) -> str:
    """A name that is safe for a folder, whatever the text."""
    data = text.encode(errors="surrogatepass")
    return f"{data[:24].hex()}{crc32(data):08x}"


def session_folder(location: Location, id: str) -> str:
    return os.path.join(location.store, _SESSIONS, _folder_name(location.key), _folder_name(id))


def note_activity(location: Location, id: str, edited: list[str]) -> None:
    """Note that the agent has just used a tool, and the files that it says it edited."""
    paths = [path for path in map(location.relative, edited) if path]
    # It also starts with a line end, since a full disk may have cut the last line short.
    line = f"\n{json.dumps([time.time_ns() // 1_000_000, paths])}\n"
    folder = session_folder(location, id)
    if os.path.isdir(folder):  # it is made when the session begins
        with open(os.path.join(folder, _ACTIVITY), "ab", buffering=0) as file:
            file.write(line.encode())  # one write, so that hooks side by side do not mix


class Activity:
    """The files that some sessions named since a moment, and when they `last` used a tool: 0 if never."""

    def __init__(self, folders: list[str], since: int) -> None:
        self.edited: set[bytes] = set()
        self.last = 0
        for path in (os.path.join(folder, _ACTIVITY) for folder in folders):
            if os.path.exists(path):
                with open(path, "rb") as file:
                    for line in filter(bytes.strip, file):
                        self._take(line, since)

    def _take(self, line: bytes, since: int) -> None:
        with suppress(ValueError, TypeError):  # the line is being written, or was spoiled
            moment, paths = json.loads(line)
            if moment >= since:
                self.edited.update(map(os.fsencode, paths))
                self.last = max(self.last, moment)


def other_folders(folder: str) -> list[str]:
    """Those of the other sessions in the same working tree."""
    return [entry.path for entry in os.scandir(os.path.dirname(folder)) if entry.path != folder]


def used_within(location: Location, seconds: float) -> list[str]:
    """The folders of all sessions of the store whose hooks have run in these last seconds."""
    folders, earliest = [], time.time() - seconds
    for folder, _, names in os.walk(os.path.join(location.store, _SESSIONS)):
        try:
            is_used = any(os.path.getmtime(os.path.join(folder, name)) > earliest for name in names)
        except FileNotFoundError:  # a hook is writing there right now
            is_used = True
        if is_used:
            folders.append(folder)
    return folders


def forget_old_sessions(folder: str) -> None:
    for other in other_folders(folder):
        if os.path.getmtime(other) < time.time() - _FORGOTTEN_AFTER:
            from shutil import rmtree

            rmtree(other, ignore_errors=True)


def pass_on(location: Location, id: str, notes: list[str], *, now: bool) -> list[str]:
    """The notes to show, with those kept from earlier. Unless they can be shown `now`, they are kept too."""
    path = os.path.join(session_folder(location, id), _UNTOLD)
    if os.path.exists(path):
        with open(path, encoding="utf-8", errors="replace") as file:
            notes = [*file.read().splitlines(), *notes]
        os.remove(path)
    notes = list(dict.fromkeys(notes))
    if now or not notes or not os.path.isdir(os.path.dirname(path)):
        return notes
    with open(path, "w", encoding="utf-8", errors="replace") as file:
        file.write("\n".join(notes))
    return []
