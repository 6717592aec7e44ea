"""Checkstyle XML, which many tools write and which names none of them."""

from __future__ import annotations

from cas.findings.model import NO_FILE
from cas.readers.fields import Collector, excerpt, position_from_text


class Reader(Collector):
    # For reading by sections: an item up to its file's name, and the elements around the items.
    ITEM = rb'<file\s++name=("[^"<]*+")'
    PARENTS = ("checkstyle",)

    def __init__(self) -> None:
        super().__init__("")
        self._path = NO_FILE

    def visit(self, name: str, attributes: dict[str, str]) -> None:
        get = attributes.get
        if name in ("file", "/file"):
            self._path = get("name", NO_FILE)
        elif name == "error":
            start = position_from_text(get("line")), position_from_text(get("column"))
            self.add(self._path, start, get("source"), get("severity", "error"), get("message", ""))
        elif name == "exception":
            self.audit.fail(f"the tool failed on {excerpt(self._path) or 'a file'}")
