"""Pairing the findings of one file that a diff of its lines accounts for."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from operator import attrgetter, itemgetter

from cas.findings.lines import indent_of
from cas.findings.messages import (
    Rewording,
    gist,
    measures_file,
    names_same_position,
    resembles,
    speaks_of_file,
    without_path,
)
from cas.findings.model import COLUMN, LINE, MESSAGE, RULE, Row
from cas.findings.pairing import Pairing, Pairs, about_whole_file, kind, passing, rule_of
from cas.findings.parts import Code
from cas.findings.revision import Revision
from cas.findings.unknown_rules import UNKNOWN_RULE, is_read_better

_DEEPEST_INDENT = 300


def pair_by_lines(pairing: Pairing, revision: Revision, is_renamed: Callable[[str, str], bool]) -> None:
    old, new = revision.old, revision.new
    before = _Keys(old, {line: revision.lines.forward(line) for line in {row[LINE] for row in pairing.old}})
    after = _Keys(new, {row[LINE]: row[LINE] for row in pairing.new})

    def keeps_subject(was: Row, now: Row) -> bool:
        if rule_of(was) == UNKNOWN_RULE and not resembles(was[MESSAGE], now[MESSAGE]):
            return False
        code = old.source.statement(was[LINE]), new.source.statement(now[LINE])
        return Rewording(was[MESSAGE], now[MESSAGE], *code, is_renamed).keeps_subject()

    def one_for_one(olds: list[Row], news: list[Row]) -> Pairs:
        """Where one side has more, it takes a diff of words to tell which."""
        pairs = enumerate(zip(olds, news, strict=True)) if len(olds) == len(news) else ()
        return [
            (at, at)
            for at, (was, now) in pairs
            if was[MESSAGE] == now[MESSAGE]
            or (keeps_subject(was, now) and names_same_position(was[MESSAGE], now[MESSAGE]))
        ]

    pairing.pair_equal(before.untouched(pairing.old), after.untouched(pairing.new))
    if pairing.is_done:
        return
    pairing.pair(before.kind_on_line, after.kind_on_line)
    pairing.pair(before.whole_file, after.whole_file)
    pairing.pair(before.kind_beyond_the_text, after.kind_beyond_the_text)
    pairing.pair(before.rule_at_place, after.rule_at_place, passing(keeps_subject))
    pairing.pair(before.line, after.line, passing(is_read_better))
    pairing.pair(_Keys(old, revision.touched_up).kind_on_line, after.kind_on_line, one_for_one)


class _Keys:
    """What the passes compare, in one version of a file. `lines` gives the new number of each line."""

    def __init__(self, code: Code, lines: Mapping[int, int | None]) -> None:
        self._code, self._source = code, code.source
        self._lines = lines

    def untouched(self, rows: list[Row]) -> Iterable[Hashable]:
        """Nearly all findings pair by this key, so it is made for whole columns at once."""
        lines, columns, rules, messages = (map(itemgetter(at), rows) for at in (LINE, COLUMN, RULE, MESSAGE))
        return zip(map(self._lines.get, lines), columns, map(attrgetter("id"), rules), messages, strict=True)

    def line(self, row: Row) -> int | None:
        return self._lines[row[LINE]]

    def kind_on_line(self, row: Row) -> Hashable | None:
        """The line was indented or respaced, or a number in the message changed."""
        line = self._lines.get(row[LINE])
        return None if line is None else (line, row[RULE].id, gist(row[MESSAGE]))

    def whole_file(self, row: Row) -> Hashable | None:
        """Such a finding stands at the file's start, but so does one about a definition that begins there."""
        message = row[MESSAGE]
        if not about_whole_file(row):
            return kind(row) if measures_file(message) else None
        if row[LINE] and not speaks_of_file(message) and self._code.structure.holder(1):
            return None
        return (row[RULE].id, without_path(message, self._code.path))

    def kind_beyond_the_text(self, row: Row) -> Hashable | None:
        return kind(row) if self._source.text(row[LINE]) is None else None

    def rule_at_place(self, row: Row) -> Hashable | None:
        """The message changed though the code did not. Columns count from the end of the indentation."""
        line = self._lines[row[LINE]] if row[LINE] else 0
        if line is None:
            return None
        text = self._source.raw[row[LINE] - 1] if self._source.text(row[LINE]) else b""
        return (line, max(row[COLUMN] - 1 - indent_of(text[:_DEEPEST_INDENT]), 0), row[RULE].id)
