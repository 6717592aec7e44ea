"""The migration step, tried on the first release's store with two steps that no reader could ignore."""

import json
import multiprocessing
import os
import shutil
import signal
import sqlite3
from contextlib import closing
from functools import partial

import pytest

import cas
from cas.store import migrations
from tests.test_promises import FORMAT_1, contents, holds

EXPECTED = json.loads((FORMAT_1 / "contents.json").read_bytes())


def hide_objects(connection):
    connection.execute("PRAGMA cache_size = 1")  # changed pages then reach the file before the commit
    connection.execute("UPDATE objects SET kind = kind + 100")
    connection.execute("UPDATE packs SET data = CAST(x'00' || data AS BLOB)")


def bring_objects_back(connection):
    connection.execute("UPDATE objects SET kind = kind - 100")
    connection.execute("UPDATE packs SET data = substr(data, 2)")


def require_steps(patch, *steps):
    """Add steps to the real ones, and make a store take them as it is opened."""
    patch(migrations, "STEPS", (migrations.STEPS[0], *steps))
    patch(migrations, "OLDEST_USABLE", migrations.present_format())


@pytest.fixture
def old(folder):
    return shutil.copy(FORMAT_1 / "store.db", folder.write(".cas/store.db", ""))


def format_of(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_an_old_store_is_migrated_once_and_whole(folder, old, monkeypatch):
    require_steps(monkeypatch.setattr, hide_objects, bring_objects_back)
    assert holds(contents(folder.project), EXPECTED)
    assert format_of(old) == 4
    assert folder.project.verify().ok
    folder.close()
    require_steps(monkeypatch.setattr, None, None)
    assert holds(contents(folder.project), EXPECTED)


def die_between_steps(root):
    require_steps(setattr, hide_objects, lambda connection: os.kill(os.getpid(), signal.SIGKILL))
    cas.open(root).list()


def test_a_kill_leaves_the_old_format(folder, old):
    process = multiprocessing.get_context("spawn").Process(target=die_between_steps, args=(folder.root,))
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    assert old.read_bytes() != (FORMAT_1 / "store.db").read_bytes()
    assert holds(contents(folder.project), EXPECTED)
    assert format_of(old) == 1


def test_a_read_only_old_store_is_read_and_left_alone(folder, old, monkeypatch):
    def read_only(connect, path, *arguments, **options):
        """SQLite opens a file that it may not write in this mode. Permissions would not stop root."""
        return connect(f"file:{path}?mode=ro" if path == str(old) else path, *arguments, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", partial(read_only, sqlite3.connect))
    require_steps(monkeypatch.setattr, hide_objects, bring_objects_back)
    assert holds(contents(folder.project), EXPECTED)
    with pytest.raises(cas.StoreError, match="it is read-only"):
        folder.project.create(force=True)
    assert old.read_bytes() == (FORMAT_1 / "store.db").read_bytes()


def test_a_store_that_a_newer_cas_migrates_while_it_is_open_is_not_written(folder, old):
    folder.project.list()
    with closing(sqlite3.connect(old)) as connection:
        connection.execute("PRAGMA user_version = 9")
    with pytest.raises(cas.InputError, match="has format 9"):
        folder.project.create(force=True)
