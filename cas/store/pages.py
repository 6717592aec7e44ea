"""Reading rows straight from the pages of an SQLite file, which needs no header, schema or index.

SQLite finds a row only by the pages above it, and those may lie in the part of a file that was cut off.
The layout is that of https://www.sqlite.org/fileformat2.html.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from cas.store.database import PAGE_SIZE

Value = int | str | bytes | None

_TABLE_LEAF = b"\x0d"
_LEAF_HEADER = 8
_LINK = 4  # the number of the page in which a long row goes on
_MOST_IN_LEAF = PAGE_SIZE - 35
_LEAST_IN_LEAF = (PAGE_SIZE - 12) * 32 // 255 - 23
_INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_FIRST_BLOB = 12  # from this type on, even ones are blobs and odd ones text


def table_rows(file: IO[bytes]) -> Iterator[tuple[int, list[Value]]]:
    """The id and the values of every row that is whole, of any table that has row ids."""
    pages = -(-file.seek(0, os.SEEK_END) // PAGE_SIZE)
    for number in range(2, pages + 1):  # the first holds the schema
        page = _page(file, number)
        if page.startswith(_TABLE_LEAF):
            count = int.from_bytes(page[3:5])
            for at in range(_LEAF_HEADER, min(_LEAF_HEADER + 2 * count, len(page)), 2):
                with suppress(IndexError, ValueError):
                    # SQLite ignores the high bits too, so a row is still in use after one has flipped.
                    yield _row(file, page, int.from_bytes(page[at : at + 2]) % PAGE_SIZE, pages)


def bytes_cut_off(path: str) -> int:
    """How much shorter a file is than its header says."""
    with open(path, "rb") as file:
        pages = int.from_bytes(file.read(32)[28:].ljust(4, b"\0"))
        return max(pages * PAGE_SIZE - file.seek(0, os.SEEK_END), 0)


def _page(file: IO[bytes], number: int) -> bytes:
    file.seek((number - 1) * PAGE_SIZE)
    return file.read(PAGE_SIZE)


def _number(data: bytes, at: int) -> tuple[int, int]:
    """A number of variable length, and where it ends. None of a store's needs the ninth byte."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise ValueError("a number is too long")


def _row(file: IO[bytes], page: bytes, at: int, pages: int) -> tuple[int, list[Value]]:
    size, at = _number(page, at)
    id, at = _number(page, at)
    here = size
    if size > _MOST_IN_LEAF:
        here = _LEAST_IN_LEAF + (size - _LEAST_IN_LEAF) % (PAGE_SIZE - _LINK)
        here = here if here <= _MOST_IN_LEAF else _LEAST_IN_LEAF
    payload = bytearray(page[at : at + here])
    following = int.from_bytes(page[at + here : at + here + _LINK])
    while len(payload) < size:
        more = _page(file, following) if 1 < following <= pages and size < pages * PAGE_SIZE else b""
        if len(more) <= _LINK:
            raise ValueError("the row is cut off")
        following = int.from_bytes(more[:_LINK])
        payload += more[_LINK:]
    return id, _values(bytes(payload[:size]))


def _values(payload: bytes) -> list[Value]:
    header_end, at = _number(payload, 0)
    values: list[Value] = []
    start = header_end
    while at < header_end:
        type, at = _number(payload, at)
        size = (type - _FIRST_BLOB) // 2 if type >= _FIRST_BLOB else _INTEGER_SIZES.get(type, 0)
        data, start = payload[start : start + size], start + size
        if type >= _FIRST_BLOB:
            values.append(data.decode() if type % 2 else data)
        else:
            values.append(int.from_bytes(data, signed=True) if size else _CONSTANTS.get(type))
    if start != len(payload):
        raise ValueError("the values do not fill the row")
    return values
