"""Which finding or silencer an acceptance stands for today. It is never more than one.

No store is needed: the acceptance holds fingerprints of its line and of the lines around it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple, cast

from cas.diff.escalations import value_rose
from cas.findings.messages import Rewording, gist
from cas.findings.model import SEVERITIES
from cas.findings.structure import structure_of
from cas.gate.accept.files import SILENCER, Acceptance
from cas.gate.accept.spots import RECORDED, Line, Spot, own_name_of, without_name
from cas.gate.standing import Standing
from cas.settings.kinds import Severity

_DISTINCTIVE_LINE = 3  # telling words
_DISTINCTIVE_RUN = 8

_Neighbours = tuple[str | None, ...]  # the fingerprints of the nearest line above and of the nearest below
_ByPlace = dict[tuple[str | None, _Neighbours | None], list[Spot]]  # by definition and neighbours, if known


class Followed(NamedTuple):
    """`spots` are equally likely to be the one. If it `changed`, the acceptance lets it pass no longer."""

    spots: Sequence[Spot] = ()
    at_home: bool = False  # in the file and the definition that the acceptance names
    changed: bool = False


class Follower:
    def __init__(self, standing: Standing) -> None:
        self._standing = standing
        self._spots: dict[tuple[str | None, str, str | None], list[Spot]] = {}
        self._by_code = cache(self._index_by_code)
        self._by_place = cache(self._index_by_place)
        self._by_code_anywhere = cache(self._index_all_by_code)

    def spots_in(self, file: str | None, tool: str | None, rule: str) -> list[Spot]:
        """One rule's findings in a file, or its silencers, in the file's order."""
        standing, key = self._standing, (tool and tool.casefold(), rule, file)
        if key not in self._spots:
            found = (
                standing.silencers(file)
                if (tool, rule) == (None, SILENCER)
                else standing.by_file(tool or "", rule).get(file, ())
            )
            lines: dict[int, Line] = {}
            self._spots[key] = [Spot(subject, standing.source(file), lines) for subject in found]
        return self._spots[key]

    def _index_by_code(self, file: str | None, tool: str | None, rule: str) -> dict[str, list[Spot]]:
        index = defaultdict(list)
        for spot in self.spots_in(file, tool, rule):
            for code in spot.line.possible_codes if spot.line else ():
                index[code].append(spot)
        return index

    def _index_all_by_code(self, tool: str | None, rule: str, silencer: str | None) -> dict[str, list[Spot]]:
        """Of a rule's findings, or of the silencers in the files that hold this text."""
        standing = self._standing
        files = standing.by_file(tool or "", rule) if silencer is None else standing.files_holding(silencer)
        index: dict[str, list[Spot]] = defaultdict(list)
        for file in files:
            for code, spots in self._by_code(file, tool, rule).items():
                index[code] += spots
        return index

    def _index_by_place(self, file: str | None, tool: str | None, rule: str) -> _ByPlace:
        index: _ByPlace = defaultdict(list)
        for spot in self.spots_in(file, tool, rule):
            index[spot.definition, _neighbours_of(spot.line) if spot.line else None].append(spot)
        return index

    def _alike_in(self, file: str | None, acceptance: Acceptance) -> list[Spot]:
        """All in a file that has its code and its message."""
        if acceptance.code and file and self._standing.source(file):
            spots = self._by_code(file, acceptance.tool, acceptance.rule).get(acceptance.code, [])
        else:
            spots = self.spots_in(file, acceptance.tool, acceptance.rule)
        return [spot for spot in spots if _reads_alike(acceptance, spot)]

    def record(self, spot: Spot, acceptance: Acceptance) -> Acceptance:
        """`acceptance`, with all that is needed to find `spot` again."""
        line = spot.line
        acceptance = acceptance._replace(
            tool=spot.tool or None,
            rule=spot.rule,
            severity=cast(Severity, spot.severity),
            message=spot.message.replace("\0", "") or None,
            file=spot.file,
            line=spot.number,
            definition=spot.definition,
            code=line.code if line else None,
            above=_nearest(line.above) if line else None,
            below=_nearest(line.below) if line else None,
        )
        twins = self.twins(acceptance)
        return acceptance._replace(twin=twins.index(spot) + 1, twins=len(twins))

    def follow(self, acceptance: Acceptance) -> Followed:
        spots = self._at_home(acceptance)
        if moved := [] if spots else self._elsewhere(acceptance):
            return Followed(moved, changed=_got_worse(acceptance, moved[0]))
        if spots:
            return Followed(spots, at_home=True, changed=_got_worse(acceptance, spots[0]))
        return Followed(self._in_its_place(acceptance), at_home=True, changed=True)

    def _in_its_place(self, acceptance: Acceptance) -> list[Spot]:
        """All that stands between its neighbours, whatever the line itself has become."""
        index = self._by_place(acceptance.file, acceptance.tool, acceptance.rule)
        definition = acceptance.definition
        return index.get((definition, _recorded_neighbours(acceptance))) or index.get((definition, None), [])

    def twins(self, acceptance: Acceptance) -> list[Spot]:
        """All that has its code and its message, in its file and definition."""
        alike = self._alike_in(acceptance.file, acceptance)
        return [spot for spot in alike if spot.definition == acceptance.definition]

    def _at_home(self, acceptance: Acceptance) -> list[Spot]:
        twins = self.twins(acceptance)
        if len(twins) == acceptance.twins == 1 and _speaks_for_itself(twins[0]):
            return twins
        ranks = {
            spot: (_neighbours_kept(acceptance, spot.line), _share_kept(acceptance, spot.line))
            for spot in twins
            if _neighbours_kept(acceptance, spot.line)
        }
        best = _best(ranks)
        same_place = twins[acceptance.twin - 1 : acceptance.twin] if len(twins) == acceptance.twins else []
        if same_place and same_place[0] in best:
            return same_place
        # If a twin is gone, it may be the accepted one, and the other must not inherit from it.
        return [spot for spot in best if len(twins) >= acceptance.twins or _is_in_its_place(acceptance, spot)]

    def lookalikes(self, acceptance: Acceptance) -> list[Spot]:
        """All that has its code, its message and half of its surroundings, anywhere."""
        if not acceptance.code:
            return []
        silencer = (acceptance.message or "").partition("\n")[0] if acceptance.is_for_a_silencer else None
        spots = self._by_code_anywhere(acceptance.tool, acceptance.rule, silencer).get(acceptance.code, ())
        return [
            spot
            for spot in spots
            if _reads_alike(acceptance, spot) and _share_kept(acceptance, spot.line) >= 0.5
        ]

    def _elsewhere(self, acceptance: Acceptance) -> list[Spot]:
        ranks = {
            spot: (
                _neighbours_kept(acceptance, spot.line),
                _share_kept(acceptance, spot.line),
                own_name_of(spot.definition) == own_name_of(acceptance.definition),
            )
            for spot in self.lookalikes(acceptance)
            if spot.line and self._may_have_moved(acceptance, spot, spot.line)
        }
        best = _best(ranks)
        return [best[acceptance.twin - 1]] if len(best) == acceptance.twins >= acceptance.twin else best

    def _may_have_moved(self, acceptance: Acceptance, spot: Spot, line: Line) -> bool:
        """Code that anyone might write has moved only if its file or its definition seems renamed."""
        if (spot.file, spot.definition) == (acceptance.file, acceptance.definition):
            return False
        beside = line.above | line.below
        kept = [beside[each] for each in _surroundings(acceptance) if each in beside]
        if kept and len(line.words.union(*kept)) >= _DISTINCTIVE_RUN:
            return True
        home = self._standing.source(acceptance.file)
        if acceptance.definition is None or spot.definition is None:
            return home is None and acceptance.definition == spot.definition
        definitions = structure_of(acceptance.file or "", home).definitions if home else ()
        if any(definition.full_name == acceptance.definition for definition in definitions):
            return False
        same_name = own_name_of(spot.definition) == own_name_of(acceptance.definition)
        return same_name or (spot.file == acceptance.file and _is_in_its_place(acceptance, spot))


