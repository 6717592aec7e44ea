"""Pairing findings off, pass by pass. Each pass takes what the ones before it left."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import compress, count, repeat

from cas.findings.audited import AuditedFile, Place
from cas.findings.messages import gist
from cas.findings.model import LINE, MESSAGE, RULE, Row

Key = Callable[[Row], Hashable | None]  # findings with equal keys may pair; None takes no part
Pairs = Iterable[tuple[int, int]]
Choice = Callable[[list[Row], list[Row]], Pairs]  # which to pair, of those that have one key
Test = Callable[[Row, Row], bool]

_MOST_TESTS = 20  # for one finding, which keeps the cost linear where thousands have one key


def rule_of(row: Row) -> str:
    return row[RULE].id


def kind(row: Row) -> Hashable:
    """A finding's rule and message, without the numbers in it."""
    return (row[RULE].id, gist(row[MESSAGE]))


def about_whole_file(row: Row) -> Hashable | None:
    return kind(row) if row[LINE] <= 1 and max(row[:RULE]) <= 1 else None


class Pairing:
    """Pairs findings of two files. `pairs` and what is left on each side are indexes into `old` and `new`."""

    def __init__(self, old: list[Row], new: list[Row]) -> None:
        self.old, self.new = old, new
        self.pairs: list[tuple[int, int]] = []
        self.left_old = list(range(len(old)))
        self.left_new = list(range(len(new)))

    @property
    def is_done(self) -> bool:
        return not self.left_old or not self.left_new

    def take(self, pairs: Pairs) -> None:
        taken = dict(pairs)
        if taken:
            self.pairs += taken.items()
            self.left_old = [i for i in self.left_old if i not in taken]
            self.left_new = sorted(set(self.left_new).difference(taken.values()))

    def pair_equal(self, old_keys: Iterable[Hashable], new_keys: Iterable[Hashable]) -> None:
        """A first pass, which is given every finding's key. Those with equal keys pair in order."""
        old, new = list(old_keys), list(new_keys)
        if len(free := dict(zip(new, self.left_new, strict=True))) < len(new):
            old, new = _numbered(old), _numbered(new)
            free = dict(zip(new, self.left_new, strict=True))
        partners = list(map(free.pop, old, repeat(None)))
        self.pairs += [(i, j) for i, j in enumerate(partners) if j is not None]
        self.left_old = [i for i, j in enumerate(partners) if j is None]
        self.left_new = list(free.values())

    def candidates(self, old_key: Key, new_key: Key, choose: Choice | None = None) -> list[tuple[int, int]]:
        """Pairs with equal keys: those that `choose` picks, or else all in order."""
        if self.is_done:
            return []
        olds = _group(self.left_old, self.old, old_key)
        news = _group(self.left_new, self.new, new_key) if olds else {}
        pairs: list[tuple[int, int]] = []
        for key, before in olds.items():
            after = news.get(key)
            if not after:
                continue
            if choose:
                chosen = choose([self.old[i] for i in before], [self.new[j] for j in after])
                pairs += [(before[x], after[y]) for x, y in chosen]
            elif len(before) == 1:
                pairs.append((before[0], after[0]))
            else:
                pairs += zip(before, after, strict=False)
        return pairs

    def pair(self, old_key: Key, new_key: Key | None = None, choose: Choice | None = None) -> None:
        self.take(self.candidates(old_key, new_key or old_key, choose))


def _numbered(keys: list[Hashable]) -> list[Hashable]:
    """Each key with how often it came before, which tells equal ones apart."""
    counters: dict[Hashable, Iterator[int]] = defaultdict(count)
    return [(key, next(counters[key])) for key in keys]


def _group(indexes: list[int], rows: list[Row], key: Key) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for index in indexes:
        groups[key(rows[index])].append(index)
    groups.pop(None, None)
    return groups


def passing(test: Test) -> Choice:
    """Choose for each old finding the first new one with which it passes a test."""

    def choose(old: list[Row], new: list[Row]) -> Pairs:
        free = list(range(len(new)))[::-1]
        for x, was in enumerate(old):
            for at in range(1, min(len(free), _MOST_TESTS) + 1):
                if test(was, new[free[-at]]):
                    yield x, free.pop(-at)
                    break

    return choose


def nearest_to(expected: Callable[[int], int]) -> Choice:
    """Choose the new findings that are nearest to the lines `expected` for the old ones."""

    def choose(old: list[Row], new: list[Row]) -> Pairs:
        return _nearest([expected(row[LINE]) for row in old], [row[LINE] for row in new])

    return choose


def _nearest(a: list[int], b: list[int]) -> list[tuple[int, int]]:
    """Pair every number of the shorter sorted list with a near one of the longer, keeping their order."""
    if len(a) > len(b):
        return [(x, y) for y, x in _nearest(b, a)]
    pairs = []
    y = 0
    for x, value in enumerate(a):
        while len(b) - y > len(a) - x and abs(b[y + 1] - value) < abs(b[y] - value):
            y += 1
        pairs.append((x, y))
        y += 1
    return pairs


class Unpaired:
    """The findings of all files that no pass has paired yet, and the pairs that are `kept` so far."""

    def __init__(self) -> None:
        self.gone: dict[AuditedFile, set[int]] = defaultdict(set)
        self.arrived: dict[AuditedFile, set[int]] = defaultdict(set)
        self.kept: dict[tuple[AuditedFile, AuditedFile], list[tuple[int, int]]] = defaultdict(list)

    def is_open(self, old: Place, new: Place) -> bool:
        return old[1] in self.gone[old[0]] and new[1] in self.arrived[new[0]]

    def take(self, old: Place, new: Place) -> None:
        (before, i), (after, j) = old, new
        self.gone[before].remove(i)
        self.arrived[after].remove(j)
        self.kept[before, after].append((i, j))

    def prospects(self, key: Key) -> tuple[list[Place], list[Place]]:
        """The gone and the arrived findings whose key the other side has too."""
        if not any(self.gone.values()) or not any(self.arrived.values()):
            return [], []
        gone, arrived = places(self.gone), places(self.arrived)
        old_keys, new_keys = ([key(file.rows[at]) for file, at in side] for side in (gone, arrived))
        is_shared = (set(old_keys).intersection(new_keys) - {None}).__contains__
        return list(compress(gone, map(is_shared, old_keys))), list(
            compress(arrived, map(is_shared, new_keys))
        )


def places(side: dict[AuditedFile, set[int]]) -> list[Place]:
    return [(file, at) for file, indexes in side.items() for at in sorted(indexes)]
