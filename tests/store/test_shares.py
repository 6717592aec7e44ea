"""Damage that moves no timestamp is found by the share of objects that each save reads."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cas.store import shares, trees
from cas.store.batch import Batch
from cas.store.contents import CHUNKED_ABOVE
from cas.store.objects import BLOB, FINDINGS, hash_of, parse
from cas.store.store import BY_HASH, Store
from tests.sandbox import audit, finding
from tests.sharing.histories import noise
from tests.trees import settle

names = st.sampled_from([b"a", b"a.b", b"a0", *(b"%d" % number for number in range(12))])
paths = st.builds(
    lambda folders, name: b"/".join([*folders, name + b"!"]), st.lists(names, max_size=2), names
)


class Watched(Batch):
    def __init__(self, store):
        super().__init__(store, dry=True)
        self.blobs = []

    def get(self, hash):
        kind, data = super().get(hash)
        self.blobs += [data] if kind == BLOB else []
        return kind, data


@given(st.sets(paths, min_size=12, max_size=40), st.lists(st.sets(paths), min_size=1, max_size=3))
def test_a_round_reads_each_lasting_file_once_whatever_comes_and_goes(lasting, passing):
    with closing(Store("/nonexistent")) as store:
        batch, place = Watched(store), ()
        for turn in range(1000):
            present = lasting | passing[turn % len(passing)]
            entries = {path: trees.Entry(0o100644, batch.put(BLOB, path), 1) for path in present}
            before = len(batch.blobs)
            place = shares.check_share(batch, {b"": trees.write_tree(batch, entries).hash}, place)
            assert len(batch.blobs) - before <= shares.SHARE_OBJECTS
            if not place:
                break
        assert not place
        assert sorted(path for path in batch.blobs if path in lasting) == sorted(lasting)


def decay(box, where, *values):
    """The store's own write leaves its stamp as true as a failing disk does."""
    store = box.history.store
    with store.writing():
        store.database.query(f"UPDATE objects SET data = x'00' WHERE {where}", values)
        assert store.database.query("SELECT changes()") != [(0,)]


def saves_until_healed(box, **options):
    for turn in range(1, 10):
        box.notes.clear()
        saved = box.project.create(f"turn-{turn}", **options)
        if any("The store is damaged" in note for note in box.notes):
            return turn, saved
    return None, None


def test_a_decayed_file_is_healed_within_a_round_and_its_older_checkpoints_with_it(folder):
    for number in range(30):
        folder.write(f"d{number // 10}/{number}.py", f"x = {number}")
    settle()
    folder.project.create("first")
    decay(folder, BY_HASH, hash_of(BLOB, b"x = 29"))
    assert saves_until_healed(folder)[0] == 8  # 34 objects, and the first save took a share
    assert folder.project.cat("first", "d2/29.py") == b"x = 29"
    assert folder.project.verify().ok


def test_a_large_file_is_read_a_chunk_at_a_time(folder):
    data = noise(1, CHUNKED_ABOVE + 1)
    folder.write("large", data)
    settle()
    folder.project.create("first")
    store = folder.history.store
    chunks, _ = parse(store.get(bytes.fromhex(folder.project.ls("first")[0].hash))[1])
    decay(folder, BY_HASH, chunks[-1])
    assert 1 < saves_until_healed(folder)[0] <= len(chunks)
    assert folder.project.cat("first", "large") == data


@pytest.mark.parametrize("files", [True, False])
def test_decayed_findings_are_healed_from_the_report(folder, files):
    report = audit(*(finding(f"{number:02}.py", message=f"bad {number}") for number in range(20)))
    folder.project.create("first", audits=report, files=files)
    decay(folder, "id = (SELECT max(id) FROM objects WHERE kind = ?)", FINDINGS)
    assert saves_until_healed(folder, audits=report, files=files)[0] <= 6  # a round of 23 objects
    assert len(folder.project.findings("first")) == 20
