"""Which findings came back: their file had lost one with the same rule, message and line of code.

Telling that takes old findings and sources. A file can only get back what it lost, so the clues to what came
and went at each step show which few of them are worth reading.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from cas.diff.likeness import Likeness, clue_to, likeness_of
from cas.diff.sources import Sources
from cas.diff.succession import Run, Succession
from cas.findings.audited import AuditedFile
from cas.findings.audits import file_of, read_audit
from cas.findings.model import RULE
from cas.store import trees
from cas.store.objects import BLOB, hash_of, pack
from cas.store.store import Store

_EVERY_CLUE = -1
_MARK = 8  # bytes

Clues = list[tuple[str, bytes]]  # rules, each with a clue for each of its findings, or none if not known
_Spans = Sequence[tuple[int, int]]  # some rows of a file, each span as its first index and its length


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
    new: Sequence[tuple[bytes, Clues, _Spans]]  # a file, what came, the rows that arrived
    fixed: Sequence[tuple[bytes, Clues, _Spans]]  # a file, what went, the rows not fixed

    @classmethod
    def of(
        cls,
        before: int,
        place: int,
        runs: Mapping[str, list[Run]],
        step: Succession,
        new: Mapping[str, Clues],
        fixed: Mapping[str, Clues],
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
            [(mark(file), clues, arrived[file]) for file, clues in new.items()],
            [(mark(file), clues, unfixed[file]) for file, clues in fixed.items()],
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


def _indexes(spans: _Spans) -> Iterator[int]:
    return (index for start, length in spans for index in range(start, start + length))


class _Sieve(dict[str, int]):
    """By rule, a bit for each clue that some findings have."""

    @classmethod
    def of(cls, clues: Clues) -> _Sieve:
        sieve = cls()
        for rule, its_clues in clues:
            sieve.add(rule, sum(1 << clue for clue in set(its_clues)) or _EVERY_CLUE)
        return sieve

    def add(self, rule: str, bits: int) -> None:
        self[rule] = self.get(rule, 0) | bits

    def take_in(self, other: _Sieve) -> None:
        for rule, bits in other.items():
            self.add(rule, bits)

    def shared_with(self, other: _Sieve) -> _Sieve:
        return _Sieve({rule: both for rule, bits in self.items() if (both := bits & other.get(rule, 0))})


class _Sought:
    """The findings of one file that may have come back at a later place."""

    def __init__(self) -> None:
        self.sieve = _Sieve()
        self.likenesses: set[Likeness] = set()

    def add(self, likenesses: Iterable[Likeness]) -> None:
        for likeness in likenesses:
            self.sieve.add(likeness[0], 1 << clue_to(likeness))
            self.likenesses.add(likeness)

    def among(self, file: AuditedFile, indexes: Iterable[int]) -> Iterator[tuple[int, Likeness]]:
        for index in indexes:
            rule = file.rows[index][RULE]
            if rule.id in self.sieve and not rule.suppressed:
                likeness = likeness_of(file, index)
                if likeness in self.likenesses:
                    yield index, likeness


class _Sighting(NamedTuple):
    """The sought findings that came and went in a turnover, by the files that they count for."""

    turnover: Turnover
    new: list[tuple[bytes, Arrival, Likeness]]
    fixed: list[tuple[bytes, Likeness]]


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


def _lost_before(turnovers: Iterable[Turnover]) -> dict[tuple[int, bytes], _Sieve]:
    """By place and file, the clues of what came there and may be like something that the file had lost."""
    lost: dict[bytes, _Sieve] = defaultdict(_Sieve)
    again = {}
    for turnover in turnovers:
        renamed = dict(turnover.renamed)
        for old, now in renamed.items():
            lost[now].take_in(lost.pop(old, _Sieve()))
        for file, clues, _ in turnover.new:
            if shared := _Sieve.of(clues).shared_with(lost[file]):
                again[turnover.place, file] = shared
        for file, clues, _ in turnover.fixed:
            lost[renamed.get(file, file)].take_in(_Sieve.of(clues))
    return again


def _sight(
    turnover: Turnover,
    files: _Files,
    asked: Mapping[tuple[int, bytes], list[int]],
    lost: Mapping[tuple[int, bytes], _Sieve],
    sought: dict[bytes, _Sought],
) -> _Sighting:
    """Go one step back in time, and leave in `sought` what to look for in the steps before."""
    place, renamed, sighting = turnover.place, dict(turnover.renamed), _Sighting(turnover, [], [])
    for old, clues, unfixed in turnover.fixed:
        file = renamed.get(old, old)
        if file in sought and _Sieve.of(clues).shared_with(sought[file].sieve):
            earlier, skipped = files.earlier(old), set(_indexes(unfixed))
            gone = (index for index in range(len(earlier.rows)) if index not in skipped)
            sighting.fixed.extend((file, likeness) for _, likeness in sought[file].among(earlier, gone))
    for file, _, arrived in turnover.new:
        again, rows = lost.get((place, file)), asked.get((place, file), ())
        # A finding that has gone since may have used up a fix, so it counts if a later one is like it.
        if again and (rows or (file in sought and again.shared_with(sought[file].sieve))):
            later = files.later(file)
            alike = (likeness_of(later, row) for row in rows if later.rows[row][RULE].id in again)
            sought[file].add(each for each in alike if again[each[0]] >> clue_to(each) & 1)
            for row, likeness in sought[file].among(later, _indexes(arrived)):
                sighting.new.append((file, Arrival(place, later.path, row), likeness))
    for old, now in renamed.items():
        sought[old] = _Sought()
        sought[old].add(sought[now].likenesses)
    return sighting


def _replay(sightings: Iterable[_Sighting]) -> dict[Arrival, int]:
    """A finding comes back from the last fix of one like it, and one fix accounts for one return."""
    fixes: dict[bytes, dict[Likeness, list[int]]] = defaultdict(lambda: defaultdict(list))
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
