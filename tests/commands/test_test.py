import os
import sys

import pexpect
import pytest

import cas
from cas.worktree import streaming
from tests.programs import require

JUNIT = """<?xml version="1.0"?><testsuites tests="3"><testsuite tests="3"><testsuite tests="2">
<testcase/><testcase><skipped/></testcase></testsuite><testcase><system-out/></testcase></testsuite></testsuites>"""


def test_a_real_pytest_run(repo):
    repo.write("test_a.py", "import pytest\ndef test_a(): pass\ndef test_b(): pytest.skip()\n")
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = repo.cas("test", "--", sys.executable, "-m", "pytest", env=environment)
    assert "1 passed, 1 skipped" in done.stdout
    saved = repo.project.show("tests-passing")
    assert (saved.type, saved.context.test_summary) == ("auto:test", "1 passing, 0 failing, 1 skipped")


def test_a_failure_passes_its_status_on_and_json_stays_apart(repo):
    done = repo.cas("test", "--json", "--", "sh", "-c", "echo out; exit 7", status=7)
    assert done.stdout == '{"created": false, "status": 7, "tests": null}\n'
    assert done.stderr.startswith("out\n")
    assert repo.project.test(["sh", "-c", "kill -9 $$"]).status == 137
    assert repo.project.test(["echo", "1 failed, 2 passed in 0.1s"]).checkpoint is None
    assert repo.project.list() == []


def test_output_streams_through_a_terminal(repo):
    script = "test -t 1 && echo waiting; read answer; echo got $answer >&2"
    child = pexpect.spawn(require("cas"), ["test", "--", "sh", "-c", script], cwd=repo.root, timeout=60)
    child.expect("waiting\r\n")
    child.sendline("go")
    child.expect("got go")
    child.expect("tests-passing")
    child.expect(pexpect.EOF)
    assert child.wait() == 0


def test_a_process_left_running_does_not_hold_the_run(repo):
    os.mkfifo(repo.root / ".git/gate")
    run = repo.project.test(["sh", "-c", "cat .git/gate & echo 2 passed in 0.1s"])
    (repo.root / ".git/gate").write_text("")
    assert run.tests.passed == 2


@pytest.mark.parametrize("pause", ["sleep 0.01", ":"])
def test_nor_does_one_that_keeps_printing(repo, pause):
    server = f"while test ! -e .git/stop; do printf '%4000s\\n' up; {pause}; done"
    try:
        run = repo.project.test(["sh", "-c", f"({server}) >&2 & echo 2 passed in 0.1s"])
    finally:
        repo.write(".git/stop", "")
    assert run.tests.passed == 2


def test_a_process_left_running_is_not_blocked_by_its_output(repo):
    for name in ("go", "done"):
        os.mkfifo(repo.root / ".git" / name)
    repo.project.test(["sh", "-c", "(cat .git/go; head -c 9000000 /dev/zero; echo through > .git/done) &"])
    repo.write(".git/go", "")
    assert repo.read(".git/done") == "through\n"


def refuse(stream, piece):
    raise OSError("No room for the output")


def test_a_command_may_print_as_it_is_stopped(repo):
    last_words = "head -c 9000000 /dev/zero; touch .git/tidied; exit"
    script = f"trap '{last_words}' TERM; echo started; while :; do sleep 0.01; done"
    with pytest.raises(OSError, match="No room"):
        repo.project.test(["sh", "-c", script], on_output=refuse)
    assert (repo.root / ".git/tidied").exists()


def test_a_command_that_will_not_stop_is_killed(repo, monkeypatch):
    monkeypatch.setattr(streaming, "_GRACE", 0.1)
    with pytest.raises(OSError, match="No room"):
        repo.project.test(["sh", "-c", "trap '' TERM; echo started; exec sleep 1000"], on_output=refuse)


@pytest.mark.parametrize("junit", [(), "reports", "**/out.xml"])
def test_the_search_for_junit_does_not_go_round_links(folder, junit):
    folder.write("source", JUNIT)
    below = folder.write("reports/unit/keep", "").parent
    for name in "abc":
        (below / name).symlink_to("..")
    run = folder.project.test(["sh", "-c", "cp source reports/unit/out.x''ml"], junit=junit)
    assert run.tests.passed == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("script", "junit"),
    [
        ("cp source a/b/c/out.xml", ()),
        ("mkdir reports; cp source reports/TEST-a.x''ml", ()),
        ("cp source a/b/c/out.x''ml", "a"),
        ("cat source", ()),
    ],
)
def test_junit_is_found_and_an_old_file_is_not(folder, script, junit, encoding):
    folder.write("source", JUNIT.encode(encoding))
    folder.write("a/b/c/keep", "")
    os.utime(folder.write("junit.xml", JUNIT), (1, 1))
    run = folder.project.test(["sh", "-c", script], junit=junit)
    assert run.checkpoint.context.test_summary == "2 passing, 0 failing, 1 skipped"


def test_a_cut_off_junit_file_is_named(folder):
    folder.write("source", JUNIT[:90])
    assert folder.project.test(["cp", "source", "junit.xml"]).checkpoint.context.test_summary == "passing"
    assert "junit.xml is not valid JUnit XML" in folder.notes[0]


@pytest.mark.parametrize(
    ("command", "cause"), [([], "No test command"), (["no-such-runner"], "no-such-runner")]
)
def test_a_command_that_cannot_run(folder, command, cause):
    with pytest.raises(cas.InputError, match=cause):
        folder.project.test(command)


def test_a_run_that_passes_is_not_blamed_for_an_earlier_failure(folder):
    folder.cas("test", "--", "false", status=1)
    said = folder.cas("test", "--", "true").stderr
    assert said == "Note: Not saved as tests-passing, because `false` has failed on the same files\n"
