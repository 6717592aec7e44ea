"""The lines of a large text. A list of them would take several times the memory of the text."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import overload

_LARGE = 2 << 20  # bytes
_PIECE = 1 << 13  # bytes
_PIECES_HELD = 256

_Split = Callable[[bytes], list[bytes]]


def lines_of(text: bytes, split: _Split) -> Sequence[bytes]:
    """What `split` gives for a text. It must give the same for a text that is first cut after any LF."""
    return _LongText(text, split) if len(text) > _LARGE else split(text)


class _LongText(Sequence[bytes]):
    """A text in pieces of whole lines. Only the pieces that were last read are held as lines."""

    def __init__(self, text: bytes, split: _Split) -> None:
        cuts = [0]
        while cuts[-1] < len(text):
            cuts.append(text.find(b"\n", cuts[-1] + _PIECE) + 1 or len(text))
        pieces = list(pairwise(cuts))
        self._piece = lru_cache(_PIECES_HELD)(lambda number: split(text[slice(*pieces[number])]))
        self._numbers = range(len(pieces))
        self._starts = [0, *accumulate(map(len, map(self._piece, self._numbers)))]
        self._indexes = range(self._starts[-1])

    def __len__(self) -> int:
        return len(self._indexes)

    def __iter__(self) -> Iterator[bytes]:
        return chain.from_iterable(map(self._piece, self._numbers))

    def __reversed__(self) -> Iterator[bytes]:
        return chain.from_iterable(map(reversed, map(self._piece, reversed(self._numbers))))

    @overload
    def __getitem__(self, at: int) -> bytes: ...
    @overload
    def __getitem__(self, at: slice) -> list[bytes]: ...
    def __getitem__(self, at: int | slice) -> bytes | list[bytes]:
        if isinstance(at, int):
            index = self._indexes[at]
            number = bisect_right(self._starts, index) - 1
            return self._piece(number)[index - self._starts[number]]
        wanted = self._indexes[at]
        if not wanted or wanted.step != 1:
            return [self[index] for index in wanted]
        lines = []
        for number in range(
            bisect_right(self._starts, wanted[0]) - 1, bisect_right(self._starts, wanted[-1])
        ):
            start = self._starts[number]
            lines += self._piece(number)[max(wanted.start - start, 0) : wanted.stop - start]
        return lines
