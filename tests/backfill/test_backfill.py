import json
import os
import sys
import tempfile

import pytest

import cas
from cas.save import runs
from tests.programs import require
from tests.sandbox import audit, finding

# Reports every line that holds BAD. It logs its arguments, leaves a cache behind, and fails on a CRASH file.
LINTER = """
import json, pathlib, sys
log, *paths = sys.argv[1:]
folders = paths[:1] != ["--files-only"]
paths = paths[not folders:]
with open(log, "a") as file:
    print(json.dumps(paths), file=file)
pathlib.Path("lint.cache").write_text("left behind")
if pathlib.Path("CRASH").exists() or any(path.startswith("-") for path in paths):
    sys.exit("the linter fell over")
status = 0
for path in map(pathlib.Path, paths):
    picked = (p for p in path.rglob("*.py") if "vendor" not in p.parts)
    for file in picked if folders and path.is_dir() else [path]:
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if "BAD" in line:
                status = 1
                print(f"{file}:{number}:1: X100 bad line")
sys.exit(status)
"""


@pytest.fixture
def linter(tmp_path):
    class Linter:
        script, log = tmp_path / "lint.py", tmp_path / "lint.log"
        script.write_text(LINTER)
        command = (sys.executable, "-S", script, log)

        def runs(self):
            return [json.loads(line) for line in self.log.read_text().splitlines()]

    return Linter()


def ruff(*words):
    return [require("ruff"), "check", "--output-format", "json", *words]


def commit(repo, files, message="work"):
    for path, text in files.items():
        if text is None:
            (repo.root / path).unlink()
        else:
            repo.write(path, text)
    return repo.commit(message)


def totals(repo):
    return [point.open for point in repo.project.trend().points]


def test_records_each_commit_at_its_time_with_its_files(repo, monkeypatch):
    hashes = []
    # Equal times, and one that goes back.
    for text, day in (("import os\n", 5), ("import os\nimport re\n", 5), ("import re\n", 2), ("", 9)):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2024-03-0{day}T10:00:00Z")
        hashes.append(commit(repo, {"a.py": text}, f"Day {day}"))
    done = repo.project.backfill(ruff("--select", "F"))
    saved = [repo.project.show(id) for id in done.saved]
    assert [each.git.commit for each in saved] == hashes
    assert [each.timestamp.day for each in saved] == [5, 5, 2, 9]
    assert [each.parent for each in saved] == [None, *done.saved[:-1]]
    assert {(each.type, each.git.branch) for each in saved} == {("backfill", "main")}
    assert totals(repo) == [1, 2, 1, 0]
    assert repo.project.cat(done.saved[1], "a.py") == b"import os\nimport re\n"
    assert [each.file for each in repo.project.findings("main~3")] == ["a.py"]


def test_leaves_the_tree_the_repository_and_latest_alone(repo, linter, tmp_path, monkeypatch):
    commit(repo, {"a.py": "BAD\n", ".gitattributes": "*.py filter=loud\n"})
    commit(repo, {"b.py": "BAD\n"})
    repo.write("a.py", "unfinished\n")
    mine = repo.project.create("mine")
    hook = repo.write(".git/hooks/post-checkout", f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    hook.chmod(0o755)
    config = tmp_path / "gitconfig"
    config.write_text(f'[core]\nhooksPath = {hook.parent}\n[filter "loud"]\nsmudge = touch {tmp_path}/ran\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_DIR", str(repo.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.root / ".git/index"))
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))

    def state():
        files = (path for path in repo.root.rglob("*") if path.is_file() and path.parent.name != "cas")
        return {path: path.read_bytes() for path in files}, repo.history.store.cache.group(b"s")

    before = state()
    done = repo.project.backfill([*linter.command, "."])
    assert state() == before
    assert not (tmp_path / "ran").exists()
    assert not os.listdir(tmp_path / "temp")
    assert repo.project.latest() == mine
    assert repo.project.latest().parent == done.saved[-1]
    assert [file.path for file in repo.project.ls(done.saved[-1])] == [".gitattributes", "a.py", "b.py"]


