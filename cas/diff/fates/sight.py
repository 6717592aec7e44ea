"""Changes to what a tool looks at and looks for: its settings, ignore files, command and version."""

from __future__ import annotations

import re
from enum import IntEnum
from fnmatch import fnmatchcase, translate
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from posixpath import basename, dirname, join, splitext
from typing import NamedTuple

from cas import log
from cas.diff.fates.entries import ANYTHING, Entry, differences, entries_of
from cas.diff.versions import Version, Versions
from cas.findings.audits import StoredAudit
from cas.findings.grammars import grammar_of
from cas.findings.model import Rule
from cas.history.details import COMMAND
from cas.settings import ACCEPTED, FILE_NAME
from cas.text import decode, path_bytes
from cas.tools.silencer_names import is_another_rule, stands_for
from cas.tools.tool import Tool

_LARGEST_SCRIPT = 1 << 18
_PROSE = (".md", ".markdown", ".rst", ".log", ".sarif")
_SHADOWS = {".py": (".pyi", "/__init__.py", "/__init__.pyi"), ".js": (".d.ts", ".ts", ".tsx")}
_IMPORTING = frozenset({"import", "require", "from", "extends"})
_KEY_FOR_PATHS = r"(?i)(?:excludes?|paths|ignorePatterns|_dirs)$"
_KEY_FOR_PATHS_OR_RULES = r"(?i)exclude|ignore|skip|omit|files|include|paths"
_PLAIN_PATTERN = r"(?!.*[\w/]\.\*.)[\w@./*?-]+"  # a glob, and no regular expression
_WILDCARD = r"[*?\[]"
_IGNORE_FILE_KEY = "paths"  # an ignore file's lines are given this key


class Bearing(IntEnum):
    """What a change has to do with a finding."""

    NONE = 0
    POSSIBLE = 1  # it may affect any finding, as a new version or a new limit does
    NAMED = 2  # it names the finding's rule or file


class _Change(NamedTuple):
    """A changed entry, as it concerns one file."""

    words: Entry  # without its patterns for paths
    names_file: bool


def _folders_down_to(folder: str) -> list[str]:
    names = folder.split("/") if folder else []
    return ["/".join(names[:depth]) for depth in range(len(names) + 1)]


def _is_called(path: str, name: str) -> bool:
    return fnmatchcase(f"/{path}", f"*/{name}") if "*" in name else f"/{path}".endswith(f"/{name}")


def _is_ignore_file(path: str) -> bool:
    return path.endswith("ignore")


def _may_direct_tools(path: str) -> bool:
    """Whether a file that names a tool may hold its settings or its command."""
    return not (path.endswith(_PROSE) or dirname(path) == ACCEPTED or grammar_of(path))


def _matches(pattern: str, path: str) -> bool:
    """Tools differ on where a pattern is anchored, so it may match from any folder on."""
    return _as_expression(pattern).match(f"/{path}") is not None


@lru_cache(maxsize=1 << 12)
def _as_expression(pattern: str) -> re.Pattern[str]:
    pattern = pattern.removeprefix("./").strip("/").replace("**/", "*").removesuffix("/**")
    return re.compile("|".join(translate(f"*/{pattern}{rest}") for rest in ("", "/*")))


@lru_cache(maxsize=1 << 12)
def _patterns(entry: Entry, suffix: str) -> list[str]:
    """The words of an entry that are plainly patterns for paths, such as those of files with this suffix."""
    has_key = any(re.search(_KEY_FOR_PATHS_OR_RULES, key) for key in entry[:-1])
    return [
        word
        for key, word in pairwise(("", *entry))
        if re.fullmatch(_PLAIN_PATTERN, word)
        and (
            "*" in word
            or (suffix and word.endswith(suffix) and not _IMPORTING.intersection(entry))
            or (has_key and word.endswith("/"))
            or re.search(_KEY_FOR_PATHS, key)
        )
    ]


