"""How the lines of a source file map to those of its next version."""

from __future__ import annotations

import re
from _thread import get_ident
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from operator import eq
from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

from cas.findings.alignment import Block, align
from cas.findings.long_text import lines_of
from cas.text import decode

_SPACES = b" \t\f\v"
_LONG_LINE = 2000  # a minified line has thousands of findings, and only its start is read for each
_LONGEST_STATEMENT = 60  # lines
_COMPARED_AT_ONCE = 10_000  # lines
has_word = re.compile(rb"[\w\x80-\xff]").search
_MARKS_TO_SPACES = bytes(byte if has_word(bytes([byte])) else ord(" ") for byte in range(256))


def words_in(text: bytes) -> list[str]:
    if text.isascii():  # then splitting finds the same words in a fifth of the time
        return text.translate(_MARKS_TO_SPACES).decode().split()
    return re.findall(r"\w+", text.decode("utf-8", "replace"))


def indent_of(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _bare_lines(text: bytes) -> list[bytes]:
    # Line ends are made alike first, or a space between a CR and an LF would cost a line.
    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text.removesuffix(b"\n").translate(None, _SPACES).split(b"\n") if text else []


class Source:
    """A file's lines, `raw` and `bare` of white space. The methods count lines from 1."""

    def __init__(self, data: bytes) -> None:
        text = decode(data).encode("utf-8", "replace")
        self._data = data if text == data else text  # Whoever read the data holds it too.
        self._words: dict[int, frozenset[str]] = {}
        self._maps: WeakKeyDictionary[Source, LineMap] = WeakKeyDictionary()

    @cached_property
    def raw(self) -> Sequence[bytes]:
        return lines_of(self._data, bytes.splitlines)

    @cached_property
    def bare(self) -> Sequence[bytes]:
        return lines_of(self._data, _bare_lines)

    @cached_property
    def texts(self) -> frozenset[bytes]:
        return frozenset(self.bare)

    def text(self, line: int) -> bytes | None:
        return self.bare[line - 1] if 0 < line <= len(self.bare) else None

    def words(self, line: int) -> frozenset[str]:
        if line not in self._words:
            start = self.raw[line - 1][:_LONG_LINE] if 0 < line <= len(self.raw) else b""
            self._words[line] = frozenset(words_in(start))
        return self._words[line]

    def statement(self, line: int) -> frozenset[str]:
        """The words from a line to where its brackets close: some tools report all that at the first."""
        words = self.words(line)
        depth = 0
        for at in range(line, line + _LONGEST_STATEMENT):
            text = (self.text(at) or b"")[:_LONG_LINE]
            depth += text.count(b"(") - text.count(b")")
            if depth <= 0:
                break
            words |= self.words(at + 1)
        return words

    def quote(self, line: int) -> str | None:
        return self.raw[line - 1].decode("utf-8", "replace") if 0 < line <= len(self.raw) else None

    def mapped_to(self, later: Source) -> LineMap:
        """The diff with a later version, made once however many tools ask for it."""
        if later not in self._maps:
            self._maps[later] = LineMap(self, later)
        return self._maps[later]


_in_use: WeakValueDictionary[tuple[int, bytes], Source] = WeakValueDictionary()


def source_of(data: bytes) -> Source:
    """The one Source of these contents, so that all who hold it share its lines, diffs and structure.

    Each thread has its own, since two that worked out a file's parts at once would mix them up.
    """
    key = get_ident(), data
    source = _in_use.get(key)
    if source is None:
        source = _in_use[key] = Source(data)
    return source


class Hunk(NamedTuple):
    """The lines that one edit removed, and those that it put in their place."""

    removed: range
    added: range


class LineMap:
    """A diff of two sources. A line whose white space alone changed counts as kept."""

    def __init__(self, old: Source, new: Source) -> None:
        self.blocks = _settle(_kept_lines(old, new), old, new)
        self._ends = (len(old.bare), len(new.bare), 0)
        self._starts = ([i for i, _, _ in self.blocks], [j for _, j, _ in self.blocks])

    def _locate(self, line: int, side: int) -> tuple[int, int | None]:
        """How many blocks start at or before a line, and the line's number on the other side."""
        count = bisect_right(self._starts[side], line - 1)
        if count:
            block = self.blocks[count - 1]
            if line - 1 < block[side] + block[2]:
                return count, line - block[side] + block[1 - side]
        return count, None

    def forward(self, line: int) -> int | None:
        """An old line's new number, or None if it was edited or removed."""
        return self._locate(line, 0)[1]

    def backward(self, line: int) -> int | None:
        return self._locate(line, 1)[1]

    def kept_among(self, lines: range) -> Iterator[tuple[int, int]]:
        """Those of some old lines that the diff keeps, each with its new number."""
        starts = self._starts[0]
        first, last = bisect_right(starts, lines.start - 1), bisect_right(starts, lines.stop - 2)
        for i, j, size in self.blocks[max(first - 1, 0) : last]:
            for line in range(max(i + 1, lines.start), min(i + size + 1, lines.stop)):
                yield line, line + j - i

    def near(self, line: int) -> int:
        """An old line's new number, or that of the edit which replaced it."""
        count, mapped = self._locate(line, 0)
        if mapped is not None:
            return mapped
        return self.blocks[count - 1][1] + self.blocks[count - 1][2] + 1 if count else 1

    def beyond(self, line: int) -> int:
        """The new line that follows an old line, or the edit which replaced it."""
        count, mapped = self._locate(line, 0)
        if mapped is not None:
            return mapped + 1
        return (self.blocks[count] if count < len(self.blocks) else self._ends)[1] + 1

    @cached_property
    def hunks(self) -> list[Hunk]:
        return [
            Hunk(range(x + size + 1, i + 1), range(y + size + 1, j + 1))
            for (x, y, size), (i, j, _) in pairwise([(0, 0, 0), *self.blocks, self._ends])
            if x + size < i or y + size < j
        ]


def _kept_lines(old: Source, new: Source) -> list[Block]:
    """An equal line counts for more than a respaced one, or an indented copy would pass for the original."""

    def worth(blocks: list[Block]) -> int:
        return sum(2 * len(was) + sum(map(eq, was, now)) for was, now in _side_by_side(old, new, blocks))

    blocks = align(old.bare, new.bare)
    if all(was == now for was, now in _side_by_side(old, new, blocks)):
        return blocks
    return max(_equal_lines_first(old, new), blocks, key=worth)


def _side_by_side(
    old: Source, new: Source, blocks: list[Block]
) -> Iterator[tuple[Sequence[bytes], Sequence[bytes]]]:
    """The lines of some blocks in both versions, a stretch at a time."""
    for i, j, size in blocks:
        for start in range(0, size, _COMPARED_AT_ONCE):
            end = min(start + _COMPARED_AT_ONCE, size)
            yield old.raw[i + start : i + end], new.raw[j + start : j + end]


def _equal_lines_first(old: Source, new: Source) -> list[Block]:
    # Blank lines and lone brackets are equal by chance, so they wait for the second round.
    equal = [
        (i, j, size) for i, j, size in align(old.raw, new.raw) if any(map(has_word, old.raw[i : i + size]))
    ]
    blocks: list[Block] = []
    for (x, y, above), (i, j, size) in pairwise([(0, 0, 0), *equal, (len(old.raw), len(new.raw), 0)]):
        x, y = x + above, y + above
        if x < i and y < j:
            blocks += [(x + a, y + b, length) for a, b, length in align(old.bare[x:i], new.bare[y:j])]
        blocks.append((i, j, size))
    return blocks[:-1]


def _settle(blocks: list[Block], old: Source, new: Source) -> list[Block]:
    """Slide each pure insertion or removal to where a person would say that it is.

    When a function is added above one with the same first lines, a diff may mark either copy as added.
    """
    settled: list[Block] = [(0, 0, 0)]
    for i, j, size in [*blocks, (len(old.bare), len(new.bare), 0)]:
        x, y, above = settled[-1]
        removed, added = i - x - above, j - y - above
        if bool(removed) != bool(added):
            source, start = (old, x + above) if removed else (new, y + above)
            shift = _best_shift(source, start, removed or added, above, size)
            settled[-1] = (x, y, above + shift)
            i, j, size = i + shift, j + shift, size - shift
        elif not removed:
            settled[-1] = (x, y, above + size)
            continue
        if not settled[-1][2] and len(settled) > 1:
            settled.pop()
        settled.append((i, j, size))
    return [block for block in settled if block[2]]


def _best_shift(source: Source, start: int, length: int, above: int, below: int) -> int:
    lines = source.bare
    low = high = 0
    while -low < above and lines[start + low - 1] == lines[start + length + low - 1]:
        low -= 1
    while high < below and lines[start + high] == lines[start + length + high]:
        high += 1
    if low == high:
        return 0
    return min(
        range(high, max(low, high - 100) - 1, -1),
        key=lambda shift: _cut_cost(source, start + shift) + _cut_cost(source, start + length + shift),
    )


def _cut_cost(source: Source, at: int) -> int:
    """How unnatural it is to cut before a line: best after a blank line and before a shallow one."""
    following = next((line for line in source.raw[at : at + 20] if line.strip()), b"")
    after_blank = at == 0 or not source.bare[at - 1]
    return 2 * indent_of(following) + (not after_blank)
