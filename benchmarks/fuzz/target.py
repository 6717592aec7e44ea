"""One parser to fuzz."""

from __future__ import annotations

from binascii import crc32
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

import cas

T = TypeVar("T")


class Target(NamedTuple):
    read: Callable[[bytes], object]
    seeds: list[bytes]  # sound inputs to start from
    modules: tuple[str, ...]  # how the names of those whose coverage guides the fuzzer begin
    refusal: type[Exception] | tuple[()] = cas.InputError

    def attempt(self, data: bytes) -> None:
        """Any input may be refused. Anything else that is raised is a fault."""
        with suppress(self.refusal):
            self.read(data)


def one_of(choices: Sequence[T], data: bytes) -> T:
    """A choice that is the same whenever that input is tried again."""
    return choices[crc32(data) % len(choices)]


def as_argument(data: bytes) -> str:
    return data.decode(errors="surrogateescape")
