import inspect
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

import cas
from cas.project.accept import ReportOptions
from cas_cli.app import COMMANDS, app, run
from tests.programs import require


def test_version(folder):
    assert folder.cas("--version").stdout == f"cas {cas.__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_fits_and_has_an_example(command, capsys):
    assert run([command, "--help"]) == 0
    text = capsys.readouterr().out
    assert f"cas {command}" in text.partition("\n")[2]
    assert max(map(len, text.splitlines())) <= 80
    assert "x>=" not in text


@pytest.mark.parametrize(
    ("words", "error", "hint"),
    [
        ("lst", "There is no command 'lst'", "Did you mean `cas list`?"),
        (
            "init",
            "There is no command 'init'",
            "None is needed: start with `cas check` or `cas audit`",
        ),
        ("list --limt 3", "`cas list` has no option --limt", "Did you mean --limit?"),
        ("list -C x", "`cas list` has no option -C", "It goes before the command: `cas -C DIR list`"),
        ("--json list", "`cas` has no option --json", "It goes after the command: `cas list --json`"),
        (
            "hook install",
            "`cas hook install` needs one of git, claude, codex, gemini, copilot, cursor, opencode",
            "See `cas hook install --help`",
        ),
        ("report", "`cas report` needs --output FILE", "See `cas report --help`"),
        ("cat a.py", "`cas cat` needs a PATH", "Write `cas cat REF PATH`. See `cas cat --help`"),
        ("latest now", "Got unexpected extra argument (now)", "See `cas latest --help`"),
        ("list --limit", "Option '--limit' requires an argument", "See `cas list --help`"),
    ],
)
def test_wrong_usage_is_one_line(words, error, hint, capsys):
    assert run(words.split()) == 2
    assert capsys.readouterr() == ("", f"Error: {error}  Hint: {hint}\n")


@pytest.mark.parametrize(
    "words",
    [
        *("list", "latest", "show", "findings", "diff", "status", "status --line", "ls", "cat latest a"),
        *("trend", "blame", "stats", "verify", "gc", "resume", "restore -n", "undo -n", "clean -n"),
    ],
)
def test_reading_makes_no_store(folder, words, monkeypatch):
    monkeypatch.chdir(folder.root)
    assert run(words.split()) in (0, 2)
    assert list(folder.root.iterdir()) == []


@pytest.mark.parametrize("words", [["list"], ["show"], ["create", "more"]])
def test_a_store_from_a_newer_version_is_left_alone(folder, two, words):
    database = folder.database
    folder.close()
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = database.read_bytes()
    [line] = folder.cas(*words, status=2).stderr.splitlines()
    assert str(database.parent) in line
    assert line.endswith("Hint: A newer version wrote it: upgrade cas")
    assert database.read_bytes() == before


def test_a_read_only_store_can_be_read(folder, two):
    store = folder.database.parent
    folder.close()
    command = [require("cas")]
    if os.geteuid() == 0:  # root would write whatever the modes say
        command = [require("setpriv"), "--bounding-set=-dac_override", *command]

    def attempt(*words):
        return subprocess.run(
            [*command, *words], cwd=folder.root, capture_output=True, text=True, check=False
        )

    for path in (*store.iterdir(), store):
        path.chmod(0o555)
    try:
        read, written = attempt("cat", "first", "a.py"), attempt("create", "more")
    finally:
        store.chmod(0o755)
    assert (read.returncode, read.stdout, read.stderr) == (0, "one\n", "")
    assert written.returncode == 3
    [line] = written.stderr.splitlines()
    assert str(store) in line


@pytest.mark.parametrize("words", [["list"], ["findings", "--json"], ["cat", "latest", "a.py"]])
def test_a_closed_pipe_is_quiet(folder, two, words):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run(
            [require("cas"), *words], cwd=folder.root, stdout=pipe, stderr=subprocess.PIPE, check=False
        )
    assert (done.returncode, done.stderr) == (0, b"")


def test_colour_is_for_a_terminal_that_wants_it(folder, two, screen):
    id = two[1].id
    assert screen("latest", NO_COLOR="")[0] == f"\x1b[33m{id}\x1b[0m (\x1b[1msecond\x1b[0m)"
    assert "\x1b" not in "".join(screen("latest", NO_COLOR="1"))
    assert "\x1b" not in folder.cas("latest", env={"TERM": "xterm"}).stdout


