"""The ways in which tools print one finding as text.

Every repeat in these patterns is possessive or bounded, so that a long line costs linear time.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from cas.findings.model import NO_FILE
from cas.readers import github
from cas.readers.fields import UNKNOWN_RULE, position, position_from_text
from cas.readers.origin import Origin

# A quote or a bar before the colon means quoted source code, not a path.
_PATH = r'(?P<path>(?:[A-Za-z]:(?=[\\/])|file:(?:/++[A-Za-z]:)?)?[^:"|]{1,4096}+)'
_PLACE = (
    _PATH + r"(?::cell (?P<cell>\d++))?:(?P<line>\d++)"
    r"(?::(?P<column>\d++)(?::(?P<end_line>\d++):(?P<end_column>\d++))?)?"
)
_LOCATED = re.compile(_PLACE + r": (?P<rest>.+)")
_ARROW = re.compile(r"--> " + _PLACE + "$")
_WHOLE_MODULE = re.compile(_PATH + r"(?:(?<=\.py)|(?<=\.pyi)): (?P<rest>error: .+)")
_TSC = re.compile(
    r'(?:(?P<path>[^"|]{1,4096}?)(?:\((?P<line>\d++),(?P<column>\d++)\):|:(?P<row>\d++):(?P<at>\d++) -) )?'
    r"(?P<severity>error|warning|message) (?P<rule>TS\d++): (?P<message>.*)"
)
_GRADED = re.compile(r"(fatal error|error|warning|note|remark|info):(?: |$)(.*)")
_PYLINT = re.compile(r"([CRWEFI])\d{4}: (.*)")
_CODED = re.compile(r"([A-Z]{1,10}\d{1,5}):? (\[\*\] )?(.*)")
_NAMED = re.compile(r"([a-z][a-z0-9-]*+): (\[\*\] )?(.*)")
_RUFF_GRADED = re.compile(r"(error|warning|info)\[([\w-]++)\]:? ?(\[\*\]:? )?(.*)")
_MYPY_CODE = re.compile(r"(?:^| )\[([a-z][a-z0-9-]*+)\]$")
_GCC_OPTION = re.compile(r" \[(?:-Werror,)?(-[Wf][^\[\] ]*+)\]$")
_PYLINT_SYMBOL = re.compile(r" \(([a-z][a-z0-9-]*+)\)$")
# Source code behind a gutter, or a line of the diff that ruff shows under a finding.
_EXCERPT = re.compile(r"[+]{0,3}\d*+ *+\|(?: |$)|(?:\d++ \+|-) ")
# What compilers print around a finding: how they got there, a related place, and advice.
_CONTEXT = re.compile(
    r"(?:In file included |inlined )?from [^ ].{0,4096}?:\d++(?::\d++)?[,:]$"
    r"|[^ :]++(?::\d++)*+:(?: In |  | At (?:top level|global scope))|::: |(?:= )?(?:help|info|note): "
    r"|[^:]++(?:(?<=\.[jt]s)|(?<=\.[jt]sx)|(?<=\.[cm][jt]s)|(?<=\.json)|(?<=\.vue))"
    r":\d++(?::\d++(?: - (?!error|warning).*)?)?$"
)
_PYTHON_WARNING = re.compile(r"\w*Warning: ")
_POSITIONS = ("line", "column", "end_line", "end_column")
_PYTHON = (".py", ".pyi", ".ipynb")
_MAX_WORDED = 20_000  # a dialect's pattern may backtrack, so it is not tried on a longer line
_CLOCK = re.compile(r"(?:^|[\s\[(]|\dT)\d\d?$")
_PYLINT_TYPES = {"C": "convention", "R": "refactor", "W": "warning", "E": "error", "F": "fatal", "I": "info"}
_MAX_WRAPPED_LINES = 40


class Line(NamedTuple):
    """One finding. `style` is a tool's name, a word for a layout that several tools share, or empty."""

    style: str
    path: str
    span: tuple[int, int, int, int]
    rule: str
    grade: str  # the tool's own word for the severity
    message: str
    cell: int = 0
    fixable: bool = False


_NOWHERE = Line("", NO_FILE, (0, 0, 0, 0), UNKNOWN_RULE, "warning", "")


