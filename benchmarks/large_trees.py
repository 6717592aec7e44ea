"""Many files, and one very large one."""

from __future__ import annotations

import os
import random
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from benchmarks.measuring import (
    ENVIRONMENT,
    Row,
    cost,
    installed,
    interleaved,
    paired,
    ratio,
    run,
    size_of,
    timed,
)
from benchmarks.replay import Replay

_MIB = 1 << 20


def make_tree(folder: Path, count: int) -> Path:
    """A repository with distinct files of about 2 KB, 50 to a folder, none of them added yet."""
    chance = random.Random(count)
    words = [chance.randbytes(4).hex() for _ in range(5000)]
    for number in range(count):
        path = folder / f"p{number // 2000}" / f"m{number // 50}" / f"f{number}.py"
        if number % 50 == 0:
            path.parent.mkdir(parents=True)
        pairs = (chance.choices(words, k=2) for _ in range(80))
        path.write_text("".join(f"{name} = {call}({number})\n" for name, call in pairs))
    run("git", "init", "-q", cwd=folder)
    return folder


def _edit(tree: Path, number: int = 3000) -> None:
    with open(tree / f"p{number // 2000}" / f"m{number // 50}" / f"f{number}.py", "a") as file:
        file.write(f"# {time.time_ns()}\n")


@contextmanager
def _watched(tree: Path) -> Iterator[Callable[[int], float]]:
    """Turns that edit a file under `cas watch`, and give its log's time from the quiet period's end."""
    words = ["cas", "-v", "watch", "--quiet", "0.1"]
    with Popen(words, cwd=tree, env=ENVIRONMENT, stdout=DEVNULL, stderr=PIPE, text=True) as watching:
        saves = filter(None, map(re.compile(r"Saving the burst took (\d+) ms").search, watching.stderr))

        def take_turn(turn: int) -> float:
            _edit(tree)
            return int(next(saves)[1]) / 1000

        try:
            next(saves)
            yield take_turn
        finally:
            watching.terminate()


def _after_an_edit(tree: Path, *words: str, first: int = 3000, step: int = 0) -> Callable[[int], float]:
    """Turns that edit the file numbered `first`, or with a `step` another one each time."""

    def take_turn(turn: int) -> float:
        _edit(tree, first + step * turn)
        return timed(run, *words, cwd=tree, JJ_USER="Benchmark", JJ_EMAIL="benchmark@example.invalid")

    return take_turn


def many_files(replay: Replay) -> Iterator[Row]:
    tree = make_tree(replay.folder(), 50_000)
    peaks = []

    def first_save(turn: int) -> float:
        shutil.rmtree(tree / ".git")
        run("git", "init", "-q", cwd=tree)
        os.sync()
        seconds, peak = cost("cas", "create", cwd=tree)
        peaks.append(peak)
        return seconds

    seconds = interleaved(
        3, {"cas": first_save, "git": lambda turn: timed(run, "git", "add", "-A", cwd=tree)}
    )
    yield ratio("a first save of 50,000 files, to `git add -A`", seconds["cas"], seconds["git"], 1.5)
    yield Row("its peak memory", max(peaks), "MB", 300)

    run("git", "-c", "gc.auto=0", "commit", "-qm", "all", cwd=tree)
    twins = [
        shutil.copytree(tree, replay.folder() / "tree", ignore=shutil.ignore_patterns("cas")) for _ in "ab"
    ]
    contenders = {
        "cas": _after_an_edit(tree, "cas", "create"),
        "restore": _after_an_edit(tree, "cas", "restore", "latest", "--yes"),
        "git": _after_an_edit(twins[0], "sh", "-c", "git add -A && git write-tree"),
    }
    if installed("jj"):
        shutil.rmtree(twins[1] / ".git")
        run("jj", "git", "init", "--no-colocate", cwd=twins[1])
        contenders["jj"] = _after_an_edit(twins[1], "jj", "status")
        contenders["jj"](0)
        run("jj", "new", cwd=twins[1])  # so that `status` has one change to print, not 50,000
    time.sleep(1.1)  # git does not trust a stat from the second in which its index was written
    run("git", "status", cwd=tree)
    interleaved(2, contenders)
    os.sync()
    seconds = interleaved(15, contenders)
    yield ratio(
        "a save with one file changed, to `git add -A && git write-tree`", seconds["cas"], seconds["git"], 1.3
    )
    if "jj" in seconds:
        yield ratio("the same, to `jj status`", seconds["cas"], seconds["jj"], 2)
    yield ratio("restoring one changed file, to that save", seconds["restore"], seconds["cas"], 2)

    def after_staging(turn: int) -> float:
        run("git", "add", "-A", cwd=tree)
        return contenders["cas"](turn)

    for measure, ours in {
        "a save with one file changed for the first time since its commit": _after_an_edit(
            tree, "cas", "create", first=0, step=100
        ),
        "the first save after git has written its index": after_staging,
    }.items():
        seconds = interleaved(9, {"cas": ours, "git": contenders["git"]})
        yield ratio(f"{measure}, to git's", seconds["cas"], seconds["git"], 1.3)

    small = make_tree(replay.folder(), 5000)
    run("sh", "-c", "git add -A && git -c gc.auto=0 commit -qm all", cwd=small)
    with _watched(tree) as large_turn, _watched(small) as small_turn:
        seconds = interleaved(15, {"large": large_turn, "git": contenders["git"]})
        # Apart from git's turns, since whichever save follows one finds the processor's caches cold.
        both = paired(40, {"watch": (large_turn, small_turn)})["watch"]
    yield ratio("that save under `cas watch`, to git's", seconds["large"], seconds["git"], 0.25)
    yield ratio("the same, to `cas watch` on 5,000 files", *both, 1)


def one_large_file(replay: Replay) -> Iterator[Row]:
    tree = replay.folder()
    run("git", "init", "-q", cwd=tree)
    (tree / "cas.toml").write_text('max-file-size = "4 GiB"\n')

    def write(inserted: bytes) -> None:
        chance = random.Random(1)
        with open(tree / "large.bin", "wb") as file:
            for number in range(2048):
                file.write(inserted * (number == 1000) + chance.randbytes(_MIB))

    write(b"")
    seconds, peak = cost("cas", "create", "first", cwd=tree)
    yield Row("peak memory of saving a 2 GiB file", peak, "MB", 300, detail=f"{seconds:.0f} s")
    before = size_of(tree / ".git" / "cas")
    write(b"!")
    run("cas", "create", cwd=tree)
    yield Row("one byte inserted in it adds", (size_of(tree / ".git" / "cas") - before) / _MIB, "MiB", 4)
    seconds, peak = cost("cas", "restore", "first", "--yes", cwd=tree)
    assert (tree / "large.bin").stat().st_size == 2048 * _MIB
    yield Row("peak memory of restoring it", peak, "MB", 300, detail=f"{seconds:.0f} s")
