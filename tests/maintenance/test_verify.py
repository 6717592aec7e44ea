import os
import shutil
import time

import pytest

import cas
from cas.store import trees
from cas.store.objects import BLOB, CHECKPOINT, CONTEXT, FINDINGS, TREE, hash_of
from cas.store.rescue import rescue
from tests.sandbox import audit, finding
from tests.sharing.histories import noise


def damage(box, where, *values, how="data = x'0000'"):
    database = box.history.store.database
    database.query(f"UPDATE objects SET {how} WHERE {where}", values)
    assert database.query("SELECT changes()") != [(0,)]


def damage_file(box, text, **options):
    damage(box, "hash = substr(?, 1, 16)", hash_of(BLOB, text.encode()), **options)


@pytest.fixture
def saved(repo):
    repo.write("src/a.py", "committed")
    repo.write("b.py", "kept")
    repo.commit()
    first = repo.project.create(audits=audit(finding("src/a.py")))
    repo.write("src/a.py", "only in a checkpoint")
    second = repo.project.create()
    repo.write("src/a.py", "in the working tree")
    return first, second, repo.project.create()


def test_a_whole_store_and_no_store_both_verify(repo, folder, saved):
    assert repo.project.verify().to_json()["ok"] is True
    assert folder.project.verify(repair=True).ok
    assert list(folder.root.iterdir()) == []


def test_a_header_that_forbids_writing_is_found_and_repaired(repo, saved):
    path = repo.database
    repo.close()
    whole = path.read_bytes()
    path.write_bytes(whole[:18] + b"\x03" + whole[19:])  # the version of SQLite's format that may write
    with pytest.raises(cas.DamageError, match="damaged header"):
        repo.project.create("refused")
    assert not repo.project.verify().ok
    assert repo.project.verify(repair=True).ok
    assert repo.project.create("after").parent == saved[-1].id


def test_damage_is_named_by_checkpoint_and_path(repo, saved):
    damage_file(repo, "in the working tree")
    damage(repo, "kind = ?", FINDINGS)
    damaged = {one.checkpoint: one for one in repo.project.verify().damaged}
    assert damaged[saved[2].id] == (saved[2].id, ("src/a.py",), ("src/a.py",), False)
    assert damaged[saved[0].id].paths == ()
    with pytest.raises(cas.DamageError):
        repo.project.cat("latest", "src/a.py")


@pytest.mark.parametrize("text", ["committed", "in the working tree", "kept"])
def test_repair_heals_from_git_and_the_working_tree(repo, saved, text):
    damage_file(repo, text)
    assert not repo.project.verify().ok
    assert repo.project.verify(repair=True).ok
    assert [repo.project.cat(one.id, "src/a.py") for one in saved[:2]] == [
        b"committed",
        b"only in a checkpoint",
    ]


def test_repair_rebuilds_a_commits_trees(repo, saved):
    history = repo.history
    root = history.record(list(history.catalog)[-1]).root
    damage(repo, "hash = substr(?, 1, 16)", trees.Lookup(history.store, root).get(b"src").hash)
    assert repo.project.verify(repair=True).ok


def test_repair_finds_an_object_whose_name_was_hit(repo, saved):
    damage_file(repo, "only in a checkpoint", how="hash = zeroblob(16)")
    assert repo.project.verify(repair=True).ok
    assert repo.project.cat(saved[1].id, "src/a.py") == b"only in a checkpoint"


def test_repair_never_discards(repo, saved):
    damage_file(repo, "only in a checkpoint")
    assert [one.checkpoint for one in repo.project.verify(repair=True).damaged] == [saved[1].id]
    assert repo.project.cat(saved[1].id, "b.py") == b"kept"
    repo.project.rm(saved[1].id)
    repo.project.gc()
    assert repo.project.verify().ok


@pytest.mark.parametrize("key", ["", "catalog", "catalog/%", "tree/%"])
def test_repair_rebuilds_the_index_and_brings_no_removed_checkpoint_back(repo, saved, key):
    repo.project.rm(saved[1].id)
    repo.history.store.database.query("UPDATE state SET value = x'00' WHERE key LIKE ?", (key,))
    repo.close()
    assert repo.project.verify().problems
    assert repo.project.verify(repair=True).ok
    assert repo.project.list() == [saved[2], saved[0]]
    assert repo.project.latest() == saved[2]


