"""The folders where a rule has reached zero and stayed there: where it can be enforced."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import lru_cache
from posixpath import dirname
from typing import NamedTuple

from cas.analysis.grouping import ROOT, Grouping, folders_above
from cas.analysis.hiding import Place
from cas.analysis.indexed_line import IndexedLine
from cas.history.filters import Filter
from cas.history.history import History
from cas.history.record import Record
from cas.store import trees
from cas.text import path_bytes

_RuleIn = tuple[str, str]  # a folder and the name of a rule


class _Everywhere(NamedTuple):
    """How some rules stand in every folder, whichever files a goal chooses."""

    blocked: set[_RuleIn]  # it has findings there, or no audit has followed the one in which the last left
    since: dict[_RuleIn, int]  # the last station at which a finding left


@lru_cache(maxsize=1 << 14)
def _down_to(folder: str) -> list[str]:
    return [ROOT, *folders_above(folder + "/")] if folder else [ROOT]


def _with_those_above(places: Iterable[_RuleIn]) -> set[_RuleIn]:
    return {(above, rule) for folder, rule in set(places) for above in _down_to(folder)}


class ClearedFolders:
    def __init__(self, line: IndexedLine) -> None:
        self._line = line
        self._exists = _folder_test(line.history, line.last)
        self._known: dict[tuple[tuple[str, ...], ...], _Everywhere] = {}

    def of(self, grouping: Grouping, hidden: Iterable[Place]) -> list[tuple[str, str, int]]:
        """The highest folders in which a rule of the chosen findings is at zero: folder, rule and since when.

        At least one later audit must have found none either, and none may be `hidden` there.
        """
        name = grouping.rule_name
        cells = self._line.cells(grouping.chosen)
        ours = {(dirname(cell.file), name(cell.tool, cell.rule)) for _, cell in cells if cell.open < 0}
        if not ours:
            return []
        blocked, since = self._everywhere(grouping)
        hiding = _with_those_above((dirname(file), name(tool, rule)) for tool, file, rule in hidden)
        highest = set()
        for folder, rule in ours:
            places = ((above, rule) for above in _down_to(folder))
            clear = (place for place in places if place not in blocked and place not in hiding)
            highest.add(next(clear, None))
        return [
            (*place, self._line.stations[since[place]].entry.time)
            for place in sorted(filter(None, highest))
            if place[0] == ROOT or self._exists(place[0])
        ]

    def _everywhere(self, grouping: Grouping) -> _Everywhere:
        """Goals that differ only in their files share this."""
        line, name, chosen = self._line, grouping.rule_name, grouping.chosen
        key = rules, tools, severities = tuple(chosen.rules), tuple(chosen.tools), tuple(chosen.severities)
        if key not in self._known:
            since = {
                (above, name(cell.tool, cell.rule)): at
                for at, cell in line.cells(Filter(rules=rules, tools=tools, severities=severities))
                if cell.open < 0
                for above in _down_to(dirname(cell.file))
            }
            counts = line.open_by_file.among(Filter(rules=rules, tools=tools))
            blocked = _with_those_above((dirname(row.file), name(row.tool, row.rule)) for row in counts)
            last_audit = max((at for at, each in enumerate(line.stations) if each.entry.stamp), default=0)
            blocked.update(place for place, at in since.items() if at >= last_audit)
            self._known[key] = _Everywhere(blocked, since)
        return self._known[key]


def _folder_test(history: History, record: Record) -> Callable[[str], bool]:
    """A folder that was removed or renamed was not cleared. Without saved files, the working tree tells."""
    if record.root is None:
        return lambda folder: os.path.isdir(os.path.join(history.location.root, folder))
    files = trees.Lookup(history.store, record.root)
    return lambda folder: bool(files.folder(path_bytes(folder)))
