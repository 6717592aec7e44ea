"""What the installers share: the line that starts cas, and changing a user's file safely."""

from __future__ import annotations

import shlex
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

from cas.files.atomic import write_shared


class Edit(NamedTuple):
    """`action` is `created`, `updated`, `removed` or `unchanged`."""

    action: str
    path: Path


def launcher(arguments: str, store: str | None) -> str:
    """A shell command that runs this very cas, else one on the PATH, else nothing, and always succeeds."""
    started = Path(sys.argv[0])
    program = started.absolute() if started.stem == "cas" else Path(sysconfig.get_path("scripts"), "cas")
    own = shlex.quote(program.as_posix())
    options = f" --store {shlex.quote(Path(store).absolute().as_posix())}" if store else ""
    run = f"hook run {arguments} || true"
    return f"if [ -x {own} ]; then {own}{options} {run}; elif command -v cas >/dev/null; then cas {run}; fi"


def replace(path: Path, data: bytes, *, executable: bool = False) -> Edit:
    """Write a file in one step, through a link if it is one."""
    target = path.resolve()
    existed = target.exists()
    if existed and target.read_bytes() == data:
        return Edit("unchanged", path)
    write_shared(str(target), data, executable=executable)
    return Edit("updated" if existed else "created", path)


def remove(path: Path, up_to: Path) -> Edit:
    """Remove a file, and the folders below `up_to` that this leaves empty."""
    path.unlink()
    for folder in path.parents:
        if folder == up_to or folder.is_symlink() or any(folder.iterdir()):
            break
        folder.rmdir()
    return Edit("removed", path)
