"""One file's findings as an object: sorted, in columns, with no path and no shared table."""

from __future__ import annotations

from functools import lru_cache
from itertools import accumulate
from operator import add, sub
from typing import Any

from cas.findings.model import Columns, Finding, Row, Rule, findings_of
from cas.store.objects import FINDINGS, Objects, load, structure


def encode_rows(rows: list[Row]) -> tuple[bytes, list[Rule]]:
    """The object's bytes, and its table of rules. Sorts `rows`.

    The layout is the one whose deltas are smallest. Lines are gaps, so an inserted line changes one number.
    Rules and messages are spelled out, since a new one would renumber the rest, and zstd finds the repeats.
    There are two columns and not six, since each is one more place that a new finding changes.
    """
    rows.sort()
    lines, columns, end_lines, end_columns, rules, messages = zip(*rows, strict=True)
    table = sorted(set(rules))
    keys = {rule: at if at and table[at - 1].id == rule.id else rule.id for at, rule in enumerate(table)}
    spans: list[int | None] = list(map(sub, end_lines, lines))
    if 0 in end_lines:
        spans = [span if end else None for span, end in zip(spans, end_lines, strict=True)]
    positions: list[Any] = [0] * (4 * len(rows))
    positions[0::4] = map(sub, lines, (0, *lines))
    positions[1::4], positions[2::4], positions[3::4] = columns, spans, end_columns
    texts: list[Any] = [0] * (2 * len(rows))
    texts[0::2], texts[1::2] = map(keys.__getitem__, rules), messages
    return structure((), (table, positions, texts)), table


@lru_cache(maxsize=1 << 12)
def _rule(fields: tuple[Any, ...]) -> Rule:
    """Files have the same few rules, and rules that are one object compare at once."""
    return Rule._make(fields)


def _columns(table: Any, positions: Any, texts: Any) -> Columns:
    by_key: dict[int | str, Rule] = {}
    for at, rule in enumerate(map(_rule, table)):
        by_key[at if rule.id in by_key else rule.id] = rule
    lines, spans = list(accumulate(positions[0::4])), positions[2::4]
    if None in spans:
        end_lines = [0 if span is None else line + span for line, span in zip(lines, spans, strict=True)]
    else:
        end_lines = list(map(add, lines, spans))
    rules = list(map(by_key.__getitem__, texts[0::2]))
    return lines, positions[1::4], end_lines, positions[3::4], rules, texts[1::2]


def rows_of(table: Any, positions: Any, texts: Any) -> list[Row]:
    """The rows of a findings blob's body."""
    return list(zip(*_columns(table, positions, texts), strict=True))


def read_rows(objects: Objects, hash: bytes) -> list[Row]:
    return rows_of(*load(objects, hash, FINDINGS)[1])


def read_findings(objects: Objects, hash: bytes, tool: str, path: str, *, suppressed: bool) -> list[Finding]:
    """Those that are `suppressed`, or else those that are open."""
    table, positions, texts = load(objects, hash, FINDINGS)[1]
    found = findings_of(tool, path, _columns(table, positions, texts))
    if all(_rule(fields).suppressed == suppressed for fields in table):
        return found
    return [finding for finding in found if finding.suppressed == suppressed]
