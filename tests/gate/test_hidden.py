"""A change that brings a finding, and keeps the tool from reporting it."""

import os

import pytest

import cas
from cas.output.verdicts import changes_to_the_gate
from tests.gate.projects import audits, branch_off, script
from tests.programs import require
from tests.sandbox import audit, finding

pytestmark = pytest.mark.usefixtures("tools_on_path")

FORBID = 'forbid = ["unchecked"]\n'
SELECT = 'lint.select = ["F"]\n'
IGNORE = 'lint.ignore = ["F821"]\n'
BASE = {"cas.toml": FORBID, "ruff.toml": SELECT, "app/a.py": "x = 1\n", "old.py": "import os\n"}


def failures(verdict):
    return [(kind, each.file, each.range[0], each.rule) for kind, each in verdict.failures]


def step(repo, name):
    with repo.project.session("s1", "codex", check=True) as turns:
        return getattr(turns, name)()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("ruff.toml", SELECT + IGNORE),
        ("ruff.toml", SELECT + 'exclude = ["app"]\n'),
        ("app/ruff.toml", 'lint.select = ["E"]\n'),
        (".gitignore", "a.py\n"),
        ("cas.toml", audits(ruff="ruff check --output-format json old.py")),
    ],
)
def test_a_new_finding_that_todays_settings_hide_is_unchecked(repo, path, text):
    branch_off(repo, BASE)
    repo.write("app/a.py", "\nprint(nope)\n")
    repo.write(path, text)
    verdict = repo.project.check(base_policy=True)
    assert failures(verdict) == [("unchecked", "app/a.py", 2, "F821")]
    assert changes_to_the_gate(verdict)[-1].endswith("show: app/a.py:2 F821 Undefined name `nope`")


def test_so_is_one_that_extended_settings_hide(repo):
    branch_off(repo, BASE | {"ruff.toml": 'extend = "ci/shared.toml"\n', "ci/shared.toml": SELECT})
    repo.write("new.py", "print(nope)\n")
    repo.write("ci/shared.toml", SELECT + IGNORE)
    assert failures(repo.project.check()) == [("unchecked", "new.py", 1, "F821")]


def test_so_is_one_that_a_shared_tsconfig_hides(repo, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(require("tsc")), prepend=os.pathsep)
    options = '{"compilerOptions": {"strict": true, "types": [], "lib": ["es5"], "skipLibCheck": true}}'
    settings = {"tsconfig.json": '{"extends": "./base.json"}', "base.json": options}
    branch_off(repo, {"cas.toml": FORBID, "a.ts": "export {};\n"} | settings)
    repo.write("a.ts", "export const f = (x) => x;\n")
    repo.write("base.json", options.replace("true", "false", 1))
    assert failures(repo.project.check()) == [("unchecked", "a.ts", 1, "TS7006")]


def test_so_is_one_of_a_dropped_tool(repo):
    branch_off(repo, BASE | {".flake8": "[flake8]\nselect = E2\n"})
    repo.write("app/a.py", "x=1\n")
    (repo.root / ".flake8").unlink()
    assert failures(repo.project.check()) == [("unchecked", "app/a.py", 1, "E225")]


def test_so_is_one_that_an_edited_script_passes_over(repo):
    script(repo, "lint.sh", "ruff check --output-format json")
    branch_off(repo, BASE | {"cas.toml": FORBID + audits(ruff={"command": "./lint.sh", "baseline": True})})
    repo.write("app/a.py", "print(nope)\n")
    script(repo, "lint.sh", "ruff check --output-format json old.py")
    assert failures(repo.project.check()) == [("unchecked", "app/a.py", 1, "F821")]


def test_a_rule_may_be_turned_off_where_that_hides_nothing_or_is_not_forbidden(repo):
    branch_off(repo, BASE)
    repo.write("ruff.toml", SELECT + IGNORE)
    repo.write("app/a.py", "import sys\n")
    repo.write("old.py", "\nimport os\n")
    assert failures(repo.project.check()) == [("new", "app/a.py", 1, "F401")]
    repo.write("app/a.py", "print(nope)\n")
    repo.write("cas.toml", "")
    assert repo.project.check().passed


def test_a_package_moves_with_its_settings(repo):
    branch_off(repo, BASE | {"app/ruff.toml": SELECT + IGNORE, "app/a.py": "print(nope)\n"})
    repo.git("mv", "app", "lib")
    repo.write("ruff.toml", SELECT + "line-length = 100\n")
    assert repo.project.check().passed


def test_an_agent_that_turns_the_rule_off_is_still_held(repo):
    branch_off(repo, BASE)
    step(repo, "begin_turn")
    repo.write("app/a.py", "print(nope)\n")
    assert "F821" in step(repo, "end_turn").for_agent
    repo.write("ruff.toml", SELECT + IGNORE)
    assert "no longer checked, which is forbidden: F821" in step(repo, "end_turn").for_agent


