"""Putting cas into git's hooks, and taking it out.

A shell script gets a marked block after its first line, which no `exit` or `exec` can skip. Any other
hook moves aside, and a script in its place runs it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from cas.errors import InputError
from cas.files.atomic import write_shared
from cas.session import installed_hooks
from cas.worktree.git import Git
from cas.worktree.location import Location
from cas_cli import terminal
from cas_cli.hooks import git_lfs, git_managers
from cas_cli.hooks.editing import Edit, launcher, remove, replace

HOOKS = ("post-commit", "post-merge", "post-rewrite", "pre-push")
_ASIDE = ".before-cas"
_SHELL = re.compile(rb"#![ \t]*(?:\S*/env[ \t]+(?:-S[ \t]+)?|\S*/)(?:ba|da|k|z|a)?sh(?:[ \t][^\r\n]*)?\n")
_BEGIN, _END = "# >>> cas: `cas hook uninstall git` removes this block", "# <<< cas"
_BLOCK = re.compile(rb"(?ms)^# >>> cas: .*?^# <<< cas\r?\n")
_OURS = b"# cas wrote this file.\n"
_RUN_ASIDE = b'if [ -x "$0.before-cas" ]; then "$0.before-cas" "$@" || exit; fi\n'
# A script that several hooks link to tells them apart by $0, which sourcing keeps.
_SOURCE_ASIDE = b'. "$0.before-cas"\n'
# The rest of the hook runs first, on the same input: a push that it refuses earns no checkpoint.
_PRE_PUSH = """\
if [ -z "${{CAS_IN_HOOK-}}" ]; then
  cas_refs=$(cat; echo .)
  printf %s "${{cas_refs%.}}" | CAS_IN_HOOK=1 {shell}"$0" "$@" || exit
  printf %s "${{cas_refs%.}}" | {run}
  exit 0
