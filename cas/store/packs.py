"""Reading objects out of packs: by the place that a row gives, or by a slot if they have no row."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from cas.errors import DamageError
from cas.store import frames
from cas.store.database import Database
from cas.store.objects import hash_of, is_named, pack, unpack

PREFIX_SIZE = 4
_MEMORY = 64 << 20
# Damage can change a column's type, and can make a layout decode to anything.
_FAULTS = (DamageError, TypeError, ValueError, IndexError)


def prefix_of(hash: bytes) -> int:
    """A hash's first bytes, as the number that SQLite stores in as many."""
    return int.from_bytes(hash[:PREFIX_SIZE], signed=True)


class Slot(NamedTuple):
    """Says that a pack's object with this number has a hash with this prefix. Several may share a prefix."""

    prefix: int
    pack: int
    number: int


class Layout(NamedTuple):
    """How a pack divides into objects, which are all of one kind."""

    kind: int
    bounds: Sequence[int]  # where each object starts, and where the last one ends

    @staticmethod
    def encode(kind: int, sizes: Iterable[int]) -> bytes:
        return frames.encode(pack((kind, list(sizes))))

    @classmethod
    def decode(cls, frame: bytes | None) -> Layout:
        """A layout that is absent or unreadable holds no objects."""
        with suppress(*_FAULTS):
            kind, sizes = unpack(frames.decode(frame or b""))
            if isinstance(kind, int) and 0 <= kind < 256:
                return cls(kind, list(accumulate(sizes, initial=0)))
        return cls(0, [0])


class Packed(NamedTuple):
    """An object as it was found in a pack, with the hash of those very bytes."""

    hash: bytes
    kind: int
    data: bytes
    slot: Slot
    start: int


class Solid:
    """A decoded pack."""

    def __init__(self, id: int, frame: bytes, layout: bytes | None = None) -> None:
        self.id = id
        self.data = frames.decode(frame)
        self.encoded_layout = layout
        self._layout = Layout.decode(layout)

    def __getitem__(self, number: int) -> Packed:
        kind, bounds = self._layout
        data = self.data[bounds[number] : bounds[number + 1]]
        hash = hash_of(kind, data)
        return Packed(hash, kind, data, Slot(prefix_of(hash), self.id, number), bounds[number])

    def __iter__(self) -> Iterator[Packed]:
        return map(self.__getitem__, range(len(self._layout.bounds) - 1))


class Packs:
    """Keeps the packs that were used last in memory.

    A gc in another process may have given a pack's id to a new one. So bytes from memory that do not have the
    expected hash are read again before they count as damaged.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: dict[int, Solid] = {}
        self._size = 0

    def forget(self) -> None:
        self._held.clear()
        self._size = 0

    def slice(self, hash: bytes, kind: int, id: int, start: int, size: int) -> bytes:
        solid = self._recall(id)
        if solid and is_named(kind, data := solid.data[start : start + size], hash):
            return data
        return self.load(id).data[start : start + size]

    def slots(self, hash: bytes) -> list[Slot]:
        """The slots that may be this object's."""
        if not self._database.has_slots():
            return []
        rows = self._database.query("SELECT * FROM slots WHERE prefix = ?", (prefix_of(hash),))
        return list(map(Slot._make, rows))

    def at(self, slot: Slot) -> Packed | None:
        """The object in a slot, or None if the slot or its pack is damaged."""
        for source in (self._recall, self.load):
            with suppress(*_FAULTS):
                if (solid := source(slot.pack)) and (found := solid[slot.number]).slot == slot:
                    return found
        return None

    def find(self, hash: bytes) -> Packed | None:
        """An object that has a slot. It raises if the object may be in a slot that is damaged."""
        candidates = list(map(self.at, self.slots(hash)))
        for found in candidates:
            if found and found.hash.startswith(hash):
                return found
        if None in candidates:
            raise DamageError(f"Object {hash.hex()[:12]} is damaged")
        return None

    def renew(self, id: int) -> None:
        """Make sure that the layout in memory is the stored one, before a place in it is written down."""
        if solid := self._held.get(id):
            stored = self._database.query("SELECT layout FROM packs WHERE id = ?", (id,))
            if stored != [(solid.encoded_layout,)]:
                self.forget()

    def load(self, id: int) -> Solid:
        """A pack as it is stored now."""
        rows = self._database.query("SELECT * FROM packs WHERE id = ?", (id,))
        if not rows:
            raise DamageError(f"Pack {id} is missing")
        self._drop(id)
        solid = Solid(*rows[0])
        while self._held and self._size + len(solid.data) > _MEMORY:
            self._drop(next(iter(self._held)))
        self._held[id] = solid
        self._size += len(solid.data)
        return solid

    def _recall(self, id: int) -> Solid | None:
        if solid := self._held.pop(id, None):
            self._held[id] = solid  # the last to be dropped
        return solid

    def _drop(self, id: int) -> None:
        if solid := self._held.pop(id, None):
            self._size -= len(solid.data)
