"""`python -m benchmarks.fuzz TARGET SCRATCH [LIBFUZZER OPTIONS]`, or with a file that failed: `... FILE`."""

from __future__ import annotations

import gc
import os
import random
import sys
from pathlib import Path
from tempfile import mkdtemp
from types import FunctionType

import atheris

from benchmarks.fuzz.mutations import with_odd_value
from benchmarks.fuzz.targets import TARGETS
from benchmarks.measuring import ENVIRONMENT


def _mutate(data: bytes, most: int, seed: int) -> bytes:
    chance = random.Random(seed)
    odd = with_odd_value(data, chance) if chance.random() < 0.5 else None
    return odd if odd and len(odd) <= most else atheris.Mutate(data, most)


def main(name: str, scratch: str, *options: str) -> None:
    os.environ.update(ENVIRONMENT)
    target, corpus = TARGETS[name](Path(mkdtemp(dir=scratch))), Path(mkdtemp(dir=scratch))
    for number, seed in enumerate(target.seeds):
        (corpus / str(number)).write_bytes(seed)
        target.attempt(seed)  # which imports all that it needs
    # Instrumenting the whole of cas would take longer than the fuzzing.
    for function in gc.get_objects():
        if isinstance(function, FunctionType) and str(function.__module__).startswith(target.modules):
            atheris.instrument_func(function)
    inputs = [] if any(map(os.path.isfile, options)) else [str(corpus)]
    atheris.Setup([sys.argv[0], *inputs, *options], target.attempt, custom_mutator=_mutate)
    atheris.Fuzz()


main(*sys.argv[1:])
