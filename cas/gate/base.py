"""Which earlier state a check compares with: a checkpoint, or the merge base with a branch."""

from __future__ import annotations

import os
import re
import shlex
from typing import NamedTuple

from cas.errors import AmbiguousRefError, InputError, StoreError
from cas.history.history import History
from cas.history.record import Record
from cas.history.refs import resolve_either
from cas.log import info

DEEPEN = (
    "Fetch all of it with `git fetch --unshallow`, or `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab"
)
# Where GitHub, GitLab, Bitbucket, Azure Pipelines, Buildkite and Jenkins name a pull request's target.
_TARGET_VARIABLES = (
    *("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "BITBUCKET_PR_DESTINATION_BRANCH"),
    *("SYSTEM_PULLREQUEST_TARGETBRANCH", "BUILDKITE_PULL_REQUEST_BASE_BRANCH", "CHANGE_TARGET"),
)
_CI_VARIABLES = ("CI", "GITHUB_ACTIONS", "GITLAB_CI", "TF_BUILD", "JENKINS_URL")
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")
_DEEPENINGS = (2, 16, 128, 1024, 2**31 - 1)  # the last is git's number for all of the history
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_ORIGIN = "refs/remotes/origin/"


class Base(NamedTuple):
    """A checkpoint, or else the `commit` that is the merge base with `name`. `why` is for `cas -v`."""

    record: Record | None
    commit: str | None
    name: str
    why: str

    def __str__(self) -> str:
        return self.record.id if self.record else f"the merge base with {self.name} ({str(self.commit)[:7]})"


def is_shallow(history: History) -> bool:
    return (
        bool(history.location.git_dir) and history.git.ask("rev-parse", "--is-shallow-repository") == "true"
    )


def _is_in_ci() -> bool:
    return any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in _CI_VARIABLES)


def named_base(history: History, name: str, *, may_fetch: bool) -> Base:
    """What `--base` names. With `may_fetch`, what a CI checkout lacks of it is fetched."""
    may_fetch = may_fetch and _is_in_ci()
    is_latest = name.partition("~")[0] == "latest"
    try:
        target = resolve_either(history, name, "act" if is_latest else "show")
    except InputError as error:
        if is_latest or name.startswith("cp_") or isinstance(error, AmbiguousRefError):
            raise
        # A CI checkout has other branches only as the remote's, if at all.
        found = history.commit_of(_ORIGIN + name) or (may_fetch and _fetch_tip(history, name))
        if not found and is_shallow(history):
            raise InputError(f"This shallow clone does not have {name}", _fetching_hint(name)) from None
        if not found:
            raise
        target = found
    if isinstance(target, Record):
        return Base(target, None, name, "--base names it")
    return Base(None, _merge_base(history, [target], name, may_fetch=may_fetch), name, "--base names it")


def default_base(history: History, *, may_fetch: bool) -> Base | None:
    """The merge base with the pull request's target, else with the default branch. None before a commit."""
    if history.head is None:
        return None
    may_fetch = may_fetch and _is_in_ci()
    target = next(filter(None, map(os.environ.get, _TARGET_VARIABLES)), "").removeprefix("refs/heads/")
    why = "it is the pull request's target" if target else "it is the default branch"
    branches = _branches(history)
    name = target or _default_branch(history, branches, may_fetch=may_fetch)
    theirs, ours = _ORIGIN + name, "refs/heads/" + name
    # Commits that the local default branch has not pushed are old to another branch, but new to itself.
    tips = [theirs] * (theirs in branches)
    if ours in branches and not (tips and (target or history.branch == name)):
        tips.append(ours)
    if not tips and may_fetch and (fetched := _fetch_tip(history, name)):
        tips = [fetched]
    if not tips:
        raise InputError(f"This clone does not have {name}, which is the base", _fetching_hint(name))
    return Base(None, _merge_base(history, tips, name, may_fetch=may_fetch), name, why)


def _branches(history: History) -> dict[str, str]:
    """The local branches and origin's, each with the ref that it points at if it is a symbolic one."""
    listed = history.git.ask("for-each-ref", "--format=%(refname) %(symref)", "refs/heads", _ORIGIN) or ""
    return {name: target for name, _, target in (line.partition(" ") for line in listed.splitlines())}


def _default_branch(history: History, branches: dict[str, str], *, may_fetch: bool) -> str:
    if declared := os.environ.get("CI_DEFAULT_BRANCH"):
        return declared
    usual = [name for name in _USUAL_BRANCHES if {_ORIGIN + name, "refs/heads/" + name} & branches.keys()]
    origins = branches.get(_ORIGIN + "HEAD", "").removeprefix(_ORIGIN)
    # A clone of someone's working copy takes the branch that was checked out there for origin's default.
    if origins and not (usual and origins == history.branch and origins not in _USUAL_BRANCHES):
        return origins
    if usual:
        return usual[0]
    if may_fetch and (told := history.git.ask("ls-remote", "--symref", "origin", "HEAD") or "").startswith(
        "ref:"
    ):
        return told.split()[1].removeprefix("refs/heads/")
    if history.branch and list(branches) == ["refs/heads/" + history.branch]:
        return history.branch
    raise InputError(
        "There is no baseline, and cas cannot tell which branch is the default one",
        "Name it with --base BRANCH" + f". {DEEPEN}" * is_shallow(history),
    )


def _refspec(name: str) -> str:
    if _COMMIT.fullmatch(name):
        return name
    branch = name.removeprefix("origin/")
    return f"+refs/heads/{branch}:{_ORIGIN}{branch}"


def _fetching_hint(name: str) -> str:
    return f"Run `git fetch origin {shlex.quote(_refspec(name))}`. If the clone is shallow: {DEEPEN}"


def _fetch(history: History, *arguments: str) -> bool:
    history.progress("Fetching the base", 0, None)
    info("Running `git fetch %s`", " ".join(arguments))
    try:
        quiet = ("--quiet", "--no-tags", "--no-recurse-submodules")
        history.git.run("fetch", *quiet, *arguments, environment={"GIT_TERMINAL_PROMPT": "0"})
    except StoreError as error:
        history.note(error.message)
        return False
    return True


def _fetch_tip(history: History, name: str) -> str | None:
    fetched = _fetch(history, *["--depth=1"] * is_shallow(history), "origin", _refspec(name))
    return history.commit_of(_refspec(name).rpartition(":")[2]) if fetched else None


def _being_merged(history: History) -> list[str]:
    """git runs the hook `pre-merge-commit` before it writes MERGE_HEAD, and sets variables instead."""
    if os.path.exists(os.path.join(history.location.git_dir or "", "MERGE_HEAD")):
        return ["MERGE_HEAD"]
    named = (name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_"))
    return [commit for commit in named if history.commit_of(commit)]


def _merge_base(history: History, tips: list[str], name: str, *, may_fetch: bool) -> str:
    # In the middle of a merge, the working tree holds the other side's work too.
    merging = _being_merged(history)
    commits = [tips[0], "HEAD", *merging] if merging else ["HEAD", *tips]
    found = history.git.ask("merge-base", *commits)
    for depth in _DEEPENINGS if may_fetch else ():
        if found or not is_shallow(history):
            break
        ends = filter(None, (history.commit_of(tips[0]), history.head))
        if not _fetch(history, f"--deepen={depth}", "origin", *ends):
            break
        found = history.git.ask("merge-base", *commits)
    if found:
        return found
    if is_shallow(history):
        raise InputError(f"This shallow clone has no merge base with {name}", DEEPEN)
    raise InputError(
        f"HEAD has no commit in common with {name}", "Give --base another branch, or a checkpoint's id"
    )
