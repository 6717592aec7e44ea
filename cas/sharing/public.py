"""What of a checkpoint may go to a remote that anyone can read: a commit, and the audits of its files.

Everything is copied by name into new objects, so a field that is added later stays at home.
"""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from contextlib import closing
from functools import cache, cached_property
from io import BytesIO
from posixpath import splitext

from cas.findings.audits import FileFindings, audit_files, encode_file, read_audit, write_audit
from cas.findings.blobs import read_rows
from cas.findings.model import MESSAGE, RULE, Audit, Row
from cas.history import times
from cas.history.details import COMMAND, WRITER
from cas.history.extra import UNCOMMITTED, recorded_paths
from cas.history.history import History
from cas.history.record import BACKFILL, AuditRecord, Carried, GitRecord, Record, Series
from cas.history.totals import summarize
from cas.sharing.quotes import LocalQuotes
from cas.sharing.remote import baseline_audits
from cas.sharing.staging import Staging
from cas.store.batch import Batch
from cas.store.contents import write_stream
from cas.store.objects import CHECKPOINT, CONTEXT, FINDINGS, hash_of
from cas.store.trees import Entry
from cas.text import path_bytes, path_text
from cas.tools.linters import UNKNOWN, tool_named
from cas.worktree.commits import Blobs, commit_entries
from cas.worktree.git import Git

# What the gate needs to tell whether a baseline fits: a digest of the command, and the name of a linter.
_PUBLIC_DETAILS = (COMMAND, WRITER)
_PATH_IN_TEXT = re.compile(r"[\w./-]*\w")


class _Staged(Batch):
    """A batch whose objects go to staging, and never to the store."""

    def __init__(self, history: History, staging: Staging) -> None:
        super().__init__(history.store, dry=True)
        self._staging = staging

    def put(self, kind: int, data: bytes, base: bytes | None = None, hash: bytes | None = None) -> bytes:
        hash = hash or hash_of(kind, data)
        self._staging.add(hash, kind, data)
        return hash

    def get(self, hash: bytes) -> tuple[int, bytes]:
        return self._staging.get(hash)


