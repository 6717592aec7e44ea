"""Finding the tools that a project uses, by their settings files, and their programs."""

from __future__ import annotations

import os
import re
import shutil
import tomllib
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase, translate
from functools import cache
from posixpath import basename, join, normpath
from typing import Any, NamedTuple

from cas.log import info
from cas.text import decode
from cas.tools.linters import TOOLS
from cas.tools.tool import SettingsFile, Tool
from cas.worktree.location import upwards

Read = Callable[[str], bytes | None]
# Settings in these folders belong to other people's code, or to the input of tests.
_NOT_THE_PROJECTS = frozenset(
    ("node_modules", "vendor", "third_party", "fixtures", "__fixtures__", "testdata")
)
_PROGRAM_FOLDERS = (".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts", "node_modules/.bin")
_NPM_ADDS = "npm install --save-dev"
# What takes the place of that command, by the lock file that shows the project's package manager.
_ADDS = {
    "pnpm-lock.yaml": "pnpm add --save-dev",
    "yarn.lock": "yarn add --dev",
    "bun.lock": "bun add --dev",
    "bun.lockb": "bun add --dev",
}


class Use(NamedTuple):
    """One place where a project uses a tool. Paths start at the project's root."""

    tool: Tool
    folder: str = ""
    source: str | None = None  # the settings file that shows it
    options: tuple[str, ...] = ()  # what names that file to the tool
    has_targets: bool = False  # the settings say what to check


def detect(paths: Iterable[str], read: Read, tools: Collection[Tool] = TOOLS.values()) -> list[Use]:
    """Every use of these tools among a project's files: one for each folder that has a tool's settings."""
    candidates = _candidates(paths, tools)
    texts = cache(lambda path: None if (data := read(path)) is None else re.sub(r"\r\n?", "\n", decode(data)))
    uses = []
    for tool in tools:
        found: dict[str, list[Use]] = {}
        for settings in tool.settings if tool.command else ():
            for path in candidates:
                folder = _folder_of(path, settings.name)
                if folder is not None and not found.get(folder) and (text := texts(path)) is not None:
                    found[folder] = list(_uses(tool, settings, path, folder, text))
        folders = sorted(folder for folder in found if found[folder])
        for folder in folders:
            if not (tool.nested_settings and any(above in folders for above in [*upwards(folder), ""][1:])):
                uses += found[folder]
    return uses


def _candidates(paths: Iterable[str], tools: Iterable[Tool]) -> list[str]:
    names = {basename(settings.name) for tool in tools for settings in tool.settings}
    globs = re.compile("|".join(translate(name) for name in sorted(names) if "*" in name) or "$")
    named = [path for path in paths if (name := path.rpartition("/")[2]) in names or globs.match(name)]
    foreign = {path for path in named if not _NOT_THE_PROJECTS.isdisjoint(path.split("/"))}
    if foreign:
        info("These are not taken for the project's own settings: %s", ", ".join(sorted(foreign)))
    return [path for path in named if path not in foreign]


def _folder_of(path: str, glob: str) -> str | None:
    """The folder in which a tool would find `path` under the name `glob`, which may have folders in it."""
    names, depth = path.split("/"), glob.count("/") + 1
    tail = "/".join(names[-depth:])
    return "/".join(names[:-depth]) if tail == glob or ("*" in glob and fnmatchcase(tail, glob)) else None


def _uses(tool: Tool, settings: SettingsFile, path: str, folder: str, text: str) -> Iterator[Use]:
    keys = _keys(path, text, settings.section) if settings.section or settings.targets else ()
    if keys is None:
        return
    options = (f"{settings.option}={path[len(folder) :].lstrip('/')}",) if settings.option else ()
    use = Use(tool, folder, path, options, any(key in keys for key in settings.targets))
    if not settings.references:
        yield use
        return
    # The file may have comments and trailing commas, so it is searched and not parsed.
    text = re.sub(r"(?m)^[ \t]*//.*", "", text)
    listed = re.search(r'(?s)"references"\s*:\s*\[(.*?)\]', text)
    if not listed or '"include"' in text or not re.search(r'"files"\s*:\s*\[\s*\]', text):
        yield use  # it has files of its own to check
    # A reference to a folder leads to a settings file that is found by its own name.
    for other in re.findall(r'"path"\s*:\s*"([^"]+\.json)"', listed[1]) if listed else ():
        if basename(other) != settings.name:
            yield use._replace(source=normpath(join(folder, other)), options=(settings.references, other))


def _keys(path: str, text: str, section: str) -> Container[str] | None:
    """The keys in a section of a settings file, or in all of it. None if it has no such section."""
    if section.rpartition(".")[2] not in text:
        return None
    if path.endswith(".toml"):
        table: Any = _toml(text)
        if table is None:  # the tool will say what is wrong with the file
            return () if re.search(rf"(?m)^[ \t]*\[+{re.escape(section)}[].]", text) else None
        for name in section.split(".") if section else ():
            table = table.get(name) if isinstance(table, dict) else None
        return table if isinstance(table, dict) else None
    if path.endswith(".json"):
        return () if re.search(rf'"{re.escape(section)}"\s*:\s*\{{', text) else None
    header = re.search(rf"(?mi)^\[{re.escape(section)}(?:\.[^]]*)?\]" if section else r"\A", text)
    if header is None:
        return None
    body = re.split(r"(?m)^\[", text[header.end() :])[0] if section else text
    return re.findall(r"(?m)^([\w-]+)[ \t]*[=:]", body.lower())


@cache
def _toml(text: str) -> Mapping[str, Any] | None:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return None


def program_folders(root: str, folder: str) -> list[str]:
    """Where the project's own environments keep their programs, the nearest to `folder` first."""
    places = (
        os.path.join(root, above, place) for above in [*upwards(folder), ""] for place in _PROGRAM_FOLDERS
    )
    return [os.path.normpath(place) for place in places if os.path.isdir(place)]


def find_program(name: str, root: str, folder: str) -> str | None:
    """A program in the project's own environment, else on the PATH."""
    found = shutil.which(name, path=os.pathsep.join([*program_folders(root, folder), *os.get_exec_path()]))
    return found and os.path.abspath(found)


def install_command(tool: Tool, root: str, folder: str) -> str:
    """How to install a tool. In another package manager's project, npm would write a second lock file."""
    for above in [*upwards(folder), ""] if tool.install.startswith(_NPM_ADDS) else ():
        for lock_file, adds in _ADDS.items():
            if os.path.exists(os.path.join(root, above, lock_file)):
                return tool.install.replace(_NPM_ADDS, adds)
    return tool.install


def steers(tool: Tool, path: str) -> bool:
    """Whether a file of this name may hold settings of the tool."""
    name = basename(path)
    globs = (*(basename(settings.name) for settings in tool.settings), *map(basename, tool.also_reads))
    return any(fnmatchcase(name, glob) for glob in globs)


def section_in(tool: Tool, path: str) -> str | None:
    """The tool's section of a settings file. It is empty for the whole file, and None for another's."""
    name = basename(path)
    return next((each.section for each in tool.settings if fnmatchcase(name, basename(each.name))), None)
