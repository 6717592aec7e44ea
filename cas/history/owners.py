"""Whose a file is, by the project's CODEOWNERS file, as GitHub or GitLab reads it."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from cas.errors import InputError
from cas.history.history import History
from cas.log import info
from cas.text import decode

UNOWNED = "unowned"
# In this order, each host's own order of search holds.
PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_HEADING = re.compile(r"\^?\[(?P<name>[^\]]+)\](?:\[[^\]]*\])?(?:\s+(?P<owners>.*))?")
_ENTRY = re.compile(r"(?P<pattern>(?:\\.|\S)+)(?P<owners>.*)")
_OWNER = re.compile(r"@@?\w[\w./-]*|[^@\s]+@[^@\s]+")
_ANY_FOLDERS = "**"


class _Entry(NamedTuple):
    """One line of the file. `parts` holds a glob for each level of a path."""

    number: int
    section: str
    parts: tuple[str, ...]
    owners: tuple[str, ...]
    excludes: bool

    def matches(self, names: list[str]) -> bool:
        reached = {0}  # how many of the path's names the parts so far can account for
        for part in self.parts:
            if part == _ANY_FOLDERS:
                reached = set(range(min(reached), len(names) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
            if not reached:
                return False
        return len(names) in reached


def _parts(pattern: str, *, gitlab: bool) -> tuple[str, ...]:
    unescaped = re.sub(r"\\(.)", lambda match: re.sub(r"([*?[])", r"[\1]", match[1]), pattern)
    parts = [part for part in unescaped.split("/") if part]
    # GitHub ties a pattern with a slash in its middle to the root, as git does. GitLab does not.
    if not pattern.startswith("/") and (gitlab or len(parts) == 1):
        parts.insert(0, _ANY_FOLDERS)
    if pattern.endswith("/") or parts[-1] == _ANY_FOLDERS:
        return (*parts, "*", _ANY_FOLDERS)
    # `docs/*` means the files in docs and no deeper ones. Any other pattern may name a folder.
    return tuple(parts) if parts[-1] == "*" else (*parts, _ANY_FOLDERS)


def _unlike_github(pattern: str, words: list[str]) -> str | None:
    """Why GitHub would skip such a line, if it would."""
    if pattern.startswith(("!", "\\#")) or re.search(r"(?<!\\)\[", pattern):
        return "GitHub has no `!`, `\\#` or `[ ]` in patterns"
    return next((f"{word} is not an owner" for word in words if not _OWNER.fullmatch(word)), None)


class Owners:
    """A CODEOWNERS file. `source` is its path, or None in a project without one.

    It is read by GitLab's rules if `gitlab` says so or it has sections, and otherwise by GitHub's.
    """

    def __init__(self, text: str = "", source: str | None = None, *, gitlab: bool = False) -> None:
        self.text = text
        self.source = source
        self.skipped: list[str] = []  # each line that does not count, and why
        self._spellings = {UNOWNED: UNOWNED}
        self._known: dict[str, tuple[str, ...]] = {}
        # A file can only match the entries that are kept under one of its names, or under "".
        self._entries: dict[str, list[_Entry]] = defaultdict(list)
        lines = [line.strip() for line in text.splitlines()]
        self._read(lines, gitlab=gitlab or any(map(_HEADING.fullmatch, lines)))

    def _read(self, lines: list[str], *, gitlab: bool) -> None:
        section, defaults = "", self._named(())
        for number, line in enumerate(lines, 1):
            if heading := _HEADING.fullmatch(line):
                section = heading["name"].casefold()
                defaults = self._named(re.split(r"[\s,]+", heading["owners"] or ""))
            elif not line.startswith("#") and (entry := _ENTRY.match(line)):
                pattern, rest = entry.groups()
                # GitLab has no comments at the end of a line: an owner named in one counts.
                words = re.split(r"[\s,]+", rest) if gitlab else re.split(r"\s#", rest)[0].split()
                if not gitlab and (problem := _unlike_github(pattern, words)):
                    self.skipped.append(f"Line {number} of {self.source} is skipped: {problem}")
                    continue
                parts = _parts(pattern.removeprefix("!"), gitlab=gitlab)
                # Many lines may end in one name, such as `src`, so each is kept under its rarest.
                names = (part for part in parts if set(part).isdisjoint("*?["))
                plain = min(names, key=lambda name: len(self._entries[name]), default="")
                owners = self._named(words) or defaults
                self._entries[plain].append(_Entry(number, section, parts, owners, pattern.startswith("!")))

    def _named(self, words: Iterable[str]) -> tuple[str, ...]:
        """The owners among some words, each as it was first spelled."""
        return tuple(self._spellings.setdefault(w.casefold(), w) for w in words if _OWNER.fullmatch(w))

    def of(self, file: str) -> tuple[str, ...]:
        """A file's owners, or `unowned` alone. In each section, the last line that matches decides."""
        if file not in self._known:
            names = file.split("/")
            inside = names[0] not in ("", "..")
            near = (entry for name in {"", *names} for entry in self._entries.get(name, ()))
            matching = sorted(entry for entry in near if inside and entry.matches(names))
            excluded = {entry.section for entry in matching if entry.excludes}
            last = {entry.section: entry for entry in matching if entry.section not in excluded}
            owners = dict.fromkeys(owner for entry in last.values() for owner in entry.owners)
            self._known[file] = tuple(owners) or (UNOWNED,)
        return self._known[file]

    def spelled(self, name: str) -> str:
        """An owner as the file spells it. Case does not matter, and the `@` may be left out."""
        found = self._spellings.get(name.casefold()) or self._spellings.get("@" + name.casefold())
        if found:
            return found
        if self.source is None:
            raise InputError(f"There is no CODEOWNERS file to name the owner {name}", f"Add {PLACES[0]}")
        from difflib import get_close_matches

        nearest = get_close_matches(name, self._spellings.values(), 1, 0)[0]
        raise InputError(f"{self.source} names no owner {name}", f"Did you mean {nearest}?")


def read_owners(read: Callable[[str], bytes | None]) -> Owners:
    """The owners of any tree of files. `read` gives the file at a path from the root, or None."""
    for place in PLACES:
        if (data := read(place)) is not None:
            gitlab = place == PLACES[-1] or (place != PLACES[0] and read(".gitlab-ci.yml") is not None)
            info("The owners come from %s", place)
            return Owners(decode(data), place, gitlab=gitlab)
    return Owners()


def load_owners(history: History) -> Owners:
    """The owners by the working tree's CODEOWNERS. They hold for older checkpoints too."""

    def read(place: str) -> bytes | None:
        try:
            with open(os.path.join(history.location.root, place), "rb") as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None
        except OSError as error:
            raise InputError(f"Cannot read {place}: {error.strerror}") from error

    owners = read_owners(read)
    for problem in owners.skipped:
        history.note(problem)
    return owners
