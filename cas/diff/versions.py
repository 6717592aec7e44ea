"""The files of a project before and after a change."""

from __future__ import annotations

from functools import cache, cached_property, partial
from stat import S_ISREG
from weakref import WeakValueDictionary

from cas.diff.comparison import FileChanges
from cas.diff.files import differing, file_changes
from cas.diff.sources import Sources
from cas.findings.audited import AuditedFile
from cas.store import trees
from cas.store.trees import Entry
from cas.text import path_bytes, path_text


class Version:
    """One files tree."""

    def __init__(self, sources: Sources, root: bytes | None) -> None:
        self.root = root
        self._sources = sources
        self._lookup = sources.lookup(root)

    def entry(self, path: str) -> Entry | None:
        return trees.leaf(self._lookup.get(path_bytes(path)))

    def names_in(self, folder: str) -> list[str]:
        return list(map(path_text, self._lookup.folder(path_bytes(folder))))

    def read(self, path: str) -> bytes | None:
        return self._sources.file(self._lookup, path)

    def file(self, path: str) -> AuditedFile:
        """A file without its findings. Its `source` is None if it is missing or too large."""
        return AuditedFile(path, [], b"", cache(partial(self.read, path)))


class Versions:
    def __init__(self, sources: Sources, old_root: bytes | None, new_root: bytes | None) -> None:
        self._sources, self.objects = sources, sources.objects
        self.old, self.new = Version(sources, old_root), Version(sources, new_root)

    @cached_property
    def _entries(self) -> list[trees.Change]:
        return differing(self._sources.changes(self.old.root, self.new.root)) if self.are_known else []

    @cached_property
    def changed(self) -> dict[str, int]:
        """The regular files that were added, removed or edited, with the larger of their sizes.

        There are none unless both versions are known.
        """
        return {
            path_text(path): max(sizes)
            for path, was, now in self._entries
            if not (was and now and was.hash == now.hash)
            and (sizes := [entry.size for entry in (was, now) if entry and S_ISREG(entry.mode)])
        }

    @cached_property
    def files(self) -> FileChanges:
        return file_changes(self._sources, self._entries)

    @cached_property
    def renamed(self) -> dict[str, str]:
        """New paths by old ones."""
        return dict(self.files.renamed)

    @property
    def are_known(self) -> bool:
        return bool(self.old.root and self.new.root)


_in_use: WeakValueDictionary[tuple[Sources, bytes | None, bytes | None], Versions] = WeakValueDictionary()


def versions_of(sources: Sources, old_root: bytes | None, new_root: bytes | None) -> Versions:
    """The one Versions of two trees, so that their renames are sought once however many tools ask."""
    return _in_use.setdefault((sources, old_root, new_root), Versions(sources, old_root, new_root))
