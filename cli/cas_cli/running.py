"""What the commands that run the project's tools have in common."""

from __future__ import annotations

import signal
from collections.abc import Callable
from typing import TypeVar

from cas.save.jobs import MissingToolsError

T = TypeVar("T")


def end_tools_on_signals() -> None:
    """The tools have a process group of their own, so only cas can end them when a CI job is cancelled."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def shown(work: Callable[[], T], show: Callable[[T], None]) -> T:
    """Do the work and show its result, even if some of the project's tools are not installed."""
    end_tools_on_signals()
    try:
        result = work()
    except MissingToolsError as error:
        if error.result is not None:
            show(error.result)
        raise
    show(result)
    return result
