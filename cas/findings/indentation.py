"""The outline of a file that has no grammar, or is too large to parse."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from cas.findings.grammars import BLOCK
from cas.findings.lines import indent_of
from cas.findings.outline import COMMENT, Definition, Remark

_STRING_OR_COMMENT = rb"""(?x)
    "(?:\\.|[^"\\\n])*" | (?<!\w)'(?:\\.|[^'\\\n])*'
    | ( /\*(?s:.*?)(?:\*/|\Z) | <!--(?s:.*?)(?:-->|\Z) | (?<!\S)(?:\#|//|--\s).* )"""


class Indentation:
    """A line at the left margin or inside a block opens one if deeper lines follow it."""

    def __init__(self, lines: Sequence[bytes]) -> None:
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
