"""What a baseline was made of on demand, by which it is found again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from cas.backfill.packages import installed_packages
from cas.history.extra import recorded_paths
from cas.history.history import History
from cas.history.lineage import SCRATCH
from cas.history.record import Record
from cas.save.files import ProjectFiles
from cas.save.jobs import Job
from cas.store.fields import Field
from cas.store.objects import BLOB, hash_of, pack
from cas.text import path_bytes, path_text

SUBJECT = Field("baseline", str)  # in a record's extra: the digest of what was audited
LENT = Field("lent", bytes)  # in a record's extra: the lent files in which the tools had findings


class Subject(NamedTuple):
    """The files to audit: a checkpoint's, or else a commit's.

    `overlay` are files of today to put over them, such as settings. `without` are those of the commit that
    a sparse checkout lacks. With either, the audit is not the commit's own, and serves only this purpose.
    """

    commit: str | None
    record: Record | None = None
    overlay: Mapping[str, bytes | None] = MappingProxyType({})
    without: Sequence[str] = ()
    is_own: bool = True  # the commands are those that these files ask for
    own_folders: frozenset[str] = frozenset()  # of the jobs that the overlay is not meant for

    def stages(self, jobs: Sequence[Job]) -> list[tuple[Mapping[str, bytes | None], Sequence[Job]]]:
        """What to lay over the files, and which jobs to run then, in order.

        The settings of a package that is new to a tool may also steer its runs in the folders above and
        below. So those runs come first.
        """
        own = [job for job in jobs if job.folder in self.own_folders]
        others = [job for job in jobs if job not in own]
        return [({}, own), (self.overlay, others)] if own else [(self.overlay, jobs)]

    def digest(self, project: str) -> str:
        overlay = sorted((path_bytes(path), data) for path, data in self.overlay.items())
        files = self.record.root if self.record else self.commit
        parts = files, overlay, list(map(path_bytes, self.without)), installed_packages(project)
        return hash_of(BLOB, pack(parts))[:8].hex()


def kept_baselines(history: History, subject: Subject, today: ProjectFiles) -> Iterator[Record]:
    """Those that were made of this subject, the newest first.

    One that has the findings of a lent file no longer serves once the change adds that file to the project.
    """
    digest = subject.digest(history.location.root)
    entries = history.catalog.at(subject.commit) if subject.commit else history.catalog
    made = history.readable(entry for entry in entries if entry.tree == SCRATCH)
    for record in made:
        lent = set(map(path_text, recorded_paths(record, LENT)))
        if SUBJECT.read(record.extra) == digest and not (lent and lent.intersection(today.paths)):
            yield record
