"""The files in which people tell cas and their linters what to do."""

from __future__ import annotations

from pathlib import Path

import cas
from benchmarks.fuzz.target import Target
from cas.history.owners import PLACES, read_owners
from cas.settings import read_settings
from cas.tools.detect import detect
from cas.tools.linters import TOOLS
from cas.tools.reading import check_pattern

_GATE = b"""\
forbid = ["silenced"]
fail-on = "warning"
max-file-size = "1 MiB"
exclude = ["*.log", "!a/**/[b-c].log"]
include = "build/*.js"
secrets = [".env"]
strip-prefix = "/ci"

[[goals]]
name = "typed"
rules = ["R*", "lint/R"]
tools = "lint"
paths = ["src/", "*.py"]
owners = "unowned"
severity = ["error"]
target = 0
by = 2027-03-31

[[budgets]]
rules = ["R"]
paths = "**/*.py"
max = 40
"""
_AUDITS = b"""\
[tool.cas.audits]
ruff = true
plain = "lint 'a b'"
own = {command = ["lint"], pattern = '(?P<file>.+):(?P<line>.+)', timeout = 1.5, ok-statuses = [1]}
"""


def _audited(folder: Path) -> tuple[cas.Project, cas.Audit]:
    """A project with two checkpoints, and its present findings, of which one is new."""
    (folder / "a.py").write_text("def f():\n    import os\n    import re  # noqa\n")
    findings = [cas.Finding("lint", "R", "error", f"bad {n}", "a.py", (n, 5, None, None)) for n in (1, 3, 2)]
    project = cas.open(folder)
    for count in (2, 1):
        project.create(audits=cas.Audit("lint", findings[:count]), at=f"{count}d")
    return project, cas.Audit("lint", findings[::2])


def own(folder: Path) -> Target:
    project, audit = _audited(folder)

    def read(data: bytes) -> None:
        read_settings({"pyproject.toml": data}.get)
        settings = read_settings({"cas.toml": data}.get)
        for pattern in filter(None, (auditor.pattern for auditor in settings.audits)):
            check_pattern(pattern)
        # Settings that would run a program, reach a remote or write a view are only read.
        if not (settings.audits or settings.remote or settings.views):
            (folder / "cas.toml").write_bytes(data)
            project.check(audits=audit).to_json()
            for goal in project.goals():
                goal.to_json()

    return Target(read, [_GATE, _AUDITS], ("cas.settings", "cas.history.filters", "cas.worktree.patterns"))


def of_tools(folder: Path) -> Target:
    """The input stands in for every file in which some linter keeps its settings."""
    names = sorted({file.name.replace("*", "a") for tool in TOOLS.values() for file in tool.settings})
    seeds = [
        b"[tool.ruff.lint]\nselect = ['F']\n\n[tool.mypy]\nfiles = 'a'\n[[tool.pylint.main]]\n",
        b"[flake8]\nselect = F\n\n[mypy]\nfiles: a\n[pylint.MAIN]\n",
        b'{\n  // a\n  "files": [],\n  "references": [{"path": "./tsconfig.app.json"},],\n"stylelint": {}}',
    ]
    return Target(lambda data: detect(names, lambda name: data), seeds, ("cas.tools.detect",))


def owners(folder: Path) -> Target:
    def read(data: bytes) -> None:
        for place in (PLACES[0], PLACES[-1]):
            found = read_owners({place: data}.get)
            for file in ("a.py", "src/a b/c.md", "/outside", ""):
                for owner in found.of(file):
                    assert found.spelled(owner) == owner

    seeds = [
        b"# a\n* @all\n/src/**/a\\ b/ @org/team a@example.invalid # why\n*.md\ndocs/* @A\n",
        b"[Docs][2] @docs, @@role\n*.[a-m]d\n!src/a*/\n^[More]\n\\#a @b\n",
    ]
    return Target(read, seeds, ("cas.history.owners",))


def acceptances(folder: Path) -> Target:
    project, audit = _audited(folder)
    written = [
        *project.accept("a.py:2", reason="needed", until="2099-01-01", audits=audit),
        *project.accept("a.py:3", reason="needed", rule="silencer"),
    ]
    paths = [folder / accepted.acceptance.path for accepted in written]
    seeds = [path.read_bytes() for path in paths]

    def read(data: bytes) -> None:
        paths[0].write_bytes(data)
        project.check(audits=audit, forbid="silenced").to_json()
        for accepted in project.acceptances(audits=audit):
            accepted.to_json()

    return Target(read, seeds, ("cas.gate.accept", "cas.settings"))
