"""The outline of a file whose language has a tree-sitter grammar."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from cas.findings.grammars import CLASS, Grammar, load_language
from cas.findings.lines import indent_of
from cas.findings.outline import ATTRIBUTE, COMMENT, MINIFIED, Definition, Remark, Span

if TYPE_CHECKING:
    from tree_sitter import Node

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


class SyntaxTree:
    def __init__(self, lines: Sequence[bytes], grammar: Grammar) -> None:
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
            if end - start < MINIFIED or node.start_point[0] != node.end_point[0]:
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
