"""Checking every row of a store, and finding where damage reaches."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress

from cas.errors import DamageError, StoreError
from cas.store import inventory
from cas.store.objects import BLOB, CHECKPOINT, hash_of
from cas.store.packs import Slot
from cas.store.store import KEY_SIZE, Store, key_of

_PATHS_KEPT = 50  # for each object: a damaged pack can reach every file of every checkpoint


class Inspection:
    """Reads every object. `problems` are those of the file as a whole, and `damaged` holds rows' keys."""

    def __init__(self, store: Store, progress: Callable[[str, int, int | None], None]) -> None:
        self._store = store
        self.problems: list[str] = []
        self.damaged: set[bytes] = set()
        self.damaged_slots = 0
        self.checkpoints: list[bytes] = []
        self.objects = 0
        self._blobs: set[bytes] = set()
        self._reach: dict[bytes, tuple[bytes, ...]] = {}
        try:
            [(total,)] = store.database.query("SELECT max(id) FROM objects")
            with store.reading():
                for row in inventory.rows(store):
                    progress("Checking objects", row.id, total)
                    self._check(row)
            slots = inventory.slots(store)
            for done, held in enumerate(slots.values()):
                progress("Checking packs", done, len(slots))
                with store.reading():
                    self._check_slots(held)
        except DamageError as error:
            self.problems.append(error.message)

    def _check(self, row: inventory.Row) -> None:
        self.objects += 1
        if not isinstance(row.key, bytes) or len(row.key) != KEY_SIZE:
            self.problems.append(f"Row {row.id} has lost its hash")
            return
        try:
            kind, data = self._store.get(row.key)
        except DamageError:
            # It may have gone with a gc since its row was listed.
            if self._store.database.query("SELECT 1 FROM objects WHERE id = ? AND +hash = ?", row[:2]):
                self.damaged.add(row.key)
            return
        if kind == BLOB:
            self._blobs.add(row.key)
        elif kind == CHECKPOINT:
            self.checkpoints.append(hash_of(kind, data))

    def _check_slots(self, slots: list[Slot]) -> None:
        """A damaged slot does not say which object it held. `reach` names that, if a checkpoint needs it."""
        for row in inventory.slot_rows(self._store, slots):
            self.objects += 1
            if len(row.key) < KEY_SIZE:
                self.damaged_slots += 1
            elif row.kind == BLOB:
                with suppress(DamageError):  # a damaged slot can hide a sound one from a search
                    self._store.read(row.key)
                    self._blobs.add(row.key)

    def reach(self, hash: bytes) -> tuple[bytes, ...]:
        """The paths below an object that cannot be read: the empty path if the object itself cannot."""
        waiting: list[tuple[bytes, list[tuple[bytes, bytes]] | None]] = [(hash, None)]
        while waiting:  # no recursion: a tree may be deeper than Python's stack
            above, references = waiting.pop()
            if references is not None:
                paths = (
                    name + b"/" + path if name and path else name or path
                    for below, name in references
                    for path in self._reach.get(below, ())
                )
                self._reach[above] = tuple(dict.fromkeys(paths))[:_PATHS_KEPT]
            elif above not in self._reach and key_of(above) not in self._blobs:
                try:
                    kind, data = self._store.get(above)
                except DamageError:
                    self.damaged.add(key_of(above))
                    self._reach[above] = (b"",)
                    continue
                references = list(inventory.named_references(kind, data, b"")) if kind != BLOB else []
                waiting += [(above, references), *((below, None) for below, _ in references)]
        return self._reach.get(hash, ())


def file_problems(store: Store) -> list[str]:
    """What SQLite finds wrong with its own structures."""
    try:
        if not store.database.has_its_schema():
            return ["The store's schema is damaged"]
        answers = [str(answer) for (answer,) in store.database.query("PRAGMA integrity_check(5)")]
    except DamageError as error:
        return [error.message]
    problems = [f"SQLite says: {answer.splitlines()[-1]}" for answer in answers if answer != "ok"]
    return problems or _problems_in_writing(store)


def _problems_in_writing(store: Store) -> list[str]:
    """A damaged header can forbid every write, and only trying one shows it. This one changes nothing."""
    with store.database.if_free():
        try:
            store.database.query("DELETE FROM cache WHERE false")
        except DamageError as error:
            return [error.message]
    return []


def require_sound_pages(store: Store) -> None:
    """SQLite believes a damaged page about where it has room, and would write over the rows that lie there.

    The error is no `DamageError`, since a save would answer that by trying again.
    """
    try:
        is_sound = store.database.query("PRAGMA quick_check(1)") == [("ok",)]
    except DamageError:
        is_sound = False
    if not is_sound:
        raise StoreError(
            f"The store at {store.folder} has a damaged page, and writing to it could lose checkpoints",
            "Run `cas verify --repair`",
        )


def is_whole(store: Store, roots: Iterable[bytes]) -> bool:
    """Whether all that `roots` reach can be read."""
    try:
        inventory.mark(store, roots, {}, ())
    except DamageError:
        return False
    return True
