"""Replacing a file in one step."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

# One name a folder is enough, because views are written under a lock. So checkpoints can leave it out,
# and what a killed process left is replaced by the next write.
SCRATCH = ".cas-scratch"


@contextmanager
def replacing(path: str, scratch_name: str = SCRATCH) -> Iterator[str]:
    """A free path to make the new file at. It then takes the place of `path` in one step."""
    scratch = os.path.join(os.path.dirname(path), scratch_name)
    with suppress(FileNotFoundError):
        os.remove(scratch)
    try:
        yield scratch
        os.replace(scratch, path)
    except BaseException as error:
        with suppress(OSError):
            os.remove(scratch)
        if isinstance(error, OSError) and error.filename in (None, scratch):
            error.filename = path
        raise


@contextmanager
def durably(path: str, *, alone: bool = False) -> Iterator[IO[bytes]]:
    """A file that takes its name only once it is whole and on the disk. `alone`: nobody else is writing."""
    name = SCRATCH if alone else f".cas-{os.urandom(8).hex()}.tmp"
    with replacing(path, name) as scratch, open(scratch, "xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    sync_folder(os.path.dirname(path))


def sync_folder(folder: str | bytes) -> None:
    with suppress(OSError):  # Windows and some network file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write(path: str, data: bytes) -> None:
    """Replace a file that the store can write again."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with replacing(path) as scratch, open(scratch, "xb") as file:
        file.write(data)


def write_shared(path: str, data: bytes, *, executable: bool = False) -> None:
    """Replace a file that also holds other people's work: it keeps its mode and survives a power cut."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with durably(path, alone=True) as file:
        with suppress(FileNotFoundError):
            os.chmod(file.name, os.stat(path).st_mode & 0o777)
        if executable:
            mode = os.stat(file.name).st_mode
            os.chmod(file.name, mode | (mode & 0o444) >> 2)
        file.write(data)
