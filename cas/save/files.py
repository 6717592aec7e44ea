"""A project's files, wherever they are: in the working tree, in a commit or in a checkpoint."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from stat import S_ISLNK

from cas.diff.sources import MAX_SOURCE, Sources
from cas.errors import InputError
from cas.history.history import History
from cas.settings import Settings, read_settings
from cas.store import trees
from cas.store.objects import Objects
from cas.text import path_bytes, path_text
from cas.worktree.commits import SUBMODULE, GitEntry, commit_entries, staged_entries
from cas.worktree.git import GitMissingError
from cas.worktree.listing import Listing, WalkedListing
from cas.worktree.location import is_under

_MOST_LINKS = 8
_INSTALLED = re.compile(r"(?s)((?:.*?/)??node_modules)/|(.+)/pyvenv\.cfg\Z")


class ProjectFiles(ABC):
    """Paths start at the project's root."""

    @property
    @abstractmethod
    def paths(self) -> list[str]: ...

    @abstractmethod
    def read(self, path: str) -> bytes | None:
        """A file's contents, through any link. None if there is no such file."""

    def names_in(self, folder: str) -> list[str]:
        """The names of the files in one folder; none if there is no such folder."""
        return [name for above, _, name in (path.rpartition("/") for path in self.paths) if above == folder]

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.read)


class WorkingFiles(ProjectFiles):
    """What is on disk now. `paths` leaves out ignored files, installed packages and inner repositories.

    A finished `listing` of the whole tree spares asking git again.
    """

    def __init__(self, history: History, listing: Listing | None = None) -> None:
        self._history = history
        self._listing = listing

    @cached_property
    def paths(self) -> list[str]:
        tracked, untracked = self._listed
        installed = tuple(folder + "/" for folder in self.environments)
        return sorted({*tracked, *(path for path in untracked if not path.startswith(installed))})

    @cached_property
    def environments(self) -> list[str]:
        """The folders of installed packages that git neither tracks nor was told to ignore."""
        tracked, untracked = self._listed
        folders = {found[1] or found[2] for found in map(_INSTALLED.match, untracked) if found}
        return sorted(folder for folder in folders if not any(is_under(path, folder) for path in tracked))

    @cached_property
    def _listed(self) -> tuple[list[str], list[str]]:
        """The tracked files, and the others."""
        tracked, untracked = self._list()
        return list(map(path_text, tracked)), [
            path_text(path) for path in untracked if not path.endswith(b"/")
        ]

    def _list(self) -> tuple[Sequence[bytes], Sequence[bytes]]:
        history = self._history
        if self._listing and self._listing.in_git:
            return self._listing.tracked, self._listing.untracked
        with suppress(GitMissingError):
            if history.location.git_dir:
                output = history.git.run("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
                lines = output.split(b"\0")[:-1]
                tracked = [line[2:] for line in lines if not line.startswith(b"?")]
                return tracked, [line[2:] for line in lines if line.startswith(b"?")]
        return [], WalkedListing(history.location.root).untracked

    def read(self, path: str) -> bytes | None:
        whole = os.path.join(self._history.location.root, path)
        if not os.path.isfile(whole):
            return None
        with open(whole, "rb") as file:
            return file.read(MAX_SOURCE)

    def names_in(self, folder: str) -> list[str]:
        return sorted(next(os.walk(os.path.join(self._history.location.root, folder)), ("", [], []))[2])

    @cached_property
    def settings(self) -> Settings:
        return self._history.settings


class _KeptFiles(ProjectFiles):
    """Files that are not on disk, so that their links must be followed here."""

    @abstractmethod
    def _content(self, path: str) -> tuple[int, bytes | None] | None:
        """A path's mode, and its bytes or what it links to."""

    def read(self, path: str) -> bytes | None:
        for _ in range(_MOST_LINKS):
            mode, data = self._content(path) or (0, None)
            if data is None or not S_ISLNK(mode):
                return data
            path = os.path.normpath(os.path.join(os.path.dirname(path), path_text(data))).replace(os.sep, "/")
        return None


class CommitFiles(_KeptFiles):
    def __init__(self, history: History, commit: str) -> None:
        self._git = history.git
        self._commit = commit
        self._blob = cache(partial(self._git.run, "cat-file", "blob"))

    @cached_property
    def _entries(self) -> dict[bytes, GitEntry]:
        entries = commit_entries(self._git, self._commit)
        return {path: entry for path, entry in entries.items() if entry.mode != SUBMODULE}

    @cached_property
    def paths(self) -> list[str]:
        return list(map(path_text, self._entries))

    def _content(self, path: str) -> tuple[int, bytes | None] | None:
        entry = self._entries.get(path_bytes(path))
        return entry and (entry.mode, self._blob(entry.id))


class StagedFiles(CommitFiles):
    """What the next commit would hold."""

    def __init__(self, history: History) -> None:
        if not history.location.git_dir:
            raise InputError("Nothing is staged: this is not a git repository")
        super().__init__(history, "")

    @cached_property
    def _entries(self) -> dict[bytes, GitEntry]:
        return {path: entry for path, entry in staged_entries(self._git).items() if entry.mode != SUBMODULE}


class SavedFiles(_KeptFiles):
    """The files tree `root`, such as a checkpoint's."""

    def __init__(self, objects: Objects, root: bytes | None) -> None:
        self._sources = Sources(objects)
        self._root = root
        self._lookup = trees.Lookup(objects, root)

    @cached_property
    def paths(self) -> list[str]:
        return sorted(path_text(path) for path, _ in trees.walk(self._sources.objects, self._root))

    def _content(self, path: str) -> tuple[int, bytes | None] | None:
        entry = trees.leaf(self._lookup.get(path_bytes(path)))
        return entry and (entry.mode, self._sources.read(entry.hash))


def pattern_for(path: str) -> str:
    """The line of an ignore file that means this one path."""
    return "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path)
