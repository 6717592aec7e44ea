import random

import pytest

from cas.history import catalog, pages
from cas.history.catalog import Catalog, Listed
from cas.history.record import GitRecord, Record
from cas.store import cache_keys


def test_old_pages_are_joined_and_no_checkpoint_moves_or_is_lost(folder, monkeypatch):
    monkeypatch.setattr(pages, "PAGE", 2)
    monkeypatch.setattr(pages, "_LARGE_PAGE", 16)
    store, chance = folder.history.store, random.Random(1)
    expected = []
    with store.writing():
        for step in range(300):
            time = chance.randrange(step + 1) if step % 5 == 0 else step  # some are backfilled
            record = Record(chance.randbytes(32), time, 1, None, None, "manual", "user", b"")
            earlier, listed = Catalog(store), set(expected)
            Catalog(store).add([record])
            assert listed <= set(earlier)
            expected.append(Listed.of(record))
            if step % 50 == 49:
                Catalog(store).remove([expected.pop(chance.randrange(len(expected))).hash])
    assert list(Catalog(store)) == sorted(expected, reverse=True)
    assert len(Catalog(store)) == len(expected)
    assert len(store.state.manifest()) < 40


def test_an_old_checkpoint_is_found_without_reading_those_after_it(folder, monkeypatch):
    monkeypatch.setattr(pages, "PAGE", 1)
    saved = [bytes.fromhex(folder.project.create(message="m").hash) for _ in range(12)]
    folder.project.rm(saved[2].hex())
    decoded, decode = [], pages.decode
    for module in (catalog, pages):
        monkeypatch.setattr(module, "decode", lambda frame: decoded.append(frame) or decode(frame))
    found = Catalog(folder.history.store)
    decoded.clear()
    assert found.get(saved[1]).hash == saved[1]
    assert len(decoded) == 4
    assert found.get(saved[2]) is found.get(bytes(32)) is None
    assert [entry.hash for entry in found] == [hash for hash in saved[::-1] if hash != saved[2]]


@pytest.fixture
def large_pages(folder, monkeypatch):
    """A store of 200 checkpoints, most of them in large pages, and those checkpoints newest first."""
    monkeypatch.setattr(pages, "PAGE", 2)
    monkeypatch.setattr(pages, "_LARGE_PAGE", 16)
    store, chance, records = folder.history.store, random.Random(1), []
    with store.writing():
        for time in range(200):
            git = GitRecord("main", f"commit{time % 70}" if time % 50 else None, None, 0, clean=True)
            record = Record(chance.randbytes(32), time, 1, None, f"tree{time % 9}", "manual", "user", b"")
            records.insert(0, record._replace(git=git, name=f"name\ud800{time}", stamp=f"stamp{time}"))
            Catalog(store).add(records[:1])
    return store, records


def test_a_search_finds_every_checkpoint_by_each_of_its_words(large_pages):
    store, records = large_pages
    entries, kept = list(map(Listed.of, records)), Catalog(store)
    for entry in entries[::3]:
        for found in (Catalog(store), kept):
            assert list(found.at(entry.commit)) == [each for each in entries if each.commit == entry.commit]
            texts = (text.encode(errors="surrogatepass") for text in (entry.name, entry.stamp, entry.tree))
            for word in (entry.hash[: pages.ID_START], *texts):
                assert found.mentioning(word, entry.__eq__) == [entry]


def test_a_search_reads_no_page_that_lacks_the_word(large_pages, monkeypatch):
    found, read, frame = Catalog(large_pages[0]), [], pages.Pages.frame
    monkeypatch.setattr(pages.Pages, "frame", lambda *both: read.append(frame(*both)) or read[-1])
    assert not list(found.at("unknown"))
    assert not read
    assert found._has_older


def test_a_search_finds_everything_without_digests_and_saves_make_them_again(large_pages):
    store, records = large_pages
    keys = [cache_keys.DIGESTS + rest for rest in store.cache.group(cache_keys.DIGESTS)]
    store.cache.remove(keys[::2])
    for turn in range(2):
        for entry in map(Listed.of, records[::5]):
            assert Catalog(store).mentioning(entry.stamp.encode(), entry.__eq__) == [entry]
        with store.writing():
            Catalog(store).add([records[-1]._replace(hash=bytes([turn]) * 32)])
        assert len(store.cache.group(cache_keys.DIGESTS)) == len(keys)


def test_a_search_finds_what_the_first_release_added_to_a_large_page(large_pages, monkeypatch):
    store, records = large_pages
    late = records[-20]._replace(hash=bytes(32), git=GitRecord(None, "late", None, 0, clean=True))
    monkeypatch.setattr(pages.Pages, "_write_digests", lambda *both: None)
    with store.writing():
        Catalog(store).add([late])
    assert list(Catalog(store).at("late")) == [Listed.of(late)]
