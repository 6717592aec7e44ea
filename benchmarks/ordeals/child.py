"""Doing some work in a copy of this process, which has paid for its imports already."""

from __future__ import annotations

import os
import pickle
import signal
import traceback
from collections.abc import Callable
from typing import Literal, NamedTuple

import cas


class Ending(NamedTuple):
    """`answer` is what the work returned, or the words in which cas refused it."""

    how: Literal["done", "refused", "killed"]
    answer: object = None


class Child:
    """The work has begun by the time that this is made."""

    def __init__(self, work: Callable[[], object]) -> None:
        reading, writing = os.pipe()
        self._id = os.fork()
        if not self._id:
            try:
                os.write(writing, b"!")
                os.write(writing, pickle.dumps(_attempt(work)))
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(0)
        os.close(writing)
        os.read(reading, 1)
        self._pipe = reading

    def kill(self) -> None:
        os.kill(self._id, signal.SIGKILL)

    def wait(self) -> Ending:
        """A kill that comes after the work has answered does not count as one."""
        with open(self._pipe, "rb") as pipe:
            said = pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(self._id, 0)[1])
        assert said or status == -signal.SIGKILL, f"the work crashed, with status {status}"
        return pickle.loads(said) if said else Ending("killed")


def _attempt(work: Callable[[], object]) -> Ending:
    try:
        return Ending("done", work())
    except (cas.CasError, OSError) as error:
        if isinstance(error, cas.DamageError) or "held" in str(error):
            raise
        return Ending("refused", str(error))
