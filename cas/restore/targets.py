"""What a restore goes back to: a checkpoint's files or a commit's, and the files that it says nothing of."""

from __future__ import annotations

import copy
import stat
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from cas.errors import InputError
from cas.history.extra import UNCOMMITTED, recorded_paths
from cas.history.history import History
from cas.history.record import Record
from cas.save.snapshot import Snapshot, selection_of
from cas.settings import FILE_NAME, Settings, read_settings
from cas.store import trees
from cas.store.batch import Batch
from cas.store.contents import read_contents
from cas.store.objects import Objects
from cas.store.trees import Entry, Lookup
from cas.worktree.checkout import check_out
from cas.worktree.commits import SUBMODULE, commit_entries
from cas.worktree.lfs import LONGEST_POINTER, is_pointer
from cas.worktree.location import upwards
from cas.worktree.names import check_path
from cas.worktree.patterns import IGNORE_FILE, IgnoreRules
from cas.worktree.plan import Spare

_SETTINGS_FILES = (FILE_NAME.encode(), b"pyproject.toml")


class Target(NamedTuple):
    root: bytes
    spare: Spare
    kept: Sequence[tuple[bytes, str]] = ()  # its own files that cannot be restored


def _file(objects: Objects, tree: Lookup, path: bytes) -> bytes | None:
    entry = tree.get(path)
    return read_contents(objects, entry.hash) if entry and stat.S_ISREG(entry.mode) else None


def settings_in(objects: Objects, root: bytes | None) -> Settings:
    """The settings that a saved tree holds; the usual ones if they cannot be read."""
    tree = Lookup(objects, root)
    with suppress(InputError):
        return read_settings(lambda name: _file(objects, tree, name.encode()))
    return Settings()


def checkpoint_target(
    history: History, objects: Objects, record: Record, current: bytes | None, unseen: Collection[bytes]
) -> Target:
    """A file that a checkpoint lacks may have been there all along: its rules, not today's, tell.

    `unseen` are more files and folders that it is known not to have looked at.
    """
    assert record.files
    then, now = Lookup(objects, record.root), Lookup(objects, current)
    left_out = dict(record.files.skipped) | dict.fromkeys((*record.reports, *unseen), "")
    rules = IgnoreRules(lambda folder: _file(objects, then, trees.join(folder, IGNORE_FILE)))
    selection = None
    if current and any(then.get(name) != now.get(name) for name in _SETTINGS_FILES):
        past = copy.copy(history)
        past.settings = settings_in(objects, record.root)
        selection = selection_of(past)

    @cache
    def same_rules(folder: bytes) -> bool:
        paths = [trees.join(up, IGNORE_FILE) for up in (*upwards(folder), b"")]
        return all(then.get(path) == now.get(path) for path in paths)

    @cache
    def unchanged_in_git() -> Collection[bytes]:
        """A committed file that is missing although git saw no change to it was hidden."""
        git, uncommitted = record.git, recorded_paths(record, UNCOMMITTED)
        is_listed = git and (uncommitted or not git.uncommitted)
        commit = git and git.commit and is_listed and history.commit_of(git.commit)
        return commit_entries(history.git, commit).keys() - uncommitted if commit else ()

    def spare(path: bytes) -> str | None:
        for up in upwards(path):
            if up in left_out:
                return left_out[up] and f"{record.id} left it out ({left_out[up]})"
        if selection and not selection.wanted([path]):
            return ""
        if not same_rules(path.rpartition(b"/")[0]) and rules.ignores(path):
            return ""
        if record.git is None and history.location.git_dir:
            # Only git could have told that checkpoint that an ignored file is tracked.
            return f"{record.id} was saved without git, and it is ignored" if rules.ignores(path) else None
        return f"a sparse checkout hid it from {record.id}" if path in unchanged_in_git() else None

    return Target(record.files.root, spare)


def commit_target(history: History, batch: Batch, commit: str, snapshot: Snapshot | None) -> Target:
    """A commit says nothing of untracked files. What git finds unchanged stays in its checked-out form."""
    git = history.git
    scan, standing = (snapshot.scan, snapshot.standing) if snapshot else (None, None)
    current = Lookup(batch, scan.root if scan else None)
    head = commit_entries(git, standing.commit) if standing and standing.commit else {}
    entries: dict[bytes, Entry | None] = {}
    wanted, kept = {}, []
    for path, entry in commit_entries(git, commit).items():
        if entry.mode == SUBMODULE:
            continue
        if standing and head.get(path) == entry and path not in standing.changed:
            entries[path] = trees.leaf(current.get(path))
        else:
            check_path(path)
            wanted[path] = entry
    for path, taken in check_out(git, batch, commit, wanted).items():
        was = trees.leaf(current.get(path))
        if (
            was
            and taken.size < LONGEST_POINTER
            and was.hash != taken.hash
            and is_pointer(batch.get(taken.hash)[1])
        ):
            kept.append((path, "the commit holds only a Git LFS pointer to it"))
            entries[path] = was
        elif was and not (was.mode ^ taken.mode) & ~0o677:  # git knows only the owner's execute bit
            entries[path] = taken._replace(mode=was.mode)
        else:
            entries[path] = taken
    known = {*head, *(scan.survey.listing.tracked if scan else ())}
    untracked = standing.untracked if standing else ()

    def spare(path: bytes) -> str | None:
        return None if path in known else "git does not track it" if path in untracked else ""

    files = {path: entry for path, entry in entries.items() if entry}
    return Target(trees.write_tree(batch, files, scan.root if scan else None).hash, spare, kept)
