"""Reading objects out of the store."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from cas.errors import DamageError
from cas.store import frames
from cas.store.database import LOCK_WAIT, Database
from cas.store.objects import is_named
from cas.store.packs import Packs
from cas.store.state import Cache, State

SWEEPS = "sweeps"  # in the state: a count that gc raises whenever it removes objects
SUSPECT = "suspect"  # in the state: verify found damage, so a save must check all that it leans on
# A row is found by the first half of its hash: with whole ones, packed history is a tenth larger. References
# hold the whole hash, and what is read is checked against all that the reader has.
KEY_SIZE = 16
BY_HASH = f"substr(hash, 1, 4) = substr(?1, 1, 4) AND substr(hash, 1, {KEY_SIZE}) = substr(?1, 1, {KEY_SIZE})"
_COLUMNS = "hash, kind, size, base, start, data"
# An object's row, and the key of its base if it is a delta. A base is older, which also rules out cycles.
_ROW = f"""
    SELECT {_COLUMNS}, (SELECT hash FROM objects WHERE id = top.base AND id < top.id AND top.data IS NOT NULL)
    FROM objects AS top WHERE {BY_HASH}"""
# A row and all the bases under it, newest first.
_CHAIN = f"""
    WITH RECURSIVE chain AS (
        SELECT * FROM objects WHERE id = ? UNION ALL
        SELECT objects.* FROM chain JOIN objects ON objects.id = chain.base
        WHERE chain.base < chain.id AND chain.data IS NOT NULL
    ) SELECT {_COLUMNS} FROM chain"""
_DELTA = f"SELECT id, kind, size FROM objects WHERE {BY_HASH} AND base IS NOT NULL AND data IS NOT NULL"
AHEAD = 500  # the most objects for one `read_ahead`: an old SQLite takes only 999 parameters
_MEMORY = 24 << 20
_OVERHEAD = 300  # bytes that Python needs to remember one object


def key_of(hash: bytes) -> bytes:
    return hash[:KEY_SIZE]


class Stored(NamedTuple):
    kind: int
    data: bytes
    depth: int  # how many deltas lie between this object and a whole frame
    origin: bytes  # the key of the object in that frame

    @classmethod
    def above(cls, base: Stored | None, hash: bytes, kind: int, data: bytes) -> Stored:
        return cls(kind, data, base.depth + 1, base.origin) if base else cls(kind, data, 0, hash)


class Store:
    """Objects by hash, with the durable `state` and disposable `cache` beside them."""

    def __init__(self, folder: str, wait: float = LOCK_WAIT) -> None:
        self.folder = folder
        self.database = Database(folder, wait)
        self.state = State(self.database)
        self.cache = Cache(self.database)
        self.packs = Packs(self.database)
        self.reading = self.database.reading
        self.writing = self.database.writing
        self._recent: dict[bytes, Stored] = {}
        self._checked: dict[bytes, Stored] = {}  # by the hash that each was found to have
        self._passed_over: set[bytes] = set()  # the keys of deltas that were decoded on the way to another
        self._held = 0
        self.sweeps_at_start: int | None = None

    def close(self) -> None:
        self.forget()
        self.database.close()

    def refresh(self) -> None:
        """Start a new operation: what was read before may have been collected or damaged since."""
        self._forget_objects()
        self.packs.refresh()
        self.database.refresh()
        with suppress(DamageError):  # whatever needs the state will say so
            self.sweeps_at_start = self.state.manifest().get(SWEEPS)

    def forget(self) -> None:
        self._forget_objects()
        self.packs.forget()

    def _forget_objects(self) -> None:
        self._recent.clear()
        self._checked.clear()
        self._passed_over.clear()
        self._held = 0

    def disk_size(self) -> int:
        paths = (self.database.path, self.database.path + "-journal", os.path.join(self.folder, ".gitignore"))
        return sum(os.path.getsize(path) for path in paths if os.path.exists(path))

    def has(self, hash: bytes) -> bool:
        """Whether an object is stored, although it may be damaged."""
        if not self.database.in_transaction:
            with self.reading():  # between two separate looks, a writer may exchange a slot for a row
                return self.has(hash)
        if self.has_row(hash):
            return True
        slots = self.packs.slots(hash)
        return any(not found or found.hash.startswith(key_of(hash)) for found in map(self.packs.at, slots))

    def has_row(self, hash: bytes) -> bool:
        return bool(self.database.query("SELECT 1 FROM objects WHERE " + BY_HASH, (hash,)))

    def describe(self, hash: bytes) -> tuple[int, int] | None:
        """An object's kind and size, or None if it is not stored. One that has a row is not decoded."""
        with self.reading():
            for kind, size in self.database.query("SELECT kind, size FROM objects WHERE " + BY_HASH, (hash,)):
                return kind, size
            found = self.packs.find(hash)
        return found and (found.kind, len(found.data))

    def give_rows(self, hashes: Iterable[bytes]) -> None:
        """Exchange these objects' slots for rows, which can be changed and leaned on. Hold the write lock."""
        for hash in hashes:
            for slot in self.packs.slots(hash):
                self.packs.renew(slot.pack)
                found = self.packs.at(slot)
                if found and found.hash.startswith(hash):
                    if not self.has_row(hash):
                        self.database.query(
                            "INSERT INTO objects (hash, kind, size, base, start) VALUES (?, ?, ?, ?, ?)",
                            (key_of(hash), found.kind, len(found.data), slot.pack, found.start),
                        )
                    self.database.query("DELETE FROM slots WHERE (prefix, pack, number) = (?, ?, ?)", slot)

    def get(self, hash: bytes) -> tuple[int, bytes]:
        found = self.read(hash)
        return found.kind, found.data

    def read(self, hash: bytes) -> Stored:
        """An object by its hash or by its row's key, which its bytes were found to have."""
        if found := self._checked.get(hash):
            return found
        found = self._recent.get(hash[:KEY_SIZE])
        if found is None and self.database.in_transaction:
            self.database.let_writers_in()
            found = self._fetch(hash)
        elif found is None:
            with self.reading():
                found = self._fetch(hash)
        if len(hash) < KEY_SIZE or not (hash in self._checked or is_named(found.kind, found.data, hash)):
            self.forget()  # the fault may be in a base
            raise DamageError(f"Object {hash.hex()[:12]} is damaged")
        self._checked[hash] = found
        return found

    def read_ahead(self, hashes: Iterable[bytes]) -> None:
        """Decode the deltas among some objects that are about to be read, with one query a level of bases.

        `read` still checks each, and deals with all that this leaves out: damage, and chains from a pack.
        """
        with self.reading(), suppress(DamageError, TypeError, KeyError):
            self.database.let_writers_in()
            tops, room = {}, _MEMORY // 2
            for hash in hashes:
                for id, kind, size in self.database.query(_DELTA, (hash,)):
                    if (room := room - size) > 0:
                        tops[id] = hash, kind
            rows = self._rows_under(tops)
            for id, (hash, kind) in tops.items():
                chain = []
                while id is not None:
                    id, origin, frame = rows[id]
                    chain.append(frame)
                    if frame is None:
                        break
                else:
                    self._keep(hash, Stored(kind, frames.decode_chain(chain[::-1]), len(chain) - 1, origin))

    def _rows_under(self, ids: Collection[int]) -> dict[int, tuple[Any, bytes, Any]]:
        """The base, key and frame of these rows and of all their bases. A base is older, or is left out."""
        rows: dict[int, tuple[Any, bytes, Any]] = {}
        while ids:
            found = self.database.query(
                f"SELECT id, base, hash, data FROM objects WHERE id IN ({', '.join('?' * len(ids))})"
                " AND (base IS NULL OR base < id OR data IS NULL)",
                list(ids),
            )
            rows |= {row[0]: row[1:] for row in found}
            ids = {base for _, base, _, frame in found if frame and base is not None and base not in rows}
        return rows

    def read_unchecked(self, hash: bytes) -> tuple[int, bytes] | None:
        """Whatever a damaged object's row decodes to, for a repair to hash."""
        with suppress(DamageError, TypeError, ValueError, IndexError), self.reading():
            sql = f"SELECT {_COLUMNS} FROM objects WHERE +hash = ?"
            [(_, kind, size, base, start, frame)] = self.database.query(sql, (key_of(hash),))
            if kind not in range(256):
                return None
            if frame is None:
                return kind, self.packs.slice(hash, kind, base, start, size)
            below = self.database.query("SELECT hash FROM objects WHERE id = ?", (base,))
            return kind, frames.decode(frame, self.read(below[0][0]).data if below else None)
        return None

    def _fetch(self, hash: bytes) -> Stored:
        """Decode an object. Only one that has a slot is checked already."""
        rows = self.database.query(_ROW, (hash,))
        if not rows:
            if not (packed := self.packs.find(hash)):
                raise DamageError(f"Object {hash.hex()[:12]} is missing")
            found = self._checked[packed.hash] = self._keep(
                packed.hash, Stored.above(None, key_of(hash), packed.kind, packed.data)
            )
            return found
        key, kind, size, base, start, frame, base_key = rows[0]
        with suppress(DamageError, TypeError, IndexError):  # damage can change a column's type
            if frame is None:
                below, data = None, self.packs.slice(key, kind, base, start, size)
            else:
                below = None if base is None else self._recent.get(base_key) or self._decode_chain(base)
                data = frames.decode(frame, below and below.data)
            return self._keep(key, Stored.above(below, key, kind, data))
        raise DamageError(f"Object {hash.hex()[:12]} is damaged")

    def _decode_chain(self, id: int) -> Stored:
        """Decode a delta's base, from the newest version under it that is in memory.

        Most versions between are never asked for, and keeping them takes longer than decoding them. They are
        kept once a caller goes back to one that was passed over.
        """
        chain = self.database.query(_CHAIN, (id,))[::-1]
        origin, kind, size, base, start, frame = chain[0]
        if frame is not None and base is not None:
            raise DamageError("A chain of deltas has no start")
        known = max((depth for depth, row in enumerate(chain) if row[0] in self._recent), default=None)
        if known is None:
            data = (
                self.packs.slice(origin, kind, base, start, size) if frame is None else frames.decode(frame)
            )
            known, found = 0, self._keep(origin, Stored(kind, data, 0, origin))
        else:
            found = self._recent[chain[known][0]]
        links = chain[known + 1 :]
        keeps_each = not links or links[-1][0] in self._passed_over
        self._passed_over.update(key for key, *_ in links)
        for run in [[link] for link in links] if keeps_each else [links]:
            key, kind, *_ = run[-1]
            data = frames.decode_deltas(found.data, [frame for *_, frame in run])
            found = self._keep(key, Stored(kind, data, found.depth + len(run), origin))
        return found

    def _keep(self, hash: bytes, found: Stored) -> Stored:
        if self._held + len(found.data) > _MEMORY:
            self._forget_objects()
        self._held += len(found.data) + _OVERHEAD
        self._recent[hash[:KEY_SIZE]] = found
        return found
