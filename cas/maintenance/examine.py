"""Which checkpoints and paths damage reaches, and whether the index tells the truth."""

from __future__ import annotations

from typing import Any, NamedTuple

from cas.errors import DamageError
from cas.findings.audits import file_of
from cas.history.catalog import Listed
from cas.history.history import History
from cas.history.record import Record, read_record, short_id
from cas.store.verify import Inspection, file_problems
from cas.text import path_text, plural


class Damage(NamedTuple):
    """What cannot be read of one checkpoint. `.` among the paths stands for all of them."""

    checkpoint: str
    paths: tuple[str, ...] = ()  # its files
    findings: tuple[str, ...] = ()  # the files whose findings are lost
    record: bool = False  # its own description, or its context


class Verification(NamedTuple):
    checkpoints: int
    objects: int
    problems: tuple[str, ...] = ()
    damaged: tuple[Damage, ...] = ()
    repaired: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.problems and not self.damaged

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, **self._asdict(), "damaged": [damage._asdict() for damage in self.damaged]}


class Examination(NamedTuple):
    """A verification, with what a repair needs to know."""

    verification: Verification
    inspection: Inspection
    unreadable: list[tuple[Record, tuple[bytes, ...]]]  # checkpoints with damaged files, and those paths
    file_is_damaged: bool
    index_is_wrong: bool
    stray: int  # damaged objects that no checkpoint needs


def examine(history: History) -> Examination:
    store = history.store
    store.forget()
    problems = file_problems(store)
    inspection = Inspection(store, history.progress)
    try:
        history.reload()
        store.state.group("")
        listed = {entry.hash: entry for entry in history.catalog}
        lost = set(inspection.checkpoints) - listed.keys() - history.catalog.removed.keys()
        index = [f"{plural(len(lost), 'checkpoint')} missing from the index"] if lost else []
    except DamageError as error:
        listed, index = {}, [error.message]
    damaged, unreadable = {}, []
    hashes = list(dict.fromkeys([*listed, *([] if listed else inspection.checkpoints)]))
    for done, hash in enumerate(hashes):
        history.progress("Checking checkpoints", done, len(hashes))
        with store.reading():
            try:
                record = read_record(store, hash)
            except DamageError:
                damaged[hash] = Damage(short_id(hash), record=True)
                continue
            # A pull indexes a copy of this store's own checkpoint without its working tree.
            if hash in listed and listed[hash] not in map(Listed.of, (record, record._replace(tree=None))):
                index.append(f"The index is wrong about {record.id}")
            if inspection.reach(hash):
                damaged[hash] = _damage(inspection, record)
                unreadable += [(record, inspection.reach(record.root))] if record.root else []
    if damaged and not index:
        history.reload()  # one that was removed and collected meanwhile is not damaged
        damaged = {hash: damage for hash, damage in damaged.items() if history.catalog.get(hash)}
    stray = 0
    if not damaged and not problems:
        stray = sum(map(store.has, inspection.damaged)) + inspection.damaged_slots
    problems += inspection.problems
    said = tuple(dict.fromkeys([*problems, *index]))
    verification = Verification(len(hashes), inspection.objects, said, tuple(damaged.values()))
    return Examination(verification, inspection, unreadable, bool(problems), bool(index), stray)


def _damage(inspection: Inspection, record: Record) -> Damage:
    paths = inspection.reach(record.root) if record.root else ()
    findings = {
        file_of(path).removesuffix("\0") for audit in record.audits for path in inspection.reach(audit.hash)
    }
    return Damage(
        record.id,
        tuple(sorted(path_text(path) or "." for path in paths)),
        tuple(sorted(file or "." for file in findings)),
        bool(inspection.reach(record.context)),
    )
