import os

import pytest

from cas_cli.commands.create import command
from cas_cli.saving import plain_options
from tests.programs import require


def test_the_first_minute(repo):
    repo.write("a.py", "import os\n")
    place = f"main@{repo.commit()[:7]}"
    output = repo.cas("create", "--audit", "-", input=repo.ruff()).stdout
    first = repo.project.latest().id
    assert output.splitlines() == [
        f"Saved {first}  {place}  1 file  1 finding",
        f"  Go back to it with: cas restore {first}",
    ]
    assert repo.cas("create").stdout == f"Nothing to save: nothing changed since {first}\n"
    repo.write("a.py", "import re\nimport sys\n")
    options = ("--audit", "-", "--phase", "build", "--tokens", "1200")
    output = repo.cas("create", "next", *options, input=repo.ruff(), env={"AMP_CURRENT_THREAD_ID": "T-1"})
    second = repo.project.latest().id
    assert output.stdout.splitlines() == [
        f"Saved {second} (next)  {place}  1 file changed  2 new, 1 fixed  2 findings",
        "  1 uncommitted file  phase build  1,200 tokens  thread T-1",
        f"  Go back to it with: cas restore {second}",
    ]


def test_json_says_when_nothing_was_saved(folder, two):
    standing = folder.json("create")
    assert (standing["id"], standing["created"], standing["git"]) == (two[1].id, False, None)


def test_a_terminal_gets_whole_phrases(folder, two, screen):
    name = "a-name-that-is-long-enough-to-fill-most-of-the-line"
    lines = screen("create", name, NO_COLOR="")
    assert lines[1] == "  0 files changed  2 findings (carried over)"
    assert name in lines[0]


@pytest.mark.parametrize(
    ("arguments", "piped", "said"),
    [
        (["--audit", "gone.json"], "", "gone.json does not exist"),
        (["--audit", "-"], "", "--allow-empty"),
        (["--audit", "-"], '[{"code": "F4', "Standard input"),
        (["--audit", "-", "--audit", "-"], "[]", "only one report"),
        (["--tokens", "-1"], "", "'-1' is not a whole number of 0 or more"),
    ],
)
def test_bad_input_is_one_line_and_makes_no_store(folder, arguments, piped, said):
    done = folder.cas("create", *arguments, input=piped, status=2)
    [line] = done.stderr.splitlines()
    assert said in line
    assert (done.stdout, list(folder.root.iterdir())) == ("", [])


def test_it_does_not_wait_for_a_report_from_the_keyboard(screen):
    assert screen("create", "--audit", "-", status=2) == [
        "Error: `--audit -` reads a report from a pipe, and there is none",
        "Hint: Try `ruff check --output-format json | cas create --audit -`",
    ]


def test_a_plain_create_imports_nothing_slow(folder):
    folder.write("a.py", "")
    log = folder.cas("create", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "sqlite3" in imported
    assert "click" not in imported
    assert not imported & {"rich", "questionary", "prompt_toolkit"}


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["name", "-m", "-text", "--audit", "-", "--audit", "b.json", "--json"],
        ["--no-files", "--message", "a", "--tool", "t", "-m", "a", "name"],
    ],
)
def test_the_quick_way_in_reads_options_as_click_does(words):
    usual, given = (command.make_context("create", list(arguments)).params for arguments in ([], words))
    quick = plain_options(words)
    assert usual | quick | {"audits": tuple(quick["audits"])} == given


@pytest.mark.parametrize(
    "words", [["a", "b"], ["-m"], ["--help"], ["--audit=x"], ["--", "-x"], ["--tag", "t"]]
)
def test_anything_unusual_goes_to_click(words):
    assert plain_options(words) is None


def test_slow_work_shows_progress_although_it_has_gone_quiet(folder):
    pexpect = pytest.importorskip("pexpect")
    report = folder.root.parent / "slow"
    os.mkfifo(report)
    arguments, environment = ["create", "--audit", str(report)], {**os.environ, "TERM": "xterm"}
    with pexpect.spawn(require("cas"), arguments, cwd=folder.root, env=environment) as child:
        child.expect("Reading reports")
        report.write_text("[]")
        child.expect("Saved")


def test_a_report_given_as_the_name_is_pointed_out(folder):
    folder.write("ruff.json", "[]")
    assert "A report goes after --audit" in folder.cas("create", "ruff.json").stderr
