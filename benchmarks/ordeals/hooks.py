"""Installing hooks, and the hooks of an agent's turn."""

from __future__ import annotations

import json
import os
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path
from unittest.mock import patch

import cas
from benchmarks.ordeals.gate import BASE
from benchmarks.ordeals.operation import Operation, commit, files_of, write
from cas.files.atomic import SCRATCH
from cas.worktree.location import Location
from cas_cli.hooks import agent_install, git_install
from cas_cli.hooks.agent import agent_named
from cas_cli.hooks.entry import run_hook


class InstallForAgent(Operation):
    name, share = "hook install claude", 5
    _FOLDER = ".claude"

    def _write_own(self, folder: Path) -> None:
        write(folder, {"settings.json": '{\n    "model": "mine"\n}\n'})

    def prepare(self, tree: Path) -> None:
        self._write_own(tree / self._FOLDER)
        self._before = self._hooks(tree)
        with self.trial() as copy:
            self.run(copy)
            self._after = self._hooks(copy)
        assert self._after != self._before

    def _hooks(self, tree: Path | str) -> dict[str, tuple[bytes, bool]]:
        """Each file, and whether it can be run."""
        files = (path for path in Path(tree, self._FOLDER).rglob("*") if path.is_file())
        return {str(path.relative_to(tree)): (path.read_bytes(), os.access(path, os.X_OK)) for path in files}

    def perform(self, project: cas.Project) -> None:
        agent_install.install(agent_named("claude"), Location(project.root), None, 120)

    def check_stopped(self, project: cas.Project) -> None:
        """Each file is as it was or as it will be, so the user's own hooks never stop running."""
        now = self._hooks(project.root)
        for path in now.keys() | self._before.keys():
            is_whole = now.get(path) in (self._before.get(path, ()), self._after.get(path, ()))
            assert is_whole or path.endswith(SCRATCH), path

    def check_done(self, project: cas.Project, answer: object) -> None:
        assert self._hooks(project.root) == self._after


class InstallForGit(InstallForAgent):
    """One hook of the user's takes cas's block, and the other must move aside."""

    name, share = "hook install git", 4
    _FOLDER = ".git/hooks"

    def _write_own(self, folder: Path) -> None:
        own = {"post-commit": "#!/bin/sh\necho mine\n", "pre-push": "#!/usr/bin/env python3\nexit(1)\n"}
        write(folder, own)
        for name in own:
            (folder / name).chmod(0o755)

    def perform(self, project: cas.Project) -> None:
        git_install.install(Location(project.root), None)


def fire(tree: Path | str, event: str, **payload: object) -> str:
    """What Claude Code's hook answers. Its status is always 0, so a failure shows only in its words."""
    given = TextIOWrapper(BytesIO(json.dumps({"session_id": "one", "cwd": str(tree), **payload}).encode()))
    with (
        chdir(tree),
        patch.object(sys, "stdin", given),
        redirect_stdout(StringIO()) as answer,
        redirect_stderr(StringIO()) as failure,
    ):
        run_hook(["claude", event, "--check"], None)
    if failure.getvalue() or "not checked" in answer.getvalue():
        raise cas.StoreError(failure.getvalue() or answer.getvalue())
    return answer.getvalue()


def agent_writes(tree: Path | str, name: str, text: str) -> None:
    write(tree, {name: text})
    fire(tree, "PostToolUse", tool_name="Write", tool_input={"file_path": name})


class TurnStart(Operation):
    """A session's start and its first prompt. The person's own new finding is not the agent's."""

    name, share = "an agent's first prompt", 2

    def prepare(self, tree: Path) -> None:
        write(tree, BASE)
        commit(tree)
        write(tree, {"src/mine.py": "import abc\n"})

    def perform(self, project: cas.Project) -> None:
        fire(project.root, "SessionStart", source="startup")
        fire(project.root, "UserPromptSubmit", prompt="Go on")

    def finish(self, project: cas.Project) -> None:
        fire(project.root, "UserPromptSubmit", prompt="Go on")

    def check_done(self, project: cas.Project, answer: object) -> None:
        agent_writes(project.root, "src/worse.py", "import sys\n")
        self._check_turn(project, fire(project.root, "Stop"))

    def _check_turn(self, project: cas.Project, answer: str) -> None:
        """The agent is held for its own finding alone, and a revert takes back its own work alone."""
        reason = json.loads(answer)["reason"]
        assert "src/worse.py" in reason
        assert "src/mine.py" not in reason
        project.revert(session="one")
        files = files_of(project.root)
        assert (files["src/worse.py"], files["src/mine.py"]) == (b"count = 1\n", b"import abc\n")


class TurnEnd(TurnStart):
    """The agent never sends an event twice. So it is the next turn that must be told of the finding."""

    name, share = "an agent's turn's end", 2

    def prepare(self, tree: Path) -> None:
        super().prepare(tree)
        with cas.open(tree) as project:
            super().perform(project)
        agent_writes(tree, "src/worse.py", "import sys\n")

    def perform(self, project: cas.Project) -> str:
        return fire(project.root, "Stop")

    def finish(self, project: cas.Project) -> str:
        super().finish(project)
        return self.perform(project)

    def check_done(self, project: cas.Project, answer: object) -> None:
        self._check_turn(project, answer)
