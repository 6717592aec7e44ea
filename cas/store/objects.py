"""What an object is: a kind, bytes, and the hash of both."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Protocol

import msgpack
from blake3 import blake3

from cas.errors import DamageError

HASH_SIZE = 32
MAX_OBJECT_SIZE = 256 << 20

# Every kind but BLOB is a structure. The layers above give the later ones their meaning.
BLOB, TREE, CHUNKS, FINDINGS, RULES, AUDIT, CONTEXT, CHECKPOINT = range(8)
_PREFIXES = [bytes([kind]) for kind in range(256)]


class Objects(Protocol):
    """Somewhere to read objects from."""

    def get(self, hash: bytes) -> tuple[int, bytes]:
        """An object's kind and bytes, checked against its hash."""

    def has(self, hash: bytes) -> bool: ...


def hash_of(kind: int, data: bytes) -> bytes:
    hasher = blake3(_PREFIXES[kind])
    hasher.update(data)
    return hasher.digest()


def is_named(kind: object, data: bytes, hash: bytes) -> bool:
    """Whether `hash` is this object's, or the start of it. `kind` may come from a damaged row."""
    return isinstance(kind, int) and 0 <= kind < 256 and hash_of(kind, data).startswith(hash)


def pack(value: object) -> bytes:
    """Canonical msgpack. Lone surrogates, from paths and from JSON escapes, survive."""
    packed: bytes = msgpack.Packer(unicode_errors="surrogatepass", buf_size=4096).pack(value)
    return packed


def unpack(data: bytes) -> Any:
    """The reverse of `pack`, with tuples for arrays."""
    return msgpack.unpackb(data, use_list=False, unicode_errors="surrogatepass")


def structure(references: Iterable[bytes], body: object) -> bytes:
    """A structure's bytes. References stand apart, so the store can follow them in any kind."""
    return pack((b"".join(references), body))


def split_hashes(joined: bytes) -> list[bytes]:
    return [joined[at : at + HASH_SIZE] for at in range(0, len(joined), HASH_SIZE)]


def parse(data: bytes) -> tuple[list[bytes], Any]:
    """A structure's references and body."""
    joined, body = unpack(data)
    return split_hashes(joined), body


def references_of(kind: int, data: bytes) -> list[bytes]:
    return [] if kind == BLOB else parse(data)[0]


def load(objects: Objects, hash: bytes, kind: int) -> tuple[list[bytes], Any]:
    """The references and body of a structure that must be of one kind."""
    found, data = objects.get(hash)
    if found != kind:
        raise DamageError(f"Object {hash.hex()[:12]} is of kind {found}, not {kind}")
    return parse(data)
