"""Running git. Nothing here takes the index lock or lets a filter run."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import IO

from cas.errors import InputError, StoreError
from cas.log import debug

# `git rev-parse --local-env-vars`. A hook inherits them, and they would point git at another repository.
_REPOSITORY_VARIABLES = (
    *("GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIR", "GIT_GRAFT_FILE"),
    *("GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NO_REPLACE_OBJECTS"),
    *("GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE"),
)
# For commands that write: no hook of the user's runs, and what is written is on disk when they return.
QUIETLY = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsync=committed,reference")
LIST_FILTERS = ("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
_OLDEST = (2, 24)  # which brought `--end-of-options`
_USAGE_ERROR = 129  # git's status for an option that it does not know


def child_environment() -> dict[str, str]:
    """This process's environment, without what ties git to one repository."""
    environment = dict(os.environ)
    for name in _REPOSITORY_VARIABLES:
        environment.pop(name, None)
    return environment


def filters_off(listed: bytes) -> list[str]:
    """`Git.without_filters`, from the output of LIST_FILTERS."""
    filters = sorted({key.rpartition(".")[0] for key in os.fsdecode(listed).split("\0") if key})
    off = ("clean=", "smudge=", "process=", "required=false")
    return [word for name in filters for setting in off for word in ("-c", f"{name}.{setting}")]


def stop(process: subprocess.Popen[bytes]) -> None:
    """End a git that may still be running. Unlike a kill, this lets it remove its lock files."""
    with suppress(OSError), process:
        process.terminate()


class GitMissingError(InputError):
    def __init__(self) -> None:
        super().__init__("This needs git, which is not installed", "Install git, or put it on the PATH")


class Git:
    """git, run in one folder."""

    def __init__(self, folder: str, *options: str) -> None:
        self.folder = folder
        self._command = ["git", "--no-optional-locks", *options]
        self._environment = child_environment()

    def start(
        self,
        *arguments: str | bytes,
        feed: bool = False,
        errors: int | IO[bytes] = subprocess.PIPE,
        environment: Mapping[str, str] | None = None,
    ) -> subprocess.Popen[bytes]:
        """Whoever uses its pipes by hand must send `errors` elsewhere: unread, they can stall git."""
        debug("Running %s in %s", ["git", *arguments], self.folder)
        try:
            return subprocess.Popen(
                [*self._command, *arguments],
                cwd=self.folder,
                env={**self._environment, **environment} if environment else self._environment,
                stdin=subprocess.PIPE if feed else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except FileNotFoundError:
            raise GitMissingError from None

    def finish(self, process: subprocess.Popen[bytes], input: bytes | None = None) -> bytes:
        try:
            output, errors = process.communicate(input)
        except BaseException:
            stop(process)
            raise
        self._check(process, errors)
        return output

    def _check(self, process: subprocess.Popen[bytes], errors: bytes) -> None:
        if process.returncode == _USAGE_ERROR:  # `ask` would take an old git's refusal for "no answer"
            self.require(_OLDEST, "cas")
        if process.returncode:
            reason = " ".join(errors.decode(errors="replace").split()) or f"status {process.returncode}"
            raise StoreError(f"git failed in {self.folder}: {reason}")

    def run(
        self,
        *arguments: str | bytes,
        input: bytes | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> bytes:
        """The output of a command that must succeed."""
        return self.finish(self.start(*arguments, feed=input is not None, environment=environment), input)

    def feed(self, *arguments: str, pieces: Iterable[bytes]) -> bytes:
        """`run` with more input than memory holds, for a command that prints only at the end of it."""
        from tempfile import TemporaryFile

        with TemporaryFile() as errors:
            process = self.start(*arguments, feed=True, errors=errors)
            assert process.stdin
            try:
                with suppress(BrokenPipeError):  # git then says why it stopped
                    process.stdin.writelines(pieces)
                output = process.communicate()[0]
            finally:
                stop(process)  # before its input ends early, at which fast-import leaves a crash report
            errors.seek(0)
            self._check(process, errors.read())
        return output

    def line(
        self, *arguments: str, input: bytes | None = None, environment: Mapping[str, str] | None = None
    ) -> str:
        """The one line that a command prints, such as a hash."""
        return self.run(*arguments, input=input, environment=environment).decode().strip()

    def ask(self, *arguments: str) -> str | None:
        """The answer to a question, or None if git has none or is not installed."""
        try:
            return os.fsdecode(self.run(*arguments).removesuffix(b"\n"))
        except (StoreError, GitMissingError, ValueError):  # ValueError: a NUL in an argument
            return None

    def check(self) -> None:
        """Raise git's own words if it will not work here, as in a repository that another user owns."""
        with suppress(GitMissingError):
            self.run("rev-parse", "--git-dir")

    def require(self, oldest: tuple[int, int], user: str) -> None:
        """Refuse a git that is older than `user`, such as "A git remote", needs."""
        told = self.start("--version").communicate()[0].decode(errors="replace")
        version = re.search(r"(\d+)\.(\d+)\S*", told)
        if version and (int(version[1]), int(version[2])) < oldest:
            raise InputError(
                f"{user} needs git {oldest[0]}.{oldest[1]} or later, and this is git {version[0]}",
                "Put a newer git on the PATH",
            )

    def commit_of(self, revision: str) -> str | None:
        commit = self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}")
        return commit if commit and commit.isalnum() else None

    def first_parents(self, commit: str, limit: int | None = None) -> list[str]:
        """A commit and its first-parent ancestors, newest first. Empty if git does not have it."""
        most = [] if limit is None else [f"--max-count={limit}"]
        return (self.ask("rev-list", "--first-parent", *most, "--end-of-options", commit, "--") or "").split()

    def ignores(self, paths: Iterable[bytes]) -> set[bytes]:
        """Which of these paths the ignore rules match, whether tracked or not."""
        process = self.start("check-ignore", "--no-index", "-z", "--stdin", feed=True)
        answer = process.communicate(b"".join(b"./" + path + b"\0" for path in paths))[0]
        return {path.removeprefix(b"./") for path in answer.split(b"\0")}

    def without_filters(self) -> list[str]:
        """Options that turn every configured filter off: `status` would run them on touched files."""
        return filters_off(self.start(*LIST_FILTERS).communicate()[0])
