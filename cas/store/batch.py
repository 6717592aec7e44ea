"""Writing objects into the store."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cas.errors import DamageError, InputError, StoreError
from cas.store import frames
from cas.store.objects import BLOB, CHECKPOINT, MAX_OBJECT_SIZE, hash_of, references_of
from cas.store.store import BY_HASH, KEY_SIZE, SWEEPS, Store, Stored, key_of
from cas.text import size_text

MAX_CHAIN = 32
_CHAIN_BYTES = 8 << 20  # what reading one object may have to decode
_FLUSH_BYTES = 16 << 20
_FLUSH_OBJECTS = 8000
_THREADED_BYTES = 1 << 20


class SweptError(StoreError):
    """A gc removed something that this write leaned on. Doing the work again succeeds."""

    def __init__(self) -> None:
        super().__init__("A gc removed objects while they were being saved", "Try again")


class _Encoded(NamedTuple):
    hash: bytes
    kind: int
    size: int
    base: bytes | None
    frame: bytes
    heals: bool


class Batch:
    """New objects on their way into the store. They can be read back before they get there.

    Large batches go in early, in short transactions. Only `commit` makes anything refer to them, and
    it alone writes checkpoints. A `dry` batch writes nothing.
    """

    def __init__(self, store: Store, *, dry: bool = False) -> None:
        self.store = store
        self.dry = dry
        self.met_damage = False
        self._pending: dict[bytes, tuple[int, bytes, bytes | None]] = {}
        self._encoded: dict[bytes, _Encoded | None] = {}
        self._size = 0

    def put(self, kind: int, data: bytes, base: bytes | None = None, hash: bytes | None = None) -> bytes:
        """Add an object. `base` is an earlier version to encode it against; `hash` saves hashing again."""
        if len(data) > MAX_OBJECT_SIZE:
            raise InputError(
                f"An object of {size_text(len(data))} is over the limit of {size_text(MAX_OBJECT_SIZE)}"
            )
        hash = hash or hash_of(kind, data)
        if hash not in self._pending:
            if not self.dry and (self._size > _FLUSH_BYTES or len(self._pending) > _FLUSH_OBJECTS):
                self.flush()
            self._pending[hash] = (kind, data, base)
            self._size += len(data)
        return hash

    def get(self, hash: bytes) -> tuple[int, bytes]:
        pending = self._pending.get(hash)
        return pending[:2] if pending else self.store.get(hash)

    def has(self, hash: bytes) -> bool:
        return hash in self._pending or self.store.has(hash)

    def discard(self, hash: bytes) -> None:
        self._pending.pop(hash, None)

    def flush(self) -> None:
        """Write what is pending, but for checkpoints."""
        self._encode()
        with self.store.writing():
            self._insert([hash for hash, (kind, _, _) in self._pending.items() if kind != CHECKPOINT])

    @contextmanager
    def commit(self) -> Iterator[list[bytes]]:
        """The last transaction. The caller may `put` more inside it, and lists the objects it refers to."""
        assert not self.dry
        self._encode()
        with self.store.writing():
            roots: list[bytes] = []
            yield roots
            self._encode()
            self._insert(list(self._pending))
            if self.store.state.manifest().get(SWEEPS) != self.store.sweeps_at_start:
                self._check_whole(roots)

    def _encode(self) -> None:
        jobs = []
        planned: dict[bytes, Stored] = {}
        with self.store.reading():
            for hash, (kind, data, base) in self._pending.items():
                if hash in self._encoded:
                    continue
                self.store.database.let_writers_in()
                present = self.store.has(hash)
                if present and self._read(hash):
                    self._encoded[hash] = None
                    continue
                base, below = self._choose_base(None if present else base, len(data), planned)
                planned[hash] = Stored.above(below, hash, kind, data)
                jobs.append((_Encoded(hash, kind, len(data), base, b"", present), data, below and below.data))

        def encode(share: list[tuple[_Encoded, bytes, bytes | None]]) -> None:
            for row, data, below in share:
                self._encoded[row.hash] = _Encoded(*row[:4], frames.encode(data, below), row.heals)

        if self._size < _THREADED_BYTES or self._size < 2048 * len(jobs):
            encode(jobs)
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(encode, [jobs[start::4] for start in range(4)]))

    def _read(self, hash: bytes) -> Stored | None:
        try:
            return self.store.read(hash)
        except DamageError:
            self.met_damage |= self.store.has(hash)
            return None

    def _choose_base(
        self, base: bytes | None, size: int, planned: dict[bytes, Stored]
    ) -> tuple[bytes | None, Stored | None]:
        """The suggested base or, once its chain is as long as it may be, the start of that chain."""
        while base is not None and (below := planned.get(base) or self._read(base)):
            cost = (below.depth + 1) * max(size, len(below.data))
            if below.depth < MAX_CHAIN and cost <= _CHAIN_BYTES:
                return base, below
            base = below.origin if below.depth else None
        return None, None

    def _insert(self, hashes: list[bytes]) -> None:
        database = self.store.database
        if not self.store.state.manifest():
            self.store.state.update({})  # objects without a manifest would read as damage
        self.store.give_rows({row.base for hash in hashes if (row := self._encoded[hash]) and row.base})
        fresh: dict[bytes, tuple[object, ...]] = {}
        for hash in hashes:
            _, data, _ = self._pending.pop(hash)
            row = self._encoded.pop(hash)
            if row is None:
                continue
            if row.heals:
                sql = "UPDATE objects SET kind = ?2, size = ?3, base = NULL, start = NULL, data = ?4 WHERE "
                database.query(sql + BY_HASH, (hash, row.kind, row.size, row.frame))
            if row.base and key_of(row.base) not in fresh and not self.store.has_row(row.base):
                row = row._replace(base=None, frame=frames.encode(data))  # a gc took its base meanwhile
            fresh[key_of(hash)] = row[:5]
        database.query_each(
            "INSERT INTO objects (hash, kind, size, base, data)"
            f" SELECT substr(?1, 1, {KEY_SIZE}), ?2, ?3,"
            f" (SELECT id FROM objects WHERE {BY_HASH.replace('?1', '?4')}), ?5"
            f" WHERE NOT EXISTS (SELECT 1 FROM objects WHERE {BY_HASH})",
            fresh.values(),
        )
        self._size = sum(len(data) for _, data, _ in self._pending.values())

    def _check_whole(self, roots: Iterable[bytes]) -> None:
        self.store.forget()
        waiting = list(roots)
        seen = set(waiting)
        while waiting:
            hash = waiting.pop()
            described = self.store.describe(hash)
            if described is None:
                raise SweptError
            kind, _ = described
            if kind != BLOB:
                unseen = set(references_of(*self.store.get(hash))) - seen
                seen |= unseen
                waiting += unseen
