"""The index of checkpoints, in order of time. It can be rebuilt from their objects.

It is kept in checksummed pages and not in an SQL index, where a flipped bit would hide a row in silence.
Pages are decoded from the newest back, and only as far as a question needs. A search passes over the older
ones by their digests.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from cas.errors import DamageError
from cas.history import digests
from cas.history.record import SAFETY, GitRecord, Record, read_record
from cas.store import frames
from cas.store.objects import pack, unpack
from cas.store.store import Store

_CONTENTS = "catalog"
_PREFIX = "catalog/"
_REMOVED = "removed"
LINKS = "links"
_PAGE = 64
# Every command reads the list of pages, and every save writes it, so older pages are joined into large ones.
_LARGE_PAGE = 1024
_AT_FIRST = 3  # pages: enough for all but a few questions
_SEARCHES = 30  # for more commits than this, it is quicker to decode every page once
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


def _decode(frame: bytes) -> list[Listed]:
    return list(map(Listed._make, unpack(frames.decode(frame))))


def _words(entries: list[Listed]) -> set[bytes]:
    """All the words by which `Catalog.mentioning` finds these checkpoints."""
    texts = {text for entry in entries for text in (entry.commit or "", entry.name, entry.stamp, entry.tree)}
    words = {text.encode(errors="surrogatepass") for text in texts if text is not None}
    return words | {entry.hash[:ID_START] for entry in entries}


def salvage(store: Store) -> None:
    """Make the table of contents again from the pages that are left."""
    found = store.state.group(_PREFIX).items()
    pages = [_page(int(key.removeprefix(_PREFIX)), _decode(frame)) for key, frame in found]
    store.state.set(_CONTENTS, (0, sorted(pages)))


class Catalog:
    """The store's checkpoints. Iterating gives the newest first.

    Older pages are fetched when first needed. Outside the write lock they may be of a later moment.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._load()

    def _load(self) -> None:
        self._pages: Sequence[_Page]
        with self._store.reading():
            self._version = self._current_version()
            self._edition, self._pages = self._store.state.get(_CONTENTS, (0, ()))
            self._unread: list[bytes] = [self._frame(page[1]) for page in self._pages[-_AT_FIRST:]]
        self._has_older = len(self._pages) > _AT_FIRST
        self._entries: list[Listed] = []
        self._by_hash: dict[bytes, Listed] = {}
        self._out_of_turn: dict[bytes, Listed] = {}
        self._by_commit: dict[str | None, list[Listed]] = {}
        self._previous_of: dict[str, dict[bytes, bytes | None]] = {}
        self._searches = 0

    def _frame(self, number: int) -> bytes:
        frame: bytes = self._store.state.get(f"{_PREFIX}{number}", b"")  # a lost one fails to decode
        return frame

    def _current_version(self) -> dict[str, int]:
        manifest = self._store.state.manifest()
        return {key: manifest[key] for key in (_CONTENTS, _REMOVED, LINKS) if key in manifest}

    def is_current(self) -> bool:
        return self._version == self._current_version()

    def _older_pages(self) -> list[int]:
        """The numbers that the pages before the first few have now, oldest first."""
        until, fetched = self._pages[-_AT_FIRST][0], {page[1] for page in self._pages[-_AT_FIRST:]}
        pages = self._store.state.get(_CONTENTS, (0, ()))[1]
        return [page[1] for page in pages if page[0] <= until and page[1] not in fetched]

    def _fetch_older(self) -> None:
        if not self._has_older:
            return
        with self._store.reading():
            older, stored = self._older_pages(), self._store.state.group(_PREFIX)
        self._unread[:0] = [stored.get(f"{_PREFIX}{number}", b"") for number in older]
        self._has_older = False

    def _older_frames_for(self, word: bytes) -> Iterator[bytes]:
        """The older pages that may mention a word, newest first. Nothing is read until one is asked for."""
        with self._store.reading():
            numbers = digests.pages_for(self._store.cache, self._older_checksums(), word)
            found = list(map(self._frame, numbers))
        yield from reversed(found)

    def _older_checksums(self) -> dict[int, int]:
        manifest = self._store.state.manifest()
        return {number: manifest.get(f"{_PREFIX}{number}", 0) for number in self._older_pages()}

    def _read_on(self) -> bool:
        if not self._unread:
            self._fetch_older()
        if not self._unread:
            return False
        for entry in reversed(_decode(self._unread.pop())):
            if entry.hash not in self._by_hash:  # a page may have been split meanwhile
                self._entries.append(entry)
                self._by_hash[entry.hash] = entry
                self._by_commit.setdefault(entry.commit, []).append(entry)
        return True

    def _growing(self, entries: list[Listed]) -> Iterator[Listed]:
        at = 0
        while at < len(entries) or self._read_on():
            if at < len(entries):
                yield entries[at]
                at += 1

    def __iter__(self) -> Iterator[Listed]:
        return self._growing(self._entries)

    def __bool__(self) -> bool:
        return bool(self._pages)

    def __len__(self) -> int:
        return sum(page[2] for page in self._pages)

    @property
    def safety_count(self) -> int:
        return sum(page[3] for page in self._pages)

    def get(self, hash: bytes) -> Listed | None:
        while hash not in self._by_hash:
            if not self._unread and self._has_older and (found := self._by_its_time(hash)):
                return found
            if not self._read_on():
                break
        return self._by_hash.get(hash)

    def _by_its_time(self, hash: bytes) -> Listed | None:
        """Look for an old checkpoint in the one page where its record says it belongs."""
        if hash not in self._out_of_turn:
            with suppress(DamageError):
                frame = self._frame(self._page_at(read_record(self._store, hash).time))
                self._out_of_turn.update((entry.hash, entry) for entry in _decode(frame))
        return self._out_of_turn.get(hash)

    def _page_at(self, time: int) -> int:
        """The number of the page that holds checkpoints of that time."""
        at = max(bisect_right(self._pages, time, key=itemgetter(0)) - 1, 0)
        return self._pages[at][1] if self._pages else 0

    def at(self, commit: str | None) -> Iterator[Listed]:
        """The checkpoints made at a commit, or at none, newest first."""
        self._searches += 1
        if self._has_older and self._searches <= _SEARCHES:
            return self._search((commit or "").encode(), lambda entry: entry.commit == commit)
        return self._growing(self._by_commit.setdefault(commit, []))

    def mentioning(self, word: bytes, wanted: Callable[[Listed], bool]) -> list[Listed]:
        """A search of the whole index that decodes only the pages in which `word` occurs.

        That is a whole name, stamp, commit or id of a working tree, or the `ID_START` of a hash.
        """
        return list(self._search(word, wanted))

    def _search(self, word: bytes, wanted: Callable[[Listed], bool]) -> Iterator[Listed]:
        unread = chain(self._unread[::-1], self._older_frames_for(word) if self._has_older else ())
        pages = (page for page in map(frames.decode, unread) if word in page)
        older = (Listed._make(row) for page in pages for row in reversed(unpack(page)))
        seen = set()  # a page may have been split meanwhile
        for entry in filter(wanted, chain(self._entries[:], older)):
            if entry.hash not in seen:
                seen.add(entry.hash)
                yield entry

    def recent(self, hash: bytes) -> Listed | None:
        """`get`, among the newest few checkpoints."""
        while hash not in self._by_hash and self._unread and len(self._entries) < _PAGE:
            self._read_on()
        return self._by_hash.get(hash)

    @property
    def removed(self) -> dict[bytes, bytes | None]:
        """Every removed checkpoint with its `previous`. A pull or a repair must not bring one back."""
        return self._absent(_REMOVED)

    @property
    def links(self) -> dict[bytes, bytes | None]:
        """Every checkpoint that an import or a pull left out, with its `previous`."""
        return self._absent(LINKS)

    def _absent(self, key: str) -> dict[bytes, bytes | None]:
        if key not in self._previous_of:
            self._previous_of[key] = dict(self._store.state.get(key, ())) if key in self._version else {}
        return self._previous_of[key]

    def add(self, records: Iterable[Record]) -> None:
        """Index checkpoints. Call it under the write lock, on a catalog that is current."""
        changed: dict[int, list[Listed]] = {}
        for entry in map(Listed.of, records):
            number = self._page_at(entry.time)
            if number not in changed:
                changed[number] = _decode(self._frame(number)) if self._pages else []
            changed[number].append(entry)
        last = max(map(itemgetter(1), self._pages), default=0)
        newest = {page[1] for page in self._pages[-_AT_FIRST:]} or {0}
        pages: dict[int, list[Listed]] = {}
        for number, entries in changed.items():
            entries = sorted({entry.hash: entry for entry in entries}.values())
            size = _PAGE if number in newest else 2 * _LARGE_PAGE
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
        for _, number, size, _ in self._pages[:-_AT_FIRST]:
            run, count = ([*run, number], count + size) if size < _LARGE_PAGE else ([], 0)
            if count >= _LARGE_PAGE:
                joined |= {number: [] for number in run}
                joined[run[0]] = [entry for number in run for entry in _decode(self._frame(number))]
                run, count = [], 0
        if joined:
            self._write(joined)

    def remove(self, hashes: Collection[bytes]) -> None:
        """Take checkpoints out. Call it under the write lock, on a catalog that is current."""
        removed, pages = dict(self.removed), {}
        for _, number, _, _ in self._pages:
            entries = _decode(self._frame(number))
            gone = {entry.hash: entry.previous for entry in entries if entry.hash in hashes}
            if gone:
                removed |= gone
                pages[number] = [entry for entry in entries if entry.hash not in gone]
        self._store.state.set(_REMOVED, list(removed.items()))
        self._write(pages)

    def revive(self, hashes: set[bytes]) -> set[bytes]:
        """Forget that any of these were removed, and say which were. `add` them in the same transaction."""
        revived = hashes & self.removed.keys()
        if revived:
            self._store.state.set(_REMOVED, [pair for pair in self.removed.items() if pair[0] not in revived])
            self._load()
        return revived

    def _write(self, pages: dict[int, list[Listed]]) -> None:
        contents = [page for page in self._pages if page[1] not in pages]
        contents += [_page(number, entries) for number, entries in pages.items() if entries]
        values = {
            f"{_PREFIX}{at}": frames.encode(pack(entries)) if entries else None
            for at, entries in pages.items()
        }
        self._store.state.update({**values, _CONTENTS: (self._edition + 1, sorted(contents))})
        older = list(self._pages[:-_AT_FIRST])
        self._load()
        if older != list(self._pages[:-_AT_FIRST]) and len(self) > _LARGE_PAGE:
            self._write_digests()

    def _write_digests(self) -> None:
        checksums = self._older_checksums()
        digests.update(self._store.cache, checksums, lambda number: _words(_decode(self._frame(number))))
