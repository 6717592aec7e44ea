"""A linter's settings file as entries, so that two versions can be compared whatever their layout."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cas.text import decode

Entry = tuple[str, ...]  # the words of one setting: its keys and then one value, as far as they can be told
ANYTHING: Entry = ()  # stands for a change that cannot be put into words

_WORD = r"[\w@./*!^$|?\\-]+"
_COMMENT = r"(?m)^[ \t]*(?:#|;|//).*|[ \t](?:#|;|//)[ \t].*"
_TURNS_OFF = r"(?:extend-)?(?:ignore|per-file-ignores|exclude)|disable|disable_error_code"
_TURNS_ON = r"(?:extend-)?select|enable|enable_error_code"
_ALSO_STEERS = ("project", "requires-python")  # tools infer the version that they check for from it
# These replace a default. So their arrival turns off rules or files that no entry mentions.
_REPLACING_KEYS = frozenset({"select", "include", "only"})


def entries_of(name: str, data: bytes | None, section: str = "") -> list[Entry]:
    """In the file's order. `section` is the tool's part of a file that it shares."""
    text = "\n".join(decode(data or b"").splitlines())
    parsed = _parsed(name, text)
    if parsed is None:
        found = list(_pieces(text, section))
    else:
        keys = tuple(section.split(".")) if section else ()
        leaves = (
            leaf for leaf in _leaves(parsed, ()) if leaf[: len(keys)] == keys or leaf[:2] == _ALSO_STEERS
        )
        found = sorted(leaf[len(keys) :] for leaf in leaves)
    return found + [(key,) for key in sorted(_REPLACING_KEYS) if any(key in entry for entry in found)]


def differences(old: list[Entry], new: list[Entry]) -> list[Entry]:
    """The entries that came or went, without those that plainly make the tool check more."""
    before, after = Counter(old), Counter(new)
    removed, added = before - after, after - before
    found = [entry for entry in removed if not _is_listed_under(_TURNS_OFF, entry)]
    found += [entry for entry in added if not _is_listed_under(_TURNS_ON, entry)]
    # A later entry may override an earlier one, so a new order is a change too.
    kept = ([entry for entry in side if entry not in removed and entry not in added] for side in (old, new))
    return found if next(kept) == next(kept) else [*found, ANYTHING]


def _is_listed_under(key: str, entry: Entry) -> bool:
    is_negated = any(word.startswith("!") for word in entry)
    return not is_negated and any(re.fullmatch(key, word) for word in entry[:-1])


def _parsed(name: str, text: str) -> Any:
    """None for another format, or a dialect such as JSON with comments."""
    with suppress(ValueError, RecursionError):
        if name.endswith(".toml"):
            import tomllib

            return tomllib.loads(text)
        if name.endswith(".json"):
            import json

            return json.loads(text or "{}")
    return None


def _leaves(value: Any, keys: Entry) -> Iterator[Entry]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, keys)
    else:
        yield (*keys, str(value))


def _pieces(text: str, section: str) -> Iterator[Entry]:
    """What stands between commas and line ends, which serves for INI, YAML, scripts and ignore files."""
    for part in re.split(r"(?m)^(?=\[)", re.sub(_COMMENT, "", text)):
        if not section or part.lstrip("[").startswith(section):
            pieces = (tuple(re.findall(_WORD, piece)) for piece in re.split(r"[,\n]", part))
            yield from (piece for piece in pieces if piece and piece != (section,))
