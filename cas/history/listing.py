"""Choosing checkpoints from the catalog."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from cas.errors import InputError
from cas.history.catalog import Catalog, Listed
from cas.history.checkpoint import Checkpoint
from cas.history.lineage import SCRATCH
from cas.history.record import SAFETY, TYPES


def check_types(types: Sequence[str]) -> None:
    for type in types:
        if type not in TYPES:
            raise InputError(f"{type!r} is not a type of checkpoint", f"Use one of {', '.join(TYPES)}")


class Filters(NamedTuple):
    with_safety: bool = False  # and with the baselines that `check` made
    branch: str | None = None
    types: Sequence[str] = ()
    tags: Sequence[str] = ()
    thread: str | None = None
    since: int | None = None
    until: int | None = None
    commits: frozenset[str] = frozenset()  # the branch's, for runners, which save on a detached HEAD
    among: frozenset[bytes] | None = None  # the hashes of one session's checkpoints

    def select(self, catalog: Catalog) -> Iterator[Listed]:
        """The checkpoints that pass every filter, newest first."""
        with_safety, branch, types, tags, thread, since, until, commits, among = self
        wanted_tags = set(tags)
        for entry in catalog:
            if since is not None and entry.time < since:
                return
            if (
                (entry.type in types if types else with_safety or entry.type != SAFETY)
                and (with_safety or entry.tree != SCRATCH)
                and (
                    branch in (None, entry.branch)
                    or (not entry.branch and entry.clean and entry.commit in commits)
                )
                and wanted_tags.issubset(entry.tags)
                and (thread is None or (entry.thread or "").casefold() == thread.casefold())
                and (until is None or entry.time <= until)
                and (among is None or entry.hash in among)
            ):
                yield entry

    def matches_in(self, catalog: Catalog) -> int:
        if self == Filters(self.with_safety):
            if self.with_safety:
                return len(catalog)
            baselines = catalog.mentioning(SCRATCH.encode(), lambda entry: entry.tree == SCRATCH)
            return len(catalog) - catalog.safety_count - len(baselines)
        return sum(1 for _ in self.select(catalog))


class Checkpoints(list[Checkpoint]):
    """A list of checkpoints that knows how many there would be without its limit."""

    def __init__(
        self, checkpoints: Iterable[Checkpoint], count: Callable[[], int], restored: str | None = None
    ) -> None:
        super().__init__(checkpoints)
        self._count = count
        self.restored = restored  # the active checkpoint's id, if that is not the latest

    @property
    def total(self) -> int:
        return self._count()