fi
unset CAS_IN_HOOK"""


def _folder(location: Location) -> Path:
    if location.git_dir is None:
        raise InputError(f"{location.root} is not in a git repository", "Run `git init` first")
    folder = Path(installed_hooks.hooks_folder(location))
    if folder.exists() and not folder.is_dir():
        raise InputError(f"Git's hooks are off: {folder} is not a folder", "See `git config core.hooksPath`")
    return folder


def _hook_file(folder: Path, hook: str) -> Path:
    """`pre-commit install` renames the hook that it finds, and runs it under the new name."""
    legacy = folder / f"{hook}.legacy"
    return (
        legacy
        if _BLOCK.search(_read(legacy)) or git_managers.is_pre_commits(folder / hook)
        else folder / hook
    )


def _block(hook: str, store: str | None, shell: str = "") -> bytes:
    """`shell` is what runs the script, if that cannot run by itself."""
    run = launcher(f'git {hook} "${{1-}}"', store)
    return os.fsencode(
        f"{_BEGIN}\n{_PRE_PUSH.format(run=run, shell=shell) if hook == 'pre-push' else run}\n{_END}\n"
    )


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _aside(path: Path) -> Path:
    return path.with_name(path.name + _ASIDE)


def _must_move(path: Path) -> bool:
    if path.is_symlink() or not os.path.lexists(path):
        return path.is_symlink()
    script = _read(path)
    return not _BLOCK.search(script) and not (_SHELL.match(script) and os.access(path, os.X_OK))


def _has_other_aside(path: Path) -> bool:
    return os.path.lexists(_aside(path)) and not os.path.samestat(path.lstat(), _aside(path).lstat())


def _is_alone(path: Path) -> bool:
    """Whether cas made this hook file where there was none."""
    return _OURS + _RUN_ASIDE in _read(path) and not os.path.lexists(_aside(path))


def _without_stand_in(path: Path) -> bytes:
    return _read(path).replace(git_lfs.stand_in(path.stem), b"")


def make_way_for_lfs(location: Location) -> None:
    """In a repository that has begun to use LFS, make the hooks what they would be had LFS come first."""
    if not os.path.isdir(os.path.join(location.common_dir or "", "lfs")):
        return
    folder = _folder(location)
    if not _is_alone(_hook_file(folder, "pre-push")):
        return
    for hook, theirs in git_lfs.own_hooks(Git(location.root)).items():
        path = _hook_file(folder, hook)
        if not os.path.lexists(path):
            replace(path, theirs, executable=True)
        elif _is_alone(path):
            replace(path, _without_stand_in(path).replace(_OURS + _RUN_ASIDE, theirs.partition(b"\n")[2]))


def is_shared(location: Location) -> bool:
    """Whether the hooks stand outside the repository, where others may use them too."""
    folder = _folder(location)
    return not any(folder.is_relative_to(home) for home in (location.root, location.common_dir) if home)


def install(location: Location, store: str | None) -> list[Edit]:
    folder = _folder(location)
    husky, lefthook = git_managers.husky_folder(folder), git_managers.lefthook_settings(location.root)
    paths = {hook: husky / hook if husky else _hook_file(folder, hook) for hook in HOOKS}
    in_lefthook = [hook for hook, path in paths.items() if git_managers.is_lefthooks(path)]
    scripts = {hook: path for hook, path in paths.items() if hook not in in_lefthook}
    for path in () if husky else scripts.values():
        if _must_move(path) and _has_other_aside(path):
            raise InputError(f"Cannot move {path} aside: {_aside(path).name} exists", "Remove one of the two")
    if is_shared(location):
        terminal.note(f"core.hooksPath is {folder}. The hooks act only in the repositories that use cas")
    commands = {hook: launcher(f"git {hook} '{{1}}'", store) for hook in in_lefthook}
    edits = git_managers.set_in_lefthook(lefthook, commands, (_BEGIN, _END))
    for hook, path in scripts.items():
        if husky:
            edits.append(_install_for_husky(path, _block(hook, store, "sh -e ")))
        else:
            edits.append(_install(path, _block(hook, store), git_lfs.stand_in(hook)))
    # The first release put its block into the managers' own files, where it would now run a second time.
    edits += _uninstall_from(folder / hook for hook in HOOKS if folder / hook not in scripts.values())
    installed_hooks.record_hooks(location, dict.fromkeys(in_lefthook, lefthook) | scripts)
    return edits


def _install_for_husky(path: Path, block: bytes) -> Edit:
    """husky runs any such file with sh, so it needs no first line and no mode."""
    script = _BLOCK.sub(b"", _read(path))
    first = shell[0] if (shell := _SHELL.match(script)) else b""
    return replace(path, first + block + script.removeprefix(first))


def _install(path: Path, block: bytes, for_lfs: bytes) -> Edit:
    script = _read(path)
    shell = _SHELL.match(script)
    moves = _must_move(path)
    if script and not moves:
        if _BLOCK.search(script):
            # The first release wrote no stand-in.
            missing = for_lfs if script.endswith(_OURS + _RUN_ASIDE) and _is_alone(path) else b""
            return replace(path, _BLOCK.sub(lambda match: block, script) + missing)
        assert shell is not None
        return replace(path, shell[0] + block + script[shell.end() :])
    first, last = b"#!/bin/sh\n", _RUN_ASIDE + (b"" if moves else for_lfs)
    if shell and os.access(path, os.X_OK) and not re.search(rb"readlink|realpath|BASH_SOURCE", script):
        first, last = shell[0], _SOURCE_ASIDE
    if not moves:
        return replace(path, first + block + _OURS + last, executable=True)
    _move_aside_for(path, first + block + _OURS + last)
    return Edit("updated", path)


def _move_aside_for(path: Path, script: bytes) -> None:
    """The user's hook keeps its name until the script takes it, so that a kill never turns the hook off."""
    aside = _aside(path)
    try:
        os.link(path, aside, follow_symlinks=False)
    except (OSError, NotImplementedError):  # a killed install has made the link, or there can be none
        path.replace(aside)
    try:
        write_shared(str(path), script, executable=True)
    except OSError:
        if os.path.lexists(path):
            aside.unlink()
        else:
            aside.rename(path)
        raise


def uninstall(location: Location) -> list[Edit]:
    folder = _folder(location)
    make_way_for_lfs(location)
    husky = git_managers.husky_folder(folder)
    edits = git_managers.set_in_lefthook(git_managers.lefthook_settings(location.root), {}, (_BEGIN, _END))
    for hook in HOOKS:
        edits += _uninstall_from(
            [folder / hook, folder / f"{hook}.legacy", *([husky / hook] if husky else [])]
        )
    installed_hooks.forget_hooks(location)
    return edits


def _uninstall_from(paths: Iterable[Path]) -> list[Edit]:
    return [_uninstall(path) for path in paths if _BLOCK.search(_read(path))]


def _uninstall(path: Path) -> Edit:
    rest = _BLOCK.sub(b"", _without_stand_in(path))
    moved = os.path.lexists(_aside(path))
    if rest and rest.partition(b"\n")[2] not in (_OURS + _RUN_ASIDE, _OURS + _SOURCE_ASIDE):
        return replace(path, rest.replace(_OURS, b"") if moved else rest.replace(_OURS + _RUN_ASIDE, b""))
    if not moved:
        return remove(path, path.parent)
    _aside(path).replace(path)
    return Edit("updated", path)
