"""Where the code of a finding that is gone went. Its fate depends on that."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import chain

from cas.findings.audited import AuditedFile
from cas.findings.change import Change, Side
from cas.findings.parts import Part, Spot
from cas.findings.renames import pair_renames
from cas.findings.revision import Revision
from cas.findings.runs import run_length

_MOST_RIVALS = 40


class Whereabouts:
    """Where a line of code is now, or what replaced it. `file` may have no findings."""

    def __init__(self, file: AuditedFile, line: int, intact: bool) -> None:
        self.file = file
        self.line = line
        self.intact = intact  # the line reads as it did


class _Somewhere(Whereabouts):
    """Most fates turn on the file alone, so the line is only looked for when it is asked for."""

    def __init__(self, file: AuditedFile, was: Spot, find: Callable[[], Spot]) -> None:
        self.file, self._was, self._find = file, was, find

    @cached_property
    def line(self) -> int:  # type: ignore[override]
        return self._find().line

    @property
    def intact(self) -> bool:  # type: ignore[override]
        source, text = self.file.source, self._was.text
        return bool(source and (not text or text in source.texts) and source.text(self.line) == text)


class Follower:
    def __init__(self, change: Change) -> None:
        self._change = change

    def follow(self, path: str, line: int) -> Whereabouts | None:
        """None if the file or the definition that held the line is gone, and did not move."""
        old = self._change.before.code(path)
        if not old:
            return None
        was, revision = Spot(old, line), self._change.revision_of(path)
        file = self._change.after.file
        now = (self._in_its_place(was, revision) if revision else None) or self._with_its_run(was, revision)
        if not now and revision and revision.keeps_definitions:
            return _Somewhere(file(revision.new.path), was, partial(_in_its_definition, was, revision))
        if not now and (later := self._change.successor(was.part)):
            return _Somewhere(file(later.code.path), was, partial(_spot_within, was, later))
        now = now or self._with_its_file(was)
        return now and Whereabouts(file(now.code.path), now.line, was.text == now.text)

    def _in_its_place(self, was: Spot, revision: Revision) -> Spot | None:
        if was.text is None:
            return Spot(revision.new, was.line)
        line = revision.lines.forward(was.line) or revision.touched_up.get(was.line)
        if not line:
            return None
        now = Spot(revision.new, line)
        stayed = not revision.may_rehouse_lines or self._change.successor(was.part) in now.part.outwards
        return now if stayed else None

    def _equal_lines(self, was: Spot) -> list[Spot]:
        text = was.text
        added = self._change.added_like(was.code).get(text or b"", [])
        return [Spot(code, line) for code, line in added[:_MOST_RIVALS] if code.source.bare[line - 1] == text]

    def _with_its_run(self, was: Spot, revision: Revision | None) -> Spot | None:
        longest, best = 0, None
        for now in self._equal_lines(was):
            if (length := run_length(was, now, revision)) > longest:
                longest, best = length, now
        return best

    def _with_its_file(self, was: Spot) -> Spot | None:
        """A line at the top level of a file that is gone, which may be renamed, split up or merged."""
        if was.part.parent:
            return None
        if new := self._change.after.code(self._renamed.get(was.code.path, "")):
            return _spot_within(was, new.top_level)
        heirs = self._change.heirs(was.code)
        return next((now for now in self._equal_lines(was) if now.code in heirs), None)

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """The renames that the matcher had no use for, since the new file has no findings."""
        change = self._change
        # Hashes that are never equal leave it to the lines to pair the files.
        removed = {path: b"old" for path in change.before.audited if not change.revision_of(path)}
        added = {path: b"new" for path in change.changed_paths if not change.revision_to(path)}
        return dict(
            pair_renames(removed, added, partial(_lines, change.before), partial(_lines, change.after))
        )


def _lines(side: Side, path: str) -> Iterable[bytes]:
    code = side.code(path)
    return filter(None, code.source.bare) if code else ()


def _in_its_definition(was: Spot, revision: Revision) -> Spot:
    """The definition is still there, though an edit that breaks the syntax may hide it from the parser."""
    later = revision.successors.get(was.part)
    return _spot_within(was, later) if later else Spot(revision.new, revision.lines.near(was.line))


def _spot_within(was: Spot, later: Part) -> Spot:
    """The line of a part's new version that has an old line's words, or stands in their place."""
    forward = was.part.words_to(later).forward
    on_the_line = was.part.words.on_line(was.line)
    for index in chain(on_the_line, reversed(range(on_the_line.start))):
        if index in forward:
            return Spot(later.code, later.words.line_of(forward[index]))
    return Spot(later.code, later.header or 1)
