"""An audit that was made beside untracked files does not make them part of its commit."""

import pytest

from tests.gate.projects import RUFF_SETTINGS, branch_off

pytestmark = pytest.mark.usefixtures("tools_on_path")


def test_their_silencers_are_new(repo):
    branch_off(repo, {"pyproject.toml": RUFF_SETTINGS, "a.py": "import os\n"})
    repo.write("new.py", "import re  # noqa\n")
    repo.project.audit()
    for reports in ({"audits": repo.ruff()}, {}):
        verdict = repo.project.check(base="main", forbid=["silenced"], **reports)
        assert [(kind, each.file) for kind, each in verdict.failures] == [("silencer", "new.py")]
    assert "made beside the untracked new.py" in repo.notes[0]


def test_so_is_what_they_cause_in_other_files(repo):
    branch_off(repo, {"ruff.toml": 'lint.select = ["I"]\n', "a.py": "import foo\nimport requests\n"})
    repo.write("foo.py", "")
    repo.project.audit()
    assert [(each.file, each.rule) for each in repo.project.check(base="main").failing] == [("a.py", "I001")]


def test_one_that_the_tool_does_not_read_leaves_the_audit_fitting(repo):
    branch_off(repo, {"pyproject.toml": RUFF_SETTINGS, "a.py": "import os\n"})
    repo.write("notes.txt", "later\n")
    saved = repo.project.audit()
    verdict = repo.project.check(base="main")
    assert (verdict.baselines[0].checkpoint, list(verdict.files.added)) == (saved.id, ["notes.txt"])
