"""Removing checkpoints, and giving back their space."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from cas.diff.changes import Step
from cas.errors import DamageError
from cas.history import times
from cas.history.catalog import Listed
from cas.history.history import History
from cas.history.record import short_id
from cas.store import cache_keys, frames
from cas.store.cache_packs import pack_rows
from cas.store.gc import collect, pause, shrink


class Collection(NamedTuple):
    """What a gc did: how many objects it removed, and the store's bytes on disk."""

    objects: int
    bytes_before: int
    bytes_after: int

    def to_json(self) -> dict[str, int]:
        return {"objects": self.objects, "bytesBefore": self.bytes_before, "bytesAfter": self.bytes_after}


class Removed(NamedTuple):
    """A checkpoint that was removed. This much is known even of a damaged one."""

    id: str
    name: str | None
    type: str
    timestamp: str

    @classmethod
    def of(cls, entry: Listed) -> Removed:
        return cls(short_id(entry.hash), entry.name, entry.type, times.iso(entry.time))


class Removal(NamedTuple):
    removed: tuple[Removed, ...]
    kept: int
    dry_run: bool
    collected: Collection | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "removed": [removed._asdict() for removed in self.removed],
            "kept": self.kept,
            "dryRun": self.dry_run,
            "collected": self.collected and self.collected.to_json(),
        }


def remove(history: History, entries: Iterable[Listed]) -> None:
    """Take checkpoints out of the history. Their objects stay until a gc."""
    hashes = {entry.hash for entry in entries}
    if hashes:
        with history.store.writing():
            history.reload()
            history.catalog.remove(hashes)


def gc(history: History) -> Collection:
    def roots() -> list[bytes]:
        history.reload()
        return [entry.hash for entry in history.catalog][::-1]

    store = history.store
    before = store.disk_size()
    removed = collect(store, roots, history.progress)
    if store.database.exists:
        pack_rows(store, [cache_keys.STEPS + hash[:8] for hash in roots()], _expand_step, pause)
        shrink(store)
    return Collection(removed, before, store.disk_size())


def _expand_step(value: Any) -> object:
    with suppress(TypeError, DamageError):  # an earlier version's step has other fields
        step = Step._make(value)
        return step._replace(encoded=frames.encode(frames.decode(step.encoded), level=frames.UNCOMPRESSED))
    return value
