"""Which changed files to hand to a tool, so that the result equals that of a run on everything.

A tool that is given a path checks it even if it would never have picked it: ruff reads `notes.txt` as
Python. So the run on everything is the truth, and findings in a file that it has not vouched for are doubted.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from posixpath import basename, dirname, splitext

from cas.backfill.packages import is_lock_file
from cas.settings import ACCEPTED
from cas.tools.detect import steers
from cas.tools.linters import tool_named
from cas.tools.tool import Tool

_SETTINGS = re.compile(
    r"\..*|.*\.(?:toml|cfg|ini|conf)|[^.]*rc|.*config.*\.(?:json|[cm]?[jt]s)|package\.json"
)


def may_hold_settings(path: str) -> bool:
    """Whether a file is named as the settings of some tool might be."""
    return bool(_SETTINGS.fullmatch(basename(path)))


def may_steer(tool: Tool | None, path: str) -> bool:
    """Besides the files that a tool looks for, those count that its settings may extend."""
    if dirname(path) == ACCEPTED:
        return False
    if tool is None or not tool.command:
        return may_hold_settings(path)
    kinds = {splitext(settings.name)[1] for settings in tool.settings} - {""}
    return steers(tool, path) or splitext(path)[1] in kinds or (".*" in kinds and may_hold_settings(path))


def reason_to_run_on_all(tool: Tool, changes: Mapping[str, str]) -> str | None:
    """Why these changes, each with git's letter, may alter the findings of files that did not change."""
    for path, how in changes.items():
        if may_steer(tool, path) or is_lock_file(path):
            return f"{path} may hold its settings"
        # Which modules exist decides, for one, whose imports count as the project's own.
        if how in "DT" or (how == "A" and tool.suffixes and tool.reads(path)):
            return f"{path} came or went"
    return None


def _kind(path: str) -> str:
    return splitext(path)[1] or basename(path)


class Picking:
    """What is known of the files that one tool picks."""

    def __init__(self, tool: Tool | None, command: Sequence[str]) -> None:
        self.tool = tool
        self._named = {basename(word.rpartition("=")[2]) for word in command[1:]} | {basename(command[0])}
        self._kinds: set[str] = set()
        self._folders: set[str] = set()
        self._picked: set[str] = set()
        self._left_out: set[str] = set()
        self._kinds_left_out: set[str] = set()

    @property
    def knows_tool(self) -> bool:
        return bool(self.tool and self.tool.suffixes)

    def recognise(self, tool: str) -> None:
        """Take the name that a report gives: the command may be a script around a known tool."""
        self.tool = tool_named(tool) or self.tool

    def reaches_all(self, changes: Mapping[str, str]) -> bool:
        """Whether these changes may alter the findings of files that did not change."""
        names = ((path, basename(path), how) for path, how in changes.items())
        reaches = any(
            may_steer(self.tool, path) or name in self._named or (name == "__init__.py" and how in "AD")
            for path, name, how in names
        )
        if reaches:
            self._picked.clear()
            self._left_out.clear()
            self._kinds_left_out.clear()
            self._folders.clear()
        return reaches

    def _is_usual(self, path: str) -> bool:
        return _kind(path) in self._kinds or bool(self.tool and path.endswith(self.tool.suffixes))

    def choose(self, paths: Iterable[str]) -> list[str]:
        return [
            path
            for path in paths
            if path not in self._left_out
            and (self._is_usual(path) or not (self.knows_tool or _kind(path) in self._kinds_left_out))
        ]

    def doubts(self, reported: Iterable[str], ignored: Callable[[], Collection[str]]) -> list[str]:
        """Those of the files with findings that a run on everything might have left alone."""
        unproven = [path for path in reported if path not in self._picked]
        hidden = ignored() if unproven else ()
        return [
            path
            for path in unproven
            if path in hidden or not self._is_usual(path) or dirname(path) not in self._folders
        ]

    def learn(self, reported: Collection[str], doubted: Iterable[str] = ()) -> None:
        """Take in the files in which a run on everything had findings."""
        self._picked.update(reported)
        self._kinds.update(map(_kind, reported))
        self._folders.update(map(dirname, reported))
        left_out = set(doubted).difference(reported)
        self._left_out |= left_out
        if self._kinds:
            self._kinds_left_out.update(map(_kind, left_out))
