"""The findings that were hidden along a line and have not come back."""

from __future__ import annotations

from collections import Counter

from cas.analysis.exits import Exits
from cas.analysis.line import Station
from cas.findings import MATCHER_VERSION
from cas.findings.model import RULE
from cas.history.filters import Filter
from cas.history.history import History
from cas.store import cache_keys
from cas.store.objects import BLOB, hash_of, pack
from cas.version import VERSION

Place = tuple[str, str, str]  # a tool, a file and a rule


class Hidden:
    """Takes in a line's steps, oldest first. `counts` has the chosen findings that are still hidden."""

    def __init__(self, history: History, chosen: Filter) -> None:
        self._history = history
        self._chosen = chosen
        self.counts: Counter[Place] = Counter()

    def advance(self, before: Station, station: Station) -> int:
        """Take in a step, and say how many of its new findings came out of hiding without a switch."""
        uncovered, total = None, 0
        for cell in filter(self._chosen.chooses, station.cells):
            place = cell.tool, cell.file, cell.rule
            returned = min(cell.new, self.counts[place])
            if returned and not cell.turned_on:
                uncovered = _uncovered(self._history, before, station) if uncovered is None else uncovered
                returned = min(returned, uncovered[place])
                total += returned
            if change := Exits.of(cell).hidden - returned:
                self.counts[place] += change
        return total


def _uncovered(history: History, before: Station, station: Station) -> Counter[Place]:
    """A step's new findings that were there all along: those that the step would hide if run backwards."""
    store = history.store
    key = (
        cache_keys.GOALS
        + hash_of(BLOB, pack((VERSION, MATCHER_VERSION, before.entry.hash, station.entry.hash)))[:8]
    )
    places = store.cache.get(key)
    if places is None:
        from cas.diff.compare import compare_series
        from cas.diff.sources import Sources

        later, earlier = history.records([station.entry, before.entry])
        with store.reading():
            places = [
                (part.tool, file.path, file.rows[at][RULE].id)
                for part in compare_series(Sources(store), later, earlier)
                for (file, at), fate in zip(part.fixed, part.fates, strict=True)
                if fate in ("silenced", "unchecked")
            ]
        store.cache.offer([(key, places, station.entry.hash)])
    return Counter(places)
