"""The operations that move checkpoints between stores."""

from __future__ import annotations

from pathlib import Path

import cas
from benchmarks.measuring import run
from benchmarks.ordeals.operation import (
    Operation,
    assert_holds,
    commit,
    edit,
    files_of,
    history,
    repository,
)


class Import(Operation):
    name, share = "import", 12

    def prepare(self, tree: Path) -> None:
        self.saved = history(tree, self.chance)
        self._theirs = history(repository(self.folder / "theirs"), self.chance)
        with cas.open(self.folder / "theirs") as project:
            self._publish(project)

    def _publish(self, theirs: cas.Project) -> None:
        theirs.export(output=self.folder / "bundle")

    def perform(self, project: cas.Project) -> None:
        project.import_(self.folder / "bundle")

    def check_done(self, project: cas.Project, answer: object) -> None:
        assert_holds(project, self._theirs)
        assert files_of(project.root) == self.files


class Pull(Import):
    name, share = "pull", 10

    def _publish(self, theirs: cas.Project) -> None:
        theirs.push(self.folder / "remote")

    def perform(self, project: cas.Project) -> None:
        project.pull(self.folder / "remote")


class GitPush(Operation):
    """Two audited commits go to a bare repository that has one already."""

    name = "push to a git remote"

    def prepare(self, tree: Path) -> None:
        run("git", "init", "-q", "--template=", "--bare", tree.parent / "origin.git")
        run("git", "remote", "add", "origin", "../origin.git", cwd=tree)
        with cas.open(tree) as project:
            for number in range(3):
                audit = edit(tree, self.chance)
                commit(tree)
                run("git", "push", "-q", "origin", "main", cwd=tree)
                self.saved[project.create(audits=audit).hash] = files_of(tree)
                if number == 0:
                    project.push("origin")
            self._findings = _findings_by_commit(project)

    def perform(self, project: cas.Project) -> None:
        project.push("origin")

    def check_stopped(self, project: cas.Project) -> None:
        assert project.verify(remote="origin").ok

    def check_done(self, project: cas.Project, answer: object) -> None:
        with cas.open(project.root, store=Path(project.root).with_name("colleague")) as colleague:
            colleague.pull("origin")
            assert _findings_by_commit(colleague) == self._findings


class GitPull(GitPush):
    name = "pull from a git remote"

    def prepare(self, tree: Path) -> None:
        super().prepare(tree)
        with cas.open(tree) as project:
            project.push("origin")
        (tree / ".git" / "cas").rename(self.folder / "their-store")
        self.saved = {}

    def perform(self, project: cas.Project) -> None:
        project.pull("origin")

    def check_stopped(self, project: cas.Project) -> None:
        assert _findings_by_commit(project).items() <= self._findings.items()

    def check_done(self, project: cas.Project, answer: object) -> None:
        assert _findings_by_commit(project) == self._findings
        assert len(project.list()) == 3


def _findings_by_commit(project: cas.Project) -> dict[str, object]:
    return {each.git.commit: project.findings(each.hash) for each in project.list()}
