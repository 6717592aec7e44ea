"""Bringing an earlier scan up to date by looking at a few paths, and at nothing else."""

from __future__ import annotations

import os
import stat
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import chain
from types import MappingProxyType
from typing import Any, NamedTuple

from cas.store import trees
from cas.store.batch import Batch
from cas.store.objects import TREE
from cas.store.trees import Entry, Folder
from cas.worktree.git import Git
from cas.worktree.listing import GitListing, Listing
from cas.worktree.location import parent_of, upwards
from cas.worktree.scan import Scan
from cas.worktree.stamps import MODE, SIZE, stamp_at
from cas.worktree.survey import Standing, Survey

MOST_PATHS = 200  # git compares each of its files with each path that it is given
RULE_FILES = (b".gitignore", b".gitattributes", b".gitmodules", b"cas.toml", b"pyproject.toml")


def topmost(paths: Collection[bytes]) -> frozenset[bytes]:
    """These paths without those below another, since a path stands for all below it."""
    return frozenset(path for path in paths if not any(up in paths for up in upwards(parent_of(path))))


def is_plain(root: bytes, path: bytes) -> bool:
    """Whether a rescan can deal with a path: a file or nothing, in no nested repository, with no rules."""
    if path.rpartition(b"/")[2] in RULE_FILES or b".git" in path.split(b"/"):
        return False
    if any(os.path.lexists(os.path.join(root, folder, b".git")) for folder in upwards(path)):
        return False
    try:
        mode = os.lstat(os.path.join(root, path)).st_mode
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return stat.S_ISREG(mode) or stat.S_ISLNK(mode)


class Earlier(NamedTuple):
    """All that a rescan needs of the scan before it."""

    root: bytes
    files: int
    skipped: dict[bytes, str]
    standing: Standing | None
    untracked: frozenset[bytes]  # as git lists them, so with what `standing` leaves aside
    unwatched: frozenset[bytes]
    ignored: frozenset[bytes]
    ignored_folders: frozenset[bytes]
    foreign: frozenset[bytes]

    @classmethod
    def of(cls, scan: Scan) -> Earlier:
        survey, listing = scan.survey, scan.survey.listing
        paths = listing.untracked, listing.unwatched, survey.ignored, listing.ignored_folders, survey.foreign
        return cls(scan.root, scan.count, survey.skipped, survey.standing, *map(frozenset, paths))


class Touched(NamedTuple):
    """All that has changed since the `earlier` scan: files, and folders that are gone.

    git's index, HEAD and rules are still the same. `sizes` are any that `indexed_sizes` has given.
    """

    earlier: Earlier
    paths: frozenset[bytes]
    sizes: Mapping[bytes, int] = MappingProxyType({})

    def listing(self, root: str, filters: bytes | None = None) -> Listing:
        """A listing of these paths. git reads its whole index for one, so it is asked only if it must be."""
        return self._told(root) or GitListing(root, paths=self.paths, filters=filters)

    def _told(self, root: str) -> Listing | None:
        """What git would say, if each file was untracked already, or has another size than in the index."""
        earlier, listing = self.earlier, _Told(root, self.earlier)
        changed = earlier.standing.changed if earlier.standing else frozenset()
        below = tuple(path + b"/" for path in self.paths)
        if any(path.startswith(below) for path in chain(changed, earlier.unwatched)):
            return None  # git has a folder where a file is now
        for path in self.paths:
            stamp = stamp_at(os.path.join(os.fsencode(root), path))
            size = stamp[SIZE] % 2**32 if stamp and stat.S_ISREG(stamp[MODE]) else None  # as the index has it
            if path in earlier.untracked and path not in changed:  # it is both after `git rm --cached`
                listing.untracked += [path] if stamp else []
            elif size is not None and self.sizes.get(path, size) != size:
                listing.tracked = [*listing.tracked, path]
                listing.changed.append(path)
            else:
                return None
        return listing

    def rescan(self, *arguments: Any, **named: Any) -> Scan:
        """Takes what `Scan` takes."""
        return Rescan(self, *arguments, **named)

    def without(self, others: Collection[bytes]) -> set[bytes]:
        """Those of `others` that were not touched."""
        below = tuple(path + b"/" for path in self.paths)
        return {path for path in others if path not in self.paths and not path.startswith(below)}


