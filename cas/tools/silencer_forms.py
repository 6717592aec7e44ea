"""The ways in which a linter lets the source silence it. Each tool's record lists its own."""

from __future__ import annotations

from typing import Literal, NamedTuple

# What a suppression covers:
#   line       the line that it stands on
#   next-line  the next line of code
#   nearest    after code, that line; on a line of its own, the next line of code
#   statement  the statement or definition that it stands on or before, with all that is nested in it
#   scope      after code, that line; on a line of its own, the rest of the block around it
#   region     all from here to the end of the file
#   file       the whole file
#   head       the whole file, but only from above the first line of code
#   module     the block that it stands in, or else its file and the modules below that file
Reach = Literal["line", "next-line", "nearest", "statement", "scope", "region", "file", "head", "module"]


class Form(NamedTuple):
    """One way to write a suppression.

    `pattern` is searched for in each comment, marks included. Its group `rules` holds the rules that the
    suppression names, and one that names none silences them all.
    """

    # Every instance and every `until` holds this, whatever its case and spaces. A file is parsed only for it.
    word: str
    pattern: str
    reach: Reach
    until: str = ""  # the pattern of a comment that ends a scope or region early, for the `rules` it names
    opens: str = ""  # how the comment starts, where `pattern` is for each of several entries in it
    attribute: bool = False  # it is code, such as `#[allow(...)]`, and not a comment
    aliases: bool = False  # it may also name groups of rules, or use names that reports do not give
    in_strings: bool = False  # the tool obeys the words anywhere on a line, even in a string
    weakens: bool = False  # it lowers a rule's severity or sets its options, and the rule stays on
