"""Finding, among thousands of stretches of a file, those near some lines."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

_STRIP = 32  # lines


def _strips(first: int, last: int) -> range:
    return range(min(first, last) // _STRIP, max(first, last) // _STRIP + 1)


class Spans:
    """Each span is a first and a last line."""

    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        self._by_strip: dict[int, list[int]] = defaultdict(list)
        for index, span in enumerate(spans):
            for strip in _strips(*span):
                self._by_strip[strip].append(index)
        self._end = (max(self._by_strip, default=0) + 1) * _STRIP

    def near(self, first: int, last: int) -> list[int]:
        """The indexes of all the spans that hold any of these lines, among a few others, in order."""
        strips = _strips(min(first, self._end), min(last, self._end))
        return sorted({index for strip in strips for index in self._by_strip.get(strip, ())})