class _Told(Listing):
    """A repository's listing that is put together from what git said before."""

    def __init__(self, root: str, earlier: Earlier) -> None:
        super().__init__(root)
        self.in_git = True
        if earlier.standing:
            self.commit, self.parent = earlier.standing.commit, earlier.standing.parent

    def ignores(self, paths: list[bytes]) -> set[bytes]:
        return Git(self.root).ignores(paths)


class _Completed(_Told):
    """The whole tree's listing, from one of the touched paths. What has changed is left to the standing."""

    def __init__(self, touched: Touched, part: Listing) -> None:
        earlier = touched.earlier
        super().__init__(part.root, earlier)
        self.untracked = sorted({*part.untracked, *touched.without(earlier.untracked)})
        self.unwatched = sorted({*part.unwatched, *touched.without(earlier.unwatched)})
        self.ignored_folders = part.ignored_folders | touched.without(earlier.ignored_folders)

    @cached_property
    def tracked(self) -> list[bytes]:  # type: ignore[override]
        return Git(self.root).run("ls-files", "-z").split(b"\0")[:-1]


class Rescan(Scan):
    """`survey` covers the touched paths. It is completed from the earlier one, and so is the tree."""

    def __init__(self, touched: Touched, batch: Batch, survey: Survey, *others: Any, **named: Any) -> None:
        self._touched, earlier = touched, touched.earlier
        super().__init__(batch, survey, *others, **named)
        survey.listing = _Completed(touched, survey.listing)
        survey.skipped |= {path: earlier.skipped[path] for path in touched.without(earlier.skipped)}
        survey.ignored |= touched.without(earlier.ignored)
        survey.foreign |= earlier.foreign
        if survey.standing and earlier.standing:
            survey.standing = survey.standing._replace(
                changed=survey.standing.changed | touched.without(earlier.standing.changed),
                untracked=survey.standing.untracked | touched.without(earlier.standing.untracked),
                absent=survey.standing.absent | touched.without(earlier.standing.absent),
            )

    def _scan_folders(self) -> Entry:
        self.count = self._touched.earlier.files
        # Where the file system folds names, git may spell a touched path in another way.
        by_folder = defaultdict(set, {folder: set(names) for folder, names in self.survey.names.items()})
        for path in self._touched.paths:
            folder, _, name = path.rpartition(b"/")
            by_folder[folder].add(name)
        below: dict[bytes, dict[bytes, Entry | None]] = defaultdict(dict)
        for folder in trees.with_parents(by_folder):
            entries = self._patched(folder, by_folder[folder], below.pop(folder, {}))
            entry, data = trees.encode_folder(entries)
            base = trees.subtree(self._before.get(folder)) if folder else self._previous
            if entry.hash != base and (entries or not folder):
                self._batch.put(TREE, data, base, entry.hash)
            above, _, name = folder.rpartition(b"/")
            below[above][name] = entry if entries else None
        return entry

    def _patched(self, folder: bytes, touched: set[bytes], subfolders: dict[bytes, Entry | None]) -> Folder:
        """A folder's entries now. In `subfolders`, None stands for one that has no files."""
        entries = dict(self._before.folder(folder))
        for name in touched:
            if was := entries.pop(name, None):
                self.count -= 1 if trees.leaf(was) else sum(1 for _ in trees.walk(self._batch, was.hash))
        for name, subfolder in subfolders.items():
            if subfolder:
                entries[name] = subfolder
            elif trees.subtree(entries.get(name)):
                del entries[name]
        names, stamps = self.survey.names.get(folder, []), self.survey.stamps.get(folder, [])
        return entries | self._read_files(folder, names, stamps, None)[0]
