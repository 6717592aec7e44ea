"""Pairing findings without their text: their order and the gaps between them stand in for it."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable
from functools import partial
from itertools import pairwise
from operator import add

from cas.findings.alignment import align, increasing
from cas.findings.audited import Place
from cas.findings.messages import Rewording
from cas.findings.model import COLUMN, END_COLUMN, LINE, MESSAGE, RULE, Row
from cas.findings.pairing import Pairing, Unpaired, about_whole_file, kind, nearest_to, passing

_MOVED_RUN = 3  # this many findings in a row, spaced as before, are code that moved
_TELLING = 4  # a rule, message and columns that more findings than this share say nothing of where one went

_Move = list[tuple[Place, Place]]


def shape(row: Row) -> Hashable:
    return (kind(row), row[COLUMN], row[END_COLUMN])


def _spaced(rows: list[Row]) -> list[Hashable]:
    above = [0, *(row[LINE] for row in rows)]
    return [(shape(row), row[LINE] - line) for row, line in zip(rows, above, strict=False)]


def pair_by_sequence(pairing: Pairing) -> None:
    old, new = pairing.old, pairing.new
    before, after = _spaced(old), _spaced(new)

    def pair_runs(shortest: int) -> None:
        olds, news = pairing.left_old, pairing.left_new
        runs = align([before[i] for i in olds], [after[j] for j in news])
        pairing.take(
            (olds[x + step], news[y + step])
            for x, y, size in runs
            if size >= shortest
            for step in range(size)
        )

    pair_runs(1)
    found = []
    for (i, j), (x, y) in pairwise([(-1, -1), *pairing.pairs, (len(old), len(new))]):
        if x - i > 1 and y - j > 1:
            shifts = [new[j][LINE] - old[i][LINE] if i >= 0 else 0]
            shifts += [new[y][LINE] - old[x][LINE]] if x < len(old) else []
            found += [(i + 1 + a, j + 1 + b) for a, b in _between(old[i + 1 : x], new[j + 1 : y], shifts)]
    pairing.take(found)
    pairing.pair(about_whole_file)
    pair_runs(_MOVED_RUN)


def _kind_on_line(shift: int, row: Row) -> Hashable:
    return (row[LINE] + shift, kind(row))


def _rule_at_place(shift: int, row: Row) -> Hashable:
    return (row[LINE] + shift, row[COLUMN], row[END_COLUMN], row[RULE].id)


def _only_rewords(was: Row, now: Row) -> bool:
    return Rewording(was[MESSAGE], now[MESSAGE]).only_rewords()


def _between(old: list[Row], new: list[Row], shifts: list[int]) -> list[tuple[int, int]]:
    """Pair the findings between two matched ones, which moved by `shifts` lines."""
    if len(old) > 1 and list(map(kind, old)) == list(map(kind, new)):  # reformatted
        return [(at, at) for at in range(len(old))]
    stretch = Pairing(old, new)
    for shift in shifts:
        stretch.pair(partial(_kind_on_line, shift), partial(_kind_on_line, 0))
    near = nearest_to(partial(add, sum(shifts) // len(shifts)))
    stretch.take(increasing(sorted(stretch.candidates(shape, shape, near))))
    for shift in shifts:
        stretch.pair(partial(_rule_at_place, shift), partial(_rule_at_place, 0), passing(_only_rewords))
    return stretch.pairs


def _shape_of_line(row: Row) -> Hashable | None:
    return None if about_whole_file(row) else shape(row)


def pair_moved_blocks(unpaired: Unpaired) -> None:
    """Findings on several lines that all went the same distance, into the same other file.

    Where both files have their text, the passes before this one had better evidence.
    """
    sides = [[file for file, left in side.items() if left] for side in (unpaired.gone, unpaired.arrived)]
    if not all(sides) or all(file.source for side in sides for file in side):
        return
    gone, arrived = unpaired.prospects(_shape_of_line)
    by_shape = defaultdict(list)
    for file, index in gone:
        by_shape[shape(file.rows[index])].append((file, index))
    moves: dict[Hashable, _Move] = defaultdict(list)
    for new, j in arrived:
        alike = by_shape[shape(new.rows[j])]
        for old, i in alike if len(alike) <= _TELLING else ():
            if old.path != new.path and not (old.source and new.source):
                moves[old, new, new.rows[j][LINE] - old.rows[i][LINE]].append(((old, i), (new, j)))
    for move in sorted(filter(_is_block, moves.values()), key=len, reverse=True):
        for pair in move:
            if unpaired.is_open(*pair):
                unpaired.take(*pair)


def _is_block(move: _Move) -> bool:
    """Whether these are all the findings of a stretch of several lines, on both sides."""
    for (file, first), (_, last) in zip(move[0], move[-1], strict=True):
        start, end = file.rows[first][LINE], file.rows[last][LINE]
        held = bisect_left(file.rows, (end + 1,)) - bisect_left(file.rows, (start,))
        if start == end or held != len(move):
            return False
    return True
