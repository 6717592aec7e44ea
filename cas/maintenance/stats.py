"""Where a store's bytes are, and what they hold."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

from cas.history.history import History
from cas.store import inventory
from cas.store.objects import AUDIT, BLOB, CHECKPOINT, CHUNKS, CONTEXT, FINDINGS, RULES, TREE

_PARTS = {
    "files": (BLOB, CHUNKS),
    "findings": (FINDINGS, RULES, AUDIT),
    "trees": (TREE,),
    "checkpoints": (CHECKPOINT, CONTEXT),
}


class Part(NamedTuple):
    objects: int
    bytes: int  # on disk
    content_bytes: int  # before compression


class Stats(NamedTuple):
    path: str
    bytes: int
    checkpoints: int
    types: dict[str, int]
    parts: dict[str, Part]
    file_bytes: int  # the files of every checkpoint, as if each were a copy
    findings: int  # likewise

    def to_json(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "bytes": self.bytes,
            "checkpoints": self.checkpoints,
            "types": self.types,
            "parts": {
                name: {"objects": part.objects, "bytes": part.bytes, "contentBytes": part.content_bytes}
                for name, part in self.parts.items()
            },
            "saved": {"fileBytes": self.file_bytes, "findings": self.findings},
        }


def stats(history: History) -> Stats:
    store = history.store
    packs = inventory.packs(store)
    objects: Counter[int] = Counter()
    content: Counter[int] = Counter()
    stored: dict[int, float] = dict.fromkeys(range(256), 0.0)

    def count(pack: inventory.Pack | None, kind: int, size: int, own_frame: int = 0) -> None:
        objects[kind] += 1
        content[kind] += size
        stored[kind] += size * pack.stored / max(pack.size, 1) if pack else own_frame

    for row in inventory.rows(store):
        if isinstance(row.size, int) and row.kind in stored:
            count(
                packs.get(row.base or 0) if row.start is not None else None,
                row.kind,
                row.size,
                row.stored or 0,
            )
    for id, kind, size in inventory.slot_sizes(store, packs):
        count(packs[id], kind, size)
    parts = {
        name: Part(*(round(sum(table[kind] for kind in kinds)) for table in (objects, stored, content)))
        for name, kinds in _PARTS.items()
    }
    size = store.disk_size()
    parts["index"] = Part(0, max(size - sum(part.bytes for part in parts.values()), 0), 0)
    records = history.records(history.catalog)
    return Stats(
        store.folder,
        size,
        len(records),
        dict(Counter(record.type for record in records).most_common()),
        parts,
        sum(record.files.size for record in records if record.files),
        sum(record.summary.total_findings for record in records),
    )
