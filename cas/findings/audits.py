"""An audit as objects: a tree of findings blobs, and a table of its rules with their counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from cas.findings.blobs import encode_rows, read_rows
from cas.findings.model import RULE, Audit, Row
from cas.findings.sections import Section
from cas.findings.summary import Summary
from cas.store import trees
from cas.store.batch import Batch
from cas.store.objects import AUDIT, FINDINGS, RULES, Objects, hash_of, load, structure
from cas.store.trees import Entry
from cas.text import path_bytes, path_text

RuleCounts = Counter[tuple[str, str]]  # open findings by rule id and severity
_is_suppressed = attrgetter("suppressed")
_is_fatal = attrgetter("fatal")


class StoredAudit(NamedTuple):
    tree: bytes
    rules: bytes
    format: str
    version: str | None
    details: dict[str, Any]


class FileFindings(NamedTuple):
    """One file's findings, ready to store.

    `rows` and `data` are None when they are stored already. A `section` has no `rows`, and no `data` either
    if it was seen before.
    """

    entry: Entry
    rows: list[Row] | None = None
    data: bytes | None = None
    unparsed: bool = False
    section: Section | None = None

    def decoded(self) -> FileFindings:
        if self.section is None:
            return self
        found = encode_file(self.section.decode(), self.entry.source)
        assert found.entry == self.entry, "a section no longer gives what it gave before"
        return found


def tree_path(file: str) -> bytes:
    """A file's place in a findings tree.

    A report may name no file, a path outside the project, or both `a` and `a/b`. So every name but the
    last gets a mark, which also keeps the empty names of absolute paths.
    """
    return path_bytes(file).replace(b"/", b"\0/")


def file_of(path: bytes) -> str:
    return path_text(path.replace(b"\0/", b"/"))


def encode_file(rows: list[Row], source: bytes | None) -> FileFindings:
    data, rules = encode_rows(rows)
    count = sum(not row[RULE].suppressed for row in rows) if any(map(_is_suppressed, rules)) else len(rows)
    return FileFindings(
        Entry(0, hash_of(FINDINGS, data), count, source), rows, data, any(map(_is_fatal, rules))
    )


def encode_reported(rows: Sequence[Row], source: bytes | None) -> FileFindings:
    """`encode_file` for an audit's own rows. A section needs no encoding."""
    if not (isinstance(rows, Section) and rows.is_unchanged):
        return encode_file(list(rows), source)
    seen = rows.seen
    return FileFindings(Entry(0, seen.hash, seen.open, source), None, rows.blob, seen.unparsed, rows)


def read_audit(objects: Objects, hash: bytes) -> StoredAudit:
    (tree, rules), body = load(objects, hash, AUDIT)
    return StoredAudit(tree, rules, *body)


def read_rule_counts(objects: Objects, hash: bytes) -> RuleCounts:
    ids, severities, counts = load(objects, hash, RULES)[1]
    return Counter(dict(zip(zip(ids, severities, strict=True), counts, strict=True)))


def audit_files(objects: Objects, tree: bytes | None) -> Iterator[tuple[str, Entry]]:
    """Every file that has findings, open or suppressed."""
    return ((file_of(path), entry) for path, entry in trees.walk(objects, tree))


def _count(objects: Objects, hash: bytes) -> RuleCounts:
    """The open findings in a findings blob."""
    counts: RuleCounts = Counter()
    for rule, count in Counter(map(itemgetter(RULE), read_rows(objects, hash))).items():
        if not rule.suppressed:
            counts[rule.id, rule.severity] += count
    return counts


def write_audit(
    batch: Batch, audit: Audit, files: Mapping[str, FileFindings], previous: bytes | None
) -> tuple[bytes, Summary]:
    """Store `files` as an audit. Only what differs from the `previous` audit is stored or counted."""
    before = read_audit(batch, previous) if previous else None
    by_path = {tree_path(file): findings for file, findings in files.items()}
    entries = {path: findings.entry for path, findings in by_path.items()}
    tree = trees.write_tree(batch, entries, before and before.tree).hash
    counts = read_rule_counts(batch, before.rules) if before else Counter()
    lookup = trees.Lookup(batch, tree)

    @cache
    def fullest(folder: bytes) -> bytes:
        """A file's first findings have no earlier version, but share most words with a neighbour's."""
        return max((e.size, e.hash) for e in lookup.folder(folder).values() if e.mode != trees.FOLDER)[1]

    changed = trees.changes(batch, before and before.tree, tree)
    changed.sort(key=lambda change: (change[2].size, change[2].hash) if change[2] else (), reverse=True)
    for path, was, now in changed:
        if was and now and was.hash == now.hash:
            continue
        if was:
            counts.subtract(_count(batch, was.hash))
        if now:
            data = by_path[path].data or by_path[path].decoded().data
            if data is not None:
                batch.put(FINDINGS, data, was.hash if was else fullest(path.rpartition(b"/")[0]), now.hash)
            counts.update(_count(batch, now.hash))
    table = sorted((*key, count) for key, count in counts.items() if count)
    columns = [[row[column] for row in table] for column in range(3)]
    rules = batch.put(RULES, structure((), columns), before and before.rules)
    hash = batch.put(AUDIT, structure((tree, rules), (audit.format, audit.version, audit.details)), previous)
    by_severity: Counter[str] = Counter()
    for _, severity, count in table:
        by_severity[severity] += count
    with_findings = sum(1 for file, findings in files.items() if file and findings.entry.size)
    return hash, Summary(by_severity["error"], by_severity["warning"], by_severity["info"], with_findings)
