"""The operations that run ruff: the gate, its acceptances, and `backfill`."""

from __future__ import annotations

from pathlib import Path

import cas
from benchmarks.ordeals.operation import Operation, commit, write
from cas.settings import ACCEPTED

BASE = {
    "ruff.toml": "lint.select = ['F']\n",
    "src/kept.py": "import os\n",
    "src/repaired.py": "import re\n\nsize = 1\n",
    "src/silenced.py": "import json\n",
    "src/worse.py": "count = 1\n",
}
CHANGE = {
    "src/repaired.py": "size = 1\n",
    "src/silenced.py": "import json  # noqa: F401\n",
    "src/worse.py": "import sys\n\ncount = 1\n",
}


def _verdict(project: cas.Project) -> object:
    verdict = project.check(base="main")
    fates = {finding.file: finding.fate for finding in verdict.fixed}
    return verdict.passed, [finding.file for finding in verdict.new], fates


class Check(Operation):
    """There is no store yet, so it makes the baseline in a scratch folder."""

    name, share = "check", 4

    def prepare(self, tree: Path) -> None:
        write(tree, BASE)
        commit(tree)
        write(tree, CHANGE)

    def perform(self, project: cas.Project) -> object:
        return _verdict(project)

    def check_done(self, project: cas.Project, answer: object) -> None:
        fates = {"src/repaired.py": "repaired", "src/silenced.py": "silenced"}
        assert answer == (False, ["src/worse.py"], fates)
        [baseline] = project.list(all=True)
        found = [finding.file for finding in project.findings(baseline.hash)]
        assert found == ["src/kept.py", "src/repaired.py", "src/silenced.py"]


class Accept(Operation):
    """It gives one finding's acceptance a new reason, and writes another's."""

    name, share = "accept", 3

    def prepare(self, tree: Path) -> None:
        write(tree, BASE)
        with cas.open(tree) as project:
            project.accept("src/kept.py:1", reason="old")

    def perform(self, project: cas.Project) -> None:
        project.accept("src/kept.py:1", reason="new")
        project.accept("src/repaired.py:1", reason="new")

    def check_stopped(self, project: cas.Project) -> None:
        assert ("src/kept.py", "holds") in [accepted[:2] for accepted in _acceptances(project)]

    def check_done(self, project: cas.Project, answer: object) -> None:
        assert _acceptances(project) == [("src/kept.py", "holds", "new"), ("src/repaired.py", "holds", "new")]
        assert len(list(Path(project.root, ACCEPTED).iterdir())) == 2, "a stray file would be committed"


class PruneAcceptances(Accept):
    name, share = "accept --prune", 2

    def prepare(self, tree: Path) -> None:
        write(tree, BASE)
        with cas.open(tree) as project:
            for name in ("kept", "repaired", "silenced"):
                project.accept(f"src/{name}.py:1", reason="old")
        write(tree, {"src/repaired.py": "size = 1\n", "src/silenced.py": "length = 1\n"})

    def perform(self, project: cas.Project) -> None:
        project.prune_acceptances()

    def check_done(self, project: cas.Project, answer: object) -> None:
        assert _acceptances(project) == [("src/kept.py", "holds", "old")]


def _acceptances(project: cas.Project) -> list[tuple[str, str, str]]:
    return [(each.acceptance.file, each.state, each.acceptance.reason) for each in project.acceptances()]


class Backfill(Operation):
    name, share = "backfill", 2

    def prepare(self, tree: Path) -> None:
        for files in (BASE, CHANGE, {"src/kept.py": ""}):
            write(tree, files)
            commit(tree)

    def perform(self, project: cas.Project) -> None:
        if skipped := project.backfill(commits=3).skipped:
            raise cas.InputError(skipped[0].reason)

    def check_done(self, project: cas.Project, answer: object) -> None:
        line = list(reversed(project.list()))
        found = [[Path(finding.file).stem for finding in project.findings(each.hash)] for each in line]
        assert found == [["kept", "repaired", "silenced"], ["kept", "worse"], ["worse"]]
        assert [each.parent for each in line] == [None, line[0].id, line[1].id]
