"""Which pages of the catalog may mention a word, so that a search can pass over the others unread.

A page's digest is a short hash of each of its words. The digests are dealt out among some rows of the cache
by those hashes, so a search reads one row however many pages there are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from zlib import crc32

from cas.store import cache_keys
from cas.store.state import Cache

_ROWS = 32

# By the number of a page, its checksum and its marks. The first release changes a page and leaves the cache
# as it is, so marks count only while the checksum is the page's.
_Row = dict[int, tuple[int, bytes]]
_UNKNOWN = (-1, b"")


def _mark(word: bytes) -> tuple[int, bytes]:
    """A word's row, and what stands for it there."""
    hash = crc32(word)
    return hash % _ROWS, hash.to_bytes(4)[:3]


def _key(row: int) -> bytes:
    return cache_keys.DIGESTS + bytes([row])


def _read(cache: Cache, row: int) -> _Row:
    return dict(cache.get(_key(row)) or ())


def pages_for(cache: Cache, checksums: Mapping[int, int], word: bytes) -> list[int]:
    """Those that may mention a word, of some pages given by number with their checksums."""
    row, mark = _mark(word)
    digests = _read(cache, row)
    return [
        number
        for number, checksum in checksums.items()
        if (digest := digests.get(number, _UNKNOWN))[0] != checksum or mark in digest[1]
    ]


def update(cache: Cache, checksums: Mapping[int, int], words_of: Callable[[int], Iterable[bytes]]) -> None:
    """Keep the digests of just these pages. `words_of` is asked only about the new and changed ones."""
    rows = [_read(cache, row) for row in range(_ROWS)]
    for number, checksum in checksums.items():
        if any(row.get(number, _UNKNOWN)[0] != checksum for row in rows):
            marks: list[set[bytes]] = [set() for _ in rows]
            for at, mark in map(_mark, words_of(number)):
                marks[at].add(mark)
            for row, its_marks in zip(rows, marks, strict=True):
                row[number] = checksum, b"".join(sorted(its_marks))
    for at, row in enumerate(rows):
        cache.set(_key(at), [(number, row[number]) for number in checksums])