def _nearest(fingerprints: Iterable[str]) -> str | None:
    return " ".join(islice(fingerprints, RECORDED)) or None


def _best(ranks: Mapping[Spot, tuple[float, ...]]) -> list[Spot]:
    highest = max(ranks.values(), default=None)
    return [spot for spot, rank in ranks.items() if rank == highest]


def _reads_alike(acceptance: Acceptance, spot: Spot) -> bool:
    """Whether the line and the message are the same, but for numbers and the name of their definition."""
    line, code = spot.line, acceptance.code
    if not (line.code == code if line and code else spot.number == acceptance.line):
        return False
    was = without_name(acceptance.message or "", own_name_of(acceptance.definition))
    now = without_name(spot.message.replace("\0", ""), own_name_of(spot.definition))
    if acceptance.is_for_a_silencer:
        return was.split() == now.split()
    rewording = Rewording(was, now)
    return gist(was) == gist(now) or (rewording.only_rewords() and rewording.adds_nothing())


def _got_worse(acceptance: Acceptance, spot: Spot) -> bool:
    is_graver = SEVERITIES.index(spot.severity) < SEVERITIES.index(acceptance.severity)
    return is_graver or value_rose(acceptance.message or "", spot.message)


def _speaks_for_itself(spot: Spot) -> bool:
    """Whether a line is known without its neighbours. Imports are, and sorting them changes those."""
    return not spot.line or not spot.definition or len(spot.line.words) >= _DISTINCTIVE_LINE


def _surroundings(acceptance: Acceptance) -> list[str]:
    return f"{acceptance.above or ''} {acceptance.below or ''}".split()


def _share_kept(acceptance: Acceptance, line: Line | None) -> float:
    recorded = _surroundings(acceptance)
    if not line or not recorded:
        return 1
    return sum(each in line.above or each in line.below for each in recorded) / len(recorded)


def _recorded_neighbours(acceptance: Acceptance) -> _Neighbours:
    return tuple(next(iter((side or "").split()), None) for side in (acceptance.above, acceptance.below))


def _neighbours_of(line: Line) -> _Neighbours:
    return tuple(next(iter(side), None) for side in (line.above, line.below))


def _neighbours_kept(acceptance: Acceptance, line: Line | None) -> int:
    """2 if the nearest lines on both sides are as they were, and 1 if one of them is."""
    recorded = _recorded_neighbours(acceptance)
    found = _neighbours_of(line) if line else recorded
    return (
        2
        if found == recorded
        else sum(bool(was) and was == now for was, now in zip(recorded, found, strict=True))
    )


def _is_in_its_place(acceptance: Acceptance, spot: Spot) -> bool:
    return _neighbours_kept(acceptance, spot.line) == 2
