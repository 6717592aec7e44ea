import pytest

from cas.diff.sources import Sources
from cas.store import cache_keys
from tests.analysis.test_origins import forget
from tests.sandbox import audit, finding

BODY = "".join(f"value_{n} = {n}\n" for n in range(8))


def save(sandbox, texts, **options):
    for path, text in texts.items():
        if text is None:
            (sandbox.root / path).unlink()
        else:
            sandbox.write(path, text)
    return sandbox.project.create(audits=sandbox.ruff(), **options)


def since(sandbox, *paths, **options):
    blames = sandbox.project.blame(paths, **options)
    return {blame.finding.message.split("`")[1]: (blame.since, blame.fixed_in) for blame in blames}


@pytest.mark.parametrize("files", [True, False])
def test_follows_shifts_and_renames(folder, files):
    first = save(folder, {"a.py": "import os\n" + BODY}, files=files)
    second = save(folder, {"a.py": "import re\n\nimport os\n" + BODY}, files=files)
    save(folder, {"a.py": None, "pkg/b.py": "# moved\nimport re\n\nimport os\n" + BODY}, files=files)
    assert since(folder) == {"os": (first.id, None), "re": (second.id, None)}
    assert [blame.finding for blame in folder.project.blame()] == folder.project.findings()
    assert [blame.from_start for blame in folder.project.blame()] == [False, True]


def test_follows_code_into_another_file_but_not_a_lone_line(folder):
    function = "def load(path):\n    unread = open(path)\n    return path.name\n"
    first = save(folder, {"a.py": "import os\nimport re\n" + BODY + function, "b.py": "x = 1\n"})
    save(folder, {"a.py": "import os\nimport re\n" + BODY, "b.py": "x = 1\n" + function})
    third = save(folder, {"a.py": "import re\n" + BODY, "b.py": "import os\nx = 1\n" + function})
    assert since(folder, "b.py") == {"unread": (first.id, None), "os": (third.id, None)}


def test_tells_twins_apart(folder):
    first = save(folder, {"a.py": BODY + "print(gone)\n"})
    second = save(folder, {"a.py": "len(gone)\n" + BODY + "print(gone)\n"})
    assert [blame.since for blame in folder.project.blame()] == [second.id, first.id]


def test_says_when_a_finding_came_back(folder):
    first = save(folder, {"a.py": "import os\nimport re\n" + BODY})
    fixed = save(folder, {"a.py": "import re\n" + BODY})
    save(folder, {"a.py": None, "b.py": "import re\n" + BODY})
    folder.project.blame()  # what was fixed must survive the cache
    back = save(folder, {"b.py": "import re\nimport sys\nimport os\n" + BODY})
    assert since(folder) == {"re": (first.id, None), "sys": (back.id, None), "os": (back.id, fixed.id)}


def test_gives_commit_author_and_thread(repo, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Second Tester")
    repo.write("a.py", "import os\n")
    commit = repo.commit()
    save(repo, {}, thread="T-1")
    save(repo, {"a.py": "import os\nimport re\n"})
    told = [(each.commit, each.author, each.thread, each.uncommitted) for each in repo.project.blame()]
    assert told == [(commit, "Second Tester", "T-1", False), (commit, "Second Tester", None, True)]


@pytest.fixture
def compared(monkeypatch):
    """The pairs of audits that are matched."""
    made, match = [], Sources.match_audits
    monkeypatch.setattr(Sources, "match_audits", lambda *given: made.append(given) or match(*given))
    return made


def test_compares_only_what_neither_a_save_nor_an_earlier_blame_has(folder, compared):
    for count in range(1, 4):
        save(folder, {"a.py": "".join(f"import m{n}\n" for n in range(count))})
    compared.clear()
    before = since(folder)
    assert not compared
    last = save(folder, {"b.py": "import os\n"})
    forget(folder, cache_keys.STEPS)
    compared.clear()
    assert since(folder) == before | {"os": (last.id, None)}
    assert len(compared) == 1
    forget(folder, cache_keys.STEPS, cache_keys.ORIGINS)
    compared.clear()
    assert since(folder, ref=last.id) == since(folder, ref=last.id)
    folder.project.trend()
    assert len(compared) == 3


def test_the_cache_does_not_outlive_its_line(repo):
    repo.commit()
    first = save(repo, {"a.py": "import os\n"})
    second = save(repo, {"a.py": "import os\nimport re\n"})
    third = save(repo, {"a.py": "import os\nimport re\n" + BODY})
    assert since(repo)["re"] == (second.id, None)
    assert since(repo, ref=first.id) == {"os": (first.id, None)}
    history = repo.history
    with history.store.writing():
        history.catalog.remove({bytes.fromhex(second.hash)})
    assert since(repo) == {"os": (first.id, None), "re": (third.id, None)}


def test_tools_are_followed_apart_and_suppressed_findings_are_not_open(folder):
    create = folder.project.create
    first = create(audits=audit(finding(), finding(line=5, rule="R2", suppressed=True)))
    second = create(audits=audit(finding(line=3, rule="T1"), tool="types"))
    assert [blame.since for blame in folder.project.blame()] == [first.id, second.id]
    create(drop_tool="lint")
    assert [blame.since for blame in folder.project.blame()] == [second.id]
    fourth = create(audits=audit(finding(), finding(line=5, rule="R2")))
    assert [blame.since for blame in folder.project.blame()] == [first.id, second.id, fourth.id]


def test_a_first_finding_after_a_clean_report_is_no_older_than_that(folder):
    save(folder, {"a.py": ""})
    second = save(folder, {"a.py": "import os\n"})
    assert [(blame.since, blame.from_start) for blame in folder.project.blame()] == [(second.id, False)]
