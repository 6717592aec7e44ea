"""Changes to an input that changing a few bytes would seldom make."""

from __future__ import annotations

import json
import random
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomli_w

_ODD_VALUES = (
    *(None, True, 0, -1, 1.5, 2**31, 2**63, 10**30, float("inf"), [], {}, [None], [[]], [""], {"": {}}),
    *("", " ", "\0", "\n", "\ud800", "\udc80", "\u00b2", "..", "/", "*", "[", "\\", "%", "~", "9" * 30),
    *("0001-01-01", "9999-12-31", "x" * 300),
)


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each container inside a value, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def with_odd_value(data: bytes, chance: random.Random) -> bytes | None:
    """A JSON or TOML document with one value replaced or left out. None if it is neither."""
    for read, write in ((json.loads, json.dumps), (tomllib.loads, tomli_w.dumps)):
        with suppress(ValueError, TypeError, IndexError, RecursionError):
            document = read(data.decode())
            container, key = chance.choice(list(_places(document)))
            container[key] = chance.choice(_ODD_VALUES)
            if chance.random() < 0.1:
                del container[key]
            return write(document).encode()
    return None


def with_long_run(data: bytes, chance: random.Random, length: int) -> bytes:
    """An input in which a few words or signs repeat, which is what makes a pattern backtrack."""
    tokens = re.findall(rb"(?s)\w+|.", data)
    start = chance.randrange(len(tokens))
    end = start + chance.choice((1, 1, 1, 2, 3, 5, 10))
    piece = b"".join(tokens[start:end])
    # A pattern backtracks most where it fails in the end.
    rest = chance.choice((b"", b"\x01\n", b"".join(tokens[end:]), b"".join(tokens[end + 1 :])))
    return b"".join(tokens[:start]) + piece * (length // len(piece)) + rest
