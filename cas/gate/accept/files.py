"""An acceptance, and the file that holds it.

Each has a file of its own, named after its contents, so that two branches never write the same path.
"""

from __future__ import annotations

import re
from datetime import date
from typing import Any, NamedTuple

from cas.errors import InputError
from cas.log import info
from cas.save.files import ProjectFiles
from cas.settings import ACCEPTED, parse_toml
from cas.settings.kinds import Amount, Count, Day, Severity, Text
from cas.store.objects import BLOB, hash_of
from cas.text import decode

SILENCER = "silencer"  # stands in the place of a rule


class Acceptance(NamedTuple):
    """A reason to let one finding pass, and what tells that finding from all others.

    A silencer's has the rule `silencer`, no tool, and its text as the message.
    """

    path: Text  # of the acceptance's own file
    reason: Text
    rule: Text
    until: Day | None = None  # the last day on which it holds
    tool: Text | None = None
    severity: Severity = "info"
    message: Text | None = None
    file: Text | None = None
    line: Amount = 0  # as it was then; only a finding with no source is looked for by it
    definition: Text | None = None  # the function or class that held it
    # The code is kept as hashes, because a copy of a flagged line, such as a secret, would be flagged too.
    code: Text | None = None
    above: Text | None = None
    below: Text | None = None
    # Its place among the findings that had the same code and message in the same definition.
    twin: Count = 1
    twins: Count = 1

    @property
    def is_for_a_silencer(self) -> bool:
        return self.tool is None and self.rule == SILENCER

    def is_overdue(self, today: date) -> bool:
        return self.until is not None and today > self.until

    def encode(self) -> bytes:
        import tomli_w

        defaults = Acceptance._field_defaults
        fields = {key: value for key, value in self._asdict().items() if value != defaults.get(key)}
        del fields["path"]
        try:
            data = tomli_w.dumps(fields).encode()
        except UnicodeEncodeError:
            raise InputError(
                f"An acceptance cannot hold {self.file!r} or its reason: they must be valid Unicode"
            ) from None
        _parse("the new acceptance", data)  # a file that cannot be read back would stop every check
        return data

    def named(self) -> Acceptance:
        """This acceptance with the path of a new file."""
        rule = re.sub(r"[^A-Za-z0-9]+", "-", self.rule)[:40].strip("-")
        return self._replace(path=f"{ACCEPTED}/{rule}-{hash_of(BLOB, self.encode())[:6].hex()}.toml")

    def to_json(self) -> dict[str, Any]:
        shown = ("path", "reason", "tool", "rule", "message", "file", "line")
        return {key: getattr(self, key) for key in shown} | {"until": self.until and self.until.isoformat()}


def _parse(path: str, data: bytes) -> Acceptance:
    from cas.settings.tables import fields_of

    table = parse_toml(path, decode(data))
    acceptance = Acceptance(path, **fields_of(Acceptance, table, path, "reason", "rule", but="path"))
    if not acceptance.reason.strip():
        raise InputError(f"In {path}, `reason` is blank", "Say why the finding may stay")
    return acceptance


def read_acceptances(files: ProjectFiles, *, strict: bool = True) -> tuple[Acceptance, ...]:
    """Unless `strict`, broken files are passed over: a change must be able to mend those of its base."""
    found = []
    for name in sorted(files.names_in(ACCEPTED)):
        path = f"{ACCEPTED}/{name}"
        # macOS leaves `._name` beside each file on other file systems, and editors leave `.#name`.
        if name.endswith(".toml") and not name.startswith(".") and (data := files.read(path)) is not None:
            try:
                found.append(_parse(path, data))
            except InputError as error:
                if strict:
                    raise
                info("Passing over an acceptance: %s", error.message)
    return tuple(found)
