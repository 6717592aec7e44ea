"""Finding out that a gc or damage took away what a save leans on, and starting the save again."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from cas.errors import DamageError
from cas.history import lineage
from cas.history.history import History
from cas.history.record import Record
from cas.log import info
from cas.store import cache_keys
from cas.store.batch import Batch, SweptError
from cas.store.objects import pack
from cas.store.shares import check_share
from cas.store.store import SUSPECT
from cas.text import path_bytes

T = TypeVar("T")
_ATTEMPTS = 5


def persist(history: History, attempt: Callable[[bool], T]) -> T:
    """The result of the first `attempt` that succeeds. It is told whether it may trust what is stored.

    One that may not reads every file, since the working tree may hold what the store has lost.
    """
    trusting, swept = not history.store.state.get(SUSPECT), 0
    while True:
        try:
            if trusting:
                _check_after_outside_change(history)
            return attempt(trusting)
        except SweptError:
            if (swept := swept + 1) == _ATTEMPTS:
                raise
        except DamageError:
            if not trusting:
                raise
            trusting = False
        history.store.refresh()
        history.reload()


def check_next_share(history: History, batch: Batch, record: Record) -> tuple[bytes, object, bytes]:
    """Read a few of a new checkpoint's files and findings, since a disk can change bytes without a sign.

    It returns where the next save goes on, as the arguments of `Cache.set`.
    """
    store, key = history.store, cache_keys.NEXT_SHARE + path_bytes(history.location.key)
    with store.reading():
        in_files, in_findings = store.cache.get(key) or ((), ())
        if record.root:
            in_files = check_share(batch, {b"": record.root}, in_files)
        if record.audits:
            audits = {pack(audit.series): audit.hash for audit in record.audits}
            in_findings = check_share(batch, audits, in_findings)
    return key, (in_files, in_findings), record.hash


def _check_after_outside_change(history: History) -> None:
    """Read all that the next checkpoint may share, if it was stored before something else wrote the file."""
    store = history.store
    changed = store.database.stamp.changed_outside() if store.database.exists else 0
    active = lineage.active(history) if changed else None
    if not active or active.time > changed or store.cache.get(cache_keys.CHECKED) == (active.hash, changed):
        return
    from cas.store.inventory import mark
    from cas.store.verify import require_sound_pages

    info("Checking the active checkpoint, since the store's file was copied or changed outside cas")
    require_sound_pages(store)
    mark(store, [active.hash], {}, ())
    with store.writing():
        # The stat cache may lead to trees of other checkpoints. Files that are read again are checked too.
        store.cache.remove(cache_keys.STATS + key for key in store.cache.group(cache_keys.STATS))
        store.cache.set(cache_keys.CHECKED, (active.hash, changed))
