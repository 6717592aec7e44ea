"""Which paths a working tree has, by git's ignore rules, and how they stand with git."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from functools import partial
from subprocess import Popen

from cas.store.trees import join
from cas.worktree.git import LIST_FILTERS, Git, GitMissingError, filters_off, stop
from cas.worktree.location import git_dir_of
from cas.worktree.patterns import IGNORE_FILE, IgnoreRules


class Listing(ABC):
    """One working tree, without the repositories nested in it. An untracked one is listed as `path/`.

    It fills in the background: `tracked` is there after `wait_for_index`, the rest after `wait`.
    """

    tracked: Sequence[bytes] = ()

    def __init__(self, root: str) -> None:
        self.root = root
        self.in_git = False
        self.commit: str | None = None
        self.parent: str | None = None  # the commit's first
        self.changed: list[bytes] = []  # tracked, and not as HEAD has them
        self.unwatched: list[bytes] = []  # marked `skip-worktree` or `assume-unchanged`
        self.absent: list[bytes] = []  # tracked, but left out by a sparse checkout
        self.untracked: list[bytes] = []
        self.ignored: set[bytes] = set()  # an ignored folder stands for all that it holds
        self.ignored_folders: set[bytes] = set()  # those of `ignored` that git listed as folders
        self.on_close: list[Callable[[], None]] = []

    def wait_for_index(self) -> None:
        return None

    def wait(self) -> None:
        return None

    def close(self) -> None:
        while self.on_close:
            self.on_close.pop()()

    @abstractmethod
    def ignores(self, paths: list[bytes]) -> set[bytes]:
        """Which of these the rules ignore: for what git never lists, such as pipes."""


class GitListing(Listing):
    """What git says, of the whole tree or only of some `paths`. `filters` spares running LIST_FILTERS."""

    def __init__(
        self,
        root: str,
        *options: str,
        index: bool = True,
        paths: Collection[bytes] = (),
        filters: bytes | None = None,
    ) -> None:
        super().__init__(root)
        self.in_git = True
        self._git = Git(root, *options)
        self._wants_tracked = index
        try:
            asked = self._start(*LIST_FILTERS) if filters is None else None
            self._index = self._start("--literal-pathspecs", "ls-files", "-z", "-v", "--", *paths)
            self._head = self._start(
                "rev-list", "--max-count=1", "--parents", "--ignore-missing", "HEAD", "--"
            )
            self._filters = asked.communicate()[0] if asked else filters or b""
            self._status = self._start(
                *filters_off(self._filters),
                *("-c", "core.preloadIndex=false"),  # its threads would take cores from the slower survey
                *(
                    "--literal-pathspecs",
                    "status",
                    "--porcelain",
                    "-z",
                    "--no-renames",
                    "--untracked-files=all",
                ),
                *("--ignored=matching", "--ignore-submodules=dirty", "--"),
                *paths,
            )
        except BaseException:
            self.close()
            raise

    def _start(self, *arguments: str | bytes) -> Popen[bytes]:
        process = self._git.start(*arguments)
        self.on_close.append(partial(stop, process))
        return process

    def wait_for_index(self) -> None:
        if self._index.returncode is not None:
            return
        # Each path comes after a letter and a space. Nearly always, every letter is the plain H.
        listed = b"\0" + self._git.finish(self._index)
        if listed.count(b"\0H ") + 1 != listed.count(b"\0"):
            self.unwatched = re.findall(rb"\0[Sa-z] ([^\0]+)", listed)
            listed = re.sub(rb"\0. ", b"\0H ", listed)
        if self._wants_tracked:
            self.tracked = listed[:-1].split(b"\0H ")[1:]

    def wait(self) -> None:
        if self._status.returncode is not None:
            return
        self.wait_for_index()
        self.commit, self.parent = [*self._git.finish(self._head).decode().split(), None, None][:2]
        modified = []
        for line in self._git.finish(self._status).split(b"\0")[:-1]:
            if line.startswith(b"!!"):
                self.ignored.add(line[3:].removesuffix(b"/"))
                if line.endswith(b"/"):
                    self.ignored_folders.add(line[3:-1])
            elif line.startswith(b" M"):
                modified.append(line[3:])
            else:
                (self.untracked if line.startswith(b"??") else self.changed).append(line[3:])
        if self.unwatched or (modified and b"filter.lfs." in self._filters):
            modified = self._corrected(modified)
        self.changed += modified

    def _corrected(self, modified: list[bytes]) -> list[bytes]:
        """The modified files, with those that git was told not to look at, and without Git LFS's."""
        root = os.fsencode(self.root)
        self.absent = [path for path in self.unwatched if not os.path.lexists(os.path.join(root, path))]
        present = sorted(set(self.unwatched).difference(self.absent))
        uses_lfs = self._git.ask("grep", "--cached", "-q", "filter=lfs", "--", "*.gitattributes") is not None
        if not present and not uses_lfs:
            return modified
        from cas.worktree import unseen

        modified += unseen.edited_out_of_sight(self._git, present) if present else []
        return sorted(set(modified) - unseen.unchanged_large_files(self._git, modified))

    def ignores(self, paths: list[bytes]) -> set[bytes]:
        return self._git.ignores(paths)


class WalkedListing(Listing):
    """A tree that git does not know. The same ignore files count, read here."""

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._rules = IgnoreRules(self._ignore_file)
        waiting = [b""]
        while waiting:
            waiting += self._visit(waiting.pop())

    def _visit(self, folder: bytes) -> list[bytes]:
        whole = os.path.join(os.fsencode(self.root), folder)
        try:
            entries = [entry for entry in os.scandir(whole) if entry.name != b".git"]
        except OSError:
            return []
        below: list[bytes] = []
        for entry in entries:
            path, is_folder = join(folder, entry.name), entry.is_dir(follow_symlinks=False)
            if self._rules.match(path, is_folder=is_folder):
                self.ignored.add(path)
            elif is_folder and git_dir_of(os.fsdecode(entry.path)):
                self.untracked.append(path + b"/")
            else:
                (below if is_folder else self.untracked).append(path)
        return below

    def _ignore_file(self, folder: bytes) -> bytes | None:
        try:
            with open(os.path.join(os.fsencode(self.root), folder, IGNORE_FILE), "rb") as file:
                return file.read()
        except OSError:
            return None

    def ignores(self, paths: list[bytes]) -> set[bytes]:
        return set(filter(self._rules.ignores, paths))


def start_listing(root: str, is_repository: bool, *, index: bool = True) -> Listing:
    """Start listing a tree: with git where it is installed, since its global ignore rules count too."""
    try:
        return GitListing(root, index=index) if is_repository else _listed_by_an_empty_repository(root)
    except GitMissingError:
        return WalkedListing(root)


def _listed_by_an_empty_repository(root: str) -> Listing:
    from tempfile import TemporaryDirectory

    scratch = TemporaryDirectory(prefix="cas-")
    try:
        for name in ("objects", "refs"):
            os.mkdir(os.path.join(scratch.name, name))
        with open(os.path.join(scratch.name, "HEAD"), "w", encoding="ascii") as head:
            head.write("ref: refs/heads/main\n")
        listing = GitListing(root, "--git-dir", scratch.name, "--work-tree", root)
    except BaseException:
        scratch.cleanup()
        raise
    listing.in_git = False
    listing.on_close.insert(0, scratch.cleanup)  # last, once git has ended
    return listing
