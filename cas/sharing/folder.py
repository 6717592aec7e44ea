"""A remote in a folder, local or mounted."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from cas.errors import InputError, StoreError
from cas.files.atomic import durably
from cas.sharing.storage import PIECE, Storage


class FolderStorage(Storage):
    def __init__(self, path: str, *, create: bool = False) -> None:
        self.name = path
        if os.path.lexists(path) and not os.path.isdir(path):
            raise InputError(f"The remote {path} is not a folder", "To take a bundle in, use `cas import`")
        if not create and not os.path.isdir(path):
            raise StoreError(
                f"The remote folder {path} does not exist",
                "Check its path, or push to it first. If you meant a git remote, see `git remote`",
            )

    @contextmanager
    def _trying(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"Cannot {verb} the remote {self.name}: {error.strerror}") from None

    def _path(self, key: str) -> str:
        return os.path.join(self.name, *key.split("/"))

    def list(self, folder: str) -> list[str]:
        keys, waiting = [], [folder]
        while waiting:
            folder = waiting.pop()
            with self._trying("read"), suppress(FileNotFoundError), os.scandir(self._path(folder)) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(f"{folder}/{entry.name}")
                    elif entry.is_file():
                        keys.append(f"{folder}/{entry.name}")
        return keys

    def size(self, key: str) -> int | None:
        path = self._path(key)
        with self._trying("read"):
            return os.path.getsize(path) if os.path.isfile(path) else None

    def read(self, key: str) -> Iterator[bytes]:
        if self.size(key) is None:  # opening a named pipe would wait for ever
            raise FileNotFoundError(key)
        with self._trying("read"), open(self._path(key), "rb") as file:
            while piece := file.read(PIECE):
                yield piece

    def write(self, key: str, source: IO[bytes]) -> None:
        path = self._path(key)
        with self._trying("write to"):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with durably(path) as file:
                shutil.copyfileobj(source, file)

    def remove(self, key: str) -> None:
        with self._trying("write to"), suppress(FileNotFoundError):
            os.unlink(self._path(key))
