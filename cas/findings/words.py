"""A diff of words, which sees through what a formatter changes: line breaks, quotes, commas and brackets."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise

from cas.findings.alignment import align
from cas.findings.lines import Source, words_in

_WORD = re.compile(r"\w+")
_LONGEST_SWAP = 3  # more words than this in a row were rewritten, and not each renamed


class Words:
    """The words on some lines of a source, in order. An index is a place in `items`."""

    def __init__(self, source: Source, lines: Sequence[int]) -> None:
        self._source, self._lines = source, lines
        raw = source.raw
        by_line = [words_in(raw[line - 1]) for line in lines]
        self.items = list(chain.from_iterable(by_line))
        self._starts = [0, *accumulate(map(len, by_line))]  # the index of each line's first word
        self._places = dict(zip(lines, range(len(lines)), strict=True))
        self._ends: dict[int, list[int]] = {}

    @cached_property
    def first(self) -> dict[str, int]:
        """The index at which each word first stands."""
        return dict(zip(reversed(self.items), reversed(range(len(self.items))), strict=True))

    def on_line(self, line: int) -> range:
        place = self._places.get(line)
        return range(0) if place is None else range(self._starts[place], self._starts[place + 1])

    def line_of(self, index: int) -> int:
        return self._lines[bisect_right(self._starts, index) - 1]

    def column_of(self, index: int) -> int:
        line = self.line_of(index)
        return self._ends_on(line)[index - self.on_line(line).start] - len(self.items[index]) + 1

    def at(self, line: int, column: int) -> int | None:
        """The index of the word at a place, or of the next one. None if the line is not among these."""
        place = self._places.get(line)
        return None if place is None else self._starts[place] + bisect_right(self._ends_on(line), column - 1)

    def _ends_on(self, line: int) -> list[int]:
        if line not in self._ends:
            self._ends[line] = [word.end() for word in _WORD.finditer(self._source.quote(line) or "")]
        return self._ends[line]


class WordMap:
    """Where each old word is among the new ones.

    `kept` holds the words that read the same. `forward` also holds those that others replaced, and
    `swaps` counts how often one word stands exactly where another did.
    """

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._old, self._new = old, new
        self._blocks = align(old, new)

    def _replacements(self) -> Iterator[tuple[range, range]]:
        """The indexes of each run of old words that others replaced, and those of the others."""
        ends = (len(self._old), len(self._new), 0)
        for (x, y, size), (i, j, _) in pairwise([(0, 0, 0), *self._blocks, ends]):
            if x + size < i and y + size < j:
                yield range(x + size, i), range(y + size, j)

    @cached_property
    def kept(self) -> dict[int, int]:
        return {i + step: j + step for i, j, size in self._blocks for step in range(size)}

    @cached_property
    def forward(self) -> dict[int, int]:
        forward = self.kept | {len(self._old): len(self._new)}
        for removed, added in self._replacements():
            if _is_swap(removed, added):
                forward.update(zip(removed, added, strict=True))
            else:
                forward[removed.start] = added.start
        return forward

    @cached_property
    def swaps(self) -> Counter[tuple[str, str]]:
        return Counter(self.swapped())

    def swapped(self) -> Iterator[tuple[str, str]]:
        for removed, added in self._replacements():
            if _is_swap(removed, added):
                yield from ((self._old[i], self._new[j]) for i, j in zip(removed, added, strict=True))

    @cached_property
    def backward(self) -> dict[int, int]:
        return {now: was for was, now in self.forward.items()}


def _is_swap(removed: range, added: range) -> bool:
    return len(removed) == len(added) <= _LONGEST_SWAP


def words_on(source: Source, *stretches: range) -> list[str]:
    """The same as `Words.items`, and quicker where their places do not matter."""
    lines = chain.from_iterable([source.raw[each.start - 1 : each.stop - 1] for each in stretches])
    return words_in(b"\n".join(lines))


def likeness(old: Counter[str], new: Counter[str]) -> float:
    """The share of their words that two pieces of code have in common, from 0 to 1."""
    total = old.total() + new.total()
    counts = [(old[word], new[word]) for word in old.keys() & new.keys()]
    return 2 * sum([was if was < now else now for was, now in counts]) / total if total else 1.0


# Code that is made of these alone is code that anyone would write.
_COMMON_WORDS = frozenset(
    """and as assert async await bool break case catch class cls const continue def default do elif else end
    err error except export false finally fn for from func function if import in int is let mut new nil none
    not null or pass private pub public raise return self static str string switch this throw true try
    undefined var void while with yield""".split()  # noqa: SIM905
)


@lru_cache(maxsize=1 << 15)
def is_telling(word: str) -> bool:
    """Whether a word may tell one piece of code from another."""
    return len(word) > 1 and word.lower() not in _COMMON_WORDS


def telling(words: Iterable[str]) -> set[str]:
    return set(filter(is_telling, words))
