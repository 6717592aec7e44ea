"""An acceptance names its tool, but does not steer it."""

import pytest

from tests.gate.projects import RUFF_SETTINGS, branch_off


@pytest.mark.usefixtures("tools_on_path")
def test_an_acceptance_is_not_taken_for_a_change_of_the_tools_settings(repo):
    branch_off(repo, {"ruff.toml": 'lint.select = ["F"]\n', "a.py": "import os\n"})
    repo.write("c.py", "import sys\n")
    repo.project.accept("c.py:1", reason="Plugins use it")
    repo.write("a.py", "import os\n\nos.getcwd()\n")
    verdict = repo.project.check(forbid="unchecked")
    assert ([each.fate for each in verdict.fixed], verdict.passed) == (["repaired"], True)


@pytest.mark.usefixtures("tools_on_path")
def test_an_acceptance_is_no_reason_to_suggest_adopting_a_rule(repo):
    branch_off(repo, {"pyproject.toml": RUFF_SETTINGS, "a.py": "import os\n\nos.getcwd()\n"})
    repo.write("c.py", "x = y\n")
    repo.project.accept("c.py:1", reason="The loader sets it")
    repo.write("a.py", "import os\n")
    verdict = repo.project.check()
    assert ([each.rule for each in verdict.failing], verdict.adoptable) == (["F401"], [])
