"""Asking many filters about the same findings, as goals and budgets do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Generic, TypeVar

from cas.findings.model import NO_FILE
from cas.history.filters import Filter, Located, Paths, rule_patterns
from cas.worktree.location import upwards

_Item = TypeVar("_Item", bound=Located)


def _by_root(paths: Iterable[Iterable[str]]) -> dict[str, list[int]]:
    """The indexes of the items that have a path at or below each root."""
    by_path: dict[str, list[int]] = defaultdict(list)
    by_root: dict[str, list[int]] = defaultdict(list)
    for index, its_paths in enumerate(paths):
        for path in its_paths:
            by_path[path].append(index)
    for path, indexes in by_path.items():
        for root in upwards(path):
            by_root[root] += indexes
    return by_root


class FilterIndex(Generic[_Item]):
    """Findings, or counts of them. A filter that names paths or rules is asked only about those."""

    def __init__(self, items: Iterable[_Item]) -> None:
        self._items = list(items)

    @cached_property
    def _by_path(self) -> dict[str, list[int]]:
        return _by_root((item.file or NO_FILE,) for item in self._items)

    @cached_property
    def _by_rule(self) -> dict[str, list[int]]:
        return _by_root((item.rule, f"{item.tool}/{item.rule}") for item in self._items)

    def _candidates(self, chosen: Filter) -> Sequence[int]:
        if "" not in (roots := Paths(chosen.paths).roots):
            index = self._by_path
        elif "" not in (roots := Paths(rule_patterns(chosen.rules)).roots):
            index = self._by_rule
        else:
            return range(len(self._items))
        return sorted({at for root in roots for at in index.get(root, ())})

    def indexes(self, chosen: Filter) -> list[int]:
        """Those of the items that a filter chooses, in order."""
        return [at for at in self._candidates(chosen) if chosen.chooses(self._items[at])]

    def among(self, chosen: Filter) -> list[_Item]:
        return [self._items[at] for at in self.indexes(chosen)]