@pytest.mark.parametrize("files", [True, False])
def test_changed_files_give_what_whole_runs_give(sandboxes, repo, files):
    bad = "import os\n"
    steps = [
        {"a.py": bad, "pkg/b.py": bad, "ruff.toml": 'exclude = ["made.py"]\nlint.select = ["F"]\n'},
        {"notes.txt": "not python (\n", "made.py": bad, "-dash.py": bad},
        {"pkg/b.py": None, "pkg/c d.py": bad},
        {},
        {"a.py": None},
        {".gitignore": "pkg/hidden.py\n", "pkg/e.py": "x = len == None\n"},
        {"ruff.toml": 'include = ["pkg/*.py"]\nlint.select = ["F", "E"]\n'},
        {"outside.py": bad, "pkg/hidden.py": bad},
        {"pkg/c d.py": ""},
    ]
    for step in steps:
        if "pkg/hidden.py" in step:
            repo.git("add", "-f", repo.write("pkg/hidden.py", bad))
        commit(repo, step)
    whole = sandboxes("repo", git=False, store=repo.root.parent / "whole").project
    expected = [whole.findings(id) for id in whole.backfill(ruff(), files=files).saved]
    saved = repo.project.backfill(ruff("{files}"), files=files).saved
    assert [repo.project.findings(id) for id in saved] == expected
    assert list(map(len, expected)) == [2, 3, 3, 3, 2, 2, 2, 2, 1]
    assert len(repo.project.findings("HEAD~1")) == 2
    assert (repo.project.show(saved[0]).files is not None) == files


def test_only_changed_files_are_passed(repo, linter):
    commit(repo, {"a.py": "BAD\n", "b.py": "BAD\n"})
    commit(repo, {"a.py": "BAD\nBAD\n"})
    commit(repo, {"b.py": None})
    commit(repo, {"-c.py": "BAD\n"})
    repo.project.backfill([*linter.command, "{files}"])
    assert linter.runs() == [["."], ["a.py"], ["./-c.py"]]
    assert totals(repo) == [2, 3, 2, 3]


def test_an_unknown_tool_is_not_believed_about_files_that_it_would_not_pick(repo, linter):
    commit(repo, {"a.py": "BAD\n"})
    commit(repo, {"README.md": "BAD\n", "vendor/lib.py": "BAD\n"})
    commit(repo, {"NEWS.md": "BAD\n", "vendor/lib.py": "BAD\nBAD\n", "a.py": ""})
    repo.project.backfill([*linter.command, "{files}"])
    assert totals(repo) == [1, 1, 0]
    assert linter.runs()[-1] == ["a.py"]


def test_a_tool_that_takes_no_folder_gets_files_in_shares(repo, linter, monkeypatch):
    monkeypatch.setattr(runs, "_ROOM", 20)
    commit(repo, {f"{name}.py": "BAD\n" for name in "abcde"})
    commit(repo, {"c.py": ""})
    repo.project.backfill([*linter.command, "--files-only", "{files}"])
    assert linter.runs() == [["."], ["a.py", "b.py"], ["c.py", "d.py"], ["e.py"], ["c.py"]]
    assert totals(repo) == [5, 4]


def test_a_failing_commit_is_skipped_and_its_changes_are_not_lost(repo, linter):
    commit(repo, {"a.py": "BAD\n"})
    broken = commit(repo, {"CRASH": "", "b.py": "BAD\n"})
    commit(repo, {"CRASH": None, "c.py": "BAD\n"})
    done = repo.project.backfill([*linter.command, "{files}"])
    assert [(each.commit, "fell over" in each.reason) for each in done.skipped] == [(broken, True)]
    assert any(broken[:7] in note for note in repo.notes)
    assert totals(repo) == [1, 3]


