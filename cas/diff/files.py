"""Which files differ between two files trees."""

from __future__ import annotations

import stat
from collections.abc import Iterator

from cas.diff.comparison import FileChanges
from cas.diff.sources import Sources
from cas.findings.renames import pair_renames
from cas.store import trees
from cas.store.objects import Objects
from cas.store.trees import Entry
from cas.text import path_text


def _differs(was: Entry, now: Entry) -> bool:
    # Write access for the group follows the umask of whoever checked the tree out.
    return was.hash != now.hash or bool((was.mode ^ now.mode) & ~stat.S_IWGRP)


def changed_entries(objects: Objects, old: bytes | None, new: bytes | None) -> list[trees.Change]:
    """The files that differ between two files trees; none unless there are two."""
    return differing(trees.changes(objects, old, new)) if old and new else []


def differing(found: list[trees.Change]) -> list[trees.Change]:
    return [(path, was, now) for path, was, now in found if not was or not now or _differs(was, now)]


def compare_files(sources: Sources, old: bytes | None, new: bytes | None) -> FileChanges:
    return file_changes(sources, changed_entries(sources.objects, old, new))


def file_changes(sources: Sources, entries: list[trees.Change]) -> FileChanges:
    changed = [(path_text(path), was, now) for path, was, now in entries]
    removed = {path: was.hash for path, was, now in changed if was and not now}
    added = {path: now.hash for path, was, now in changed if now and not was}

    def lines(hash: bytes) -> Iterator[int]:
        return (
            line.__hash__() for line in map(bytes.strip, (sources.read(hash) or b"").splitlines()) if line
        )

    renamed = dict(pair_renames(removed, added, lambda p: lines(removed[p]), lambda p: lines(added[p])))
    return FileChanges(
        tuple(sorted(added.keys() - set(renamed.values()))),
        tuple(sorted(removed.keys() - renamed.keys())),
        tuple(path for path, was, now in changed if was and now),
        tuple(renamed.items()),
    )
