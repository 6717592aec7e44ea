"""Taking a change out of one file, and keeping the edits made to it since."""

from __future__ import annotations

import os
import stat
from io import BytesIO
from tempfile import TemporaryDirectory
from typing import NamedTuple

from cas.diff.sources import Sources
from cas.errors import InputError, StoreError
from cas.store.batch import Batch
from cas.store.contents import write_stream
from cas.store.trees import Entry
from cas.worktree.git import Git, GitMissingError

_MOST_CONFLICTS = 127  # `git merge-file` exits with its number of conflicts, up to this


class Merged(NamedTuple):
    entry: Entry | None  # what the file becomes; None if it goes
    conflict: str | None = None  # why the change cannot be taken back, or not all of it


def _same_contents(one: Entry, other: Entry) -> bool:
    return one.hash == other.hash and stat.S_IFMT(one.mode) == stat.S_IFMT(other.mode)


def _same(one: Entry, other: Entry) -> bool:
    """Only the execute bit counts among the permissions, because a checkout by git resets the others."""
    return _same_contents(one, other) and not (one.mode ^ other.mode) & stat.S_IXUSR


class FileMerger:
    """Merges into `batch`. `labels` name the sides in conflict markers: now, after the change, before it."""

    def __init__(self, batch: Batch, sources: Sources, labels: tuple[str, str, str]) -> None:
        self._batch = batch
        self._sources = sources
        self._labels = labels

    def take_back(self, path: str, before: Entry | None, after: Entry | None, now: Entry | None) -> Merged:
        """The file `now` without the change from `before` to `after`."""
        if now is None:
            return Merged(before) if after is None else Merged(None, before and "it was removed since")
        if after is None:
            return Merged(now, None if before and _same(before, now) else "another file has its name now")
        if before is None:
            return (
                Merged(None)
                if _same(after, now)
                else Merged(now, "the change added it, and it was edited since")
            )
        if _same_contents(now, after):
            merged = Merged(before)
        elif _same_contents(now, before) or _same_contents(before, after):
            merged = Merged(now)
        else:
            merged = self._merge_lines(path, before, after, now)
        if merged.entry and all(stat.S_ISREG(entry.mode) for entry in (before, after, now)):
            changed_bits = before.mode ^ after.mode
            mode = now.mode & ~changed_bits | before.mode & changed_bits
            return merged._replace(entry=merged.entry._replace(mode=mode))
        return merged

    def _merge_lines(self, path: str, before: Entry, after: Entry, now: Entry) -> Merged:
        sides = (now, after, before)
        if not all(stat.S_ISREG(entry.mode) for entry in sides):
            return Merged(now, "it is or was a link, and was changed since")
        texts = []
        for entry in sides:
            text = self._sources.read(entry.hash)
            if text is None or b"\0" in text:
                return Merged(
                    now, f"it is {'binary' if text else 'too large to merge'}, and was edited since"
                )
            texts.append(text)
        try:
            text, has_markers = merge_texts(
                texts, *(word for label in self._labels for word in ("-L", label))
            )
        except GitMissingError as error:
            raise InputError(
                f"{path} was edited since, and merging those edits needs git. No file was changed", error.hint
            ) from None
        hash, size = write_stream(self._batch, BytesIO(text), now.hash)
        return Merged(
            Entry(now.mode, hash, size), "a later edit touches the same lines" if has_markers else None
        )


def merge_texts(texts: list[bytes], *options: str) -> tuple[bytes, bool]:
    """The first text with the change from the second to the third, and whether it has conflict markers.

    `options` are those of `git merge-file`, which needs no repository.
    """
    with TemporaryDirectory(prefix="cas-") as scratch:
        names = ("now", "after", "before")
        for name, text in zip(names, texts, strict=True):
            with open(os.path.join(scratch, name), "wb") as file:
                file.write(text)
        process = Git(scratch).start("merge-file", "--stdout", *options, *names)
        merged, errors = process.communicate()
    if not 0 <= process.returncode <= _MOST_CONFLICTS:
        raise StoreError(f"git merge-file failed: {errors.decode(errors='replace').strip()}")
    return merged, process.returncode > 0
