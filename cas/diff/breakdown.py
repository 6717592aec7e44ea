"""A comparison boiled down for the cache: what it did to each file, and the rules turned on or off."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from posixpath import splitext
from typing import Any

from cas.diff.compare import SeriesChanges
from cas.diff.likeness import clue_to, likeness_of
from cas.diff.succession import MOST_CLUES, SeriesStep, Succession
from cas.errors import DamageError
from cas.findings.audits import read_audit, read_rule_counts
from cas.findings.matching import Place
from cas.findings.model import RULE, SEVERITIES
from cas.history.fates import Fates
from cas.history.record import AuditRecord, Record
from cas.store import frames, trees
from cas.store.objects import Objects, pack
from cas.text import path_bytes

_LEVEL = 13  # the lowest at which zstd searches a small input thoroughly
_WITHOUT_SOURCES = 10  # fewer findings than this may well have been written or fixed in one go
_BESIDE_EDITS = 3  # an edit can cause a finding or two in other files, as with a type checker


def encode_series(series: Sequence[SeriesChanges]) -> bytes:
    """What a step did to each file, for `changes.Step` to read."""
    changed = [step for step in map(_series_step, series) if step.files or step.renamed]
    return frames.encode(pack(changed), level=_LEVEL) if changed else b""


def _series_step(part: SeriesChanges) -> SeriesStep:
    cells: dict[str, list[Any]] = defaultdict(list)
    for (file, rule, severity), counts in sorted(_cells(part).items()):
        fates = [counts[name] for name in Fates._fields]
        moved = counts["open"] - counts["new"] + sum(fates) + counts["suppressed"]
        row = [counts["new"], *fates, counts["suppressed"], moved]
        while row and not row[-1]:  # most counts are zero, and the cache has a row for each checkpoint
            row.pop()
        if row:
            cells[file].append((rule, SEVERITIES.index(severity), *row))
    runs, renamed, spared = Succession.of(part) if part.old_audit and part.new_audit else Succession({})
    files = sorted(cells.keys() | runs.keys())
    category = next(audit.category for audit in (part.new_audit, part.old_audit) if audit)
    return SeriesStep(
        part.tool,
        category,
        files,
        [cells[file] for file in files],
        list(map(runs.get, files)),
        renamed,
        spared,
        _clues(part),
    )


def _clues(part: SeriesChanges) -> bytes:
    by_cell: dict[tuple[str, str, str, bool], list[Place]] = defaultdict(list)
    for is_fixed, places in ((False, part.new), (True, part.fixed)):
        for file, at in places:
            rule = file.rows[at][RULE]
            by_cell[file.path, rule.id, rule.severity, is_fixed].append((file, at))
    few = (by_cell[cell] for cell in sorted(by_cell) if len(by_cell[cell]) <= MOST_CLUES)
    return bytes(clue_to(likeness_of(*place)) for places in few for place in places)


def _cells(part: SeriesChanges) -> dict[tuple[str, str, str], Counter[str]]:
    cells: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)

    def add(place: Place, name: str, count: int = 1) -> None:
        file, at = place
        rule = file.rows[at][RULE]
        if not rule.suppressed:
            cells[file.path, rule.id, rule.severity][name] += count

    for place in part.new:
        add(place, "new")
    for place, fate in zip(part.fixed, part.fates, strict=True):
        add(place, fate)
    for place in part.matching.arrived:
        add(place, "open")
    for place in part.matching.gone:
        add(place, "open", -1)
    for before, after, pairs in part.matching.kept:
        for i, j in pairs:
            if before.path != after.path or before.rows[i][RULE] != after.rows[j][RULE]:
                add((before, i), "open", -1)
                add((after, j), "open")
                if after.rows[j][RULE].suppressed:
                    add((before, i), "suppressed")
    return cells


def _rules(objects: Objects, audit: AuditRecord) -> set[str]:
    return {rule for rule, _ in read_rule_counts(objects, read_audit(objects, audit.hash).rules)}


def switches(
    objects: Objects, before: Record, after: Record, part: SeriesChanges
) -> Iterator[tuple[str, str | None, bool]]:
    """The tool, the rule (None for all of them) and whether it is now on.

    Few reports list the rules that ran, so this is inferred: a rule's first findings arrive, or its last
    ones leave, in code that did not change.
    """
    old, new = part.old_audit, part.new_audit
    if not old or not new:
        # A clean report that named no tool stands for whichever comes.
        if all(audit.tool for audit in (*before.audits, *after.audits)):
            yield part.tool, None, new is not None
        return
    if not part.new and not part.fixed:
        return
    then, now = _audited_root(before, old), _audited_root(after, new)
    earlier, later = trees.Lookup(objects, then), trees.Lookup(objects, now)
    edited = cache(lambda: {splitext(path)[1] for path, _, _ in trees.changes(objects, then, now)})
    for places, audit, is_on in ((part.new, old, True), (part.fixed, new, False)):
        known = _rules(objects, audit)
        without, having = (earlier, later) if is_on else (later, earlier)
        by_rule: dict[str, list[Place]] = defaultdict(list)
        for file, at in places:
            rule = file.rows[at][RULE]
            if rule.id not in known and not rule.fatal:
                by_rule[rule.id].append((file, at))
        for name in sorted(by_rule):
            if _without_cause(by_rule[name], without if then and now else None, having, edited):
                yield part.tool, name, is_on


def _audited_root(record: Record, audit: AuditRecord) -> bytes | None:
    """The files that the tool saw. A checkpoint that only carries its audit may hold later ones."""
    return record.root if audit.fresh or audit.current else audit.basis


def _without_cause(
    places: list[Place], without: trees.Lookup | None, having: trees.Lookup, edited: Callable[[], set[bytes]]
) -> bool:
    """Whether the code of these findings is much the same in the files that are `without` them.

    `edited` gives the suffixes of the files that differ.
    """
    paths = Counter(path_bytes(file.path) for file, _ in places)
    with suppress(DamageError):  # a carried audit's reference to its files is weak
        held = {path: entry.hash for path in paths if (entry := having.get(path))} if without else {}
        if without and held:
            same = sum(
                paths[path]
                for path, hash in held.items()
                if (entry := without.get(path)) and entry.hash == hash
            )
            return 2 * same > len(places) and (
                same >= _BESIDE_EDITS or edited().isdisjoint(splitext(path)[1] for path in paths)
            )
    return len(places) >= _WITHOUT_SOURCES
