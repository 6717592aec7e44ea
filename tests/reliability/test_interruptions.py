"""What the long ordeals have found, each by the shortest way there."""

import os
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import cas
from cas.session import live
from cas.store.database import PAGE_SIZE
from cas.worktree.location import Location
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


def set_bits_in_the_page_of_objects(folder, at, bits):
    database = folder.database
    folder.close()
    with closing(sqlite3.connect(database)) as connection:
        [(page,)] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'objects'")
    data = bytearray(Path(database).read_bytes())
    data[(page - 1) * PAGE_SIZE + at] |= bits
    Path(database).write_bytes(data)


@pytest.mark.parametrize("write", [cas.Project.gc, cas.Project.create])
def test_nothing_is_written_over_rows_that_a_damaged_page_calls_free(folder, write):
    work = random.Random(1).randbytes(500).hex()
    folder.write("a.py", work)
    folder.project.create("kept")
    folder.write("a.py", "more\n")
    set_bits_in_the_page_of_objects(folder, 5, 0x0F)  # where its rows begin
    with pytest.raises(cas.StoreError, match="damaged page"):
        write(folder.project)
    assert folder.project.verify(repair=True).ok
    write(folder.project)
    assert folder.project.cat("kept", "a.py") == work.encode()


def test_a_repair_keeps_a_row_that_sqlite_still_finds(folder):
    folder.write("a.py", "work\n")
    folder.project.create("kept")
    folder.write("a.py", "more\n")
    set_bits_in_the_page_of_objects(folder, 8, 0x20)  # the first row's place, to beyond the page's end
    assert folder.project.cat("kept", "a.py") == b"work\n"
    assert folder.project.verify(repair=True).ok
    assert folder.project.cat("kept", "a.py") == b"work\n"


def test_a_note_that_a_full_disk_cut_short_spoils_no_other(folder):
    location = Location(str(folder.root))
    session = Path(live.session_folder(location, "one"))
    session.mkdir(parents=True)
    (session / "activity").write_text('[1, ["a.py"]]\n[2, ["b.p"c.py"]]\n[3, ["d.')
    live.note_activity(location, "one", [str(folder.root / "e.py")])
    assert live.Activity([str(session)], 0).edited == {b"a.py", b"e.py"}
