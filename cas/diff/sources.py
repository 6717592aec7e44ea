"""The text that findings were found in, wherever it is."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache, partial
from stat import S_ISREG
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from cas.findings.audited import AuditedFile, Trees
from cas.findings.audited import ReadPath as ReadPath
from cas.findings.audits import file_of, read_audit
from cas.findings.blobs import read_rows
from cas.findings.model import RULE, Row
from cas.history.record import AuditRecord
from cas.store import trees
from cas.store.contents import read_pieces
from cas.store.objects import Objects
from cas.store.trees import Entry
from cas.text import path_bytes, path_text

if TYPE_CHECKING:
    from cas.findings.matching import Matching

MAX_SOURCE = 32 << 20  # a larger file is matched as if it had no source
_HELD = 1000  # files
_TREES_HELD = 4

_Reading = Callable[[], AbstractContextManager[None]]


def has_own_lines(file: str) -> bool:
    """Whether findings count this file's lines. In a notebook they count the code in its cells."""
    return not file.lower().endswith(".ipynb")


def _changes(objects: Objects, reading: _Reading, old: bytes | None, new: bytes | None) -> list[trees.Change]:
    with reading():
        return trees.changes(objects, old, new)


class Sources:
    """Contents by hash: stored, or `unsaved` and still at a path on disk.

    `earlier` reads the files of a comparison's older side, where the store does not have them. `reading`
    is the store's, if many small reads in a row may share a transaction.
    """

    def __init__(
        self,
        objects: Objects,
        unsaved: Mapping[bytes, bytes] = MappingProxyType({}),
        earlier: ReadPath | None = None,
        reading: _Reading = nullcontext,
    ) -> None:
        self.objects = objects
        self._unsaved = unsaved
        self._earlier = earlier
        self._reading = reading
        # The matcher, the fates and the silencers of every tool all look into the same few trees.
        self.lookup = lru_cache(_TREES_HELD)(partial(trees.Lookup, objects))
        self.changes = lru_cache(_TREES_HELD)(partial(_changes, objects, reading))

    def with_earlier(self, earlier: ReadPath) -> Sources:
        return Sources(self.objects, self._unsaved, earlier, self._reading)

    def file(self, files: trees.Lookup, path: str) -> bytes | None:
        """A regular file of a files tree."""
        entry = files.get(path_bytes(path))
        return self.read(entry.hash) if entry and S_ISREG(entry.mode) else None

    def read(self, hash: bytes) -> bytes | None:
        """A file's contents, or None if it is too large."""
        if hash in self._unsaved:
            try:
                with open(self._unsaved[hash], "rb") as file:
                    data = file.read(MAX_SOURCE + 1)
            except OSError:
                return None
        else:
            pieces, size = [], 0
            for piece in read_pieces(self.objects, hash):
                pieces.append(piece)
                size += len(piece)
                if size > MAX_SOURCE:
                    return None
            data = b"".join(pieces)
        return data if len(data) <= MAX_SOURCE else None

    def audited(
        self,
        file: str,
        entry: Entry,
        files: trees.Lookup | None = None,
        rows: list[Row] | None = None,
        otherwise: ReadPath | None = None,
    ) -> AuditedFile:
        """A findings entry with its text. `files` is the tree of the checkpoint that it is in."""
        found = rows or read_rows(self.objects, entry.hash)

        def read() -> bytes | None:
            if source := entry.source:
                with self._reading():
                    if source in self._unsaved or self.objects.has(source):
                        return self.read(source)
                # The reference is weak. But if the checkpoint holds that file, its absence is damage.
                held = files and files.get(path_bytes(file))
                if held and held.hash == source:
                    return self.read(source)
            # Beside a parse error stand the findings of some older text.
            if otherwise and has_own_lines(file) and not any(row[RULE].fatal for row in found):
                return otherwise(file)
            return None

        return AuditedFile(file, found, entry.source or entry.hash, read)

    def match_audits(
        self, old: AuditRecord | None, new: AuditRecord | None, old_root: bytes | None, new_root: bytes | None
    ) -> Matching:
        """Match two audits of one series. Files whose findings and text are the same take no part."""
        from cas.findings.matching import match  # `check` starts its tools before it loads this

        objects = self.objects
        before, after = self.lookup(old_root), self.lookup(new_root)
        with self._reading():
            roots = [audit and read_audit(objects, audit.hash).tree for audit in (old, new)]
            changed = [
                (file_of(path), was, now)
                for path, was, now in trees.changes(objects, *roots)
                if not (was and now and was.hash == now.hash and not (was.source and now.source))
            ]
            olds = [
                self.audited(file, was, before, otherwise=self._earlier) for file, was, _ in changed if was
            ]
            news = [self.audited(file, now, after) for file, _, now in changed if now]
            seen = self._trees(self.seen_by(old, old_root), self.seen_by(new, new_root))

        def still_exists(file: str) -> bool:
            return bool(new and new.current and after.get(path_bytes(file)))

        def existed(file: str) -> bool:
            return bool(old and old.current and before.get(path_bytes(file)))

        return match(olds, news, still_exists, existed, seen)

    def seen_by(self, audit: AuditRecord | None, root: bytes | None) -> bytes | None:
        """The files tree that an audit was made of, if it is stored. `root` is that of its checkpoint."""
        if audit and audit.basis and self.objects.has(audit.basis):  # the reference is weak
            return audit.basis
        return root if audit and (audit.fresh or audit.current) else None

    def _trees(self, old_root: bytes | None, new_root: bytes | None) -> Trees:
        def changed() -> Iterator[str]:
            for path, _, now in self.changes(old_root, new_root) if old_root else ():
                if now:
                    yield path_text(path)

        before, after = (partial(self._text, self.lookup(root)) for root in (old_root, new_root))
        return Trees(before if old_root else self._earlier or before, after, changed)

    def _text(self, files: trees.Lookup, path: str) -> bytes | None:
        return self.file(files, path) if has_own_lines(path) else None


class RecentSources(Sources):
    """A file's later version in one comparison is its earlier one in the next, so it is decoded only once."""

    def __init__(self, objects: Objects) -> None:
        super().__init__(objects)
        self._held: dict[tuple[str, Entry], AuditedFile] = {}

    def audited(self, file: str, entry: Entry, *rest: Any, **named: Any) -> AuditedFile:
        found = self._held.pop((file, entry), None)
        if found is None:
            found = self._held[file, entry] = super().audited(file, entry, *rest, **named)
            if len(self._held) > _HELD:
                del self._held[next(iter(self._held))]
        return found
