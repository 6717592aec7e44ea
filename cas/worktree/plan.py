"""From the differences between two trees to what must be written and removed, and what forbids it."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterable
from functools import cache

from cas.errors import InputError
from cas.store.trees import Change, Entry, Lookup, join, leaf
from cas.text import path_text
from cas.worktree.disk import Disk
from cas.worktree.git import Git
from cas.worktree.location import parent_of, upwards
from cas.worktree.names import check_path, folded, is_in_git, is_temporary
from cas.worktree.survey import is_worktree

# Why a file that the target lacks must stay: None if it may go, and empty if that is not worth a word.
Spare = Callable[[bytes], str | None]


class Plan:
    """What turns the files on `disk` into the target's. `current` is the scan of them.

    Whatever it writes over or removes is in `current`, but for the paths in `unsaved`: a plan with any of
    those must not be carried out.
    """

    def __init__(self, disk: Disk, current: Lookup, target: Lookup) -> None:
        self.disk = disk
        self.writes: dict[bytes, tuple[Entry | None, Entry]] = {}
        self.removals: dict[bytes, Entry | None] = {}
        self.kept: dict[bytes, str] = {}
        self.unsaved: set[bytes] = set()
        self.staging: dict[bytes, bytes] = {}  # for each write, the folder of its temporary file
        self._current = current
        self._target = target

    def add(self, changes: Iterable[Change], spare: Spare, common_dir: str | None) -> None:
        @cache
        def holds_worktree(folder: bytes) -> bool:
            return is_worktree(os.fsdecode(self.disk.root), folder, common_dir) and self.disk.is_folder(
                folder
            )

        def worktree_at(folder: bytes) -> bytes | None:
            return next(filter(holds_worktree, reversed([*upwards(folder)])), None)

        for path, was, now in changes:
            if now:
                _check_entry(path, now)
            if worktree := worktree_at(parent_of(path) if was else path):
                self.kept[worktree] = "another worktree of this repository"
            elif now:
                self.writes[path] = (was, now)
            elif (reason := spare(path)) is None:
                self.removals[path] = was
            elif reason:
                self.kept[path] = reason
        try:
            self._make_room()
            self._check_folders()
            self._check_case()
        except OSError as error:
            where = os.fsdecode(error.filename or self.disk.root)
            raise InputError(f"Cannot restore into {where}: {error.strerror}") from None

    def _make_room(self) -> None:
        disk = self.disk
        leaving = {folded(path): path for path in self.removals}
        for path, (was, now) in list(self.writes.items()):
            if clash := next((up for up in upwards(parent_of(path)) if up in self.writes), None):
                raise InputError(f"Refusing to restore {path_text(clash)!r}: it is both a file and a folder")
            folder = self.staging[path] = disk.nearest_folder(path)
            first = join(folder, path[len(folder) + bool(folder) :].partition(b"/")[0])
            status = None if was else disk.status(first)
            if status is None:
                continue
            twin = disk.status(leaving[folded(first)]) if folded(first) in leaving else None
            if twin and os.path.samestat(twin, status) and status.st_nlink == 1:
                continue  # it goes anyway, perhaps under a name that differs in case
            if stat.S_ISDIR(status.st_mode):
                for inner in disk.below(path)[1]:
                    self._clear(inner, path)
            elif first == path and disk.holds(path, now):
                del self.writes[path], self.staging[path]
            elif first != path or not disk.holds(path, None):
                self._clear(first, path)

    def _clear(self, obstacle: bytes, wanted: bytes) -> None:
        if is_in_git(obstacle):
            raise InputError(
                f"{path_text(wanted)} must become a file, but it holds the repository {path_text(obstacle)}",
                "Move that folder away and try again",
            )
        self.kept.pop(obstacle, None)
        entry = leaf(self._current.get(obstacle))
        if entry:
            self.removals[obstacle] = entry
        elif not is_temporary(obstacle):
            self.unsaved.add(obstacle)

    def _check_folders(self) -> None:
        for folder in sorted({*self.staging.values(), *map(parent_of, self.removals)}):
            whole = self.disk.root + folder
            if os.path.isdir(whole) and not os.access(whole, os.W_OK | os.X_OK):
                raise InputError(
                    f"The folder {path_text(folder) or '.'} is read-only, and files in it must change",
                    "Make it writable and try again",
                )

    def _check_case(self) -> None:
        @cache
        def spellings(folder: bytes) -> dict[bytes, list[bytes]]:
            found: dict[bytes, list[bytes]] = {}
            for name in self._target.folder(folder):
                found.setdefault(folded(name), []).append(join(folder, name))
            return found

        @cache
        def folds_case(folder: bytes) -> bool:
            root = os.fsdecode(self.disk.root)
            if not os.path.isdir(root):
                return False
            says_git = Git(root).ask("config", "--local", "--type=bool", "core.ignoreCase") == "true"
            return says_git or self.disk.folds_case(folder)

        for path, staging in self.staging.items():
            for part in upwards(path):
                folder, _, name = part.rpartition(b"/")
                same = spellings(folder).get(folded(name), ())
                if len(same) > 1 and folds_case(staging):
                    raise InputError(
                        f"{' and '.join(map(path_text, same))} differ only in case,"
                        " and this file system takes them for one name",
                        "Restore into a folder that tells them apart, with --output",
                    )


def _check_entry(path: bytes, entry: Entry) -> None:
    check_path(path)
    if not stat.S_ISREG(entry.mode) and not stat.S_ISLNK(entry.mode):
        raise InputError(f"Refusing to restore {path_text(path)!r}: it is neither a file nor a link")
