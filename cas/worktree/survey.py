"""Looking at a working tree without reading it: every wanted file's stat, by folder, and git's state."""

from __future__ import annotations

import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import groupby, repeat
from operator import itemgetter
from typing import NamedTuple

from cas.errors import StoreError
from cas.store.trees import join
from cas.worktree.git import Git
from cas.worktree.listing import Listing, WalkedListing, start_listing
from cas.worktree.location import Location, common_dir_of, git_dir_of
from cas.worktree.names import is_temporary
from cas.worktree.selection import SPECIAL, UNREADABLE, Selection
from cas.worktree.stamps import Stamp, stamp_of, stamps_in


class Standing(NamedTuple):
    """How a working tree stands with git, leaving aside what views wrote and the reports."""

    commit: str | None
    parent: str | None
    changed: frozenset[bytes]
    untracked: frozenset[bytes]
    absent: frozenset[bytes]  # the commit's files that a sparse checkout leaves out


def _counted(listing: Listing, selection: Selection, common_dir: str | None) -> Standing:
    listing.wait()
    changed = {path for path in listing.changed if not selection.is_owned(path)}
    untracked = {
        path
        for path in listing.untracked
        if not selection.is_owned(path)
        and path not in selection.reports
        and not is_temporary(path)
        and not (path.endswith(b"/") and is_worktree(listing.root, path, common_dir))
    }
    for path in selection.shared.keys() & (changed | untracked):
        if _differs_only_in_our_part(listing, path, selection, tracked=path in changed):
            changed.discard(path)
            untracked.discard(path)
    return Standing(
        listing.commit, listing.parent, frozenset(changed), frozenset(untracked), frozenset(listing.absent)
    )


def _differs_only_in_our_part(listing: Listing, path: bytes, selection: Selection, *, tracked: bool) -> bool:
    strip = selection.shared[path]
    try:
        with open(os.path.join(os.fsencode(listing.root), path), "rb") as file:
            now = strip(file.read())
    except OSError:
        return False
    committed = Git(listing.root).ask("cat-file", "blob", "HEAD:" + os.fsdecode(path)) if tracked else None
    was = None if committed is None else strip(os.fsencode(committed) + b"\n")
    return (now or b"").strip() == (was or b"").strip()


def is_worktree(root: str, path: bytes, common_dir: str | None) -> bool:
    git_dir = git_dir_of(os.path.join(root, os.fsdecode(path)))
    return git_dir is not None and common_dir_of(git_dir) == common_dir


def _inner_listing(folder: str) -> Listing:
    """A submodule that is not checked out, or a repository that git will not read, still has files."""
    if git_dir_of(folder):
        listing = start_listing(folder, True)
        try:
            listing.wait_for_index()
            listing.wait()
        except BaseException as error:
            listing.close()
            if not isinstance(error, StoreError):
                raise
        else:
            return listing
    return WalkedListing(folder)


def standing_of(location: Location, listing: Listing, selection: Selection) -> Standing | None:
    """Git's state alone, for when no file is saved. None outside a repository."""
    return _counted(listing, selection, location.common_dir) if listing.in_git else None


