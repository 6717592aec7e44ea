"""The index of checkpoints, in order of time. It can be rebuilt from their objects.

Its pages are decoded from the newest back, and only as far as a question needs. A search passes over the
older ones by their digests.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain

from cas.errors import DamageError
from cas.history.pages import AT_FIRST, CONTENTS, PAGE, Pages, decode
from cas.history.pages import Listed as Listed
from cas.history.record import Record, read_record
from cas.store import frames
from cas.store.objects import unpack
from cas.store.store import Store

_REMOVED = "removed"
LINKS = "links"
_SEARCHES = 30  # for more commits than this, it is quicker to decode every page once


class Catalog:
    """The store's checkpoints. Iterating gives the newest first.

    Older pages are fetched when first needed. Outside the write lock they may be of a later moment.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._load()

    def _load(self) -> None:
        with self._store.reading():
            self._version = self._current_version()
            self._pages = Pages(self._store)
            self._unread = [self._pages.frame(page[1]) for page in self._pages.contents[-AT_FIRST:]]
        self._has_older = len(self._pages.contents) > AT_FIRST
        self._entries: list[Listed] = []
        self._by_hash: dict[bytes, Listed] = {}
        self._out_of_turn: dict[bytes, Listed] = {}
        self._by_commit: dict[str | None, list[Listed]] = {}
        self._previous_of: dict[str, dict[bytes, bytes | None]] = {}
        self._searches = 0

    def _current_version(self) -> dict[str, int]:
        manifest = self._store.state.manifest()
        return {key: manifest[key] for key in (CONTENTS, _REMOVED, LINKS) if key in manifest}

    def is_current(self) -> bool:
        return self._version == self._current_version()

    def _read_on(self) -> bool:
        if not self._unread and self._has_older:
            self._unread, self._has_older = self._pages.older_frames(), False
        if not self._unread:
            return False
        for entry in reversed(decode(self._unread.pop())):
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
        return bool(self._pages.contents)

    def __len__(self) -> int:
        return sum(page[2] for page in self._pages.contents)

    @property
    def safety_count(self) -> int:
        return sum(page[3] for page in self._pages.contents)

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
                page = self._pages.read(self._pages.number_at(read_record(self._store, hash).time))
                self._out_of_turn.update((entry.hash, entry) for entry in page)
        return self._out_of_turn.get(hash)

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
        unread = chain(self._unread[::-1], self._pages.older_frames_for(word) if self._has_older else ())
        pages = (page for page in map(frames.decode, unread) if word in page)
        older = (Listed._make(row) for page in pages for row in reversed(unpack(page)))
        seen = set()  # a page may have been split meanwhile
        for entry in filter(wanted, chain(self._entries[:], older)):
            if entry.hash not in seen:
                seen.add(entry.hash)
                yield entry

    def recent(self, hash: bytes) -> Listed | None:
        """`get`, among the newest few checkpoints."""
        while hash not in self._by_hash and self._unread and len(self._entries) < PAGE:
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
        self._pages.add(map(Listed.of, records))
        self._load()

    def remove(self, hashes: Collection[bytes]) -> None:
        """Take checkpoints out. Call it under the write lock, on a catalog that is current."""
        removed = self.removed | {entry.hash: entry.previous for entry in self._pages.remove(hashes)}
        self._store.state.set(_REMOVED, list(removed.items()))
        self._load()

    def revive(self, hashes: set[bytes]) -> set[bytes]:
        """Forget that any of these were removed, and say which were. `add` them in the same transaction."""
        revived = hashes & self.removed.keys()
        if revived:
            self._store.state.set(_REMOVED, [pair for pair in self.removed.items() if pair[0] not in revived])
            self._load()
        return revived
