"""Where code went between two audits: within its file, or into any other that changed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from weakref import WeakValueDictionary

from cas.findings.audited import AuditedFile, ReadPath, Trees
from cas.findings.grammars import FUNCTION, family_of
from cas.findings.lines import Source, has_word
from cas.findings.parts import Code, Part, pair_parts
from cas.findings.revision import Revision, heading
from cas.findings.words import likeness

_MOST_OF_BODY = 0.75  # the share of its words that a definition takes along, if it keeps its name
_SAME_BODY = 0.9  # and if it does not
_DISTINCTIVE_BODY = 8  # telling words: a smaller body has to keep both its name and all of them
_COMMON_LINE = 40  # a line that was added in more places than this says nothing of where code went
_MOST_CANDIDATES = 8

_Line = tuple[Code, int]  # a Spot as a plain tuple, which takes a third of the time to make
_Codes = WeakValueDictionary[tuple[str, Source], Code]

# Several tools have findings in one file, and what its edits did is worked out once for them all.
_earlier_codes, _later_codes = _Codes(), _Codes()
_all_revisions: WeakValueDictionary[tuple[Code, Code], Revision] = WeakValueDictionary()


class Side:
    """The files of one audit by path. Those that have no findings are read when they are asked for."""

    def __init__(self, files: Iterable[AuditedFile], read: ReadPath, shared: _Codes) -> None:
        self.audited = {file.path: file for file in files}
        self._read, self._shared = read, shared
        self._files = dict(self.audited)
        self._codes: dict[str, Code | None] = {}

    def file(self, path: str) -> AuditedFile:
        if path not in self._files:
            self._files[path] = AuditedFile(path, [], b"", partial(self._read, path))
        return self._files[path]

    def code(self, path: str) -> Code | None:
        if path not in self._codes:
            source = self.file(path).source if path else None
            self._codes[path] = (
                self._shared.setdefault((path, source), Code(path, source)) if source else None
            )
        return self._codes[path]


class Change:
    """The code of the files that differ. Each answer is worked out when it is first needed."""

    def __init__(
        self, old: Iterable[AuditedFile], new: Iterable[AuditedFile], renamed: Mapping[str, str], trees: Trees
    ) -> None:
        self.before, self.after = (
            Side(old, trees.before, _earlier_codes),
            Side(new, trees.after, _later_codes),
        )
        self._new_paths = dict(renamed)
        self._old_paths = {new: old for old, new in renamed.items()}
        self._trees = trees
        self._revisions: dict[str, Revision | None] = {}
        self._added: dict[str, dict[bytes, list[_Line]]] = {}
        self._newcomers: dict[tuple[str, str, bytes], list[Part]] = {}
        self._moved: dict[Part, Part | None] = {}
        self._destinations: set[Part] = set()
        self._heirs: dict[Code, list[Code]] = {}
        self._renamed_on_the_move: set[tuple[str, str]] = set()

    def revision_of(self, old_path: str) -> Revision | None:
        """None unless the file has a text on both sides."""
        if old_path not in self._revisions:
            new = self.after.code(self._new_paths.get(old_path, old_path))
            old = new and self.before.code(old_path)
            self._revisions[old_path] = (
                _all_revisions.setdefault((old, new), Revision(old, new)) if old and new else None
            )
        return self._revisions[old_path]

    def revision_to(self, new_path: str) -> Revision | None:
        return self.revision_of(self._old_paths.get(new_path, new_path))

    @cached_property
    def changed_paths(self) -> list[str]:
        return sorted({*self.after.audited, *self._trees.changed()})

    def successor(self, part: Part) -> Part | None:
        """What a part became, where it was or wherever it moved. None if it is gone."""
        revision = self.revision_of(part.code.path)
        if revision and part in revision.successors:
            return revision.successors[part]
        for each in reversed(part.outwards[:-1]):  # a class takes its methods along
            if each not in self._moved and not (revision and each in revision.successors):
                destination = self._destination(each)
                moves = pair_parts(each, destination, None) if destination else {}
                self._moved |= {each: None, **moves}
                self._destinations.update(moves.values())
                self._renamed_on_the_move.update(
                    (old.short_name, new.short_name) for old, new in moves.items()
                )
        return self._moved.get(part)

    def is_newcomer(self, part: Part) -> bool:
        """Whether a definition was not in its place before."""
        revision = self.revision_to(part.code.path)
        return bool(part.parent) and not (revision and part in revision.survivors)

    def _destination(self, part: Part) -> Part | None:
        """The new definition that has the name and most of the body of one that left, or all of its body."""
        if len(part.lines) == 1 and part.parent and part.parent.kind == FUNCTION:
            return None  # it is one more statement of that function
        distinctive = len(part.body) >= _DISTINCTIVE_BODY
        ranks = {}
        for rival in self._sharing_lines_with(part):
            same_name = rival.name == part.name
            score = likeness(part.body, rival.body)
            if distinctive:
                moved = score >= (_MOST_OF_BODY if same_name else _SAME_BODY)
            else:
                moved = same_name and part.body.keys() == rival.body.keys()
            if moved:
                ranks[rival] = (same_name, score, rival not in self._destinations)
        return max(ranks, key=ranks.__getitem__, default=None)

    def _sharing_lines_with(self, part: Part) -> list[Part]:
        bare, family = part.code.source.bare, part.code.family
        texts = dict.fromkeys(bare[part.lines.start - 1 : part.lines.stop - 1])
        added = self.added_like(part.code)
        sharing = filter(added.__contains__, (heading(bare[part.header - 1]), *texts))
        votes = Counter(
            [rival for text in sharing for rival in self._newcomers_with(family, part.kind, text)]
        )
        revision = self.revision_of(part.code.path)
        if revision and (line := revision.lines.forward(part.header)):  # it was only indented or outdented
            votes.update(dict.fromkeys(self._newcomers_at([(revision.new, line)], part.kind), len(texts)))
        return sorted(votes, key=votes.__getitem__, reverse=True)[:_MOST_CANDIDATES]

    def _newcomers_with(self, family: str, kind: str, text: bytes) -> list[Part]:
        """The new definitions of one kind that hold an added line, unless that line is common."""
        key = (family, kind, text)
        if key not in self._newcomers:
            lines = self._added[family][text]
            self._newcomers[key] = self._newcomers_at(lines, kind) if len(lines) <= _COMMON_LINE else []
        return self._newcomers[key]

    def _newcomers_at(self, lines: Iterable[_Line], kind: str) -> list[Part]:
        around = (part for code, line in lines for part in code.part_at(line).outwards if part.kind == kind)
        return list(filter(self.is_newcomer, dict.fromkeys(around)))

    def added_like(self, code: Code) -> dict[bytes, list[_Line]]:
        """The lines added to files of this one's language, by their text and by their heading."""
        if code.family not in self._added:
            added = self._added[code.family] = defaultdict(list)
            for path in self.changed_paths:
                if family_of(path) == code.family and (new := self.after.code(path)):
                    revision, bare = self.revision_to(path), new.source.bare
                    for line in revision.added_lines if revision else range(1, len(bare) + 1):
                        text, place = bare[line - 1], (new, line)
                        if has_word(text):
                            added[text].append(place)
                            if (start := heading(text)) != text:
                                added[start].append(place)
        return self._added[code.family]

    def heirs(self, old: Code) -> list[Code]:
        """The files that have a definition of this one now."""
        if old not in self._heirs:
            successors = filter(None, map(self.successor, old.top_level.children))
            self._heirs[old] = list(dict.fromkeys(part.code for part in successors))
        return self._heirs[old]

    def renames(self, old_name: str, new_name: str) -> bool:
        """Whether any changed file renames a definition so, or makes that swap at several places."""
        names = (old_name, new_name)
        return names in self._renamed_on_the_move or any(
            old_name in revision.lost_words
            and (revision.swaps[names] > 1 or names in revision.renamed_definitions)
            for revision in self._revisions_by_new_word.get(new_name, ())
        )

    @cached_property
    def _revisions_by_new_word(self) -> dict[str, list[Revision]]:
        """A file that renames something loses one word and gains another, so only those are looked into."""
        revisions = defaultdict(list)
        for revision in filter(None, map(self.revision_to, self.changed_paths)):
            for word in revision.gained_words:
                revisions[word].append(revision)
        return revisions
