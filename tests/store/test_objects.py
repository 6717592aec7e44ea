import io
import random
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cas
from cas.store import frames, trees
from cas.store.batch import MAX_CHAIN, Batch
from cas.store.contents import CHUNKED_ABOVE, read_contents, write_stream
from cas.store.objects import BLOB, CHUNKS, TREE, hash_of, parse
from cas.store.store import Store
from cas.store.trees import Entry


@pytest.fixture
def store(tmp_path):
    with closing(Store(str(tmp_path / "store"))) as opened:
        yield opened


def save(store, data, base=None):
    batch = Batch(store)
    hash, _ = write_stream(batch, io.BytesIO(data), base)
    batch.flush()
    store.forget()
    return hash


def stored_bytes(store):
    return store.database.query("SELECT total(length(data)) FROM objects")[0][0]


def test_the_kind_is_part_of_the_name():
    assert hash_of(BLOB, b"x") != hash_of(TREE, b"x")


@pytest.mark.parametrize("size", [0, 1, CHUNKED_ABOVE, CHUNKED_ABOVE + 1, 11 * CHUNKED_ABOVE])
def test_contents_come_back(store, size):
    data = random.Random(size).randbytes(size)
    hash = save(store, data)
    assert read_contents(store, hash) == data
    assert store.get(hash)[0] == (CHUNKS if size > CHUNKED_ABOVE else BLOB)


def test_chunks_do_not_depend_on_how_the_stream_is_buffered(store):
    from pyfastcdc import FastCDC

    data = random.Random(1).randbytes(20 * CHUNKED_ABOVE)
    whole = [chunk.length for chunk in FastCDC(256 << 10, max_size=CHUNKED_ABOVE).cut_buf(data)]
    assert list(parse(store.get(save(store, data))[1])[1]) == whole


def test_a_byte_inserted_in_a_large_file_adds_little(store):
    data = random.Random(2).randbytes(12 * CHUNKED_ABOVE)
    first = save(store, data)
    before = stored_bytes(store)
    save(store, data[:5_000_000] + b"!" + data[5_000_000:], first)
    assert stored_bytes(store) - before <= 2 * CHUNKED_ABOVE


