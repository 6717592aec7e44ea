"""What the long ordeals have found, each by the shortest way there."""

import os
import sqlite3
from contextlib import closing

import pytest

import cas
from tests.sandbox import audit, finding
from tests.trees import in_child


def test_the_next_accept_removes_what_a_killed_one_left(folder):
    folder.write("a.py", "import os\n")

    def accept():
        folder.project.accept("a.py:1", reason="needed", audits=audit(finding()))

    def accept_until_the_rename():
        os.replace = lambda *paths: os._exit(9)
        accept()

    assert in_child(folder, accept_until_the_rename) == 9
    accept()
    assert [path.suffix for path in (folder.root / ".cas-accepted").iterdir()] == [".toml"]


def test_a_store_whose_making_was_cut_short_is_still_ignored(folder):
    folder.write(".cas/.gitignore", "")
    folder.project.create()
    assert (folder.root / ".cas/.gitignore").read_text() == "*\n"


def test_a_session_with_a_damaged_turn_is_not_reverted_in_part(folder):
    with folder.project.session("one") as turns:
        for name in ("a.py", "b.py", "c.py"):
            turns.begin_turn()
            folder.write(name, "work\n")
            turns.end_turn()
    damaged, database = bytes.fromhex(folder.project.show("latest~1").hash), folder.database
    folder.close()
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE objects SET data = x'00' WHERE hash = substr(?, 1, 16)", (damaged,))
    with pytest.raises(cas.DamageError):
        folder.project.list(session="one")
    with pytest.raises(cas.DamageError):
        folder.project.revert(session="one")
