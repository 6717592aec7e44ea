"""A fixed finding whose code, or what replaced it, is still in the project."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable

from cas.diff.survival import Survival, Tokens, stands_at, survival
from cas.findings.audited import AuditedFile
from cas.findings.lines import Source
from cas.findings.matching import Whereabouts
from cas.findings.model import COLUMN, END_COLUMN, END_LINE, LINE, RULE, Row


def is_about_the_file(row: Row) -> bool:
    """Whether a finding has no line, or an empty range at the very start."""
    return not row[LINE] or (row[LINE] == row[END_LINE] == 1 and max(row[COLUMN], row[END_COLUMN]) <= 1)


class Course:
    """What became of one line of the file `old`. The findings on that line share it.

    `is_whole_file` is for those that are about the file, and not about the line that they stand on.
    """

    def __init__(
        self,
        old: AuditedFile,
        was: int,
        where: Whereabouts,
        tokens: Callable[[AuditedFile], Tokens],
        *,
        is_whole_file: bool,
    ) -> None:
        self.old, self._was, self._tokens = old, was, tokens
        self.new, self._where, self._is_whole_file = where.file, where, is_whole_file
        self._line: int | None = None
        self._survival: Survival | None = None
        self._stands: bool | None = None

    @property
    def _is_intact(self) -> bool:
        return self._is_whole_file or self._where.intact

    @property
    def line(self) -> int:
        if self._line is None:
            is_certain = self._is_intact or self.new.path != self.old.path
            self._line = self._where.line if is_certain else self._line_with_its_code()
        return self._line

    @property
    def survival(self) -> Survival:
        if self._survival is None:
            self._survival = (
                Survival.STANDS
                if self._is_intact
                else survival(self._tokens(self.old), self._was, self._tokens(self.new), self.line)
            )
        return self._survival

    @property
    def stands(self) -> bool:
        """Whether `survival` is STANDS, which can often be ruled out with no need to find the line."""
        if self._stands is None:
            self._stands = self._is_intact or self._stands_rewrapped()
        return self._stands

    def _stands_rewrapped(self) -> bool:
        old, new = self._tokens(self.old), self._tokens(self.new)
        return not new.lacks(old, self._was) and stands_at(old, self._was, new, self.line)

    def _line_with_its_code(self) -> int:
        """A diff of words can tie a line to a like neighbour, so an edited line with the same code wins."""
        old, new, was = self._tokens(self.old), self._tokens(self.new), self._was
        code, followed = old.code(was), self._where.line
        if not code or new.code(followed) == code:
            return followed
        lines = _source(self.old).mapped_to(_source(self.new))
        news = new.edited_like(old, was, followed, lines.backward)
        if not news:
            return followed
        olds = old.edited_like(old, was, was, lines.forward)
        count = len(olds) + (lines.forward(was) is not None)  # this line counts, though the diff may keep it
        return news[bisect_left(olds, was)] if len(news) >= count else followed


def _source(file: AuditedFile) -> Source:
    assert file.source
    return file.source


class Trace:
    """The finding was `row` of the file `old`, and its code is now on `line` of the file `new`."""

    __slots__ = ("_course", "has_moved", "is_untouched", "new", "old", "row", "rule")

    def __init__(self, course: Course, row: Row) -> None:
        self._course, self.row, self.rule = course, row, row[RULE]
        self.old, self.new = old, new = course.old, course.new
        self.is_untouched = new is old  # its file is as it was
        self.has_moved = new.path != old.path

    @property
    def old_source(self) -> Source:
        return _source(self.old)

    @property
    def new_source(self) -> Source:
        return _source(self.new)

    @property
    def line(self) -> int:
        return self._course.line

    @property
    def survival(self) -> Survival:
        """This may parse both files, so it is asked for last."""
        return self._course.survival

    def survives(self, least: Survival) -> bool:
        return self._course.stands if least == Survival.STANDS else self.survival >= least
