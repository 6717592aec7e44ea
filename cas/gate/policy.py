"""What the gate lets pass, and what a change does to that."""

from __future__ import annotations

from datetime import date
from typing import Any, NamedTuple

from cas.errors import InputError
from cas.history.filters import check_severities
from cas.save.files import ProjectFiles
from cas.settings import Budget, Settings

FORBIDDABLE = ("silenced", "unchecked", "deleted", "escalated")


class Policy(NamedTuple):
    """The part of the settings that decides a verdict, wherever it was read from."""

    fail_on: str
    forbid: tuple[str, ...]
    budgets: tuple[Budget, ...]
    exclude: tuple[str, ...]
    max_file_size: int

    def with_options(self, fail_on: str | None, forbid: tuple[str, ...]) -> Policy:
        """`--fail-on` replaces its setting, and `--forbid` adds to its own."""
        check_severities([fail_on or self.fail_on])
        if unknown := [kind for kind in forbid if kind not in FORBIDDABLE]:
            raise InputError(f"{unknown[0]!r} cannot be forbidden", f"Use one of {', '.join(FORBIDDABLE)}")
        kinds = tuple(kind for kind in FORBIDDABLE if kind in (*self.forbid, *forbid))
        return self._replace(fail_on=fail_on or self.fail_on, forbid=kinds)


def read_policy(files: ProjectFiles) -> Policy:
    settings = files.settings
    return Policy(
        settings.fail_on, settings.forbid, settings.budgets, settings.exclude, settings.max_file_size
    )


def changed_settings(before: ProjectFiles, after: ProjectFiles) -> dict[str, tuple[Any, Any]]:
    """Each key of cas's settings that differs, with both values as plain data."""
    try:
        old = _by_key(before.settings)
    except InputError:  # the change mends them
        old = {}
    new = _by_key(after.settings)
    return {key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}


def _by_key(settings: Settings) -> dict[str, Any]:
    keys = {name.replace("_", "-"): _plain(value) for name, value in settings._asdict().items()}
    return keys | {f"audits.{entry.pop('name')}": entry or True for entry in keys.pop("audits")}


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        fields = value._asdict().items()
        return {name.replace("_", "-"): _plain(each) for name, each in fields if each not in (None, ())}
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value.isoformat() if isinstance(value, date) else value
