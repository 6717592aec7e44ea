"""Running an operation on a disk that fills up."""

from __future__ import annotations

import resource
import shutil
import signal
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.measuring import run
from benchmarks.ordeals.child import Child, Ending
from benchmarks.ordeals.operation import Operation

_PAGE = 4096
_MOST_ROOM = 4 << 20


@contextmanager
def small_disk(folder: Path) -> Iterator[Path | None]:
    """A file system to fill. None if this user may not mount one."""
    mount = ("mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder)
    if subprocess.run(mount, capture_output=True, check=False).returncode:
        yield None
        return
    try:
        yield folder
    finally:
        run("umount", "--lazy", folder)


def cramp(operation: Operation, disk: Path | None, growth: float = 1.1) -> Counter[str]:
    """Give an operation more and more room until it ends well, and return the words of its refusals.

    It must refuse or give the right answer. Without a `disk`, a limit on the size of files stands in.
    """
    refusals: Counter[str] = Counter()
    room = 0
    while room < _MOST_ROOM:
        with operation.trial(disk) as tree:
            ending = _on_disk(operation, tree, room, disk) if disk else _limited(operation, tree, room)
            assert ending.how != "killed"
            operation.check(tree, ending)
        if ending.how == "done":
            return refusals
        refusals[str(ending.answer).replace(str(tree.parent), "")] += 1
        room = max(room + _PAGE, int(room * growth))
    raise AssertionError(f"{operation.name} is refused whatever the room: {ending.answer}")


def _on_disk(operation: Operation, tree: Path, room: int, disk: Path) -> Ending:
    (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - room))
    ending = Child(partial(operation.run, tree)).wait()
    (disk / "filler").unlink()
    return ending


def _limited(operation: Operation, tree: Path, room: int) -> Ending:
    def run_limited() -> object:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        return operation.run(tree)

    return Child(run_limited).wait()
