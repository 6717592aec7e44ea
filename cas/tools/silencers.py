"""Finding the suppressions in a source file, and the lines that each one covers."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from posixpath import split, splitext
from typing import NamedTuple

from cas.findings.grammars import grammar_of
from cas.findings.lines import Source, has_word, indent_of
from cas.findings.structure import ATTRIBUTE, COMMENT, Remark, Span, structure_of
from cas.text import decode
from cas.tools.silencer_forms import Form

_LONGEST_DIRECTIVE = 100  # lines
_PAIRS = ((b"(", b")"), (b"/*", b"*/"), (b"<!--", b"-->"))
_DOCUMENTS = (".md", ".markdown", ".mdx", ".rst", ".txt")
_FENCE_SPAN_OR_COMMENT = (
    rb"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)"
    rb"|(?<!`)(`++)[^\n]*?(?<!`)\2(?!`)"
    rb"|(<!--.*?-->)|<!--.*"  # if one comment is never closed, no later one is
)
_HERE_DOCUMENT = rb"""(?<!<)<<-?[ \t]*['"]?([A-Za-z_]\w*)"""
_GOES_ON = rb"\s*(?:(?:then|do|else|elif|fi|done|esac)\b|[{})|&])"  # a shell's compound command
_CRATE_ROOTS = ("lib", "main", "mod")

# By rule, the line and column of each comment that turns it back on. Those under "" turn every rule on.
_Endings = dict[str, list[tuple[int, int]]]


class Suppression(NamedTuple):
    """What one comment or attribute silences by one form. With no `rules`, it is every rule."""

    form: Form
    remark: Remark
    rules: tuple[str, ...]
    span: Span  # the lines that it covers
    modules: str | None = None  # it also covers the file of this path and any ending, and the folder

    @property
    def text(self) -> str:
        """The whole comment or attribute, on one line."""
        return " ".join(map(str.strip, self.remark.text.splitlines()))

    @property
    def is_file_wide(self) -> bool:
        return self.form.reach in ("file", "head") or (
            self.form.reach == "module" and self.remark.column == 1
        )

    @property
    def is_open_ended(self) -> bool:
        """Whether it covers whatever follows it, and belongs to no one statement."""
        return self.form.reach in ("region", "module") or (self.form.reach == "scope" and self.remark.alone)

    def covers(self, line: int) -> bool:
        return self.is_file_wide or self.span[0] <= line <= self.span[1]

    def covers_module(self, path: str) -> bool:
        if self.modules is None:
            return False
        return splitext(path)[0] == self.modules or f"/{path}".startswith(
            f"/{self.modules}".rstrip("/") + "/"
        )


def rules_named(found: re.Match[str]) -> tuple[str, ...]:
    listed = found.groupdict().get("rules") or ""
    return tuple(dict.fromkeys(re.findall(r"[^\s,\"'\[\]{}]+", listed)))


def _squeezed(text: str) -> bytes:
    return "".join(text.lower().split()).encode()


def holds_words(data: bytes, forms: Iterable[Form]) -> bool:
    """Whether a file may hold one of these forms. Most do not, and this does not even split its lines."""
    text = decode(data).encode("utf-8", "replace").translate(None, b" \t").lower()
    return any(word in text for word in {_squeezed(form.word) for form in forms})


def marked_lines(source: Source, forms: Iterable[Form]) -> list[int]:
    """The lines that hold the words of these forms, or continue one that does. This parses nothing."""
    text, marked = b"\n".join(source.bare).lower(), set[int]()
    for word in {_squeezed(form.word) for form in forms}:
        first = 1
        for before in text.split(word)[:-1]:
            first += before.count(b"\n")
            marked.update(range(first, _last_line(source.bare, first) + 1))
    return sorted(marked)


def _last_line(lines: Sequence[bytes], first: int) -> int:
    """The line that closes a bracket or a comment which this one leaves open."""
    line = lines[first - 1]
    closers = [closer for opener, closer in _PAIRS if line.rfind(opener) > line.rfind(closer)]
    following = enumerate(lines[first : first + _LONGEST_DIRECTIVE] if closers else (), first + 1)
    return next((number for number, later in following if closers[-1] in later), first)


def suppressions_in(path: str, source: Source, forms: Iterable[Form]) -> list[Suppression]:
    """A file is parsed only if it holds the word of a form."""
    text, file = b"\n".join(source.bare).lower(), _File(path, source)
    return [each for form in forms if _squeezed(form.word) in text for each in file.suppressions(form)]


class _File:
    def __init__(self, path: str, source: Source) -> None:
        self._path, self._source, self._lines = path, source, source.raw

    @cached_property
    def _remarks(self) -> list[Remark]:
        if self._path.lower().endswith(_DOCUMENTS):
            return list(self._document_comments())
        remarks = structure_of(self._path, self._source).remarks
        quoted = set() if grammar_of(self._path) else set(self._here_documents())
        return [remark for remark in remarks if remark.line not in quoted]

    def _here_documents(self) -> Iterator[int]:
        """The lines of the strings that a shell script starts with `<<`."""
        words = [line.lstrip(b"\t") for line in self._lines]
        last_seen, end = {word: number for number, word in enumerate(words, 1)}, 0
        for number, line in enumerate(self._lines, 1):
            for word in re.findall(_HERE_DOCUMENT, line):
                if end < number < last_seen.get(word, 0):  # one that nothing ends is a shift of bits
                    end = words.index(word, number) + 1
                    yield from range(number + 1, end + 1)

    def _document_comments(self) -> Iterator[Remark]:
        """In prose `#` starts a heading, and what is set as code is only an example."""
        text = b"\n".join(self._lines)
        line, counted = 1, 0
        for found in re.finditer(_FENCE_SPAN_OR_COMMENT, text):
            if comment := found[3]:
                line, counted = line + text.count(b"\n", counted, found.start()), found.start()
                before, end = text[text.rfind(b"\n", 0, counted) + 1 : counted], line + comment.count(b"\n")
                alone = not before.strip()
                subject, whole = (end + alone, end + alone), (1, len(self._lines))
                yield Remark(COMMENT, comment.decode(), line, len(before) + 1, end, alone, subject, whole)

    @cached_property
    def _first_code(self) -> int:
        comments = (each for each in self._remarks if each.alone and each.kind == COMMENT)
        quiet = {line for each in comments for line in range(each.line, each.end_line + 1)}
        code = (
            number
            for number, line in enumerate(self._lines, 1)
            if line.strip() and number not in quiet and not line.startswith(b"#!")
        )
        return next(code, len(self._lines) + 1)

    def suppressions(self, form: Form) -> Iterator[Suppression]:
        word, kind = _squeezed(form.word), ATTRIBUTE if form.attribute else COMMENT
        remarks = [each for each in self._remarks if each.kind == kind and word in _squeezed(each.text)]
        endings: _Endings = defaultdict(list)
        for remark in remarks if form.until else ():
            if found := re.search(form.until, remark.text):
                for rule in rules_named(found) or ("",):
                    endings[rule].append((remark.line, remark.column))
        for remark in remarks:
            instances = (
                list(re.finditer(form.pattern, remark.text)) if re.match(form.opens, remark.text) else []
            )
            if not instances or not self._is_in_force(form, remark, instances[0]):
                continue
            named = list(map(rules_named, instances))
            rules = tuple(rule for each in named for rule in each) if all(named) else ()
            first, last = self._span(form, remark)
            for end, ended in _by_end(remark, rules, endings, last).items():
                yield Suppression(form, remark, tuple(ended), (first, end), self._modules(form, remark))

    def _is_in_force(self, form: Form, remark: Remark, found: re.Match[str]) -> bool:
        if form.reach == "head":
            return remark.alone and remark.line < self._first_code
        # A comment on a line of its own that only mentions a line's suppression is documentation.
        return not (form.reach == "line" and remark.alone and re.search(r"\w", remark.text[: found.start()]))

    def _span(self, form: Form, remark: Remark) -> Span:
        reach, whole = form.reach, (1, len(self._lines))
        if reach in ("file", "head"):
            return whole
        if reach == "module":
            return whole if remark.column == 1 else remark.block
        if reach == "region":
            return remark.line, whole[1]
        if reach == "scope" and remark.alone:
            return remark.line, remark.block[1]
        if reach == "statement":
            return min(remark.line, remark.subject[0]), max(remark.end_line, self._end_of(remark.subject))
        if reach == "next-line" or (reach == "nearest" and remark.alone):
            return remark.end_line + 1, max(remark.end_line + 1, remark.subject[0] if remark.alone else 0)
        return self._start_of_line(remark), remark.end_line

    def _end_of(self, statement: Span) -> int:
        """Without a grammar, a statement seems to end at the first line that is back at its margin."""
        first, last = statement
        if grammar_of(self._path) or first > len(self._lines):
            return last
        margin = indent_of(self._lines[first - 1])
        for number, line in enumerate(self._lines[last:], last + 1):
            depth = indent_of(line) - margin
            if line.strip() and (depth < 0 or (depth == 0 and not re.match(_GOES_ON, line))):
                break
            last = number
        return last

    def _start_of_line(self, remark: Remark) -> int:
        """A string or a backslash can join lines, and then only the last one can take a comment."""
        line = remark.line
        code = self._lines[line - 1][: remark.column - 1]
        for quotes in (b'"""', b"'''"):
            if code.count(quotes) % 2:
                line = next((at for at in range(line - 1, 0, -1) if quotes in self._lines[at - 1]), line)
        while line > 1 and self._lines[line - 2].endswith(b"\\"):
            line -= 1
        return line

    def _modules(self, form: Form, remark: Remark) -> str | None:
        """Rust's attributes reach into other files: from the top of a module, or from `mod name;`."""
        if not form.attribute:
            return None
        folder, name = split(splitext(self._path)[0])
        own = folder if name in _CRATE_ROOTS else splitext(self._path)[0]
        if form.reach == "module":
            return own if remark.column == 1 else None
        declared = re.search(r"\bmod (\w+);", self._source.quote(remark.subject[0]) or "")
        return f"{own}/{declared[1]}".removeprefix("/") if declared else None


def _by_end(remark: Remark, rules: tuple[str, ...], endings: _Endings, last: int) -> dict[int, list[str]]:
    """The rules by the last line on which they are silent, since a comment may turn only some back on."""
    by_end: dict[int, list[str]] = defaultdict(list)
    for rule in rules or ("",):
        end = last
        for places in (endings.get(rule, []), endings.get("", [])):
            following = bisect_right(places, (remark.line, remark.column))
            if following < len(places):
                end = min(end, places[following][0])
        by_end[end] += [rule] if rule else []
    return by_end


def first_line_of_code(suppression: Suppression, source: Source) -> int:
    """The line that a suppression belongs to, and moves with."""
    remark, (first, last) = suppression.remark, suppression.span
    if not remark.alone and suppression.form.reach != "next-line":
        return remark.line
    if suppression.form.reach == "line" or remark.subject[0] > last:
        return first
    start = max(first, remark.subject[0]) if remark.alone else first
    return next((line for line in range(start, last + 1) if has_word(source.text(line) or b"")), start)
