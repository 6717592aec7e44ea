"""Pairing findings whose line left its definition or its file. A line moves only with its surroundings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cas.findings.audited import Place
from cas.findings.change import Change
from cas.findings.model import LINE
from cas.findings.pairing import Unpaired, about_whole_file, kind
from cas.findings.parts import Spot
from cas.findings.runs import run_length

_MOST_RIVALS = 50


class _Move(NamedTuple):
    """A gone and an arrived finding of one kind on equal lines, which may or may not be one."""

    old: Place
    new: Place
    was: Spot
    now: Spot


def pair_moved_lines(unpaired: Unpaired, change: Change) -> None:
    moves = list(_equal_lines(unpaired, change))
    for evidence in (_went_with_its_run, _was_split_out, _went_with_definitions):
        weights = {move: evidence(move, change) for move in moves if unpaired.is_open(move.old, move.new)}
        for move in sorted(filter(weights.get, weights), key=weights.__getitem__, reverse=True):
            if unpaired.is_open(move.old, move.new):
                unpaired.take(move.old, move.new)


def _equal_lines(unpaired: Unpaired, change: Change) -> Iterator[_Move]:
    gone, arrived = unpaired.prospects(kind)
    if not any(file.source for file, _ in gone):
        return
    waiting = defaultdict(list)
    for file, index in arrived:
        row, code = file.rows[index], change.after.code(file.path)
        if code and (text := code.source.text(row[LINE])):
            waiting[kind(row), text].append(((file, index), Spot(code, row[LINE])))
    for file, index in gone:
        row, code = file.rows[index], change.before.code(file.path)
        if code and (text := code.source.text(row[LINE])):
            for new, now in waiting.get((kind(row), text), [])[:_MOST_RIVALS]:
                yield _Move((file, index), new, Spot(code, row[LINE]), now)


def _went_with_its_run(move: _Move, change: Change) -> int:
    return run_length(move.was, move.now, change.revision_of(move.was.code.path))


def _was_split_out(move: _Move, change: Change) -> bool:
    """The line is now in a new function, which its old one calls."""
    rest = change.successor(move.was.part)
    if not rest:
        return False
    name = move.now.part.short_name
    return (
        name in rest.words.first
        and name not in move.was.part.words.first
        and change.is_newcomer(move.now.part)
    )


def _went_with_definitions(move: _Move, change: Change) -> bool:
    """A line of the top level, such as an import, went to a file that some definitions went to."""
    return (
        not move.was.part.parent and move.now.code in change.heirs(move.was.code) and not move.now.part.parent
    )


def pair_merged_files(unpaired: Unpaired, change: Change) -> None:
    """A finding about a whole file that was split up or merged goes to a new file that took its code."""
    gone, arrived = unpaired.prospects(about_whole_file)
    waiting = defaultdict(list)
    for file, index in arrived:
        if not change.revision_to(file.path):
            waiting[file, kind(file.rows[index])].append(index)
    for file, index in gone if waiting else ():
        code = None if change.revision_of(file.path) else change.before.code(file.path)
        for heir in change.heirs(code) if code else ():
            later = change.after.file(heir.path)
            if alike := waiting.get((later, kind(file.rows[index]))):
                unpaired.take((file, index), (later, alike.pop()))
                break
