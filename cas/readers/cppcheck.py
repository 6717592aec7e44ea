"""cppcheck's `--xml`."""

from __future__ import annotations

from cas.readers.fields import Collector, position_from_text


class Reader(Collector):
    # For reading by sections: an item up to its file's name, and the elements around the items.
    ITEM = rb'<error\s[^<]*+<location(?:\s[^<]*?)??\sfile=("[^"<]*+")'
    PARENTS = ("results", "errors")

    def __init__(self) -> None:
        super().__init__("cppcheck")
        self._error: dict[str, str] = {}
        self._place: dict[str, str] = {}

    def visit(self, name: str, attributes: dict[str, str]) -> None:
        if name == "cppcheck":
            self.audit.version = attributes.get("version")
        elif name == "error":
            self._error, self._place = attributes, {}
        elif name == "location":
            self._place = self._place or attributes  # the later ones are the steps that led there
        elif name == "/error" and self._error.get("id") != "checkersReport":
            error, place = self._error.get, self._place.get
            start = position_from_text(place("line")), position_from_text(place("column"))
            self.add(place("file"), start, error("id"), error("severity"), error("msg", ""))
