"""A commit's files, as git holds them: no filter runs and no line end changes."""

from __future__ import annotations

import os
import stat
import subprocess
from collections.abc import Mapping
from contextlib import closing
from typing import IO, BinaryIO, NamedTuple, cast

from cas.errors import InputError, StoreError
from cas.store.batch import Batch
from cas.store.contents import write_stream
from cas.store.trees import Entry
from cas.text import path_bytes, path_text
from cas.worktree.git import Git, stop

SUBMODULE = 0o160000


class GitEntry(NamedTuple):
    mode: int
    id: bytes


def commit_entries(git: Git, commit: str) -> dict[bytes, GitEntry]:
    """Every file, link and submodule of a commit, by path."""
    entries = {}
    for line in git.run("ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
        head, _, path = line.partition(b"\t")
        mode, _, id = head.split()
        entries[path] = GitEntry(int(mode, 8), id)
    return entries


def changes_between(git: Git, old: str, new: str) -> dict[str, str]:
    """Each path that differs between two commits, with git's letter for how: A, D, M or T."""
    words = git.run("diff-tree", "-r", "-z", "--no-renames", "--name-status", old, new).split(b"\0")
    return {path_text(path): how.decode() for how, path in zip(words[::2], words[1::2], strict=False)}


def staged_entries(git: Git) -> dict[bytes, GitEntry]:
    """Every file, link and submodule of the next commit, by path."""
    # While `git commit -a` or `git commit PATH` runs its hooks, the next commit is in another index.
    index = {name: os.environ[name] for name in {"GIT_INDEX_FILE"} & os.environ.keys()}
    entries = {}
    for line in git.run("ls-files", "-z", "--stage", environment=index).split(b"\0")[:-1]:
        head, _, path = line.partition(b"\t")
        mode, id, stage = head.split()
        if stage != b"0":
            raise InputError(f"{path_text(path)} has a conflict", "Resolve it, and stage the result")
        entries[path] = GitEntry(int(mode, 8), id)
    return entries


class _Blob:
    """The next `size` bytes of git's output."""

    def __init__(self, stream: IO[bytes], size: int) -> None:
        self._stream = stream
        self.size = self.left = size

    def read(self, most: int) -> bytes:
        data = self._stream.read(min(most, self.left))
        self.left -= len(data)
        return data


class Blobs:
    """Reads blobs through one git process, which starts when it is first needed."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._process: subprocess.Popen[bytes] | None = None
        self._last: _Blob | None = None

    def close(self) -> None:
        if self._process is not None:
            stop(self._process)
        self._process = self._last = None

    def open(self, name: bytes) -> _Blob | None:
        """A blob, to be read before the next is opened. None if git has no such blob."""
        if self._last and self._last.left:
            self.close()  # cheaper than reading the rest of a large one
        if self._process is None:
            self._process = self._git.start("cat-file", "--batch", feed=True, errors=subprocess.DEVNULL)
        questions, answers = self._process.stdin, self._process.stdout
        assert questions
        assert answers
        try:
            questions.write(name + b"\n")
            questions.flush()
        except OSError:
            return None
        if self._last:
            answers.read(1)  # the line feed after it
        header = answers.readline().split()
        self._last = _Blob(answers, int(header[-1])) if header and header[-1].isdigit() else None
        return self._last if self._last and header[1] == b"blob" else None

    def file(self, commit: str, path: str, limit: int) -> bytes | None:
        """None if the commit has no such file, or it has more than `limit` bytes."""
        if not path or path.startswith(("/", "./", "../")) or any(mark in path for mark in "\r\n\0"):
            return None
        blob = self.open(path_bytes(f"{commit}:{path}"))
        data = blob.read(limit) if blob and blob.size <= limit else None
        return None if blob and blob.left else data


def take_in(git: Git, batch: Batch, wanted: Mapping[bytes, GitEntry]) -> dict[bytes, Entry]:
    """Stream git's blobs into a batch."""
    entries = {}
    with closing(Blobs(git)) as blobs:
        for path, (mode, id) in wanted.items():
            blob = blobs.open(id)
            if blob:
                hash, size = write_stream(batch, cast(BinaryIO, blob))
            if not blob or blob.left:
                raise StoreError(f"git cannot read its object {id.decode()}", "Run `git fsck`")
            entries[path] = Entry(stat.S_IFLNK if stat.S_ISLNK(mode) else mode, hash, size)
    return entries
