"""What `git status` gets wrong when no filter may run, or when it was told not to look at a file."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing

from cas.errors import StoreError
from cas.worktree.commits import Blobs
from cas.worktree.git import Git
from cas.worktree.lfs import LONGEST_POINTER, is_pointed_at


def unchanged_large_files(git: Git, paths: Sequence[bytes]) -> set[bytes]:
    """Those of these files that differ from the index only in that it holds a Git LFS pointer to them."""
    unchanged = set()
    with closing(Blobs(git)) as blobs:
        for path in paths:
            blob = None if b"\n" in path else blobs.open(b":0:" + path)
            pointer = blob.read(min(blob.size, 1 << 20))[:LONGEST_POINTER] if blob else b""
            if is_pointed_at(pointer, os.path.join(os.fsencode(git.folder), path)):
                unchanged.add(path)
    return unchanged


def edited_out_of_sight(git: Git, paths: Sequence[bytes]) -> list[bytes]:
    """Those of these `skip-worktree` or `assume-unchanged` files that are not as the index has them."""
    wanted = set(paths)
    lines = git.run("ls-files", "-z", "--stage").split(b"\0")[:-1]
    entries = b"".join(line + b"\0" for line in lines if line.partition(b"\t")[2] in wanted)
    from tempfile import TemporaryDirectory

    # In an index of their own they have no such mark, so git looks at them.
    with TemporaryDirectory(prefix="cas-") as folder:
        index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
        quiet = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", *git.without_filters())
        try:
            git.run(*quiet, "update-index", "-z", "--index-info", input=entries, environment=index)
            return git.run(*quiet, "ls-files", "-z", "--modified", environment=index).split(b"\0")[:-1]
        except StoreError:
            return list(paths)
