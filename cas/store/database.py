"""The SQLite file: its schema, its transactions, and its failures in cas's words."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from cas.errors import CasError, DamageError, InputError, StoreError
from cas.log import info
from cas.store import migrations
from cas.store.migrations import migrated, present_format
from cas.store.peek import FILE_NAME
from cas.store.stamp import Stamp

PAGE_SIZE = 4096
LOCK_WAIT = 60.0
# With a rollback journal a reader blocks every writer, so no transaction outlasts this by much.
BATCH_SECONDS = 0.1

_APPLICATION_ID = int.from_bytes(b"cas!")
_WRITE_VERSION = slice(18, 19)  # in the header: SQLite writes to no file in which it is above 2
_SCHEMA = (  # of format 1, in which every store begins
    "CREATE TABLE objects (id INTEGER PRIMARY KEY, hash BLOB, kind INTEGER, size INTEGER,"
    " base INTEGER, start INTEGER, data BLOB)",
    # A whole second copy of every hash would be a sixth of a typical store.
    "CREATE INDEX objects_by_hash ON objects (substr(hash, 1, 4))",
    "CREATE TABLE packs (id INTEGER PRIMARY KEY, data BLOB)",
    "CREATE TABLE state (key TEXT PRIMARY KEY, value BLOB)",
    "CREATE TABLE cache (key BLOB PRIMARY KEY, object BLOB, value BLOB) WITHOUT ROWID",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    "PRAGMA user_version = 1",
)
_DEFINITIONS = "SELECT sql FROM sqlite_master WHERE sql IS NOT NULL"
# Python reports a damaged schema or text value as one of the last two.
_FAILURES = (sqlite3.Error, UnicodeDecodeError, MemoryError)


def _empty_store() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    for statement in _SCHEMA:
        connection.execute(statement)
    return connection


class Database:
    """A store's file. Until something is written there is no file, and it reads as empty."""

    def __init__(self, folder: str, wait: float = LOCK_WAIT) -> None:
        self.folder = folder
        self.path = os.path.join(folder, FILE_NAME)
        self.stamp = Stamp(folder)
        self.exists = False
        self.wait = wait
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._has_slots = False
        self._reading_since: float | None = None

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection = None
        self.exists = self._has_slots = False

    def refresh(self) -> None:
        """Let go of a file that a repair has replaced, or of the empty stand-in for one."""
        if not self.exists or self._inode != self._current_inode():
            self.close()

    def refuse_as_output(self, path: str, name: str) -> None:
        """Nothing may be written over this file. `name` is `path` as the user gave it."""
        if os.path.realpath(path) == os.path.realpath(self.path):
            raise InputError(f"{name} is the store itself", "Choose another name")

    def _current_inode(self) -> int | None:
        try:
            return os.stat(self.path).st_ino
        except OSError:
            return None

    def connect(self) -> sqlite3.Connection:
        if self._connection is None:
            self._inode = self._current_inode()
            self._connection = self._open_file() if os.path.lexists(self.path) else None
            self.exists = self._connection is not None
        if self._connection is None:
            self._connection = _empty_store()
        return self._connection

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Run a statement to its end: a cursor left open would hold the lock."""
        try:
            return self.connect().execute(sql, parameters).fetchall()
        except _FAILURES as error:
            raise self._explain(error) from error

    def query_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self.connect().executemany(sql, rows)
        except _FAILURES as error:
            raise self._explain(error) from error

    def script(self, sql: str) -> None:
        """Run statements that cannot be part of a transaction."""
        try:
            self.connect().executescript(sql)
        except _FAILURES as error:
            raise self._explain(error) from error

    def format(self) -> int:
        return int(self.query("PRAGMA user_version")[0][0])

    def has_slots(self) -> bool:
        """Whether the format has them. A gc in another process may turn a no into a yes at any time."""
        if not self._has_slots:
            self._refuse_newer(format := self.format())
            self._has_slots = format >= migrations.WITH_SLOTS
        return self._has_slots

    def migrate(self) -> None:
        """Bring the store up to the present format, as part of the write that needs it."""
        if self.format() < present_format():
            info("Migrating the store to format %d", present_format())
            try:
                migrations.take_steps(self.connect(), present_format())
            except _FAILURES as error:
                raise self._explain(error) from error

    def _header(self) -> bytes:
        """Read it only after a failure, because closing the file drops this process's locks on it."""
        with open(self.path, "rb") as file:
            return file.read(100)

    def begins_like_a_store(self) -> bool:
        """Whether a file that SQLite cannot open is a store of a usable format, as far as it goes."""
        header = self._header()

        def holds(at: int, mark: bytes) -> bool:
            return mark.startswith(header[at : at + len(mark)])

        formats = range(migrations.OLDEST_USABLE, present_format() + 1)
        return (
            holds(0, b"SQLite format 3\0")
            and any(holds(60, format.to_bytes(4)) for format in formats)
            and holds(68, _APPLICATION_ID.to_bytes(4))
        )

    def has_its_schema(self) -> bool:
        with self.reading(), closing(_empty_store()) as model:
            migrations.take_steps(model, self.format())
            return set(self.query(_DEFINITIONS)) == set(model.execute(_DEFINITIONS))

    @property
    def in_transaction(self) -> bool:
        return self._connection is not None and self._connection.in_transaction

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One consistent view, up to each `let_writers_in`. It also makes a query six times cheaper."""
        if self.in_transaction:
            yield
            return
        self.query("BEGIN")
        self._reading_since = time.monotonic()
        try:
            yield
        finally:
            self._reading_since = None
            self._roll_back()

    def let_writers_in(self) -> None:
        """Let waiting writers in, if a read has held its lock for long enough."""
        if self._reading_since is not None and time.monotonic() - self._reading_since > BATCH_SECONDS:
            self._roll_back()
            self.query("BEGIN")
            self._reading_since = time.monotonic()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One durable transaction. The first one creates the store."""
        if self.in_transaction:
            assert self._reading_since is None, "an upgraded read would ignore the busy timeout"
            yield
            return
        self.connect()
        if not self.exists:
            self._create()
        self.query("BEGIN IMMEDIATE")
        try:
            # A newer cas may have migrated the store since this process opened it.
            self._refuse_newer(self.format())
            with self.stamp.changing():
                yield
                self.query("COMMIT")
        except BaseException:
            self._has_slots = False  # a migration may be among what is taken back
            raise
        finally:
            self._roll_back()

    @contextmanager
    def if_free(self, patience: float = 0) -> Iterator[None]:
        """Give up quickly and quietly on writes that can be done without: the store may be read-only."""
        self.query(f"PRAGMA busy_timeout = {int(patience * 1000)}")
        try:
            yield
        except StoreError:
            pass
        finally:
            self.query(f"PRAGMA busy_timeout = {int(self.wait * 1000)}")

    def _roll_back(self) -> None:
        if self.in_transaction:
            self.query("ROLLBACK")

    def _connect_file(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=self.wait, isolation_level=None, check_same_thread=False
        )
        try:
            # EXTRA also syncs the journal's removal, without which a power cut can take back a commit.
            connection.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")
        except BaseException:
            connection.close()
            raise
        return connection

    def _open_file(self) -> sqlite3.Connection | None:
        connection = None
        try:
            connection = self._connect_file()
            application, version, tables = connection.execute(
                "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
                " FROM pragma_application_id, pragma_user_version"
            ).fetchall()[0]
            if application == _APPLICATION_ID and 1 <= version <= present_format():
                return connection if version >= migrations.OLDEST_USABLE else migrated(connection)
            connection.close()
        except _FAILURES as error:
            if connection is not None:
                connection.close()
            raise self._explain(error) from error
        if not tables and not application:
            return None  # its maker has not committed yet, or was killed
        if application == _APPLICATION_ID:
            self._refuse_newer(version)
        raise DamageError(f"{self.path} is not a cas store, or its header is damaged", None)

    def _refuse_newer(self, version: int) -> None:
        if version > (known := present_format()):
            raise InputError(
                f"The store at {self.folder} has format {version}, and this cas reads format {known}",
                "A newer version wrote it: upgrade cas",
            )

    def _create(self) -> None:
        self.close()
        try:
            self._make_folder()
        except OSError as error:
            raise StoreError(f"Cannot create the store at {self.folder}: {error.strerror}") from error
        try:
            self._connection = self._connect_file()
        except _FAILURES as error:
            raise self._explain(error) from error
        try:
            if not self.query("SELECT 1 FROM sqlite_master"):
                self.script(f"PRAGMA page_size = {PAGE_SIZE}; PRAGMA auto_vacuum = INCREMENTAL")
            self.query("BEGIN IMMEDIATE")
            if not self.query("SELECT 1 FROM sqlite_master"):
                for statement in _SCHEMA:
                    self.query(statement)
            self.query("COMMIT")
        finally:
            self.close()
        self.connect()

    def _make_folder(self) -> None:
        os.makedirs(self.folder, 0o700, exist_ok=True)
        # `--store` may name a folder that holds other things. A kill or a full disk may have left this empty.
        if os.listdir(self.folder) in ([], [".gitignore"]):
            with open(os.path.join(self.folder, ".gitignore"), "ab") as ignore:
                ignore.write(b"" if ignore.tell() else b"*\n")
        if not os.path.lexists(self.path):
            self.stamp.mark_unfinished()
        try:
            # Exclusive, because closing a file that SQLite has open would drop this process's locks.
            os.close(os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return

    def _explain(self, error: Exception) -> CasError:
        extended = getattr(error, "sqlite_errorcode", 0)
        code = extended & 0xFF
        where = f"the store at {self.folder}"
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return StoreError(f"Another process has held {where} for {self.wait:g} s", "Try again")
        if code == sqlite3.SQLITE_FULL:
            return StoreError(f"The disk that holds {where} is full", "Free some space and try again")
        if extended == sqlite3.SQLITE_READONLY_DBMOVED:
            return StoreError(f"Cannot write to {where}: its file was replaced meanwhile", "Try again")
        if extended == sqlite3.SQLITE_READONLY and self._header()[_WRITE_VERSION] > b"\2":
            return DamageError(f"Cannot write to {where}: a damaged header marks it as read-only")
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
            return StoreError(f"Cannot write to {where}: it is read-only", "Name another with --store")
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR):
            return StoreError(f"Cannot use {where}: {error}", "Check its permissions and the free space")
        return DamageError(f"Cannot read {where}: {error or type(error).__name__}")