class Sight:
    """`known` holds the rules that have findings in either audit."""

    def __init__(
        self, tool: Tool, audits: tuple[StoredAudit, StoredAudit], versions: Versions, known: frozenset[str]
    ) -> None:
        self._tool, self._versions, self._known = tool, versions, known
        self._runs = {
            "version": [audit.version for audit in audits],
            "command": [COMMAND.read(audit.details) for audit in audits],
        }
        self.bearing, self._changes_over = cache(self._bearing), cache(self._gather_changes)
        self.tells_apart, self.leaves_out = cache(self._tells_apart), cache(self._leaves_out)
        self._entries, self._settings_in = cache(self._read_entries), cache(self._list_settings)
        self._changes_for, self._sorted_changes = cache(self._select_changes), cache(self._sort_changes)
        self._bearing_of_all, self._steering_in = cache(self._weigh_changes), cache(self._read_steering)
        self._section_of, self._taken_in_by = cache(self._find_section), cache(self._find_taken_in)

    @property
    def has_same_command(self) -> bool:
        """Whether both audits are known to come from one command."""
        old, new = self._runs["command"]
        return old is not None and old == new

    def _tells_apart(self, old_path: str, new_path: str) -> bool:
        """Whether today's settings may treat a file otherwise at its new path."""
        settings = self._settings_over(dirname(new_path))
        entries = (entry for file in settings for entry in self._entries(self._versions.new, file))
        patterns = (pattern for entry in entries for pattern in _patterns(entry, splitext(new_path)[1]))
        return settings != self._settings_over(dirname(old_path)) or any(
            _matches(pattern, old_path) != _matches(pattern, new_path) for pattern in patterns
        )

    def _leaves_out(self, path: str) -> bool:
        """Whether the change has cas itself pass over a file, which then only seems to be deleted."""
        lists = {join(folder, ".gitignore"): "" for folder in _folders_down_to(dirname(path))}
        lists |= {FILE_NAME: "", "pyproject.toml": "tool.cas"}
        for file in lists.keys() & self._versions.changed.keys():
            old, new = (
                self._entries(side, file, lists[file]) for side in (self._versions.old, self._versions.new)
            )
            patterns = (each for entry in {*new} - {*old} for each in _patterns(entry, splitext(path)[1]))
            if any(_matches(pattern, path) for pattern in patterns):
                return True
        return False

    def _bearing(self, path: str, rule: Rule) -> Bearing:
        strongest = max(self._bearing_of_all(changes, rule) for changes in self._changes_for(path))
        is_possible = strongest or self._runs_otherwise or self._is_steered_otherwise(path)
        is_possible = is_possible or self._is_shadowed(path)
        return strongest or (Bearing.POSSIBLE if is_possible else Bearing.NONE)

    def _is_shadowed(self, path: str) -> bool:
        """Whether a file was added that a type checker reads in place of this one, such as its stub."""
        stem, suffix = splitext(path)
        rivals = (stem + ending for ending in _SHADOWS.get(suffix, ()))
        return any(
            rival in self._versions.changed and not self._versions.old.entry(rival) for rival in rivals
        )

    def _is_steered_otherwise(self, path: str) -> bool:
        """Whether a line such as `# pyright: strict` came or went in a file, or left a module above it."""
        if not self._tool.steering:
            return False
        old, new = self._steering_in(path)
        return old != new or self._has_module_lost_steering

    def _read_steering(self, path: str) -> list[set[str]]:
        """Those lines on each side, for a file that was edited."""
        sides = (self._versions.old, self._versions.new)
        if path not in self._versions.changed or not all(side.entry(path) for side in sides):
            return [set(), set()]
        texts = (decode(side.read(path) or b"") for side in sides)
        return [
            {line.strip() for line in text.splitlines() if re.search(self._tool.steering, line)}
            for text in texts
        ]

    @cached_property
    def _has_module_lost_steering(self) -> bool:
        if not any(form.reach == "module" for form in self._tool.silencers):
            return False
        return any(
            old - new for old, new in map(self._steering_in, filter(self._tool.reads, self._versions.changed))
        )

    def _select_changes(self, path: str) -> tuple[frozenset[_Change], frozenset[_Change]]:
        """The changed entries that name no files, which most files share, and those that name this one."""
        general, with_patterns = self._sorted_changes(dirname(path), splitext(path)[1])
        mine = [
            change for change, patterns in with_patterns if any(_matches(each, path) for each in patterns)
        ]
        return general, frozenset(mine)

    def _sort_changes(
        self, folder: str, suffix: str
    ) -> tuple[frozenset[_Change], list[tuple[_Change, list[str]]]]:
        """Those that name no files, and the others with their patterns."""
        general, with_patterns = set(), []
        for entry in self._changes_over(folder):
            if patterns := _patterns(entry, suffix):
                words = tuple(word for word in entry if word not in patterns)
                with_patterns.append((_Change(words, names_file=True), patterns))
            else:
                general.add(_Change(entry, names_file=False))
        return frozenset(general), with_patterns

    def _weigh_changes(self, changes: frozenset[_Change], rule: Rule) -> Bearing:
        """A change has no bearing only if it is plainly about other rules."""
        strongest = Bearing.NONE
        for words, names_file in changes:
            if any(stands_for(word, rule.id, rule.docs_url) for word in words):
                return Bearing.NAMED
            bearing = Bearing.NAMED if names_file else Bearing.POSSIBLE
            if bearing > strongest and not any(is_another_rule(word, rule.id, self._known) for word in words):
                strongest = bearing
        return strongest

    @cached_property
    def _runs_otherwise(self) -> bool:
        for what, (old, new) in self._runs.items():
            if old and new and old != new:
                log.info("The %s of %s changed", what, self._tool.name)
                return True
        return any(map(self._mentions_the_tool, self._versions.changed))

    def _mentions_the_tool(self, path: str) -> bool:
        """Whether a changed line names the tool in a file such as a Makefile, which may hold its command."""
        name, versions = self._tool.name, self._versions
        if not name or not _may_direct_tools(path) or versions.changed[path] > _LARGEST_SCRIPT:
            return False
        if self._section_of(path) == "":  # its own settings are read entry by entry
            return False
        # A line that starts with a bracket only opens a section of settings.
        line = rb"(?mi)^(?![\[#]).*?(?<![\w.-])%s(?![\w.-]).*" % re.escape(path_bytes(name))
        old, new = (re.findall(line, side.read(path) or b"") for side in (versions.old, versions.new))
        if old != new:
            log.info("%s changed where it mentions %s", path, name)
        return old != new

    def _find_section(self, path: str) -> str | None:
        """The tool's section of a settings file: empty if all of it counts, None if it is no such file."""
        named = (each for start, each in self._settings_files if start in path)
        return next((section for name, section in named if _is_called(path, name)), None)

    @cached_property
    def _settings_files(self) -> list[tuple[str, tuple[str, str]]]:
        """Each name and section, after the name's plain start, which quickly rules out most of a folder."""
        files = [(file.name, file.section) for file in self._tool.settings]
        files += [(name, "") for name in self._tool.also_reads]
        return [(re.split(_WILDCARD, name)[0], (name, section)) for name, section in files]

    def _read_entries(self, version: Version, path: str, section: str | None = None) -> list[Entry]:
        entries = entries_of(
            path, version.read(path), (self._section_of(path) if section is None else section) or ""
        )
        return [(_IGNORE_FILE_KEY, *entry) for entry in entries] if _is_ignore_file(path) else entries

    def _list_settings(self, folder: str) -> list[str]:
        sides = (self._versions.old, self._versions.new)
        names = {name for side in sides for name in side.names_in(folder)}
        nested = [name for name in self._nested_settings if name.partition("/")[0] in names]
        names.update(name for name in nested if any(side.entry(join(folder, name)) for side in sides))
        # Most names are those of sources, and are passed over without a look at each settings file.
        whole, starts = self._last_names
        paths = [join(folder, name) for name in names if name in whole or name.startswith(starts)]
        return [path for path in sorted(paths) if self._section_of(path) is not None]

    @cached_property
    def _nested_settings(self) -> list[str]:
        return [name for _, (name, _) in self._settings_files if "/" in name]

    @cached_property
    def _last_names(self) -> tuple[set[str], tuple[str, ...]]:
        """What settings files are called inside a folder, and the plain starts of those that are patterns."""
        names = {basename(name) for _, (name, _) in self._settings_files}
        starts = (re.split(_WILDCARD, name)[0] for name in names if "*" in name)
        return names.union(self._nested_settings), tuple(starts)

    def _settings_over(self, folder: str) -> list[str]:
        return [file for each in _folders_down_to(folder) for file in self._settings_in(each)]

    def _gather_changes(self, folder: str) -> list[Entry]:
        """The changed entries of all the settings that may govern a folder."""
        old, new = self._versions.old, self._versions.new
        changes: list[Entry] = []
        for path in self._changed_settings_over(folder):
            changes += differences(self._entries(old, path), self._entries(new, path))
            log.debug("%s changed, and may steer %s in %s", path, self._tool.name, folder or ".")
        # A settings file that comes or goes may shadow another one, whatever it says.
        settings = [path for path in self._settings_over(folder) if not _is_ignore_file(path)]
        if changes or not self._versions.changed.keys().isdisjoint(settings):
            before, after = (
                {path for path in settings if self._is_in_use(side, path)} for side in (old, new)
            )
            changes += [ANYTHING] if before != after and len(before | after) > 1 else []
        return changes

    def _is_in_use(self, version: Version, path: str) -> bool:
        return bool(self._entries(version, path) if self._section_of(path) else version.entry(path))

    def _changed_settings_over(self, folder: str) -> list[str]:
        """Those in a folder and above it, those that they take in, and any that are named after the tool."""
        settings = self._settings_over(folder)
        taken_in = (path for file in settings for path in self._taken_in_by(file))
        changed = (path for path in settings if path in self._versions.changed)
        return list(dict.fromkeys((*changed, *taken_in, *self._named_after_the_tool)))

    @cached_property
    def _named_after_the_tool(self) -> list[str]:
        """Changed files such as `ci/ruff-strict.toml`, which a command may name."""
        name = self._tool.name
        named = (
            path for path in self._versions.changed if name in path and name in re.split(r"[/._-]", path)
        )
        return [
            path
            for path in named
            if _may_direct_tools(path)
            # Its usual files govern only their own folders.
            if self._section_of(path) is None or path.startswith(".github/")
        ]

    def _find_taken_in(self, settings: str) -> list[str]:
        """The changed files that a settings file refers to for more settings."""
        others = [path for path in self._versions.changed if path != settings and not path.endswith(_PROSE)]
        text = self._versions.new.read(settings) if others and not _is_ignore_file(settings) else None
        mentioned = [path for path in others if text and path_bytes(basename(path)) in text]
        names = {
            basename(word)
            for entry in (self._entries(self._versions.new, settings) if mentioned else ())
            for word in entry
            if not grammar_of(word) or _IMPORTING.intersection(entry)
        }
        return [path for path in mentioned if basename(path) in names]
