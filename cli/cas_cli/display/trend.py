"""A trend as a chart of block characters."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import cas
from cas.analysis.exits import Exits
from cas.output.trend import (
    NO_HISTORY,
    changes_sentence,
    day,
    pace_sentence,
    positions,
    samples,
    signed,
    switch_sentences,
    trend_csv,
)
from cas.text import plural
from cas_cli import terminal
from cas_cli.display.table import Cell, rest, table
from cas_cli.terminal import paint, safe

if TYPE_CHECKING:
    from cas.analysis.trend import Point, Trend

_HEIGHT = 8
_WIDEST = 120
_SPARK = 20
_GROUPS_SHOWN = 15
_MARKS_SHOWN = 8


def print_trend(project: cas.Project, format: str = "text", everything: bool = False, **options: Any) -> None:
    trend = project.trend(**options)
    if format == "json":
        terminal.echo_json(trend.to_json())
    elif format == "csv":
        terminal.write(trend_csv(trend).encode(errors="backslashreplace"))
    elif trend.points:
        terminal.echo(*trend_lines(trend, everything=everything))
    elif options.get("since"):
        terminal.echo(f"There is no audited checkpoint since {terminal.safe(options['since'])}")
    else:
        terminal.echo(terminal.fold(NO_HISTORY))


def _blocks() -> str:
    """Nine fillings of a cell, from empty to full."""
    is_unicode = (getattr(sys.stdout, "encoding", None) or "").lower().startswith("utf")
    return " " + "".join(map(chr, range(0x2581, 0x2589))) if is_unicode else " ..:::###"


def _spark(values: Sequence[int], low: int, high: int, blocks: str) -> str:
    return "".join(blocks[1 + 7 * (value - low) // (high - low or 1)] if value else " " for value in values)


def _mark(point: Point) -> str:
    ways = {switch.on for switch in point.switches}
    return "*" if len(ways) > 1 else "^" if True in ways else "v" if ways else "|" if point.name else ""


def _chart(points: Sequence[Point], places: Sequence[float]) -> list[str]:
    blocks, high = _blocks(), max(point.open for point in points)
    margin = max(len(f"{high:,}"), len("hidden" if any(p.exits.hidden for p in points) else "fixed"))
    width = max(min(terminal.columns() or 80, _WIDEST) - margin - 2, 24)
    heights = [points[at].open for at in samples(places, width)]
    # An axis from zero would flatten the slow change of a large number, so it starts below the lowest point.
    lowest = min(point.open for point in points)
    low = max(lowest - max((high - lowest) // 4, 1), 0)
    eighths = [-(-8 * _HEIGHT * (height - low) // (high - low or 1)) for height in heights]
    labels = {_HEIGHT - 1: f"{high:,}", 0: f"{low:,}"}
    rows = [
        (labels.get(row, ""), "".join(blocks[min(max(filled - 8 * row, 0), 8)] for filled in eighths), "blue")
        for row in reversed(range(_HEIGHT))
    ]
    new, fixed, hidden, marks = [0] * width, [0] * width, [0] * width, [" "] * width
    for point, place in zip(points, places, strict=True):
        column = math.ceil(place * (width - 1))
        new[column] += point.new
        fixed[column] += point.exits.progress
        hidden[column] += point.exits.hidden
        if point.switches or (point.name and marks[column] == " "):
            marks[column] = _mark(point)
    most = max(*new, *fixed, *hidden)
    rows += [("", "".join(marks), "yellow")] * (set(marks) != {" "})
    rows += [("new", _spark(new, 0, most, blocks), "red"), ("fixed", _spark(fixed, 0, most, blocks), "green")]
    rows += [("hidden", _spark(hidden, 0, most, blocks), "yellow")] * any(hidden)
    first, last = points[0].timestamp, max(point.timestamp for point in points)
    start, end = (f"{t:%H:%M:%S} UTC" if day(first) == day(last) else day(t) for t in (first, last))
    rows.append(("", start + end.rjust(width - len(start)), "dim"))
    return [
        f"{paint(label.rjust(margin), 'dim')}  {paint(text.rstrip(), style)}".rstrip()
        for label, text, style in rows
    ]


def _marks(points: Sequence[Point], most: int | None) -> list[str]:
    rows: list[list[Cell]] = [
        [(_mark(point), "yellow"), day(point.timestamp), (point.id, "dim"), text]
        for point in points
        if point.name or point.switches
        for text in filter(None, (point.name, *switch_sentences(point.switches)))
    ]
    # Where there are too many, names give way first: a switch changes what the numbers mean.
    ranked = sorted(range(len(rows)), key=lambda at: (rows[at][0] == ("|", "yellow"), -at))
    shown = [rows[at] for at in sorted(ranked[:most])]
    return [*table(shown, shrink=(3,)), *rest(len(rows) - len(shown), "more marks")]


def sparkline(values: Sequence[int], places: Sequence[float], width: int) -> str:
    sampled = [values[at] for at in samples(places, width)]
    return _spark(sampled, min(sampled), max(sampled), _blocks())


def _style_of(change: int, hidden: int) -> str | None:
    """A fall is green only if it is still a fall without the findings that were hidden."""
    return "red" if change > 0 else "green" if change + hidden < 0 else "yellow" if change else None


def _groups(trend: Trend, places: Sequence[float], most: int | None) -> list[str]:
    rows: list[list[Cell]] = []
    for group in trend.groups[:most]:
        name, open, new, _ = group
        change = open[-1] - open[0]
        rows.append(
            [
                name or "(none)",
                f"{open[-1]:,}",
                (signed(change), _style_of(change, group.exits.hidden)),
                f"{sum(new):,}",
                f"{group.exits.progress:,}",
                (f"{group.exits.hidden:,}" if group.exits.hidden else "", "yellow"),
                (sparkline(open, places, _SPARK), "blue"),
            ]
        )
    header = ((trend.by or "").upper(), "OPEN", "CHANGE", "NEW", "FIXED", "HIDDEN", "TREND")
    return [
        *table(rows, header, right=(1, 2, 3, 4, 5), shrink=(0,), drop=(6,)),
        *rest(len(trend.groups) - len(rows)),
    ]


def trend_lines(trend: Trend, *, everything: bool) -> list[str]:
    points, places = trend.points, positions(trend.points)
    first, last = points[0], points[-1]
    where = f" on {safe(trend.branch)}" if trend.branch else ""
    totals = changes_sentence(
        sum(point.new for point in points), Exits.summed(point.exits for point in points)
    )
    summary = f"{last.open:,} open, from {first.open:,} on {day(first.timestamp)}: {totals}"
    sections = [
        [paint(f"Open findings{where}, over {plural(len(points), 'checkpoint')}", "bold")],
        _chart(points, places) if len(points) > 1 and any(point.open for point in points) else [],
        _marks(points, None if everything else _MARKS_SHOWN),
        _groups(trend, places, None if everything else _GROUPS_SHOWN),
    ]
    lines = [line for section in sections if section for line in [*section, ""]]
    return [
        *lines,
        terminal.fold(summary) if len(points) > 1 else f"{last.open:,} open",
        pace_sentence(trend),
    ]
