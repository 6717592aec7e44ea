"""What kills and full disks are aimed at, and what must hold afterwards."""

from __future__ import annotations

import random
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import cas
from benchmarks.measuring import run
from benchmarks.ordeals.child import Ending
from cas.history.refs import resolve
from cas.store import trees
from cas.store.contents import read_contents

Files = dict[str, bytes]


class Operation:
    """A command that writes, and a small project to run it in. Each trial gets a fresh copy of that."""

    name: str
    share = 1  # of the kills. Those that start many programs get the fewest.
    starts_sound = True

    def __init__(self, folder: Path, seed: int) -> None:
        self.chance = random.Random(seed)
        self.folder = folder
        self.saved: dict[str, Files] = {}  # the checkpoints that must stay whole
        self._template = folder / "template"
        self.prepare(repository(self._template / "tree"))
        self.files = files_of(self._template / "tree")

    def prepare(self, tree: Path) -> None:
        """Make the project. What lies beside `tree` is copied with it."""
        raise NotImplementedError

    def perform(self, project: cas.Project) -> object:
        raise NotImplementedError

    def check_stopped(self, project: cas.Project) -> None:
        """What must hold wherever the operation stopped."""
        assert files_of(project.root) == self.files

    def check_done(self, project: cas.Project, answer: object) -> None:
        """What must hold once it has run to its end, and `perform` has returned `answer`."""
        raise NotImplementedError

    def finish(self, project: cas.Project) -> object:
        """What a user does after an interruption."""
        return self.perform(project)

    def run(self, tree: Path) -> object:
        with cas.open(tree) as project:
            return self.perform(project)

    @contextmanager
    def trial(self, parent: Path | None = None) -> Iterator[Path]:
        """A copy of the project, with the temporary folder beside it.

        It has a new name each time, since a program that a killed cas had started may still be writing.
        """
        folder = Path(tempfile.mkdtemp(dir=parent or self.folder))
        shutil.copytree(self._template, folder, symlinks=True, dirs_exist_ok=True)
        with patch.object(tempfile, "tempdir", str(folder)):
            yield folder / "tree"
        shutil.rmtree(folder, ignore_errors=True)  # one that failed stays, to be looked at

    def check(self, tree: Path, ending: Ending) -> None:
        """The store is sound, no work is gone, running it again finishes the job, and all is whole."""
        answer = ending.answer
        with cas.open(tree) as project:
            assert not self.starts_sound or project.verify().ok
            if ending.how != "done":
                self.check_stopped(project)
                answer = self.finish(project)
            self.check_done(project, answer)
            assert_holds(project, self.saved)


def repository(tree: Path) -> Path:
    run("git", "init", "-q", "--template=", "--initial-branch=main", tree)
    return tree


def commit(tree: Path) -> None:
    run("git", "add", "-A", cwd=tree)
    run("git", "commit", "-q", "-m", "Work", cwd=tree)


def write(tree: Path | str, files: dict[str, str]) -> None:
    for name, text in files.items():
        Path(tree, name).parent.mkdir(parents=True, exist_ok=True)
        Path(tree, name).write_text(text)


def files_of(tree: Path | str) -> Files:
    paths = (path for path in Path(tree, "src").rglob("*") if path.is_file())
    return {path.relative_to(tree).as_posix(): path.read_bytes() for path in paths}


def saved_files(project: cas.Project, ref: str) -> Files:
    """What `ls` and `cat` give, without looking the checkpoint up for each file."""
    history = project._begin()
    entries = trees.walk(history.store, resolve(history, ref).root)
    return {
        path.decode(): read_contents(history.store, entry.hash)
        for path, entry in entries
        if path.startswith(b"src/")
    }


def assert_holds(project: cas.Project, checkpoints: dict[str, Files]) -> None:
    assert {ref: saved_files(project, ref) for ref in checkpoints} == checkpoints


def edit(tree: Path, chance: random.Random) -> cas.Audit:
    """Add a line to some files, with a finding in each."""
    findings = []
    for number in chance.sample(range(6), 3):
        path = tree / "src" / f"d{number % 2}" / f"f{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "ab") as file:
            file.write(chance.randbytes(chance.choice((20, 2000, 20_000))).hex().encode() + b"\n")
        findings.append(
            cas.Finding("lint", "R", "error", "bad", path.relative_to(tree).as_posix(), (1, 1, 1, 2))
        )
    return cas.Audit("lint", findings)


def history(tree: Path, chance: random.Random, length: int = 3) -> dict[str, Files]:
    with cas.open(tree) as project:
        return {project.create(audits=edit(tree, chance)).hash: files_of(tree) for _ in range(length)}
