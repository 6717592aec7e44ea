"""Which commits an agent made itself, by git's log of HEAD."""

from __future__ import annotations

import os
from collections.abc import Collection
from itertools import takewhile
from typing import NamedTuple

from cas.worktree.git import Git
from cas.worktree.location import Location

_MOST_MOVES = 1000
_IDENTITY = "%at %ae %s"  # what stays the same when a commit is rebased, amended or picked
_COMMITTING = ("commit", "commit (amend)")
_MAKING = ("commit", "revert")
_REMAKING = ("(pick)", "(reword)", "(edit)", "(squash)", "(fixup)", "(continue)", "cherry-pick")


class Move(NamedTuple):
    """One entry of the log."""

    selector: str  # HEAD@{SECONDS}
    commit: str
    subject: str
    identity: str

    @property
    def action(self) -> str:
        """Such as `commit (amend)` or `pull --rebase (pick)`."""
        return self.subject.partition(":")[0]

    @property
    def mark(self) -> str:
        return f"{self.selector} {self.commit} {self.subject}"


def _moves(git: Git, most: int) -> list[Move]:
    """Newest first."""
    form = f"--format=%gd%x00%H%x00%gs%x00{_IDENTITY}"
    log = git.ask("log", "-g", f"-{most}", "--date=unix", "--no-show-signature", form, "HEAD", "--") or ""
    return [Move(*line.split("\0")) for line in log.split("\n") if line]


def head_mark(git: Git) -> str | None:
    """The end of the log, for `moves_since`."""
    return next((move.mark for move in _moves(git, 1)), None)


def moves_since(git: Git, mark: str | None) -> list[Move]:
    """Oldest first. There are none if git keeps no log."""
    if head_mark(git) == mark:
        return []
    return list(takewhile(lambda move: move.mark != mark, _moves(git, _MOST_MOVES)))[::-1]


def with_made(known: dict[str, str], moves: list[Move]) -> dict[str, str]:
    """The `known` commits, those that `moves` made, and a rebase's copies of either."""
    own = dict(known)
    for move in moves:
        is_copy = move.action.endswith(_REMAKING) and move.identity in own.values()
        if is_copy or move.action.startswith(_MAKING):
            own[move.commit] = move.identity
    return own


def may_bring_work(moves: list[Move]) -> bool:
    """Whether HEAD did more than to get new commits."""
    return not all(move.action.startswith(_MAKING) and move.action != "commit (merge)" for move in moves)


def arrived(git: Git, old: str | None, new: str) -> list[list[str]]:
    """The commits that `new` has and `old` lacks, each followed by its parents. Children come first."""
    listed = git.ask("rev-list", "--topo-order", "--parents", new, *([f"^{old}"] if old else []), "--") or ""
    return [line.split() for line in listed.splitlines()]


def built_on(git: Git, old: str | None, moves: list[Move]) -> str | None:
    """The commit that the agent built on: `old`, or an earlier one if it began by an amend or a reset."""
    own = list(takewhile(lambda move: move.action.startswith((*_MAKING, "reset")), moves))
    is_rewritten = any(move.action in ("commit (amend)", "reset") for move in own)
    return git.ask("merge-base", old, own[-1].commit) if old and is_rewritten else old


def reworked(git: Git, old: str | None, new: str, moves: list[Move], own: Collection[str]) -> dict[str, str]:
    """The copies of other people's commits that the agent amended or resolved, each with its original."""
    touched = {move.identity for move in moves if move.action.endswith(("(continue)", *_COMMITTING))}
    if not old or not touched:
        return {}

    def only_in(tip: str, other: str) -> list[tuple[str, str]]:
        form = f"--format=%H {_IDENTITY}"
        log = git.ask("log", "--no-show-signature", form, tip, f"^{other}", "--") or ""
        return [(commit, rest) for commit, _, rest in (line.partition(" ") for line in log.split("\n"))]

    originals = {identity: commit for commit, identity in only_in(old, new) if commit not in own}
    touched &= originals.keys()
    return {commit: originals[identity] for commit, identity in only_in(new, old) if identity in touched}


def has_switched(moves: list[Move]) -> bool:
    return any(move.action == "checkout" for move in moves)


def being_merged(location: Location) -> str | None:
    """The other side of a merge that is not yet committed."""
    is_merging = location.git_dir and os.path.exists(os.path.join(location.git_dir, "MERGE_HEAD"))
    return Git(location.root).commit_of("MERGE_HEAD") if is_merging else None
