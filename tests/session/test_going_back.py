"""A turn can be taken back whatever git or retention did meanwhile."""

import os

import pytest

from cas.session.watch import DRAFT
from tests.session.test_turns import Agent, repo, told, upstream  # noqa: F401


@pytest.fixture
def diverged(repo):  # noqa: F811
    """The branch `upstream` edits the last function of app.py, and adds theirs.py."""
    upstream(repo, repo.read("app.py").replace("return 5", "return theirs"))
    return repo


def edit(agent, old, new):
    return agent.edit("app.py", agent.sandbox.read("app.py").replace(old, new))


def differences(sandbox, commit):
    sandbox.git("add", "-A")
    return sandbox.git("diff", "--cached", "--name-only", commit).split()


@pytest.mark.parametrize("arrival", ["merge", "rebase", "switch", "merge --no-commit"])
def test_a_revert_keeps_what_git_brought_into_the_turn(diverged, arrival):
    agent = Agent(diverged, check=False).prompt()
    if arrival == "switch":
        diverged.git("switch", "-q", "upstream")
    theirs = diverged.git("rev-parse", "upstream")
    edit(agent, "return 0", "return mine")
    diverged.commit("Mine")
    if arrival != "switch":
        diverged.git(*arrival.split(), "-q", "upstream")
    agent.edit("new.py", "x = 1\n").stop()
    diverged.project.revert(session="s1")
    assert differences(diverged, theirs) == []


def test_it_keeps_the_line_ends_and_modes_of_the_checkout(diverged):
    diverged.git("config", "core.autocrlf", "true")
    (diverged.root / "app.py").unlink()
    diverged.git("checkout", ".")
    agent = Agent(diverged, check=False).prompt()
    diverged.git("merge", "-q", "upstream")
    merged = {path: path.read_bytes() for path in diverged.root.glob("*.py")}
    (diverged.root / "theirs.py").chmod(0o600)
    agent.edit("app.py", merged[diverged.root / "app.py"] + b"x = 1\r\n").stop()
    assert diverged.project.revert("latest").files.paths == {"app.py"}
    assert {path: path.read_bytes() for path in diverged.root.glob("*.py")} == merged


@pytest.mark.parametrize("amends_first", [True, False])
def test_it_keeps_the_persons_part_of_a_commit_that_was_amended_and_rebased(diverged, amends_first):
    diverged.write("person.py", "import sys\n")
    diverged.commit("The person's")
    agent = Agent(diverged).prompt()
    if not amends_first:
        diverged.git("rebase", "-q", "upstream")
    edit(agent, "return 0", "return mine")
    diverged.git("commit", "-qa", "--amend", *(["-m", "Reworded"] if amends_first else ["--no-edit"]))
    diverged.git("rebase", "-q", "upstream")
    assert told(agent.stop().for_agent) == [("app.py", "F821")]
    diverged.project.revert("latest")
    assert differences(diverged, "upstream") == ["person.py"]


def test_a_conflict_that_it_resolved_is_its_own_work_but_is_not_taken_back(diverged):
    diverged.write("app.py", diverged.read("app.py").replace("return 5", "return persons"))
    diverged.commit("The person's")
    agent = Agent(diverged).prompt()
    with pytest.raises(AssertionError, match="could not apply"):
        diverged.git("rebase", "upstream")
    resolved = diverged.git("show", "upstream:app.py").replace("theirs", "mine") + "\n"
    agent.edit("app.py", resolved)
    diverged.git("add", "-A")
    diverged.git("-c", "core.editor=true", "rebase", "--continue")
    assert "`mine`" in agent.stop().for_agent
    assert list(dict(diverged.project.revert("latest").kept)) == ["app.py"]
    assert diverged.read("app.py") == resolved


def test_a_sessions_own_save_is_taken_back_although_a_turn_starts_from_it(diverged):
    agent = Agent(diverged, check=False)
    diverged.write("saved.py", "x = 1\n")
    diverged.project.create(session="s1")
    agent.prompt().edit("a.py", "y = 1\n").stop()
    assert sorted(diverged.project.revert(session="s1").files.removed) == ["a.py", "saved.py"]


def test_retention_keeps_the_starts_of_a_running_session_and_its_turn(diverged):
    project, agent = diverged.project, Agent(diverged, check=False)
    starts = {project.latest().id}
    for name in ("person", "agent", "later"):
        diverged.write(f"{name}.py", f"{name} = 1\n")
        saved = project.create(type=DRAFT.type, trigger=DRAFT.trigger)
        if name == "person":
            starts.add(saved.id)
            agent.prompt()
    assert {each.id for each in project.prune(keep_last=1).removed}.isdisjoint(starts)
    agent.stop()
    assert sorted(project.revert("latest", dry_run=True).files.removed) == ["agent.py", "later.py"]
    for path in diverged.root.glob("**/sessions/*/*/*"):
        os.utime(path, (0, 0))
    diverged.commit()
    project.create()
    assert {each.id for each in project.prune(keep_last=1).removed} >= starts
