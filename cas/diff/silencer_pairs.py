"""Telling a suppression that only moved from one that is new or wider."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from cas.diff.spans import Spans
from cas.diff.survival import Survival, Tokens, stands_at, survival
from cas.diff.versions import Versions
from cas.findings.audited import AuditedFile, Trees
from cas.findings.change import Change
from cas.findings.following import Follower
from cas.findings.lines import Source, has_word
from cas.tools.silencer_names import stands_for
from cas.tools.silencers import Suppression


class Found(NamedTuple):
    file: AuditedFile
    source: Source
    suppression: Suppression
    tools: tuple[str, ...]
    line: int  # of the code that it belongs to

    def includes(self, later: Found) -> bool:
        """Whether it silences every tool and rule that a later one does."""
        mine, theirs = self.suppression.rules, later.suppression.rules or ("*",)
        has_rules = not mine or all(any(stands_for(name, rule) for name in mine) for rule in theirs)
        is_as_strong = later.suppression.form.weakens or not self.suppression.form.weakens
        return has_rules and is_as_strong and set(later.tools) <= set(self.tools)


class Pairing:
    """Strikes out each new suppression that an old one accounts for: on the same code, for no more rules."""

    def __init__(self, versions: Versions, news: list[Found]) -> None:
        self._renamed = versions.renamed
        self._left = dict.fromkeys(news)
        self._by_file: dict[str, list[Found]] = defaultdict(list)
        self._by_line: dict[tuple[str, int], list[Found]] = defaultdict(list)
        for new in news:
            self._by_file[new.file.path].append(new)
            self._by_line[new.file.path, new.line].append(new)
        trees = Trees(
            versions.old.read, versions.new.read, lambda: filter(versions.new.entry, versions.changed)
        )
        self._follower = Follower(Change((), (), versions.renamed, trees))
        self._tokens = cache(Tokens)
        self._spans = {
            path: Spans(new.suppression.span for new in found) for path, found in self._by_file.items()
        }

    def without_heirs_of(self, olds: list[Found]) -> list[Found]:
        for heirs_of in (self._in_place, self._followed, self._reordered):
            olds = [old for old in olds if self._left and not self._strike(old, heirs_of(old))]
        return list(self._left)

    def _strike(self, old: Found, candidates: Iterable[Found]) -> bool:
        heirs: list[Found] = []
        for new in candidates:
            # One comment has one heir, though that may be several suppressions.
            is_rival = heirs and new.suppression.remark != heirs[0].suppression.remark
            if not is_rival and new in self._left and old.includes(new) and not self._spreads(old, new):
                heirs.append(new)
                del self._left[new]
        return bool(heirs)

    def _new_path(self, old: Found) -> str:
        return self._renamed.get(old.file.path, old.file.path)

    def _spreads(self, old: Found, new: Found) -> bool:
        """Whether the new one covers code that was there before, and was not covered then."""
        was, now = old.suppression, new.suppression
        is_same_file = new.file.path == self._new_path(old)
        if was.is_file_wide or now.is_file_wide:
            return not (was.is_file_wide and is_same_file)
        if not is_same_file or not (now.is_open_ended or now.form.reach == "statement"):
            return now.is_open_ended and not was.is_open_ended
        backward, code = old.source.mapped_to(new.source).backward, self._tokens(new.file).code
        earlier = (
            backward(line)
            for line in range(now.span[0], now.span[1] + 1)
            if has_word("".join(code(line)).encode())
        )
        return any(line and not was.covers(line) for line in earlier)

    def _in_place(self, old: Found) -> Iterator[Found]:
        """Those in its file that a diff of lines ties to it."""
        path, was = self._new_path(old), old.suppression
        if not (neighbours := self._by_file.get(path)):
            return
        lines = old.source.mapped_to(neighbours[0].source)
        if was.is_file_wide:
            yield from (new for new in neighbours if new.suppression.is_file_wide)
        elif was.is_open_ended:
            start, end = lines.near(was.span[0]), lines.near(was.span[1])
            near = (neighbours[index] for index in self._spans[path].near(start, end))
            open_ended = (new for new in near if new.suppression.is_open_ended)
            yield from (
                new
                for new in open_ended
                if new.suppression.span[0] <= end and start <= new.suppression.span[1]
            )
        else:
            yield from self._by_line.get((path, lines.forward(old.line) or 0), ())

    def _followed(self, old: Found) -> Iterator[Found]:
        """Those on its code, which was edited or went elsewhere."""
        if not old.suppression.is_file_wide and (where := self._follower.follow(old.file.path, old.line)):
            before = self._tokens(old.file)
            for new in self._by_line.get((where.file.path, where.line), ()):
                if survival(before, old.line, self._tokens(new.file), new.line) >= Survival.EDITED:
                    yield new

    def _reordered(self, old: Found) -> Iterator[Found]:
        """Those on the same code in the same definition, which was sorted or rewrapped."""
        if old.suppression.is_file_wide:
            return
        before = self._tokens(old.file)
        for new in self._by_file.get(self._new_path(old), ()):
            if new in self._left and _holder(old) == _holder(new):
                after = self._tokens(new.file)
                if stands_at(before, before.last_with_code(old.line), after, after.last_with_code(new.line)):
                    yield new


def _holder(found: Found) -> str:
    definition = found.file.structure and found.file.structure.holder(found.line)
    return definition.full_name if definition else ""
