"""The operations that save checkpoints, collect them and go back to them."""

from __future__ import annotations

from pathlib import Path
from threading import Event

import cas
from benchmarks.ordeals.operation import Operation, edit, files_of, history, saved_files, write


class Create(Operation):
    name, share = "create", 12

    def prepare(self, tree: Path) -> None:
        self.saved = history(tree, self.chance)
        self._audit = edit(tree, self.chance)

    def perform(self, project: cas.Project) -> None:
        project.create("trial", audits=self._audit)

    def check_done(self, project: cas.Project, answer: object) -> None:
        assert saved_files(project, "trial") == files_of(project.root) == self.files
        assert len(project.findings("trial")) == 3


class FirstCreate(Create):
    name, share = "the first create", 6

    def prepare(self, tree: Path) -> None:
        self._audit = edit(tree, self.chance)

    def check_done(self, project: cas.Project, answer: object) -> None:
        super().check_done(project, answer)
        assert Path(project.root, ".git/cas/.gitignore").read_text() == "*\n"


class Watch(Operation):
    """It saves at its start and after one burst, and each time removes the one before and collects it."""

    name, share = "watch", 2

    def prepare(self, tree: Path) -> None:
        self.saved = history(tree, self.chance)

    def perform(self, project: cas.Project) -> None:
        stop = Event()

        def type_on() -> None:
            with open(Path(project.root, "src", "typed.py"), "a") as file:
                file.write("more = 1\n")

        steps = iter((type_on, stop.set))
        type_on()
        project.watch(quiet=0.001, keep_last=1, on_save=lambda saved: next(steps)(), stop=stop)

    def check_stopped(self, project: cas.Project) -> None:
        assert files_of(project.root).items() >= self.files.items()

    def check_done(self, project: cas.Project, answer: object) -> None:
        assert saved_files(project, "latest") == files_of(project.root)


class Collect(Operation):
    """The first gc, which takes the store from format 1 to format 2."""

    name, share = "the first gc", 8

    def prepare(self, tree: Path) -> None:
        self.saved = history(tree, self.chance, 5)
        with cas.open(tree) as project:
            for ref in list(self.saved)[1:3]:
                project.rm(ref)
                del self.saved[ref]

    def perform(self, project: cas.Project) -> None:
        project.gc()

    def check_done(self, project: cas.Project, answer: object) -> None:
        assert {checkpoint.hash for checkpoint in project.list()} == self.saved.keys()
        assert project._begin().store.database.query("PRAGMA user_version") == [(2,)]


class CollectAgain(Collect):
    """Packed objects have died, and newer ones are deltas of others that were packed."""

    name, share = "a later gc", 5

    def prepare(self, tree: Path) -> None:
        self.saved = history(tree, self.chance)
        with cas.open(tree) as project:
            project.gc()
            self.saved |= history(tree, self.chance, 2)
            for ref in list(self.saved)[::3]:
                project.rm(ref)
                del self.saved[ref]


class Repair(Operation):
    """The store's file has lost its schema, so all that it holds must be rescued into a new one."""

    name, share = "verify --repair", 3
    starts_sound = False

    def prepare(self, tree: Path) -> None:
        self.saved = history(tree, self.chance)
        with open(tree / ".git/cas/store.db", "r+b") as store:
            store.seek(100)  # the header, which says that this is a store
            store.write(bytes(1000))

    def perform(self, project: cas.Project) -> None:
        project.verify(repair=True)

    def check_done(self, project: cas.Project, answer: object) -> None:
        assert project.verify().ok
        assert {checkpoint.hash for checkpoint in project.list()} == self.saved.keys()


class Restore(Operation):
    name, share = "restore", 12

    def prepare(self, tree: Path) -> None:
        self.saved = history(tree, self.chance)
        self._wanted = next(iter(self.saved.values()))
        edit(tree, self.chance)

    def perform(self, project: cas.Project) -> None:
        project.restore(next(iter(self.saved)))

    def check_stopped(self, project: cas.Project) -> None:
        nets = [saved_files(project, net.hash) for net in project.list(type="safety")]
        assert self.files in [files_of(project.root), *nets]

    def check_done(self, project: cas.Project, answer: object) -> None:
        self.check_stopped(project)
        assert files_of(project.root) == self._wanted


class Revert(Restore):
    name, share = "revert", 8

    def prepare(self, tree: Path) -> None:
        """Save a change to the first line of some files, and then edit their ends. It must be merged out."""
        bodies = {f"src/merged{number}.py": f"line = {number}\n" * 2000 for number in range(3)}
        with cas.open(tree) as project:
            for first in ("before", "after"):
                write(tree, {name: f"{first}\n{body}" for name, body in bodies.items()})
                self._change = project.create().hash
                self.saved[self._change] = files_of(tree)
        write(tree, {name: f"after\n{body}later\n" for name, body in bodies.items()})
        self._wanted = {name: f"before\n{body}later\n".encode() for name, body in bodies.items()}

    def perform(self, project: cas.Project) -> None:
        project.revert(self._change)


class Bisect(Operation):
    name, share = "bisect", 3

    def prepare(self, tree: Path) -> None:
        with cas.open(tree) as project:
            for step, state in enumerate(("sound", "sound", "broken", "broken")):
                write(tree, {"src/state": f"{step}\n" * 5000 + state})
                self.saved[project.create().hash] = files_of(tree)

    def perform(self, project: cas.Project) -> str:
        return project.bisect(next(iter(self.saved)), None, "grep -q sound src/state").first.hash

    def check_done(self, project: cas.Project, answer: object) -> None:
        assert answer == list(self.saved)[2]
        assert files_of(project.root) == self.files
