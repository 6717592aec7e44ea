"""A sweeping change has nearly all its files parsed, so other threads do that while this one pairs findings.

tree-sitter lets go of the interpreter's lock while it parses. No thread reads the store.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from cas.findings.change import Change

_FEWEST_FILES = 50
_SAMPLE = 20
# A thread waits up to 5 ms for the lock after each parse of about 1 ms, so one alone would fall behind.
_THREADS = 2


def _is_sweeping(change: Change) -> bool:
    """Whether many files changed, and an even sample shows the definitions of most to be in doubt."""
    paths = [path for path in change.before.audited if path in change.after.audited]
    if len(paths) < _FEWEST_FILES:
        return False
    sample = [change.revision_of(path) for path in paths[:: len(paths) // _SAMPLE]]
    return 2 * sum(bool(revision and revision.may_rehouse_lines) for revision in sample) > len(sample)


@contextmanager
def parsing_ahead(change: Change) -> Iterator[None]:
    """The threads end with the `with` block. What they did not get to is parsed when it is needed."""
    with ExitStack() as stack:
        if _is_sweeping(change):
            # Python refuses new threads once the main one has ended, though the caller's may still run.
            with suppress(RuntimeError):
                _start_parsing(change, stack)
        yield


def _start_parsing(change: Change, stack: ExitStack) -> None:
    from concurrent.futures import ThreadPoolExecutor

    before, after = change.before, change.after
    pool = ThreadPoolExecutor(_THREADS)
    stack.callback(pool.shutdown, cancel_futures=True)
    for path in before.audited | after.audited:
        for side in (before, after):
            if path in side.audited and (code := side.code(path)):
                code.structure.parse_ahead(pool)
