"""Many processes on one store at once."""

from __future__ import annotations

import random
from functools import partial
from pathlib import Path

import cas
from benchmarks.ordeals.child import Child


def crowd(folder: Path, saves: int) -> int:
    """Eight writers, two readers and a gc with garbage to collect, on one store. Returns the saves."""
    store, done = folder / "store", folder / "done"

    def write(number: int) -> None:
        chance, tree = random.Random(number), folder / f"tree{number % 4}"
        with cas.open(tree, store=store) as project:
            for step in range(saves):
                (tree / f"{number}.txt").write_text(f"{number} {step % 3}" * 500)
                finding = cas.Finding("", "R", "error", chance.randbytes(4).hex())
                project.create(f"w{number}-{step}", audits=cas.Audit(f"tool{number}", [finding]))

    def read() -> None:
        with cas.open(folder / "tree0", store=store) as project:
            while not done.exists():
                for checkpoint in project.list(limit=3, type="manual"):
                    project.diff(checkpoint.id, checkpoint.id)
                    assert len(project.findings(checkpoint.id)) == checkpoint.summary.total_findings

    def collect() -> None:
        with cas.open(folder / "garbage", store=store) as project:
            for step in range(10**6):
                if done.exists():
                    return
                (folder / "garbage" / "x").write_text(f"{step % 8} {step % 3}" * 500)
                project.rm(project.create("garbage", type="auto:test").id)
                project.gc()

    for name in ("tree0", "tree1", "tree2", "tree3", "garbage"):
        (folder / name).mkdir()
    others = [Child(work) for work in (read, read, collect)]
    try:
        endings = [writer.wait() for writer in [Child(partial(write, number)) for number in range(8)]]
    finally:
        done.touch()
    endings += [other.wait() for other in others]
    assert {ending.how for ending in endings} == {"done"}, endings
    for number in range(8):
        with cas.open(folder / f"tree{number % 4}", store=store) as project:
            assert f"tool{number}" in {audit.tool for audit in project.latest().audits}
            for step in range(saves):
                assert (
                    project.cat(f"w{number}-{step}", f"{number}.txt") == f"{number} {step % 3}".encode() * 500
                )
    with cas.open(folder, store=store) as project:
        assert project.verify().ok
    return 8 * saves
