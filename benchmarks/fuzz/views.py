"""The files of other tools that views read."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import cas
from benchmarks.fuzz.target import Target
from tests.sandbox import Sandbox
from tests.views.layouts import AMP, THREAD, effect_migrate_run, genesis_workspace

_STATUS = {
    "context": {"focusArea": "a", "keyDecisions": ["b"]},
    "activeCheckpoint": "one",
    "checkpoints": [
        {
            "id": "one",
            "name": "first",
            "type": "manual",
            "timestamp": "2026-01-15T10:30:00Z",
            "trigger": "a",
            "note": "b",
            "git": {"branch": "main", "commit": "abcdef0", "uncommitted": 1},
            "context": {"phase": "a", "task": "b", "tokenUsage": 5, "decisions": ["c"], "testSummary": "d"},
        }
    ],
}
_THREADS = {"threads": [{"id": THREAD, "url": "a", "createdAt": "2026-01-15T10:30:00Z", "tags": ["b"]}]}


def imports(folder: Path) -> Target:
    """The input takes the place of the file that it is most like. Then that file's view is written."""
    sandbox = Sandbox(folder / "template", git=False)
    effect_migrate_run(sandbox, 1, [1, 2], thread=THREAD)
    genesis_workspace(sandbox)
    sandbox.write(f"{AMP}/threads.json", json.dumps(_THREADS))
    sandbox.write("STATUS.json", json.dumps(_STATUS))
    files = {path.read_bytes(): path for path in sorted(sandbox.root.rglob("*.*")) if path.is_file()}
    views = {".amp": "amp", ".ai-workspace": "ai-workspace", "STATUS.json": "status"}

    def read(data: bytes) -> None:
        words = set(data.split())
        seed = min(files, key=lambda seed: len(words.symmetric_difference(seed.split())))
        path = files[seed].relative_to(sandbox.root)
        with TemporaryDirectory(dir=folder) as tree:
            shutil.copytree(sandbox.root, tree, dirs_exist_ok=True)
            (tree / path).write_bytes(data)
            with cas.open(tree) as project:
                project.create()
                project.view(views[path.parts[0]])
                for checkpoint in project.list():
                    checkpoint.to_json()

    return Target(read, list(files), ("cas.views",))
