"""One line of history as each of many goals sees it. What they share is read only once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from cas.analysis import open_counts
from cas.analysis.line import Station
from cas.analysis.open_counts import OpenCount
from cas.diff.changes import Cell
from cas.history.filter_index import FilterIndex
from cas.history.filters import Filter
from cas.history.history import History


class IndexedLine:
    """Some stations, of which there is at least one."""

    def __init__(self, history: History, stations: Sequence[Station]) -> None:
        self.history, self.stations = history, stations
        self.last = history.record(stations[-1].entry)
        self._placed = [(at, cell) for at, station in enumerate(stations) for cell in station.cells]
        self._cells = FilterIndex(cell for _, cell in self._placed)

    def cells(self, chosen: Filter) -> list[tuple[int, Cell]]:
        """The chosen cells in order, each with the index of its station."""
        return [self._placed[index] for index in self._cells.indexes(chosen)]

    def narrowed(self, chosen: Filter) -> list[Station]:
        """The stations with only the chosen cells."""
        stations = [Station(each.entry, each.open, each.step) for each in self.stations]
        for station in stations:
            station.cells = []
        for at, cell in self.cells(chosen):
            stations[at].cells.append(cell)
        return stations

    @cached_property
    def open_by_file(self) -> FilterIndex[OpenCount]:
        return FilterIndex(open_counts.by_file(self.history.store, self.last, Filter()))

    @cached_property
    def open_by_rule(self) -> FilterIndex[OpenCount]:
        return FilterIndex(open_counts.by_rule(self.history.store, self.last, Filter()))
