"""A finding or a silencer in its code, as an acceptance records it and later looks for it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from cas.diff.comparison import Silencer
from cas.findings.lines import Source
from cas.findings.model import Finding
from cas.findings.structure import Definition, structure_of
from cas.findings.words import telling
from cas.gate.accept.files import SILENCER
from cas.store.objects import BLOB, hash_of

Subject = Finding | Silencer

RECORDED = 4  # how many lines an acceptance keeps from above its own, and from below
_SEARCHED = 12  # how far away those lines may be later
_LONG_LINE = 100  # tokens
_OWN_NAME = "\0"  # stands for the name of the definition around a line, so that it may be renamed
# A formatter may change white space, quotes and commas. All else on a line counts.
_TOKEN = re.compile(r"""\w+|[^\w\s'",;]""")


def fingerprint(tokens: Iterable[str], own_name: str) -> str:
    text = " ".join(_OWN_NAME if token == own_name else token for token in tokens)
    return hash_of(BLOB, text.encode())[:8].hex()


def without_name(message: str, own_name: str) -> str:
    return re.sub(rf"\b{re.escape(own_name)}\b", _OWN_NAME, message) if own_name else message


def own_name_of(definition: str | None) -> str:
    return (definition or "").rpartition(".")[2]


class Line:
    """A line of a source, with the definition that holds it. Line 0 stands for the file as a whole."""

    def __init__(self, file: str, source: Source, number: int) -> None:
        self._file = file
        self._source = source
        self._number = number

    def _tokens(self, number: int) -> list[str]:
        return _TOKEN.findall(self._source.quote(number) or "")

    @cached_property
    def _holder(self) -> Definition | None:
        return structure_of(self._file, self._source).holder(self._number) if self._number else None

    @property
    def definition(self) -> str | None:
        return self._holder.full_name if self._holder else None

    @cached_property
    def code(self) -> str:
        return fingerprint(self._tokens(self._number), own_name_of(self.definition))

    @cached_property
    def possible_codes(self) -> set[str]:
        """`code` is one of these. They need no parsing: any word could be the name of its definition."""
        tokens = self._tokens(self._number)
        if len(tokens) > _LONG_LINE:
            return {self.code}
        return {fingerprint(tokens, name) for name in {"", *tokens}}

    def _words(self, number: int) -> set[str]:
        return telling(self._source.words(number) - {own_name_of(self.definition)})

    @property
    def words(self) -> set[str]:
        """Those that may tell this line from others."""
        return self._words(self._number)

    def _beside(self, numbers: Iterable[int]) -> dict[str, set[str]]:
        """Lines such as `else:` or `}` stand beside everything, so they are passed over."""
        lines = ((number, words) for number in numbers if (words := self._words(number)))
        name = own_name_of(self.definition)
        return {fingerprint(self._tokens(number), name): words for number, words in islice(lines, _SEARCHED)}

    @cached_property
    def above(self) -> dict[str, set[str]]:
        """The fingerprints and the words of the lines above it in its definition, nearest first."""
        return self._beside(range(self._number - 1, self._holder.start - 1 if self._holder else 0, -1))

    @cached_property
    def below(self) -> dict[str, set[str]]:
        last = self._holder.end if self._holder else len(self._source.raw)
        return self._beside(range(self._number + 1, last + 1))


class Spot:
    """A finding or a silencer. `line` is None if there is no source to look at.

    `lines` holds the file's lines that are known so far, since a minified one has thousands of findings.
    """

    def __init__(self, subject: Subject, source: Source | None, lines: dict[int, Line]) -> None:
        self.subject = subject
        self.file = subject.file
        if isinstance(subject, Silencer):
            self.tool, self.rule, self.severity, self.message = None, SILENCER, "info", subject.text
            self.number, self.column = subject.line, 0
            anchor = _silenced_line(subject, source) if source else 0
        else:
            self.tool, self.rule, self.severity, self.message = subject[:4]
            span = [part or 0 for part in subject.range or (0, 0, 0, 0)]
            self.number, self.column = span[:2]
            # Tools give a finding about a whole file an empty range at its start, whatever stands there.
            anchor = 0 if span == [1, 1, 1, 1] else self.number
        self.line = (
            lines.setdefault(anchor, Line(self.file, source, anchor)) if self.file and source else None
        )

    @property
    def definition(self) -> str | None:
        return self.line.definition if self.line else None


def _silenced_line(silencer: Silencer, source: Source) -> int:
    """A silencer on a line of its own is known by the code below it, which is what it hides."""
    if (source.quote(silencer.line) or "").strip() != silencer.text.partition("\n")[0].strip():
        return silencer.line
    below = range(silencer.line + silencer.text.count("\n") + 1, len(source.raw) + 1)
    return next((number for number in below if source.text(number)), silencer.line)
