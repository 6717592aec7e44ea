import os
import stat
from datetime import date, datetime

import pytest

import cas
from cas.history import pages
from cas.save import create
from tests.sandbox import audit, finding


def test_a_bare_create_saves_only_a_change(repo):
    repo.write("a.py", "x")
    first = repo.project.create()
    again = repo.project.create()
    assert (first.created, again.created, again) == (True, False, first)
    repo.commit()
    assert repo.project.create().created
    assert repo.project.create(phase="build").created
    assert not repo.project.create(phase="build").created
    assert not repo.project.create("session-start", type="auto", tokens=5).created
    for options in ({"name": "n"}, {"message": "m"}, {"audits": audit()}, {"audits": audit()}, {"tags": "t"}):
        assert repo.project.create(**options).created


def test_context_carries_over_and_a_checkpoint_shows_its_own_decisions(folder):
    first = folder.project.create(phase="design", task="API", decisions=["ints"], tokens=5, tests="1 passing")
    second = folder.project.create(phase="build", decisions="ints", decision="utc")
    assert first.context == ("design", "API", 5, ("ints",), "1 passing")
    assert second.context == ("build", "API", None, ("utc",), None)
    changed = folder.project.diff().context
    assert (changed["phase"], changed["decisions"]) == (("design", "build"), (["ints"], ["ints", "utc"]))


def test_a_save_that_another_overtakes_keeps_both(folder, monkeypatch):
    folder.project.create("start")
    put_record = create.put_record

    def overtaken(*arguments):
        monkeypatch.setattr(create, "put_record", put_record)
        with cas.open(folder.root) as other:
            other.create(audits=audit(finding(), tool="quick"), decisions="theirs")
        return put_record(*arguments)

    monkeypatch.setattr(create, "put_record", overtaken)
    saved = folder.project.create(audits=audit(finding(), tool="slow"))
    assert [(state.tool, state.fresh) for state in saved.audits] == [("quick", False), ("slow", True)]
    assert (saved.revision, saved.changes.new, saved.summary.total_files) == (3, 1, 1)
    assert folder.project.verify().checkpoints == 3


def test_the_catalog_stays_in_order_across_pages(folder, monkeypatch):
    monkeypatch.setattr(pages, "PAGE", 3)
    days = [7, 3, 12, 1, 9, 5, 11, 2, 8, 4, 10, 6]
    saved = {
        day: folder.project.create(f"day-{day}", at=f"2026-01-{day:02}T12:00Z", files=False) for day in days
    }
    assert [checkpoint.name for checkpoint in folder.project.list()] == [f"day-{n}" for n in range(12, 0, -1)]
    folder.close()
    assert folder.project.show("day-1") == folder.project.show(saved[1].id) == saved[1]
    assert folder.project.list(limit=2).total == 12
    found = folder.project.list(since="2026-01-04T00:00Z", until="2026-01-06T00:00Z")
    assert found == [saved[5], saved[4]]


def test_older_pages_may_change_before_they_are_read(folder, monkeypatch):
    monkeypatch.setattr(pages, "PAGE", 2)
    saved = [
        folder.project.create(message="m", at=f"2026-01-{day:02}", files=False) for day in range(2, 26, 2)
    ]
    folder.close()
    entries = iter(folder.history.catalog)
    seen = [next(entries)]
    with cas.open(folder.root) as other:
        late = {
            day: other.create(message="m", at=f"2026-01-{day:02}", files=False) for day in (3, 15, 27, 28, 29)
        }
        other.rm(saved.pop(1).id)
    saved.insert(1, late[3])
    assert [entry.hash.hex() for entry in (*seen, *entries)] == [one.hash for one in saved[::-1]]


def test_list_filters(repo):
    repo.commit()
    tagged = repo.project.create("a", tags=["x"], tag="y", thread="T-1")
    repo.git("switch", "-qc", "topic")
    automatic = repo.project.create("b", type="auto:test")
    safety = repo.project.create("c", type="safety")
    assert repo.project.list() == [automatic, tagged]
    assert repo.project.list(all=True) == [safety, automatic, tagged]
    assert repo.project.list(type="safety") == [safety]
    for filters in ({"tag": "y"}, {"branch": "main"}, {"thread": "t-1"}, {"type": "manual"}):
        assert repo.project.list(**filters) == [tagged]


def test_only_its_owner_can_read_the_store(repo):
    repo.project.create()
    assert repo.database.parent == repo.root / ".git" / "cas"
    assert [stat.S_IMODE(os.stat(path).st_mode) for path in (repo.database.parent, repo.database)] == [
        0o700,
        0o600,
    ]


def test_a_home_folder_is_refused(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder.root))
    with pytest.raises(cas.InputError, match="home folder"):
        folder.project.create()
    assert folder.project.create(force=True).created


@pytest.mark.parametrize(
    "options",
    [
        {"name": 5},
        {"message": 5},
        {"tags": [None]},
        {"decisions": [b"bytes"]},
        {"tests": {"passed": 1}},
        {"tokens": 1.5},
        {"tokens": "5"},
        {"at": object()},
    ],
)
def test_a_value_of_the_wrong_type_is_never_stored(folder, options):
    with pytest.raises(cas.InputError, match="is not"):
        folder.project.create(**options)
    assert folder.project.list() == []


def test_a_date_is_its_local_midnight(folder):
    saved = folder.project.create(at=date(2020, 1, 2))
    assert saved.timestamp == datetime(2020, 1, 2).astimezone()


def test_a_time_in_the_future_gets_a_note(folder):
    folder.project.create("past", at="2020-01-01")
    assert folder.notes == []
    ahead = folder.project.create("ahead", at="2999-01-01T00:00:00Z")
    assert folder.notes == [f"{ahead.id} is dated 2999-01-01T00:00:00.000Z, and stays `latest` until then"]


def test_any_limit_is_a_limit(folder):
    saved = folder.project.create()
    assert (folder.project.list(limit=10**30), folder.project.list(limit=0)) == ([saved], [])


@pytest.mark.parametrize(("at", "problem"), [("yesterdy", "is not a time"), ("1969-06-01", "is before 1970")])
def test_a_bad_time_is_named(folder, at, problem):
    with pytest.raises(cas.InputError) as raised:
        folder.project.create(at=at)
    assert raised.value.message == f"{at!r} {problem}"
