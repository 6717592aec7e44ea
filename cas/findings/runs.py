"""Runs of lines that moved together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

from cas.findings.lines import has_word
from cas.findings.parts import Spot
from cas.findings.revision import Revision
from cas.findings.words import telling

_DISTINCTIVE = ((3, 8), (2, 14))  # the least lines and telling words of a run that not anyone would write
_REACH = 12  # how many lines a run is followed in each direction


def run_length(old: Spot, new: Spot, revision: Revision | None) -> int:
    """How many lines went together from one spot to the other, or 0 if they are not distinctive.

    `revision` is that of the old spot's file, unless that file is gone.
    """
    run = [old.line, *_went_along(old, new, -1, revision), *_went_along(old, new, 1, revision)]
    if len(run) == 1:
        return 0
    words = telling(chain.from_iterable(map(old.code.source.words, run)))
    return len(run) if any(len(run) >= lines and len(words) >= least for lines, least in _DISTINCTIVE) else 0


def _went_along(old: Spot, new: Spot, step: int, revision: Revision | None) -> Iterator[int]:
    """The lines beside the old spot that stand beside the new one too, and were not just copied there."""
    before, after = old.code.source.bare, new.code.source.bare
    for was, now in zip(_beside(before, old.line, step), _beside(after, new.line, step), strict=False):
        if before[was - 1] != after[now - 1]:
            return
        if revision and (kept := revision.lines.forward(was)) and (revision.new, kept) != (new.code, now):
            return
        yield was


def _beside(lines: Sequence[bytes], middle: int, step: int) -> Iterator[int]:
    """The nearest lines above or below one, without those that have no words."""
    for line in range(middle + step, middle + step * (_REACH + 1), step):
        if 0 < line <= len(lines) and has_word(lines[line - 1]):
            yield line
