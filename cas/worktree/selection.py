"""Which files a checkpoint holds, and why it leaves others out."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from cas.settings import Settings
from cas.text import size_text
from cas.worktree.names import is_in_git
from cas.worktree.patterns import Patterns

UNREADABLE = "cannot be read"
SPECIAL = "not a regular file"


class Claims(NamedTuple):
    """What the views have written into the working tree, by path from the root."""

    owned: tuple[bytes, ...] = ()  # files and folders that are never saved, restored or counted
    # A shared file's contents without cas's part: None if nothing else is in it.
    shared: Mapping[bytes, Callable[[bytes], bytes | None]] = MappingProxyType({})


class Selection:
    """The rules on top of git's ignore files.

    `reports` are left out while untracked. `forced` paths are saved whatever the rules say.
    """

    def __init__(
        self,
        settings: Settings,
        claims: Claims,
        reports: Collection[bytes] = (),
        forced: Collection[bytes] = (),
    ) -> None:
        self.shared = claims.shared
        self.reports = frozenset(reports)
        self.forced = frozenset(forced)
        self._owned = frozenset(claims.owned)
        self._owned_folders = tuple(path + b"/" for path in claims.owned)
        self._limit = settings.max_file_size
        self._secrets = Patterns(settings.secrets)
        self._exclude = Patterns(settings.exclude)
        self._include = Patterns(settings.include)
        paths = [sorted(each) for each in (self._owned, self.shared, self.reports)]
        rules = repr([paths, self._limit, settings.secrets, settings.exclude]).encode()
        # Equal for selections that choose the same files. None for one that may choose what git ignores.
        self.fingerprint = None if self.forced or settings.include else rules

    def is_owned(self, path: bytes) -> bool:
        return path in self._owned or path.startswith(self._owned_folders)

    def _insists_on(self, path: bytes) -> bool:
        return path in self.forced or self._include.matches(path)

    def may_include(self, path: bytes) -> bool:
        """Whether the settings want this file, or may want one in this folder, although git ignores it."""
        return bool(self._include) and (self._include.matches(path) or self._include.may_match_in(path))

    def is_excluded(self, path: bytes) -> bool:
        return self._exclude.matches(path) and not self._insists_on(path)

    def wanted(self, paths: Sequence[bytes]) -> Sequence[bytes]:
        """`paths` without those that a view owns or the settings exclude."""
        if self._owned:
            owned, folders = self._owned, self._owned_folders
            paths = [path for path in paths if path not in owned and not path.startswith(folders)]
        return [path for path in paths if not self.is_excluded(path)] if self._exclude else paths

    def reason_to_skip(self, untracked: bytes, size: int) -> str | None:
        if is_in_git(untracked):
            return "its name can stand for .git"
        if size > self._limit:
            reason = f"larger than {size_text(self._limit)}"
        elif self._secrets.matches(untracked):
            reason = "looks like a secret"
        else:
            return None
        return None if self._insists_on(untracked) else reason

    def included(self, root: bytes, ignored: Collection[bytes]) -> Iterator[bytes]:
        """The files that the settings want although git ignores them."""
        waiting = list(ignored) if self._include else []
        while waiting:
            path = waiting.pop()
            whole = os.path.join(root, path)
            if os.path.islink(whole) or not os.path.isdir(whole):
                if self._include.matches(path):
                    yield path
            elif self._include.may_match_in(path) and os.access(whole, os.R_OK):
                names = os.listdir(whole)
                waiting += [] if b".git" in names else [path + b"/" + name for name in names]
