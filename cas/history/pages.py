"""The pages in which the catalog is stored, in order of time.

They are checksummed rows and not an SQL index, where a flipped bit would hide a checkpoint in silence.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from cas.history.record import SAFETY, GitRecord, Record
from cas.store import frames
from cas.store.objects import pack, unpack
from cas.store.store import Store

CONTENTS = "catalog"
_PREFIX = "catalog/"
PAGE = 64
# Every command reads the list of pages, and every save writes it, so older pages are joined into large ones.
_LARGE_PAGE = 1024
AT_FIRST = 3  # pages: enough for all but a few questions
ID_START = 3  # bytes: the shortest start of a hash by which a checkpoint is known


class Listed(NamedTuple):
    """What the index knows of a checkpoint."""

    time: int
    revision: int
    hash: bytes
    previous: bytes | None
    tree: str | None
    type: str
    name: str | None
    tags: tuple[str, ...]
    thread: str | None
    stamp: str | None
    in_git: bool
    branch: str | None
    commit: str | None
    commit_parent: str | None
    clean: bool

    @classmethod
    def of(cls, record: Record) -> Listed:
        git = record.git or GitRecord(None, None, None, 0, clean=False)
        shared = {name: getattr(record, name) for name in cls._fields if name in Record._fields}
        return cls(
            **shared,
            in_git=record.git is not None,
            branch=git.branch,
            commit=git.commit,
            commit_parent=git.parent,
            clean=git.clean,
        )


_Page = tuple[int, int, int, int]  # its oldest time, its number, its checkpoints, and its safety ones


def _page(number: int, entries: list[Listed]) -> _Page:
    return entries[0].time, number, len(entries), sum(entry.type == SAFETY for entry in entries)


def decode(frame: bytes) -> list[Listed]:
    return list(map(Listed._make, unpack(frames.decode(frame))))


def _words(entries: list[Listed]) -> set[bytes]:
    """All the words by which `Catalog.mentioning` finds these checkpoints."""
    texts = {text for entry in entries for text in (entry.commit or "", entry.name, entry.stamp, entry.tree)}
    words = {text.encode(errors="surrogatepass") for text in texts if text is not None}
    return words | {entry.hash[:ID_START] for entry in entries}


def salvage(store: Store) -> None:
    """Make the table of contents again from the pages that are left."""
    found = store.state.group(_PREFIX).items()
    pages = [_page(int(key.removeprefix(_PREFIX)), decode(frame)) for key, frame in found]
    store.state.set(CONTENTS, (0, sorted(pages)))


class Pages:
    """The pages as of one moment. To change them, make this under the write lock."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.contents: Sequence[_Page]
        self._edition, self.contents = store.state.get(CONTENTS, (0, ()))

    def frame(self, number: int) -> bytes:
        frame: bytes = self._store.state.get(f"{_PREFIX}{number}", b"")  # a lost one fails to decode
        return frame

    def read(self, number: int) -> list[Listed]:
        return decode(self.frame(number))

    def number_at(self, time: int) -> int:
        """The number of the page that holds checkpoints of that time."""
        at = max(bisect_right(self.contents, time, key=itemgetter(0)) - 1, 0)
        return self.contents[at][1] if self.contents else 0

    def _older_pages(self) -> list[int]:
        """The numbers that the pages before the first few have now, oldest first."""
        until, fetched = self.contents[-AT_FIRST][0], {page[1] for page in self.contents[-AT_FIRST:]}
        pages = self._store.state.get(CONTENTS, (0, ()))[1]
        return [page[1] for page in pages if page[0] <= until and page[1] not in fetched]

    def older_frames(self) -> list[bytes]:
        with self._store.reading():
            older, stored = self._older_pages(), self._store.state.group(_PREFIX)
        return [stored.get(f"{_PREFIX}{number}", b"") for number in older]

    def older_frames_for(self, word: bytes) -> Iterator[bytes]:
        """The older pages that may mention a word, newest first. Nothing is read until one is asked for."""
        from cas.history import digests

        with self._store.reading():
            numbers = digests.pages_for(self._store.cache, self._older_checksums(), word)
            found = list(map(self.frame, numbers))
        yield from reversed(found)

    def _older_checksums(self) -> dict[int, int]:
        manifest = self._store.state.manifest()
        return {number: manifest.get(f"{_PREFIX}{number}", 0) for number in self._older_pages()}

    def add(self, added: Iterable[Listed]) -> None:
        changed: dict[int, list[Listed]] = {}
        for entry in added:
            number = self.number_at(entry.time)
            if number not in changed:
                changed[number] = self.read(number) if self.contents else []
            changed[number].append(entry)
        last = max(map(itemgetter(1), self.contents), default=0)
        newest = {page[1] for page in self.contents[-AT_FIRST:]} or {0}
        pages: dict[int, list[Listed]] = {}
        for number, entries in changed.items():
            entries = sorted({entry.hash: entry for entry in entries}.values())
            size = PAGE if number in newest else 2 * _LARGE_PAGE
            pages[number] = entries[:size]
            for start in range(size, len(entries), size):
                last += 1
                pages[last] = entries[start : start + size]
        self._write(pages)
        self._join_old_pages()

    def _join_old_pages(self) -> None:
        joined: dict[int, list[Listed]] = {}
        run: list[int] = []
        count = 0
        for _, number, size, _ in self.contents[:-AT_FIRST]:
            run, count = ([*run, number], count + size) if size < _LARGE_PAGE else ([], 0)
            if count >= _LARGE_PAGE:
                joined |= {number: [] for number in run}
                joined[run[0]] = [entry for number in run for entry in self.read(number)]
                run, count = [], 0
        if joined:
            self._write(joined)

    def remove(self, hashes: Collection[bytes]) -> list[Listed]:
        """Take checkpoints out, and give those that were there."""
        removed, pages = [], {}
        for _, number, _, _ in self.contents:
            entries = self.read(number)
            if gone := [entry for entry in entries if entry.hash in hashes]:
                removed += gone
                pages[number] = [entry for entry in entries if entry.hash not in hashes]
        self._write(pages)
        return removed

    def _write(self, pages: dict[int, list[Listed]]) -> None:
        contents = [page for page in self.contents if page[1] not in pages]
        contents += [_page(number, entries) for number, entries in pages.items() if entries]
        values = {
            f"{_PREFIX}{at}": frames.encode(pack(entries)) if entries else None
            for at, entries in pages.items()
        }
        older = list(self.contents[:-AT_FIRST])
        self._edition, self.contents = self._edition + 1, sorted(contents)
        self._store.state.update({**values, CONTENTS: (self._edition, self.contents)})
        if older != self.contents[:-AT_FIRST] and sum(page[2] for page in contents) > _LARGE_PAGE:
            self._write_digests()

    def _write_digests(self) -> None:
        from cas.history import digests

        digests.update(self._store.cache, self._older_checksums(), lambda number: _words(self.read(number)))
