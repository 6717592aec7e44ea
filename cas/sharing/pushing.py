"""Sending a remote the checkpoints that it lacks."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import islice, tee
from typing import IO

from cas.errors import InputError
from cas.history import lineage
from cas.history import refs as references
from cas.history.catalog import Listed
from cas.history.history import History
from cas.history.record import Record, read_record
from cas.sharing import chains
from cas.sharing.addresses import open_storage
from cas.sharing.blocks import UnsoundError
from cas.sharing.derived import DerivedPush
from cas.sharing.exporting import Packer, named
from cas.sharing.fetching import Fetcher
from cas.sharing.folder import FolderStorage
from cas.sharing.git.storage import GitStorage
from cas.sharing.inventory import Inventory
from cas.sharing.links import links_for, stays_at_home
from cas.sharing.remote import THREADS, Announced, Part, Remote, RemoteEntry, each, spool
from cas.sharing.staging import Staging, staging_on
from cas.sharing.transfer import Transfer, note_uncommitted
from cas.sharing.validation import Validator
from cas.sharing.verify import inspect
from cas.text import plural

_ANCESTORS = 100
_PROBES = 8
_CANDIDATES = 4


def push(
    history: History, address: str | None, refs: Sequence[str], *, repair: bool = False, whole: bool = False
) -> Transfer:
    with (
        closing(open_storage(history, address, create=True)) as storage,
        staging_on(history.store) as staging,
    ):
        if isinstance(storage, FolderStorage) and address and _is_new_bare_name(address):
            _refuse_ref_as_remote(history, address)
            history.note(f"No git remote is named {address}, so this push goes to the folder {storage.name}")
        remote = Remote(storage)
        inventory = Inventory(history, remote)
        offered = named(history, refs) if refs else sorted(e for e in history.catalog if not stays_at_home(e))
        derived = None
        if isinstance(storage, GitStorage) and not whole:
            derived = DerivedPush(history, remote, storage, staging, named=bool(refs))
            records, present = derived.records(offered, inventory, distrust=repair)
        else:
            records = history.records(inventory.lacking(offered, distrust=repair))
            present = len(offered) - len(records)
            note_uncommitted(history, "This push", records)
        pusher = _Pusher(history, remote, inventory, staging, derived, repair=repair)
        for start in range(0, len(records), 2 * THREADS):
            history.progress("Pushing checkpoints", start, len(records))
            pusher.send(records[start : start + 2 * THREADS])
        storage.flush()
        inventory.remember()
        if derived:
            derived.remember()
        if inventory.damaged:
            _withdraw_damaged(history, Remote(storage))
    return Transfer(tuple(record.id for record in records), pusher.sent, present)


def _withdraw_damaged(history: History, remote: Remote) -> None:
    """Remove the damaged entries of checkpoints that now have a sound one."""
    damaged = inspect(history, remote)
    sound = {entry.hash for entry in remote.everything() if entry not in damaged}
    for entry in damaged:
        if entry.hash in sound:
            remote.storage.remove(entry.key)
    remote.storage.flush()
    if lost := {entry.hash for entry in damaged} - sound:
        history.note(
            f"This push could not mend {plural(len(lost), 'checkpoint')} there: see `cas verify --remote`"
        )


def _is_new_bare_name(address: str) -> bool:
    """Such a word was more likely meant as a git remote or a REF than as a folder."""
    return os.path.basename(address) == address and not os.path.lexists(address)


def _refuse_ref_as_remote(history: History, address: str) -> None:
    """`cas push latest` would otherwise make a folder of that name."""
    try:
        if not isinstance(references.resolve_either(history, address), Record):
            return
    except InputError:
        return
    raise InputError(
        f"{address} is a checkpoint, and the remote comes first",
        f"Use `cas push REMOTE {address}`, or ./{address} for a new folder of that name",
    )


class _Pusher:
    def __init__(
        self,
        history: History,
        remote: Remote,
        inventory: Inventory,
        staging: Staging,
        derived: DerivedPush | None,
        *,
        repair: bool,
    ) -> None:
        self.sent = 0
        self._history = history
        self._remote = remote
        self._inventory = inventory
        self._staging = staging
        self._derived = derived
        self._packer = Packer(staging)
        self._fetcher = Fetcher(remote, staging, history.catalog.get)
        self._validator = Validator(staging)
        self._pushed: dict[bytes, RemoteEntry] = {}
        self._pushed_at: dict[str, RemoteEntry] = {}  # by commit
        self._last: RemoteEntry | None = None
        self._present: set[Part] = set()
        self._repair = repair

    def send(self, records: Sequence[Record]) -> None:
        """Every bundle goes before any entry, because one entry's chain may hold another's bundle."""
        remote = self._remote
        with ExitStack() as files:
            made = []
            for record in records:
                entry, bundle = self._make(record)
                made.append((record, entry, files.enter_context(bundle)))
                self._pushed[record.hash] = self._last = entry
                if record.git and record.git.commit:
                    self._pushed_at[record.git.commit] = entry
                self._present.add(entry.chain[-1])
                self._inventory.add(record.hash)
            before = sum(remote.moved)
            list(each(lambda item: remote.upload(item[1].chain[-1], item[2]), made))
            list(each(lambda item: remote.announce(item[0], item[1]), made))
            self.sent += sum(remote.moved) - before

    def _make(self, record: Record) -> tuple[RemoteEntry, IO[bytes]]:
        links = links_for(self._history, [record], self._inventory)

        def pack(chain: Sequence[Part]) -> tuple[Part, IO[bytes]]:
            base, bundle = self._record_of(chain) if chain else None, spool()
            self._packer.write(bundle, [record], base, links)
            return self._remote.part_of(record.hash, bundle), bundle

        try:
            return chains.extend(record, self._base_for(record), pack)
        except UnsoundError as problem:
            if not self._repair:
                self._history.note(
                    f"Sending {record.id} whole, as its base on the remote is damaged: {problem}"
                )
            return chains.extend(record, None, pack)

    def _record_of(self, chain: Sequence[Part]) -> Record:
        """The checkpoint that a chain leads to, fetched if this store lacks it."""
        hash = chain[-1].checkpoint
        if (
            self._history.catalog.get(hash)
            or hash in self._pushed
            or (self._derived and self._derived.stage(hash))
        ):
            return read_record(self._staging, hash)
        self._fetcher.stage(chain)
        return self._validator.checkpoint(hash)

    def _base_for(self, record: Record) -> RemoteEntry | None:
        """The nearest checkpoint on the remote that has the same parts: files, and audits by these tools."""
        tools = {audit.series for audit in record.audits}
        best, best_score = None, -1
        for base in islice(self._candidates(record), _CANDIDATES):
            if any(part.checkpoint == record.hash for part in base.chain):
                continue
            if self._remote.storage.may_lose_objects:
                self._check_present(base)
            other = self._record_of(base.chain)
            lacks = tools - {audit.series for audit in other.audits}
            score = len(tools) - len(lacks) + 2 * bool(record.files and other.files)
            if score > best_score:
                best, best_score = base, score
            if not lacks and (other.files or not record.files):
                break
        return best

    def _candidates(self, record: Record) -> Iterator[RemoteEntry]:
        history, remote = self._history, self._remote
        ancestry = () if self._derived else lineage.ancestry(history, Listed.of(record))
        for ancestor in islice(ancestry, 1, _ANCESTORS):
            if ancestor.hash in self._pushed:
                yield self._pushed[ancestor.hash]
            elif ancestor.hash in self._inventory:
                yield from self._opened(self._inventory.entries_of(ancestor))
        commits, asked = tee(self._commits(record))
        for commit, entries in zip(commits, remote.along(asked, _PROBES), strict=True):
            if commit in self._pushed_at:
                yield self._pushed_at[commit]
            yield from self._opened(entries)
        if self._last:
            yield self._last
        else:
            yield from self._opened(remote.everything())

    def _commits(self, record: Record) -> Iterator[str]:
        if record.git and record.git.commit:
            yield record.git.commit
            if record.git.parent:
                yield record.git.parent
                yield from self._history.first_parents(record.git.parent)[1:]

    def _opened(self, entries: Sequence[Announced]) -> Iterator[RemoteEntry]:
        return (self._remote.entry(entry) for entry in entries if entry not in self._inventory.damaged)

    def _check_present(self, base: RemoteEntry) -> None:
        unchecked = [part for part in base.chain if part not in self._present]
        sizes = each(lambda part: self._remote.storage.size(part.key), unchecked)
        for part, size in zip(unchecked, sizes, strict=True):
            if size != part.size:
                raise UnsoundError(f"{part.key} is {'missing' if size is None else 'cut off or altered'}")
            self._present.add(part)
