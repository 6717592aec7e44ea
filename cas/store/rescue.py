"""Copying what can still be read out of a file that is cut short, or whose SQLite structures are damaged."""

from __future__ import annotations

import os
import time
from contextlib import ExitStack, closing, suppress
from tempfile import TemporaryDirectory
from typing import IO

from cas.errors import DamageError
from cas.store import slots
from cas.store.database import Database
from cas.store.pages import table_rows
from cas.store.store import Store


def rescue(database: Database) -> str:
    """Replace the file with a sound one, and return the path at which the damaged one is kept."""
    kept = f"{database.path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}"
    with (
        TemporaryDirectory(dir=database.folder) as folder,
        closing(Store(folder)) as fresh,
        closing(database),
        ExitStack() as open_files,
    ):
        # Held until the file is replaced: a save that got in after the copy would go to the old one.
        with suppress(DamageError):  # then nobody else can write to it either
            database.query("BEGIN IMMEDIATE")
        # It stays open as long, because closing any handle of a file drops this process's locks on it.
        damaged = open_files.enter_context(open(database.path, "rb"))
        with fresh.writing():
            _copy_rows(damaged, fresh.database)
            slots.rebuild(fresh)
        fresh.close()
        if os.name == "nt":  # Windows replaces no file that any process has open
            open_files.close()
            database.close()
        try:
            os.link(database.path, kept)  # so that there is never a moment without a store
        except OSError:
            os.replace(database.path, kept)
        os.replace(fresh.database.path, database.path)
    return kept


def _copy_rows(damaged: IO[bytes], fresh: Database) -> None:
    """A page does not say which table it is of, but the rows' shapes do. An id column is stored as null."""
    for id, values in table_rows(damaged):
        match values:
            case [None, *columns] if len(columns) == 6:
                fresh.query("INSERT OR IGNORE INTO objects VALUES (?, ?, ?, ?, ?, ?, ?)", (id, *columns))
            case [None, data] | [None, data, None]:
                fresh.query("INSERT OR IGNORE INTO packs (id, data) VALUES (?, ?)", (id, data))
            case [None, data, layout]:
                fresh.migrate()
                fresh.query("INSERT OR IGNORE INTO packs VALUES (?, ?, ?)", (id, data, layout))
            case [str(key), value]:
                fresh.query("INSERT OR IGNORE INTO state VALUES (?, ?)", (key, value))
