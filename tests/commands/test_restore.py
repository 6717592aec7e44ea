import os

import pytest

from tests.programs import require

pexpect = pytest.importorskip("pexpect")
DOWN = "\x1b[B"


@pytest.fixture
def work(repo):
    repo.write("a", "old")
    repo.commit()
    repo.project.create("base", phase="design")
    repo.write("a", "new")
    repo.commit()
    repo.project.create("later", phase="build")
    return repo


@pytest.fixture
def on_terminal(work):
    started = []

    def start(*arguments):
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "1"}
        started.append(
            pexpect.spawn(require("cas"), list(arguments), cwd=work.root, env=environment, encoding="utf-8")
        )
        return started[-1]

    yield start
    for child in started:
        child.close()


def finish(child, keys):
    child.send(keys + "\r")
    child.expect(pexpect.EOF)
    assert child.wait() == 0, child.before
    return child.before


def test_without_a_terminal_it_needs_to_be_told(work):
    assert "--yes" in work.cas("restore", "base", status=2).stderr
    base, head = work.project.show("base"), work.git("rev-parse", "HEAD")
    assert work.cas("restore", "base", "--dry-run").stdout.splitlines() == [
        f"{base.id} (base)",
        "  Saved     just now",
        "  Phase     design",
        f"  Git then  main@{base.git.commit[:7]}, 0 uncommitted files",
        f"  Git now   main@{head[:7]}, 0 uncommitted files",
        "",
        "1 file would change: 1 modified",
        "  modify  a",
    ]
    assert work.read("a") == "new"
    work.write(".env", "secret")
    assert work.json("restore", "base", "--yes") == {
        "checkpoint": base.id,
        "commit": base.git.commit,
        "safety": work.project.list(all=True)[0].id,
        "files": {"added": [], "removed": [], "modified": ["a"], "renamed": []},
        "kept": [{"path": ".env", "reason": "looks like a secret"}],
        "context": True,
        "reset": False,
        "git": {"branch": "main", "commit": head, "uncommitted": 1},
        "to": None,
        "dryRun": False,
    }
    undone = work.cas("undo")
    assert (undone.stdout.split()[:3], work.read("a")) == (["Went", "back", "to"], "new")


def test_an_edit_made_while_the_question_is_on_screen_is_saved(work, on_terminal):
    child = on_terminal("restore")
    child.expect(r"\(base\)|base")
    child.send(DOWN + "\r")
    child.expect("Cancel")
    assert all(text in child.before for text in ("design", "Git now", "modify  a", "reset main"))
    work.write("a", "typed meanwhile")
    assert "cas undo" in finish(child, DOWN)
    assert work.read("a") == "old"
    assert work.project.cat(work.project.list(all=True)[0].id, "a") == b"typed meanwhile"


@pytest.mark.parametrize(
    ("steps", "content", "commits", "phase"),
    [(0, "new", 2, "design"), (2, "old", 1, "design"), (3, "new", 2, "build")],
)
def test_the_other_answers(work, on_terminal, steps, content, commits, phase):
    child = on_terminal("restore", "base")
    child.expect("Cancel")
    finish(child, DOWN * steps)
    assert (work.read("a"), int(work.git("rev-list", "--count", "HEAD"))) == (content, commits)
    assert work.project.create("probe").context.phase == phase


@pytest.mark.parametrize(("answer", "content"), [("y", "new"), ("", "old")])
def test_undo_asks_on_a_terminal(work, on_terminal, answer, content):
    work.project.restore("base")
    child = on_terminal("undo")
    child.expect("Go back to this")
    finish(child, answer)
    assert work.read("a") == content
