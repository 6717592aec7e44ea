"""The one filter of findings: by rule, tool, path, owner and severity. Goals and budgets use it too."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from fnmatch import translate
from functools import cache, lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING, Protocol

from cas.errors import InputError
from cas.findings.model import NO_FILE, SEVERITIES
from cas.history.history import History

if TYPE_CHECKING:
    from cas.history.owners import Owners
    from cas.settings import Budget, Goal


class Located(Protocol):
    """A finding, or a count of findings that are alike in these."""

    @property
    def tool(self) -> str: ...
    @property
    def file(self) -> str | None: ...
    @property
    def rule(self) -> str: ...
    @property
    def severity(self) -> str: ...


class Paths:
    """Files, folders and globs, from the root. None at all stand for every file."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self._plain = set(patterns)
        self._is_all = not self._plain or "" in self._plain
        globs = [translate(pattern) for pattern in self._plain if _is_glob(pattern)]
        self._globs = re.compile("|".join(globs)) if globs else None

    @property
    def roots(self) -> set[str]:
        """Each of its files is one of these, or below one. The root itself is the empty path."""
        parts = (takewhile(lambda part: not _is_glob(part), pattern.split("/")) for pattern in self._plain)
        return set(map("/".join, parts)) or {""}

    def __contains__(self, file: str) -> bool:
        above = file
        while above and above not in self._plain:
            above = above.rpartition("/")[0]
        return self._is_all or bool(above or (self._globs and self._globs.match(file)))


def _is_glob(pattern: str) -> bool:
    return not set("*?[").isdisjoint(pattern)


class Filter:
    """Chooses the findings that meet every kind of condition given, each by any one of its values.

    `paths` count from the root. `owners` need the `code_owners` that say whose each file is.
    """

    def __init__(
        self,
        *,
        rules: Sequence[str] = (),
        tools: Sequence[str] = (),
        paths: Sequence[str] = (),
        owners: Sequence[str] = (),
        severities: Sequence[str] = (),
        code_owners: Owners | None = None,
    ) -> None:
        check_severities(severities)
        self.rules, self.tools, self.paths, self.severities = rules, tools, paths, severities
        self.owners = {code_owners.spelled(name) for name in owners} if code_owners else set()
        self._code_owners = code_owners
        self._paths = Paths(paths)
        self._tools = {tool.casefold() for tool in tools}
        self.chooses_file = cache(self._chooses_file)
        self.chooses_rule = cache(self._chooses_rule)

    def __bool__(self) -> bool:
        return bool(self.rules or self.tools or self.paths or self.owners or self.severities)

    def chooses(self, finding: Located) -> bool:
        of_rule = self.chooses_rule(finding.tool, finding.rule, finding.severity)
        return of_rule and self.chooses_file(finding.file or NO_FILE)

    def chooses_tool(self, tool: str) -> bool:
        return not self._tools or tool.casefold() in self._tools

    def _chooses_file(self, file: str) -> bool:
        if file not in self._paths:
            return False
        return not (self._code_owners and self.owners and self.owners.isdisjoint(self._code_owners.of(file)))

    def _chooses_rule(self, tool: str, rule: str, severity: str) -> bool:
        if not self.chooses_tool(tool) or (self.severities and severity not in self.severities):
            return False
        return not self.rules or is_rule_among(tool, rule, self.rules)


def owners_for(history: History, names: Sequence[str], known: Owners | None) -> Owners | None:
    """CODEOWNERS is read only if some owner is named, and it has not been read yet."""
    if known or not names:
        return known
    from cas.history.owners import load_owners

    return load_owners(history)


def typed_filter(history: History, *, paths: Sequence[str] = (), **conditions: Sequence[str]) -> Filter:
    """The filter that a command's options give. Their paths count from where cas runs."""
    code_owners = owners_for(history, conditions.get("owners", ()), None)
    return Filter(paths=from_root(history, paths), code_owners=code_owners, **conditions)


def filter_of(history: History, entry: Goal | Budget, code_owners: Owners | None = None) -> Filter:
    """The filter of a goal or a budget. The `code_owners` are the working tree's unless they are given."""
    return Filter(
        rules=entry.rules,
        tools=entry.tools,
        paths=[pattern for path in entry.paths for pattern in _patterns_of_setting(path)],
        owners=entry.owners,
        severities=entry.severity,
        code_owners=owners_for(history, entry.owners, code_owners),
    )


def goal_named(history: History, name: str) -> Goal:
    goals = {goal.name: goal for goal in history.settings.goals}
    if name not in goals:
        hint = f"The goals are: {', '.join(goals)}" if goals else "Add one under [[goals]] in cas.toml"
        raise InputError(f"The settings have no goal {name}", hint)
    return goals[name]


def _patterns_of_setting(path: str) -> list[str]:
    """A setting's path may start with `/` or `./`, and its glob may name folders or hold `**/`."""
    plain = posixpath.normpath("/" + path.replace("\\", "/")).lstrip("/")
    if not _is_glob(plain):
        return [plain]
    return [glob + below for glob in (plain, plain.replace("**/", "")) for below in ("", "/*")]


def from_root(history: History, paths: Sequence[str]) -> list[str]:
    """Files, folders or globs as the user gave them, from the root. Outside ones stay as they are."""
    return [path if (inside := history.location.relative(path)) is None else inside for path in paths]


def note_absent(history: History, paths: Iterable[str]) -> None:
    """For an empty answer: a mistyped path must not pass for one that is clean."""
    for path in paths:
        if not _is_glob(path) and not os.path.lexists(os.path.join(history.location.start, path)):
            history.note(f"There is no file or folder {path} here")


def rule_patterns(rules: Sequence[str]) -> list[str]:
    """Each value whole, and its parts between commas."""
    return [*rules, *(part.strip() for value in rules for part in value.split(","))]


def is_rule_among(tool: str, rule: str, rules: Sequence[str]) -> bool:
    """`rules` holds rules, `tool/rule` or globs, one each or with commas between."""
    wanted = _rules_of(tool, tuple(rules))
    return wanted is not None and rule in wanted


@lru_cache
def _rules_of(tool: str, rules: tuple[str, ...]) -> Paths | None:
    """Rules are chosen as paths are, so `react` stands for `react/jsx-key` too."""
    patterns = rule_patterns(rules)
    wanted = {*patterns, *(pattern.removeprefix(f"{tool}/") for pattern in patterns)} - {""}
    return Paths(wanted) if wanted else None


def check_severities(severities: Iterable[str]) -> None:
    for severity in severities:
        if severity not in SEVERITIES:
            raise InputError(f"{severity!r} is not a severity", "Use error, warning or info")
