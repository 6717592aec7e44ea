"""Two versions of one file, and what the edits between them did to its definitions."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from itertools import chain

from cas.findings.grammars import grammar_of
from cas.findings.lines import Source, has_word, indent_of
from cas.findings.parts import Code, Part, pair_parts
from cas.findings.words import WordMap, words_on

_LONGEST_TOUCHED_UP = 300  # bytes: a longer line has room for one finding to go and another to come
_NO_DEFINITION = re.compile(
    rb"\s*(?:\W|(?:if|elif|else|for|while|do|try|except|catch|finally|with|switch|case|match|return|assert)\b)"
).match


def heading(line: bytes) -> bytes:
    """What a bare line has before its first bracket: of a definition's first line, the part that lasts."""
    return line.partition(b"(")[0]


class Revision:
    def __init__(self, old: Code, new: Code) -> None:
        self.old, self.new = old, new
        self.lines = old.source.mapped_to(new.source)

    @cached_property
    def successors(self) -> dict[Part, Part]:
        """The new part for each old one that is still where it was. This parses both versions."""
        return pair_parts(self.old.top_level, self.new.top_level, self.lines)

    @cached_property
    def survivors(self) -> set[Part]:
        return set(self.successors.values())

    @cached_property
    def renamed_definitions(self) -> set[tuple[str, str]]:
        return {
            (old.short_name, new.short_name) for old, new in self.successors.items() if old.name != new.name
        }

    @cached_property
    def swaps(self) -> Counter[tuple[str, str]]:
        """How often the edits put one word exactly where another stood."""
        old, new = self.old.source, self.new.source
        edits = (
            WordMap(words_on(old, removed), words_on(new, added))
            for removed, added in self.lines.hunks
            if removed and added
        )
        return Counter(chain.from_iterable(map(WordMap.swapped, edits)))

    @cached_property
    def touched_up(self) -> dict[int, int]:
        """The new numbers of the single lines that were edited in place, and keep half their words."""
        old, new = self.old.source, self.new.source
        lines = {}
        for removed, added in self.lines.hunks:
            if len(removed) == len(added) == 1 and len(new.bare[added.start - 1]) <= _LONGEST_TOUCHED_UP:
                before, after = old.words(removed.start), new.words(added.start)
                if 2 * len(before & after) >= min(len(before), len(after)):
                    lines[removed.start] = added.start
        return lines

    @cached_property
    def added_lines(self) -> list[int]:
        return list(chain.from_iterable(hunk.added for hunk in self.lines.hunks))

    @cached_property
    def lost_words(self) -> set[str]:
        return set(words_on(self.old.source, *(hunk.removed for hunk in self.lines.hunks)))

    @cached_property
    def gained_words(self) -> set[str]:
        return set(words_on(self.new.source, *(hunk.added for hunk in self.lines.hunks)))

    @cached_property
    def keeps_definitions(self) -> bool:
        """Whether it is plain without parsing that none came or went, since only statements were edited."""
        grammar = grammar_of(self.old.path)
        if not grammar or grammar is not grammar_of(self.new.path) or self.may_rehouse_lines:
            return False
        old, new = self.old.source.raw, self.new.source.raw
        has_sign, is_statement = re.compile(grammar.sign).search, re.compile(grammar.statement).search
        return all(
            is_statement(text) and not has_sign(text + b"\n")
            for removed, added in self.lines.hunks
            for text in chain(
                old[removed.start - 1 : removed.stop - 1], new[added.start - 1 : added.stop - 1]
            )
        )

    @cached_property
    def may_rehouse_lines(self) -> bool:
        """Whether a line that the diff keeps may now be in another definition, by a look at indentation.

        That takes an edit which changes the headings that are open at its end.
        """
        return any(
            _open_headings(self.old.source, removed) != _open_headings(self.new.source, added)
            for removed, added in self.lines.hunks
        )


def _open_headings(source: Source, lines: range) -> list[bytes]:
    """The headings among some lines under which the next line of code stands."""
    following = next(filter(has_word, source.raw[lines.stop - 1 : lines.stop + 20]), b"")
    depth = indent_of(following)
    headings = []
    for line in reversed(lines):
        text = source.raw[line - 1]
        if indent_of(text) < depth and not _NO_DEFINITION(text.lstrip() or b"."):
            headings.append(heading(source.bare[line - 1]))
            depth = indent_of(text)
    return headings
