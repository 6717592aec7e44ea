"""Trees: one object a folder, so that reading and comparing follow the change."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from stat import S_IFDIR
from typing import NamedTuple

from cas.store.batch import Batch
from cas.store.objects import TREE, Objects, hash_of, load, structure

FOLDER = S_IFDIR


class Entry(NamedTuple):
    mode: int
    hash: bytes
    size: int  # a file's bytes or open findings; a folder's is the sum of all below it
    source: bytes | None = None  # a weak reference: gc and export do not follow it


Folder = dict[bytes, Entry]
Change = tuple[bytes, Entry | None, Entry | None]


def join(folder: bytes, name: bytes) -> bytes:
    return folder + b"/" + name if folder else name


def encode_folder(folder: Mapping[bytes, Entry]) -> tuple[Entry, bytes]:
    """A folder's tree object, and its entry in the folder above."""
    names = sorted(folder)
    modes, hashes, sizes, sources = zip(*map(folder.__getitem__, names), strict=True) if names else ((),) * 4
    data = structure(hashes, (names, modes, sizes, sources if any(sources) else None))
    return Entry(FOLDER, hash_of(TREE, data), sum(sizes)), data


def read_folder(objects: Objects, hash: bytes | None) -> Folder:
    if hash is None:
        return {}
    hashes, (names, modes, sizes, sources) = load(objects, hash, TREE)
    columns = zip(modes, hashes, sizes, sources or [None] * len(names), strict=True)
    entries = map(tuple.__new__, repeat(Entry), columns)  # twice as quick as `Entry._make`
    return dict(zip(names, entries, strict=True))


def subtree(entry: Entry | None) -> bytes | None:
    return entry.hash if entry is not None and entry.mode == FOLDER else None


def leaf(entry: Entry | None) -> Entry | None:
    return entry if entry is not None and entry.mode != FOLDER else None


def walk(objects: Objects, root: bytes | None, prefix: bytes = b"") -> Iterator[tuple[bytes, Entry]]:
    """Every path below a tree that is not a folder."""
    waiting = [(prefix, root)]
    while waiting:
        path, hash = waiting.pop()
        for name, entry in read_folder(objects, hash).items():
            if entry.mode == FOLDER:
                waiting.append((join(path, name), entry.hash))
            else:
                yield join(path, name), entry


class Lookup:
    """Entries of one tree by path, with each folder read once."""

    def __init__(self, objects: Objects, root: bytes | None) -> None:
        self._objects = objects
        self._root = root
        self._folders: dict[bytes, Folder] = {}

    def folder(self, path: bytes) -> Folder:
        if not self._folders:
            self._folders[b""] = read_folder(self._objects, self._root)
        if path not in self._folders:
            reached = b""
            for name in path.split(b"/"):
                above, reached = self._folders[reached], join(reached, name)
                if reached not in self._folders:
                    self._folders[reached] = read_folder(self._objects, subtree(above.get(name)))
        return self._folders.get(path, {})

    def get(self, path: bytes) -> Entry | None:
        folder, _, name = path.rpartition(b"/")
        return self.folder(folder).get(name)


def changes(objects: Objects, old: bytes | None, new: bytes | None) -> list[Change]:
    """Each path whose entry differs, sorted, with both entries. Equal subtrees are never read."""
    found: list[Change] = []
    waiting = [(b"", old, new)] if old != new else []
    while waiting:
        path, old, new = waiting.pop()
        before, after = read_folder(objects, old), read_folder(objects, new)
        for name in {name for name, _ in before.items() ^ after.items()}:
            was, now = before.get(name), after.get(name)
            if subtree(was) != subtree(now):
                waiting.append((join(path, name), subtree(was), subtree(now)))
            if leaf(was) != leaf(now):
                found.append((join(path, name), leaf(was), leaf(now)))
    return sorted(found, key=lambda change: change[0])


def with_parents(folders: Iterable[bytes]) -> list[bytes]:
    """These folders, all above them and the root, each before its parent."""
    known = {b""}
    for folder in folders:
        while folder not in known:
            known.add(folder)
            folder = folder.rpartition(b"/")[0]
    return sorted(known, reverse=True)


def write_tree(batch: Batch, entries: Mapping[bytes, Entry], previous: bytes | None = None) -> Entry:
    """Store paths as trees, each encoded against the same folder of `previous`. Leaves are the caller's."""
    folders: dict[bytes, Folder] = {}
    for path, entry in entries.items():
        folder, _, name = path.rpartition(b"/")
        folders.setdefault(folder, {})[name] = entry
    encoded = {}
    for folder in with_parents(folders):
        entry, data = encode_folder(folders.setdefault(folder, {}))
        encoded[entry.hash] = data
        if folder:
            above, _, name = folder.rpartition(b"/")
            folders.setdefault(above, {})[name] = entry
    waiting = [(b"", entry.hash, previous)] if entry.hash != previous else []
    while waiting:
        folder, hash, base = waiting.pop()
        batch.put(TREE, encoded[hash], base, hash)
        before = read_folder(batch, base)
        for name, below in folders[folder].items():
            if below.mode == FOLDER and below != before.get(name) and below.hash in encoded:
                waiting.append((join(folder, name), below.hash, subtree(before.get(name))))
    return entry
