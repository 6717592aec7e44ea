"""Which findings count in a trend, a goal or the report, and in which groups."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from cas.analysis.open_counts import OpenCount
from cas.diff.changes import Cell
from cas.errors import InputError
from cas.history.filters import Filter
from cas.history.history import History
from cas.worktree.location import parent_of, upwards

if TYPE_CHECKING:
    from cas.history.owners import Owners

GROUPINGS = ("tool", "rule", "severity", "folder", "owner")
ROOT = "."


def folders_above(file: str) -> list[str]:
    """`a` and `a/b` for `a/b/c.py`. An absolute path starts with the folder `/`."""
    return ["/"] * file.startswith("/") + list(upwards(parent_of(file)))[::-1]


class Grouping:
    """Which findings count, and under which names. A finding with several owners is in several groups.

    Folders are told apart `depth` levels from the root. With no `depth`, a folder holds all below it.
    """

    def __init__(
        self,
        by: str | None = None,
        chosen: Filter | None = None,
        *,
        depth: int | None = None,
        owners: Owners | None = None,
    ) -> None:
        if by is not None and by not in GROUPINGS:
            hint = "Use tool, rule, severity, folder or owner"
            raise InputError(f"Findings cannot be grouped by {by!r}", hint)
        self.by = by
        self.chosen = chosen or Filter()
        self.needs_files = by in ("folder", "owner") or bool(self.chosen.paths or self.chosen.owners)
        self._depth = depth
        self._owners = owners
        self.tools: dict[str, str] = {}
        self._of_file = cache(self._names_of_file)

    def meet(self, tools: Iterable[str]) -> None:
        """Learn the tools. Each gets one spelling, and rules show theirs only if there are several."""
        self.tools = {tool.casefold(): tool for tool in tools if tool}

    def unknown_tools(self) -> set[str]:
        return {tool.casefold() for tool in self.chosen.tools} - self.tools.keys()

    def rule_name(self, tool: str, rule: str) -> str:
        several = len(self.chosen.tools or self.tools) > 1
        return f"{self.tools.get(tool.casefold(), tool)}/{rule}" if several else rule

    def names(self, cell: Cell | OpenCount) -> Iterable[str]:
        """The groups of some findings that count."""
        if self.by == "rule":
            return (self.rule_name(cell.tool, cell.rule),)
        if self.by == "tool":
            return (self.tools.get(cell.tool.casefold(), cell.tool),)
        if self.by == "severity":
            return (cell.severity,)
        return self._of_file(cell.file) if self.by else ()

    def _names_of_file(self, file: str) -> Iterable[str]:
        if self._owners and self.by == "owner":
            return self._owners.of(file)
        folders = folders_above(file) or [ROOT]
        return folders if self._depth is None else folders[: self._depth][-1:]


def typed_grouping(
    history: History, by: str | None, paths: Sequence[str], depth: int, **conditions: Sequence[str]
) -> Grouping:
    """The grouping that a command's options give. `depth` counts from what the `paths` share."""
    if depth < 1:
        raise InputError(f"The depth {depth} is below 1")
    inside = [history.location.inside(path) for path in paths]
    before_globs = [posixpath.dirname(path.partition("*")[0]) if "*" in path else path for path in inside]
    shared = posixpath.commonpath(before_globs or [""])
    owners = None
    if by == "owner" or conditions.get("owners"):
        from cas.history.owners import load_owners

        owners = load_owners(history)
        if by == "owner" and owners.source is None:
            history.note("There is no CODEOWNERS file, so every finding is unowned")
    chosen = Filter(paths=() if "" in inside else inside, code_owners=owners, **conditions)
    return Grouping(by, chosen, depth=depth + len(folders_above(shared)) + bool(shared), owners=owners)
