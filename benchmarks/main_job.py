"""Saving, comparing and reading checkpoints of a large audit."""

from __future__ import annotations

import json
import logging
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import cas
from benchmarks.measuring import (
    MB,
    Row,
    command,
    cost,
    installed,
    interleaved,
    json_load,
    ratio,
    run,
    size_of,
    timed,
)
from benchmarks.replay import Replay

ROUNDS = 21
_SECRETS = {"RESTIC_PASSWORD": "benchmark", "BORG_UNKNOWN_UNENCRYPTED_REPO_ACCESS_IS_OK": "yes"}


def sizes(replay: Replay) -> Iterator[Row]:
    count = f"{len(replay.commits):,} checkpoints"
    yield Row(f"store of {count}, findings only, no gc", size_of(replay.store(files=False)) / MB, "MB", 3.0)
    yield Row("the same with the files", size_of(replay.store(files=True)) / MB, "MB", 8.5)


class Steps:
    """A clone that moves through the last commits, with ruff's report on each."""

    def __init__(self, replay: Replay, most: int | None = None) -> None:
        self.commits = replay.commits[-ROUNDS - 1 :]
        self.tree = replay.clone()
        self.reports = []
        for turn in range(-1, len(self.commits) - 1):
            self.go(turn)
            self.reports.append(replay.report(self.tree, most=most))

    def go(self, turn: int) -> None:
        run("git", "reset", "-q", "--hard", self.commits[turn + 1], cwd=self.tree)

    def json_load(self, turn: int) -> float:
        return json_load(self.reports[turn + 1])

    def library_create(self, store: Path) -> Callable[[int], float]:
        """Opening the project and saving one commit's findings. Turn -1 is the first save."""

        def create(report: bytes) -> None:
            with cas.open(self.tree, store=store) as project:
                project.create(audits=[report], files=False)

        def take_turn(turn: int) -> float:
            self.go(turn)
            return timed(create, self.reports[turn + 1].read_bytes())

        take_turn(-1)
        return take_turn


def library(replay: Replay) -> Iterator[Row]:
    steps = Steps(replay, most=10_000)
    with cas.open(replay.source, store=replay.store(files=True)) as project:
        seconds = interleaved(
            ROUNDS,
            {
                "create": steps.library_create(replay.folder()),
                "json": steps.json_load,
                "list": lambda turn: timed(project.list, limit=100),
            },
        )
    yield ratio("library `create`, 10,000 findings, to `json.load`", seconds["create"], seconds["json"], 0.25)
    yield ratio("listing 100 checkpoints, to that `json.load`", seconds["list"], seconds["json"], 0.25)

    (steps.tree / "cas.toml").write_text('views = ["amp"]\n')
    seconds = interleaved(ROUNDS, {"create": steps.library_create(replay.folder()), "json": steps.json_load})
    yield ratio("the same `create` with the Amp view on", seconds["create"], seconds["json"], 2)
    with cas.open(steps.tree, store=replay.folder()) as project:
        project.create(audits=steps.reports[-1], files=False)
        flat = json.dumps([finding.to_json() for finding in project.findings()], separators=(",", ":"))
    smaller = 1 - (steps.tree / ".amp/effect-migrate/audit.json").stat().st_size / len(flat)
    yield Row("the view's checkpoint file is smaller than flat JSON by", 100 * smaller, "%", floor=40)


@contextmanager
def _parses() -> Iterator[list[str]]:
    """A list to which each text that cas parses adds an entry."""
    logger, entries = logging.getLogger("cas"), list[str]()

    def note(record: logging.LogRecord) -> bool:
        if record.msg.startswith("Parsing"):
            entries.append(record.msg)
        return False

    logger.addFilter(note)
    logger.setLevel(logging.DEBUG)
    try:
        yield entries
    finally:
        logger.setLevel(logging.NOTSET)
        logger.removeFilter(note)