def test_an_agent_cannot_choose_its_own_auditors(repo):
    branch_off(repo, BASE | {"cas.toml": ""})
    step(repo, "begin_turn")
    repo.write("app/a.py", "print(nope)\n")
    repo.write("cas.toml", audits(ruff="ruff check --output-format json old.py"))
    told = step(repo, "end_turn").for_agent
    assert "F821" in told
    assert told.endswith("--base-policy --forbid unchecked`")


def test_a_change_does_not_pass_if_the_bases_settings_cannot_be_tried(repo):
    script(repo, "lint.sh", "ruff check --output-format json")
    branch_off(repo, BASE | {"cas.toml": FORBID + audits(ruff="./lint.sh")})
    repo.project.audit()
    repo.write("app/a.py", "print(nope)\n")
    repo.write("ruff.toml", SELECT + IGNORE)
    with pytest.raises(cas.InputError, match="cannot be audited with the base's settings") as raised:
        repo.project.check()
    assert "--make-baseline" in raised.value.hint
    repo.write("new.py", "import sys\n")
    assert failures(repo.project.check()) == [("new", "new.py", 1, "F401")]
    assert "would not show" in repo.notes[-1]


def test_nor_does_one_whose_report_was_made_with_its_own_settings(repo):
    branch_off(repo, BASE)
    repo.project.create(audits=repo.ruff())
    repo.write("app/a.py", "print(nope)\n")
    report = repo.ruff("--ignore", "F821")
    repo.write(".gitignore", "build/\n")
    assert repo.project.check(audits=report).passed
    repo.write("ruff.toml", SELECT + IGNORE)
    with pytest.raises(cas.InputError, match=r"both code and ruff\.toml"):
        repo.project.check(audits=report)


def test_settings_that_move_up_a_folder_hide_nothing_unseen(repo):
    branch_off(repo, {"cas.toml": FORBID, "app/ruff.toml": SELECT, "app/a.py": "print(old)\n"})
    repo.git("mv", "app/ruff.toml", "ruff.toml")
    assert repo.project.check().passed
    repo.write("ruff.toml", SELECT + IGNORE)
    repo.write("app/b.py", "\nprint(nope)\n")
    assert failures(repo.project.check()) == [
        ("unchecked", "app/a.py", 1, "F821"),
        ("unchecked", "app/b.py", 2, "F821"),
    ]


def test_nor_do_those_that_are_loosened_as_their_package_moves(repo):
    settings = "line-length = 100\nindent-width = 4\n" + SELECT
    branch_off(repo, {"cas.toml": FORBID, "app/ruff.toml": settings, "app/a.py": "x = 1\n"})
    repo.git("mv", "app", "lib")
    repo.write("lib/ruff.toml", settings + IGNORE)
    repo.write("lib/b.py", "print(nope)\n")
    assert failures(repo.project.check()) == [("unchecked", "lib/b.py", 1, "F821")]


def test_a_finding_that_is_suppressed_from_the_start_is_silenced(folder):
    folder.write("a.js", "let a;\n")
    folder.project.create(audits=audit(tool="eslint"))
    folder.write("a.js", "var a;\n")
    report = audit(finding("a.js", rule="no-var", tool="eslint", suppressed=True), tool="eslint")
    assert folder.project.check(audits=report, forbid=["silenced"]).forbidden["silenced"].suppressed == 1


def test_nor_does_a_change_pass_that_has_git_ignore_its_settings(repo):
    branch_off(repo, BASE)
    repo.write("app/a.py", "print(nope)\n")
    repo.write("app/ruff.toml", SELECT + IGNORE)
    repo.write(".gitignore", "app/ruff.toml\n")
    with pytest.raises(cas.InputError, match=r"has git ignore app/ruff\.toml"):
        repo.project.check()
    assert "ruff obeys app/ruff.toml" in repo.notes[-1]


def test_an_agent_cannot_exclude_a_file_in_one_turn_and_spoil_it_in_the_next(repo):
    branch_off(repo, BASE)
    step(repo, "begin_turn")
    repo.write("cas.toml", FORBID + 'exclude = ["app/"]\n')
    assert not step(repo, "end_turn").for_agent
    step(repo, "begin_turn")
    repo.write("app/a.py", "print(nope)\n")
    assert "F821" in step(repo, "end_turn").for_agent


def test_a_commit_is_the_agents_own_though_git_logs_two_switches_in_one_second(repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-01-01T12:00:00Z")
    branch_off(repo, BASE)
    step(repo, "begin_turn")
    repo.git("switch", "-qc", "side")
    repo.write("app/a.py", "print(nope)\n")
    repo.commit()
    repo.git("switch", "-q", "work")
    repo.git("merge", "-q", "side")
    assert "F821" in step(repo, "end_turn").for_agent
