"""What is in a folder right now, whatever the ignore rules say. No link is ever followed."""

from __future__ import annotations

import errno
import os
import stat
from io import BytesIO

from cas.store.batch import Batch
from cas.store.contents import write_stream
from cas.store.objects import BLOB, hash_of
from cas.store.store import Store
from cas.store.trees import Entry, join
from cas.worktree.names import temporary_name
from cas.worktree.scan import LINK, OPEN_FLAGS
from cas.worktree.selection import Claims
from cas.worktree.stamps import stamp_of


class Disk:
    """The folder that a restore writes into."""

    def __init__(self, root: str, store: Store, claims: Claims) -> None:
        self.root = os.fsencode(os.path.join(root, ""))
        self._shared = claims.shared
        self._hasher = Batch(store, dry=True)

    def status(self, path: bytes) -> os.stat_result | None:
        try:
            return os.lstat(self.root + path)
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
                return None
            raise

    def is_folder(self, path: bytes) -> bool:
        status = self.status(path)
        return status is not None and stat.S_ISDIR(status.st_mode)

    def nearest_folder(self, path: bytes) -> bytes:
        """The deepest folder above `path` that is there, and is reached through no link."""
        reached = b""
        for name in path.split(b"/")[:-1]:
            if not self.is_folder(join(reached, name)):
                break
            reached = join(reached, name)
        return reached

    def below(self, folder: bytes) -> tuple[list[bytes], list[bytes]]:
        """The folders from `folder` down, parents first, and all else in them. No `.git` is entered."""
        folders = [folder]
        others: list[bytes] = []
        for above in folders:
            with os.scandir(self.root + above) as entries:
                for entry in entries:
                    is_folder = entry.is_dir(follow_symlinks=False) and entry.name != b".git"
                    (folders if is_folder else others).append(join(above, entry.name))
        return folders, others

    def holds(self, path: bytes, entry: Entry | None) -> bool:
        """Whether a scan would find exactly `entry` here. It reads the file, and believes no timestamp."""
        before = self.status(path)
        if before is None:
            return entry is None
        try:
            found = self._entry(path, before.st_mode)
            return found == entry and stamp_of(os.lstat(self.root + path)) == stamp_of(before)
        except OSError:
            return False

    def _entry(self, path: bytes, mode: int) -> Entry | None:
        if stat.S_ISLNK(mode):
            target = os.readlink(self.root + path)
            return Entry(LINK, hash_of(BLOB, target), len(target))
        if not stat.S_ISREG(mode):
            return Entry(mode, b"", 0)
        with open(os.open(self.root + path, OPEN_FLAGS), "rb") as file:
            if path not in self._shared:
                hash, size = write_stream(self._hasher, file)
            elif (rest := self._shared[path](file.read())) is None:
                return None
            else:
                hash, size = write_stream(self._hasher, BytesIO(rest))
        self._hasher.discard(hash)
        return Entry(stat.S_IFREG | mode & 0o777, hash, size)

    def folds_case(self, folder: bytes) -> bool:
        """Only trying tells: ext4 and NTFS decide it folder by folder."""
        name = temporary_name()
        probe = self.root + join(folder, name)
        os.close(os.open(probe, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        try:
            return self.status(join(folder, name.upper())) is not None
        finally:
            os.unlink(probe)
