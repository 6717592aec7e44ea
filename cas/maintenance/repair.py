"""`verify --repair`: rebuild what is derived, and heal objects from the working tree and git.

An object is only ever replaced by bytes that have its hash, so a repair cannot make things worse.
"""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from cas.errors import CasError, DamageError
from cas.history.history import History
from cas.history.pages import salvage
from cas.history.record import SAFETY, Record, read_record
from cas.maintenance.examine import Examination, examine
from cas.save.snapshot import Snapshot
from cas.store import slots, trees
from cas.store.batch import Batch
from cas.store.objects import hash_of
from cas.store.pages import bytes_cut_off
from cas.store.rescue import rescue
from cas.store.store import KEY_SIZE, Store, key_of
from cas.text import plural, size_text
from cas.worktree.commits import SUBMODULE, commit_entries, take_in

_WHOLE_COMMITS = 20  # rebuilding a commit's trees reads all its files


class _Healing(Batch):
    """A batch that keeps only the objects which are wanted."""

    def __init__(self, store: Store, wanted: Collection[bytes]) -> None:
        super().__init__(store)
        self._wanted = wanted

    def put(self, kind: int, data: bytes, base: bytes | None = None, hash: bytes | None = None) -> bytes:
        hash = hash or hash_of(kind, data)
        return super().put(kind, data, None, hash) if key_of(hash) in self._wanted else hash


def rescue_file(store: Store) -> str:
    lost = bytes_cut_off(store.database.path)
    kept = rescue(store.database)
    store.forget()
    with store.writing():
        store.database.query(
            "DELETE FROM objects WHERE typeof(hash) != 'blob' OR length(hash) != ?", (KEY_SIZE,)
        )
    cut = f"The file had lost its last {size_text(lost)}, with any checkpoints in them. " if lost else ""
    return f"{cut}Copied all that could be read to a new file. The damaged one is {kept}"


def repair_store(history: History, found: Examination) -> Examination:
    store = history.store
    done = []
    if found.file_is_damaged:
        done.append(rescue_file(store))
        found = examine(history)
    if found.index_is_wrong:
        done.append(_rebuild_index(history, found))
        found = examine(history)
    store.cache.clear()
    healed = 0
    while found.inspection.damaged:
        wanted = found.inspection.damaged
        _heal(history, found)
        found = examine(history)
        if not wanted - found.inspection.damaged:
            break
        healed += len(wanted - found.inspection.damaged)
    if healed:
        done.append(f"Healed {plural(healed, 'object')}")
    if found.index_is_wrong:
        done.append(_rebuild_index(history, found))
        found = examine(history)
    return found._replace(verification=found.verification._replace(repaired=tuple(done)))


def _rebuild_index(history: History, found: Examination) -> str:
    store = history.store
    records = [read_record(store, hash) for hash in found.inspection.checkpoints]
    with store.writing():
        store.state.salvage()
        salvage(store)
        history.reload(afresh=True)
        catalog = history.catalog
        catalog.add(record for record in records if record.hash not in catalog.removed)
        if "active" not in history.tree_state:
            _reclaim(history, records)
    return f"Rebuilt the index of {plural(len(catalog), 'checkpoint')}"


def _reclaim(history: History, records: list[Record]) -> None:
    """This tree's id was lost with its state. If no other tree's state claims the newest one, take that."""
    claimed = {state["id"] for state in history.store.state.group("tree/").values()}
    here = [
        r for r in records if r.tree and r.tree not in claimed and (r.git and r.git.branch) == history.branch
    ]
    if here:
        newest = max(here, key=lambda record: (record.type != SAFETY, record.time))
        history.update_tree_state(id=newest.tree, active={history.branch_key: newest.hash})


def _heal(history: History, found: Examination) -> None:
    store = history.store
    slots.rebuild(store)
    batch = _Healing(store, found.inspection.damaged)
    for hash in found.inspection.damaged:
        if misnamed := store.read_unchecked(hash):  # sound bytes, in a row whose hash was hit
            batch.put(*misnamed)
    commits: dict[str, set[bytes]] = {}
    for record, paths in found.unreadable:
        for commit in (record.git.commit, history.head) if record.git else ():
            commits.setdefault(commit or "", set()).update(paths)
    commits.pop("", None)
    whole = 0
    for done, (commit, wanted) in enumerate(commits.items()):
        history.progress("Looking in git", done, len(commits))
        with suppress(CasError):  # the commit may be gone, or git
            whole += _offer_commit(history, batch, commit, wanted, may_read_all=whole < _WHOLE_COMMITS)
    batch.flush()
    if found.unreadable:
        with suppress(DamageError):
            Snapshot(history, None, trusting=False).batch.flush()


def _offer_commit(
    history: History, batch: Batch, commit: str, paths: set[bytes], *, may_read_all: bool
) -> bool:
    """Offer a commit's version of `paths`. If one is a folder, offer its whole tree, and return True."""
    listing = {
        path: entry for path, entry in commit_entries(history.git, commit).items() if entry.mode != SUBMODULE
    }
    whole = may_read_all and not paths.isdisjoint(
        trees.with_parents(path.rpartition(b"/")[0] for path in listing)
    )
    wanted = {path: entry for path, entry in listing.items() if whole or path in paths}
    entries = take_in(history.git, batch, wanted)
    if whole:
        trees.write_tree(batch, entries)
    return whole
