"""Aligning two sequences: which items of the old one are still in the new one, and where."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress
from operator import lt, ne

Items = Sequence[Hashable]
Block = tuple[int, int, int]  # start in the old, start in the new, length

# An exact alignment costs the product of both lengths, so longer stretches are cut up first.
_WINDOW = 4096
_TINY = 400  # most gaps between anchors, and not worth the time that importing rapidfuzz takes
_ANCHORINGS = 3  # how deep the search for unique items goes


def align(old: Items, new: Items) -> list[Block]:
    """The runs of equal items in a longest common subsequence, in order. Near-linear at any size."""
    merged: list[Block] = []
    x = y = -1  # where the last run ends
    for i, j, size in _blocks(old, new, 0, 0, _ANCHORINGS):
        if size:
            above = merged.pop()[2] if i == x and j == y else 0
            merged.append((i - above, j - above, above + size))
            x, y = i + size, j + size
    return merged


def _equal_start(a: Iterable[Hashable], b: Iterable[Hashable], most: int) -> int:
    """How many items are equal before the first that differ."""
    return next(compress(range(most), map(ne, a, b)), most)


def _blocks(a: Items, b: Items, i: int, j: int, anchorings: int) -> list[Block]:
    if a == b:
        return [(i, j, len(a))]
    shortest = min(len(a), len(b))
    head = _equal_start(a, b, shortest)
    tail = _equal_start(reversed(a), reversed(b), shortest - head)
    last = (i + len(a) - tail, j + len(b) - tail, tail)
    a, b = a[head : len(a) - tail], b[head : len(b) - tail]
    if set(a).isdisjoint(b):
        return [(i, j, head), last]
    if not (middle := _anchored(a, b, anchorings - 1) if anchorings else []):
        middle = _exact(a, b) if len(a) * len(b) <= _WINDOW**2 else _windowed(a, b)
    return [(i, j, head), *[(i + head + x, j + head + y, size) for x, y, size in middle], last]


def _exact(a: Items, b: Items) -> list[Block]:
    if len(a) * len(b) <= _TINY:
        from difflib import SequenceMatcher

        return [*SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks()[:-1]]
    from rapidfuzz.distance import Indel

    # rapidfuzz compares hashes, and numbers are the only items whose hashes cannot collide.
    numbers: dict[Hashable, int] = {}
    old, new = ([numbers.setdefault(item, len(numbers)) for item in side] for side in (a, b))
    return [(block.a, block.b, block.size) for block in Indel.editops(old, new).as_matching_blocks()[:-1]]


def _anchored(a: Items, b: Items, anchorings: int) -> list[Block]:
    """Cut at the items that stand once in each sequence and keep their order, as patience diff does."""
    in_a, in_b = Counter(a), Counter(b)
    place = dict(zip(b, range(len(b)), strict=True))
    anchors = increasing([(i, place[item]) for i, item in enumerate(a) if in_b.get(item) == 1 == in_a[item]])
    if not anchors:
        return []
    blocks: list[Block] = []
    x = y = run = 0
    end = len(a)
    for i, j in [*anchors, (end, len(b))]:
        if i != x or j != y or i == end:  # else this anchor only lengthens the run
            blocks.append((x - run, y - run, run))
            run = 0
            if x < i and y < j:
                blocks += _blocks(a[x:i], b[y:j], x, y, anchorings)
        x, y, run = i + 1, j + 1, run + 1
    return blocks


def increasing(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of `pairs`, in order, whose second numbers increase."""
    values = [value for _, value in pairs]
    if all(map(lt, values, values[1:])):
        return pairs
    ends: list[int] = []
    last: list[int] = []
    before = []
    for at, value in enumerate(values):
        length = bisect_left(ends, value)
        before.append(last[length - 1] if length else -1)
        if length == len(ends):
            ends.append(value)
            last.append(at)
        else:
            ends[length], last[length] = value, at
    run = []
    at = last[-1] if last else -1
    while at >= 0:
        run.append(pairs[at])
        at = before[at]
    return run[::-1]


def _windowed(a: Items, b: Items) -> list[Block]:
    """Align a window at a time, trusting its first half: for long stretches with nothing unique."""
    blocks: list[Block] = []
    half = _WINDOW // 2
    i = j = 0
    while i < len(a) and j < len(b):
        found = _exact(a[i : i + _WINDOW], b[j : j + _WINDOW])
        trusted = [block for block in found if block[0] < half and block[1] < half] or found[:1]
        blocks += [(i + x, j + y, size) for x, y, size in trusted]
        x, y, size = trusted[-1] if trusted else (half, half, 0)
        i, j = i + x + size, j + y + size
    return blocks
