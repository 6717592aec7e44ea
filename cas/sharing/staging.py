"""Where objects from outside wait until all of them have been checked."""

from __future__ import annotations

from contextlib import closing
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from cas.errors import StoreError
from cas.sharing.blocks import UnsoundError
from cas.store import frames
from cas.store.store import Store

_IN_MEMORY = 16 << 20
_RECENT = 16 << 20
_PLAIN_UP_TO = 256  # bytes: compressing fewer saves nothing


class _Place(NamedTuple):
    kind: int
    size: int
    start: int
    length: int


class Staging:
    """Objects in a nameless temporary file, which a kill cannot leave behind, on top of those of `store`."""

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115  # `close` closes it
        self._places: dict[bytes, _Place] = {}
        self._end = 0
        self._recent: dict[bytes, bytes] = {}
        self._held = 0

    def close(self) -> None:
        self._file.close()

    def add(self, hash: bytes, kind: int, data: bytes) -> None:
        if hash in self._places:
            return
        frame = frames.encode(data, level=1) if len(data) > _PLAIN_UP_TO else data
        try:
            self._file.seek(self._end)
            self._file.write(frame)
        except OSError as error:
            raise full_temporary_folder(error) from None
        self._places[hash] = _Place(kind, len(data), self._end, len(frame))
        self._end += len(frame)
        self._remember(hash, data)

    def has(self, hash: bytes) -> bool:
        return hash in self._places or bool(self._store and self._store.has(hash))

    def describe(self, hash: bytes) -> tuple[int, int] | None:
        """An object's kind and size, or None if it is nowhere."""
        if place := self._places.get(hash):
            return place[:2]
        return self._store.describe(hash) if self._store else None

    def get(self, hash: bytes) -> tuple[int, bytes]:
        place = self._places.get(hash)
        if place is None:
            if self._store is None or not self._store.has(hash):
                raise missing(hash)
            return self._store.get(hash)
        data = self._recent.get(hash)
        if data is None:
            self._file.seek(place.start)
            data = self._file.read(place.length)
            data = frames.decode(data) if place.size > _PLAIN_UP_TO else data
            self._remember(hash, data)
        return place.kind, data

    def _remember(self, hash: bytes, data: bytes) -> None:
        if self._held > _RECENT:
            self._recent.clear()
            self._held = 0
        self._recent[hash] = data
        self._held += len(data) + 100


def staging_on(store: Store | None) -> closing[Staging]:
    return closing(Staging(store))


def full_temporary_folder(error: OSError) -> StoreError:
    return StoreError(
        f"Cannot write to the temporary folder: {error.strerror}",
        "Free some space there, or name another in TMPDIR",
    )


def missing(hash: bytes) -> UnsoundError:
    return UnsoundError(f"object {hash.hex()[:12]} is missing")
