"""How much of a line of code is left after a change, whatever became of its comments and its layout."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from cas.findings.audited import AuditedFile
from cas.findings.lines import words_in
from cas.findings.structure import COMMENT, Definition, structure_of
from cas.findings.words import likeness

# A formatter adds and drops the marks that are left out.
_TOKEN = re.compile(r"\w+|[^\w\s(),;'\"\\]")
# A line less these bytes reads the same as any other with its tokens, and is much quicker to come by.
_SQUEEZED_OUT = bytes([*range(ord(" ") + 1), *b"(),;'\"\\", *range(128, 256)]).replace(b"\n", b"")
_REWRAPPED = 30  # how many lines a formatter may make of one
_NEIGHBOURS = 8
_LONG_LINE = 2000
_MOST_SEARCHED = 5000  # lines: searching all of a longer file for each finding would not be linear

Counterpart = Callable[[int], int | None]  # gives a line's number in the other version, if a diff keeps it


class Survival(IntEnum):
    REMOVED = 0  # the line in its place is an old neighbour
    REPLACED = 1  # by other code
    EDITED = 2
    STANDS = 3


class Tokens:
    """A file's code, line by line, without its comments."""

    def __init__(self, file: AuditedFile) -> None:
        assert file.source
        self._raw, self._structure = file.source.raw, structure_of(file.path, file.source)
        self._by_line: dict[int, list[str]] = {}
        self._edited: dict[tuple[object, ...], list[int]] = {}
        self._by_holder: dict[Definition | None, dict[bytes, list[int]]] = {}

    @cached_property
    def _code(self) -> list[bytes]:
        lines = list(self._raw)
        for remark in reversed(self._structure.remarks):
            if remark.kind == COMMENT:
                first, last = remark.line - 1, remark.end_line - 1
                end = len(remark.text.encode().rpartition(b"\n")[2]) + (remark.column - 1) * (first == last)
                before, after = lines[first][: remark.column - 1], lines[last][end:]
                lines[first : last + 1] = [b""] * (last + 1 - first)
                lines[first] = before
                lines[last] += after
        return lines

    def _text(self, line: int) -> bytes:
        text = _line(self._raw, line)
        return self._code[line - 1] if text and self._structure.comment_mark in text else text

    def code(self, line: int) -> list[str]:
        if line not in self._by_line:
            self._by_line[line] = _tokens(self._text(line))
        return self._by_line[line]

    def words(self, line: int) -> list[str]:
        return words_in(self._text(line)[:_LONG_LINE])

    def with_comments(self, line: int) -> list[str]:
        return _tokens(_line(self._raw, line))

    @cached_property
    def _squeezed_raw(self) -> list[bytes]:
        return _squeeze_all(self._raw)

    @cached_property
    def _squeezed_code(self) -> list[bytes]:
        return _squeeze_all(self._code)

    def _squeezed(self, first: int, last: int) -> list[bytes]:
        stretch = slice(max(first - 1, 0), max(last, 0))
        has_comments = self._structure.comment_mark in b"".join(self._raw[stretch])
        return (self._squeezed_code if has_comments else self._squeezed_raw)[stretch]

    @cached_property
    def _squeezed_whole(self) -> bytes:
        return b"".join(self._squeezed(1, len(self._raw)))

    def lacks(self, other: Tokens, line: int) -> bool:
        """Whether the code of a line of another file plainly stands nowhere in this one, however wrapped."""
        return len(self._raw) <= _MOST_SEARCHED and _squeeze(other._text(line)) not in self._squeezed_whole

    def has_near(self, middle: int, other: Tokens, line: int) -> bool:
        """Whether a line close to `middle` has the code of a line of another file."""
        first, last = middle - _NEIGHBOURS, middle + _NEIGHBOURS
        may_have = _squeeze(other._text(line)) in self._squeezed(first, last)
        return may_have and other.code(line) in map(self.code, range(first, last + 1))

    def _lines_by_text(self, holder: Definition | None) -> dict[bytes, list[int]]:
        if holder not in self._by_holder:
            first, last = (holder.start, holder.end) if holder else (1, len(self._raw))
            lines = self._by_holder[holder] = defaultdict(list)
            for line, text in enumerate(self._squeezed(first, last), first):
                lines[text].append(line)
        return self._by_holder[holder]

    def edited_like(self, other: Tokens, line: int, near: int, counterpart: Counterpart) -> list[int]:
        """The lines that have no `counterpart`, and have the code of a line of `other`, in order.

        Only those of the definition that holds the line `near` count.
        """
        holder_of, code = self._structure.holder, other.code(line)
        holder = holder_of(near)
        key = (holder, counterpart, *code)
        if key not in self._edited:
            alike = self._lines_by_text(holder).get(_squeeze(other._text(line)), ())
            edited = (at for at in alike if counterpart(at) is None and holder_of(at) is holder)
            self._edited[key] = [at for at in edited if self.code(at) == code]
        return self._edited[key]

    def last_with_code(self, line: int) -> int:
        """This line, or the nearest one above it if this one only closes a bracket."""
        return next((at for at in range(line, max(line - _REWRAPPED, 0), -1) if self.code(at)), line)