@pytest.mark.parametrize("size", [5000, 900_000])
def test_a_new_version_costs_its_change(store, size):
    data = random.Random(3).randbytes(size)
    first = save(store, data)
    before = stored_bytes(store)
    changed = data[: size // 2] + b"new line\n" + data[size // 2 :]
    assert read_contents(store, save(store, changed, first)) == changed
    assert stored_bytes(store) - before < 500


def test_chains_are_bounded(store):
    data, hash, depths = random.Random(4).randbytes(2000), None, []
    for version in range(2 * MAX_CHAIN + 5):
        hash = save(store, data + b"%d" % version, hash)
        depths.append(store.read(hash).depth)
    assert max(depths) == MAX_CHAIN
    assert stored_bytes(store) < 2 * len(data) + 40 * len(depths)


def versions(store, count):
    data, hashes = random.Random(6).randbytes(2000), [None]
    for version in range(count):
        hashes.append(save(store, data + b"%d" % version, hashes[-1]))
    return hashes[1:]


def test_what_was_read_ahead_needs_no_query_and_is_what_a_read_gives(store):
    hashes = versions(store, 6)[1::2]
    expected = list(map(store.read, hashes))
    store.forget()
    store.read_ahead([*hashes, bytes(32)])
    store.database.query("DELETE FROM objects")
    assert list(map(store.read, hashes)) == expected


@pytest.mark.parametrize("damage", ["base = 3", "base = 99", "base = NULL", "data = 'text'", "data = x''"])
def test_reading_ahead_leaves_damage_to_the_read(store, damage):
    hashes = versions(store, 3)
    store.database.query(f"UPDATE objects SET {damage} WHERE id = 2")
    store.read_ahead(hashes)
    assert store.get(hashes[0])[1].endswith(b"0")
    with pytest.raises(cas.DamageError):
        store.get(hashes[2])


def test_a_wrong_base_is_caught_by_the_hash(store):
    data = random.Random(5).randbytes(2000)
    first = save(store, data)
    save(store, data[::-1])
    second = save(store, data + b"!", first)
    store.database.query("UPDATE objects SET base = 2 WHERE base = 1")
    with pytest.raises(cas.DamageError, match="damaged"):
        store.get(second)


def test_a_read_checks_the_whole_hash(store):
    hash = save(store, b"x")
    with pytest.raises(cas.DamageError):
        store.get(hash[:16] + bytes(16))


def test_a_cycle_of_deltas_is_damage(store):
    first = save(store, b"a" * 100)
    second = save(store, b"a" * 101, first)
    store.database.query("UPDATE objects SET base = 3 - id")
    with pytest.raises(cas.DamageError):
        store.get(second)


def test_saving_a_damaged_object_again_heals_it(store):
    hash = save(store, b"precious")
    store.database.query("UPDATE objects SET data = x'00'")
    assert store.get(save(store, b"precious")) == (BLOB, b"precious")
    assert store.database.query("SELECT hash FROM objects") == [(hash[:16],)]


def test_a_frame_cannot_declare_more_than_its_limit():
    with pytest.raises(cas.DamageError, match="limit"):
        frames.decode(frames.encode(bytes(1000)), limit=999)


def test_a_failed_transaction_leaves_nothing(store):
    batch = Batch(store)
    hash = batch.put(BLOB, b"x")
    with pytest.raises(ZeroDivisionError), batch.commit():  # noqa: PT012
        store.state.set("key", 1)
        raise ZeroDivisionError
    assert not store.has(hash)
    assert store.state.get("key") is None


@pytest.mark.parametrize(
    "sql",
    ["UPDATE state SET value = value || x'00' WHERE key = 'key'", "DELETE FROM state WHERE key = 'key'"],
)
def test_altered_or_vanished_state_is_damage(store, sql):
    store.state.set("key", 1)
    store.database.query(sql)
    with pytest.raises(cas.DamageError):
        store.state.get("key")


def test_a_first_commit_between_two_looks_is_not_damage(store, monkeypatch):
    with store.writing():
        pass
    query = store.database.query

    def overtaken(*arguments):
        monkeypatch.undo()
        rows = query(*arguments)
        with closing(Store(store.folder)) as other:
            other.state.set("key", 1)
        return rows

    monkeypatch.setattr(store.database, "query", overtaken)
    assert list(store.state.manifest()) == ["key"]


def test_an_altered_cache_row_reads_as_absent(store):
    store.cache.set(b"key", 1)
    assert store.cache.get(b"key") == 1
    store.database.query("UPDATE cache SET value = CAST(substr(value, 1, 4) || x'02' AS BLOB)")
    assert store.cache.get(b"key") is None


def test_a_newer_format_is_refused(store):
    save(store, b"x")
    store.close()
    with closing(sqlite3.connect(store.database.path)) as connection:
        connection.execute("PRAGMA user_version = 3")
    with pytest.raises(cas.InputError, match="format 3"):
        store.has(b"x" * 32)


names = st.sampled_from([b"a", b"b", b"a.b", b"\xff"])
paths = st.builds(
    lambda folders, name: b"/".join([*folders, name + b"!"]), st.lists(names, max_size=3), names
)
listings = st.dictionaries(paths, st.integers(1, 3).map(lambda n: Entry(0o100644, bytes([n]) * 32, n)))


@given(listings, listings)
def test_trees_hold_their_paths_and_compare_exactly(old, new):
    with closing(Store("/nonexistent")) as store:
        batch = Batch(store, dry=True)
        first = trees.write_tree(batch, old)
        second = trees.write_tree(batch, new, first.hash)
        assert dict(trees.walk(batch, second.hash)) == new
        assert second.size == sum(entry.size for entry in new.values())
        assert trees.changes(batch, first.hash, second.hash) == [
            (path, old.get(path), new.get(path))
            for path in sorted(old | new)
            if old.get(path) != new.get(path)
        ]
