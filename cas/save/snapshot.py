"""The working tree and its reports as they are now, on their way to being a checkpoint."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from cas.diff.sources import Sources
from cas.findings.audits import FileFindings
from cas.findings.model import Audit
from cas.history.extra import UNCOMMITTED, path_lists
from cas.history.history import History
from cas.history.record import FilesRecord, GitRecord, Record
from cas.history.totals import summarize
from cas.log import Phase
from cas.save.auditing import Auditing, any_finding_in, encode_audit
from cas.save.coverage import as_partial, implied_scope, leave_out_worktrees, subfolder_of
from cas.save.draft import Draft, next_record
from cas.save.reports import Reports, read_reports
from cas.save.section_cache import SectionCache
from cas.store import cache_keys
from cas.store.batch import Batch
from cas.text import path_bytes
from cas.worktree.listing import Listing
from cas.worktree.recall import Looking, Recall, start_looking
from cas.worktree.scan import Scan
from cas.worktree.selection import Selection
from cas.worktree.survey import Standing, Survey, standing_of

if TYPE_CHECKING:
    from cas.worktree.rescan import Touched

_MOST_RECORDED_PATHS = 2000


def selection_of(
    history: History, reports: Collection[bytes] = (), forced: Collection[bytes] = ()
) -> Selection:
    """The rules for this working tree: the settings, the views' claims, and the store if it is inside."""
    claims = history.claims(history)
    store = history.location.relative(history.location.store)
    if store == "":
        claims = claims._replace(owned=(*claims.owned, b"store.db", b"store.db-journal", b"store.db-stamp"))
    elif store and not store.startswith(".git/"):
        claims = claims._replace(owned=(*claims.owned, path_bytes(store)))
    repository = history.location.git_dir and history.location.relative(history.location.git_dir)
    if repository and repository != ".git":  # `git init --separate-git-dir` can put it in the tree
        claims = claims._replace(owned=(*claims.owned, path_bytes(repository)))
    return Selection(history.settings, claims, reports, forced)


