"""`cas watch` saves what a whole scan would."""

import json
import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import closing
from threading import Event

import pytest

from cas.save.reports import Reports
from cas.session.watch import DRAFT, Watch
from cas.worktree.events import Events
from cas.worktree.rescan import Rescan
from tests.programs import require

PATHS = ["a.py", "b[1].py", "src/a.py", "src/b.py", "src/deep/c.py", "src/x.log", "lib/d.py", "lib", ".env"]


@pytest.fixture
def tree(repo):
    repo.write(".gitignore", "*.log\nbuild/\n")
    for path in ("a.py", "src/a.py", "src/deep/c.py", "lib/d.py", "build/out"):
        repo.write(path, "first\n")
    repo.commit()
    return repo


def edit(tree, chance):
    path = tree.root / chance.choice(PATHS)
    action = chance.choice(["write"] * 5 + ["remove", "remove", "mode", "link", "rename", "git"])
    if action == "git":
        tree.git(
            *chance.choice(
                [["add", "-A"], ["commit", "-q", "--allow-empty", "-mx"], ["reset", "-q", "--hard"]]
            )
        )
    elif action == "mode" and path.is_file():
        path.chmod(chance.choice([0o644, 0o755]))
    elif action == "rename" and path.is_file():
        path.replace(tree.root / "renamed.py")
    elif path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif not path.parent.is_file() and not path.parent.is_symlink():
        path.unlink(missing_ok=True)
        if action == "write":
            tree.write(path, chance.choice(["first\n", "second\n", "third one\n"]))
        elif action == "link" and path.parent.is_dir():
            path.symlink_to("nowhere")


def test_every_checkpoint_is_the_one_that_a_whole_scan_makes(tree):
    scans, chance = [], random.Random(1)

    def save(touched):
        scans.append(tree.project._create(DRAFT, Reports(), touched=touched)[1].scan)
        return scans[-1]

    def facts(scan):
        return scan.root, scan.count, scan.size, scan.survey.standing, scan.survey.skipped

    watch = Watch(tree.history, save)
    with closing(Events(tree.project.root)) as events:
        watch.save(None)
        for step in range(40):
            edit(tree, chance)
            edit(tree, chance)
            tree.write("step", str(step))
            watch.save(events.burst(0.05, watch._matters, Event()))
            if late := events._next():  # on a busy machine a burst may be cut in two
                watch.save(None if any(map(watch._matters, events._inside(late))) else frozenset([b"step"]))
            whole = tree.project._create(DRAFT, Reports())[1]
            assert facts(scans[-1]) == facts(whole.scan), step
            assert not whole.created
    assert sum(isinstance(scan, Rescan) for scan in scans) > 10


@pytest.mark.parametrize("path", [".gitignore", "new/a.py", "inner/a.py", os.fsdecode(b"caf\xe9.py")])
def test_in_doubt_the_whole_tree_is_looked_at(tree, path):
    tree.git("init", "-q", "inner")
    with closing(Events(tree.project.root)) as events:
        tree.write(path, "text")
        assert events.burst(0.05, bool, Event()) is None


def test_a_folder_that_a_link_leads_to_is_known_by_its_own_name(tree):
    for name in ("a-link", "z-link"):
        (tree.root / name).symlink_to("src")
    with closing(Events(tree.project.root)) as events:
        tree.write("src/a.py", "text")
        assert events.burst(0.05, bool, Event()) == {b"src/a.py"}


def test_an_edit_whose_event_was_lost_in_an_overflow_is_saved(tree):
    with subprocess.Popen(
        [require("cas"), "watch", "--json", "--quiet", "0.1"],
        cwd=tree.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as watching:
        try:
            watching.stdout.readline()
            watching.send_signal(signal.SIGSTOP)
            for _ in range(9000):  # two names by turns, since equal neighbours are merged
                (tree.root / "build/out").touch()
                (tree.root / "build/other").touch()
            tree.write("a.py", "unseen\n")
            time.sleep(1.1)
            watching.send_signal(signal.SIGCONT)
            saved = json.loads(watching.stdout.readline())
            watching.send_signal(signal.SIGINT)
            assert watching.wait() == 130
            assert watching.stderr.read().strip() == b"Stopped watching"
        finally:
            watching.kill()
    assert tree.project.cat(saved["id"], "a.py") == b"unseen\n"


def test_it_audits_and_keeps_a_bounded_number_of_its_own_checkpoints(tree):
    tree.write(
        "cas.toml", f"audits.ruff = '{require('ruff')} check --no-cache --select F401 --output-format json'"
    )
    other = tree.project.create(type="auto", trigger="turn-end")
    stop, totals = Event(), []

    def edit_again(checkpoint):
        totals.append(checkpoint.summary.total_findings)
        tree.write("a.py", "".join(f"import m{n}\n" for n in range(len(totals))))
        if len(totals) == 5:
            stop.set()

    tree.project.watch(check=True, quiet=0.05, keep_last=2, on_save=edit_again, stop=stop)
    assert totals == [0, 1, 2, 3, 4]
    kept = tree.project.list()
    assert [each.summary.total_findings for each in kept[:3]] == [4, 3, 0]  # 0 is the commit's baseline
    assert kept[3:] == [other]