def test_resumes_after_an_interrupt(repo, linter):
    for count in range(1, 5):
        commit(repo, {"a.py": "BAD\n" * count})

    def interrupt(what, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with cas.open(repo.root, on_progress=interrupt) as project, pytest.raises(KeyboardInterrupt):
        project.backfill([*linter.command, "{files}"])
    done = repo.project.backfill([*linter.command, "{files}"])
    assert (len(done.saved), done.existing, len(linter.runs())) == (2, 2, 4)
    assert totals(repo) == [1, 2, 3, 4]
    assert repo.project.backfill([*linter.command, "{files}"]) == ([], 4, [])


def test_another_tool_adds_its_audit_and_changes_no_id(repo, linter):
    commit(repo, {"a.py": "import os  # BAD\n"})
    commit(repo, {"a.py": "import os  # BAD\nimport re\n"})
    first = repo.project.backfill(ruff("--select", "F"))
    repo.project.backfill([*linter.command, "{files}"], tool="mine", files=False)
    assert {group.name: group.open for group in repo.project.trend(by="tool").groups} == {
        "ruff": [1, 2],
        "mine": [1, 1],
    }
    assert repo.project.latest().files.count == 1
    assert repo.project.show(first.saved[0]).summary.total_findings == 1
    assert repo.project.backfill(ruff("--select", "F")).existing == 2


def test_a_range_follows_first_parents_and_names_its_branch(repo, linter):
    base = commit(repo, {"a.py": "BAD\n"})
    repo.git("checkout", "-qb", "side")
    commit(repo, {"b.py": "BAD\n"})
    repo.git("checkout", "-q", "main")
    own = commit(repo, {"c.py": "BAD\n"})
    repo.git("merge", "-q", "--no-edit", "side")
    merge = repo.git("rev-parse", "HEAD")
    repo.git("checkout", "-q", "side")
    saved = repo.project.backfill([*linter.command, "."], range=f"{base}..main").saved
    assert [repo.project.show(id).git[:2] for id in saved] == [("main", own), ("main", merge)]


def test_a_shallow_clone_a_subfolder_and_an_untracked_program(repo, sandboxes):
    for count in range(1, 4):
        commit(repo, {"web/a.py": "import os\n" * count, "b.py": "import re\n" * count})
    clone = sandboxes("clone", git=False)
    clone.git("clone", "-q", "--depth", "2", repo.root.as_uri(), ".")
    (clone.root / "tools").mkdir()
    (clone.root / "tools/ruff").symlink_to(require("ruff"))
    with cas.open(clone.root / "web") as project:
        saved = project.backfill(["../tools/ruff", *ruff("--select", "F811", "{files}")[1:]]).saved
        assert [[each.file for each in project.findings(id)] for id in saved] == [
            ["web/a.py"],
            ["web/a.py"] * 2,
        ]


@pytest.mark.parametrize(
    ("command", "options", "cause"),
    [
        ([], {}, "found no linter's settings"),
        (["no-such-linter"], {}, "no-such-linter was not found"),
        (["sh", "-c", "lint {files}"], {}, "argument of its own"),
        (["git"], {"commits": 0}, "not a number of commits"),
        (["git"], {"commits": 1, "range": "main"}, "not both"),
        (["git"], {"range": "--all"}, "not a range"),
        (["git"], {"range": "main..main"}, "holds no commits"),
        (["git", "no-such-verb"], {}, "failed on every commit"),
    ],
)
def test_bad_input_saves_nothing(repo, command, options, cause):
    commit(repo, {"a.py": ""})
    with pytest.raises(cas.InputError, match=cause):
        repo.project.backfill(command, **options)
    assert not repo.project.list()


def test_needs_commits(repo, folder):
    for sandbox in (repo, folder):
        with pytest.raises(cas.InputError, match="no commits to audit"):
            sandbox.project.backfill(["git"])


def test_a_backfilled_line_does_not_detour_through_a_saved_checkpoint(repo, linter):
    commit(repo, {"a.py": "BAD\n"})
    repo.project.create(audits=audit(finding(), tool="other"))
    commit(repo, {"a.py": "BAD\nBAD\n"})
    first, second = repo.project.backfill([*linter.command, "."]).saved
    assert repo.project.show(second).parent == first


@pytest.mark.parametrize("words", [(), ("{files}",)])
def test_ruffs_own_fixing_is_turned_off(repo, words):
    commit(repo, {"a.py": "import os\n", "ruff.toml": "fix = true\n"})
    commit(repo, {"b.py": "import re\n"})
    repo.project.backfill(ruff("--select", "F", *words))
    assert (totals(repo), repo.notes) == ([1, 2], [])


def test_a_command_that_fixes_files_is_pointed_out_once(repo):
    commit(repo, {"a.py": "import os\n"})
    commit(repo, {"b.py": "import re\n"})
    repo.project.backfill(ruff("--select", "F", "--fix"))
    assert sum("The command changed a.py" in note for note in repo.notes) == 1
