"""How much changed from a checkpoint's parent to it. Matching is slow next to listing, so it is cached."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from cas.diff.succession import SeriesStep
from cas.findings import MATCHER_VERSION
from cas.findings.model import SEVERITIES
from cas.history.checkpoint import Changes
from cas.history.fates import Fates
from cas.history.history import History
from cas.history.record import Record
from cas.store import cache_keys, frames
from cas.store.objects import BLOB, CHECKPOINT, Objects, hash_of, pack, unpack
from cas.store.store import Store

if TYPE_CHECKING:
    from cas.diff.sources import Sources

_VERSION = pack((MATCHER_VERSION, 14))  # of the matcher, and of the fates and a row's layout
_SAVED_AT_ONCE = 50  # so that an interrupt or a busy store loses little of a long run
_MANY = 200  # from here, one query for all the rows beats one for each
_NO_COUNTS = [0, *Fates(), 0, 0]  # of a cell: new, fixed in each way, suppressed, and moved in or out

_Switch = tuple[str, str | None, bool]  # a tool, a rule or None for all of them, and whether it is now on


class Cell(NamedTuple):
    """What a step did to the findings of one rule and severity in one file."""

    tool: str
    file: str
    rule: str
    severity: str
    open: int  # the net change, in which moves and changes of severity show too
    new: int
    suppressed: int
    fates: Fates
    turned_on: bool  # its rule or its whole tool, by this step
    turned_off: bool

    @property
    def fixed(self) -> int:
        return self.fates.total


class Step(NamedTuple):
    """From one checkpoint to the next, as it is cached."""

    inputs: bytes  # short hashes of the parent, and of both sides' files and audits
    open: int | None  # None without an audit
    new: int
    fixed: int
    files: int | None
    switches: Sequence[_Switch]
    encoded: bytes  # a frame of `SeriesStep`s
    fate_counts: Sequence[int]

    @property
    def fates(self) -> Fates:
        return Fates(*self.fate_counts)

    @property
    def changes(self) -> Changes:
        changes = Changes(self.new, self.fixed, self.files)
        changes.fates = self.fates
        return changes

    def series(self) -> list[SeriesStep]:
        """The series in which something changed."""
        return [SeriesStep(*each) for each in unpack(frames.decode(self.encoded))] if self.encoded else []

    def breakdown(self) -> Iterator[Cell]:
        switches = set(self.switches)
        return (cell for part in self.series() for cell in cells_of(part, switches))


def cells_of(step: SeriesStep, switches: Container[_Switch] = ()) -> Iterator[Cell]:
    tool = step.tool
    all_on, all_off = (tool, None, True) in switches, (tool, None, False) in switches
    for file, rows in zip(step.files, step.cells, strict=True):
        for rule, severity, *counts in rows:
            new, *ways, suppressed, moved = counts + _NO_COUNTS[len(counts) :]
            open = new - sum(ways) - suppressed + moved
            on, off = all_on or (tool, rule, True) in switches, all_off or (tool, rule, False) in switches
            yield Cell(tool, file, rule, SEVERITIES[severity], open, new, suppressed, Fates(*ways), on, off)


def _after(parent: bytes) -> bytes:
    return hash_of(BLOB, _VERSION + parent)[:4]


def _inputs(parent: Record, record: Record) -> bytes:
    both = [(side.root, [audit.hash for audit in side.audits]) for side in (parent, record)]
    return _after(parent.hash) + hash_of(BLOB, pack(both))[:4]


def _is_as_stored(record: Record) -> bool:
    """A git revision may stand for a checkpoint with another's audits, and that mix must not be cached."""
    return hash_of(CHECKPOINT, record.encode()) == record.hash


def cache_row(
    objects: Objects, parent: Record, record: Record, sources: Sources | None = None
) -> tuple[bytes, Step, bytes]:
    """Work the changes out, as the arguments of `Cache.set`."""
    from cas.diff.files import compare_files
    from cas.diff.sources import Sources

    sources = sources or Sources(objects)
    key = cache_keys.STEPS + record.hash[:8]
    files = compare_files(sources, parent.root, record.root).total if parent.root and record.root else None
    if not parent.audits and not record.audits:  # This spares importing the matcher.
        return key, Step(_inputs(parent, record), None, 0, 0, files, [], b"", Fates()), record.hash
    from cas.diff.breakdown import encode_series, switches
    from cas.diff.compare import compare_series

    series = list(compare_series(sources, parent, record))
    step = Step(
        _inputs(parent, record),
        record.summary.total_findings if record.audits else None,
        sum(part.counts.new for part in series),
        sum(part.counts.fixed for part in series),
        files,
        [switch for part in series for switch in switches(objects, parent, record, part)],
        encode_series(series),
        Fates.of(fate for part in series for fate in part.fates),
    )
    return key, step, record.hash


def _cached(store: Store, hashes: Sequence[bytes]) -> list[Any]:
    with store.reading():
        if len(hashes) < _MANY:
            return [store.cache.get(cache_keys.STEPS + hash[:8]) for hash in hashes]
        rows = store.cache.group(cache_keys.STEPS)
    return [rows.get(hash[:8]) for hash in hashes]


def cached_steps(store: Store, line: Sequence[bytes]) -> list[Step | None]:
    """The step into each checkpoint of a line, where the cache has it. This reads no checkpoint."""
    return [
        Step._make(row) if parent and row and row[0].startswith(_after(parent)) else None
        for parent, row in zip([None, *line], _cached(store, line), strict=False)
    ]


def steps_between(history: History, pairs: Sequence[tuple[Record | None, Record]]) -> list[Step | None]:
    """The step for each pair of parent and checkpoint; None where there is no parent."""
    store = history.store
    found: list[Step | None] = []
    rows = []
    sources = None
    for (parent, record), value in zip(pairs, _cached(store, [pair[1].hash for pair in pairs]), strict=True):
        if parent is not None and (value is None or value[0] != _inputs(parent, record)):
            from cas.diff.sources import RecentSources  # a list with every step cached has no use for it

            sources = sources or RecentSources(store)
            history.progress("Comparing checkpoints", len(found), len(pairs))
            with store.reading():
                row = cache_row(store, parent, record, sources)
            value = row[1]
            if _is_as_stored(parent) and _is_as_stored(record):
                rows.append(row)
        if len(rows) == _SAVED_AT_ONCE:
            store.cache.offer(rows)
            rows = []
        found.append(parent and Step._make(value))
    if rows:
        store.cache.offer(rows)
    return found


def changes_between(history: History, pairs: Sequence[tuple[Record | None, Record]]) -> list[Changes | None]:
    return [step and step.changes for step in steps_between(history, pairs)]
