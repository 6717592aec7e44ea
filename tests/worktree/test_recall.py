"""A save that builds on the last scan of a large tree holds what a whole scan finds."""

import os
import random
import shutil
import subprocess
import time

import pytest

from cas.history import lineage
from cas.save.draft import Draft
from cas.save.reports import Reports
from cas.save.snapshot import Snapshot
from cas.worktree import recall
from cas.worktree.git import Git
from cas.worktree.rescan import Rescan

TRACKED = ["a.py", "b[1].py", "crlf.txt", "up.low", "src/a.py", "src/deep/c.py", "lib/d.py", "build/kept"]
OTHERS = [
    "new.py",
    "src/new.py",
    "src/x.log",
    "build/out",
    "empty/e.py",
    "cache/c",
    ".env",
    "vendor/v",
    "lib",
]
TEXTS = ["first\n", "other\n", "first\r\n", "FIRST\n", "a longer one\n", ""]
SETTINGS = {
    "lax": ["core.trustctime=false", "core.checkStat=minimal", "core.fileMode=false"],
    "converting": ["core.autocrlf=true", "filter.low.clean=tr A-Z a-z", "core.untrackedCache=true"],
    "marked": ["core.splitIndex=true"],
    "sparse": [],
}


@pytest.fixture(autouse=True)
def _every_tree_is_large(monkeypatch):
    monkeypatch.setattr(recall, "LARGE_INDEX", 0)


def filled(tree, *settings):
    for setting in settings:
        tree.git("config", *setting.split("="))
    tree.write(".gitignore", "*.log\nbuild/\n")
    tree.write(".gitattributes", "*.txt text eol=crlf\n*.low filter=low\n")
    tree.write("cas.toml", "exclude = ['vendor/']\n")
    tree.write("cache/.gitignore", "*\n")
    (tree.root / "empty").mkdir()
    for path in TRACKED:
        os.utime(tree.write(path, "first\n"), (1e9, 1e9))
    tree.git("add", "-f", "build/kept")
    tree.commit()
    return tree


def let_the_index_settle():
    time.sleep(1.05)


def facts(scan):
    survey = scan.survey
    listed = sorted(survey.listing.untracked), survey.ignored, survey.skipped
    return scan.root, scan.count, scan.size, survey.standing, listed


def save(tree):
    """Save, and compare with a scan that reads every file. True if the save built on the last scan."""
    scan = tree.project._create(Draft(), Reports())[1].scan
    whole = Snapshot(tree.history, None, dry=True, trusting=False).scan
    assert not isinstance(whole, Rescan)
    assert facts(scan) == facts(whole)
    assert tree.history.record(lineage.active(tree.history)).root == whole.root
    return isinstance(scan, Rescan)


def edit(tree, chance):
    path = tree.root / chance.choice(TRACKED + OTHERS)
    action = chance.choice(["write"] * 4 + ["disguise"] * 3 + ["remove", "mode", "link", "rename", "rules"])
    is_file = path.is_file() and not path.is_symlink()
    if action == "rules":
        rules = chance.choice(["src/.gitignore", "cache/.gitignore", ".git/info/exclude"])
        tree.write(rules, chance.choice(["", "new.py\n", "*\n"]))
    elif action == "mode" and is_file:
        path.chmod(chance.choice([0o644, 0o600, 0o755]))
    elif action == "rename" and is_file:
        path.replace(tree.root / chance.choice(["a.py", "new.py"]))
    elif action == "disguise" and is_file:  # only the time of the inode's change tells
        path.write_text(chance.choice(["first\n", "other\n", "FIRST\n"]))
        os.utime(path, (1e9, 1e9))
    elif path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif not path.parent.is_file() and not path.parent.is_symlink():
        if action != "write" or not is_file:
            path.unlink(missing_ok=True)
        if action == "write":
            tree.write(path, chance.choice(TEXTS))
        elif action == "link" and path.parent.is_dir():
            path.symlink_to(chance.choice(["nowhere", "src"]))


