"""Comparing two checkpoints by their REFs."""

from __future__ import annotations

from cas.diff.compare import Comparison, cautions, compare_series, comparison
from cas.diff.sources import Sources
from cas.findings.collector import PausedCollector
from cas.history import lineage
from cas.history.catalog import Listed
from cas.history.history import History
from cas.history.record import Record, Series, series_of
from cas.history.refs import note_earlier_findings, resolve_either, standing_for, unaudited
from cas.history.totals import with_audits


def sides(history: History, from_: str | None, to: str | None) -> tuple[Record | None, Record]:
    """With no FROM, TO's parent. With no TO, `latest`. Tools that a git revision lacks are left out."""
    revisions: list[tuple[str | None, Record]] = []

    def side(ref: str | None) -> Record:
        target = resolve_either(history, ref)
        if isinstance(target, str):
            target = standing_for(history, ref, target)
            revisions.append((ref, target))
        return target

    before = None if from_ is None else side(from_)
    after = side(to)
    if before is None and (parent := lineage.parent(history, Listed.of(after))):
        before = history.record(parent)
    audits = (*(before.audits if before else ()), *after.audits)
    unknown = {series for ref, record in revisions for series in unaudited(history, ref, record, audits)}
    return before and _without(history, before, unknown), _without(history, after, unknown)


def _without(history: History, record: Record, unknown: set[Series]) -> Record:
    return with_audits(
        history.store, record, (audit for audit in record.audits if audit.series not in unknown)
    )


def _compare(history: History, sources: Sources, before: Record | None, after: Record) -> Comparison:
    series = list(compare_series(sources, before, after))
    for part in series:
        if before and part.new and not part.old_audit and not before.audit(series_of("", "")):
            history.note(f"{before.id} has no audit by {part.tool}, so all its findings count as new")
        for caution in cautions(history.store, part.old_audit, part.new_audit):
            history.note(caution)
    return comparison(sources, before, after, series)


def diff(history: History, from_: str | None, to: str | None, *, patch: bool = False) -> Comparison:
    before, after = sides(history, from_, to)
    if before is None:
        history.note(f"{after.id} is the first checkpoint, so every finding is new")
    note_earlier_findings(history, after)
    history.progress("Comparing", 0, None)
    sources = Sources(history.store, reading=history.store.reading)
    with PausedCollector():
        result = _compare(history, sources, before, after)
    if not patch:
        return result
    from cas.diff.patch import file_patches

    patches = file_patches(sources, before and before.root, after.root, result.files)
    return result._replace(patch="".join(file.text for file in patches))
