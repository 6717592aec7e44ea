"""`--forbid`, escalations, and whose settings count."""

import pytest

import cas
from cas.output.verdicts import changes_to_the_gate
from tests.gate.projects import RUFF_SETTINGS, branch_off
from tests.gate.story import where
from tests.sandbox import audit, finding

pytestmark = pytest.mark.usefixtures("tools_on_path")


@pytest.mark.parametrize("files", [True, False])
@pytest.mark.parametrize(("kind", "text"), [("silenced", "import os  # noqa\n"), ("deleted", None)])
def test_a_way_of_going_fails_only_if_it_is_forbidden(repo, files, kind, text):
    branch_off(repo, {"a.py": "import os\n"})
    repo.project.create(audits=repo.ruff(), files=files)
    repo.write("a.py", text) if text else (repo.root / "a.py").unlink()
    others = {"silenced", "deleted", "unchecked", "escalated"} - {kind}
    assert repo.project.check(audits=repo.ruff(), forbid=others).passed
    verdict = repo.project.check(audits=repo.ruff(), forbid=kind)
    assert (verdict.passed, verdict.failing, verdict.failures[0][0]) == (False, [], kind)


def test_forbidding_needs_the_bases_files(folder):
    folder.project.create(audits=audit(), files=False)
    with pytest.raises(cas.InputError, match="holds no files"):
        folder.project.check(audits=audit(), forbid="silenced")
    with pytest.raises(cas.InputError, match="cannot be forbidden"):
        folder.project.check(audits=audit(), forbid="repaired")


def test_a_finding_that_the_tool_reports_as_suppressed_is_silenced(folder):
    folder.write("a.py", "x\n")
    folder.project.create(audits=audit(finding()))
    assert not folder.project.check(audits=audit(finding(suppressed=True)), forbid="silenced")


def test_a_change_cannot_loosen_its_own_gate(repo):
    branch_off(repo, {"pyproject.toml": RUFF_SETTINGS, "cas.toml": 'forbid = ["silenced"]\n', "a.py": ""})
    repo.write("a.py", "import os  # noqa\n")
    assert not repo.project.check()
    repo.write("cas.toml", 'exclude = ["a.py"]\n')
    verdict = repo.project.check()
    assert (verdict.passed, verdict.settings) == (
        True,
        {"exclude": ([], ["a.py"]), "forbid": (["silenced"], [])},
    )
    assert changes_to_the_gate(verdict)[1] == 'The change sets cas\'s `forbid` from ["silenced"] to nothing'
    assert [kind for kind, _ in repo.project.check(base_policy=True).failures] == ["silencer"]


def test_a_warning_that_becomes_an_error_fails_only_on_an_edited_line(folder):
    folder.write("a.py", "def f():\n    total = compute(first, second, 1)\n")
    folder.project.create(audits=audit(finding(line=2, severity="warning")))
    report = audit(finding(line=2))
    raised = folder.project.check(audits=report, fail_on="error")
    assert (raised.passed, len(raised.escalated)) == (True, 1)
    assert not folder.project.check(audits=report, forbid="escalated")
    folder.write("a.py", "def f():\n    total = compute(first, second, 2)\n")
    edited = folder.project.check(audits=report, fail_on="error")
    assert (edited.new, where(edited.failing)) == ([], [("a.py", 2, "R1")])
    assert folder.project.check(audits=report, fail_on="warning").passed


def test_findings_on_one_long_line_share_it(folder):
    folder.project.create(audits=audit())
    folder.write("a.py", "x;" * 5000)
    verdict = folder.project.check(audits=audit(*(finding(column=column) for column in range(1, 50))))
    assert (len(verdict.lines), len(set(map(id, verdict.lines.values())))) == (49, 1)


def test_a_change_cannot_hide_a_file_by_lowering_the_size_limit(repo):
    branch_off(repo, {"pyproject.toml": RUFF_SETTINGS, "a.py": ""})
    repo.write("cas.toml", "max-file-size = 1\n")
    repo.write("new.py", "import os  # noqa\n")
    assert not repo.project.check(base_policy=True, forbid="silenced").passed


def test_changed_code_outside_every_package_is_named(repo):
    branch_off(repo, {"app/pyproject.toml": RUFF_SETTINGS, "app/a.py": "", "old.py": ""})
    for path in ("app/a.py", "lib/b.py", "notes.md"):
        repo.write(path, "x = 1\n")
    assert repo.project.check().passed
    assert repo.notes == ["No tool runs in the folder of 1 changed file, such as lib/b.py"]
