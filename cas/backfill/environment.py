"""Lending the scratch folder what git ignores: installed packages and generated files.

A tool there must see the scratch folder's own sources. So whatever leads from the installed packages back
into the working tree, such as an editable install or a workspace's link, is turned to the scratch folder.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from cas.backfill.packages import site_folders
from cas.log import debug

_CACHES = re.compile(r"__pycache__|\.cache|\.eslintcache|\.stylelintcache|.*\.tsbuildinfo|\.dmypy\.json")
_POINTS_AT_SOURCES = re.compile(r".*\.pth|.*\.egg-link|_+editable.*\.py")
_BUILD_FOLDERS = ("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")
_PACKAGES = "node_modules"
# A tool may write where the generated files are, so they are copied. Past these limits they are linked.
_MOST_COPIED_FILES = 5000
_MOST_COPIED_BYTES = 64 << 20


def _is_virtual_environment(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "pyvenv.cfg"))


def _files_below(folder: str) -> Iterator[str]:
    return (os.path.join(above, name) for above, _, names in os.walk(folder) for name in names)


def _is_small(path: str) -> bool:
    files = list(islice(_files_below(path), _MOST_COPIED_FILES + 1)) if os.path.isdir(path) else [path]
    size = sum(os.lstat(file).st_size for file in files)
    return len(files) <= _MOST_COPIED_FILES and size <= _MOST_COPIED_BYTES


class Lender:
    """Lends from the project at `project` to the scratch folder at `scratch`.

    With `copying`, nothing is linked: a setup command may install packages, and must not reach the project's.
    """

    def __init__(self, project: str, scratch: str, *, copying: bool) -> None:
        self._project, self._scratch, self._copying = project, scratch, copying
        self._in_project = re.compile(re.escape(os.fsencode(project)) + rb"(?![^/\\\s'\";:])")
        self._outside: dict[str, str] = {}  # the stand-in for each virtual environment outside the project

    def turned(self, path: str) -> str:
        """The scratch folder's own version of a path, where it has one."""
        for theirs, ours in (*self._outside.items(), (self._project, self._scratch)):
            if (path + os.sep).startswith(theirs + os.sep) and os.path.lexists(ours + path[len(theirs) :]):
                return ours + path[len(theirs) :]
        return path

    def lend(self, paths: Iterable[str], *, only_to_read: bool = False) -> None:
        """Lend these ignored files and folders, but for those that the scratch folder has.

        A tool that needs them `only_to_read` gets links to the generated files, and no virtual environment.
        """
        for path in paths:
            theirs, ours = os.path.join(self._project, path), os.path.join(self._scratch, path)
            is_node = os.path.basename(path) == _PACKAGES
            # The folder above may be a link or a file here, though it is a folder in the working tree.
            above = os.path.dirname(ours)
            if os.path.lexists(ours) or os.path.realpath(above) != above:
                continue
            if not is_node and (
                self._is_private(theirs) or (only_to_read and _is_virtual_environment(theirs))
            ):
                continue
            debug("Lending %s to the scratch folder", path)
            with suppress(NotADirectoryError, FileExistsError, FileNotFoundError, PermissionError):
                os.makedirs(above, exist_ok=True)
                if is_node:
                    self._lend_node_packages(theirs, ours)
                elif _is_virtual_environment(theirs):
                    self._lend_virtual_environment(theirs, ours)
                elif only_to_read and not os.path.islink(theirs):
                    os.symlink(theirs, ours)
                else:
                    self._lend_generated(theirs, ours)

    def _is_private(self, path: str) -> bool:
        """Whether this is a cache, which describes the working tree, or else a repository or a store."""
        marks = ("CACHEDIR.TAG", ".git", "store.db")
        return not _is_virtual_environment(path) and (
            bool(_CACHES.fullmatch(os.path.basename(path)))
            or any(os.path.lexists(os.path.join(path, mark)) for mark in marks)
        )

    def _lend_generated(self, theirs: str, ours: str) -> None:
        if os.path.islink(theirs) or self._copying or _is_small(theirs):
            self._copy(theirs, ours)
        else:
            os.symlink(theirs, ours)

    def _copy(self, theirs: str, ours: str) -> None:
        if os.path.islink(theirs):
            self._link_like(theirs, ours)
        elif os.path.isdir(theirs):
            os.mkdir(ours)
            for name in os.listdir(theirs):
                if not _CACHES.fullmatch(name):
                    self._copy(os.path.join(theirs, name), os.path.join(ours, name))
        elif os.path.isfile(theirs):
            shutil.copy2(theirs, ours)

    def _link_like(self, theirs: str, ours: str) -> None:
        """A link that leads to the same place, or to the scratch folder's if that is in the project."""
        target = os.path.normpath(
            os.path.join(os.path.realpath(os.path.dirname(theirs)), os.readlink(theirs))
        )
        if (target + os.sep).startswith(self._project + os.sep):
            target = self._scratch + target[len(self._project) :]
        os.symlink(target, ours)

    def _share(self, theirs: str, ours: str) -> None:
        if self._copying or os.path.islink(theirs):
            self._copy(theirs, ours)
        else:
            os.symlink(theirs, ours)

    def _lend_node_packages(self, theirs: str, ours: str) -> None:
        os.mkdir(ours)
        for name in os.listdir(theirs):
            package, place = os.path.join(theirs, name), os.path.join(ours, name)
            if name.startswith("@") or name == ".bin":
                self._lend_node_packages(package, place)
            elif not _CACHES.fullmatch(name) and name != ".tmp":
                self._share(package, place)

    def _lend_virtual_environment(self, theirs: str, ours: str) -> None:
        """The same packages and programs, with every path to the project or to `theirs` rewritten."""
        sites = site_folders(theirs)
        for folder in (theirs, os.path.join(theirs, "bin"), *sites):
            place = os.path.normpath(os.path.join(ours, os.path.relpath(folder, theirs)))
            os.makedirs(place, exist_ok=True)
            for entry in os.scandir(folder) if os.path.isdir(folder) else ():
                own = os.path.join(place, entry.name)
                if folder == theirs and entry.name in ("bin", "lib", "lib64", "Lib"):
                    continue
                is_script = folder.endswith("bin") and not entry.is_symlink() and _is_script(entry.path)
                if is_script or (folder in sites and _POINTS_AT_SOURCES.fullmatch(entry.name)):
                    self._rewrite(entry.path, own, theirs, ours)
                elif entry.name == "pyvenv.cfg":
                    shutil.copy2(entry.path, own)
                elif entry.name != "__pycache__":
                    self._share(entry.path, own)
        if os.path.lexists(os.path.join(theirs, "lib64")):
            os.symlink("lib", os.path.join(ours, "lib64"))

    def _rewrite(self, source: str, target: str, theirs: str, ours: str) -> None:
        text = _with_real_paths(source)
        for spelling in dict.fromkeys((theirs, os.path.realpath(theirs))):  # `.venv` may be a link
            text = text.replace(os.fsencode(spelling + os.sep), os.fsencode(ours + os.sep))
        with open(target, "wb") as file:
            file.write(self._in_project.sub(lambda _: os.fsencode(self._scratch), text))
        shutil.copymode(source, target)

    def variables(self, inherited: Mapping[str, str], programs: Iterable[str]) -> dict[str, str]:
        """The variables for a tool in the scratch folder. `programs` are those that will run there."""
        folders = [os.path.dirname(program) for program in programs]
        python = _python_in(inherited.get("PATH", os.defpath))
        folders += [os.path.dirname(python)] if python else []
        folders += [os.path.join(inherited["VIRTUAL_ENV"], "bin")] if inherited.get("VIRTUAL_ENV") else []
        # A system's or conda's Python has no stand-in, and a launcher on Windows cannot be rewritten.
        editable = [path for folder in dict.fromkeys(folders) for path in self._editable_folders(folder)]
        for home in dict.fromkeys(map(os.path.dirname, folders)):
            if _is_virtual_environment(home) and self.turned(home) == home and self._needs_stand_in(home):
                stand_in = f"{self._scratch}.environment-{len(self._outside)}"
                self._lend_virtual_environment(home, stand_in)
                self._outside[home] = stand_in
        variables = {
            name: os.pathsep.join(map(self.turned, value.split(os.pathsep)))
            for name, value in inherited.items()
        }
        # cargo knows a crate by its relative path, so in a shared folder it replays the other's warnings.
        variables |= dict.fromkeys(_BUILD_FOLDERS, os.path.join(self._scratch, "target"))
        if editable:
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, [variables.get("PYTHONPATH"), *editable]))
        return variables

    def _needs_stand_in(self, environment: str) -> bool:
        """Whether a virtual environment outside the project leads into it, or a setup might change it."""
        return self._copying or any(
            self._in_project.search(_with_real_paths(os.path.join(site, name)))
            for site in site_folders(environment)
            for name in filter(_POINTS_AT_SOURCES.fullmatch, os.listdir(site))
        )

    def _editable_folders(self, folder: str) -> list[str]:
        """The scratch folder's version of the project's folders that the Python in `folder` imports from."""
        python = _python_in(folder)
        if python is None:
            return []
        asked = subprocess.run(
            [python, "-c", "import sys; print(*sys.path[1:], sep='\\n')"],
            cwd=os.path.dirname(self._scratch),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        lines = os.fsdecode(asked.stdout).splitlines()
        paths = [os.path.realpath(line) for line in lines if "site-packages" not in line]
        return [self.turned(path) for path in paths if self.turned(path) != path]


def _python_in(folders: str) -> str | None:
    return shutil.which("python3", path=folders) or shutil.which("python", path=folders)


def _with_real_paths(path: str) -> bytes:
    """A file's contents. A line that is a path may have been spelled through a link, and is resolved."""
    with open(path, "rb") as file:
        text = file.read()
    return (
        re.sub(rb"(?m)^/[^\r\n]*", lambda line: os.path.realpath(line[0]), text)
        if path.endswith(".pth")
        else text
    )


def _is_script(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(2) == b"#!"
