"""Where each finding came in: carried forward through one step after another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from io import BytesIO
from typing import Any, NamedTuple

from cas.analysis.returns import Arrival, Clues, State, Turnover, mark, returns
from cas.diff.changes import Step, cached_steps, cells_of, steps_between
from cas.diff.compare import SeriesChanges
from cas.diff.likeness import clue_to, likeness_of
from cas.diff.sources import RecentSources, Sources
from cas.diff.succession import MOST_CLUES, Succession, decode_runs
from cas.findings import MATCHER_VERSION
from cas.findings.audited import Place
from cas.findings.audits import audit_files, read_audit
from cas.findings.model import RULE
from cas.history import times
from cas.history.catalog import Listed
from cas.history.history import History
from cas.history.record import AuditRecord, Record, Series, series_of
from cas.store import cache_keys, frames
from cas.store.objects import BLOB, hash_of, pack, unpack
from cas.store.store import Store

_SLOTS = (b"0", b"1", b"2")  # a few branches' ledgers are kept, so the cache cannot outgrow the history
_LAYOUT = 5

# The places on the line of the checkpoint that brought a finding in, and of the one that had fixed it before.
Origin = tuple[int, int | None]


class _Saved(NamedTuple):
    branch: bytes
    time: int
    length: int
    identity: bytes
    ledgers: bytes


class _Move(NamedTuple):
    """What a ledger needs to know of a step: the succession, and by file the clues to what came and went."""

    succession: Succession
    new: dict[str, Clues]
    fixed: dict[str, Clues]


def _clues_to(places: Iterable[Place]) -> dict[str, Clues]:
    clues: dict[str, dict[str, bytearray]] = defaultdict(lambda: defaultdict(bytearray))
    for file, index in places:
        clues[file.path][file.rows[index][RULE].id].append(clue_to(likeness_of(file, index)))
    return {file: [(rule, bytes(each)) for rule, each in rules.items()] for file, rules in clues.items()}


def _cached_moves(step: Step) -> dict[Series, _Move]:
    """A series that the step does not name had no row that came, went or changed its index."""
    moves: dict[Series, _Move] = defaultdict(lambda: _Move(Succession({}), {}, {}))
    for part in step.series():
        move, clues = _Move(part.succession, defaultdict(list), defaultdict(list)), BytesIO(part.clues)
        for cell in cells_of(part):
            for side, count in ((move.new, cell.new), (move.fixed, cell.fixed)):
                if count:
                    side[cell.file].append((cell.rule, clues.read(count) if count <= MOST_CLUES else b""))
        moves[series_of(part.tool, part.category)] = move
    return moves


class Ledger:
    """One series' findings as of the checkpoint at `place` on the line."""

    def __init__(self, start: int, first: int) -> None:
        self.start = start  # the place of the tool's first audit, which may have named no tool
        self.first = self.place = first  # the place of this series' own first audit
        # An origin for each row of the files that have changed since then, suppressed rows too.
        self._files: dict[str, list[Any]] = {}  # an `Arrival` stands for an origin until `settle`
        self._turnovers: list[Turnover] = []

    def origins(self, file: str, count: int, start: int = 0) -> list[Origin]:
        """Those of some rows of a file."""
        if file in self._files:
            return self._files[file][start : start + count]
        return [(self.first, None)] * count

    def advance(self, move: _Move, place: int) -> None:
        runs = {file: list(decode_runs(file, encoded)) for file, encoded in move.succession.runs.items()}
        files: dict[str, list[Any]] = {}
        for file, its_runs in runs.items():
            rows = files[file] = []
            for run in its_runs:
                if run.arrived:
                    rows += [Arrival(place, file, at) for at in range(len(rows), len(rows) + run.arrived)]
                rows += self.origins(run.file, run.kept, run.start)
        self._files |= files
        if move.new or move.fixed or move.succession.renamed:
            self._turnovers.append(Turnover.of(self.place, place, runs, *move))

    def settle(self, store: Store, state_at: Callable[[int], State]) -> None:
        """Find out which of the findings that arrived, and are still there, had been fixed before."""
        arrivals = [row for rows in self._files.values() for row in rows if type(row) is Arrival]
        fixed = returns(store, state_at, self._turnovers, arrivals)
        for rows in self._files.values():
            rows[:] = [(row.place, fixed.get(row)) if type(row) is Arrival else row for row in rows]

    def dump(self) -> Any:
        files = {mark(file): rows for file, rows in sorted(self._files.items()) if rows}
        return self.place, self.start, self.first, list(files.items()), self._turnovers

    @classmethod
    def load(cls, dumped: Any, paths: Iterable[str]) -> Ledger:
        place, start, first, files, turnovers = dumped
        ledger, by_mark = cls(start, first), dict(files)
        ledger.place = place
        ledger._files = {path: list(by_mark[mark(path)]) for path in paths if mark(path) in by_mark}
        ledger._turnovers = list(map(Turnover._make, turnovers))
        return ledger


