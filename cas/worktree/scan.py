"""Turning a surveyed working tree into a tree of objects, reading only the files that changed."""

from __future__ import annotations

import marshal
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

from cas.errors import DamageError
from cas.store import trees
from cas.store.batch import Batch
from cas.store.contents import CHUNKED_ABOVE, write_stream
from cas.store.objects import BLOB, TREE, hash_of
from cas.store.trees import FOLDER, Entry, Folder, join
from cas.worktree.selection import UNREADABLE, Selection
from cas.worktree.stamps import Stamp, if_settled, stamp_of
from cas.worktree.survey import Survey

LINK = stat.S_IFLNK
OPEN_FLAGS = sum(getattr(os, flag, 0) for flag in ("O_RDONLY", "O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def _packed(stamps: Sequence[Stamp | None]) -> bytes:
    """Three times as fast as msgpack. Version 2 writes equal values as equal bytes, in every Python."""
    return marshal.dumps(list(stamps), 2)


class _Cached(NamedTuple):
    """A folder as the last scan saw it."""

    names: bytes
    stamps: bytes  # packed, with None for a file whose stamp cannot be trusted
    below: tuple[tuple[bytes, bytes], ...]
    hash: bytes
    size: int
    stamp: Stamp | None
    oddities: tuple[bytes, ...]


class Scan:
    """The working tree as a tree in `batch`.

    `previous` is an earlier tree to encode against. With `trusting` off the stat cache is not used.
    `began` is a time from before the survey, in nanoseconds.
    """

    def __init__(
        self,
        batch: Batch,
        survey: Survey,
        selection: Selection,
        *,
        cache_key: bytes,
        began: int,
        previous: bytes | None,
        trusting: bool,
        progress: Callable[[str, int, int | None], None],
    ) -> None:
        self.survey = survey
        self.count = 0
        self.unsaved: dict[bytes, bytes] = {}  # where a dry scan found the contents that it did not keep
        self._batch = batch
        self._selection = selection
        self._began = began
        self._progress = progress
        self._total = sum(map(len, survey.names.values()))
        self._previous = previous
        self._before = trees.Lookup(batch, previous)
        self._cache_key = cache_key
        self._cached: dict[bytes, _Cached] = {}
        self._fresh: dict[bytes, _Cached] = {}
        self._trusting = trusting
        root = self._scan_folders()
        self.root, self.size = root.hash, root.size
        self._now = trees.Lookup(batch, self.root)

    def save_cache(self) -> None:
        """Keep what was learned, in the transaction that stores the tree."""
        cache = self._batch.store.cache
        cache.remove(self._cache_key + folder for folder in self._cached.keys() - self._fresh.keys())
        for folder, row in self._fresh.items():
            if row != self._cached.get(folder):
                cache.set(self._cache_key + folder, row, row.hash)

    def offer_cache(self, root: bytes) -> None:
        """Keep what a dry scan learned of the folders that the stored files tree `root` has too.

        A row says that all of its folder is in the store, so the other folders get none.
        """
        store = self._batch.store
        stored = trees.Lookup(store, root)
        with suppress(DamageError):
            rows = [
                (self._cache_key + folder, row, row.hash)
                for folder, row in self._fresh.items()
                if row != self._cached.get(folder)
                and row.hash == (trees.subtree(stored.get(folder)) if folder else root)
            ]
            if rows:
                store.cache.offer(rows)

    @property
    def learned(self) -> bool:
        return self._fresh != self._cached

    def holds(self, path: bytes) -> bool:
        return self._now.get(path) is not None

    def oddities(self) -> Iterator[bytes]:
        """The paths that `Survey.oddities_in` finds in the scanned folders."""
        return (join(folder, name) for folder, row in self._fresh.items() for name in row.oddities)

    def _scan_folders(self) -> Entry:
        survey, rows = self.survey, self._batch.store.cache.group(self._cache_key)
        self._cached = {key: _Cached._make(row) for key, row in rows.items()}
        below: dict[bytes, Folder] = {}
        for folder in trees.with_parents(filter(survey.folders.get, list(survey.folders))):
            entry, is_empty = self._scan_folder(folder, below.pop(folder, {}))
            if folder and not is_empty:
                above, _, name = folder.rpartition(b"/")
                below.setdefault(above, {})[name] = entry
        survey.note_oddities(self.oddities())
        return entry

    def _scan_folder(self, folder: bytes, subfolders: Folder) -> tuple[Entry, bool]:
        names, stamps = self.survey.names.get(folder, []), self.survey.stamps.get(folder, [])
        cached = self._cached.get(folder) if self._trusting else None
        own_stamp = self.survey.folders[folder]
        if cached and cached.stamp == own_stamp:
            oddities = cached.oddities
        else:
            oddities = self.survey.oddities_in(folder)
            own_stamp = None if folder in self.survey.skipped else if_settled(own_stamp, self._began)
        seen = (
            b"\0".join(names),
            _packed(stamps),
            tuple((name, tree.hash) for name, tree in subfolders.items()),
        )
        if cached and seen == cached[:3] and (names or subfolders):
            self.count += len(names)
            self._fresh[folder] = (
                cached if cached.stamp == own_stamp else cached._replace(stamp=own_stamp, oddities=oddities)
            )
            return Entry(FOLDER, cached.hash, cached.size), False
        files, trusted = self._read_files(folder, names, stamps, cached)
        entry, data = trees.encode_folder(files | subfolders)
        base = trees.subtree(self._before.get(folder)) if folder else self._previous
        if entry.hash != base and (files or subfolders or not folder):
            self._batch.put(TREE, data, base, entry.hash)
        self._fresh[folder] = _Cached(
            seen[0], _packed(trusted), seen[2], entry.hash, entry.size, own_stamp, oddities
        )
        return entry, not files and not subfolders

    def _read_files(
        self, folder: bytes, names: list[bytes], stamps: list[Stamp], cached: _Cached | None
    ) -> tuple[Folder, list[Stamp | None]]:
        known: dict[bytes, Stamp | None] = {}
        entries: Folder = {}
        if cached and cached.names:
            with suppress(DamageError):
                entries = trees.read_folder(self._batch, cached.hash)
                known = dict(zip(cached.names.split(b"\0"), marshal.loads(cached.stamps), strict=True))
        shared = {name for name in self._selection.shared if name.rpartition(b"/")[0] == folder}
        files: Folder = {}
        trusted: list[Stamp | None] = []
        for name, stamp in zip(names, stamps, strict=True):
            is_shared = bool(shared) and join(folder, name) in shared
            if name in files:  # git lists a conflicted path once for each side
                trusted.append(None)
                continue
            if known.get(name) == stamp and not is_shared:
                entry: Entry | None = entries[name]
                trusted.append(stamp)
            else:
                entry, after = self._read(join(folder, name), stamp)
                trusted.append(if_settled(stamp, self._began) if after == stamp and not is_shared else None)
            if entry:
                files[name] = entry
                self.count += 1
        return files, trusted

    def _read(self, path: bytes, stamp: Stamp) -> tuple[Entry | None, Stamp | None]:
        """A file's entry, and its stamp once read. A file that changes meanwhile is read again."""
        self._progress("Reading files", self.count, self._total)
        whole = self.survey.root + path
        was = trees.leaf(self._before.get(path))
        base = was and was.hash
        entry: Entry | None
        try:
            for _ in range(3):
                if stat.S_ISLNK(stamp[0]):
                    entry = self._keep(LINK, os.readlink(whole), base, None)
                else:
                    entry = self._read_regular(path, stamp, base)
                before, stamp = stamp, stamp_of(os.lstat(whole))
                if stamp == before or not (stat.S_ISREG(stamp[0]) or stat.S_ISLNK(stamp[0])):
                    break
        except FileNotFoundError:
            return None, None
        except OSError:
            self.survey.skipped[path] = UNREADABLE
            return None, None
        return entry, stamp

    def _read_regular(self, path: bytes, stamp: Stamp, base: bytes | None) -> Entry | None:
        mode = stat.S_IFREG | stamp[0] & 0o777
        descriptor = os.open(self.survey.root + path, OPEN_FLAGS)
        try:
            strip = self._selection.shared.get(path)
            if stamp[1] <= CHUNKED_ABOVE and not strip:
                data = os.read(descriptor, stamp[1] + 1)
                if len(data) == stamp[1]:
                    return self._keep(mode, data, base, path)
                os.lseek(descriptor, 0, os.SEEK_SET)
            with open(descriptor, "rb", closefd=False) as file:
                if strip:
                    rest = strip(file.read())
                    return (
                        None if rest is None else Entry(mode, *write_stream(self._batch, BytesIO(rest), base))
                    )
                entry = Entry(mode, *write_stream(self._batch, file, base))
        finally:
            os.close(descriptor)
        if self._batch.dry:
            self.unsaved[entry.hash] = self.survey.root + path
        return entry

    def _keep(self, mode: int, data: bytes, base: bytes | None, path: bytes | None) -> Entry:
        hash = hash_of(BLOB, data)
        if not self._batch.dry or path is None:
            # Even if it is as before: the batch then checks the stored copy, and heals it.
            self._batch.put(BLOB, data, None if hash == base else base, hash)
        elif hash != base:
            self.unsaved[hash] = self.survey.root + path
        return Entry(mode, hash, len(data))
