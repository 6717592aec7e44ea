"""A file's definitions, comments and attributes: from its syntax tree, or else from its indentation."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from cas.findings.grammars import BLOCK, CLASS, Grammar, grammar_of, load_language
from cas.findings.lines import Source, indent_of
from cas.log import debug

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

    from tree_sitter import Node

COMMENT, ATTRIBUTE = "comment", "attribute"
Span = tuple[int, int]  # the first and the last line, from 1

# A syntax tree takes some 40 times the memory of its text.
_LARGEST_PARSED = 4 << 20
_TREES_KEPT = 4
_PIECES_KEPT = 4096
_LARGEST_PIECE = 1 << 17
_PIECE_START = rb"\n\n(?=[A-Za-z_@])"  # code at the left margin, after a blank line
_MINIFIED = 2000  # a line this long holds many definitions, which lines cannot tell apart

# An arrow function with no braces is a definition only in these, and elsewhere a mere callback.
_NAMING = frozenset({"variable_declarator", "public_field_definition", "field_definition"})
# These hold a definition together with its decorators or modifiers.
_PREFIXES = frozenset({"decorated_definition", "export_statement", "template_declaration"})
# The nodes that give a variable or a parameter its name, and their fields that hold something else.
_DECLARING = (
    r"parameter|pattern|declarator|^(let_|short_var_)?declaration|_spec$"
    r"|assignment$|named_expression|^for_|range_clause|^catch"
)
_NOT_DECLARED = ("value", "right", "type", "body", "condition")
_STRING_OR_COMMENT = rb"""(?x)
    "(?:\\.|[^"\\\n])*" | (?<!\w)'(?:\\.|[^'\\\n])*'
    | ( /\*(?s:.*?)(?:\*/|\Z) | <!--(?s:.*?)(?:-->|\Z) | (?<!\S)(?:\#|//|--\s).* )"""


class Definition:
    """A function, a class or type, or an indented block of a file that has no grammar.

    Its lines run from `start` to `end`, decorators and attributes included. Its name is on `header`.
    """

    __slots__ = ("end", "header", "kind", "name", "parent", "start")

    def __init__(self, kind: str, name: str, span: Span, header: int, parent: Definition | None) -> None:
        self.kind = kind
        self.name = name
        self.start, self.end = span
        self.header = header
        self.parent = parent

    def __repr__(self) -> str:
        return f"<{self.kind} {self.full_name}: lines {self.start} to {self.end}>"

    @property
    def full_name(self) -> str:
        return ".".join(reversed([definition.name for definition in self.outwards()]))

    def outwards(self) -> Iterator[Definition]:
        """This definition, and then each one around it."""
        definition: Definition | None = self
        while definition:
            yield definition
            definition = definition.parent


class Remark(NamedTuple):
    """A comment, or an attribute: `#[allow(x)]`, `@SuppressWarnings("x")`, a decorator or a `#pragma`."""

    kind: str
    text: str  # with its markers
    line: int
    column: int  # in bytes, from 1
    end_line: int
    alone: bool  # no code stands before it on its line
    subject: Span  # the statement or definition that follows it if it is alone, else the one on its line
    block: Span  # the block, bracket or file that holds it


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
        return [each for each in found if len(self.lines[each.start - 1]) < _MINIFIED]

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


def _outline(lines: list[bytes], grammar: Grammar) -> _Outline:
    tree = _SyntaxTree(lines, grammar)
    return _Outline(list(tree.definitions()), list(tree.remarks()))


@lru_cache(maxsize=_PIECES_KEPT)
def _definitions_in(path: str, piece: bytes) -> list[Definition] | None:
    """Their lines count from the start of the piece. None if it does not parse by itself."""
    grammar = grammar_of(path)
    assert grammar
    lines = piece.split(b"\n")
    debug("Parsing %s in part, %d lines", path, len(lines))
    tree = _SyntaxTree(lines, grammar)
    return None if tree.has_error else list(tree.definitions())


@lru_cache(maxsize=_TREES_KEPT)
def _reader(structure: Structure) -> _SyntaxTree | _Indentation:
    grammar, lines = structure.grammar, structure.lines
    if not grammar:
        return _Indentation(lines)
    debug("Parsing %s, %d lines", structure.path, len(lines))
    return _SyntaxTree(lines, grammar)


class _SyntaxTree:
    def __init__(self, lines: list[bytes], grammar: Grammar) -> None:
        from tree_sitter import Parser

        self._lines = lines
        self._grammar = grammar
        self._text = b"\n".join([*lines, b""])
        self._root = Parser(load_language(grammar.module, grammar.entry)).parse(self._text).root_node
        self.has_error = self._root.has_error

    def definitions(self) -> Iterator[Definition]:
        """Only the nodes that hold a sign of a definition are visited, which spares most of a tree."""
        signs = [found.start() for found in re.finditer(self._grammar.sign, self._text)]
        waiting: list[tuple[Node, Node | None, Definition | None]] = [(self._root, None, None)]
        while waiting:
            node, holder, parent = waiting.pop()
            kind = self._grammar.definitions.get(node.type)
            if kind and (name := self._name(node, kind)):
                header = name[0].start_point[0] + 1
                span = (min(self._first_line(node, holder), header), _span(node)[1])
                parent = Definition(kind, " ".join(map(self._words, name)), span, header, parent)
                yield parent
            start, end = node.byte_range
            if end - start < _MINIFIED or node.start_point[0] != node.end_point[0]:
                within = signs[bisect_left(signs, start) : bisect_left(signs, end)]
                waiting += [(child, node, parent) for child in _children_at(node, within)]

    def _name(self, node: Node, kind: str) -> list[Node]:
        """The parts of a definition's name. A mere mention of a type has none, nor has a mere callback."""
        field = node.child_by_field_name
        if kind == CLASS and node.type.endswith(("_specifier", "mod_item")) and not field("body"):
            return []
        parts = [field("name")]
        if node.type == "impl_item":  # Rust: `impl Display for Point`
            parts = [field("trait"), field("type")]
        elif receiver := field("receiver"):  # Go: `func (p Point) String()`
            parts[:0] = [each.child_by_field_name("type") for each in receiver.named_children]
        elif field("declarator"):  # C and C++
            parts = [_declared(node)]
        elif not parts[0]:
            parts = _borrowed_name(node)
        return [part for part in parts if part]

    def _words(self, node: Node) -> str:
        """A node's text, free of what a formatter would change."""
        text = self._text[node.start_byte : min(node.end_byte, node.start_byte + 200)]
        return b"".join(text.translate(None, b"'\"`").split()).decode("utf-8", "replace")

    def _first_line(self, node: Node, holder: Node | None) -> int:
        if holder and holder.type in _PREFIXES:
            node = holder
        while (before := node.prev_named_sibling) and before.type in ("attribute_item", "decorator"):
            node = before
        return node.start_point[0] + 1

    def declares(self, line: int, column: int) -> bool:
        start = len(self._lines[line - 1].decode("utf-8", "replace")[: column - 1].encode())
        node = self._root.descendant_for_point_range((line - 1, start), (line - 1, start + 1))
        if node and node.parent and node.parent.type == "expression_list":  # Go: `a, b := ...`
            node = node.parent
        if not node or not node.parent or not re.search(_DECLARING, node.parent.type):
            return False
        return node not in map(node.parent.child_by_field_name, _NOT_DECLARED)

    def remarks(self) -> Iterator[Remark]:
        """Ask the tree about each place where a remark could start, which is quicker than walking it."""
        done = 0
        for found in re.finditer(self._grammar.remark_start, self._text):
            if found.start() >= done and (node := self._remark_at(found.start())):
                kind = ATTRIBUTE if node.type in self._grammar.attributes else COMMENT
                done = node.end_byte if kind == COMMENT else found.end()
                yield self._remark(node, kind)

    def _remark_at(self, offset: int) -> Node | None:
        node = self._root.descendant_for_byte_range(offset, offset + 1)
        while node and node.start_byte == offset:
            if node.type.endswith("comment") or node.type in self._grammar.attributes:
                return node
            node = node.parent
        return None

    def _remark(self, node: Node, kind: str) -> Remark:
        line, end_line = _span(node)
        column = node.start_point[1]
        alone = not self._lines[line - 1][:column].strip()
        holder = node.parent or self._root
        subject: Node | None
        if holder.type == "modifiers":  # Java keeps annotations inside what they annotate
            subject = holder.parent
        elif alone or kind == ATTRIBUTE:
            subject = self._code_after(node)
        else:
            subject = self._code_on(line)
        text = self._text[node.start_byte : node.end_byte].decode("utf-8", "replace").rstrip()
        span = _span(subject or node)
        return Remark(kind, text, line, column + 1, end_line, alone, span, _span(holder))

    def _code_after(self, remark: Node) -> Node | None:
        node = remark.next_named_sibling
        while node and (node.type.endswith("comment") or node.type in self._grammar.attributes):
            node = node.next_named_sibling
        # Python's grammar puts a comment at the head of a block before that block.
        return node.named_child(0) if node and node.type in ("block", "statement_list") else node

    def _code_on(self, line: int) -> Node | None:
        """The largest statement or expression that starts where a line's code does."""
        start = (line - 1, indent_of(self._lines[line - 1]))
        node = self._root.descendant_for_point_range(start, (start[0], start[1] + 1))
        while node and (parent := node.parent) and parent.start_byte == node.start_byte:
            if parent == self._root or parent.type in ("block", "statement_list"):
                break
            node = parent
        return node


def _children_at(node: Node, offsets: list[int]) -> Iterator[Node]:
    """A node's named children that hold any of these offsets, from the last to the first."""
    for child in reversed(node.named_children) if offsets else ():
        if child.start_byte <= offsets[-1]:
            if offsets[bisect_left(offsets, child.start_byte)] < child.end_byte:
                yield child
            if child.start_byte <= offsets[0]:
                return


def _span(node: Node) -> Span:
    first, (last, column) = node.start_point[0], node.end_point
    return first + 1, max(first + 1, last + bool(column))  # some nodes take in the end of their last line


def _declared(node: Node) -> Node:
    """The name inside a declarator of C or C++, such as `parse` in `*parse(void)`."""
    while True:
        inner = node.child_by_field_name("declarator")
        if not inner and node.type.endswith("_declarator") and node.named_children:
            inner = node.named_children[-1]
        if not inner:
            return node
        node = inner


def _borrowed_name(node: Node) -> list[Node | None]:
    """What a nameless function or type goes by: `load = () => ...`, or `test("loads", () => ...)`."""
    holder, body = node.parent, node.child_by_field_name("body")
    is_expression = node.type == "arrow_function" and body and body.type != "statement_block"
    if is_expression and holder and holder.type not in _NAMING:
        return []
    if holder and holder.type == "arguments" and holder.parent:
        title = holder.named_child(0)
        if title and title.type in ("string", "template_string"):
            return [holder.parent.child_by_field_name("function"), title]
        holder = holder.parent.parent if holder.named_child_count == 1 else None
        if holder and holder.type != "variable_declarator":
            return []
    fields = ("name", "key", "left", "property", "declarator")
    return [next(filter(None, map(holder.child_by_field_name, fields)), None)] if holder else []


class _Indentation:
    """Any other text. A line at the left margin or inside a block opens one if deeper lines follow it."""

    def __init__(self, lines: list[bytes]) -> None:
        self._lines = lines

    @cached_property
    def _ends(self) -> dict[int, int]:
        """For each line that is not blank, the last of the deeper lines that follow it, or itself."""
        ends: dict[int, int] = {}
        opened: list[tuple[int, int]] = []
        last = 0
        for number, line in enumerate(self._lines, 1):
            if line.strip():
                indent = indent_of(line)
                while opened and opened[-1][0] >= indent:
                    ends[opened.pop()[1]] = last
                opened.append((indent, number))
                ends[number] = last = number
        return ends | {number: last for _, number in opened}

    def definitions(self) -> Iterator[Definition]:
        """Blocks two deep, as a class and its methods are. Deeper ones are mostly loops and conditions."""
        outer = None
        covered = 0
        for start, end in self._ends.items():
            if end > start > covered:
                name = b" ".join(self._lines[start - 1][:200].split()).decode("utf-8", "replace")
                if outer and start <= outer.end:
                    covered = end
                    yield Definition(BLOCK, name, (start, end), start, outer)
                else:
                    outer = Definition(BLOCK, name, (start, end), start, None)
                    yield outer

    def declares(self, line: int, column: int) -> bool:
        text = self._lines[line - 1].decode("utf-8", "replace")
        return bool(re.match(r"\w+\s*:?=(?!=)", text[column - 1 :]))

    def remarks(self) -> Iterator[Remark]:
        """Comments in the common styles, outside quotes."""
        offsets = [0, *accumulate(len(line) + 1 for line in self._lines)]
        code = list(self._ends)
        for found in re.finditer(_STRING_OR_COMMENT, b"\n".join(self._lines)):
            if found[1]:
                line, end_line = bisect_right(offsets, found.start()), bisect_right(offsets, found.end() - 1)
                column = found.start() - offsets[line - 1]
                alone = not self._lines[line - 1][:column].strip()
                first = code[min(bisect_right(code, end_line), len(code) - 1)] if alone else line
                text = found[1].decode("utf-8", "replace").rstrip()
                subject, block = (first, self._ends[first]), (1, len(self._lines))
                yield Remark(COMMENT, text, line, column + 1, end_line, alone, subject, block)
