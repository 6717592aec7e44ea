"""Which findings came back: their file had lost one with the same rule, message and line of code.

Telling that takes old findings and sources. A file can only get back what it lost, so the rules that came and
went at each step show which few of them are worth reading.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from cas.diff.sources import Sources
from cas.diff.succession import Run, Succession
from cas.findings.audited import AuditedFile
from cas.findings.audits import file_of, read_audit
from cas.findings.messages import gist
from cas.findings.model import RULE
from cas.store import trees
from cas.store.objects import BLOB, hash_of, pack
from cas.store.store import Store

_LONG_LINE = 2000
_MARK = 8  # bytes

Rules = dict[str, set[str]]  # the ids of some rules, by file
_Spans = Sequence[tuple[int, int]]  # some rows of a file, each span as its first index and its length
_Likeness = tuple[str, str, Hashable]


@lru_cache(maxsize=1 << 16)
def mark(name: str) -> bytes:
    """A short hash. It keeps the cache small, and the names of removed files out of it."""
    return hash_of(BLOB, pack(name))[:_MARK]


class Arrival(NamedTuple):
    """A finding as it came in: at a place on the line, in a row of a file."""

    place: int
    file: str
    row: int


class State(NamedTuple):
    """An audit, and the files tree of the checkpoint that it is in."""

    audit: bytes
    root: bytes | None


class Turnover(NamedTuple):
    """What came and went between the audits at two places. Files are named by their marks."""

    before: int
    place: int
    renamed: Sequence[tuple[bytes, bytes]]
    new: Sequence[tuple[bytes, Sequence[str], _Spans]]  # a file, the rules that came, the rows that arrived
    fixed: Sequence[tuple[bytes, Sequence[str], _Spans]]  # a file, the rules that went, the rows not fixed

    @classmethod
    def of(
        cls,
        before: int,
        place: int,
        runs: Mapping[str, list[Run]],
        step: Succession,
        new: Rules,
        fixed: Rules,
    ) -> Turnover:
        arrived, unfixed = defaultdict(list), defaultdict(list)
        for file, its_runs in runs.items():
            at = 0
            for run in its_runs:
                if run.arrived:
                    arrived[file].append((at, run.arrived))
                unfixed[run.file].append((run.start, run.kept))
                at += run.arrived + run.kept
        for file, index in step.spared:
            unfixed[file].append((index, 1))
        return cls(
            before,
            place,
            [(mark(old), mark(now)) for old, now in step.renamed],
            [(mark(file), sorted(rules), arrived[file]) for file, rules in new.items()],
            [(mark(file), sorted(rules), unfixed[file]) for file, rules in fixed.items()],
        )


class _Files:
    """The files that differ between two audits, by their marks. Nothing is read until it is asked for."""

    def __init__(self, store: Store, before: Callable[[], State], after: Callable[[], State]) -> None:
        self._store, self._before, self._after = store, before, after

    @cached_property
    def _entries(self) -> dict[bytes, trees.Change]:
        roots = (read_audit(self._store, state().audit).tree for state in (self._before, self._after))
        return {mark(file_of(change[0])): change for change in trees.changes(self._store, *roots)}

    def earlier(self, file: bytes) -> AuditedFile:
        path, entry, _ = self._entries[file]
        return self._audited(path, entry, self._before())

    def later(self, file: bytes) -> AuditedFile:
        path, _, entry = self._entries[file]
        return self._audited(path, entry, self._after())

    def _audited(self, path: bytes, entry: trees.Entry | None, state: State) -> AuditedFile:
        assert entry is not None
        return Sources(self._store).audited(file_of(path), entry, trees.Lookup(self._store, state.root))


def _likeness(file: AuditedFile, index: int) -> _Likeness:
    line, column, end_line, end_column, rule, message = file.rows[index]
    text = file.source and file.source.text(line)
    if text and len(text) > _LONG_LINE:
        text = None  # all the findings of a minified line would be alike
    return rule.id, gist(message), (column, end_line - line, end_column) if text is None else text


def _indexes(spans: _Spans) -> Iterator[int]:
    return (index for start, length in spans for index in range(start, start + length))


class _Sought:
    """The findings of one file that may have come back at a later place."""

    def __init__(self) -> None:
        self.rules: set[str] = set()
        self.likenesses: set[_Likeness] = set()

    def add(self, likenesses: Iterable[_Likeness]) -> None:
        for likeness in likenesses:
            self.rules.add(likeness[0])
            self.likenesses.add(likeness)

    def among(self, file: AuditedFile, indexes: Iterable[int]) -> Iterator[tuple[int, _Likeness]]:
        for index in indexes:
            rule = file.rows[index][RULE]
            if rule.id in self.rules and not rule.suppressed:
                likeness = _likeness(file, index)
                if likeness in self.likenesses:
                    yield index, likeness


class _Sighting(NamedTuple):
    """The sought findings that came and went in a turnover, by the files that they count for."""

    turnover: Turnover
    new: list[tuple[bytes, Arrival, _Likeness]]
    fixed: list[tuple[bytes, _Likeness]]


def returns(
    store: Store, state_at: Callable[[int], State], turnovers: Sequence[Turnover], arrivals: Iterable[Arrival]
) -> dict[Arrival, int]:
    """For those of `arrivals` that came back, the place at which each had been fixed."""
    asked: dict[tuple[int, bytes], list[int]] = defaultdict(list)
    for arrival in arrivals:
        asked[arrival.place, mark(arrival.file)].append(arrival.row)
    lost = _lost_before(turnovers)
    sought: dict[bytes, _Sought] = defaultdict(_Sought)
    sightings = []
    for turnover in reversed(turnovers):
        files = _Files(store, partial(state_at, turnover.before), partial(state_at, turnover.place))
        sightings.append(_sight(turnover, files, asked, lost, sought))
    return _replay(reversed(sightings))


def _lost_before(turnovers: Iterable[Turnover]) -> dict[tuple[int, bytes], set[str]]:
    """By place and file, the rules that came there and that the file had lost findings of before."""
    lost: dict[bytes, set[str]] = defaultdict(set)
    again = {}
    for turnover in turnovers:
        renamed = dict(turnover.renamed)
        for old, now in renamed.items():
            lost[now] |= lost.pop(old, set())
        for file, rules, _ in turnover.new:
            if not lost[file].isdisjoint(rules):
                again[turnover.place, file] = lost[file].intersection(rules)
        for file, rules, _ in turnover.fixed:
            lost[renamed.get(file, file)].update(rules)
    return again


def _sight(
    turnover: Turnover,
    files: _Files,
    asked: Mapping[tuple[int, bytes], list[int]],
    lost: Mapping[tuple[int, bytes], set[str]],
    sought: dict[bytes, _Sought],
) -> _Sighting:
    """Go one step back in time, and leave in `sought` what to look for in the steps before."""
    place, renamed, sighting = turnover.place, dict(turnover.renamed), _Sighting(turnover, [], [])
    for old, rules, unfixed in turnover.fixed:
        file = renamed.get(old, old)
        if file in sought and not sought[file].rules.isdisjoint(rules):
            earlier, skipped = files.earlier(old), set(_indexes(unfixed))
            gone = (index for index in range(len(earlier.rows)) if index not in skipped)
            sighting.fixed.extend((file, likeness) for _, likeness in sought[file].among(earlier, gone))
    for file, _, arrived in turnover.new:
        again, rows = lost.get((place, file)), asked.get((place, file), ())
        # A finding that has gone since may have used up a fix, so it counts if a later one is like it.
        if again and (rows or (file in sought and not again.isdisjoint(sought[file].rules))):
            later = files.later(file)
            sought[file].add(_likeness(later, row) for row in rows if later.rows[row][RULE].id in again)
            for row, likeness in sought[file].among(later, _indexes(arrived)):
                sighting.new.append((file, Arrival(place, later.path, row), likeness))
    for old, now in renamed.items():
        sought[old] = _Sought()
        sought[old].add(sought[now].likenesses)
    return sighting


def _replay(sightings: Iterable[_Sighting]) -> dict[Arrival, int]:
    """A finding comes back from the last fix of one like it, and one fix accounts for one return."""
    fixes: dict[bytes, dict[_Likeness, list[int]]] = defaultdict(lambda: defaultdict(list))
    found = {}
    for turnover, new, fixed in sightings:
        for old, now in turnover.renamed:
            for likeness, places in fixes.pop(old, {}).items():
                fixes[now][likeness] += places
        for file, arrival, likeness in new:
            if places := fixes[file][likeness]:
                found[arrival] = places.pop()
        for file, likeness in fixed:
            fixes[file][likeness].append(turnover.place)
    return found