def test_repair_rescues_a_file_with_a_broken_page(repo, saved):
    [(page,)] = repo.history.store.database.query(
        "SELECT rootpage FROM sqlite_master WHERE name = 'objects_by_hash'"
    )
    [(size,)] = repo.history.store.database.query("PRAGMA page_size")
    path = repo.database
    repo.close()
    with open(path, "r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert not repo.project.verify().ok
    assert repo.project.verify(repair=True).ok
    assert repo.project.list() == list(saved[::-1])
    assert len(list(path.parent.glob("store.db.damaged-*"))) == 1


@pytest.mark.parametrize("kind", [BLOB, TREE, FINDINGS, CONTEXT, CHECKPOINT])
@pytest.mark.parametrize("audits", [(), [audit(finding("src/a.py"))]])
def test_create_does_not_build_on_damage(repo, saved, kind, audits):
    damage(repo, "kind = ?", kind)
    assert not repo.project.verify().ok
    after = repo.project.create("after", audits=audits)
    assert after.id not in {one.checkpoint for one in repo.project.verify().damaged}
    assert repo.project.cat("after", "b.py") == b"kept"
    assert len(repo.project.findings("after")) == 1 or not audits


def test_create_notices_a_damaged_base_by_itself(repo, saved):
    damage_file(repo, "in the working tree")
    damage_file(repo, "kept")
    repo.write("src/a.py", "in the working tree, edited")
    after = repo.project.create()
    assert after.id not in {one.checkpoint for one in repo.project.verify().damaged}


def test_gc_refuses_to_guess_what_a_damaged_tree_holds(repo, saved):
    repo.project.rm(saved[0].id)
    count = repo.project.verify().objects
    damage(repo, "kind = ?", TREE, how="kind = 0")
    with pytest.raises(cas.DamageError):
        repo.project.gc()
    assert repo.project.verify().objects == count


def test_no_save_is_lost_beside_a_rescue(repo, saved, monkeypatch):
    def save_then_link(*paths):
        with pytest.raises(cas.StoreError, match="has held"):
            other.create("too-early")
        link(*paths)

    link = os.link
    monkeypatch.setattr(os, "link", save_then_link)
    with cas.open(repo.root, wait=0.05) as other:
        database = other._begin().store.database
        rescue(repo.history.store.database)
        with pytest.raises(cas.StoreError, match="was replaced meanwhile"), database.writing():
            database.query("DELETE FROM objects")
        later = other.create("later")
    assert repo.project.list() == [later, *saved[::-1]]


def test_a_bundle_brings_back_what_cannot_be_healed(repo, saved, tmp_path):
    repo.project.export(output=tmp_path / "backup")
    damage_file(repo, "only in a checkpoint")
    assert not repo.project.verify(repair=True).ok
    repo.project.rm(saved[1].id)
    repo.project.gc()
    assert repo.project.import_(tmp_path / "backup", revive=True).checkpoints == (saved[1].id,)
    assert repo.project.verify().ok
    assert repo.project.cat(saved[1].id, "src/a.py") == b"only in a checkpoint"


@pytest.mark.parametrize("kind", [BLOB, TREE, FINDINGS])
@pytest.mark.parametrize("files", [True, False])
def test_a_save_heals_what_it_shares_although_nothing_has_read_it(repo, kind, files):
    report = audit(finding("src/a.py"), finding("lib/b.py", rule="R2"))
    for path in ("src/a.py", "lib/b.py"):
        repo.write(path, path)
    time.sleep(0.03)  # the stat cache trusts no newer file
    first = repo.project.create(audits=report)
    repo.project.create(audits=report, files=files)
    time.sleep(0.01)  # a file's times move in ticks
    damage(repo, "kind = ?", kind)
    repo.write("c.py", "new")
    after = repo.project.create(audits=report)
    assert after.id not in {one.checkpoint for one in repo.project.verify().damaged}
    assert repo.project.cat(after.id, "lib/b.py") == b"lib/b.py"
    assert len(repo.project.findings(first.id)) == 2 or kind == TREE


def test_a_copied_store_is_checked_once_and_one_that_only_cas_wrote_never(repo, saved, caplog):
    def checks():
        caplog.clear()
        for name in (None, None, "named", "again"):
            repo.project.create(name)
        return caplog.text.count("Checking the active checkpoint")

    caplog.set_level("INFO", "cas")
    repo.project.gc()
    assert checks() == 0
    os.replace(shutil.copy(repo.database, repo.root.parent), repo.database)
    assert checks() == 1


@pytest.mark.parametrize("packed", [False, True])
def test_a_store_that_is_cut_anywhere_gives_up_all_that_is_left(folder, packed):
    for number in range(6):
        folder.write("a.bin", noise(number, 2500 * number))
        folder.project.create(f"step-{number}")
    if packed:
        folder.project.gc()
    path = folder.database
    whole = path.read_bytes()
    rows = folder.history.store.database.query("SELECT hash, data FROM objects")
    folder.write("a.bin", "gone")
    for size in (0, 1, 50, 100, 4096, *range(20_000, len(whole), 9000), len(whole) - 4096, len(whole) - 1):
        folder.close()
        path.write_bytes(whole[:size])
        if not whole[size:].strip(b"\0") and size > len(whole) - 4096:
            continue  # SQLite reads a short last page as if zeros followed
        assert not folder.project.verify().ok
        result = folder.project.verify(repair=True)
        assert not result.problems
        assert not 32 <= size <= len(whole) - 4096 or "had lost its last" in result.repaired[0]
        there = {hash for hash, data in rows if data and hash in whole[:size] and data in whole[:size]}
        assert all(map(folder.history.store.has, there))
        after = folder.project.create("after")
        assert folder.project.cat(after.id, "a.bin") == b"gone"


def test_rows_are_rescued_without_the_pages_that_lead_to_them(repo, saved):
    repo.write("large.bin", noise(1, 50_000))
    for number in range(3):
        repo.write(f"{number}.bin", noise(number + 2, 3000))
    last = repo.project.create()
    path = repo.database
    [(root,)] = repo.history.store.database.query("SELECT rootpage FROM sqlite_master WHERE name = 'objects'")
    with repo.history.store.writing():
        repo.history.store.database.query("CREATE TABLE later AS SELECT zeroblob(9000)")
    repo.close()
    data = bytearray(path.read_bytes()[:-4096])
    assert data[(root - 1) * 4096] == 5, "an interior page"
    data[(root - 1) * 4096 : root * 4096] = bytes(4096)
    path.write_bytes(data)
    os.remove(repo.root / "large.bin")
    assert repo.project.verify(repair=True).ok
    assert repo.project.list() == [last, *saved[::-1]]
    assert repo.project.cat(last.id, "large.bin") == noise(1, 50_000)


def test_a_file_of_another_program_is_not_rescued_and_a_killed_first_save_is_no_damage(folder):
    path = folder.write(".cas/store.db", "someone's notes" * 20)
    assert not folder.project.verify(repair=True).ok
    assert path.read_text().startswith("someone's")
    path.unlink()
    folder.history.store.database._make_folder()
    assert path.stat().st_size == 0
    assert folder.project.verify().ok
