"""Open, new and fixed findings along one line of history."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import accumulate
from operator import sub
from typing import Any, NamedTuple

from cas.analysis import open_counts
from cas.analysis.exits import Exits
from cas.analysis.grouping import Grouping
from cas.analysis.line import Station
from cas.diff.changes import Cell, Step
from cas.errors import InputError
from cas.history import times
from cas.history.filters import note_absent
from cas.history.history import History
from cas.history.record import short_id
from cas.history.times import iso_of
from cas.history.tuples import WithAttributes

_PACE_WINDOW = timedelta(days=90)
_SHORTEST_SPAN = timedelta(hours=1)  # a few minutes' work says nothing about a day's


class Switch(NamedTuple):
    """A rule that was turned on or off (None for a whole tool), and the findings that it accounts for."""

    tool: str
    rule: str | None
    on: bool
    findings: int


class _Point(NamedTuple):
    id: str
    timestamp: datetime
    name: str | None
    tags: tuple[str, ...]
    commit: str | None
    open: int
    new: int
    fixed: int
    switches: tuple[Switch, ...]


class Point(WithAttributes, _Point):
    """One checkpoint. `new` and `fixed` count from the point before, and are 0 where there is none.

    `exits` says how the findings that left went.
    """

    exits: Exits = Exits()

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {
            "timestamp": iso_of(self.timestamp),
            "tags": [*self.tags],
            "switches": [switch._asdict() for switch in self.switches],
            **self.exits.to_json(),
        }


class _Group(NamedTuple):
    name: str
    open: list[int]
    new: list[int]
    fixed: list[int]


class Group(WithAttributes, _Group):
    """One tool, rule, severity, folder or owner, with a number for each point, and all its `exits`."""

    exits: Exits = Exits()

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | self.exits.to_json()


class Pace(NamedTuple):
    """The change in open findings a day, without switches and hidden ones, and when that reaches zero."""

    per_day: float
    since: datetime
    zero_at: datetime | None

    def to_json(self) -> dict[str, Any]:
        return {
            "perDay": self.per_day,
            "since": iso_of(self.since),
            "zeroAt": self.zero_at and iso_of(self.zero_at),
        }


class Trend(NamedTuple):
    """`points` come oldest first, and `groups` with the most open findings first."""

    branch: str | None
    by: str | None
    points: list[Point]
    groups: list[Group]
    pace: Pace | None

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {
            "points": [point.to_json() for point in self.points],
            "groups": [group.to_json() for group in self.groups],
            "pace": self.pace and self.pace.to_json(),
        }


def trend(
    history: History,
    stations: Sequence[Station],
    grouping: Grouping,
    now: Sequence[open_counts.OpenCount] | None = None,
) -> Trend:
    """`now` are the chosen findings that are open at the last station, if the caller has counted them."""
    if not stations:
        return Trend(None, grouping.by, [], [], None)
    first, last = history.records([stations[0].entry, stations[-1].entry])
    switched = (tool for station in stations if station.step for tool, _, _ in station.step.switches)
    grouping.meet([*switched, *(audit.tool for audit in (*first.audits, *last.audits))])
    if now is None:
        count = open_counts.by_file if grouping.needs_files else open_counts.by_rule
        now = count(history.store, last, grouping.chosen) if grouping.by or grouping.chosen else []
    if grouping.chosen:
        counted = [list(filter(grouping.chosen.chooses, station.cells)) for station in stations]
        changes = [sum(cell.open for cell in cells) for cells in counted]
        opens = _open_at_each(sum(row.findings for row in now), changes)
        points = list(map(_point_of_cells, stations, opens, counted))
    else:
        counted = [station.cells for station in stations] if grouping.by else []
        points = list(map(_whole_point, stations, [None, *stations]))
    groups = _groups(counted, now, grouping) if grouping.by else []
    return Trend(stations[-1].entry.branch, grouping.by, points, groups, pace_of(points))


def asked_trend(
    history: History, stations: Sequence[Station], grouping: Grouping, paths: Sequence[str]
) -> Trend:
    """`trend`, for options that someone typed: a mistyped tool or path must not pass for a clean one."""
    found = trend(history, stations, grouping)
    if stations and (unknown := grouping.unknown_tools()):
        known = ", ".join(sorted(grouping.tools.values())) or "none"
        raise InputError(f"There is no audit by {min(unknown)}", f"The tools here are: {known}")
    if not any(point.open for point in found.points):
        note_absent(history, paths)
    return found


def _open_at_each(at_last: int, changes: Sequence[int]) -> list[int]:
    """The open findings at each point, worked back from the last by the change into each."""
    return list(accumulate(reversed(changes[1:]), sub, initial=at_last))[::-1]


def _point(station: Station, open: int, new: int, exits: Exits, switches: Iterable[Switch] = ()) -> Point:
    entry = station.entry
    about = (short_id(entry.hash), times.moment(entry.time), entry.name, entry.tags, entry.commit)
    point = Point(*about, open, new, exits.fates.total, tuple(switches))
    point.exits = exits
    return point


def _point_of_cells(station: Station, open: int, cells: Sequence[Cell]) -> Point:
    step = station.step
    if not step or not cells:
        return _point(station, open, 0, Exits())
    exits = Exits.summed(map(Exits.of, cells))
    return _point(station, open, sum(cell.new for cell in cells), exits, _switches(step, cells))


def _whole_point(station: Station, before: Station | None) -> Point:
    """A point of all findings. Its step's totals tell, unless a switch or a suppression is among them."""
    step = station.step
    if not step or not before or step.switches or station.open - before.open != step.new - step.fixed:
        return _point_of_cells(station, station.open, station.cells)
    fates = step.fates
    return _point(station, station.open, step.new, Exits(fates, 0, fates.silenced + fates.unchecked))


