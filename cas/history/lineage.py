"""Which checkpoint is the latest, which is active, and which is another's parent."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator

from cas.history.catalog import Catalog, Listed
from cas.history.history import History
from cas.history.record import BACKFILL, SAFETY

# In the place of a working tree's id, for a baseline that `check` made. It is in no line of checkpoints.
SCRATCH = "scratch"


def _is_in_a_line(entry: Listed) -> bool:
    return entry.type != SAFETY and entry.tree != SCRATCH


def is_on_this_branch(history: History, entry: Listed) -> bool:
    return entry.branch == history.branch and entry.in_git == bool(history.location.git_dir)


def _own(history: History) -> Iterator[Listed]:
    """This working tree's checkpoints on this branch, newest first."""
    tree = history.tree_id
    if history.branch_key in history.tree_state.get("active", ()):  # saves reading the whole index
        yield from (
            entry
            for entry in history.catalog
            if entry.tree == tree and entry.type != SAFETY and is_on_this_branch(history, entry)
        )


def _line_from(history: History, commit: str) -> Iterator[str]:
    """A commit and its first-parent ancestors. git is asked only if the commit itself will not do."""
    yield commit
    yield from history.first_parents(commit)[1:]


def inherited(history: History, head: str | None) -> Listed | None:
    """The checkpoint at a commit or its nearest ancestor that has one: this tree's own, else a clean one."""
    tree = history.tree_id
    for commit in _line_from(history, head) if head else ():
        here = [entry for entry in history.catalog.at(commit) if _is_in_a_line(entry)]
        if own := [entry for entry in here if entry.tree == tree]:
            return _from_last_branch(history, own)
        if clean := next((entry for entry in here if entry.clean), None):
            return clean
    return None


def _from_last_branch(history: History, own: list[Listed]) -> Listed:
    """A new branch goes on from the one that was left for it, not from an experiment at the same commit."""
    if all(entry.branch == own[0].branch for entry in own):
        return own[0]
    return next((entry for entry in own if f"refs/heads/{entry.branch}" == history.last_branch), own[0])


def _before_commits(history: History) -> Listed | None:
    """Those from before `git init` or the first commit come before every commit."""
    tree = history.tree_id
    return next((e for e in history.catalog.at(None) if e.tree == tree and e.type != SAFETY), None)


def latest(history: History) -> Listed | None:
    if newest(history) is None:
        return None
    return next(_own(history), None) or inherited(history, history.head) or _before_commits(history)


def newest(history: History) -> Listed | None:
    return next(filter(_is_in_a_line, history.catalog), None)


def active(history: History) -> Listed | None:
    """The checkpoint last created or restored here. It is a safety checkpoint if one was restored."""
    return _surviving(history, history.tree_state.get("active", {}).get(history.branch_key)) or latest(
        history
    )


def _surviving(history: History, hash: bytes | None) -> Listed | None:
    catalog, seen = history.catalog, set()
    while hash is not None and hash not in seen:
        seen.add(hash)
        if found := catalog.recent(hash):  # the list of removed ones may be long
            return found
        if hash in catalog.removed:
            hash = catalog.removed[hash]
        elif found := catalog.get(hash):
            return found
        else:  # it stayed in the store that its child came from
            hash = catalog.links.get(hash)
    return None


def parent(history: History, entry: Listed, later: Container[str | None] = ()) -> Listed | None:
    """The one relation that `~N`, diff, trend and blame follow. `later` commits cannot hold the parent."""
    found = _surviving(history, entry.previous)
    while found is not None and found.type == SAFETY:
        found = _surviving(history, found.previous)
    return found or _by_commit(history, entry, later)


def _by_commit(history: History, entry: Listed, later: Container[str | None]) -> Listed | None:
    if entry.commit is None:
        return None

    def best(candidates: Iterable[Listed]) -> Listed | None:
        # One that is newer and has a `previous` may descend from this very checkpoint.
        usable = (
            other
            for other in candidates
            if other.clean and _is_in_a_line(other) and (other < entry or other.previous is None)
        )
        first = next(usable, None)
        if first and entry.type == BACKFILL != first.type:
            # What someone saved at that commit has another time, and perhaps no audit by this tool.
            return next((other for other in usable if other.type == entry.type), first)
        return first

    catalog = history.catalog
    found = None if entry.clean else best(catalog.at(entry.commit))
    if found or entry.commit_parent is None:
        return found
    found = best(catalog.at(entry.commit_parent))
    if found or not (history.has_walked(entry.commit_parent) or _may_have_ancestor(catalog, entry, later)):
        return found
    above = history.walk_from(entry.commit_parent)
    return next(filter(None, (best(catalog.at(commit)) for commit in above)), None)


def _may_have_ancestor(catalog: Catalog, entry: Listed, later: Container[str | None]) -> bool:
    """False spares asking git for all of a commit's ancestors at the start of a history."""
    unexplained = []
    for other in catalog:
        if other.clean and other.commit != entry.commit and other.commit not in later:
            if other < entry:
                return True
            if other.previous is None:
                unexplained.append(other)
    descendants = {entry.commit}
    for other in reversed(unexplained):
        if other.commit_parent not in descendants:
            return True
        descendants.add(other.commit)
    return False


def ancestry(history: History, entry: Listed) -> Iterator[Listed]:
    """A checkpoint, its parent, and so on back to the first."""
    seen = set()
    later: set[str | None] = set()
    current: Listed | None = entry
    while current is not None and current.hash not in seen:
        seen.add(current.hash)
        yield current
        child, current = current, parent(history, current, later)
        if child.previous is None:
            later.add(child.commit)
        else:
            later.clear()  # the parent may be at any commit, after a reset or a restore
