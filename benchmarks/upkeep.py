"""Costs that must not grow with the history: everyday commands, and `prune` among many branches."""

from __future__ import annotations

import subprocess
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from hashlib import sha1
from operator import methodcaller
from pathlib import Path

import cas
from benchmarks.long_history import _Growing
from benchmarks.main_job import ROUNDS
from benchmarks.measuring import Row, command, paired, ratio, run, timed
from benchmarks.replay import Replay
from cas.history import times
from cas.history.record import GitRecord, Record
from cas.history.refs import resolve
from cas.save.create import put_record
from cas.store.batch import Batch

_REAL = 100


def grown(tree: Path, count: int) -> _Growing:
    """Only the last hundred checkpoints are really saved. Those before are copies, ten to a commit."""
    growing = _Growing(tree)
    run("git", "commit", "-q", "--allow-empty", "-m", "first", cwd=tree)
    growing.create(0)
    history = growing.project._begin()
    record = history.record(next(iter(history.catalog)))
    git, start = record.git, record.time - 60_000 * count
    assert git
    batch = Batch(history.store)
    for first in range(0, count - _REAL, 5000):
        records: list[Record] = []
        for number in range(first, min(first + 5000, count - _REAL)):
            previous = record.hash if number else None
            time, commit = start + 60_000 * number, sha1(b"%d" % (number // 10)).hexdigest()
            copy = record._replace(time=time, revision=number + 1, previous=previous, stamp=times.stamp(time))
            copy = copy._replace(git=git._replace(commit=commit))
            records.append(record := put_record(batch, copy, None))
        with batch.commit():
            history.catalog.add(records)
    for turn in range(1, _REAL):
        growing.create(turn)
    return growing


def _in_new_project(tree: Path, call: Callable[[cas.Project], object]) -> Callable[[int], float]:
    def opened() -> None:
        with cas.open(tree) as project:
            call(project)

    return lambda turn: timed(opened)


def hundred_thousand(replay: Replay, count: int = 100_000) -> Iterator[Row]:
    both = grown(replay.folder(), count), grown(replay.folder(), _REAL)
    longs, shorts = (growing.contenders() for growing in both)
    for growing, contenders in zip(both, (longs, shorts), strict=True):
        ids = [checkpoint.id for checkpoint in growing.project.list(limit=2)]
        contenders["cas diff ID ID"] = command("cas", "diff", *ids, cwd=growing.tree)
        contenders["diff(id, id)"] = _in_new_project(growing.tree, methodcaller("diff", *ids))
        contenders["list().total"] = _in_new_project(growing.tree, lambda project: project.list().total)

    def rows(names: Iterable[str], where: str = "") -> Iterator[Row]:
        pairs = {name: (longs[name], shorts[name]) for name in names}
        for name, medians in paired(ROUNDS - 1, pairs).items():
            what = f"`{name}`" if name.startswith("cas") else f"library `{name}`"
            yield ratio(f"{what}{where} at {count:,} checkpoints, to 100", *medians, 1.2)

    yield from rows(longs)
    for growing in both:
        growing.project.close()
        run("git", "switch", "-q", "-c", "topic", cwd=growing.tree)
        run("git", "commit", "-q", "--allow-empty", "-m", "second", cwd=growing.tree)
    yield from rows(["cas latest", "cas diff"], " on a branch and a commit that have none,")


def _branched(tree: Path, commits: int, branches: int) -> Path:
    """A line of commits, remote branches near its end, and three checkpoints."""
    run("git", "init", "-q", "-b", "main", cwd=tree)
    commit = "commit refs/heads/main\nmark :{0}\ncommitter A <a@example.invalid> {0} +0000\ndata 0\n"
    stream = [commit.format(number + 1) for number in range(commits)]
    stream += [f"reset refs/remotes/origin/b{back}\nfrom :{commits - back}\n" for back in range(branches)]
    subprocess.run(["git", "fast-import", "--quiet"], cwd=tree, input="".join(stream).encode(), check=True)
    with cas.open(tree) as project:
        for name in "abc":
            project.create(message=name)
    return tree


def _audited_by_runners(tree: Path, count: int) -> Path:
    """Checkpoints that only their commits put in order, with commits that have none between them."""
    _branched(tree, 4 * count, 0)
    commits = run("git", "rev-list", "--reverse", "HEAD", cwd=tree).decode().split()
    with cas.open(tree) as project:
        saved = project.create(audits=cas.Audit("lint"))
        history = project._begin()
        record, batch = resolve(history, saved.id), Batch(history.store)
        project.rm(checkpoint.id for checkpoint in project.list())
        copies = (
            record._replace(
                time=at, previous=None, git=GitRecord("main", commits[at], commits[at - 1], 0, True)
            )
            for at in range(3, len(commits), 4)
        )
        records = [put_record(batch, copy, None) for copy in copies]
        with batch.commit():
            history.reload()
            history.catalog.add(records)
        project.trend()  # It caches the steps.
    return tree


def commits_between(replay: Replay, count: int = 8000) -> Iterator[Row]:
    trees = [_audited_by_runners(replay.folder(), size) for size in (count, count // 4)]
    medians = paired(3, {"trend": [command("cas", "trend", cwd=tree) for tree in trees]})["trend"]
    yield ratio(f"`trend` of {count:,} checkpoints, each four commits on, to {count // 4:,}", *medians, 5)


def many_branches(replay: Replay) -> Iterator[Row]:
    def cas_in(tree: Path, words: tuple[str, ...], turn: int) -> float:
        return timed(run, "cas", *words, "--dry-run", cwd=tree)

    for commits in (2000, 20_000):
        trees = [_branched(replay.folder(), commits, branches) for branches in (100, 1)]
        commands = {"prune": ("prune", "--keep-last", "1"), "clean": ("clean",)}
        pairs = {name: [partial(cas_in, tree, words) for tree in trees] for name, words in commands.items()}
        for name, medians in paired(5, pairs).items():
            yield ratio(f"`{name}` at {commits:,} commits with 100 remote branches, to one", *medians, 1.5)
