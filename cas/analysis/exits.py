"""How findings left the open ones, and which of those ways are progress."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from cas.diff.changes import Cell
from cas.history.fates import Fates


class Exits(NamedTuple):
    """`fates` are those of the fixed findings. `suppressed` ones are still reported, but no longer open.

    `hidden` counts all that left and were no progress: silenced, unchecked or suppressed.
    """

    fates: Fates = Fates()
    suppressed: int = 0
    hidden: int = 0

    @classmethod
    def of(cls, cell: Cell) -> Exits:
        fates = cell.fates
        # Where no sources give a fate, the findings of a rule that was turned off were still not repaired.
        turned_off = fates.unknown if cell.turned_off else 0
        return cls(fates, cell.suppressed, fates.silenced + fates.unchecked + cell.suppressed + turned_off)

    @classmethod
    def summed(cls, parts: Iterable[Exits]) -> Exits:
        fates, suppressed, hidden = zip(cls(), *parts, strict=True)
        return cls(Fates.summed(fates), sum(suppressed), sum(hidden))

    @property
    def progress(self) -> int:
        return self.fates.total + self.suppressed - self.hidden

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"fates": self.fates.to_json()}
