"""What a line of history says of one goal. It is cached until the line, the goal or the owners change."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from cas.analysis.cleared import ClearedFolders
from cas.analysis.grouping import Grouping
from cas.analysis.hiding import Hidden
from cas.analysis.indexed_line import IndexedLine
from cas.analysis.line import audited
from cas.analysis.trend import pace_of, trend
from cas.findings import MATCHER_VERSION
from cas.history.catalog import Listed
from cas.history.filters import filter_of, owners_for
from cas.history.history import History
from cas.store import cache_keys, frames
from cas.store.objects import BLOB, hash_of, pack, unpack
from cas.version import VERSION

if TYPE_CHECKING:
    from cas.history.owners import Owners
    from cas.settings import Goal

# A forecast needs more history than a pace does.
_FEWEST_POINTS = 3
_SHORTEST_SPAN = timedelta(days=1)


class BurnDown(NamedTuple):
    """Plain data, with times in milliseconds. There are no `readings` before an audit covers the goal."""

    readings: Sequence[tuple[int, int, int]] = ()  # the time, the open findings and those hidden so far
    rate: float | None = None
    since: int | None = None
    cleared: Sequence[tuple[str, str, int]] = ()  # a folder, a rule, and since when it has been at zero there


def burn_downs(
    history: History, line: list[Listed], goals: Sequence[Goal], owners: Owners | None
) -> list[BurnDown]:
    if not line or not goals:
        return [BurnDown() for _ in goals]
    names = [name for goal in goals for name in goal.owners]
    owners = owners_for(history, names, owners) if names else None
    shared = (VERSION, MATCHER_VERSION, b"".join(entry.hash for entry in line), owners and owners.text)
    inputs = hash_of(BLOB, pack(shared))
    keys = [hash_of(BLOB, inputs + repr(goal._replace(target=0, by=None)).encode()) for goal in goals]
    frame = history.store.cache.get(cache_keys.GOALS)
    known: dict[bytes, Any] = dict(unpack(frames.decode(frame))) if frame else {}
    if missing := {key: goal for key, goal in zip(keys, goals, strict=True) if key not in known}:
        stations = audited(history, line)
        if not stations:
            return [BurnDown() for _ in goals]
        indexed = IndexedLine(history, stations)
        folders = ClearedFolders(indexed)
        known |= {key: _burn_down(indexed, folders, goal, owners) for key, goal in missing.items()}
        frame = frames.encode(pack([(key, known[key]) for key in keys]))
        history.store.cache.offer([(cache_keys.GOALS, frame, line[-1].hash)])
    return [BurnDown._make(known[key]) for key in keys]


def _burn_down(line: IndexedLine, folders: ClearedFolders, goal: Goal, owners: Owners | None) -> BurnDown:
    history = line.history
    grouping = Grouping(None, filter_of(history, goal, owners))
    stations = line.narrowed(grouping.chosen)
    now = line.open_by_file if grouping.needs_files else line.open_by_rule
    points = trend(history, stations, grouping, now.among(grouping.chosen)).points
    if grouping.unknown_tools():
        return BurnDown()
    # The time before a goal's rules were turned on is no part of its story.
    start = next((at for at, point in enumerate(points) if point.open), 0)
    readings: list[tuple[int, int, int]] = []
    hidden = Hidden(history, grouping.chosen)
    returns: list[tuple[datetime, int]] = []
    still_hidden = 0
    for at, (station, point) in enumerate(zip(stations[start:], points[start:], strict=True), start):
        if point.exits.hidden or (point.new and still_hidden):
            returns.append((point.timestamp, hidden.advance(stations[at - 1], station)))
            still_hidden = hidden.counts.total()
        if not readings or readings[-1][1:] != (point.open, still_hidden) or station is stations[-1]:
            readings.append((station.entry.time, point.open, still_hidden))
    cleared = folders.of(grouping, +hidden.counts)
    pace = pace_of(points[start:])
    span = points[-1].timestamp - pace.since if pace else timedelta()
    if not pace or len(points) - start < _FEWEST_POINTS or span < _SHORTEST_SPAN:
        return BurnDown(readings, cleared=cleared)
    # Hiding a finding was no progress, so bringing it back is no setback.
    returned = sum(count for time, count in returns if time > pace.since)
    rate = pace.per_day - round(returned / (span / timedelta(days=1)), 4)
    return BurnDown(readings, round(rate, 4), round(pace.since.timestamp() * 1000), cleared)
