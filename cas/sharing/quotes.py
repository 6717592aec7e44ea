"""Which messages quote a file that only this machine has.

A type checker follows imports into ignored and untracked files, and may print their names and values in a
finding about a committed file.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from contextlib import closing
from functools import cached_property
from posixpath import splitext

from cas.diff.sources import MAX_SOURCE
from cas.text import decode
from cas.worktree.commits import SUBMODULE, Blobs, commit_entries
from cas.worktree.git import Git

_QUOTED = re.compile(r"""(?=(?<!\w)(["'`])(.+?)\1(?!\w))""")  # it looks ahead, since quotes hold others
_WORD = re.compile(r"\w+")
_INSTALLED = ("node_modules", "site-packages", ".git")
_MARKS_OF_TOOLS = ("pyvenv.cfg", "CACHEDIR.TAG")  # of a virtual environment, and of a cache


def _quotes(message: str) -> set[str]:
    """All that a message has in quotes, and each word of that."""
    phrases = {phrase for _, phrase in _QUOTED.findall(message)}
    return phrases.union(*map(_WORD.findall, phrases))


def _found_in(text: str, quotes: Collection[str]) -> set[str]:
    words = set(_WORD.findall(text))
    return {
        quote
        for quote in quotes
        if quote in words
        or (not _WORD.fullmatch(quote) and words.issuperset(_WORD.findall(quote)) and quote in text)
    }


class LocalQuotes:
    """Looks in the working tree as it is now. `hidden` are tracked files whose text git may not have."""

    def __init__(self, root: str, git: Git, hidden: Collection[bytes]) -> None:
        self._root, self._git, self._hidden = root, git, hidden
        self._local: dict[tuple[str, frozenset[str]], bool] = {}

    def private_among(self, messages: Collection[str], suffixes: Collection[str], commit: str) -> set[str]:
        """The messages that quote what a local file with one of these endings has, and the commit's lack."""
        kinds = frozenset(suffixes)
        quoted = {message: _quotes(message) for message in messages}
        quotes = set[str]().union(*quoted.values())
        if unknown := {quote for quote in quotes if (quote, kinds) not in self._local}:
            found = set[str]().union(*(_found_in(text, unknown) for text in self._local_texts(kinds)))
            self._local |= {(quote, kinds): quote in found for quote in unknown}
        private = {quote for quote in quotes if self._local[quote, kinds]}
        with closing(Blobs(self._git)) as blobs:
            for path, (_, id) in commit_entries(self._git, commit).items() if private else ():
                if private and splitext(os.fsdecode(path))[1] in kinds and (blob := blobs.open(id)):
                    private -= _found_in(decode(blob.read(MAX_SOURCE)), private)
        return {message for message, own in quoted.items() if not private.isdisjoint(own)}

    def has_files(self, suffixes: Collection[str]) -> bool:
        return any(splitext(path)[1] in suffixes for path in self._paths)

    def _local_texts(self, suffixes: Collection[str]) -> Iterator[str]:
        for path in self._paths:
            if splitext(path)[1] in suffixes and os.path.isfile(path) and os.access(path, os.R_OK):
                with open(path, "rb") as file:
                    yield decode(file.read(MAX_SOURCE))

    @cached_property
    def _paths(self) -> list[str]:
        """The hidden, untracked and ignored files and those of submodules, but no packages or caches."""
        others = self._git.run("ls-files", "-z", "--others", "--directory").split(b"\0")
        staged = self._git.run("ls-files", "-z", "--stage").split(b"\0")
        submodules = (line.partition(b"\t")[2] for line in staged if line.startswith(b"%o" % SUBMODULE))
        listed = filter(None, (*self._hidden, *others, *submodules))
        paths = []
        for top in (os.path.normpath(os.path.join(self._root, os.fsdecode(path))) for path in listed):
            paths.append(top)
            for folder, inner, names in os.walk(top):
                if os.path.basename(folder) in _INSTALLED or any(mark in names for mark in _MARKS_OF_TOOLS):
                    inner.clear()
                else:
                    paths += [os.path.join(folder, name) for name in names]
        return paths
