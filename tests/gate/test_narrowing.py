"""Which files a tool that judges each file alone is handed."""

import logging
import os

import pytest

from tests.gate.projects import audits, branch_off, script
from tests.programs import require

pytestmark = pytest.mark.usefixtures("tools_on_path")
SELECT = 'lint.select = ["F"]\n'


def failing(repo, **options):
    return [finding.file for finding in repo.project.check(**options).failing]


def test_a_file_of_another_kind_is_not_handed_to_the_tool(repo, caplog):
    branch_off(repo, {"ruff.toml": SELECT, "a.py": "import os\n"})
    repo.write("report.html", "<p>")
    repo.write("a.py", "import re\nimport os\n")
    with caplog.at_level(logging.INFO, "cas"):
        assert failing(repo) == ["a.py"]
    assert "--force-exclude a.py`" in caplog.text
    assert "report.html" not in caplog.text


def test_an_edit_that_keeps_the_modification_time_is_seen(repo):
    branch_off(repo, {"ruff.toml": SELECT, "a.py": "x = 1\n"})
    times = repo.write("a.py", "x = 2\n").stat()
    assert failing(repo) == []
    os.utime(repo.write("a.py", "import os\n"), ns=(times.st_atime_ns, times.st_mtime_ns))
    assert failing(repo) == ["a.py"]


@pytest.mark.parametrize(
    ("name", "settings", "text"),
    [
        ("pyproject.toml", '[tool.ruff]\nextend-include = ["bin/*"]\n', "import os\n"),
        (".flake8", "[flake8]\nfilename =\n  *.py,\n  */bin/*\n", "import os\n"),
    ],
)
def test_it_is_checked_if_the_settings_take_it_in(repo, name, settings, text):
    branch_off(repo, {name: settings, "a.py": "", "bin/run": ""})
    repo.write("bin/run", text)
    assert failing(repo) == ["bin/run"]


def test_or_if_a_link_leads_to_it(repo):
    (repo.root / "run.py").symlink_to("run")
    branch_off(repo, {"ruff.toml": SELECT, "run": ""})
    repo.write("run", "import os\n")
    assert failing(repo) == ["run.py"]


def test_a_file_that_was_edited_during_an_audit_is_checked_again(repo, monkeypatch):
    wrapper = f'{require("ruff")} "$@" || exit; [ "$1" != check ] || touch "{repo.root}/../checked"'
    script(repo, "../bin/ruff", wrapper)
    monkeypatch.setenv("PATH", str(repo.root.parent / "bin"), prepend=os.pathsep)
    script(repo, "slow.sh", "until [ -e ../checked ]; do sleep 0.02; done; echo import os > a.py")
    slow = {"command": "./slow.sh", "format": "text"}
    branch_off(repo, {"ruff.toml": SELECT, "a.py": "", "cas.toml": audits(ruff=True, slow=slow)})
    assert repo.project.audit().summary.total_findings == 0
    assert failing(repo, base="main", tool="ruff") == ["a.py"]


def test_a_file_that_only_the_base_excludes_is_checked(repo):
    branch_off(repo, {"ruff.toml": SELECT, "made/a.py": "", "cas.toml": 'exclude = ["made"]\n'})
    repo.project.audit()
    repo.write("made/a.py", "import os\n")
    (repo.root / "cas.toml").unlink()
    assert failing(repo, base_policy=True) == ["made/a.py"]