def _line(lines: Sequence[bytes], number: int) -> bytes:
    return lines[number - 1] if 0 < number <= len(lines) else b""


def _tokens(text: bytes) -> list[str]:
    return _TOKEN.findall(text[:_LONG_LINE].decode("utf-8", "replace"))


def _squeeze(text: bytes) -> bytes:
    return text[:_LONG_LINE].translate(None, _SQUEEZED_OUT)


def _squeeze_all(lines: Sequence[bytes]) -> list[bytes]:
    if max(map(len, lines), default=0) > _LONG_LINE or not lines:
        return list(map(_squeeze, lines))
    return b"\n".join(lines).translate(None, _SQUEEZED_OUT).split(b"\n")


class _Stretch(NamedTuple):
    """The tokens of some lines in a row. Those of the middle line run from `start` to `end`."""

    tokens: list[str]
    start: int
    end: int

    @classmethod
    def around(cls, on_line: Callable[[int], list[str]], middle: int, reach: int) -> _Stretch:
        """It has `reach` tokens or more on each side, if the lines of a rewrapped statement hold so many."""
        above: list[str] = []
        below: list[str] = []
        for line in range(middle - 1, middle - _REWRAPPED - 1, -1):
            if len(above) >= reach:
                break
            above[:0] = on_line(line)
        for line in range(middle + 1, middle + _REWRAPPED):
            if len(below) >= reach:
                break
            below += on_line(line)
        return cls(above + on_line(middle) + below, len(above), len(above) + len(on_line(middle)))


def stands_at(old: Tokens, old_line: int, new: Tokens, new_line: int) -> bool:
    """Whether a new line reads as an old one did, though lines may have been split or joined."""
    # A finding on a line with no code is about a comment, or about the layout.
    then, now = (old.code, new.code) if old.code(old_line) else (old.with_comments, new.with_comments)
    was, is_now = then(old_line), now(new_line)
    if not was or not is_now or was == is_now:
        return was == is_now
    if not _may_overlap(was, is_now):
        return False
    before, after = _Stretch.around(then, old_line, len(is_now)), _Stretch.around(now, new_line, len(was))
    # Lay the two stretches over each other in each way that lets the two lines overlap.
    for shift in range(after.start - before.end + 1, after.end - before.start):
        start, end = min(before.start, after.start - shift), max(before.end, after.end - shift)
        is_inside = min(start, start + shift) >= 0 and end <= len(before.tokens)
        if is_inside and before.tokens[start:end] == after.tokens[start + shift : end + shift]:
            return True
    return False


def _may_overlap(old: list[str], new: list[str]) -> bool:
    """Whether one line holds the other, or starts as the other ends. Most edited lines do neither."""
    return any(
        one[at : at + len(other)] == other[: len(one) - at]
        for one, other in ((old, new), (new, old))
        if other[0] in one
        for at, token in enumerate(one)
        if token == other[0]
    )


def survival(old: Tokens, old_line: int, new: Tokens, new_line: int) -> Survival:
    """`new_line` is where the old line went, or what is in its place."""
    if stands_at(old, old_line, new, new_line):
        return Survival.STANDS
    now = new.code(new_line)
    if not now or old.has_near(old_line, new, new_line):
        return Survival.REMOVED
    was, words = Counter(old.words(old_line)), Counter(new.words(new_line))
    return Survival.EDITED if likeness(was, words) >= 0.5 else Survival.REPLACED
