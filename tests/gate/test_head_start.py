"""The command starts slow tools before it has opened the project."""

import pytest

from cas.save import head_start
from tests.gate.projects import audits, branch_off, script

FINDING = '{"file":"a.py","line":1,"column":0,"message":"bad","hint":null,"code":"misc","severity":"error"}'


@pytest.fixture
def runs(repo, tmp_path):
    """A project whose mypy finds the word BAD, and logs each run in the working tree."""
    log = tmp_path / "runs"
    log.touch()
    body = f"""[ "$1" = --version ] && exit
[ "$(pwd -P)" = "{repo.root.resolve()}" ] && echo "$@" >> {log}
! grep -q BAD a.py || {{ echo '{FINDING}'; exit 1; }}"""
    script(repo, ".venv/bin/mypy", body)
    branch_off(repo, {"mypy.ini": "[mypy]\n", ".gitignore": ".venv\n", "a.py": ""})
    repo.write("a.py", "BAD\n")
    return log


def test_the_check_takes_over_the_process_that_was_started(repo, runs):
    with head_start.head_start(repo.root):
        (started,) = head_start._started.values()
        assert [each.message for each in repo.project.check().failing] == ["bad"]
    assert (started.returncode, runs.read_text()) == (1, "--output json .\n")
    assert len(repo.json("check", status=1)["failing"]) == 1
    assert runs.read_text() == "--output json .\n" * 2


def test_a_process_that_the_check_does_not_want_is_ended(repo, runs):
    script(repo, ".venv/bin/mypy", "sleep 60")
    with head_start.head_start(repo.root):
        (started,) = head_start._started.values()
        assert head_start.take_started(str(repo.root), []) == {}
        assert started.returncode < 0
    with head_start.head_start(repo.root):
        (started,) = head_start._started.values()
    assert started.returncode < 0


def test_only_the_auditors_that_were_asked_for_start(repo, runs):
    with head_start.head_start(repo.root, ["ruff"]):
        assert not head_start._started
    repo.write("cas.toml", audits(ruff=True))
    with head_start.head_start(repo.root):
        assert not head_start._started
