"""Reading objects out of packs: by the place that a row gives, or by a slot if they have no row."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from cas.errors import DamageError
from cas.store import frames
from cas.store.database import Database
from cas.store.objects import MAX_OBJECT_SIZE, hash_of, is_named, pack, unpack

PREFIX_SIZE = 4
_PART = 64 << 10
_MOST_PARTS = 768
_FRAMES_MEMORY = 16 << 20
_LAYOUT_MEMORY = 16 << 10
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


class Parts:
    """The parts of packs that were used last. Keeping a whole pack takes longer than decoding it."""

    def __init__(self) -> None:
        self._held: OrderedDict[tuple[Solid, int], bytes] = OrderedDict()

    def get(self, solid: Solid, start: int) -> bytes:
        key = solid, start
        if key not in self._held:
            self._held[key] = frames.decode_part(solid.frame, start, _PART)
            if len(self._held) > _MOST_PARTS:
                self._held.popitem(last=False)
        self._held.move_to_end(key)
        return self._held[key]

    def forget(self) -> None:
        self._held.clear()


class Solid:
    """A pack as it was fetched, which is decoded in parts as they are needed."""

    def __init__(self, parts: Parts, id: int, frame: bytes, layout: bytes | None) -> None:
        self.id = id
        self.frame = frame
        self.encoded_layout = layout
        self._parts = parts
        self._layout = Layout.decode(layout)

    def read(self, start: int, end: int) -> bytes:
        if not 0 <= start <= end <= MAX_OBJECT_SIZE:
            raise DamageError(f"Pack {self.id} has no such place")
        return b"".join(
            self._parts.get(self, at)[max(start - at, 0) : end - at]
            for at in range(start - start % _PART, end, _PART)
        )

    def __getitem__(self, number: int) -> Packed:
        kind, bounds = self._layout
        data = self.read(bounds[number], bounds[number + 1])
        hash = hash_of(kind, data)
        return Packed(hash, kind, data, Slot(prefix_of(hash), self.id, number), bounds[number])

    def __iter__(self) -> Iterator[Packed]:
        """Its objects, as far as it decodes."""
        with suppress(*_FAULTS):
            yield from map(self.__getitem__, range(len(self._layout.bounds) - 1))


class Packs:
    """Keeps the packs that it has fetched in memory, up to a limit.

    A gc in another process may have given a pack's id to a new one. So bytes from memory that do not have the
    expected hash are read again before they count as damaged. What was decoded of a pack stays in use for as
    long as the pack is fetched with the same bytes.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: dict[int, Solid] = {}
        self._fetched: dict[int, Solid] = {}  # also those of earlier operations
        self._size = 0
        self.parts = Parts()

    def refresh(self) -> None:
        """Have each pack fetched again before its next use."""
        self._held.clear()

    def forget(self) -> None:
        self._held.clear()
        self._fetched.clear()
        self._size = 0
        self.parts.forget()

    def slice(self, hash: bytes, kind: int, id: int, start: int, size: int) -> bytes:
        with suppress(DamageError):
            if (solid := self._held.get(id)) and is_named(
                kind, data := solid.read(start, start + size), hash
            ):
                return data
        return self.load(id).read(start, start + size)

    def slots(self, hash: bytes) -> list[Slot]:
        """The slots that may be this object's."""
        if not self._database.has_slots():
            return []
        rows = self._database.query("SELECT * FROM slots WHERE prefix = ?", (prefix_of(hash),))
        return list(map(Slot._make, rows))

    def at(self, slot: Slot) -> Packed | None:
        """The object in a slot, or None if the slot or its pack is damaged."""
        for source in (self._held.get, self.load):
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
        _, frame, *rest = rows[0]
        layout = rest[0] if rest else None  # format 1 has no such column
        solid = self._fetched.get(id)
        if not solid or (solid.frame, solid.encoded_layout) != (frame, layout):
            if self._size > _FRAMES_MEMORY:
                self.forget()
            solid = self._fetched[id] = Solid(self.parts, id, frame, layout)
            self._size += len(solid.frame) + _LAYOUT_MEMORY
        self._held[id] = solid
        return solid