class Deriver:
    """Makes derived checkpoints in staging. `withheld` gathers the files whose findings were left out."""

    def __init__(self, history: History, staging: Staging) -> None:
        self.withheld: set[str] = set()
        self._history = history
        self._batch = _Staged(history, staging)
        self._git = Git(history.location.root, "--no-replace-objects")
        self._last: dict[Series, bytes] = {}
        self._same_text: dict[tuple[bytes, bytes], bool] = {}
        self._folders = {
            folder + os.sep: short
            for folder, short in ((history.location.root, ""), (os.path.expanduser("~"), "~/"))
            if folder.count(os.sep) > 1  # `/app` names nobody, and may well be text from the code
        }
        self._public = cache(self._public_findings)
        self._local = (*self._folders, "file:/")  # the words that show a place on this machine

    def derive(self, original: Record, commit: str) -> Record:
        """The same commit with the same findings gives the same record, whoever audited it and when."""
        header = self._git.run("cat-file", "commit", commit).partition(b"\n\n")[0]
        parent = re.search(rb"(?m)^parent (\w+)$", header)
        seconds = re.search(rb"(?m)^committer .* (\d{1,11}) \S+$", header)
        files = {
            path: id for path, (mode, id) in commit_entries(self._git, commit).items() if stat.S_ISREG(mode)
        }
        untracked = map(path_text, {*recorded_paths(original, UNCOMMITTED), *original.reports})
        private = frozenset(path for path in untracked if "." in path or "/" in path)
        with closing(Blobs(self._git)) as blobs:
            audits = tuple(
                self._audit(audit, commit, files, private, blobs) for audit in baseline_audits(original)
            )
        record = Record(
            hash=b"",
            time=0,
            revision=1,
            previous=None,
            tree=None,
            type=BACKFILL,
            trigger="push",
            context=self._batch.put(CONTEXT, Carried().encode()),
            git=GitRecord(None, commit, parent[1].decode() if parent else None, 0, clean=True),
            audits=audits,
            summary=summarize(self._batch, audits),
        )
        return self.dated(record, 1000 * int(seconds[1]) if seconds else 0)

    def dated(self, record: Record, time: int) -> Record:
        record = record._replace(time=time, stamp=times.stamp(time, exact=True))
        return record._replace(hash=self._batch.put(CHECKPOINT, record.encode()))

    def _audit(
        self,
        original: AuditRecord,
        commit: str,
        files: dict[bytes, bytes],
        private: frozenset[str],
        blobs: Blobs,
    ) -> AuditRecord:
        stored = read_audit(self._batch, original.hash)
        audit = Audit(original.tool, version=stored.version, category=original.category)
        audit.format = stored.format
        for field in _PUBLIC_DETAILS:
            audit.details.update(field.holding(field.read(stored.details)))
        findings, entries = {}, dict(audit_files(self._batch, stored.tree))
        quoting = self._quoting_local_files(original.tool, entries, commit)
        for file, entry in entries.items():
            path = path_bytes(file)
            public, is_all = None, False
            if path in files and self._is_as_committed(path, files[path], entry.source, blobs):
                public, is_all = self._public(entry._replace(source=None), private, quoting)
            if public:
                findings[file] = FileFindings(public)
            if not is_all:
                self.withheld.add(file)
        hash, summary = write_audit(self._batch, audit, findings, self._last.get(original.series))
        self._last[original.series] = hash
        return AuditRecord(
            hash,
            original.tool,
            original.category,
            complete=True,
            fresh=True,
            current=True,
            partial=original.partial,
            basis=None,
            summary=summary,
        )

    @cached_property
    def _quotes(self) -> LocalQuotes:
        return LocalQuotes(self._history.location.root, self._git, self._hidden_from_git)

    def _quoting_local_files(self, name: str, entries: dict[str, Entry], commit: str) -> frozenset[str]:
        """The messages that must stay here. A tool that judges each file alone can quote no other."""
        tool = tool_named(name) or UNKNOWN
        suffixes = {*tool.suffixes, *(splitext(file)[1] for file in entries)} - {""}
        if ".ts" in suffixes:  # TypeScript makes a type of the keys of a JSON file that it imports
            suffixes.add(".json")
        if tool.alone or not self._quotes.has_files(suffixes):
            return frozenset()
        messages = {row[MESSAGE] for entry in entries.values() for row in read_rows(self._batch, entry.hash)}
        return frozenset(self._quotes.private_among(messages, suffixes, commit))

    def _is_as_committed(self, path: bytes, id: bytes, source: bytes | None, blobs: Blobs) -> bool:
        """Whether the tool read the commit's text. With git-crypt or `assume-unchanged` it may not have."""
        if source is None:
            return path not in self._hidden_from_git
        if (id, source) not in self._same_text:
            blob = blobs.open(id)
            text = blob.read(blob.size) if blob else b""
            checkouts = (text, text.replace(b"\n", b"\r\n"))
            hashes = (
                write_stream(Batch(self._history.store, dry=True), BytesIO(one))[0] for one in checkouts
            )
            self._same_text[id, source] = source in hashes
        return self._same_text[id, source]

    @cached_property
    def _hidden_from_git(self) -> set[bytes]:
        """The files that have a filter, or whose edits git is told to overlook."""
        filtered = self._git.run("ls-files", "-z", "--", ":(exclude,attr:!filter)").split(b"\0")
        tagged = self._git.run("ls-files", "-z", "-v").split(b"\0")[:-1]
        overlooked = (line[2:] for line in tagged if line[:1] in b"hsS")
        root = os.fsencode(self._history.location.root)
        # A sparse checkout marks its absent files in the same way.
        return {*filtered, *(path for path in overlooked if os.path.lexists(os.path.join(root, path)))}

    def _public_findings(
        self, entry: Entry, private: frozenset[str], quoting: frozenset[str]
    ) -> tuple[Entry | None, bool]:
        """One file's findings as they travel, and whether those are all of them."""
        stored = self._batch.get(entry.hash)[1]
        if not quoting and not any(
            word.encode(errors="surrogatepass") in stored for word in (*self._local, *private)
        ):
            return entry, True
        rows = read_rows(self._batch, entry.hash)
        kept = list(self._public_rows([row for row in rows if row[MESSAGE] not in quoting], private))
        if not kept:
            return None, False
        public = encode_file(kept, None)
        assert public.data is not None
        self._batch.put(FINDINGS, public.data)
        return public.entry, len(kept) == len(rows)

    def _public_rows(self, rows: list[Row], private: frozenset[str]) -> Iterator[Row]:
        """Without this machine's folders, and without a finding that speaks of an untracked file."""
        for row in rows:
            rule, message = row[RULE], row[MESSAGE]
            for folder, short in self._folders.items():
                message = re.sub(rf"(?<![\w.-]){re.escape(folder)}", short, message)
            if any(word in rule.docs_url for word in self._local):
                rule = rule._replace(docs_url="")
            if private.isdisjoint(word.removeprefix("./") for word in _PATH_IN_TEXT.findall(message)):
                yield (*row[:RULE], rule, message)
