"""SIGKILL, at random moments of an operation and before each of its steps."""

from __future__ import annotations

import os
import signal
import sys
import time
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.ordeals.child import Child, Ending
from benchmarks.ordeals.operation import Operation
from cas.store.stamp import STAMP_NAME

# Python's audit events. SQLite has none for a commit, but the store writes its stamp right after each.
_STEPS = {"os.chmod", "os.link", "os.mkdir", "os.remove", "os.rename", "os.symlink", "subprocess.Popen"}


class Kills:
    """`landed` counts the kills that came while the operation ran, and `states` holds what they left.

    Many kills leave the very same bytes, and those are checked once.
    """

    def __init__(self, operation: Operation) -> None:
        self._operation = operation
        self.landed = 0
        self.states: set[int] = set()
        with operation.trial() as tree:
            start = time.perf_counter()
            answer = operation.run(tree)  # each child then finds its modules imported
            self._span = time.perf_counter() - start
            operation.check(tree, Ending("done", answer))

    def at_random(self, until: int) -> None:
        """Go on until so many kills have landed in all."""
        operation = self._operation
        while self.landed < until:
            with operation.trial() as tree:
                child = Child(partial(operation.run, tree))
                time.sleep(operation.chance.uniform(0, self._span))
                child.kill()
                has_landed = self._judge(tree, child.wait())
            # The span follows the machine's speed: one try in ten comes too late, so the end is not spared.
            self._span *= 1.02 if has_landed else 0.84

    def at_steps(self) -> None:
        """Kill before each change to a file and each start of a program, in turn.

        A random moment seldom falls between two steps that follow each other closely.
        """
        for last in count():
            with self._operation.trial() as tree:
                if not self._judge(tree, Child(partial(_run_until, self._operation, tree, last)).wait()):
                    return

    def _judge(self, tree: Path, ending: Ending) -> bool:
        """Check what a try left, and say whether its kill landed."""
        assert ending.how != "refused", ending.answer
        if ending.how == "done":
            return False
        self.landed += 1
        if (state := _state_of(tree.parent)) not in self.states:
            self.states.add(state)
            self._operation.check(tree, ending)
        return True


def _state_of(folder: Path) -> int:
    """A hash of every name, mode and byte there, but for the stamp's numbers, which differ in each copy."""
    found = []
    try:
        for path in sorted(folder.rglob("*")):
            data = path.read_bytes() if path.is_file() else b""
            if path.name == STAMP_NAME:
                data = data.translate(None, b"0123456789 ")
            found.append((path.relative_to(folder), path.lstat().st_mode, data))
    except FileNotFoundError:  # a program that cas started is still at work, so the state is like no other
        return hash(folder)
    return hash(tuple(found))


def _run_until(operation: Operation, tree: Path, last: int) -> object:
    steps = count()

    def watch(event: str, arguments: tuple[object, ...]) -> None:
        writes = event == "open" and arguments[0] != os.devnull and arguments[-1] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in _STEPS) and next(steps) == last:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    return operation.run(tree)
