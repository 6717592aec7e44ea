"""Saving a checkpoint."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from cas.diff.changes import cache_row
from cas.errors import DamageError, InputError
from cas.findings.audits import FileFindings
from cas.history import lineage, times
from cas.history.checkpoint import SUBJECT
from cas.history.history import History
from cas.history.record import SAFETY, Record
from cas.log import Phase, info
from cas.save.attempts import check_next_share, persist
from cas.save.draft import Draft, free_stamp, next_record
from cas.save.reports import Reports
from cas.save.snapshot import Snapshot
from cas.store import trees
from cas.store.batch import Batch
from cas.store.objects import CHECKPOINT
from cas.store.store import SUSPECT
from cas.text import path_text, plural
from cas.worktree.recall import Looking
from cas.worktree.scan import Scan

if TYPE_CHECKING:
    from cas.worktree.rescan import Touched

_HOUR = 3_600_000
_NAMES_SHOWN = 3


class Saved(NamedTuple):
    record: Record
    created: bool  # False: nothing had changed, and `record` is the standing checkpoint
    fresh: Mapping[bytes, FileFindings] = MappingProxyType({})  # by hash, so that views need not read them
    scan: Scan | None = None


def create(
    history: History,
    draft: Draft,
    reports: Reports = Reports(),
    *,
    files: bool = True,
    force: bool = False,
    listing: Looking | None = None,
    touched: Touched | None = None,
    scanned: Snapshot | None = None,
) -> Saved:
    """Save the working tree, `reports` and the context.

    `listing` is one that has been started already, and `scanned` a snapshot that holds the reports already.
    """
    draft.check(history)
    if files and not force:
        _refuse_vast_tree(history.location.root)
    reports = reports.repeatable(history)
    listings, snapshots = iter([listing]), iter([scanned])  # they serve only the first attempt

    def attempt(trusting: bool) -> Saved:
        previous = _active(history, trusting=trusting)
        info(
            "Building on %s", f"the active checkpoint, {previous.id}" if previous else "no earlier checkpoint"
        )
        ready = next(snapshots, None)
        snapshot = (
            ready
            if ready and trusting
            else Snapshot(
                history,
                previous,
                reports,
                files=files,
                trusting=trusting,
                listing=next(listings, None),
                touched=touched,
            )
        )
        return _create(
            history, draft, snapshot, previous, always=draft.always or bool(reports.given), trusting=trusting
        )

    saved = persist(history, attempt)
    if not saved.created and saved.scan and draft.type == "manual":  # a hook would say it at every turn
        _report_left_out(history, saved.record, sorted(saved.scan.survey.skipped.items()))
    return saved


def _refuse_vast_tree(root: str) -> None:
    if root in (os.path.realpath(os.path.expanduser("~")), os.path.dirname(root)):
        what = "the root folder" if root == os.path.dirname(root) else "your home folder"
        raise InputError(
            f"{root} is {what}, and a checkpoint would copy all of it",
            "Run cas in a project's folder, or pass --force to go on",
        )


def _active(history: History, *, trusting: bool) -> Record | None:
    """The checkpoint to build on. In a damaged store, that is what is left of the nearest readable one."""
    entry = lineage.active(history)
    if trusting or entry is None:
        return entry and history.record(entry)
    from cas.store.verify import is_whole

    for record in history.readable(lineage.ancestry(history, entry)):
        if is_whole(history.store, [record.context]):
            return record._replace(
                audits=tuple(a for a in record.audits if is_whole(history.store, [a.hash]))
            )
    return None


def put_record(batch: Batch, record: Record, base: bytes | None) -> Record:
    """Put a finished record in a batch, and give it its hash. `base` is a checkpoint much like it."""
    return record._replace(hash=batch.put(CHECKPOINT, record.encode(), base))


def _create(
    history: History,
    draft: Draft,
    snapshot: Snapshot,
    previous: Record | None,
    *,
    always: bool,
    trusting: bool,
) -> Saved:
    batch, store = snapshot.batch, history.store

    def build() -> Record | None:
        record = snapshot.fill(next_record(history, batch, draft, previous), previous, draft.dropped)
        if previous and not always and trusting and _adds_nothing(record, previous):
            return None
        if draft.changed_since:
            subject = _changed_names(batch, draft.changed_since, record.root)
            record = record._replace(extra=record.extra + SUBJECT.holding(subject))
        stamp = free_stamp(history, record.time) if snapshot.audits else None
        return put_record(batch, record._replace(stamp=stamp), previous and previous.hash)

    catalog, tree, record = history.catalog, history.tree_id, build()
    if record is None and previous and not snapshot.learned:
        return Saved(previous, created=False, scan=snapshot.scan)
    counted = cache_row(batch, previous, record) if record and previous and trusting else None
    next_share = check_next_share(history, batch, record) if record and trusting else None
    with Phase("Writing the checkpoint"), batch.commit() as roots:
        if trusting and batch.met_damage:
            raise DamageError("The store holds a damaged object")
        if not trusting:
            store.state.set(SUSPECT, True)
        history.reload()
        if (
            history.catalog is not catalog
            or history.tree_id != tree
            or _active(history, trusting=trusting) != previous
        ):
            # Someone saved meanwhile. Build on theirs, so that neither's audits or decisions are lost.
            batch.discard(record.hash if record else b"")
            previous, counted = _active(history, trusting=trusting), None
            record = build()
        snapshot.save_caches()
        if snapshot.scan:
            roots.append(snapshot.scan.root)
        if record:
            roots.append(record.hash)
            history.catalog.add([record])
            if record.type == SAFETY:
                history.update_tree_state()
            else:
                history.set_active(record.hash)
        for row in filter(None, (counted, next_share)):
            store.cache.set(*row)
    if record is None:
        assert previous is not None
        return Saved(previous, created=False, scan=snapshot.scan)
    if not trusting:
        history.note(
            "The store is damaged, so this checkpoint reuses only undamaged data. Run `cas verify --repair`"
        )
    _report(history, previous, record)
    return Saved(record, True, {file.entry.hash: file for file in snapshot.findings()}, snapshot.scan)


def _changed_names(batch: Batch, old: bytes, new: bytes | None) -> str | None:
    """`loader.py, api.py, cli.py and 4 more`"""
    names = [path_text(path).rpartition("/")[2] for path, _, _ in trees.changes(batch, old, new)]
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more or None


def _adds_nothing(record: Record, previous: Record) -> bool:
    """A name, a message or a tag always saves, except on the checkpoints that agents make at every turn."""
    labelled = record.name or record.message or record.tags or record.tests or record.tokens is not None
    if record.type != "auto" and (labelled or record.type != "manual"):
        return False
    return (
        record.context == previous.context
        and (record.files is None or record.root == previous.root)
        and (record.git and record.git.commit) == (previous.git and previous.git.commit)
        and len(record.audits) == len(previous.audits)
    )


def _report_left_out(
    history: History, previous: Record | None, left_out: Sequence[tuple[bytes, str]]
) -> None:
    known = set(previous.files.skipped) if previous and previous.files else set()
    skipped = [item for item in left_out if item not in known]
    for path, reason in skipped[:10]:
        history.note(f"Left out {path_text(path)}: {reason}")
    if len(skipped) > 10:
        history.note(f"Left out {plural(len(skipped) - 10, 'more file')}: see `cas show`")


def _report(history: History, previous: Record | None, record: Record) -> None:
    _report_left_out(history, previous, record.files.skipped if record.files else ())
    if record.time > times.now() + _HOUR:
        history.note(f"{record.id} is dated {times.iso(record.time)}, and stays `latest` until then")
    for audit in record.audits if previous else ():
        from cas.diff.compare import cautions

        for caution in cautions(history.store, previous and previous.audit(audit.series), audit):
            history.note(caution)
