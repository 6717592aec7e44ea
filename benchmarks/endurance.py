"""The long runs of `ordeals`, and coverage-guided fuzzing. A row appears only if nothing was lost."""

from __future__ import annotations

import gc
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import mkdtemp
from typing import TypeVar

from benchmarks.fuzz.long_runs import try_long_runs
from benchmarks.fuzz.target import Target
from benchmarks.measuring import ENVIRONMENT, Row
from benchmarks.ordeals.crowd import crowd
from benchmarks.ordeals.flips import flips
from benchmarks.ordeals.full_disks import cramp, small_disk
from benchmarks.ordeals.kills import Kills
from benchmarks.ordeals.operation import Operation
from benchmarks.ordeals.operations import OPERATIONS
from benchmarks.replay import Replay

T = TypeVar("T")
R = TypeVar("R")

_KILLS = 10_000
_FLIPS, _FLIPPED_STORES = 2000, 4
_FUZZ_SECONDS, _LONG_RUN_SECONDS = 15, 3


def _side_by_side(work: Callable[[T, Path], R], jobs: Iterable[T], replay: Replay) -> list[R]:
    """Each job gets a new process, which is small and so quick to copy, and a folder of its own."""
    with ProcessPoolExecutor(max_tasks_per_child=1, initializer=_enter_environment) as pool:
        return [done.result() for done in [pool.submit(work, job, replay.folder()) for job in jobs]]


def _enter_environment() -> None:
    os.environ.update(ENVIRONMENT)


def _kill(kind: type[Operation], folder: Path) -> tuple[int, int, int]:
    """The kills at steps, all kills, and the states that they left."""
    killing = Kills(kind(folder, seed=1))
    gc.freeze()  # a collection in a child would copy every page
    killing.at_steps()
    at_steps = killing.landed
    killing.at_random(until=-(-_KILLS * kind.share // sum(each.share for each in OPERATIONS)))
    return at_steps, killing.landed, len(killing.states)


def kills(replay: Replay) -> Iterator[Row]:
    at_steps, landed, states = zip(*_side_by_side(_kill, OPERATIONS, replay), strict=True)
    each = ", ".join(f"{kind.name} {count:,}" for kind, count in zip(OPERATIONS, landed, strict=True))
    detail = f"{sum(at_steps):,} of them at steps; {sum(states):,} different states; {each}"
    yield Row("kills that lost nothing and needed no repair", sum(landed), "", floor=_KILLS, detail=detail)


def _cramp(kind: type[Operation], folder: Path) -> tuple[int, bool]:
    with small_disk(Path(mkdtemp(dir=folder))) as disk:
        return cramp(kind(folder, seed=1), disk).total(), disk is not None


def _flip(seed: int, folder: Path) -> Counter[str]:
    return flips(folder, _FLIPS // _FLIPPED_STORES, seed)


def reliability(replay: Replay) -> Iterator[Row]:
    refusals, mounted = zip(*_side_by_side(_cramp, OPERATIONS, replay), strict=True)
    detail = "a filled tmpfs" if all(mounted) else "a file size limit"
    yield Row("full disks that lost nothing and needed no repair", sum(refusals), "", detail=detail)
    yield Row("saves by eight writers beside readers and a gc, none lost", crowd(replay.folder(), 50), "")
    outcomes = sum(_side_by_side(_flip, range(_FLIPPED_STORES), replay), Counter())
    detail = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())
    yield Row("flipped bits, none giving a wrong answer", outcomes.total(), "", detail=detail)


def _fuzz(kept: Path, target: str, folder: Path) -> int:
    """The inputs that were tried. One that fails is left in `kept`."""
    options = (f"-max_total_time={_FUZZ_SECONDS}", "-timeout=10", "-seed=1", f"-artifact_prefix={kept}/")
    command = [sys.executable, "-m", "benchmarks.fuzz", target, str(folder), *options]
    done = subprocess.run(command, capture_output=True, check=False)
    runs = re.search(rb"Done (\d+) runs", done.stderr)
    if done.returncode or not runs:
        raise RuntimeError(f"{target}: {(done.stdout + done.stderr).decode(errors='replace')[-4000:]}")
    return int(runs[1])


def _long_runs(make: Callable[[Path], Target], folder: Path) -> int:
    return try_long_runs(make(Path(mkdtemp(dir=folder))), _LONG_RUN_SECONDS, seed=1)


def fuzzing(replay: Replay) -> Iterator[Row]:
    from benchmarks.fuzz.targets import TARGETS  # at the top, it would make each child of `kills` larger

    tried = _side_by_side(_long_runs, TARGETS.values(), replay)
    yield Row("inputs with a run of 100 KB, none slow to read", sum(tried), "")
    if find_spec("atheris") is None:
        print("atheris is not installed, so its rows are left out", file=sys.stderr)
        return
    runs = _side_by_side(partial(_fuzz, replay.scratch), TARGETS, replay)
    each = ", ".join(f"{target} {count:,}" for target, count in zip(TARGETS, runs, strict=True))
    detail = f"{_FUZZ_SECONDS} s each: {each}"
    yield Row("fuzzed inputs with no traceback and no hang", sum(runs), "", detail=detail)
