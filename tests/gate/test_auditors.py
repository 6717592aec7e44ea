"""`audit`, and `check` with the auditors of the settings."""

import json
import os
import shlex

import pytest

import cas
from tests.gate.story import RUFF, imports, python, where
from tests.programs import require


def configure(repo, **commands):
    lines = [f"{name} = {json.dumps(command)}\n" for name, command in commands.items()]
    repo.write("cas.toml", "[audits]\n" + "".join(lines))


def test_a_command_is_run_and_silence_is_clean(repo):
    command = [require("flake8"), "--isolated", "-j1"]
    repo.write("a.py", imports(2))
    assert repo.project.audit(command, name="first").summary.total_findings == 2
    repo.write("a.py", "")
    saved = repo.project.audit(command)
    assert ([audit.tool for audit in saved.audits], saved.changes.fixed) == (["flake8"], 2)


@pytest.mark.parametrize("crash", ["raise SystemExit(2)", "raise MemoryError", "import os; os.abort()"])
def test_a_crash_after_one_of_220_findings(repo, crash):
    repo.write("a.py", imports(220))
    finding = "print(f'a.py:{n}:1: X1 bad m{n}', flush=True)"
    configure(repo, lint=python(f"for n in range(1, 221): {finding}"))
    whole = repo.project.audit()
    configure(repo, lint=python(f"n = 1; {finding}; {crash}"))
    for method in (repo.project.audit, repo.project.check):
        with pytest.raises(cas.InputError, match="lint audit is incomplete"):
            method()
    assert repo.project.latest().id == whole.id
    assert repo.project.check(allow_incomplete=True).counts == (0, 0, 0, 220, 0)
    saved = repo.project.audit(allow_incomplete=True)
    assert (saved.audits[0].complete, saved.changes.fixed, saved.summary.total_findings) == (False, 0, 220)


def test_auditors_run_side_by_side(repo, tmp_path):
    def meeting(mine, theirs):
        return python(
            f"import os, time; os.mkdir({str(tmp_path / mine)!r})\n"
            "for _ in range(2000):\n"
            f"    if os.path.exists({str(tmp_path / theirs)!r}): break\n"
            "    time.sleep(.01)\n"
            "else: raise SystemExit(9)"
        )

    configure(repo, one=meeting("a", "b"), two=meeting("b", "a"))
    assert [audit.tool for audit in repo.project.audit().audits] == ["one", "two"]


def test_auditors_run_at_the_root_from_anywhere(repo):
    repo.write("a.py", "import os\n")
    repo.write("sub/a.py", "")
    configure(repo, ruff=[require("ruff"), *RUFF[:-1], "concise"], broken=["no-such-linter"])
    with cas.open(repo.root / "sub") as project:
        with pytest.raises(cas.InputError, match="no-such-linter was not found"):
            project.audit()
        project.audit(tool="ruff")
        assert where(project.findings()) == [("a.py", 1, "F401")]
        repo.write("a.py", "import os\nimport sys\n")
        assert where(project.check(tool="ruff").failing) == [("a.py", 2, "F401")]


def test_an_auditor_does_not_inherit_a_hooks_repository(repo, monkeypatch):
    monkeypatch.setenv("GIT_INDEX_FILE", "elsewhere")
    command = python("import os; print('a.py:1:1: X1', os.environ.get('GIT_INDEX_FILE'))")
    repo.project.audit(command, tool="env")
    assert repo.project.findings()[0].message == "None"


def test_no_command_and_no_settings(repo):
    with pytest.raises(cas.InputError, match="found no linter's settings"):
        repo.project.audit()


@pytest.mark.parametrize(
    "output",
    [
        "error TS5023: Unknown compiler option '--nope'.",
        "a.py:1:1: F401 unused\nTraceback (most recent call last):\nKeyError: 1",
    ],
    ids=["bad-option", "traceback"],
)
def test_a_run_whose_own_output_says_that_it_stopped_is_refused(repo, output):
    command = python(f"print({output!r}); raise SystemExit(1)")
    with pytest.raises(cas.InputError, match="audit is incomplete"):
        repo.project.audit(command)
    assert repo.project.list() == []
    assert not repo.project.audit(command, allow_incomplete=True).audits[0].complete


def test_an_interrupt_ends_the_auditors(repo):
    configure(repo, slow=["sh", "-c", "echo $$ > .git/new; mv .git/new .git/pid; exec sleep 1000"])

    def interrupt(what, done, total):
        if (repo.root / ".git/pid").exists():
            raise KeyboardInterrupt

    with cas.open(repo.root, on_progress=interrupt) as project, pytest.raises(KeyboardInterrupt):
        project.audit()
    with pytest.raises(ProcessLookupError):
        os.kill(int(repo.read(".git/pid")), 0)


def test_a_command_may_be_one_line(folder):
    folder.write("a.py", "import os\n")
    saved = folder.project.audit(
        shlex.join(
            [require("ruff"), "check", "--isolated", "--no-cache", "--select=F", "--output-format=json"]
        ),
        tag="v1",
    )
    assert (saved.summary.total_findings, saved.tags) == (1, ("v1",))
    with pytest.raises(cas.InputError, match="Cannot split the command"):
        folder.project.audit("ruff 'check")
