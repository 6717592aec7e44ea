"""What thousands of checkpoints cost: gc, trend, blame, the report, and ordinary commands."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import cas
from benchmarks.main_job import ROUNDS, Steps
from benchmarks.measuring import (
    MB,
    Row,
    command,
    cost,
    interleaved,
    json_load,
    paired,
    ratio,
    run,
    size_of,
    timed,
)
from benchmarks.replay import Replay


def collecting(replay: Replay) -> Iterator[Row]:
    for files, what, limit in ((False, "findings only", 1.2), (True, "with the files", 5.0)):
        packed = replay.copy_of_store(files=files)
        seconds, peak = cost("cas", "--store", packed, "gc", cwd=replay.source)
        yield Row(f"store after `gc`, {what}", size_of(packed) / MB, "MB", limit)
    yield Row("peak memory of that `gc`", peak, "MB", 300, detail=f"{seconds:.0f} s")
    seconds, peak = cost("cas", "--store", packed, "verify", cwd=replay.source)
    yield Row("peak memory of `verify`", peak, "MB", 300, detail=f"{seconds:.0f} s")

    stores = {"after": packed, "before": replay.copy_of_store(files=True)}
    with ExitStack() as stack:
        projects = {when: stack.enter_context(cas.open(replay.source, store=stores[when])) for when in stores}
        hashes = [checkpoint.hash for checkpoint in projects["before"].list(all=True)]
        step = max(len(hashes) // 200, 1)

        def diff(project: cas.Project, turn: int) -> float:
            return timed(project.diff, hashes[turn * step + 1], hashes[turn * step])

        medians = paired(
            (len(hashes) - 1) // step, {"diff": [partial(diff, projects[when]) for when in stores]}
        )
    yield ratio("`diff` of neighbours after `gc`, to before", *medians["diff"], 1)
    steps = Steps(replay)
    medians = paired(ROUNDS - 1, {"create": list(map(steps.library_create, stores.values()))})
    yield ratio("`create` after `gc`, to before", *medians["create"], 1)


def analysis(replay: Replay) -> Iterator[Row]:
    tree, store = replay.clone(), replay.copy_of_store(files=True)
    cas_ = ("cas", "--store", store)
    report = replay.report(tree)
    words = {"list": ("list",), "trend": ("trend",), "rule": ("trend", "--by", "rule")}
    contenders = {name: command(*cas_, *words[name], cwd=tree) for name in words}
    seconds = interleaved(11, contenders | {"json": lambda turn: json_load(report)})
    yield ratio("`cas trend`, to `cas list`", seconds["trend"], seconds["list"], 2)
    yield ratio("`cas trend --by rule`, likewise", seconds["rule"], seconds["list"], 10)

    def first_blame(turn: int) -> float:
        copy = shutil.copytree(store, replay.folder() / "store")
        return timed(run, "cas", "--store", copy, "blame", "--json", cwd=tree)

    first = interleaved(5, {"blame": first_blame, "json": lambda turn: json_load(report)})
    yield ratio(
        "a first `cas blame --json` of every finding, to `json.load`", first["blame"], first["json"], 10
    )
    run(*cas_, "blame", cwd=tree)

    def blame_one_later(turn: int) -> float:
        (tree / "added.py").write_text("import os\n" * (turn + 1))
        run(*cas_, "create", "--audit", replay.report(tree), cwd=tree)
        return timed(run, *cas_, "blame", "--json", cwd=tree)

    later = interleaved(5, {"blame": blame_one_later, "json": lambda turn: json_load(report)})
    yield ratio("the same after one more checkpoint", later["blame"], later["json"], 5)
    page = replay.folder() / "report.html"
    run(*cas_, "report", "-o", page, cwd=tree)
    yield Row("the HTML report", page.stat().st_size / MB, "MB", 3)


def blame_with_nothing_kept(replay: Replay) -> Iterator[Row]:
    """As after a pull or an upgrade: the cache has no step, so every pair of audits is matched again."""
    tree, store = replay.clone(), replay.copy_of_store(files=True)
    with cas.open(tree, store=store) as project:
        project._begin().store.cache.clear()
    report = replay.report(tree)
    seconds = timed(run, "cas", "--store", store, "blame", "--json", cwd=tree)
    peer = interleaved(5, {"json": lambda turn: json_load(report)})["json"]
    yield ratio("a first `cas blame --json` with nothing kept from the saves, likewise", seconds, peer, 10)
    seconds = timed(run, "cas", "--store", store, "trend", cwd=tree)
    yield ratio("`cas trend` after that blame, likewise", seconds, peer, 5)


class _Growing:
    """A project of 50 files and 500 findings in which each checkpoint changes one file."""

    def __init__(self, tree: Path) -> None:
        run("git", "init", "-q", cwd=tree)
        self.tree = tree
        self.project = cas.open(tree)
        self._shifts = [0] * 50

    def create(self, turn: int) -> float:
        number = turn % 50
        self._shifts[number] = (self._shifts[number] + 1) % 20
        lines = [f"# {turn}\n" * self._shifts[number], *(f"name_{line} = {number}\n" for line in range(10))]
        (self.tree / f"file{number}.py").write_text("".join(lines))
        findings = [
            cas.Finding(
                "lint", "R1", "error", f"`name_{line}`", f"file{file}.py", (shift + line + 1, 1, None, None)
            )
            for file, shift in enumerate(self._shifts)
            for line in range(10)
        ]
        return timed(self.project.create, audits=cas.Audit("lint", findings))

    def contenders(self) -> dict[str, Callable[[int], float]]:
        def fresh(method: str) -> None:
            with cas.open(self.tree) as project:
                getattr(project, method)()

        reads = {
            name: partial(lambda name, turn: timed(fresh, name), name) for name in ("latest", "list", "diff")
        }
        words = {f"cas {name}": command("cas", name, cwd=self.tree) for name in reads}
        creates = {"cas create": command("cas", "create", "-m", "again", cwd=self.tree)}
        return creates | {"create": lambda turn: self.create(20_000 + turn)} | reads | words


def ten_thousand(replay: Replay) -> Iterator[Row]:
    long, short = _Growing(replay.folder()), _Growing(replay.folder())
    sizes = {}
    for turn in range(10_000):
        long.create(turn)
        if (turn + 1) % 1000 == 0:
            sizes[turn + 1] = long.project.stats().bytes
    for turn in range(100):
        short.create(turn)
    longs, shorts = long.contenders(), short.contenders()
    for name, medians in paired(ROUNDS - 1, {name: (longs[name], shorts[name]) for name in longs}).items():
        what = f"`{name}`" if name.startswith("cas") else f"library `{name}`"
        yield ratio(f"{what} at 10,000 checkpoints, to 100", *medians, 1.2)
    early, late = sizes[2000] - sizes[1000], sizes[10_000] - sizes[9000]
    yield Row(
        "bytes added by the tenth thousand, to the second", late / early, detail=f"{late / 1000:,.0f} each"
    )
    long.project.close()
    short.project.close()