def use_git(tree, chance):
    """git may refuse, as for a path outside a sparse checkout."""
    commands = [
        ["add", "-A"],
        ["add", "-N", "."],
        ["status"],
        ["commit", "-q", "--allow-empty", "-mx"],
        ["reset", "-q"],
        ["rm", "-q", "-f", "--cached", "--ignore-unmatch", "src/a.py"],
        ["checkout", "-q", "-f", "-B", "other"],
    ]
    subprocess.run(["git", *chance.choice(commands)], cwd=tree.root, capture_output=True, check=False)


@pytest.mark.parametrize(("seed", "rounds", "steps"), [(1, 2, 4)])
def test_random_edits_and_git_commands(sandboxes, seed, rounds, steps):
    chance = random.Random(seed)
    trees = {name: filled(sandboxes(name), *settings) for name, settings in SETTINGS.items()}
    trees["marked"].git("update-index", "--assume-unchanged", "a.py", "src/deep/c.py")
    trees["marked"].git("update-index", "--skip-worktree", "b[1].py", "lib/d.py")
    trees["sparse"].git("sparse-checkout", "set", "--no-cone", "/*", "!/lib/", "!/src/a.py")
    quick = 0
    for _ in range(rounds):
        let_the_index_settle()
        for tree in trees.values():
            for _ in range(steps):
                quick += save(tree)
                for _ in range(chance.randrange(3)):
                    edit(tree, chance)
            use_git(tree, chance)
            save(tree)
    assert quick > rounds * steps


def test_what_could_hide_an_edit_from_git(sandboxes, monkeypatch):
    refreshed, raced, swapped, nested, monitored = (filled(sandboxes(name)) for name in "abcde")
    nested.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", raced.root, "inner")
    shutil.copytree(swapped.root / "lib", swapped.root / "build/lib")
    swapped.write("build/lib/d.py", "other\n")
    monitor = monitored.write(".git/monitor", "#!/bin/sh\nprintf 'token\\0'; cat .git/edited\n")
    monitor.chmod(0o755)
    monitored.write(".git/edited", "")
    monitored.git("config", "core.fsmonitor", str(monitor))
    monitored.git("status")
    lax = filled(sandboxes("lax"), *SETTINGS["lax"])
    lax.git("update-index", "--assume-unchanged", "src/a.py")
    lax.git("update-index", "--skip-worktree", "lib/d.py")
    let_the_index_settle()
    for tree in (refreshed, raced, swapped, monitored, lax):
        assert [save(tree), save(tree)] == [False, True]

    for text in ("other\n", "first\n"):  # an edit that keeps the size and the time, and then its undoing
        for path in ("a.py", "src/a.py", "lib/d.py"):
            os.utime(lax.write(path, text), (1e9, 1e9))
        assert save(lax)

    # git calls a file clean again once it has refreshed its index, though the permissions are others.
    (refreshed.root / "a.py").chmod(0o600)
    refreshed.git("status")
    assert not save(refreshed)
    (refreshed.root / "a.py").chmod(0o640)  # within the second that the index has for it
    assert not save(refreshed)

    for text in (
        b"other\n",
        b"first\n",
    ):  # a folder's files keep their stamps when it is moved, there and back
        (swapped.root / "lib").rename(swapped.root / "aside")
        (swapped.root / "build/lib").rename(swapped.root / "lib")
        (swapped.root / "aside").rename(swapped.root / "build/lib")
        save(swapped)
        assert swapped.project.cat("latest", "lib/d.py") == text

    save(nested)
    nested.write("inner/a.py", "other\n")
    assert not save(nested)

    monitored.write("src/a.py", "other\n")
    monitored.write(".git/edited", "src/a.py\0")
    assert save(monitored)

    start = Git.start

    def start_after_another_git(git, *arguments, **options):
        if arguments[0] == "diff-files":
            raced.git("add", "-A")
        return start(git, *arguments, **options)

    raced.write("a.py", "other\n")
    monkeypatch.setattr(Git, "start", start_after_another_git)
    assert not save(raced)
