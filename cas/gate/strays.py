"""The untracked files that lay in the working tree when a commit was audited there.

They are no part of the commit. A change that then adds them must answer for them.
"""

from __future__ import annotations

from cas.gate.baseline import Found
from cas.history.history import History
from cas.history.lineage import SCRATCH
from cas.history.record import AuditRecord, Record
from cas.store import trees
from cas.store.batch import Batch
from cas.text import path_text
from cas.tools.detect import steers
from cas.tools.linters import tool_named
from cas.worktree.commits import commit_entries
from cas.worktree.location import upwards


def _strays_in(history: History, record: Record, root: bytes | None, audit: AuditRecord) -> set[bytes]:
    """The files of a tree that are not in the commit for which `record` stands."""
    git = record.git
    if not git or not git.commit or record.tree == SCRATCH:
        return set()
    if audit.fresh and root == record.root and not git.uncommitted:
        return set()
    committed = commit_entries(history.git, git.commit).keys()
    others = (path for path, _ in trees.walk(history.store, root) if path not in committed)
    return {path for path in others if committed.isdisjoint(upwards(path))}  # a submodule holds the rest


def swaying_strays(history: History, record: Record, audit: AuditRecord) -> list[str]:
    """Those that a known tool took for code or settings, so that they may have changed what it found."""
    tool = tool_named(audit.tool)
    if not tool or not tool.suffixes:
        return []
    seen = audit.basis if audit.basis and history.store.has(audit.basis) else record.root
    paths = sorted(map(path_text, _strays_in(history, record, seen, audit)))
    return [path for path in paths if tool.reads(path) or steers(tool, path)]


def without_strays(history: History, batch: Batch, found: Found) -> Found:
    """The baseline of a commit with only that commit's files, so that the others' silencers are new."""
    record = found.record
    strays = _strays_in(history, record, record.root, found.audit) if found.base.record is None else set()
    if not strays or not record.files:
        return found
    if paths := swaying_strays(history, record, found.audit):
        history.note(
            f"The {found.audit.tool} audit in {record.id} was made beside the untracked {paths[0]},"
            " so what that causes in other files counts as old. Save a baseline on a clean checkout"
        )
    entries = {path: entry for path, entry in trees.walk(batch, record.root) if path not in strays}
    root = trees.write_tree(batch, entries, record.root).hash
    return found._replace(record=record._replace(files=record.files._replace(root=root)))
