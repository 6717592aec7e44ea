"""The parts of a file that findings belong to, and which part of its next version each one became."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from weakref import ref

from cas.findings.grammars import family_of
from cas.findings.lines import LineMap, Source
from cas.findings.structure import Definition, Structure, structure_of
from cas.findings.words import WordMap, Words, is_telling, likeness, words_on

_KEPT_BODY = 0.6  # the share of its words that a definition keeps, if it is the same one after an edit
_MOST_RIVALS = 30


class Code:
    """The text of a file, without its findings. It is parsed when one of its parts is first asked for."""

    def __init__(self, path: str, source: Source) -> None:
        self.path = path
        self.source = source
        self._holders: dict[int, Part] = {}
        self.children: dict[Part, list[Part]] = defaultdict(list)

    @cached_property
    def family(self) -> str:
        return family_of(self.path)

    @cached_property
    def structure(self) -> Structure:
        return structure_of(self.path, self.source)

    @cached_property
    def _parts(self) -> dict[Definition | None, Part]:
        parts: dict[Definition | None, Part] = {None: Part(self, None, None)}
        for definition in self.structure.definitions:
            parent = parts.get(definition.parent, parts[None])
            parts[definition] = Part(self, definition, parent)
            self.children[parent].append(parts[definition])
        return parts

    @property
    def top_level(self) -> Part:
        return self._parts[None]

    def part_at(self, line: int) -> Part:
        if line not in self._holders:
            self._holders[line] = self._parts.get(self.structure.holder(line), self.top_level)
        return self._holders[line]


class Part:
    """A definition, or the top level of a file. It is of use only while its Code is held.

    Parts and their Code make no cycle, since collecting those would take a seventh of a far comparison.
    """

    def __init__(self, code: Code, definition: Definition | None, parent: Part | None) -> None:
        self._code = ref(code)
        self.parent = parent
        if definition:
            self.kind, self.name, self.header = definition.kind, definition.name, definition.header
            self.lines = range(definition.start, definition.end + 1)
        else:
            self.kind, self.name, self.header = "", "", 0
            self.lines = range(1, len(code.source.bare) + 1)
        self._around = parent.outwards if parent else ()
        self._word_maps: dict[Part, WordMap] = {}

    @property
    def code(self) -> Code:
        code = self._code()
        assert code
        return code

    @property
    def children(self) -> Sequence[Part]:
        return self.code.children.get(self, ())

    @property
    def outwards(self) -> tuple[Part, ...]:
        """This part, and then each one around it."""
        return (self, *self._around)

    @property
    def short_name(self) -> str:
        """Its name as code calls it: without a receiver, a class, or the rest of a block's first line."""
        return self.name.partition("(")[0].rpartition(" ")[2].rpartition("::")[2]

    def place(self, lines: LineMap) -> range:
        """The new lines that stand where it stood."""
        return range(lines.near(self.lines.start), lines.beyond(self.lines.stop - 1))

    def overlaps(self, later: Part, lines: LineMap) -> bool:
        place = self.place(lines)
        return not self.parent or (place.start < later.lines.stop and later.lines.start < place.stop)

    @cached_property
    def texts(self) -> frozenset[bytes]:
        return frozenset(self.code.source.bare[self.lines.start - 1 : self.lines.stop - 1])

    @cached_property
    def words(self) -> Words:
        """Those of its own lines, which are in none of its children."""
        if not self.children:
            return Words(self.code.source, self.lines)
        own = set(self.lines).difference(*(child.lines for child in self.children))
        return Words(self.code.source, sorted(own))

    def words_to(self, later: Part) -> WordMap:
        """The diff of its own words with those of what it became."""
        if later not in self._word_maps:
            self._word_maps[later] = WordMap(self.words.items, later.words.items)
        return self._word_maps[later]

    @cached_property
    def body(self) -> Counter[str]:
        """Its telling words but for its name, with those of its children."""
        counts = Counter(filter(is_telling, words_on(self.code.source, self.lines)))
        counts.pop(self.short_name, None)
        return counts


class Spot(NamedTuple):
    """A line of a file."""

    code: Code
    line: int

    @property
    def part(self) -> Part:
        return self.code.part_at(self.line)

    @property
    def text(self) -> bytes | None:
        return self.code.source.text(self.line)


def pair_parts(old: Part, new: Part, lines: LineMap | None) -> dict[Part, Part]:
    """Pair two versions of a part, and all inside them: by place, then by name, then by body.

    `lines` is the diff of their file, or None if the part moved.
    """
    pairs = {old: new}
    waiting = [(old, new)]
    while waiting:
        before, after = waiting.pop()
        siblings = _Siblings(before.children, after.children)
        if lines:
            siblings.pair_by_place(lines)
        siblings.pair_by_name()
        siblings.pair_by_body(lines)
        pairs |= siblings.pairs
        waiting += siblings.pairs.items()
    return pairs


class _Siblings:
    """The definitions right inside two versions of one part."""

    def __init__(self, old: Sequence[Part], new: Sequence[Part]) -> None:
        self._old, self._new = old, new
        self.pairs: dict[Part, Part] = {}

    def _unpaired(self) -> tuple[list[Part], list[Part]]:
        taken = set(self.pairs.values())
        return [part for part in self._old if part not in self.pairs], [
            part for part in self._new if part not in taken
        ]

    def pair_by_place(self, lines: LineMap) -> None:
        by_header = {(part.header, part.name): part for part in self._new}
        for part in self._old:
            if same := by_header.pop((lines.forward(part.header) or 0, part.name), None):
                self.pairs[part] = same

    def pair_by_name(self) -> None:
        """Of several with one name, such as overloads, the most alike is taken."""
        old, new = self._unpaired()
        namesakes = defaultdict(list)
        for part in new:
            namesakes[part.name].append(part)
        for part in old:
            if rivals := namesakes[part.name]:
                self.pairs[part] = rivals[0] if len(rivals) == 1 else _most_alike(part, rivals[:_MOST_RIVALS])
                rivals.remove(self.pairs[part])

    def pair_by_body(self, lines: LineMap | None) -> None:
        """A definition was renamed if another one with its body stands in its place."""
        old, new = self._unpaired()
        ranked = []
        first = 0
        for part in old:
            place = part.place(lines) if lines else range(1, new[-1].lines.stop if new else 0)
            while first < len(new) and new[first].lines.stop <= place.start:
                first += 1
            for rival in islice(new, first, first + _MOST_RIVALS):
                if rival.lines.start < place.stop and rival.kind == part.kind:
                    ranked.append((likeness(part.body, rival.body), part, rival))
        taken = set()
        for score, part, rival in sorted(ranked, key=_score, reverse=True):
            if score >= _KEPT_BODY and part not in self.pairs and rival not in taken:
                self.pairs[part] = rival
                taken.add(rival)


def _score(ranked: tuple[float, Part, Part]) -> float:
    return ranked[0]


def _most_alike(part: Part, rivals: list[Part]) -> Part:
    scores = [likeness(part.body, rival.body) for rival in rivals]
    return rivals[scores.index(max(scores))]
