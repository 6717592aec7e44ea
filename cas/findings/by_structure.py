"""Pairing the findings in code that was edited, rewrapped or moved, each within its definition."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from cas.findings.audited import AuditedFile, Place
from cas.findings.change import Change
from cas.findings.lines import Source
from cas.findings.messages import Rewording, mentions, names_same_position
from cas.findings.model import COLUMN, END_COLUMN, END_LINE, LINE, MESSAGE, Row
from cas.findings.pairing import Pairing, Pairs, Unpaired, kind, passing, rule_of
from cas.findings.parts import Code, Part
from cas.findings.revision import Revision
from cas.findings.words import telling

_MINIFIED = 200  # a line of more words than this is too long to be taken as a whole
_DISTINCTIVE_LINE = 3  # telling words
_NEARBY = 10  # lines
_LONGEST_IMPORT = 60  # lines
_IMPORTING = frozenset({"import", "use", "require"})
_IMPORT_KEYWORDS = _IMPORTING | {"from", "as", "type"}
_RECEIVERS = frozenset({"self", "cls", "this"})  # a function gains these when it becomes a method


def rehoused(pairing: Pairing, revision: Revision, change: Change) -> set[tuple[int, int]]:
    """The pairs of a line diff whose finding left its definition, and turned up in another.

    A diff makes such pairs when neighbours have equal lines. If the old definition has the finding too,
    one of the two is new either way, and the diff is left to say which.
    """
    if not pairing.pairs or not revision.may_rehouse_lines:
        return set()
    old, new = revision.old, revision.new
    still_there = {(new.part_at(pairing.new[j][LINE]), kind(pairing.new[j])) for j in pairing.left_new}

    def left_its_definition(was: Row, now: Row) -> bool:
        if revision.lines.forward(was[LINE]) != now[LINE]:
            return False
        part, holder = old.part_at(was[LINE]), new.part_at(now[LINE])
        if part.name == holder.name and part not in revision.successors:  # its class changed around it
            return False
        later = change.successor(part)
        if later is None:  # another took its place, unless it was merged into code that was there
            return change.is_newcomer(holder)
        return later not in holder.outwards and (later, kind(was)) not in still_there

    return {(i, j) for i, j in pairing.pairs if left_its_definition(pairing.old[i], pairing.new[j])}


def pair_by_structure(unpaired: Unpaired, change: Change) -> None:
    gone, arrived = map(_by_file, unpaired.prospects(rule_of))
    arrived_in: dict[Code, dict[Part, list[int]]] = {}
    for file, indexes in gone.items():
        if _has_no_prospects(file, indexes, arrived, change):
            continue
        old = change.before.code(file.path)
        for part, olds in _by_part(old, file, indexes).items() if old else ():
            later = change.successor(part)
            if later and (new := change.after.file(later.code.path)) in arrived:
                if later.code not in arrived_in:
                    arrived_in[later.code] = _by_part(later.code, new, arrived[new])
                if news := arrived_in[later.code].get(later):
                    _Edit(part, later, change).pair(unpaired, olds, news)


def _has_no_prospects(
    file: AuditedFile, indexes: list[int], arrived: dict[AuditedFile, list[int]], change: Change
) -> bool:
    """Whether no definition left a file, and none of the rules that it lost has a new finding in it."""
    revision = change.revision_of(file.path)
    if not revision or not revision.keeps_definitions:
        return False
    new = change.after.file(revision.new.path)
    rules = {rule_of(new.rows[index]) for index in arrived.get(new, ())}
    return rules.isdisjoint(rule_of(file.rows[index]) for index in indexes)


def _by_file(found: Iterable[Place]) -> dict[AuditedFile, list[int]]:
    files = defaultdict(list)
    for file, index in found:
        files[file].append(index)
    return files


def _by_part(code: Code, file: AuditedFile, indexes: list[int]) -> dict[Part, list[int]]:
    parts = defaultdict(list)
    for index in indexes:
        parts[code.part_at(file.rows[index][LINE])].append(index)
    return parts


class _Keys:
    """What the passes compare, in one version of a part. `forward` gives the new index of each word."""

    def __init__(self, part: Part, forward: dict[int, int] | None = None) -> None:
        self._part = part
        self._forward = forward

    def _word(self, row: Row) -> int | None:
        word = self._part.words.at(row[LINE], row[COLUMN])
        return word if word is None or self._forward is None else self._forward.get(word)

    def kind_at_word(self, row: Row) -> Hashable | None:
        return None if (word := self._word(row)) is None else (word, kind(row))

    def rule_at_word(self, row: Row) -> Hashable | None:
        return None if (word := self._word(row)) is None else (word, rule_of(row))

    def kind_and_text(self, row: Row) -> Hashable | None:
        return None if (text := self._part.code.source.text(row[LINE])) is None else (kind(row), text)

    def kind_at_end(self, row: Row) -> Hashable | None:
        """A finding on several lines, such as a block of imports, may get another first line."""
        after = self._part.words.at(row[END_LINE], row[END_COLUMN]) if row[END_LINE] > row[LINE] else None
        last = after and (after - 1 if self._forward is None else self._forward.get(after - 1))
        return None if last is None else (last, kind(row))


class _Edit:
    """Two versions of one definition, or of a file's top level."""

    def __init__(self, old: Part, new: Part, change: Change) -> None:
        self._old, self._new, self._change = old, new, change
        revision = change.revision_of(old.code.path)
        self._in_place = bool(revision and new.code is revision.new and old.overlaps(new, revision.lines))
        self._revision = revision

    def pair(self, unpaired: Unpaired, olds: list[int], news: list[int]) -> None:
        old, new = self._change.before.file(self._old.code.path), self._change.after.file(self._new.code.path)
        news = [j for j in news if j in unpaired.arrived[new]]
        pairing = Pairing([old.rows[i] for i in olds], [new.rows[j] for j in news])
        if set(map(rule_of, pairing.old)).isdisjoint(map(rule_of, pairing.new)):
            return
        self._words = self._old.words_to(self._new)
        before, after = _Keys(self._old, self._words.forward), _Keys(self._new)

        pairing.pair(before.kind_at_word, after.kind_at_word, passing(self._is_edited))
        pairing.pair(before.kind_and_text, after.kind_and_text, passing(self._line_moved))
        pairing.pair(before.rule_at_word, after.rule_at_word, passing(self._is_reworded))
        pairing.take(self._on_rewrapped_lines(pairing))
        pairing.pair(before.kind_at_end, after.kind_at_end, passing(self._is_edited))
        pairing.pair(kind, kind, passing(self._import_moved))

        for x, y in pairing.pairs:
            unpaired.take((old, olds[x]), (new, news[y]))

    def _is_edited(self, was: Row, now: Row) -> bool:
        """Whether two findings of one kind on corresponding words are one."""
        same_subject = was[MESSAGE] == now[MESSAGE] or self._rewording(was, now).keeps_subject()
        were_reordered = self._in_place and self._were_reordered(was, now)
        return same_subject and not were_reordered and self._is_same_line(was, now)

    def _is_same_line(self, was: Row, now: Row) -> bool:
        """A line may change or move. One that did both is new code."""
        stayed = self._in_place and not self._passed_other_code(was, now)
        return stayed or self._has_same_words(was, now)

    def _were_reordered(self, was: Row, now: Row) -> bool:
        """Whether both lines stand in both versions, so that one is no edit of the other."""
        old, new = self._old.code.source.text(was[LINE]), self._new.code.source.text(now[LINE])
        return was[END_LINE] <= was[LINE] and old != new and old in self._new.texts and new in self._old.texts

    def _passed_other_code(self, was: Row, now: Row) -> bool:
        """Whether the finding is now on the other side of a distinctive line that the diff keeps."""
        if not self._revision or was[END_LINE] > was[LINE]:
            return False
        source, lines = self._old.code.source, self._revision.lines
        old, new = was[LINE], now[LINE]
        nearby = range(
            max(old - _NEARBY, self._old.lines.start), min(old + _NEARBY + 1, self._old.lines.stop)
        )
        return any(
            line != old and kept != new and kept in self._new.lines and _is_distinctive(source, line)
            for line, kept in lines.kept_among(nearby)
            if (line < old) != (kept < new)
        )

    def _has_same_words(self, was: Row, now: Row) -> bool:
        """Rewrapping and renaming are no change. Any other word in the place of an old one is."""
        words, old, new = self._words, self._old.words, self._new.words
        on_old_line = old.on_line(was[LINE])[:_MINIFIED]
        lost = (old.items[at] for at in on_old_line if at not in words.forward)
        gained = (new.items[at] for at in new.on_line(now[LINE])[:_MINIFIED] if at not in words.backward)
        swaps = (
            (old.items[at], new.items[words.forward[at]])
            for at in on_old_line
            if at in words.forward and at not in words.kept
        )
        if not _RECEIVERS.issuperset((*lost, *gained)):
            return False
        # A definition's first line is known by the definition, whatever its base class is now called.
        return was[LINE] == self._old.header or all(
            _RECEIVERS.issuperset(names) or self._is_renamed(*names) for names in swaps
        )

    def _line_moved(self, was: Row, now: Row) -> bool:
        """An equal line elsewhere in the definition is the same one, unless anyone might have written it."""
        source, line = self._old.code.source, was[LINE]
        return _is_distinctive(source, line) or bool(_import_words(source, line))

    def _import_moved(self, was: Row, now: Row) -> bool:
        """Sorting imports also merges and splits their lines, so only the name is left to go by."""
        old, new = (
            _import_words(self._old.code.source, was[LINE]),
            _import_words(self._new.code.source, now[LINE]),
        )
        return bool(mentions(was[MESSAGE], old & new) - _IMPORT_KEYWORDS)

    def _rewording(self, was: Row, now: Row) -> Rewording:
        old, new = self._old.code.source.statement(was[LINE]), self._new.code.source.statement(now[LINE])
        return Rewording(was[MESSAGE], now[MESSAGE], old, new, self._is_renamed)

    def _is_reworded(self, was: Row, now: Row) -> bool:
        rewording = self._rewording(was, now)
        if rewording.old_code == rewording.new_code:
            return rewording.keeps_subject()
        return self._is_same_line(was, now) and rewording.adds_nothing()

    def _is_renamed(self, old_name: str, new_name: str) -> bool:
        """A rename shows in a definition that kept its body, at two places, or at a name's declaration."""
        names = (old_name, new_name)
        return (
            names == (self._old.short_name, self._new.short_name)
            or self._words.swaps[names] > 1
            or self._is_declared_anew(old_name, new_name)
            or self._change.renames(old_name, new_name)
        )

    def _is_declared_anew(self, old_name: str, new_name: str) -> bool:
        old, new = self._old.words, self._new.words
        if old_name not in old.first or new_name in old.first or new_name not in new.first:
            return False
        now = new.first[new_name]
        structure = self._new.code.structure
        in_its_place = self._words.forward.get(old.first[old_name]) == now
        return in_its_place and structure.declares(new.line_of(now), new.column_of(now))

    def _on_rewrapped_lines(self, pairing: Pairing) -> Pairs:
        """Findings of one kind on lines that share half their words, for those that point at no one word."""
        waiting = defaultdict(list)
        for j in reversed(pairing.left_new):
            waiting[kind(pairing.new[j]), pairing.new[j][LINE]].append(j)
        for i in pairing.left_old if waiting else ():
            was = pairing.old[i]
            for line in self._lines_of(was[LINE]):
                rivals = waiting[kind(was), line]
                now = pairing.new[rivals[-1]] if rivals else None
                if now and names_same_position(was[MESSAGE], now[MESSAGE]) and self._is_edited(was, now):
                    yield i, rivals.pop()
                    break

    def _lines_of(self, line: int) -> list[int]:
        """The new lines that an old one's words went to, those with most of them first."""
        words, kept, new = self._old.words.on_line(line), self._words.kept, self._new.words
        if len(words) > _MINIFIED:
            return []
        shares = Counter(new.line_of(kept[word]) for word in words if word in kept)
        return [
            at for at, shared in shares.most_common() if 2 * shared >= min(len(words), len(new.on_line(at)))
        ]


def _is_distinctive(source: Source, line: int) -> bool:
    return len(telling(source.words(line))) >= _DISTINCTIVE_LINE


def _import_words(source: Source, line: int) -> frozenset[str]:
    """The words of the import that a line is in, or none."""
    for at in range(line, max(line - _LONGEST_IMPORT, 0), -1):
        if source.words(at) & _IMPORTING:
            return source.statement(at) | source.words(line)
        if at < line and not (source.text(at) or b"").endswith(b","):
            break
    return frozenset()
