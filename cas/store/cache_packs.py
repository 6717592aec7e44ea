"""Compressing many small rows of the cache together. Each keeps its key, and holds its pack's number."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from cas.store import cache_keys, frames
from cas.store.objects import pack
from cas.store.state import pack_key
from cas.store.store import Store

# Reading one row decodes its whole pack, and a pack is compressed under the lock.
_PACK_SIZE = 128 << 10
_PACKED_UP_TO = 16 << 10
_LEVEL = 19


def pack_rows(
    store: Store, keys: Sequence[bytes], expand: Callable[[Any], object], pause: Callable[[], None]
) -> None:
    """Pack the rows with these keys in this order, and drop from the packs all that no row points at.

    `expand` gives a value with nothing in it compressed, so that what it shares with others can be found.
    """
    if not store.database.has_slots():  # the gc of version 1.0 would leave a removed checkpoint's row packed
        return
    places = _places(store)
    waiting = {key for key in keys if places.get(key, 0) is None}
    rewritten = set()
    for number, rows in Counter(filter(None, places.values())).items():
        held = store.cache.pack(number)
        if len(held) != rows or (waiting and sum(map(len, held.values())) < _PACK_SIZE // 2):
            rewritten.add(number)
    waiting |= {key for key, number in places.items() if number in rewritten}
    queue = deque(key for key in dict.fromkeys([*keys, *waiting]) if key in waiting)
    while queue:
        with store.writing():
            _write_pack(store, queue, expand)
        pause()
    if _unused_packs(store):
        with store.writing():
            store.cache.remove(_unused_packs(store))


def _places(store: Store) -> dict[bytes, int | None]:
    """The pack of each row that is packed, and None for each that is small enough to be."""
    sql = "SELECT key, CASE typeof(value) WHEN 'integer' THEN value END FROM cache WHERE length(value) <= ?"
    return dict(store.database.query(sql, (_PACKED_UP_TO,)))


def _write_pack(store: Store, queue: deque[bytes], expand: Callable[[Any], object]) -> None:
    """Make one pack from the front of the queue."""
    values: dict[bytes, bytes] = {}
    size = 0
    while queue and size < _PACK_SIZE:
        key = queue.popleft()
        if (value := store.cache.get(key)) is None:
            store.cache.remove([key])
        else:
            values[key] = pack(expand(value))
            size += len(values[key])
    taken = _pack_keys(store)
    number = next(number for number in count(1) if pack_key(number) not in taken)
    store.cache.set(
        pack_key(number), frames.encode(pack((list(values), list(values.values()))), level=_LEVEL)
    )
    store.database.query_each("UPDATE cache SET value = ? WHERE key = ?", ((number, key) for key in values))


def _pack_keys(store: Store) -> set[bytes]:
    sql = "SELECT key FROM cache WHERE key >= ?1 AND key < CAST(?1 || x'ff' AS BLOB)"
    return {key for (key,) in store.database.query(sql, (cache_keys.PACKS,))}


def _unused_packs(store: Store) -> set[bytes]:
    return _pack_keys(store) - set(map(pack_key, filter(None, _places(store).values())))
