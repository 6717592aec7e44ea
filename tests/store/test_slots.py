"""Format 2: packed objects that have a slot in place of a row."""

import json
import os
import random
import shutil
import signal
import sqlite3
from contextlib import closing, suppress
from itertools import count

import pytest

import cas
from cas.store import gc, inventory, packing, slots
from cas.store.batch import Batch
from cas.store.objects import BLOB, hash_of
from cas.store.store import Store
from tests.sharing.histories import noise
from tests.store.test_migrations import format_of
from tests.test_promises import FORMAT_1, contents, holds
from tests.trees import in_child

EXPECTED = json.loads((FORMAT_1 / "contents.json").read_bytes())
FORMAT_2 = FORMAT_1.with_name("format-2")


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(gc, "_PAUSE", 0)


@pytest.fixture
def store(tmp_path):
    with closing(Store(str(tmp_path / "store"))) as opened:
        yield opened


def put(store, *texts, base=None):
    store.refresh()
    batch = Batch(store)
    hashes = [batch.put(BLOB, text, base) for text in texts]
    batch.flush()
    return hashes


def collect(store, roots):
    store.refresh()
    return gc.collect(store, lambda: list(roots), lambda *_: None)


def test_only_gc_makes_a_store_format_2(folder):
    path = shutil.copy(FORMAT_1 / "store.db", folder.write(".cas/store.db", ""))
    folder.project.create(force=True)
    assert folder.project.verify(repair=True).ok
    assert format_of(path) == 1
    before = folder.project.stats().parts
    folder.project.gc()
    assert format_of(path) == 2
    assert holds(contents(folder.project)[1:], EXPECTED)
    for name, part in folder.project.stats().parts.items():
        assert (part.objects, part.content_bytes) == (before[name].objects, before[name].content_bytes)


def test_the_first_store_of_format_2_opens_whole(folder):
    """It holds the checkpoints of the format 1 fixture, and a delta on a packed object."""
    shutil.copy(FORMAT_2 / "store.db", folder.write(".cas/store.db", ""))
    assert folder.project.verify().ok
    assert not folder.notes
    assert holds(contents(folder.project), EXPECTED)


@pytest.mark.parametrize(("packs_done", "format"), [(1, 1), (2, 2)])
def test_a_kill_in_the_migration_loses_nothing(folder, packs_done, format):
    path = shutil.copy(FORMAT_1 / "store.db", folder.write(".cas/store.db", ""))

    def collect_until_killed(*_):
        def replace_then_die(store, *arguments):
            store.database.query(
                "PRAGMA cache_size = 1"
            )  # changed pages then reach the file before the commit
            replace(store, *arguments)
            if next(done) == packs_done:
                os.kill(os.getpid(), signal.SIGKILL)

        replace, done = slots._replace, count(1)
        slots._replace, slots.BATCH_SECONDS = replace_then_die, 0
        folder.project.gc()

    assert in_child(folder, collect_until_killed) == -signal.SIGKILL
    assert folder.project.verify().ok
    assert format_of(path) == format
    folder.project.gc()
    assert format_of(path) == 2
    assert holds(contents(folder.project), EXPECTED)


def test_a_store_that_was_open_before_the_migration_reads_and_writes_on(store):
    [first] = put(store, noise(1, 3000))
    with closing(Store(store.folder)) as other:
        collect(other, [first])
    assert not store.has_row(first)
    [second] = put(store, noise(1, 3000) + b"!", base=first)
    store.forget()
    assert store.read(second).depth == 1
    collect(store, [second])
    assert (store.has(first), store.get(second)[1]) == (False, noise(1, 3000) + b"!")


def test_the_gc_of_the_first_release_cannot_delete_packs_that_have_no_rows(store):
    collect(store, put(store, b"precious"))
    with closing(sqlite3.connect(store.database.path)) as old, pytest.raises(sqlite3.Error, match="upgrade"):
        old.execute("DELETE FROM packs WHERE id NOT IN (SELECT base FROM objects WHERE start IS NOT NULL)")


def test_objects_that_share_a_prefix_are_told_apart(store):
    one, other = b"101768", b"121823"
    assert hash_of(BLOB, one)[:4] == hash_of(BLOB, other)[:4]
    collect(store, kept := put(store, one))
    assert not store.has(hash_of(BLOB, other))
    collect(store, kept := kept + put(store, other))
    assert [store.get(hash)[1] for hash in kept] == [one, other]
    assert collect(store, kept[1:]) == 1
    assert list(map(store.has, kept)) == [False, True]


def test_a_row_is_never_made_from_a_pack_whose_id_was_given_to_another(store):
    short, long, last = put(store, b"a", b"bbbb", b"the last")
    collect(store, [short, last, long])
    store.read(last)
    with closing(Store(store.folder)) as other:
        collect(other, [])
        collect(other, put(other, b"bbbb", b"the last"))
    assert store.packs.slots(last)[0][1:] == (1, 1)
    with store.writing():
        store.give_rows([last])
    store.forget()
    assert store.get(last)[1] == b"the last"


def test_a_damaged_row_is_not_exchanged_for_a_slot(store):
    hashes = put(store, b"one", b"two")
    packing.write_pack(store, hashes)
    store.database.query("UPDATE objects SET size = size + 3 - 2 * id")
    slots.replace_rows(store, lambda: None)
    assert all(map(store.has_row, hashes))


