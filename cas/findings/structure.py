"""A file's definitions, comments and attributes: from its syntax tree, or else from its indentation."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from cas.findings.grammars import Grammar, grammar_of
from cas.findings.indentation import Indentation
from cas.findings.lines import Source
from cas.findings.outline import ATTRIBUTE as ATTRIBUTE
from cas.findings.outline import COMMENT as COMMENT
from cas.findings.outline import MINIFIED
from cas.findings.outline import Definition as Definition
from cas.findings.outline import Remark as Remark
from cas.findings.outline import Span as Span
from cas.findings.syntax_tree import SyntaxTree
from cas.log import debug

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future


# A syntax tree takes some 40 times the memory of its text.
_LARGEST_PARSED = 4 << 20
_TREES_KEPT = 4
_PIECES_KEPT = 4096
_LARGEST_PIECE = 1 << 17
_PIECE_START = rb"\n\n(?=[A-Za-z_@])"  # code at the left margin, after a blank line


class _Outline(NamedTuple):
    """All that one parse of a whole file gives."""

    definitions: list[Definition]
    remarks: list[Remark]


class Structure:
    """The parts of one file. Nothing is parsed until it is asked for."""

    def __init__(self, path: str, source: Source) -> None:
        self.path = path
        self.lines = source.raw
        self.grammar = grammar_of(path) if sum(map(len, self.lines)) <= _LARGEST_PARSED else None
        self._ahead: Future[_Outline] | None = None

    def parse_ahead(self, pool: Executor) -> None:
        if self.grammar and not self._ahead and "definitions" not in vars(self):
            debug("Parsing %s, %d lines", self.path, len(self.lines))
            self._ahead = pool.submit(_outline, self.lines, self.grammar)

    @cached_property
    def _outline(self) -> _Outline | None:
        """None unless it was to be parsed ahead. If no thread has begun with it, this one does not wait."""
        if not self._ahead or not self.grammar:
            return None
        return _outline(self.lines, self.grammar) if self._ahead.cancel() else self._ahead.result()

    @cached_property
    def definitions(self) -> list[Definition]:
        """In the file's order, so that each comes before those inside it."""
        found = self._outline.definitions if self._outline else self._definitions_by_piece()
        if found is None:
            found = list(_reader(self).definitions())
        return [each for each in found if len(self.lines[each.start - 1]) < MINIFIED]

    def _definitions_by_piece(self) -> list[Definition] | None:
        """Versions of a file share most of their top-level pieces, so each piece is parsed only once.

        None if the file has to be read whole. A cut inside a string or a bracket shows as a syntax error.
        """
        if not self.grammar:
            return None
        pieces = re.split(_PIECE_START, b"\n".join(self.lines))
        if len(pieces) == 1 or max(map(len, pieces)) > _LARGEST_PIECE:
            return None
        placed: dict[Definition | None, Definition] = {}
        above = 0
        for piece in pieces:
            found = _definitions_in(self.path, piece)
            if found is None:
                return None
            for each in found:
                span, parent = (above + each.start, above + each.end), placed.get(each.parent)
                placed[each] = Definition(each.kind, each.name, span, above + each.header, parent)
            above += piece.count(b"\n") + 2
        return list(placed.values())

    @cached_property
    def remarks(self) -> list[Remark]:
        """In the file's order. Words inside a string are no remark."""
        return self._outline.remarks if self._outline else list(_reader(self).remarks())

    @cached_property
    def _starts(self) -> list[int]:
        return [definition.start for definition in self.definitions]

    def holder(self, line: int) -> Definition | None:
        """The innermost definition that holds a line, or None at the top level."""
        begun = bisect_right(self._starts, line)
        definition = self.definitions[begun - 1] if begun else None
        while definition and definition.end < line:
            definition = definition.parent
        return definition

    @cached_property
    def comment_mark(self) -> bytes:
        """What every line of a comment holds, so that the other lines need no parsing. It may be empty."""
        return self.grammar.comment_mark if self.grammar else b""

    def declares(self, line: int, column: int) -> bool:
        """Whether the word at a place is the name that a variable or a parameter is given there."""
        return _reader(self).declares(line, column)


_shared: WeakKeyDictionary[Source, dict[str, Structure]] = WeakKeyDictionary()


def structure_of(path: str, source: Source) -> Structure:
    """The one Structure of a source, so that it is parsed once however many tools ask."""
    by_path = _shared.setdefault(source, {})
    if path not in by_path:
        by_path[path] = Structure(path, source)
    return by_path[path]


def _outline(lines: Sequence[bytes], grammar: Grammar) -> _Outline:
    tree = SyntaxTree(lines, grammar)
    return _Outline(list(tree.definitions()), list(tree.remarks()))


@lru_cache(maxsize=_PIECES_KEPT)
def _definitions_in(path: str, piece: bytes) -> list[Definition] | None:
    """Their lines count from the start of the piece. None if it does not parse by itself."""
    grammar = grammar_of(path)
    assert grammar
    lines = piece.split(b"\n")
    debug("Parsing %s in part, %d lines", path, len(lines))
    tree = SyntaxTree(lines, grammar)
    return None if tree.has_error else list(tree.definitions())


@lru_cache(maxsize=_TREES_KEPT)
def _reader(structure: Structure) -> SyntaxTree | Indentation:
    grammar, lines = structure.grammar, structure.lines
    if not grammar:
        return Indentation(lines)
    debug("Parsing %s, %d lines", structure.path, len(lines))
    return SyntaxTree(lines, grammar)
