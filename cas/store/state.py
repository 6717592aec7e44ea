"""The rows beside the objects. Each carries a checksum, because SQLite does not see a flipped bit."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from cas.errors import DamageError
from cas.store import cache_keys, frames
from cas.store.checksums import checked, with_checksum
from cas.store.database import Database
from cas.store.objects import pack, unpack

_MANIFEST = ""


class State:
    """Small durable values by name.

    A manifest row lists every other row with its checksum, so a row that has vanished is noticed too.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._parsed: tuple[bytes, dict[str, int]] | None = None

    def manifest(self) -> Mapping[str, int]:
        rows = self._database.query("SELECT value FROM state WHERE key = ?", (_MANIFEST,))
        if rows and self._parsed and rows[0][0] == self._parsed[0]:
            return self._parsed[1]
        data = checked(b"", rows[0][0]) if rows else None
        if data is not None:
            self._parsed = (rows[0][0], unpack(data))
            return self._parsed[1]
        if not rows and not self._database.in_transaction:
            with self._database.reading():  # the first writer may commit between two separate looks
                return self.manifest()
        if rows or self._database.query("SELECT 1 FROM state UNION ALL SELECT 1 FROM objects LIMIT 1"):
            raise DamageError("The store's index is damaged")
        return {}

    def checksum(self) -> bytes:
        """The manifest's own checksum, which changes whenever any row does."""
        rows = self._database.query("SELECT CAST(value AS BLOB) FROM state WHERE key = ?", (_MANIFEST,))
        return bytes(rows[0][0][:4]) if rows else b""

    def get(self, key: str, default: Any = None) -> Any:
        with self._database.reading():
            manifest = self.manifest()
            if key not in manifest:
                return default
            rows = self._database.query("SELECT value FROM state WHERE key = ?", (key,))
        return unpack(self._listed(key, rows[0][0] if rows else None, manifest))

    def group(self, prefix: str) -> dict[str, Any]:
        """Every value whose name starts with `prefix`."""
        with self._database.reading():
            manifest = self.manifest()
            sql = "SELECT key, value FROM state WHERE key >= ? AND key < ?"
            rows = dict(self._database.query(sql, (prefix, prefix + "\x7f")))
        keys = [key for key in manifest if key.startswith(prefix)]
        return {key: unpack(self._listed(key, rows.get(key), manifest)) for key in keys}

    def set(self, key: str, value: object) -> None:
        self.update({key: value})

    def update(self, values: dict[str, Any]) -> None:
        """Write values in one step. None removes one."""
        with self._database.writing():
            manifest = dict(self.manifest())
            for key, value in values.items():
                if value is None:
                    manifest.pop(key, None)
                    self._database.query("DELETE FROM state WHERE key = ?", (key,))
                else:
                    manifest[key] = self._write(key, value)
            self._write(_MANIFEST, manifest)

    def salvage(self) -> list[str]:
        """Rebuild the manifest from the rows that are sound, and name those that were not."""
        with self._database.writing():
            try:
                expected = set(self.manifest())
            except DamageError:
                expected = set()
            sound = {}
            for key, value in self._database.query("SELECT CAST(key AS BLOB), value FROM state NOT INDEXED"):
                data = checked(key, value)
                if key and data is not None:
                    sound[key.decode()] = unpack(data)
            self._database.query("DELETE FROM state")
            self._write(_MANIFEST, {key: self._write(key, value) for key, value in sound.items()})
        return sorted(expected - sound.keys())

    def _write(self, key: str, value: object) -> int:
        row = with_checksum(key.encode(), pack(value))
        self._database.query("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, row))
        return int.from_bytes(row[:4])

    @staticmethod
    def _listed(key: str, value: Any, manifest: Mapping[str, int]) -> bytes:
        data = checked(key.encode(), value)
        if data is None or int.from_bytes(value[:4]) != manifest[key]:
            raise DamageError(f"The store's index is damaged at {key!r}")
        return data


def pack_key(number: int) -> bytes:
    return b"%s%d" % (cache_keys.PACKS, number)


class Cache:
    """Values that can be worked out again. A damaged one reads as absent.

    A row may name an object that it leans on; gc drops the row with that object. A row that gc has packed
    holds the number of its pack in place of a value.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._last_pack: tuple[object, dict[bytes, bytes]] = (None, {})

    def get(self, key: bytes) -> Any:
        value = self._column(key)
        data = self.pack(value).get(key) if isinstance(value, int) else checked(key, value)
        return None if data is None else unpack(data)

    def _column(self, key: bytes) -> object:
        rows = self._database.query("SELECT value FROM cache WHERE key = ?", (key,))
        return rows[0][0] if rows else None

    def pack(self, number: int) -> Mapping[bytes, bytes]:
        """The encoded values in a pack, by key."""
        value = self._column(pack_key(number))
        if value != self._last_pack[0]:
            data = checked(pack_key(number), value)
            keys, values = unpack(frames.decode(unpack(data))) if data else ((), ())
            self._last_pack = value, dict(zip(keys, values, strict=True))
        return self._last_pack[1]

    def group(self, prefix: bytes) -> dict[bytes, Any]:
        """Every sound value whose key starts with `prefix`, by the rest of its key."""
        end = prefix[:-1] + bytes([prefix[-1] + 1])
        rows = self._database.query("SELECT key, value FROM cache WHERE key >= ? AND key < ?", (prefix, end))
        packs = {value: self.pack(value) for value in {value for _, value in rows if isinstance(value, int)}}
        sound = (
            (key, packs[value].get(key) if isinstance(value, int) else checked(key, value))
            for key, value in rows
        )
        return {key[len(prefix) :]: unpack(data) for key, data in sound if data is not None}

    def set(self, key: bytes, value: object, leans_on: bytes | None = None) -> None:
        row = (key, leans_on and leans_on[:8], with_checksum(key, pack(value)))
        with self._database.writing():
            self._database.query("INSERT OR REPLACE INTO cache VALUES (?, ?, ?)", row)

    def offer(self, rows: Iterable[tuple[bytes, object, bytes | None]]) -> None:
        """`set` each row if the store is free and writable: for commands that only read."""
        if self._database.exists and not self._database.in_transaction:
            with self._database.if_free(), self._database.writing():
                for row in rows:
                    self.set(*row)

    def remove(self, keys: Iterable[bytes]) -> None:
        with self._database.writing():
            self._database.query_each("DELETE FROM cache WHERE key = ?", ((key,) for key in keys))

    def clear(self) -> None:
        with self._database.writing():
            self._database.query("DELETE FROM cache")
