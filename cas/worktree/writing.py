"""Carrying out a plan: every new file is written under a temporary name before any old one goes."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from cas.errors import StoreError
from cas.files.atomic import sync_folder
from cas.store.contents import read_contents, read_pieces
from cas.store.objects import Objects
from cas.store.trees import Entry, join, with_parents
from cas.text import path_text
from cas.worktree.disk import Disk
from cas.worktree.location import parent_of, upwards
from cas.worktree.names import is_temporary, temporary_name
from cas.worktree.plan import Plan

CHANGED_MEANWHILE = "it changed during the restore"
_SYNCING_THREADS = 16
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def sweep(disk: Disk, folders: Iterable[bytes]) -> None:
    """Remove the temporary files that a killed restore left in these folders."""
    for folder in folders:
        with suppress(OSError):
            for name in filter(is_temporary, os.listdir(disk.root + folder)):
                os.unlink(disk.root + join(folder, name))


@contextmanager
def _naming(path: bytes, hint: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # ValueError: a NUL in a link
        reason = getattr(error, "strerror", None) or error
        raise StoreError(f"Cannot restore {path_text(path)}: {reason}", hint) from error


class Writer:
    """`stage`, then `apply`. Closing removes what was staged and not used."""

    def __init__(self, plan: Plan, progress: Callable[[str, int, int | None], None]) -> None:
        self._plan = plan
        self._disk = plan.disk
        self._progress = progress
        self._staged: dict[bytes, bytes] = {}

    def close(self) -> None:
        while self._staged:
            with suppress(OSError):
                os.unlink(self._staged.popitem()[1])

    def stage(self, objects: Objects) -> None:
        """All that needs space happens here, so a full disk leaves the files as they were."""
        plan = self._plan
        for done, (path, (was, now)) in enumerate(plan.writes.items()):
            self._progress("Writing files", done, len(plan.writes))
            folder = plan.staging[path]
            temporary = self._staged[path] = self._disk.root + join(folder, temporary_name())
            with _naming(path, "No file was changed"):
                _write(temporary, objects, now)
                _hand_over(temporary, self._disk.status(path if was else folder))
        _all_at_once(self._sync, [path for path, (_, now) in plan.writes.items() if stat.S_ISREG(now.mode)])

    def _sync(self, path: bytes) -> None:
        """A file gets its mode and reaches the disk before it takes an old file's place."""
        with _naming(path, "No file was changed"), open(self._staged[path], "r+b") as file:
            os.chmod(file.name, self._plan.writes[path][1].mode & 0o777)
            os.fsync(file.fileno())

    def apply(self, standing_in: bytes | None) -> None:
        """Remove and rename. A path that is no longer as it was saved moves from the plan to its `kept`.

        Folders that this empties go too, but for `standing_in`: it is some shell's current one.
        """
        plan = self._plan
        hint = "Mend that and restore again, or go back with `cas undo`"
        for path, was in list(plan.removals.items()):
            with _naming(path, hint):
                if not self._remove(path, was):
                    del plan.removals[path]
                    plan.kept[path] = CHANGED_MEANWHILE
        self._prune({up for path in plan.removals for up in upwards(parent_of(path))}, standing_in)
        for path, (was, _) in list(plan.writes.items()):
            with _naming(path, hint):
                if not self._replace(path, was):
                    del plan.writes[path]
                    plan.kept[path] = CHANGED_MEANWHILE
        folders = with_parents(map(parent_of, (*plan.writes, *plan.removals)))
        _all_at_once(sync_folder, [self._disk.root + folder for folder in folders])

    def _prune(self, folders: set[bytes], standing_in: bytes | None) -> None:
        for folder in sorted(folders - {standing_in}, reverse=True):
            with suppress(OSError):
                if self._disk.nearest_folder(folder) == parent_of(folder):
                    os.rmdir(self._disk.root + folder)

    def _remove(self, path: bytes, was: Entry | None) -> bool:
        disk = self._disk
        if disk.nearest_folder(path) != parent_of(path) or not disk.holds(path, was):
            return disk.status(path) is None
        os.unlink(disk.root + path)
        return True

    def _replace(self, path: bytes, was: Entry | None) -> bool:
        disk = self._disk
        for folder in reversed(list(upwards(parent_of(path)))):
            if not disk.is_folder(folder):
                if disk.status(folder):
                    return False
                os.mkdir(disk.root + folder)
                _hand_over(disk.root + folder, disk.status(parent_of(folder)))
        if disk.is_folder(path):
            folders, others = disk.below(path)
            if others:
                return False
            for folder in reversed(folders):
                os.rmdir(disk.root + folder)
        elif not disk.holds(path, was) and disk.status(path):
            return False
        os.replace(self._staged[path], disk.root + path)
        del self._staged[path]
        return True


def _write(temporary: bytes, objects: Objects, entry: Entry) -> None:
    if stat.S_ISLNK(entry.mode):
        os.symlink(read_contents(objects, entry.hash), temporary)
        return
    with open(os.open(temporary, _CREATE, 0o600), "wb") as file:
        file.writelines(read_pieces(objects, entry.hash))


def _all_at_once(sync: Callable[[bytes], None], paths: list[bytes]) -> None:
    """A file system serves the syncs that wait together with one write to its journal."""
    with ThreadPoolExecutor(_SYNCING_THREADS) as pool:
        for _ in pool.map(sync, paths):
            pass


def _hand_over(path: bytes, like: os.stat_result | None) -> None:
    """Root, as in a container, must not leave files that the tree's owner cannot edit."""
    if like and (like.st_uid or like.st_gid) and hasattr(os, "lchown") and os.geteuid() == 0:
        with suppress(OSError):
            os.lchown(path, like.st_uid, like.st_gid)
