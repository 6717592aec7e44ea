"""Going over all that a store holds, in transactions too short to block a writer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from cas.errors import DamageError
from cas.store import frames
from cas.store.objects import BLOB, TREE, parse
from cas.store.packs import PREFIX_SIZE, Layout, Slot
from cas.store.store import Store, key_of
from cas.store.trees import join

NO_ID = 0
_PAGE = 5000
_PREFIXES = range(-(1 << 31), 1 << 31, 1 << 26)  # slots are listed in this many ranges


class Row(NamedTuple):
    id: int
    key: bytes
    kind: int
    size: int
    base: int | None  # the row that a delta leans on, or the pack of a slice
    start: int | None  # set for a slice
    stored: int | None  # the bytes of its own frame


class Pack(NamedTuple):
    size: int
    stored: int
    layout: bytes | None


def rows(store: Store) -> Iterator[Row]:
    columns = "id, hash, kind, size, base, start, length(data)"
    sql = f"SELECT {columns} FROM objects WHERE id > ? ORDER BY id LIMIT {_PAGE}"
    last = 0
    while page := store.database.query(sql, (last,)):
        yield from map(Row._make, page)
        if page[-1][0] <= last:  # only damage puts ids out of order
            return
        last = page[-1][0]


def packs(store: Store) -> dict[int, Pack]:
    layout = "layout" if store.database.has_slots() else "NULL"
    ids = [id for (id,) in store.database.query("SELECT id FROM packs")]
    sql = f"SELECT substr(data, 1, 16), length(data), {layout} FROM packs WHERE id = ?"
    found = ((id, row) for id in ids for row in store.database.query(sql, (id,)))
    return {id: Pack(_declared_size(head), stored or 0, layout) for id, (head, stored, layout) in found}


def _declared_size(head: bytes) -> int:
    try:
        return frames.size_of(head)
    except DamageError:  # gc must still be able to remove the pack, once nothing needs it
        return 0


def slots(store: Store) -> dict[int, list[Slot]]:
    """Every slot, by its pack."""
    found = defaultdict(list)
    sql = "SELECT * FROM slots WHERE prefix >= ? AND prefix < ? AND typeof(prefix) = 'integer'"
    for first in _PREFIXES if store.database.has_slots() else ():
        for slot in map(Slot._make, store.database.query(sql, (first, first + _PREFIXES.step))):
            found[slot.pack].append(slot)
    return found


def slot_sizes(store: Store, packs: Mapping[int, Pack]) -> Iterator[tuple[int, int, int]]:
    """The pack, kind and size of each object that has a slot. No pack is decoded."""
    for id, held in slots(store).items():
        kind, bounds = Layout.decode(packs[id].layout if id in packs else None)
        for slot in held:
            if isinstance(slot.number, int) and 0 <= slot.number < len(bounds) - 1:
                yield id, kind, bounds[slot.number + 1] - bounds[slot.number]


def slot_rows(store: Store, slots: Iterable[Slot]) -> list[Row]:
    """The rows that the objects in these slots would have, with no id. It decodes and hashes them.

    Only the start of a damaged object's key is known.
    """
    found = []
    with store.reading():
        for slot in slots:
            store.database.let_writers_in()
            if packed := store.packs.at(slot):
                key, size = key_of(packed.hash), len(packed.data)
                found.append(Row(NO_ID, key, packed.kind, size, slot.pack, packed.start, None))
            elif slot in store.packs.slots(prefix := slot.prefix.to_bytes(PREFIX_SIZE, signed=True)):
                found.append(Row(NO_ID, prefix, BLOB, 0, slot.pack, 0, None))
    return found


def mark(store: Store, roots: Iterable[bytes], places: dict[bytes, bytes], leaves: Container[bytes]) -> None:
    """Add all that `roots` reach to `places`: by row key, a label that the versions of one thing share.

    `leaves` are known to refer to nothing, and are not read. Any other object that is damaged raises.
    """
    for root in roots:
        waiting = [(root, b"")]
        with store.reading():
            while waiting:
                hash, place = waiting.pop()
                key = key_of(hash)
                if key in places:
                    continue
                kind, data = (BLOB, b"") if key in leaves else store.get(hash)
                # A folder of findings repeats the hashes of that folder's files, so both get one label.
                places[key] = bytes([kind]) + place.replace(b"\0", b"")
                if kind != BLOB:
                    waiting += named_references(kind, data, place)


def named_references(kind: int, data: bytes, path: bytes) -> list[tuple[bytes, bytes]]:
    """A structure's references, each with its path: a tree's own, extended by the entry's name."""
    references, body = parse(data)
    if kind == TREE:
        return [(hash, join(path, name)) for hash, name in zip(references, body[0], strict=True)]
    return [(hash, path) for hash in references]
