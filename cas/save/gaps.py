"""Keeping the earlier findings wherever a run did not look."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from cas.diff.sources import Sources
from cas.findings.audits import FileFindings, audit_files, encode_file
from cas.findings.blobs import read_rows
from cas.findings.matching import AuditedFile, match
from cas.findings.model import LINE, RULE, Row
from cas.findings.pairing import kind
from cas.save.departures import Departures, Earlier
from cas.store import trees
from cas.text import path_bytes
from cas.worktree.location import is_under


class Gaps:
    """Fills in `files`, a run's findings in the files tree `root`, from the findings tree `earlier`.

    `folder` is the working tree, if the run was of it: it also has the files that are not saved.
    `origin` leads to the files that `earlier` was found in.
    """

    def __init__(
        self,
        sources: Sources,
        earlier: bytes,
        root: bytes | None,
        files: dict[str, FileFindings],
        folder: str | None,
        origin: Earlier,
    ) -> None:
        self._sources = sources
        self._files = files
        self._earlier = dict(audit_files(sources.objects, earlier))
        self._departures = Departures(sources, origin, root, folder)
        tree = trees.Lookup(sources.objects, root)

        def exists(file: str) -> bool:
            return bool(
                tree.get(path_bytes(file)) or (folder and os.path.lexists(os.path.join(folder, file)))
            )

        # Only a file that is gone can have lost its findings to another one. A copy's findings are new.
        self._missing = {file for file in self._earlier.keys() - files.keys() if file and not exists(file)}
        # Where not even the reported files are, absence says nothing.
        self._gone = set(self._missing) if any(map(exists, filter(None, files))) else set()

    def fill(self, *, complete: bool, scope: Sequence[str]) -> None:
        deleted: set[str] = set()

        def covered(file: str) -> bool:
            """Whether the run's word on a file is final."""
            in_scope = bool(file) and any(is_under(file, part) for part in scope)
            return complete and (in_scope or file in deleted)

        self._keep_unparsed()
        if complete and scope and self._missing:
            deleted |= self._follow_renames(covered)
        if scope or not complete:
            self._keep_unmatched(covered)

    def _follow_renames(self, covered: Callable[[str], bool]) -> set[str]:
        """Give earlier findings their files' new paths outside the scope. Returns the others that went."""
        traced = self._departures.trace({file: self._earlier[file] for file in self._missing}, self._earlier)
        for old, new in traced.items():
            if new and not covered(new):
                self._earlier[new] = self._earlier.pop(old)
                self._gone.discard(old)
        return traced.keys() & self._earlier.keys()

    def _reported(self, file: str) -> AuditedFile:
        return self._sources.audited(file, self._files[file].entry, rows=self._files[file].decoded().rows)

    def _audited(self, file: str) -> AuditedFile:
        return self._sources.audited(file, self._earlier[file])

    def _keep_unparsed(self) -> None:
        """A file that does not parse has its earlier findings, in their earlier text, and the error."""
        unparsed = [file for file, found in self._files.items() if found.unparsed]
        names = {file: file for file in unparsed if file in self._earlier}
        if self._gone and len(names) < len(unparsed):
            added = [self._reported(file) for file in self._files if file not in self._earlier]
            renamed = match(map(self._audited, sorted(self._gone)), added).renamed
            names |= {new: old for old, new in renamed if self._files[new].unparsed}
            unplaced = [file for file in unparsed if file not in names]
            for file, old in _likely_renames(self._gone - dict(renamed).keys(), unplaced).items():
                if not (self._earlier[old].source and self._files[file].entry.source):
                    names[file] = old
        for file, old in names.items():
            was = self._earlier[old]
            before, now = read_rows(self._sources.objects, was.hash), self._files[file].decoded().rows or []
            if kept := [row for row in before if not row[RULE].fatal]:
                errors = [row for row in now if row[RULE].fatal]
                # Some files never parse, such as templates, and a tool may find more in them all the same.
                more = _beyond(kept, now) if len(kept) < len(before) else []
                self._files[file] = encode_file(kept + errors + more, was.source)

    def _keep_unmatched(self, covered: Callable[[str], bool]) -> None:
        """Add every earlier finding that the run did not report, but for the files that it `covered`."""
        files, earlier = self._files, self._earlier
        reported = {file: self._reported(file) for file in files if files[file].entry != earlier.get(file)}
        olds = [self._audited(file) for file in earlier if file in reported or file in self._gone]
        for file, was in earlier.items():
            if file not in files and file not in self._gone and not covered(file):
                files[file] = FileFindings(was)
        matching = match(olds, reported.values())
        renamed = dict(matching.renamed)
        missed: dict[AuditedFile, list[Row]] = {}
        for old, index in matching.gone:
            if not covered(renamed.get(old.path, old.path)) and not old.rows[index][RULE].fatal:
                missed.setdefault(old, []).append(old.rows[index])
        for old, rows in missed.items():
            new = reported.get(renamed.get(old.path, old.path))
            if new is None:
                files[old.path] = encode_file(rows, earlier[old.path].source)
                continue
            shifted = old.shifted(rows, new)
            # A finding whose line is no more would point at other code, and so read as fixed and new.
            source = files[new.path].entry.source if _same_text(old, rows, new, shifted) else None
            files[new.path] = encode_file(new.rows + shifted, source)


def _beyond(earlier: list[Row], reported: list[Row]) -> list[Row]:
    """The reported findings that are left when each earlier one has accounted for one of its kind."""
    known = Counter(map(kind, earlier))
    more = []
    for row in reported:
        known[kind(row)] -= 1
        if known[kind(row)] < 0 and not row[RULE].fatal:
            more.append(row)
    return more


def _likely_renames(gone: Collection[str], arrived: Collection[str]) -> dict[str, str]:
    """Old names by new, with neither text nor findings to go by: a lone pair, or lone ones of a name."""
    if len(gone) == len(arrived) == 1:
        return dict(zip(arrived, gone, strict=True))
    groups: dict[str, tuple[list[str], list[str]]] = {}
    for side, files in enumerate((gone, arrived)):
        for file in files:
            groups.setdefault(file.rpartition("/")[2], ([], []))[side].append(file)
    return {new[0]: old[0] for old, new in groups.values() if len(old) == len(new) == 1}


def _same_text(old: AuditedFile, rows: list[Row], new: AuditedFile, shifted: list[Row]) -> bool:
    before, after = old.source, new.source
    if before is None or after is None:
        return False
    return all(
        before.text(was[LINE]) == after.text(now[LINE]) for was, now in zip(rows, shifted, strict=True)
    )