def test_a_long_hint_folds_between_words(two, screen):
    assert screen("list", "--type", "nope", status=2) == [
        "Error: 'nope' is not a type of checkpoint",
        "Hint: Use one of manual, auto, auto:phase, auto:commit, auto:test, auto:pr,",
        "      backfill, safety",
    ]


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("cas res", ["plain,restore", "plain,resume"]),
        ("cas show se", ["plain,second"]),
        ("cas create --audit ru", ["file,ru"]),
    ],
)
def test_completion(folder, two, line, offered):
    asked = {"_CAS_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    assert folder.cas(env=asked).stdout.splitlines() == offered


def test_another_folder_and_another_store(folder, tmp_path):
    folder.write("a", "")
    store = tmp_path / "elsewhere"
    saved = folder.json("-C", "folder", "--store", store, "create", cwd=tmp_path)
    assert saved["files"]["count"] == 1
    assert [path.name for path in folder.root.iterdir()] == ["a"]
    assert [one["id"] for one in folder.json("list", env={"CAS_STORE": str(store)})] == [saved["id"]]
    assert folder.json("-C", "folder", f"--store={store}", "list", cwd=tmp_path)[0]["id"] == saved["id"]
    said = folder.cas("-C", "gone", "list", status=2).stderr
    assert said == "Error: Cannot change to gone: No such file or directory\n"


@pytest.mark.parametrize("name", [name for name in COMMANDS if name not in ("hook", "mcp")])
def test_every_option_is_a_keyword_of_the_method(name):
    of_the_output = {"json", "format", "all", "line", "long", "summary"}
    keywords = dict(inspect.signature(getattr(cas.Project, name + "_" * (name == "import"))).parameters)
    if name == "accept":  # it takes the options of a report as one group, and two options are methods
        keywords |= ReportOptions.__annotations__ | {
            "list": cas.Project.acceptances,
            "prune": cas.Project.prune_acceptances,
        }
    options = {
        word for option in app.get_command(None, name).params for word in option.opts if word[:2] == "--"
    }
    spelled = {word[2:].removeprefix("no-").replace("-", "_") for word in options - {"--audit"}}
    assert spelled - of_the_output <= keywords.keys()


def test_hints_at_slips(folder):
    assert "Did you mean `cas status`?" in folder.cas("stauts", status=2).stderr
    assert "goes after --base" in folder.cas("check", "main", status=2).stderr


@pytest.mark.parametrize(
    "words",
    [
        ["create", "-m", "one", "--message", "two"],
        ["create", "--tool", "one", "--tool", "two"],
        ["list", "--branch=one", "--branch", "two"],
        ["--store", "one", "--store=two", "list"],
        ["-C", "one", "-Ctwo", "list"],
    ],
)
def test_no_repeated_option_is_dropped(folder, words):
    (folder.root / "two").mkdir()
    assert "was given as 'one' and as 'two'" in folder.cas(*words, status=2).stderr
    assert folder.project.list() == []


def test_an_option_may_be_repeated_with_its_value_or_by_the_command_that_is_run(folder):
    assert folder.json("create", "--phase", "one", "--phase", "one")["context"]["phase"] == "one"
    folder.cas("test", "--", "true", "-m", "one", "-m", "two")


def test_a_fault_in_cas_never_reads_as_a_verdict(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder.root)
    monkeypatch.setattr(cas.Project, "stats", lambda self: 1 / 0)
    assert run(["stats"]) == 3
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_a_time_before_1970_is_refused_however_it_is_written(folder):
    assert "'99999y' is before 1970" in folder.cas("create", "--at", "99999y", status=2).stderr


def test_verbose_tells_the_children_the_baseline_and_the_phases(repo):
    repo.write("a.py", "import os\n")
    repo.write("cas.toml", f"audits.ruff = '{require('ruff')} check --no-cache --output-format json'")
    repo.commit()
    saved = repo.project.audit()
    told = repo.cas("-v", "check").stderr
    assert "ruff check" in told
    assert f"The baseline of ruff is {saved.id}" in told
    assert "Scanning the working tree took" in told
    assert "'git'" not in told
    assert "'git'" in repo.cas("-vv", "check").stderr
    assert repo.cas("check").stderr == ""
