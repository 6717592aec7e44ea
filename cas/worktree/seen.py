"""What a scan saw that git's index does not hold, and how the working tree differs from that now."""

from __future__ import annotations

import marshal
import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

from cas.store import trees
from cas.store.objects import Objects
from cas.store.trees import join
from cas.text import path_text
from cas.worktree.location import parent_of
from cas.worktree.rescan import MOST_PATHS, RULE_FILES, Earlier, Touched, is_plain, topmost
from cas.worktree.scan import Scan
from cas.worktree.selection import UNREADABLE, Selection
from cas.worktree.stamps import INODE, MODE, Stamp, if_settled, stamp_at
from cas.worktree.survey import Standing

_MOST_LOOSE = 5000
_MISSING: Stamp = (0, 0, 0, 0, 0)


class DoubtError(Exception):
    """Only a whole scan will do, for the reason given."""


class Seen(NamedTuple):
    """A scan, with the stamps by which a later one can tell what happened outside the index's sight."""

    earlier: Earlier
    selection: bytes  # its fingerprint
    # Every folder that is not ignored. Its stamp changes when a name in it comes or goes.
    folders: dict[bytes, Stamp]
    # The files for which the index does not vouch. None stands for a stamp that cannot be trusted.
    loose: dict[bytes, Stamp | None]
    sizes: dict[bytes, int]  # those that the index has for the files about which git was asked

    def packed(self) -> bytes:
        """Unlike msgpack, marshal takes sets, and times that need more than 64 bits."""
        root, files, skipped, standing, *paths = self.earlier
        return marshal.dumps((root, files, skipped, tuple(standing or ()), paths, self[1:]), 2)

    @classmethod
    def unpacked(cls, data: bytes) -> Seen:
        root, files, skipped, standing, paths, others = marshal.loads(data)
        return cls(Earlier(root, files, skipped, Standing(*standing), *paths), *others)


class Differences:
    """Looks at the folders and the loose files, while git looks at the others."""

    def __init__(self, root: str, seen: Seen, objects: Objects) -> None:
        self.seen = seen
        self.folders: dict[bytes, Stamp] = {}
        self._root = os.fsencode(os.path.join(root, ""))
        self._tree = trees.Lookup(objects, seen.earlier.root)
        self.paths = {
            path for path, was in seen.loose.items() if was != (stamp_at(self._root + path) or _MISSING)
        }
        for folder, was in seen.folders.items():
            now = stamp_at(self._root + folder)
            if not now or (now[MODE], now[INODE]) != (was[MODE], was[INODE]):
                raise DoubtError(f"the folder {path_text(folder)} is not the same")
            self.folders[folder] = now
        if changed := {folder for folder, was in seen.folders.items() if was != self.folders[folder]}:
            self.paths |= self._come_or_gone(changed)
        self._check(self.paths)

    def _come_or_gone(self, folders: Collection[bytes]) -> set[bytes]:
        """The paths that these folders have gained or lost, or that changed between file and folder."""
        seen, earlier = self.seen, self.seen.earlier
        subfolders = {*seen.folders, *earlier.ignored_folders, *earlier.foreign} - {b""}
        files = {path for path, stamp in seen.loose.items() if stamp != _MISSING} | earlier.ignored
        known = {path + b"/" for path in subfolders if parent_of(path) in folders}
        known.update(path for path in files - subfolders if parent_of(path) in folders)
        found = set()
        for folder in folders:
            entries = self._tree.folder(folder).items()
            known.update(join(folder, name) for name, entry in entries if trees.leaf(entry))
            found.update(_paths_in(self._root, folder))
        return {path.removesuffix(b"/") for path in known ^ found}

    def _check(self, paths: Collection[bytes]) -> None:
        if len(paths) > MOST_PATHS:
            raise DoubtError("many files changed")
        for path in paths:
            if not is_plain(self._root, path):
                raise DoubtError(f"{path_text(path)} changed")

    def touched(self, reported: Iterable[bytes]) -> Touched:
        """All that changed, given the files whose stat is not the one in the index."""
        self.paths.update(path for path in reported if path not in self.seen.loose)
        self._check(self.paths)
        return Touched(self.seen.earlier, topmost(self.paths), self.seen.sizes)


def _paths_in(root: bytes, folder: bytes) -> list[bytes]:
    """What a folder holds, with `/` after each subfolder, and without the project's own repository."""
    try:
        with os.scandir(root + folder) as entries:
            return [
                join(folder, entry.name) + b"/" * entry.is_dir(follow_symlinks=False)
                for entry in entries
                if folder or entry.name != b".git"
            ]
    except OSError:
        raise DoubtError(f"the folder {path_text(folder)} cannot be read") from None


def seen_in(
    scan: Scan, selection: Selection, began: int, reported: Iterable[bytes], differences: Differences | None
) -> Seen | None:
    """What the next scan can build on, if anything. `differences` are those that a rescan looked at.

    `began` is a time from before git first looked. A stamp from before then is the one that the scan saw.
    """
    survey, earlier = scan.survey, Earlier.of(scan)
    root, standing = survey.root, earlier.standing
    if survey.has_inner_repositories or not standing or not selection.fingerprint:
        return None
    paths = {
        *reported,
        *standing.changed,
        *(path for path in earlier.untracked if not path.endswith(b"/")),
        *earlier.skipped,
        *(earlier.unwatched - standing.absent),
        *(path for path in earlier.ignored if path.rpartition(b"/")[2] in RULE_FILES),
        *(folder + b"/.git" for folder in earlier.foreign),
        *(path for path in selection.shared if os.path.lexists(root + path)),
    }
    if len(paths) > _MOST_LOOSE:
        return None
    try:
        folders = differences.folders if differences else _all_folders(scan)
    except DoubtError:
        return None

    def trusted(path: bytes) -> Stamp | None:
        if differences and path in differences.seen.loose and path not in differences.paths:
            return differences.seen.loose[path]
        if path in selection.shared or earlier.skipped.get(path) == UNREADABLE:
            return None
        if stamp := stamp_at(root + path):
            return if_settled(stamp, began)
        return _MISSING if path in standing.changed and not scan.holds(path) else None

    # A folder that is too new to trust keeps what identifies it, and is listed again next time.
    folders = {
        folder: if_settled(stamp, began) or (stamp[MODE], 0, 0, 0, stamp[INODE])
        for folder, stamp in folders.items()
    }
    loose = {path: trusted(path) for path in paths}
    return Seen(earlier, selection.fingerprint, folders, loose, differences.seen.sizes if differences else {})


def _all_folders(scan: Scan) -> dict[bytes, Stamp]:
    """The stamps of the folders that git looks into, including those from which nothing was saved."""
    survey = scan.survey
    folders = {folder: stamp for folder, stamp in survey.folders.items() if stamp}
    waiting = list(scan.oddities())
    while waiting:
        path = waiting.pop()
        folder = path.removesuffix(b"/")
        if folder == path or folder in folders or folder in survey.ignored or folder in survey.foreign:
            continue
        stamp = stamp_at(survey.root + folder)
        if not stamp or os.path.lexists(survey.root + path + b".git"):
            raise DoubtError(f"{path_text(folder)} is gone, or is a repository")
        folders[folder] = stamp
        waiting += _paths_in(survey.root, folder)
    return folders
