"""A git that is too old is named as the cause, and its refusal is never taken for an answer."""

import os

import pytest

from cas import InputError
from cas.worktree.git import Git
from tests.programs import require


@pytest.fixture
def pose_as(tmp_path_factory, monkeypatch):
    """Have git give another version, and refuse an option as git does one that it does not know."""

    def pose(version, unknown):
        program = tmp_path_factory.mktemp("programs") / "git"
        program.write_text(
            f'#!/bin/sh\ncase "$*" in\n*--version) echo "git version {version}" ;;\n'
            f'*{unknown}*) echo "usage: git" >&2; exit 129 ;;\n*) exec "{require("git")}" "$@" ;;\nesac\n'
        )
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")

    return pose


def test_an_old_git_does_not_make_a_history_look_empty(repo, pose_as):
    commit = repo.commit()
    pose_as("2.9.5", "--end-of-options")
    with pytest.raises(InputError, match=r"cas needs git 2\.24 or later, and this is git 2\.9\.5"):
        Git(str(repo.root)).first_parents(commit)


def test_only_a_git_remote_needs_a_newer_one(repo, pose_as):
    repo.commit()
    repo.git("remote", "add", "origin", str(repo.root))
    pose_as("2.24.3 (Apple Git-128)", "--object-format")
    repo.project.create()
    assert Git(str(repo.root)).ask("init", "--object-format=sha1") is None
    with pytest.raises(InputError, match=r"A git remote needs git 2\.31 or later, and this is git 2\.24\.3$"):
        repo.project.pull("origin")