class _Tally:
    """One group, as its cells come in."""

    def __init__(self, length: int) -> None:
        self.open = 0
        self.changes, self.new, self.fixed = ([0] * length for _ in range(3))
        self.exits: list[Exits] = []

    def group(self, name: str) -> Group:
        group = Group(name, _open_at_each(self.open, self.changes), self.new, self.fixed)
        group.exits = Exits.summed(self.exits)
        return group


def _groups(
    counted: Sequence[Sequence[Cell]],
    now: Iterable[open_counts.OpenCount],
    grouping: Grouping,
) -> list[Group]:
    tallies: dict[str, _Tally] = defaultdict(lambda: _Tally(len(counted)))
    for row in now:
        for name in grouping.names(row):
            tallies[name].open += row.findings
    for at, cells in enumerate(counted):
        for cell in cells:
            fixed, exits = cell.fixed, Exits.of(cell)
            for name in grouping.names(cell):
                tally = tallies[name]
                tally.changes[at] += cell.open
                tally.new[at] += cell.new
                tally.fixed[at] += fixed
                tally.exits.append(exits)
    groups = (tally.group(name) for name, tally in tallies.items())
    return sorted(groups, key=lambda group: (-group.open[-1], group.name))


def _switches(step: Step, cells: Sequence[Cell]) -> Iterator[Switch]:
    counts: Counter[tuple[str, str | None, bool]] = Counter()
    for cell in cells if step.switches else ():
        for subject in (cell.rule, None):
            counts[cell.tool, subject, True] += cell.new
            counts[cell.tool, subject, False] += cell.fixed
    return (Switch(*switch, counts[switch]) for switch in dict.fromkeys(step.switches) if counts[switch])


def pace_of(points: Sequence[Point]) -> Pace | None:
    last = points[-1]
    older = (
        at for at in reversed(range(len(points))) if last.timestamp - points[at].timestamp >= _PACE_WINDOW
    )
    first, *rest = points[next(older, 0) :]
    span = last.timestamp - first.timestamp
    if span < _SHORTEST_SPAN:
        return None
    turned_on = sum(switch.findings for point in rest for switch in point.switches if switch.on)
    hidden = sum(point.exits.hidden for point in rest)
    per_day = (last.open - first.open - turned_on + hidden) / (span / timedelta(days=1))
    return Pace(round(per_day, 4), first.timestamp, time_of_fall(last.open, last.timestamp, per_day))


def time_of_fall(findings: int, start: datetime, per_day: float) -> datetime | None:
    """When a straight line will have fallen by this many findings, if it ever does."""
    if per_day >= 0 or findings <= 0:
        return None
    try:
        return start + timedelta(days=findings / -per_day)
    except OverflowError:  # past the year 9999
        return None
