"""A matching boiled down to what blame needs: which earlier finding each one goes on from."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from cas.findings.model import RULE

if TYPE_CHECKING:
    from cas.diff.compare import SeriesChanges

MOST_CLUES = 8


class Run(NamedTuple):
    """Some rows that arrived, and after them some that were kept, from `start` in the earlier `file`."""

    arrived: int
    file: str
    start: int
    kept: int


class Succession(NamedTuple):
    """One series' step from an audit to the next.

    `runs` has the encoded runs of each file in which a row came, went or changed its index. A finding that
    is no longer suppressed counts as arrived. `spared` are the rows that went without being fixed.
    """

    runs: Mapping[str, Sequence[Any]]
    renamed: Sequence[tuple[str, str]] = ()
    spared: Sequence[tuple[str, int]] = ()

    @classmethod
    def of(cls, part: SeriesChanges) -> Succession:
        matching = part.matching
        earlier: dict[str, list[tuple[str, int] | None]] = {}
        for file in {after for _, after, _ in matching.kept} | {file for file, _ in matching.arrived}:
            earlier[file.path] = [None] * len(file.rows)
        for before, after, pairs in matching.kept:
            rows, path = earlier[after.path], before.path
            for i, j in pairs:
                rows[j] = (path, i)
        for file, index in part.new:
            earlier[file.path][index] = None
        olds = {before for before, _, _ in matching.kept} | {file for file, _ in matching.gone}
        sizes = {file.path: len(file.rows) for file in olds}
        runs = {
            path: encoded
            for path in earlier.keys() | sizes.keys()
            if (encoded := _encode(path, earlier.get(path, []))) != [0, 0, sizes.get(path)]
        }
        fixed = set(part.fixed)
        spared = [
            (file.path, index)
            for file, index in matching.gone
            if (file, index) not in fixed and not file.rows[index][RULE].suppressed
        ]
        return cls(runs, matching.renamed, spared)


class SeriesStep(NamedTuple):
    """One series' part of a cached step. `cells` and `runs` have an item for each of `files`.

    `clues` has a byte for each new finding and then for each fixed one, cell by cell. Clues do not compress,
    so a cell has none for those of which it counts more than `MOST_CLUES`.
    """

    tool: str
    category: str
    files: Sequence[str]
    cells: Sequence[Sequence[Any]]
    runs: Sequence[Sequence[Any] | None]
    renamed: Sequence[tuple[str, str]]
    spared: Sequence[tuple[str, int]]
    clues: bytes

    @property
    def succession(self) -> Succession:
        runs = {file: runs for file, runs in zip(self.files, self.runs, strict=True) if runs is not None}
        return Succession(runs, self.renamed, self.spared)


def _encode(path: str, earlier: list[tuple[str, int] | None]) -> list[Any]:
    """Three small numbers a run: the rows that arrived, the earlier rows passed over, and the rows kept.

    A run from another file than the last run's has that file's path and its start as the second.
    """
    encoded: list[Any] = []
    arrived, file, end = 0, path, 0
    for row in earlier:
        if row is None:
            arrived += 1
            continue
        if encoded and not arrived and row == (file, end):
            encoded[-1] += 1
        else:
            encoded += (arrived, row[1] - end if row[0] == file else row, 1)
        arrived, file, end = 0, row[0], row[1] + 1
    return [*encoded, arrived, 0, 0] if arrived else encoded


def decode_runs(file: str, encoded: Sequence[Any]) -> Iterator[Run]:
    """The runs that make up a file's rows. A file that has no findings left has none."""
    end = 0
    for arrived, skip, kept in zip(encoded[0::3], encoded[1::3], encoded[2::3], strict=True):
        file, start = (file, end + skip) if isinstance(skip, int) else skip
        yield Run(arrived, file, start, kept)
        end = start + kept
