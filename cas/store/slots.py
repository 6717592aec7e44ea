"""Exchanging the rows of packed objects for slots, which take a third of the room."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Container
from contextlib import suppress

from cas.errors import DamageError
from cas.store import inventory
from cas.store.database import BATCH_SECONDS
from cas.store.inventory import Row
from cas.store.objects import CHECKPOINT
from cas.store.packs import Layout, Solid
from cas.store.store import Store, key_of

_ADD = "INSERT OR IGNORE INTO slots VALUES (?, ?, ?)"


def replace_rows(store: Store, pause: Callable[[], None]) -> None:
    """Give each new pack a layout, and its objects slots. The first one makes the store format 2.

    A delta's base keeps its row. So does a checkpoint: a repair adopts every checkpoint that it finds, and
    only a row proves that it was not made up by damage.
    """
    packs = inventory.packs(store)
    waiting: dict[int, list[Row]] = defaultdict(list)
    for row in inventory.rows(store):
        if row.start is not None and row.kind != CHECKPOINT and row.base in packs:
            waiting[row.base].append(row)
    new = [id for id in waiting if not packs[id].layout]
    while new:
        with store.writing():
            store.database.migrate()
            leaned_on = "SELECT base FROM objects WHERE start IS NULL AND base IS NOT NULL"
            bases = {base for (base,) in store.database.query(leaned_on)}
            until = time.monotonic() + BATCH_SECONDS
            while new:
                id = new.pop()
                if proven := _laid_out(store, id, waiting[id]):
                    _replace(store, proven, waiting[id], bases)
                if time.monotonic() > until:
                    break
        pause()


def _laid_out(store: Store, id: int, rows: list[Row]) -> Solid | None:
    """The pack with the layout that these rows give it, if that leads to each row's object."""
    with suppress(DamageError, TypeError, IndexError):  # verify reports the damage, and the rows must stay
        rows.sort(key=lambda row: (row.start, row.size))
        _, frame, earlier = store.database.query("SELECT * FROM packs WHERE id = ?", (id,))[0]
        solid = Solid(store.packs.parts, id, frame, Layout.encode(rows[0].kind, (row.size for row in rows)))
        if earlier is None and [key_of(found.hash) for found in solid] == [row.key for row in rows]:
            return solid
    return None


def _replace(store: Store, solid: Solid, rows: list[Row], bases: Container[int]) -> None:
    query = store.database.query
    query("UPDATE packs SET layout = ? WHERE id = ?", (solid.encoded_layout, solid.id))
    # The rows were listed before the lock was taken, so another gc may have moved or removed some.
    unchanged = "DELETE FROM objects WHERE id = ? AND +hash = ? AND base = ? AND start = ?"
    for row, found in zip(rows, solid, strict=True):
        if row.id not in bases:
            query(unchanged, (row.id, row.key, solid.id, found.start))
            if query("SELECT changes()") == [(1,)]:
                query(_ADD, found.slot)


def remove_damaged(store: Store, prefix: bytes) -> int:
    """Remove the slots of this prefix that lead to no object, and count them. Call it under the lock."""
    damaged = [slot for slot in store.packs.slots(prefix) if not store.packs.at(slot)]
    store.database.query_each("DELETE FROM slots WHERE prefix = ? AND pack IS ? AND number IS ?", damaged)
    return len(damaged)


def rebuild(store: Store) -> None:
    """Make all slots again from the packs' layouts. The next gc takes the objects that are not needed."""
    if not store.database.has_slots():
        return
    with store.writing():
        store.database.query("DELETE FROM slots")
        for (id,) in store.database.query("SELECT id FROM packs WHERE layout IS NOT NULL"):
            with suppress(DamageError, TypeError):
                held = store.packs.load(id)
                store.database.query_each(
                    _ADD, [found.slot for found in held if not store.has_row(found.hash)]
                )
