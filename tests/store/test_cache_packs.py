"""Rows of the cache that gc has compressed together."""

import pytest

from cas.diff.changes import cached_steps
from cas.store import cache_keys, cache_packs, gc
from cas.store.objects import unpack
from tests.sandbox import audit, finding


@pytest.fixture
def box(folder, monkeypatch):
    monkeypatch.setattr(gc, "_PAUSE", 0)
    for number in range(6):
        save(folder, number)
    return folder


def save(box, number):
    report = audit(*(finding(f"some/long/path/{name}.py") for name in (*"abcdefg", f"only-in-{number}")))
    box.project.create(f"step-{number}", audits=report, files=False)


def steps(box):
    box.history.refresh()
    line = [entry.hash for entry in box.history.catalog][::-1]
    return [step and (step.changes, step.series()) for step in cached_steps(box.history.store, line)[1:]]


def packs(box):
    cache = box.history.store.cache
    return [cache.pack(int(number)) for number in cache.group(cache_keys.PACKS)]


@pytest.mark.parametrize(("size", "count"), [(1, 5), (10_000, 1)])
def test_packed_steps_read_as_before_and_later_ones_join_them(box, monkeypatch, size, count):
    monkeypatch.setattr(cache_packs, "_PACK_SIZE", size)
    before = steps(box)
    box.project.gc()
    assert len(packs(box)) == count
    assert all(before)
    assert steps(box) == before
    save(box, 6)
    before = steps(box)
    box.project.gc()
    assert steps(box) == before
    held = {key[1:]: unpack(value) for pack in packs(box) for key, value in pack.items()}
    assert sum(map(len, packs(box))) == 6
    assert box.history.store.cache.group(cache_keys.STEPS) == held


def test_a_removed_checkpoint_leaves_nothing_in_a_pack(box):
    def is_named():
        return any(b"only-in-5" in value for pack in packs(box) for value in pack.values())

    box.project.gc()
    assert is_named()
    box.project.rm(["step-5"])
    box.project.gc()
    assert not is_named()
    assert all(steps(box))


@pytest.mark.parametrize(
    "damage",
    ["value = x'00' WHERE typeof(value) = 'blob'", "value = -value WHERE typeof(value) = 'integer'"],
)
def test_damage_to_a_pack_costs_only_the_time_to_compare_again(box, damage):
    before = steps(box)
    box.project.gc()
    box.history.store.database.query(f"UPDATE cache SET {damage}")
    assert not any(steps(box))
    box.project.gc()
    assert not packs(box)
    box.project.list()
    assert steps(box) == before


def test_a_step_of_an_earlier_version_is_packed_as_it_is(box):
    cache = box.history.store.cache
    key = cache_keys.STEPS + next(iter(box.history.catalog)).hash[:8]
    cache.set(key, (b"inputs", 1, 2))
    box.project.gc()
    assert key in packs(box)[0]
    assert cache.get(key) == (b"inputs", 1, 2)
