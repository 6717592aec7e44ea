"""Bringing a store of an older format up to the present one."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable


def _add_slots(connection: sqlite3.Connection) -> None:
    connection.execute("ALTER TABLE packs ADD COLUMN layout BLOB")
    connection.execute(
        "CREATE TABLE slots (prefix INTEGER, pack INTEGER, number INTEGER,"
        " PRIMARY KEY (prefix, pack, number)) WITHOUT ROWID"
    )
    # Version 1.0 checks the format only as it opens a store, and its gc deletes packs that have no rows.
    connection.execute(
        "CREATE TRIGGER keep_packs BEFORE DELETE ON packs WHEN old.layout IS NOT NULL"
        " BEGIN SELECT RAISE(ABORT, 'a newer version has changed its format: upgrade cas'); END"
    )


# The first step turns format 1 into format 2, and so on. A step must not commit, or change any hash.
# Earlier releases refuse a migrated store, so add a step only for a change that they would misread.
STEPS: tuple[Callable[[sqlite3.Connection], None], ...] = (_add_slots,)
# A store of an older format than this is migrated as it is opened. Any other stays as it is, and so open to
# earlier releases, until something writes what its format cannot hold.
OLDEST_USABLE = 1
WITH_SLOTS = 2


def present_format() -> int:
    return 1 + len(STEPS)


def take_steps(connection: sqlite3.Connection, until: int) -> None:
    """Bring a store up to a format, inside the caller's transaction."""
    [(found,)] = connection.execute("PRAGMA user_version")  # another process may have got here first
    for format, step in enumerate(STEPS[found - 1 : until - 1], found + 1):
        step(connection)
        connection.execute(f"PRAGMA user_version = {format}")


def migrated(connection: sqlite3.Connection) -> sqlite3.Connection:
    """The store in the present format: the file itself, or a temporary copy if the file is read-only."""
    try:
        _migrate(connection)
        return connection
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_READONLY:
            raise
    copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    connection.backup(copy)
    connection.close()
    _migrate(copy)
    copy.execute("PRAGMA query_only = ON")
    return copy


def _migrate(connection: sqlite3.Connection) -> None:
    """All the steps are one transaction, so a kill leaves the old format or the new one."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        take_steps(connection, present_format())
