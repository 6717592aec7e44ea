"""A saved audit may hold the very findings that a commit hook is there to stop."""

import pytest

from cas.output.verdicts import changes_to_the_gate
from tests.gate.projects import RUFF_SETTINGS, audits, branch_off, script

pytestmark = pytest.mark.usefixtures("tools_on_path")


@pytest.fixture
def work(repo):
    branch_off(repo, {"pyproject.toml": RUFF_SETTINGS, "a.py": "import os\n"})
    return repo


def held(verdict):
    return [baseline["holds"] for baseline in verdict.to_json()["baselines"]]


def failing(verdict):
    return [finding.file for finding in verdict.failing]


def test_a_bare_check_says_what_its_base_holds_and_a_git_base_judges_that_too(work):
    work.project.audit()
    work.write("b.py", "import sys\n")
    work.project.create()  # it carries the audit of main
    assert (held(work.project.check()), work.notes) == ([None], [])
    work.project.audit()
    verdict = work.project.check()
    assert (verdict.passed, held(verdict)) == (True, ["uncommitted"])
    assert "already holds uncommitted work" in changes_to_the_gate(verdict)[0]
    assert work.notes[-1].endswith("pass --git-base")
    work.git("add", "b.py")
    assert failing(work.project.check(staged=True)) == ["b.py"]
    work.commit()
    work.project.audit()
    assert held(work.project.check()) == ["branch"]
    assert failing(work.project.check(git_base=True)) == ["b.py"]
    assert failing(work.project.check(audits=work.ruff(), git_base=True)) == ["b.py"]
    assert work.project.check(git_base=True, base="HEAD").passed


def test_a_backfilled_audit_of_the_branch_does_not_excuse_it(work):
    work.write("b.py", "import sys\n")
    work.commit()
    work.project.backfill()
    assert failing(work.project.check()) == ["b.py"]
    work.project.create()  # it carries the backfilled audit
    assert failing(work.project.check(audits=work.ruff())) == ["b.py"]
    work.project.audit()
    assert work.project.check().passed


def test_an_old_backfill_does_not_blame_a_new_branch_for_main(work):
    work.git("switch", "-q", "main")
    work.project.backfill()
    work.write("theirs.py", "import sys\n")
    work.commit()
    assert failing(work.project.check()) == ["theirs.py"]
    work.git("switch", "-qc", "later")
    work.write("b.py", "import sys\n")
    assert failing(work.project.check()) == ["b.py"]


def test_a_remotes_audit_of_the_branch_does_not_excuse_it(work, sandboxes, tmp_path):
    remote = str(tmp_path / "remote")
    work.project.audit()
    work.write("b.py", "import sys\n")
    work.commit()
    work.project.audit()
    work.project.push(remote)
    work.git("clone", "-q", ".", str(work.root.parent / "clone"))
    clone = sandboxes("clone", git=False)
    assert failing(clone.project.check(remote=remote)) == ["b.py"]
    clone.project.pull(remote)
    assert failing(clone.project.check()) == ["b.py"]


def test_the_active_checkpoint_still_serves_where_git_has_no_baseline(work):
    script(work, "lint.sh", "ruff check --output-format json")
    work.write("cas.toml", audits(ruff="./lint.sh"))
    work.git("switch", "-q", "main")
    work.commit()
    work.write("old.py", "import re\n")
    work.project.audit()
    work.write("b.py", "import sys\n")
    for options in ({}, {"audits": work.ruff()}):
        verdict = work.project.check(git_base=True, **options)
        assert (failing(verdict), held(verdict)) == (["b.py"], ["uncommitted"])
    work.git("branch", "-m", "unusual")
    work.project.audit()
    assert work.project.check(git_base=True).passed
    assert "git gives none" in work.notes[-1]


def test_the_hook_of_a_merge_commit_does_not_blame_the_branch_for_main(work):
    work.commit("Mine")
    work.git("switch", "-q", "main")
    work.write("theirs.py", "import sys\n")
    work.commit()
    work.git("switch", "-q", "work")
    script(work, ".git/hooks/pre-merge-commit", "exec cas check --git-base")
    work.git("merge", "--no-edit", "main")
    assert work.git("log", "-1", "--format=%s").startswith("Merge")
