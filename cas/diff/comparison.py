"""The result of comparing two checkpoints, as users see it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from cas.findings.model import Finding
from cas.findings.summary import Delta
from cas.history.fates import Fate, Fates
from cas.history.tuples import WithAttributes


class Silencer(NamedTuple):
    """A suppression comment or attribute. With no `rules`, it silences all that its `tools` report."""

    file: str
    line: int
    text: str
    rules: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {"file": self.file, "line": self.line, "text": self.text}


class Ending(NamedTuple):
    """How one finding went."""

    fate: Fate
    silencer: Silencer | None = None


class FixedFinding(WithAttributes, Finding):
    """A finding that is gone, as it last stood."""

    fate: Fate = "unknown"
    silencer: Silencer | None = None  # the one that covers it, if it was silenced

    @classmethod
    def of(cls, finding: Finding, ending: Ending) -> Self:
        fixed = tuple.__new__(cls, finding)
        fixed.fate, fixed.silencer = ending
        return fixed

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"fate": self.fate}


class EscalatedFinding(WithAttributes, Finding):
    """A finding that got worse, as it stands now."""

    was: Finding

    @classmethod
    def of(cls, finding: Finding, was: Finding) -> Self:
        escalated = cls(*finding)
        escalated.was = was
        return escalated

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"was": {"severity": self.was.severity, "message": self.was.message}}


class Counts(NamedTuple):
    """FROM's open findings are fixed, moved, unchanged or suppressed. TO's are new, moved or unchanged."""

    new: int = 0
    fixed: int = 0
    moved: int = 0
    unchanged: int = 0
    suppressed: int = 0


class FileChanges(NamedTuple):
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    modified: tuple[str, ...] = ()
    renamed: tuple[tuple[str, str], ...] = ()

    @property
    def total(self) -> int:
        return sum(map(len, self))

    @property
    def paths(self) -> set[str]:
        """All of them, with both names of a renamed file."""
        return {*self.added, *self.removed, *self.modified, *(path for pair in self.renamed for path in pair)}

    def to_json(self) -> dict[str, Any]:
        lists: dict[str, Any] = {key: list(paths) for key, paths in self._asdict().items()}
        return lists | {"renamed": [list(pair) for pair in self.renamed]}


class _Comparison(NamedTuple):
    from_: str | None
    to: str | None
    delta: Delta
    counts: Counts
    new: list[Finding]
    fixed: list[FixedFinding]
    files: FileChanges
    context: dict[str, tuple[Any, Any]]
    patch: str | None = None
    tools: tuple[tuple[str, bool], ...] = ()  # the tools compared, and whether TO's audit is complete


class Comparison(WithAttributes, _Comparison):
    """`new` and `escalated` hold findings as they stand in TO, and `fixed` as they stood in FROM."""

    silencers: Sequence[Silencer] = ()  # those that TO adds or widens
    escalated: Sequence[EscalatedFinding] = ()

    @classmethod
    def of(cls, other: Comparison) -> Self:
        """A copy of a comparison, for a subclass to add to."""
        copy = cls(*other)
        vars(copy).update(vars(other))
        return copy

    @property
    def fates(self) -> Fates:
        return Fates.of(finding.fate for finding in self.fixed)

    def to_json(self) -> dict[str, Any]:
        return {
            "from": self.from_,
            "to": self.to,
            "delta": self.delta.to_json(),
            "counts": self.counts._asdict(),
            "fates": self.fates.to_json(),
            "new": [finding.to_json() for finding in self.new],
            "fixed": [finding.to_json() for finding in self.fixed],
            "silencers": [silencer.to_json() for silencer in self.silencers],
            "escalated": [finding.to_json() for finding in self.escalated],
            "files": self.files.to_json(),
            "context": {key: list(pair) for key, pair in self.context.items()},
            **({} if self.patch is None else {"patch": self.patch}),
        }
