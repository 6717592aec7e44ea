"""Which findings are the same in two audits. The code that a finding points at decides, not its position.

`match` lists the passes, and docs/matching.md explains them.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from itertools import filterfalse
from typing import NamedTuple

from cas.findings.audited import AuditedFile as AuditedFile
from cas.findings.audited import Place as Place
from cas.findings.audited import Trees
from cas.findings.by_lines import pair_by_lines
from cas.findings.by_moves import pair_merged_files, pair_moved_lines
from cas.findings.by_sequence import pair_by_sequence, pair_moved_blocks, shape
from cas.findings.by_structure import pair_by_structure, rehoused
from cas.findings.change import Change
from cas.findings.following import Follower
from cas.findings.following import Whereabouts as Whereabouts
from cas.findings.pairing import Pairing, Unpaired, places
from cas.findings.renames import pair_renames
from cas.findings.sweeping import parsing_ahead
from cas.findings.unknown_rules import stand_ins

_Files = dict[str, AuditedFile]


class Matching(NamedTuple):
    kept: list[tuple[AuditedFile, AuditedFile, list[tuple[int, int]]]]  # pairs of indexes into their rows
    gone: list[Place]
    arrived: list[Place]
    renamed: list[tuple[str, str]]
    follower: Follower | None = None

    def follow(self, file: AuditedFile, line: int) -> Whereabouts | None:
        """Where a line of an earlier file is now. None if its file or definition is gone and did not move."""
        return self.follower.follow(file.path, line) if self.follower else None


def _no_file(path: str) -> bool:
    return False


def match(
    old: Iterable[AuditedFile],
    new: Iterable[AuditedFile],
    still_exists: Callable[[str], bool] = _no_file,
    existed: Callable[[str], bool] = _no_file,
    trees: Trees = Trees(),  # noqa: B008
) -> Matching:
    """Match the findings of the files that differ between two audits of one tool.

    A file that lost all its findings but `still_exists`, or gained its first but `existed`, is no rename.
    """
    olds, news = list(old), list(new)
    copies = stand_ins(olds, news) | stand_ins(news, olds)
    before, after = ({file.path: copies.get(file, file) for file in side} for side in (olds, news))
    renamed = _renamed_files(before, after, still_exists, existed)
    change = Change(before.values(), after.values(), dict(renamed), trees)

    with parsing_ahead(change):
        unpaired = _pair_within_files(before, after, renamed, change)
        pair_by_structure(unpaired, change)
        pair_moved_lines(unpaired, change)
        pair_merged_files(unpaired, change)
        pair_moved_blocks(unpaired)

    given = {copy: file for file, copy in copies.items()}
    return Matching(
        [(given.get(was, was), given.get(now, now), pairs) for (was, now), pairs in unpaired.kept.items()],
        [(given.get(file, file), index) for file, index in places(unpaired.gone)],
        [(given.get(file, file), index) for file, index in places(unpaired.arrived)],
        renamed,
        Follower(change),
    )


def _renamed_files(
    before: _Files, after: _Files, still_exists: Callable[[str], bool], existed: Callable[[str], bool]
) -> list[tuple[str, str]]:
    removed, added = before.keys() - after.keys() - {""}, after.keys() - before.keys() - {""}
    if not removed or not added:
        return []
    old = {path: before[path] for path in sorted(removed) if not still_exists(path)}
    new = {path: after[path] for path in sorted(added) if not existed(path)}
    with_sources = all(any(file.source for file in side.values()) for side in (old, new))

    def features(file: AuditedFile) -> Iterable[Hashable]:
        return filter(None, file.source.bare) if with_sources and file.source else map(shape, file.rows)

    def features_before(path: str) -> Iterable[Hashable]:
        return features(old[path])

    def features_after(path: str) -> Iterable[Hashable]:
        return features(new[path])

    old_hashes, new_hashes = ({path: file.hash for path, file in side.items()} for side in (old, new))
    return pair_renames(old_hashes, new_hashes, features_before, features_after)


def _pair_within_files(
    before: _Files, after: _Files, renamed: list[tuple[str, str]], change: Change
) -> Unpaired:
    unpaired = Unpaired()
    new_paths = {path: path for path in before if path in after} | dict(renamed)
    for path, old in before.items():
        if path not in new_paths:
            unpaired.gone[old] = set(range(len(old.rows)))
    for path in sorted(after.keys() - new_paths.values()):
        unpaired.arrived[after[path]] = set(range(len(after[path].rows)))
    for old_path, new_path in new_paths.items():
        old, new = before[old_path], after[new_path]
        pairing = Pairing(old.rows, new.rows)
        doubtful: set[tuple[int, int]] = set()
        if old.rows == new.rows and old.hash == new.hash:
            pairing.take((index, index) for index in pairing.left_old)
        elif old.source and new.source and (revision := change.revision_of(old_path)):
            pair_by_lines(pairing, revision, change.renames)
            doubtful = rehoused(pairing, revision, change)
        else:
            pair_by_sequence(pairing)
        unpaired.kept[old, new] = list(filterfalse(doubtful.__contains__, pairing.pairs))
        unpaired.gone[old] = {*pairing.left_old, *(i for i, _ in doubtful)}
        unpaired.arrived[new] = {*pairing.left_new, *(j for _, j in doubtful)}
    return unpaired