class Snapshot:
    """Reads the reports and scans the tree, into `batch`. `previous` is what to encode against.

    `forced` paths are saved even if ignored or over a limit. With `trusting` off, every file is read and
    every object that is already stored is checked. `listing` is one that has been started already.
    With `touched`, only those paths are looked at, if `previous` is what the earlier scan saved.
    """

    def __init__(
        self,
        history: History,
        previous: Record | None,
        reports: Reports = Reports(),
        *,
        files: bool = True,
        dry: bool = False,
        forced: Collection[bytes] = (),
        trusting: bool = True,
        listing: Looking | None = None,
        touched: Touched | None = None,
    ) -> None:
        location = history.location
        self._history = history
        self._trusting = trusting
        self.batch = Batch(history.store, dry=dry)
        self._sections = SectionCache(history)
        self.scan: Scan | None = None
        self.standing: Standing | None = None
        named = reports.paths(history).union(previous.reports if previous else ())
        self.selection = selection_of(history, named - set(forced), forced)
        self.reports: tuple[bytes, ...] = ()
        self._recall: Recall | None = None
        self.learned = False  # whether `save_caches` has anything new of the tree to keep
        if files or location.git_dir:
            began = time.time_ns()
            earlier = previous.root if previous and trusting else None
            touched = touched if touched and touched.earlier.root == earlier else None
            with closing(listing or self._start_looking(touched, files=files)) as looking:
                if location.git_dir and isinstance(looking, Listing) and not looking.in_git:
                    history.note(
                        "git is not on the PATH, so cas sees no commit, and no tracked file that is ignored"
                    )
                self._read(reports, previous)  # while git works
                if isinstance(looking, Recall):
                    self._recall = looking
                    looking, touched = looking.listing(self.selection, earlier)
                if files:
                    self.scan = self._scan(looking, touched, earlier, began)
                    looking = self.scan.survey.listing
                self._encode()
                self.standing = (
                    self.scan.survey.standing if self.scan else standing_of(location, looking, self.selection)
                )
                self.reports = tuple(sorted(named.intersection(looking.untracked))) if named else ()
                if self.scan and not dry:
                    is_news = self._recall is not None and self._recall.learn(self.scan, self.selection)
                    self.learned = is_news or self.scan.learned
        else:
            self.add(reports, previous)
        self.sources = Sources(self.batch, self.scan.unsaved if self.scan else {})

    def add(self, reports: Reports, previous: Record | None) -> None:
        """Take the auditors' output after the scan, which has told them what to look at."""
        self._read(reports, previous)
        self._encode()

    def _start_looking(self, touched: Touched | None, *, files: bool) -> Looking:
        location = self._history.location
        if touched:
            return touched.listing(location.root)
        return start_looking(location, self._history.store, files=files)

    def _scan(self, listing: Listing, touched: Touched | None, earlier: bytes | None, began: int) -> Scan:
        location = self._history.location
        with Phase("Scanning the working tree"):
            return (touched.rescan if touched else Scan)(
                self.batch,
                Survey(location, listing, self.selection),
                self.selection,
                cache_key=cache_keys.STATS + path_bytes(location.key) + b"\0",
                began=began,
                previous=earlier,
                trusting=self._trusting,
                progress=self._history.progress,
            )

    def _read(self, reports: Reports, previous: Record | None) -> None:
        history, location = self._history, self._history.location
        scope = [location.inside(path) for path in reports.scope]
        for path in scope:  # no error: the scope may be what a change deleted
            if not os.path.lexists(os.path.join(location.root, path)):
                history.note(f"The scope {path} does not exist. Findings outside it never count as fixed")
        self.audits: list[Audit] = read_reports(history, reports, previous, self._sections)
        self.subfolder = None if scope else subfolder_of(location, reports.given, self.audits)
        self.scope = scope or implied_scope(history, self.subfolder, self.audits, previous)

    def _encode(self) -> None:
        leave_out_worktrees(self._history.location, self.audits)
        root = self.scan.root if self.scan else None
        self.encoded = [encode_audit(self.batch, audit, root) for audit in self.audits]

    def findings(self) -> Iterator[FileFindings]:
        """Those of the fresh audits, by file."""
        return (file for audit in self.encoded for file in audit.files.values())

    def save_caches(self) -> None:
        """Keep what was learned of the tree and the reports, in the transaction that stores them."""
        if self.scan:
            self.scan.save_cache()
        if self._recall:
            self._recall.save()
        self._sections.save()

    def fill(self, record: Record, previous: Record | None, dropped: Sequence[str] = ()) -> Record:
        """`record` with this snapshot's git state, files and audits, built on those of `previous`."""
        scan, standing = self.scan, self.standing
        untracked = standing.untracked if standing else frozenset()
        before = previous and previous.git
        audits = Auditing(
            self.batch,
            self.sources,
            previous,
            scan.root if scan else None,
            untracked,
            same_commit=bool(
                standing
                and before
                and before.clean
                and before.commit == standing.commit
                and not standing.changed
                and not standing.absent
            ),
            trusting=self._trusting,
            folder=self._history.location.root,
        ).audits(self.encoded, self.scope, dropped)
        if self.subfolder:
            audits = tuple(as_partial(self._history, self.subfolder, audit, previous) for audit in audits)
        git = standing and GitRecord(
            self._history.branch,
            standing.commit,
            standing.parent,
            len(standing.changed | untracked),
            bool(standing.commit)
            and not standing.changed
            and not standing.absent
            and not any_finding_in(self.batch, audits, untracked),
        )
        files = None
        if scan:
            files = FilesRecord(scan.root, scan.count, scan.size, tuple(sorted(scan.survey.skipped.items())))
        summary = summarize(self.batch, audits)
        extra = record.extra
        if scan and standing and git and git.commit and git.uncommitted <= _MOST_RECORDED_PATHS:
            uncommitted = (standing.changed | untracked) - scan.survey.skipped.keys()
            extra += path_lists({UNCOMMITTED: self.selection.wanted(list(uncommitted))})
        return record._replace(
            git=git, files=files, audits=audits, summary=summary, reports=self.reports, extra=extra
        )

    def unsaved(self, previous: Record | None) -> Record:
        """The working tree as a record with no hash, to compare with `previous`."""
        return self.fill(next_record(self._history, self.batch, Draft(), previous), previous)
