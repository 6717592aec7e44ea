"""Settings, from `cas.toml` or `[tool.cas]` of pyproject.toml."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import Any

from cas.errors import InputError
from cas.settings.model import ACCEPTED, FILE_NAME, VIEWS, Auditor, Budget, Goal, Settings
from cas.text import Text, decode

__all__ = [
    "ACCEPTED",
    "FILE_NAME",
    "VIEWS",
    "Auditor",
    "Budget",
    "Goal",
    "Settings",
    "load_settings",
    "parse_toml",
    "read_settings",
]


def parse_toml(name: str, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}", "Mend it and try again") from None


def _table(name: str, data: bytes | None) -> dict[str, Any] | None:
    if data is None:
        return None
    text = decode(data)
    # Importing the parser and reading a long pyproject.toml costs as much as a whole `latest`.
    if name != FILE_NAME and not re.search(r"""cas(?<![\w-]cas)["']?[ \t]*[].=]""", text):
        return None
    table = parse_toml(name, text)
    tools = table.get("tool")
    # A cas.toml may be a table pasted from pyproject.toml, but then keys beside it would go unread.
    if (
        isinstance(tools, dict)
        and isinstance(tools.get("cas"), dict)
        and (name != FILE_NAME or len(table) == 1)
    ):
        return dict(tools["cas"])
    return table if name == FILE_NAME else None


def load_settings(root: str, note: Callable[[str], None] = lambda text: None) -> Settings:
    """The settings of the project in a folder."""

    def read(name: str) -> bytes | None:
        try:
            with open(os.path.join(root, name), "rb") as file:
                data = file.read()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}") from error
        if not data.isascii() and not (text := Text.of(data)).is_unicode and _table(name, data):
            note(
                f"{name} is not Unicode, and was read as {text.encoding}. If that is wrong, save it as UTF-8"
            )
        return data

    return read_settings(read)


def read_settings(read: Callable[[str], bytes | None]) -> Settings:
    """The settings among the files that `read` gives. `cas.toml` wins over pyproject.toml as a whole."""
    for name in (FILE_NAME, "pyproject.toml"):
        table = _table(name, read(name))
        if table:
            from cas.settings.tables import settings_of

            return settings_of(table, name)
        if table is not None:
            break
    return Settings()
