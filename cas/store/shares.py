"""Reading all that some objects reach, a small share at a time, to find damage that nothing else meets."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence

from cas.store.objects import BLOB, TREE, Objects, parse

SHARE_OBJECTS = 4
SHARE_BYTES = 128 << 10  # a share also ends once it has read this much

# The way to an object: the name of a root, and then the names in trees or the positions in other structures.
Place = tuple[bytes, ...]


def check_share(objects: Objects, roots: Mapping[bytes, bytes], start: Place) -> Place:
    """Read the objects from `start` on, in the order of their places. It raises if one is damaged.

    It returns where the next share starts, which is the empty place after the last one. Places are names, so
    files that are added or removed meanwhile make the round skip no other.
    """
    names = sorted(roots)
    waiting = _below((), names, [roots[name] for name in names], start)
    count = size = 0
    while waiting:
        place, hash = waiting.pop()
        if count == SHARE_OBJECTS or size >= SHARE_BYTES:
            return place
        kind, data = objects.get(hash)
        if place >= start:  # the others only lead to it
            count, size = count + 1, size + len(data)
        if kind != BLOB:
            references, body = parse(data)
            inner = body[0] if kind == TREE else [at.to_bytes(4) for at in range(len(references))]
            waiting += _below(place, inner, references, start)
    return ()


def _below(
    place: Place, names: Sequence[bytes], hashes: Sequence[bytes], start: Place
) -> list[tuple[Place, bytes]]:
    """The references from `start` on that this share or the start of the next can reach, last first."""
    leads_to_start = place < start
    first = bisect_left(names, start[len(place)]) if leads_to_start else 0
    end = min(first + SHARE_OBJECTS + 2, len(names))
    return [((*place, names[at]), hashes[at]) for at in reversed(range(first, end))]