@pytest.mark.parametrize("seed", range(3))
def test_saves_and_gcs_between_the_transactions_of_a_gc_lose_nothing(store, monkeypatch, seed):
    chance = random.Random(seed)
    texts = [noise(number % 3, 300) + b"%d" % number for number in range(14)]
    live = {}

    def act(store):
        if chance.random() < 0.35:
            collect(store, live)
        elif live and chance.random() < 0.4:
            del live[chance.choice(sorted(live))]
        else:
            text = chance.choice(texts)
            live.update(dict.fromkeys(put(store, text, base=chance.choice([None, *live])), text))

    def interrupted():
        if not store.database.in_transaction and collecting:
            for _ in range(chance.randrange(3)):
                act(other)
        return writing()

    writing, collecting = store.writing, False
    monkeypatch.setattr(store, "writing", interrupted)
    monkeypatch.setitem(packing._PACK_SIZES, BLOB, 1000)
    with closing(Store(store.folder)) as other:
        for _ in range(8):
            for _ in range(4):
                act(store)
            collecting = True
            collect(store, live)
            collecting = False
            store.forget()
            assert {hash: store.get(hash)[1] for hash in live} == live
    collect(store, live)
    held = [*inventory.rows(store), *inventory.slot_sizes(store, inventory.packs(store))]
    assert len(held) == len(live)


@pytest.fixture
def packed(folder):
    """Two versions of a file that only the store has, and one that the working tree has too."""
    for number in range(3):
        folder.write("a.bin", noise(number, 3000))
        folder.project.create(f"step-{number}")
    folder.project.gc()
    return folder


def versions(folder):
    return [folder.project.cat(f"step-{number}", "a.bin") == noise(number, 3000) for number in range(3)]


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE slots SET prefix = prefix + 1",
        "UPDATE slots SET pack = pack + 64",
        "UPDATE slots SET number = number + 1",
        "UPDATE slots SET number = 'text'",
        "DELETE FROM slots",
    ],
)
def test_repair_makes_damaged_slots_again(packed, sql):
    packed.history.store.database.query(sql)
    assert len(packed.project.verify().damaged) == 3
    with pytest.raises(cas.DamageError):
        packed.project.gc()
    assert packed.project.verify(repair=True).ok
    assert all(versions(packed))


@pytest.mark.parametrize(
    "damage", ["data = substr(data, 1, 9)", "data = x'ff'", "layout = substr(layout, 1, 9)"]
)
def test_a_save_heals_a_damaged_pack_and_gc_takes_what_is_left_of_it(packed, damage):
    store = packed.history.store
    [slot] = store.packs.slots(hash_of(BLOB, noise(2, 3000)))
    store.database.query(f"UPDATE packs SET {damage} WHERE id = ?", (slot.pack,))
    packed.project.create("after")
    assert packed.project.cat("step-2", "a.bin") == noise(2, 3000)
    packed.project.rm(["step-0", "step-1"])
    assert packed.project.verify().ok
    assert "No checkpoint needs the 3 damaged objects" in packed.notes[-1]
    packed.project.gc()
    packed.notes.clear()
    assert packed.project.verify().ok
    assert not packed.notes


def test_no_flipped_bit_in_the_slots_gives_a_wrong_answer_or_outlasts_a_repair(packed):
    [(page,)] = packed.history.store.database.query("SELECT rootpage FROM sqlite_master WHERE name = 'slots'")
    path = packed.database
    whole = path.read_bytes()
    start = (page - 1) * 4096
    cells = start + int.from_bytes(whole[start + 5 : start + 7])
    for at in [start, start + 4, start + 9, *range(cells, cells + 22)]:
        packed.close()
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        with suppress(cas.DamageError):
            assert all(versions(packed))
        assert packed.project.verify(repair=True).ok
        assert all(versions(packed))


def test_a_file_that_has_lost_its_page_of_slots_gives_up_the_objects_of_its_packs(packed):
    [(page,)] = packed.history.store.database.query("SELECT rootpage FROM sqlite_master WHERE name = 'slots'")
    path = packed.database
    packed.close()
    data = bytearray(path.read_bytes())
    data[(page - 1) * 4096 : page * 4096] = bytes(4096)
    path.write_bytes(data)
    assert packed.project.verify(repair=True).ok
    assert all(versions(packed))
    assert format_of(path) == 2


def test_a_packed_store_that_is_cut_short_loses_files_before_checkpoints(folder):
    for number in range(3):
        folder.write(f"{number}.bin", noise(number, 10_000))
        folder.project.create(f"step-{number}")
    folder.project.gc()
    path = folder.database
    folder.close()
    whole = path.read_bytes()
    for cut in (1, 4096, 20_000):
        folder.close()
        path.write_bytes(whole[:-cut])
        assert not folder.project.verify().ok
        assert folder.project.verify(repair=True).ok
        assert [len(folder.project.ls(f"step-{number}")) for number in range(3)] == [1, 2, 3]


def test_what_was_decoded_of_a_pack_does_not_hide_later_damage_to_it(store):
    collect(store, hashes := put(store, b"precious"))
    store.get(hashes[0])
    store.database.query("UPDATE packs SET data = CAST(replace(data, 'precious', 'previous') AS BLOB)")
    store.refresh()
    with pytest.raises(cas.DamageError):
        store.get(hashes[0])
