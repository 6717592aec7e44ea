"""Reaching a git remote from a scratch repository, so that the project's own gains no ref and no object."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory
from typing import NamedTuple

from cas.errors import StoreError
from cas.worktree.git import QUIETLY, Git, stop

_Settings = list[tuple[str, str]]

# What tells git how to reach a server and who is asking. CI systems put their token in `http.extraheader`.
_TRANSPORT_SETTINGS = r"^(http|credential|url|protocol|ssh|remote)\.|^core\.(sshcommand|askpass|gitproxy)$"
_REMOTE_SETTINGS = ("proxy", "proxyauthmethod", "uploadpack", "receivepack", "vcs")
_REMOTE = "cas-remote"
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
_NO_MATCHING_REF = 1  # the status of a shallow fetch that finds no ref; a failure has 128


class Address(NamedTuple):
    """`url` is None where `name` is a remote of the project's. A relative `url` counts from `folder`."""

    name: str
    url: str | None
    folder: str


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


class Transport:
    """With `pushing`, every request goes to the URL that git would push to, and not to the fetch URL."""

    def __init__(self, project: Git, address: Address, *, pushing: bool) -> None:
        project.require((2, 31), "A git remote")  # which first read settings from the environment
        self._name = address.name
        self._project = project
        self._scratch = TemporaryDirectory(prefix="cas-git-")
        self.folder = self._scratch.name
        self.hash_name = project.ask("rev-parse", "--show-object-format") or "sha1"
        self.git = Git(address.folder, "--git-dir", self.folder, *QUIETLY)
        self.git.run("init", "--quiet", "--bare", "--template=", f"--object-format={self.hash_name}")

        settings = _settings(project)
        # The scratch repository reads the user's global settings by itself.
        local = Counter(setting for setting in settings if not setting[0].startswith("remote."))
        carried = _last_of(settings, local - Counter(_settings(self.git)))
        own = [
            (key.rpartition(".")[2], value)
            for key, value in settings
            if key.rpartition(".")[0] == f"remote.{address.name}"
        ]
        url = self._url([("url", address.url)] if address.url else own, carried, pushing)
        # git rewrites a URL once. Behind an alias, the result is not rewritten again.
        alias = f"{_REMOTE}:"
        kept = [setting for setting in own if setting[0] in _REMOTE_SETTINGS]
        remote = [*_of_remote([("url", alias), ("pushurl", alias), *kept]), (f"url.{url}.insteadof", alias)]
        self._in_project = _as_environment(remote)
        self._in_scratch = _as_environment([*carried, *remote])

    def _url(self, own: _Settings, carried: _Settings, pushing: bool) -> str:
        """The remote's first URL for that direction, after `insteadOf` and `pushInsteadOf`."""
        listed = self.git.run("remote", "-v", environment=_as_environment([*carried, *_of_remote(own)]))
        direction = "push" if pushing else "fetch"
        found = re.search(rf"(?m)^{_REMOTE}\t(.+) \({direction}\)", os.fsdecode(listed))
        if not found:
            raise StoreError(f"git knows no URL for {self._name}", "See `git remote -v`")
        return found[1]

    def close(self) -> None:
        self._scratch.cleanup()

    def fetch(self, wanted: Sequence[str], *, depth: int | None = None) -> None:
        """Bring refspecs or object ids into the scratch repository."""
        depths = [f"--depth={depth}"] if depth else []
        done = self._run(self.git, *_FETCH, *depths, "--stdin", _REMOTE, lines=wanted)
        if done.returncode and not (depth and done.returncode == _NO_MATCHING_REF):
            raise self._failure("read", done)

    def fetch_into_project(self, refs: Sequence[str]) -> None:
        """Bring the objects of some branches into the project's repository, and move none of its refs."""
        done = self._run(self._project, *QUIETLY, *_FETCH, "--stdin", _REMOTE, lines=refs)
        if done.returncode:
            raise self._failure("read", done)

    def tips(self) -> dict[str, str]:
        """What each of the remote's branches and tags points at, by its full name."""
        done = self._run(self.git, "ls-remote", "--heads", "--tags", _REMOTE)
        if done.returncode:
            raise self._failure("read", done)
        return {ref: id for id, ref in (line.split("\t") for line in done.stdout.split("\n") if line)}

    def push(self, commits: dict[str, str]) -> dict[str, StoreError]:
        """Move refs forward to commits, and return the refs that the remote refused, each with the reason."""
        options = ("--porcelain", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no")
        refspecs = (f"{commit}:{ref}" for ref, commit in commits.items())
        done = self._run(self.git, "push", *options, _REMOTE, *refspecs)
        refused = re.findall(r"(?m)^!\t.*:(\S+)\t(.*)$", done.stdout)
        if done.returncode and not refused:
            raise self._failure("write to", done)
        return {ref: self._failure("write to", done, f"{ref} {reason}") for ref, reason in refused}

    def _run(self, git: Git, *arguments: str, lines: Sequence[str] = ()) -> CompletedProcess[str]:
        environment = self._in_scratch if git is self.git else self._in_project
        process = git.start(*arguments, feed=True, environment=environment)
        try:
            output, errors = process.communicate(os.fsencode("".join(f"{line}\n" for line in lines)))
        except BaseException:
            stop(process)
            raise
        return CompletedProcess(arguments, process.returncode, os.fsdecode(output), os.fsdecode(errors))

    def _failure(self, verb: str, done: CompletedProcess[str], reason: str = "") -> StoreError:
        said = [line for line in done.stderr.splitlines() if not line.startswith("hint:")]
        words = " ".join(" ".join([reason, *said]).split()) or f"git ended with status {done.returncode}"
        return StoreError(
            f"Cannot {verb} the git remote {self._name}: {without_credentials(words)}",
            "cas reaches it as `git fetch` and `git push` do, and keeps its data under refs/cas/",
        )


def _settings(git: Git) -> _Settings:
    listed = (git.ask("config", "-z", "--get-regexp", _TRANSPORT_SETTINGS) or "").split("\0")[:-1]
    return [(key, value if mark else "true") for key, mark, value in (one.partition("\n") for one in listed)]


def _last_of(settings: _Settings, counts: Counter[tuple[str, str]]) -> _Settings:
    """The last so many of each setting, in order: an empty `credential.helper` clears the earlier ones."""
    kept = []
    for setting in reversed(settings):
        counts[setting] -= 1
        if counts[setting] >= 0:
            kept.append(setting)
    return kept[::-1]


def _of_remote(settings: _Settings) -> _Settings:
    return [(f"remote.{_REMOTE}.{key}", value) for key, value in settings]


def _as_environment(settings: _Settings) -> dict[str, str]:
    """Settings can hold tokens, which would show in a command line and stay behind in a file."""
    inherited = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    environment = {"GIT_CONFIG_COUNT": str(inherited + len(settings))}
    for number, (key, value) in enumerate(settings, inherited):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment
