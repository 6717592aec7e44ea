"""Where a project's root, repository and store are. It starts no process: every command begins here."""

from __future__ import annotations

import os

from cas.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import AnyStr

STORE_NAME = ".cas"


def _first_line(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline().rstrip(b"\r\n"))
    except OSError:
        return None


def git_dir_of(folder: str) -> str | None:
    """The repository whose working tree starts at `folder`, if there is one."""
    path = os.path.join(folder, ".git")
    if os.path.isfile(path):
        path = os.path.join(folder, (_first_line(path) or "").removeprefix("gitdir:").strip())
    return os.path.realpath(path) if os.path.lexists(os.path.join(path, "HEAD")) else None


def common_dir_of(git_dir: str) -> str:
    """The part of a repository that all its worktrees share."""
    return os.path.realpath(os.path.join(git_dir, _first_line(os.path.join(git_dir, "commondir")) or "."))


def _find_root(start: str) -> tuple[str, str | None]:
    folder, with_settings = start, None
    while True:
        git_dir = git_dir_of(folder)
        if git_dir or (with_settings is None and os.path.isdir(os.path.join(folder, STORE_NAME))):
            return folder, git_dir
        if with_settings is None and os.path.isfile(os.path.join(folder, "cas.toml")):
            with_settings = folder
        if os.path.dirname(folder) == folder:
            return with_settings or start, None
        folder = os.path.dirname(folder)


class Location:
    """The project that a folder belongs to."""

    def __init__(self, start: str, store: str | None = None) -> None:
        self.start = os.path.realpath(start)
        if not os.path.isdir(self.start):
            raise InputError(f"There is no folder {start}")
        self.root, self.git_dir = _find_root(self.start)
        self.common_dir = self.git_dir and common_dir_of(self.git_dir)
        usual = self._usual_store()
        self.store = os.path.realpath(store) if store else usual
        if os.path.exists(self.store) and not os.path.isdir(self.store):
            raise InputError(
                f"The store {self.store} is not a folder", "Give --store a folder, or a new path"
            )
        # What tells this working tree from others in its store. It survives a move where it can.
        if self.store != usual:
            self.key = self.root
        elif self.git_dir and self.git_dir != self.common_dir:
            self.key = "worktrees/" + os.path.basename(self.git_dir)
        else:
            self.key = "."

    def _usual_store(self) -> str:
        if self.common_dir is None:
            return os.path.join(self.root, STORE_NAME)
        in_git = os.path.join(self.common_dir, "cas")
        if not os.path.isdir(in_git):
            for root in (self.root, self.common_dir.removesuffix(os.sep + ".git")):
                if os.path.isdir(os.path.join(root, STORE_NAME)):
                    return os.path.join(root, STORE_NAME)  # made before `git init`
        return in_git

    def head_marks(self) -> list[object]:
        """What changes whenever HEAD's branch or commit does, however git keeps its refs."""
        if not self.git_dir or not self.common_dir:
            return []
        marks: list[object] = []
        folders = (self.git_dir, self.common_dir)
        paths = [
            os.path.join(self.git_dir, "HEAD"),
            *(f"{folder}/reftable/tables.list" for folder in folders),
        ]
        for path in paths:
            try:
                with open(path, "rb") as file:
                    marks.append(text := file.read())
            except OSError:
                continue
            if path == paths[0] and text.startswith(b"ref: "):
                paths.append(os.path.join(self.common_dir, os.fsdecode(text[5:].strip())))
        packed = os.path.join(self.common_dir, "packed-refs")
        return [*marks, os.path.exists(packed) and os.stat(packed).st_mtime_ns]

    def branch(self) -> str | None:
        """The current branch. None on a detached HEAD, and outside a repository."""
        head = _first_line(os.path.join(self.git_dir, "HEAD")) if self.git_dir else None
        if head == "ref: refs/heads/.invalid":  # the reftable format keeps HEAD elsewhere
            from cas.worktree.git import Git

            return Git(self.root).ask("symbolic-ref", "--quiet", "--short", "HEAD")
        return head.removeprefix("ref: refs/heads/") if head and head.startswith("ref: ") else None

    def relative(self, path: str | os.PathLike[str]) -> str | None:
        """A path that the user gave, from the root and with `/`; empty for the root, None outside it."""
        folder, name = os.path.split(os.path.normpath(os.path.join(self.start, path)))
        for whole in (os.path.join(folder, name), os.path.join(os.path.realpath(folder), name)):
            if whole == self.root:
                return ""
            if whole.startswith(os.path.join(self.root, "")):
                return whole[len(os.path.join(self.root, "")) :].replace(os.sep, "/")
        return None

    def inside(self, path: str | os.PathLike[str]) -> str:
        """`relative`, for a path that must be in the project."""
        relative = self.relative(path)
        if relative is None:
            raise InputError(f"{os.fspath(path)} is outside the project at {self.root}")
        return relative


def parent_of(path: AnyStr) -> AnyStr:
    """The folder that a project path is in. The root is the empty path."""
    return path.rpartition("/" if isinstance(path, str) else b"/")[0]


def upwards(path: AnyStr) -> Iterator[AnyStr]:
    """A project path and the folders above it, the nearest first, without the root."""
    while path:
        yield path
        path = parent_of(path)


def is_under(path: str, folder: str) -> bool:
    """Whether a project path is `folder` or below it. The root is the empty path."""
    return not folder or path == folder or path.startswith(folder + "/")
