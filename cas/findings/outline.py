"""What cas needs to know of a file's syntax: its definitions, comments and attributes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

COMMENT, ATTRIBUTE = "comment", "attribute"
Span = tuple[int, int]  # the first and the last line, from 1

MINIFIED = 2000  # a line this long holds many definitions, which lines cannot tell apart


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
