"""Telling that git would still list the same files in the same way."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import NamedTuple

from cas.store.objects import BLOB, hash_of
from cas.worktree.git import Git
from cas.worktree.lfs import LONGEST_POINTER
from cas.worktree.location import Location
from cas.worktree.stamps import Stamp, stamp_at

_RULES_IN_REPOSITORY = ("info/exclude", "info/attributes", "info/sparse-checkout", "shallow")
_RULES_OF_USER = {b"core.excludesfile": "ignore", b"core.attributesfile": "attributes"}


class GitMarks(NamedTuple):
    """What changes with a commit, a switch, a rebase, a new index, or git's settings and rules."""

    index_stamp: Stamp | None
    filters: bytes  # as LIST_FILTERS prints them
    others: bytes  # only a hash, since git's settings can hold passwords


def index_stamp(location: Location) -> Stamp | None:
    return stamp_at(os.path.join(location.git_dir, "index")) if location.git_dir else None


def git_marks(location: Location) -> GitMarks:
    listed = Git(location.root).start("config", "-z", "--list").communicate()[0]
    settings = dict(line.partition(b"\n")[::2] for line in listed.split(b"\0"))
    folders = filter(None, (location.git_dir, location.common_dir))
    files = [os.path.join(folder, name) for folder in folders for name in _RULES_IN_REPOSITORY]
    home = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    for key, usual in _RULES_OF_USER.items():
        path = os.fsdecode(settings.get(key, os.path.join(home, "git", usual)))
        files.append(os.path.join(location.root, os.path.expanduser(path)))
    others = [listed, location.head_marks(), *map(_contents, files)]
    filters = b"".join(key + b"\0" for key in settings if key.startswith(b"filter."))
    return GitMarks(index_stamp(location), filters, hash_of(BLOB, repr(others).encode()))


def _contents(path: str) -> bytes | None:
    with suppress(OSError), open(path, "rb") as file:
        return file.read()
    return None


# With paths after it or without. Only `--debug` prints the sizes that the index has.
LIST_SIZES = ("--literal-pathspecs", "ls-files", "-z", "-v", "--debug", "--")


def indexed_sizes(listed: bytes, marks: GitMarks) -> dict[bytes, int]:
    """From what LIST_SIZES prints, the sizes of the files that git calls changed once theirs is another.

    Should the form of that output change, none are found, and git is asked about each file.
    """
    sizes = re.findall(rb"(.) ([^\0]+)\0(?:  .*\n)*?  size: (\d+)\t.*\n", listed)
    # git reads a file that the index has as empty, and cas one that it may have as a Git LFS pointer.
    least = LONGEST_POINTER if b"filter.lfs." in marks.filters else 1
    return {path: int(size) for tag, path, size in sizes if tag == b"H" and int(size) >= least}