def reading(replay: Replay) -> Iterator[Row]:
    report = replay.report(replay.source)
    with cas.open(replay.source, store=replay.store(files=True)) as project:

        def diff(old: str, new: str) -> float:
            return timed(lambda: project.diff(old, new).to_json())

        hashes = [checkpoint.hash for checkpoint in project.list(all=True)]
        picks = range(0, len(hashes) - 1, max(len(hashes) // 200, 1))
        loads, diffs, unparsed, reads = [], [], [], []
        for turn, at in enumerate(picks):
            with _parses() as parses:
                diffs.append(diff(hashes[at + 1], hashes[at]))
            if not parses:
                unparsed.append(diffs[-1])
            if turn % 10 == 0:
                loads.append(json_load(report))
                reads.append(median(timed(project.findings, hashes[at]) for _ in range(3)))
        far = interleaved(
            3, {"diff": lambda turn: diff(hashes[-1], hashes[0]), "json": lambda turn: json_load(report)}
        )
    load = median(loads)
    yield ratio("library `diff` of neighbours, to `json.load` of one report", median(diffs), load)
    if unparsed:
        measure = f"the {len(unparsed)} of those {len(diffs)} that need no parsing, likewise"
        yield ratio(measure, median(unparsed), load, 0.02)
    yield ratio("`diff` of the first and the last checkpoint, likewise", far["diff"], far["json"], 2)
    yield ratio(
        f"reading every finding, slowest of {len(reads)} checkpoints, likewise", max(reads), load, 0.4
    )


def commands(replay: Replay) -> Iterator[Row]:
    steps = Steps(replay)
    peer, backups = replay.clone(steps.commits[0]), replay.folder()

    def cas_create(turn: int) -> float:
        steps.go(turn)
        return timed(run, "cas", "create", "--audit", steps.reports[turn + 1], cwd=steps.tree)

    def git_commit(turn: int) -> float:
        run("git", "restore", "--source", steps.commits[turn + 1], "--worktree", ".", cwd=peer)
        shutil.copy(steps.reports[turn + 1], peer / "report.json")
        return timed(
            run, "sh", "-c", "git add -A && git -c gc.auto=0 commit -q --allow-empty -m step", cwd=peer
        )

    def backup(*words: object) -> float:
        homes = {"BORG_BASE_DIR": str(backups), "RESTIC_CACHE_DIR": str(backups)}
        return timed(run, *words, cwd=peer, **homes, **_SECRETS)

    contenders = {"cas": cas_create, "git": git_commit}
    if installed("restic"):
        backup("restic", "-r", backups / "restic", "init")
        contenders["restic"] = lambda turn: backup(
            "restic", "-r", backups / "restic", "backup", "report.json"
        )
    if installed("borg"):
        backup("borg", "init", "-e", "none", backups / "borg")
        contenders["borg"] = lambda turn: backup("borg", "create", f"{backups}/borg::{turn}", "report.json")
    for contender in contenders.values():
        contender(-1)
    seconds = interleaved(ROUNDS, contenders)
    yield ratio("`cas create --audit`, to `git add -A && git commit`", seconds["cas"], seconds["git"], 1)
    for name in sorted(seconds.keys() - {"cas", "git"}):
        yield ratio(f"{name} on the report alone, to that commit", seconds[name], seconds["git"])
    report = steps.reports[-1]
    _, peak = cost("cas", "--store", replay.folder(), "create", "--audit", report, cwd=steps.tree)
    yield Row("peak memory of a first `cas create --audit`", peak, "MB", 60 + 4 * report.stat().st_size / MB)


def start_up(replay: Replay) -> Iterator[Row]:
    tree, store = replay.clone(), replay.copy_of_store(files=True)
    run("cas", "--store", store, "create", "here", cwd=tree)
    lines = {
        "`cas list`": (("list",), 5),
        "`cas status --line`": (("status", "--line"), 3),
        "a hook with nothing to do": (("hook", "run", "claude", "PostToolUse"), 3),
    }
    contenders = {
        name: command("cas", "--store", store, *words, cwd=tree) for name, (words, _) in lines.items()
    }
    seconds = interleaved(2 * ROUNDS, {**contenders, "python": command(sys.executable, "-c", "pass")})
    for name, (_, limit) in lines.items():
        yield ratio(f"{name}, to `python -c pass`", seconds[name], seconds["python"], limit)
