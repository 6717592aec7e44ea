"""Starting the slow tools of a check before the rest of cas is imported.

Only the settings files at the project's root are looked at, which needs neither git nor the store. The check
then finds its jobs in the usual way. It takes over the process of each job that is the very same, and the
other processes are ended.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress

from cas.errors import CasError
from cas.save.jobs import Job, jobs_in, judges_files_alone
from cas.settings import load_settings
from cas.tools import process
from cas.worktree.git import child_environment
from cas.worktree.location import Location

_started: dict[tuple[str, Job], process.Started] = {}  # by the project's root and the job


class _TopFiles:
    def __init__(self, root: str) -> None:
        self._root = root
        self.paths = sorted(entry.name for entry in os.scandir(root) if entry.is_file())
        self.settings = load_settings(root)

    def read(self, path: str) -> bytes | None:
        if path not in self.paths:
            return None
        with open(os.path.join(self._root, path), "rb") as file:
            return file.read()


@contextmanager
def head_start(folder: str, names: Sequence[str] = ()) -> Iterator[None]:
    """For one check of the working tree within the `with` block. `names` choose among the auditors."""
    try:
        with suppress(CasError, OSError):  # the check itself says what is wrong
            _start(Location(folder).root, names)
        yield
    finally:
        while _started:
            process.end(_started.popitem()[1])


def _start(root: str, names: Sequence[str]) -> None:
    for job in jobs_in(_TopFiles(root), root, names):
        is_whole = job.whole_run is not None and not judges_files_alone([job])
        if job.use and job.program and is_whole and not job.use.tool.fresh_cache:
            command = [job.program, *job.auditor.command[1:], *(job.whole_run or ())]
            _started[root, job] = process.start(command, root, job.variables(root, child_environment()))


def take_started(root: str, jobs: Collection[Job]) -> dict[Job, process.Started]:
    """The processes of these jobs. The others are ended now, since they may hold a lock that a job needs."""
    for key in [key for key in _started if key[0] != root or key[1] not in jobs]:
        process.end(_started.pop(key))
    return {job: started for (_, job), started in _started.items()}
