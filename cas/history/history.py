"""One working tree's view of a store: the handle that every operation takes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from cas.errors import DamageError
from cas.history.catalog import Catalog, Listed
from cas.history.record import Record, read_record
from cas.store.store import Store
from cas.worktree.location import Location

if TYPE_CHECKING:
    from cas.settings import Settings
    from cas.worktree.git import Git
    from cas.worktree.selection import Claims

Note = Callable[[str], None]
Progress = Callable[[str, int, int | None], None]  # what is going on, how much is done, and of how much
_PER_OPERATION = ("settings", "branch", "head", "last_branch", "tree_state")


class History:
    """A location and its store.

    Views live in a higher layer, so what they claim in the working tree is passed in: `claims` gives their
    paths, and `outside_context` the context that their files hold, as fields of `Carried`.
    """

    def __init__(
        self,
        location: Location,
        store: Store,
        note: Note,
        progress: Progress,
        claims: Callable[[History], Claims],
        outside_context: Callable[[History], dict[str, Any]],
    ) -> None:
        self.location = location
        self.store = store
        self.note = note
        self.progress = progress
        self.claims = claims
        self.outside_context = outside_context
        self.session: str | None = None  # the id of the agent's session that the caller runs in
        self._new_id = os.urandom(6).hex()  # for a tree that has saved nothing yet
        self._catalog: Catalog | None = None
        self._ancestors: dict[str, list[str]] = {}
        self._first_parent: dict[str, str | None] = {}

    def refresh(self) -> None:
        """Start a new operation: the settings, the branch and the store may all have changed."""
        self.store.refresh()
        for name in _PER_OPERATION:
            vars(self).pop(name, None)
        self._ancestors.clear()
        self._first_parent.clear()
        self.reload()

    def reload(self, *, afresh: bool = False) -> None:
        """See what others have written. Do this first under the write lock."""
        vars(self).pop("tree_state", None)
        if self._catalog is not None and (afresh or not self._catalog.is_current()):
            self._catalog = None

    @property
    def catalog(self) -> Catalog:
        if self._catalog is None:
            self._catalog = Catalog(self.store)
        return self._catalog

    @cached_property
    def settings(self) -> Settings:
        from cas.settings import load_settings

        return load_settings(self.location.root, self.note)

    @cached_property
    def git(self) -> Git:
        from cas.worktree.git import Git

        return Git(self.location.root)

    @cached_property
    def branch(self) -> str | None:
        return self.location.branch()

    @cached_property
    def head(self) -> str | None:
        return self.commit_of("HEAD")

    @cached_property
    def last_branch(self) -> str | None:
        """The full ref of the branch that was checked out before this one."""
        return self.git.ask("rev-parse", "--symbolic-full-name", "@{-1}")

    def commit_of(self, revision: str) -> str | None:
        return self.git.commit_of(revision) if self.location.git_dir else None

    def check_git(self) -> None:
        """Before saying that git lacks something: raise git's own words if it refuses this repository."""
        if self.location.git_dir:
            self.git.check()

    def tip_of(self, branch: str) -> str | None:
        """A branch's commit. A CI checkout has other branches only as the remote's."""
        places = ("refs/heads/", "refs/remotes/", "refs/remotes/origin/")
        return next(filter(None, (self.commit_of(place + branch) for place in places)), None)

    def first_parents(self, commit: str) -> list[str]:
        """A commit and its first-parent ancestors, as far as git has them."""
        for line in self._ancestors.values():
            if commit in line:
                return line[line.index(commit) :]
        if commit not in self._ancestors:
            self._ancestors[commit] = self.git.first_parents(commit) if self.location.git_dir else []
        return self._ancestors[commit] or [commit]

    def walk_from(self, commit: str) -> Iterator[str]:
        """`first_parents`, for those who start from many commits and go only a few steps from each."""
        if not self.has_walked(commit):
            self._first_parent.update(zip_longest(line := self.first_parents(commit), line[1:]))
        parents = self._first_parent
        step: str | None = commit
        while step:
            yield step
            step = parents.get(step)

    def has_walked(self, commit: str) -> bool:
        """Whether `walk_from` knows a commit's ancestors without asking git."""
        return commit in self._first_parent

    def record(self, entry: Listed) -> Record:
        return read_record(self.store, entry.hash)

    def records(self, entries: Iterable[Listed]) -> list[Record]:
        with self.store.reading():
            return list(map(self.record, entries))

    def readable(self, entries: Iterable[Listed]) -> Iterator[Record]:
        """The records that are not damaged."""
        for entry in entries:
            with suppress(DamageError):
                yield self.record(entry)

    @property
    def _tree_key(self) -> str:
        return "tree/" + os.fsencode(self.location.key).hex()

    @cached_property
    def tree_state(self) -> dict[str, Any]:
        """What is kept for this working tree: its `id`, its `active` checkpoint by branch, and the like."""
        return dict(self.store.state.get(self._tree_key, ())) or {"id": self._new_id}

    @property
    def tree_id(self) -> str:
        return str(self.tree_state["id"])

    def update_tree_state(self, **values: object) -> None:
        """Change some values of `tree_state`. None removes one."""
        with self.store.writing():
            stored = dict(self.store.state.get(self._tree_key, ())) or {"id": self.tree_id}
            state = {key: value for key, value in (stored | values).items() if value is not None}
            self.store.state.set(self._tree_key, state)
        vars(self).pop("tree_state", None)

    @property
    def branch_key(self) -> str:
        """The branch's name. A detached HEAD counts as one branch, and so does a tree without git."""
        return self.branch or ("HEAD" if self.location.git_dir else "")

    def set_active(self, hash: bytes) -> None:
        with self.store.writing():
            active = dict(self.store.state.get(self._tree_key, {}).get("active", ()))
            self.update_tree_state(active=active | {self.branch_key: hash})
