"""Looking for inputs that take far too long. A fuzzer's own are too short to show those."""

from __future__ import annotations

import random
import signal
import time

from benchmarks.fuzz.mutations import with_long_run
from benchmarks.fuzz.target import Target

_LENGTH = 100_000
_PATIENCE = 10  # seconds of this process's own time. Python takes five to compile a glob that is all stars.


def try_long_runs(target: Target, seconds: float, seed: int) -> int:
    """Returns how many inputs were tried."""
    chance, tried, until = random.Random(seed), 0, time.process_time() + seconds
    while time.process_time() < until:
        data = with_long_run(chance.choice(target.seeds), chance, _LENGTH)
        _attempt_in_time(target, data)
        tried += 1
    return tried


def _attempt_in_time(target: Target, data: bytes) -> None:
    def give_up(*_: object) -> None:
        raise SystemExit(f"This input takes over {_PATIENCE} s: {data[:2000]!r} ... {data[-2000:]!r}")

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, _PATIENCE)
    try:
        target.attempt(data)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
