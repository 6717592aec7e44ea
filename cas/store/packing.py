"""Re-encoding stored objects: into solid packs, or against another base. Their hashes never change."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby

from cas.errors import DamageError
from cas.store import frames, inventory
from cas.store.inventory import Row
from cas.store.objects import BLOB, CHECKPOINT, FINDINGS
from cas.store.store import BY_HASH, Store

# Reading one object decodes all before it in its pack, so packs are small. Yet each has to spell out the same
# vocabulary again, and the first of the versions that it holds. Trees and checkpoints are mostly hashes.
_PACK_SIZE = 1 << 20
_PACK_SIZES = {BLOB: 2 << 20, FINDINGS: 4 << 20, CHECKPOINT: 64 << 10}
# A larger object fills a pack with a few versions, each pack starting from nothing. It does better as deltas.
PACKED_UP_TO = 128 << 10
_LEVEL = 17  # on many versions of one text, levels 13 to 15 are several times slower than this


def plan_packs(rows: Iterable[Row], places: Mapping[bytes, bytes]) -> Iterator[list[Row]]:
    """Split rows into packs, with the versions of one thing side by side and, if they fit, in one pack.

    Checkpoints come first and blobs last, so a file that is cut short first loses what git may still have.
    """
    pack: list[Row] = []
    filled = 0
    ordered = sorted(rows, key=lambda row: (-places[row.key][0], places[row.key]))
    for _, group in groupby(ordered, lambda row: places[row.key]):
        versions = list(group)
        room = _PACK_SIZES.get(versions[0].kind, _PACK_SIZE)
        overflows = filled + sum(row.size for row in versions) > room
        if pack and (pack[0].kind != versions[0].kind or (overflows and filled > room // 2)):
            yield pack
            pack, filled = [], 0
        for row in versions:
            if filled + row.size > room:
                yield pack
                pack, filled = [], 0
            pack.append(row)
            filled += row.size
    if pack:
        yield pack


def write_pack(store: Store, hashes: list[bytes]) -> None:
    """Make these objects slices of one new pack."""
    contents = {}
    with store.reading():
        for hash in hashes:
            if (data := _unless_collected(store, hash)) is not None:
                contents[hash] = data
    frame = frames.encode(b"".join(contents.values()), level=_LEVEL)
    with store.writing():
        store.give_rows(contents)
        store.database.query("INSERT INTO packs (data) VALUES (?)", (frame,))
        [(pack,)] = store.database.query("SELECT last_insert_rowid()")
        start, slices = 0, []
        for hash, data in contents.items():
            slices.append((hash, pack, start, len(data)))
            start += len(data)
        sql = "UPDATE objects SET base = ?2, start = ?3, size = ?4, data = NULL WHERE "
        store.database.query_each(sql + BY_HASH, slices)


def _unless_collected(store: Store, hash: bytes) -> bytes | None:
    try:
        return store.read(hash).data
    except DamageError:
        if store.has(hash):
            raise
        return None  # by another gc


def rebase(store: Store, hash: bytes, base: bytes | None) -> None:
    """Encode an object against an older `base`, or whole."""
    data, below = _unless_collected(store, hash), base and _unless_collected(store, base)
    if data is None:
        return
    frame = frames.encode(data, below)
    with store.writing():
        found = store.database.query("SELECT id FROM objects WHERE " + BY_HASH, (base,)) if below else []
        sql = "UPDATE objects SET base = ?2, start = NULL, data = ?3 WHERE (?2 IS NULL OR ?2 < id) AND "
        if found or not below:
            store.database.query(sql + BY_HASH, (hash, found[0][0] if found else None, frame))


def purge_packs(store: Store, pause: Callable[[], None]) -> None:
    """Write again every pack that holds bytes which no object owns, and drop the old ones."""
    packs = inventory.packs(store)
    rows = defaultdict(list)
    owned: Counter[int | None] = Counter()
    for row in inventory.rows(store):
        if row.start is not None:
            rows[row.base].append(row)
            owned[row.base] += row.size
    for id, _, size in inventory.slot_sizes(store, packs):
        owned[id] += size
    slots = inventory.slots(store)
    for id, pack in packs.items():
        if (rows[id] or id in slots) and owned[id] < pack.size:
            with suppress(DamageError):  # verify reports it, and what is left of it must stay
                kept = rows[id] + inventory.slot_rows(store, slots.get(id, ()))
                write_pack(store, [row.key for row in sorted(kept, key=lambda row: row.start or 0)])
            pause()
    while _unused_packs(store):
        with store.writing():
            unused = _unused_packs(store)
            if store.database.has_slots():  # a trigger guards every pack that has a layout
                store.database.query_each("UPDATE packs SET layout = NULL WHERE id = ?", unused)
            store.database.query_each("DELETE FROM packs WHERE id = ?", unused)
        pause()


def _unused_packs(store: Store) -> list[tuple[int]]:
    """Some of the packs that no row and no slot points at."""
    used = "SELECT base FROM objects WHERE start IS NOT NULL AND base IS NOT NULL"
    if store.database.has_slots():
        used += " UNION SELECT pack FROM slots"
    return store.database.query(f"SELECT id FROM packs WHERE id NOT IN ({used}) LIMIT 32")