class Scanner:
    """Sorts lines into the findings that they give, and the `leftover` ones that are part of none."""

    def __init__(self, lines: list[str], origin: Origin) -> None:
        self._lines = lines
        self._origin = origin
        self.found: list[Line] = []
        self.leftover: list[str] = []
        self.looks_back = False  # whether a finding before these lines would have changed the result
        at = settled = 0
        while at < len(lines):
            text = lines[at].strip()
            at += 1
            if not text or (_EXCERPT.match(text) and not origin.pattern):
                continue
            found, at = self._finding(text, at) if origin.pattern or ":" in text else (None, at)
            if found:
                self.found.append(found)
                settled = len(self.leftover)
            elif _is_underline(text):
                self.looks_back |= not self.found
                if self.found and self.found[-1].style == "coded":
                    del self.leftover[settled:]  # flake8 quotes a whole string of several lines
                settled = len(self.leftover)
            elif not self._is_part(text, at):
                self.leftover.append(text)

    def ends_at_blank(self) -> bool:
        """Whether the last line is blank, and no finding goes on past it, as one of pylint's may."""
        located = filter(None, (_LOCATED.match(line.strip()) for line in self._lines if ": " in line))
        return self._lines[-2:] == ["", ""] and not any(_PYLINT.match(match["rest"]) for match in located)

    def _is_quoted(self, at: int) -> bool:
        """Whether the line before `at` is source code that is shown under a finding, and may be anything."""
        return at < len(self._lines) and _is_underline(self._lines[at])

    def _is_part(self, text: str, at: int) -> bool:
        if text.startswith("--> "):
            return at > 1 and self._lines[at - 2].startswith(("info: ", "help: "))  # a related place
        heads_arrow = at < len(self._lines) and self._lines[at].lstrip().startswith("--> ")
        return (
            self._is_quoted(at)
            or bool(_CONTEXT.match(text))
            or (heads_arrow and _headed(_NOWHERE, text, "ruff") is not None)
        )

    def _finding(self, text: str, at: int) -> tuple[Line | None, int]:
        """The finding that starts with `text`, which is the line before `at`, and the first line after it."""
        lines = self._lines
        if pattern := self._origin.pattern:
            match = re.search(pattern, lines[at - 1])
            return match and _line("", {"message": text} | _groups(match)), at
        if self._is_quoted(at):
            return None, at
        if text.startswith("::") and (groups := github.groups_of(text)):
            return _line(groups.get("tool", ""), groups), at
        if " TS" in text and (match := _TSC.match(text)):
            return _tsc(match, lines, at)
        if match := _ARROW.match(text):
            is_own = at > 1 and not match["path"].endswith(".rs")  # rustc's headers lack their lint
            return _headed(_place(match), lines[at - 2].strip(), "ruff") if is_own else None, at
        match = _LOCATED.match(text) or _WHOLE_MODULE.match(text)
        if match and not _CLOCK.search(match["path"][-4:]):
            found, end = _located(_place(match), match["rest"], lines, at)
            # The layouts of Python's linters are certain, which spares their long reports the dialects.
            if found and found.rule != UNKNOWN_RULE and found.path.endswith(_PYTHON):
                return found, end
            return (worded, at) if (worded := self._in_dialect(text)) else (found, end)
        return None if _CONTEXT.match(text) else self._in_dialect(text), at

    def _in_dialect(self, text: str) -> Line | None:
        for tool, pattern in self._patterns if len(text) < _MAX_WORDED else ():
            if match := pattern.fullmatch(text):
                dialect = self._origin.dialects[tool]
                return _line(tool, {"severity": dialect.severity, "rule": dialect.rule} | _groups(match))
        return None

    @cached_property
    def _patterns(self) -> list[tuple[str, re.Pattern[str]]]:
        dialects = sorted(self._origin.dialects.items(), key=lambda item: item[0] != self._origin.tool)
        return [(tool, re.compile(pattern)) for tool, dialect in dialects for pattern in dialect.findings]


def is_fresh_start(line: str, *, after_blank: bool) -> bool:
    """Whether the lines before this one are scanned as if the text ended there.

    `after_blank` says that their scanner `ends_at_blank`, or finds nothing.
    """
    is_own = bool(line[:1].strip()) and not line.startswith("--> ") and not _is_underline(line)
    return is_own and (after_blank or bool(_LOCATED.match(line)))


def _is_underline(line: str) -> bool:
    return line.endswith(("^", "~", "~...", "^...")) and not line.strip(" \t^~.")


def _groups(match: re.Match[str]) -> dict[str, str]:
    return {name: value for name, value in match.groupdict().items() if value}


def _line(style: str, groups: Mapping[str, str]) -> Line:
    get = groups.get
    line, column, end_line, end_column = (position_from_text(get(name)) for name in _POSITIONS)
    span = (line, column, end_line or (end_column and line), end_column)
    rule, message = get("rule", "").strip().replace(" ", "-") or UNKNOWN_RULE, get("message", "").strip()
    path, grade = get("file", NO_FILE).strip(), get("severity", "warning")
    return Line(style, path, span, rule, grade, message, fixable="fixable" in groups)


