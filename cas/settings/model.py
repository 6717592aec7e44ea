"""The settings and their defaults. A field's annotation names its kind, by which it is checked."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from cas.settings.kinds import (
        Amount,
        Command,
        Count,
        Day,
        Flag,
        Forbidden,
        Seconds,
        Severities,
        Severity,
        Size,
        Statuses,
        Text,
        Texts,
        Views,
    )

FILE_NAME = "cas.toml"
ACCEPTED = ".cas-accepted"  # the folder of the acceptances, which name tools but never steer them
VIEWS = ("amp", "status", "ai-workspace", "git")
SECRETS = (
    *(".env", ".env.*", "!.env.example", "!.env.sample", "!.env.template", "!.env.dist"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.p12", "*.pfx", "*.jks"),
    *(".netrc", ".pypirc", ".git-credentials", "**/.aws/credentials"),
)


class Auditor(NamedTuple):
    """A tool that `cas audit` and `cas check` run when given no report."""

    name: str
    command: Command = ()  # none for `NAME = true`: the one that cas composes for that tool
    format: Text | None = None
    ok_statuses: Statuses | None = None
    pattern: Text | None = None
    timeout: Seconds | None = None
    baseline: Flag | None = None
    setup: Command = ()


class Goal(NamedTuple):
    """Bring the findings that these filters choose down to `target`."""

    name: Text
    rules: Texts = ()
    tools: Texts = ()
    paths: Texts = ()
    owners: Texts = ()
    severity: Severities = ()
    target: Amount = 0
    by: Day | None = None


class Budget(NamedTuple):
    """New findings that these filters choose pass while there are at most `max` of them in all."""

    max: Amount
    rules: Texts = ()
    tools: Texts = ()
    paths: Texts = ()
    owners: Texts = ()
    severity: Severities = ()


class Settings(NamedTuple):
    max_file_size: Size = 100 << 20
    secrets: Texts = SECRETS
    exclude: Texts = ()
    include: Texts = ()
    strip_prefix: Texts = ()
    fail_on: Severity = "info"
    audits: tuple[Auditor, ...] = ()
    forbid: Forbidden = ()
    budgets: tuple[Budget, ...] = ()
    goals: tuple[Goal, ...] = ()
    remote: Text | None = None
    views: Views = ()
    amp_out: Text = ".amp/effect-migrate"
    amp_keep: Count = 20
    status_path: Text | None = None
    ai_workspace_impl: Text | None = None
    git_author: Text = "cas <checkpoint@cas.invalid>"
