"""A report's findings for one file, which need no decoding if the same bytes were seen before."""

from __future__ import annotations

from collections import UserList
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from cas.findings.model import Row


class Seen(NamedTuple):
    """What a section's bytes came to. It holds whatever the store does, so it never goes stale."""

    hash: bytes  # of its findings blob, or empty if it has no findings
    open: int
    unparsed: bool = False
    file: str = ""  # as the report spells it
    note: Any = None  # what else it means for its report, in the terms of its format


class Section(UserList[Row]):
    """One file's rows, which are decoded only when something looks at them. A section is never empty.

    `blob` is their findings blob, if that is at hand.
    """

    _decoded: list[Row] | None = None

    def __init__(self, seen: Seen, decode: Callable[[], list[Row]], blob: bytes | None = None) -> None:
        self.seen = seen
        self.blob = blob
        self.decode = decode

    @classmethod
    def stored(cls, hash: bytes, open: int, decode: Callable[[], list[Row]]) -> Section:
        """The rows of a findings blob that the store has."""
        return cls(Seen(hash, open), decode)

    @cached_property
    def data(self) -> list[Row]:  # type: ignore[override]
        self._decoded = self.decode()
        return list(self._decoded)

    @property
    def is_unchanged(self) -> bool:
        """Whether its rows are still those that its bytes give."""
        return self._decoded is None or self.data == self._decoded

    def __iter__(self) -> Iterator[Row]:
        return iter(self.data)

    def __bool__(self) -> bool:
        return self._decoded is None or bool(self.data)

    def __copy__(self) -> Section | list[Row]:  # type: ignore[override]
        return Section(self.seen, self.decode, self.blob) if self.is_unchanged else list(self)