def _place(match: re.Match[str]) -> Line:
    if match.re is _WHOLE_MODULE:
        return _NOWHERE._replace(path=match["path"])
    path, cell, line, column, end_line, end_column = match.group("path", "cell", *_POSITIONS)
    # mypy, which alone prints an end, counts its last column in.
    end = (position_from_text(end_line), position(position_from_text(end_column) + 1)) if end_line else (0, 0)
    span = (position_from_text(line), position_from_text(column), *end)
    return Line("", path, span, UNKNOWN_RULE, "warning", "", position_from_text(cell) if cell else 0)


def _located(place: Line, rest: str, lines: list[str], at: int) -> tuple[Line | None, int]:
    """The finding that `rest` describes, and the first line after it."""
    if match := _GRADED.match(rest):
        place = place._replace(grade=match[1], message=match[2])
        return _mypy(place, lines, at) if place.path.endswith((".py", ".pyi")) else (_compiler(place), at)
    if (match := _PYLINT.match(rest)) and (found := _pylint(place, match, lines, at)):
        return found
    # gcc indents the steps that led to a finding.
    if rest.startswith(" ") or _PYTHON_WARNING.match(rest):
        return None, at
    if place.span[1] or _CODED.match(rest):
        return _headed(place, rest, "coded") or place._replace(message=rest), at
    # With no column, only the path tells a finding from a line of a log.
    is_path = " " not in place.path and bool(re.search(r"\.[A-Za-z]\w*+$|file$", place.path))
    return place._replace(message=rest) if is_path else None, at


def _headed(place: Line, header: str, style: str) -> Line | None:
    """The finding of a header that starts with its rule, as those of flake8, ruff and ty do."""
    if match := _RUFF_GRADED.match(header):
        return place._replace(
            style="named", grade=match[1], rule=match[2], message=match[4], fixable=bool(match[3])
        )
    if match := _CODED.match(header):
        style = "ruff" if match[2] else style
    elif (match := _NAMED.match(header)) and not _GRADED.match(header):
        # In preview mode ruff prints a rule's name in place of its code.
        style = "ruff" if style == "ruff" or match[2] or match[1] == "invalid-syntax" else "named"
    else:
        return None
    return Line(style, place.path, place.span, match[1], "error", match[3], place.cell, bool(match[2]))


def _mypy(found: Line, lines: list[str], at: int) -> tuple[Line, int]:
    message = found.message
    if found.grade == "error" and not _MYPY_CODE.search(message):
        # `--pretty` wraps a message, whose last line then ends with the code.
        for end in range(at, min(at + _MAX_WRAPPED_LINES, len(lines))):
            if not lines[end] or lines[end].startswith("    ") or _LOCATED.match(lines[end]):
                break
            if _MYPY_CODE.search(lines[end]):
                message, at = " ".join([message, *map(str.strip, lines[at : end + 1])]).strip(), end + 1
                break
    if code := _MYPY_CODE.search(message):
        return found._replace(style="mypy", rule=code[1], message=message[: code.start()].rstrip()), at
    return found._replace(style="python", message=message), at


def _compiler(found: Line) -> Line:
    if option := _GCC_OPTION.search(found.message):
        rule = option[1].replace("-Werror=", "-W")
        return found._replace(style="gcc", rule=rule, message=found.message[: option.start()])
    suffix = found.path.rpartition(".")[2].lower()
    is_c = suffix in ("c", "h", "cc", "hh", "cpp", "hpp", "cxx", "hxx", "c++", "tcc", "inl", "m", "mm")
    return found._replace(style="compiler" if is_c else "")


def _pylint(place: Line, match: re.Match[str], lines: list[str], at: int) -> tuple[Line, int] | None:
    parts = [match[2]]
    while not (symbol := _PYLINT_SYMBOL.search(parts[-1])) or (
        len(parts) > 1 and parts[0].startswith("Similar lines") and symbol[1] != "duplicate-code"
    ):
        if at == len(lines) or _LOCATED.match(lines[at]):
            return None
        parts.append(lines[at])
        at += 1
    message = "\n".join(parts)[: -len(symbol[0])]
    return place._replace(style="pylint", rule=symbol[1], grade=_PYLINT_TYPES[match[1]], message=message), at


def _tsc(match: re.Match[str], lines: list[str], at: int) -> tuple[Line, int]:
    parts = [match["message"]]
    while at < len(lines) and lines[at].startswith("  ") and not _TSC.match(lines[at].strip()):
        parts.append(lines[at])
        at += 1
    line = position_from_text(match["line"] or match["row"])
    span = (line, position_from_text(match["column"] or match["at"]), 0, 0)
    return Line("tsc", match["path"] or NO_FILE, span, match["rule"], match["severity"], "\n".join(parts)), at