class Origins:
    """The ledgers of a line of checkpoints, of which the first `done` are taken in."""

    def __init__(self, history: History, line: list[Listed]) -> None:
        self._history = history
        self._line = line
        self._records: dict[int, Record] = {}
        self._audits: dict[tuple[Series, int], AuditRecord] = {}
        self.done = 0
        self.ledgers: dict[Series, Ledger] = {}

    def record(self, place: int) -> Record:
        if place not in self._records:
            record = self._records[place] = self._history.record(self._line[place])
            self._audits.update(((audit.series, place), audit) for audit in record.audits)
        return self._records[place]

    def _audit(self, series: Series, place: int) -> AuditRecord:
        self.record(place)
        return self._audits[series, place]

    def catch_up(self) -> None:
        """A checkpoint without some tool's audit is passed over for that tool, and so fixes nothing."""
        store, start = self._history.store, self.done
        sources = RecentSources(store)
        steps = self._steps_from(start)
        for place, step in enumerate(steps, start):
            self._history.progress("Following findings", place - start, len(steps))
            moves = _cached_moves(step) if step else None
            with store.reading():
                for audit in self.record(place).audits:
                    self._take_in(audit, place, moves, sources)
        for series, ledger in self.ledgers.items():
            ledger.settle(store, partial(self._state, series))
        self.done = len(self._line)

    def _steps_from(self, start: int) -> list[Step | None]:
        """The step into each place. One between audits that no save has cached is worked out and cached."""
        hashes = [entry.hash for entry in self._line[max(start - 1, 0) :]]
        steps = dict(enumerate(cached_steps(self._history.store, hashes)[bool(start) :], start))
        with self._history.store.reading():
            missing = {
                place: (self.record(place - 1), self.record(place))
                for place, step in steps.items()
                if place and not step and self.record(place - 1).audits and self.record(place).audits
            }
        steps.update(zip(missing, steps_between(self._history, list(missing.values())), strict=True))
        return list(steps.values())

    def _take_in(
        self, audit: AuditRecord, place: int, moves: dict[Series, _Move] | None, sources: Sources
    ) -> None:
        ledger = self.ledgers.get(audit.series)
        if ledger is None:
            # A clean report that named no tool stands for whichever comes.
            nameless = self.ledgers.pop(("", ""), None)
            self.ledgers[audit.series] = Ledger(nameless.start if nameless else place, place)
            return
        earlier = self._audit(audit.series, ledger.place)
        if earlier.hash != audit.hash:
            if moves is not None and ledger.place == place - 1 and self._has_its_files(earlier, ledger.place):
                move = moves[audit.series]
            else:
                part = SeriesChanges(sources, self.record(ledger.place), self.record(place), audit.series)
                move = _Move(Succession.of(part), _clues_to(part.new), _clues_to(part.fixed))
            ledger.advance(move, place)
        ledger.place = place

    def _has_its_files(self, audit: AuditRecord, place: int) -> bool:
        """False if a gc has taken the files of a carried audit, by which a cached step was matched."""
        return audit.basis in (None, self.record(place).root) or self._history.store.has(audit.basis or b"")

    def _state(self, series: Series, place: int) -> State:
        return State(self._audit(series, place).hash, self.record(place).root)

    def _identity(self, length: int) -> bytes:
        hashes = b"".join(entry.hash for entry in self._line[:length])
        return hash_of(BLOB, pack((MATCHER_VERSION, _LAYOUT, hashes)))[:16]

    def _slots(self) -> dict[bytes, _Saved]:
        return {
            slot: _Saved._make(row)
            for slot, row in self._history.store.cache.group(cache_keys.ORIGINS).items()
        }

    def resume(self) -> None:
        """Start from the longest cached stretch with which this line begins."""
        usable = (saved for saved in self._slots().values() if saved.identity == self._identity(saved.length))
        saved = max(usable, key=lambda saved: saved.length, default=None)
        if saved is None or saved.length > len(self._line):
            return
        store = self._history.store
        with store.reading():
            for series, dumped in unpack(frames.decode(saved.ledgers)):
                tree = read_audit(store, self._audit(series, dumped[0]).hash).tree
                self.ledgers[series] = Ledger.load(dumped, [file for file, _ in audit_files(store, tree)])
        self.done = saved.length

    def save(self) -> None:
        """Cache the ledgers in place of this branch's last ones, or else of the oldest."""
        slots, branch = self._slots(), mark(self._history.branch_key)

        def worth(slot: bytes) -> tuple[bool, int]:
            return (slots[slot].branch != branch, slots[slot].time) if slot in slots else (True, 0)

        ledgers = pack([(series, ledger.dump()) for series, ledger in self.ledgers.items()])
        saved = _Saved(branch, times.now(), self.done, self._identity(self.done), frames.encode(ledgers))
        self._history.store.cache.offer(
            [(cache_keys.ORIGINS + min(_SLOTS, key=worth), saved, self._line[-1].hash)]
        )