class Survey:
    """The files of a working tree and of the repositories nested in it."""

    def __init__(self, location: Location, listing: Listing, selection: Selection) -> None:
        self.root = os.fsencode(os.path.join(location.root, ""))
        self.names: dict[bytes, list[bytes]] = defaultdict(list)
        self.stamps: dict[bytes, list[Stamp]] = defaultdict(list)
        self.folders: dict[bytes, Stamp | None] = {b"": stamp_of(os.stat(self.root))}
        self.skipped: dict[bytes, str] = {}
        self.ignored: set[bytes] = set()
        self.foreign: set[bytes] = set()  # other worktrees of this repository
        self.has_inner_repositories = False  # submodules, or any other `.git` that is not foreign
        self.listing = listing
        self._selection = selection
        self._common_dir = location.common_dir
        edited_submodules = self._add_tree(listing, b"")
        if extra := {*selection.forced, *selection.included(self.root, self.ignored)}:
            listed = {join(folder, name) for folder, names in self.names.items() for name in names}
            self._add(selection.wanted(sorted(extra - listed)))
        standing = standing_of(location, listing, selection)
        self.standing = standing and standing._replace(changed=standing.changed | edited_submodules)

    def _add_tree(self, listing: Listing, prefix: bytes) -> set[bytes]:
        """Add one repository's files, and return its submodules in which a tracked file has changed."""
        selection = self._selection

        def wanted(paths: Sequence[bytes]) -> Sequence[bytes]:
            return selection.wanted([prefix + path for path in paths] if prefix else paths)

        listing.wait_for_index()
        submodules = self._add(wanted(listing.tracked))  # while git is still looking for the rest
        listing.wait()
        self.ignored.update(prefix + path for path in listing.ignored)
        untracked = wanted([path.removesuffix(b"/") for path in listing.untracked])
        nested = self._add(
            [path for path in untracked if path not in selection.reports and not is_temporary(path)],
            untracked=True,
        )
        edited = set()
        for path in {*submodules, *nested}:
            folder = os.fsdecode(self.root + path)
            if self._is_foreign(path):
                continue
            if git_dir_of(folder) or (path in submodules and path[len(prefix) :] not in listing.changed):
                self.has_inner_repositories = True
                with closing(_inner_listing(folder)) as inner:
                    if (self._add_tree(inner, path + b"/") or inner.changed) and path in submodules:
                        edited.add(path)
        return edited

    def _add(self, paths: Iterable[bytes], *, untracked: bool = False) -> list[bytes]:
        """Stat paths and keep those that are files. Returns the ones that are folders."""
        by_folder: dict[bytes, list[bytes]] = defaultdict(list)
        for folder, run in groupby(map(bytes.rpartition, paths, repeat(b"/")), itemgetter(0)):
            by_folder[folder] += map(itemgetter(2), run)
        folders = []
        for folder, names in by_folder.items():
            if not self.is_real_folder(folder):
                continue
            stamps = stamps_in(self.root + folder, names)
            if not untracked and stamps and all(map(stat.S_ISREG, {stamp[0] for stamp in stamps})):
                self.names[folder] += names
                self.stamps[folder] += stamps
                continue
            for at, name in enumerate(names):
                path = join(folder, name)
                stamp = stamps[at] if stamps else self._stat(path)
                if stamp is None:
                    continue
                if stat.S_ISDIR(stamp[0]):
                    folders.append(path)
                elif not stat.S_ISREG(stamp[0]) and not stat.S_ISLNK(stamp[0]):
                    self.skipped[path] = SPECIAL
                elif untracked and (reason := self._selection.reason_to_skip(path, stamp[1])):
                    self.skipped[path] = reason
                else:
                    self.names[folder].append(name)
                    self.stamps[folder].append(stamp)
        return folders

    def is_real_folder(self, folder: bytes) -> bool:
        """Git still lists the files of a folder that a link or another worktree has replaced."""
        unknown, above = [], folder
        while above not in self.folders:
            unknown.append(above)
            above = above.rpartition(b"/")[0]
        for path in reversed(unknown):
            stamp = self._stat(path) if self.folders[above] else None
            if stamp and os.access(self.root + path + b"/.git", os.F_OK):
                if self._is_foreign(path):
                    stamp = None
                else:
                    self.has_inner_repositories = True
            self.folders[path], above = stamp if stamp and stat.S_ISDIR(stamp[0]) else None, path
        return self.folders[folder] is not None

    def _is_foreign(self, folder: bytes) -> bool:
        if is_worktree(self.listing.root, folder, self._common_dir):
            self.foreign.add(folder)
        return folder in self.foreign

    def _stat(self, path: bytes) -> Stamp | None:
        try:
            stamp: Stamp = stamp_of(os.lstat(self.root + path))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            self.skipped[path] = UNREADABLE
            return None
        return stamp

    def oddities_in(self, folder: bytes) -> tuple[bytes, ...]:
        """The names in a folder that git may not have listed: subfolders end in `/`, the rest are pipes."""
        try:
            with os.scandir(self.root + folder) as entries:
                odd = [entry for entry in entries if not entry.is_file() and not entry.is_symlink()]
        except (FileNotFoundError, NotADirectoryError):
            return ()
        except OSError:
            self.skipped[folder] = UNREADABLE
            return ()
        return tuple(sorted(entry.name + b"/" * entry.is_dir() for entry in odd if entry.name != b".git"))

    def note_oddities(self, oddities: Iterable[bytes]) -> None:
        """List the pipes, sockets and unreadable folders among and below these paths as skipped."""
        waiting, special = list(oddities), []
        while waiting:
            path = waiting.pop()
            name = path.removesuffix(b"/")
            if self.folders.get(name) or name in self.ignored or name in self.foreign:
                continue
            if not self._selection.wanted([name]):
                continue
            if name == path:
                special.append(path)
            else:
                waiting += [path + below for below in self.oddities_in(name)]
        if special:
            self.skipped.update(dict.fromkeys(set(special) - self.listing.ignores(special), SPECIAL))
