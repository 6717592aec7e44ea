"""Collecting what no checkpoint reaches. Every transaction leaves a whole store, so a kill loses nothing."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from cas.errors import DamageError
from cas.store import inventory, packing, slots
from cas.store.inventory import Row
from cas.store.objects import BLOB
from cas.store.packs import PREFIX_SIZE
from cas.store.store import BY_HASH, KEY_SIZE, SWEEPS, Store, key_of
from cas.store.verify import require_sound_pages

_SWEEP_ROWS = 2000
_SWEEP_BYTES = 8 << 20
_REPACK_SHARE = 0.2  # packing a few deltas would cost more than they do, so wait until they are this share
_VACUUM_UP_TO = 32 << 20  # VACUUM holds the lock for as long as it takes to copy the file
_PAUSE = 0.02


def collect(
    store: Store, roots: Callable[[], Sequence[bytes]], progress: Callable[[str, int, int | None], None]
) -> int:
    """Remove every object that `roots()` do not reach, pack the rest, and return how many were removed."""
    store.database.connect()
    if not store.database.exists:
        return 0
    require_sound_pages(store)
    rows = {row.id: row for row in inventory.rows(store)}  # before the roots: later objects are not ours
    stored = [*inventory.slot_rows(store, chain(*inventory.slots(store).values())), *rows.values()]
    leaves = {row.key for row in stored if row.kind == BLOB}
    live: dict[bytes, bytes] = {}
    first = roots()
    for done, root in enumerate(first):
        progress("Finding what is in use", done, len(first))
        inventory.mark(store, [root], live, leaves)
    if any(row.key not in live for row in stored):
        # A row's word made these blobs, and a tree mistaken for one would lose its files. Reading checks it.
        with store.reading():
            for row in rows.values():
                if row.kind == BLOB and row.key in live:
                    store.read(row.key)
    by_key = {row.key: row for row in stored}
    packed = _pack(store, [by_key[key] for key in live if key in by_key], live, progress)  # oldest first
    _detach(store, rows, live, packed)
    dead = [row for row in reversed(stored) if row.key not in live]  # a delta before its base
    prefixes = {row.key[:PREFIX_SIZE] for row in dead}
    removed = 0
    for batch in _batches(dead):
        progress("Removing", removed, len(dead))
        with store.writing():
            # A checkpoint saved meanwhile may have found one of these objects and not stored it again.
            inventory.mark(store, [root for root in roots() if key_of(root) not in live], live, leaves)
            removed += _sweep(store, [row.key for row in batch if row.key not in live], prefixes)
        pause()
    packing.purge_packs(store, pause)
    slots.replace_rows(store, pause)
    return removed


def pause() -> None:
    """SQLite's lock has no queue: a waiting writer only gets in if it finds it free."""
    time.sleep(_PAUSE)


def _pack(
    store: Store,
    rows: list[Row],
    places: dict[bytes, bytes],
    progress: Callable[[str, int, int | None], None],
) -> set[bytes]:
    large = {places[row.key] for row in rows if row.size > packing.PACKED_UP_TO}
    small = [row for row in rows if places[row.key] not in large]
    loose = sum(row.stored or 0 for row in small)
    if loose <= _REPACK_SHARE * sum(pack.stored for pack in inventory.packs(store).values()):
        return set()
    plan = list(packing.plan_packs(small, places))
    for done, pack in enumerate(plan):
        progress("Packing", done, len(plan))
        packing.write_pack(store, [row.key for row in pack])
    return {row.key for row in small}


def _detach(store: Store, rows: dict[int, Row], live: dict[bytes, bytes], packed: set[bytes]) -> None:
    """Move each live delta whose base is dead down its chain, to the nearest object that stays."""

    def base_of(row: Row) -> Row | None:
        return (
            rows.get(row.base) if row.start is None and row.base is not None and row.base < row.id else None
        )

    for row in rows.values():
        base = base_of(row)
        if base and base.key not in live and row.key in live and row.key not in packed:
            while base and base.key not in live:
                base = base_of(base)
            packing.rebase(store, row.key, base and base.key)


def _batches(rows: list[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += row.stored or 0
        if len(batch) == _SWEEP_ROWS or size > _SWEEP_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _sweep(store: Store, hashes: list[bytes], dead_prefixes: set[bytes]) -> int:
    database = store.database
    damaged = sum(slots.remove_damaged(store, hash) for hash in hashes if len(hash) == PREFIX_SIZE)
    store.give_rows(hash for hash in hashes if len(hash) == KEY_SIZE)
    ids = {
        id for hash in hashes for (id,) in database.query("SELECT id FROM objects WHERE " + BY_HASH, (hash,))
    }
    if not ids and not damaged:
        return 0
    listed = ",".join(map(str, ids))
    leaning = f"SELECT id, hash FROM objects WHERE id > ? AND start IS NULL AND base IN ({listed})"
    for id, hash in database.query(leaning, (min(ids, default=0),)):
        if id not in ids:
            try:
                packing.rebase(store, hash, None)
            except DamageError:
                if hash[:PREFIX_SIZE] not in dead_prefixes:
                    raise
    database.query(f"DELETE FROM objects WHERE id IN ({listed})")
    # All of them at once: a dead tree that is still here may have lost its files in this batch.
    cached = database.query(
        f"SELECT key, substr(object, 1, {PREFIX_SIZE}) FROM cache WHERE object IS NOT NULL"
    )
    store.cache.remove(key for key, object in cached if object in dead_prefixes)
    store.state.set(SWEEPS, store.state.get(SWEEPS, 0) + 1)
    return len(ids) + damaged


def shrink(store: Store) -> None:
    """Give the file's free pages back to the disk."""
    database = store.database
    with database.stamp.changing():
        while free := database.query("PRAGMA freelist_count")[0][0]:
            database.script("PRAGMA incremental_vacuum(2000)")
            if database.query("PRAGMA freelist_count")[0][0] >= free:
                break
            pause()
        if store.disk_size() <= _VACUUM_UP_TO:
            database.script("PRAGMA temp_store = MEMORY; VACUUM")  # also closes the gaps inside pages
