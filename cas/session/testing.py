"""Running the tests, and the checkpoint that a passing run earns."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from glob import glob
from typing import Any, NamedTuple

from cas.errors import InputError
from cas.history import lineage
from cas.history.checkpoint import TEST_COMMAND, Checkpoint
from cas.history.failed_tests import TESTS_PASSING, FailedRun, failed_runs, note_failure, note_success
from cas.history.history import History
from cas.save.draft import Draft
from cas.save.snapshot import Snapshot
from cas.text import decode
from cas.tools.junit import read_junit
from cas.tools.tallies import Tally, added, read_tally
from cas.worktree.streaming import OnOutput, run_streaming

_USUAL_REPORTS = (
    *("*.xml", "*/*.xml", "*reports/**/*.xml", "test-results/**/*.xml", "target/nextest/*/*.xml"),
    *("target/*-reports/*.xml", "*/target/*-reports/*.xml"),
    *("build/test-results/**/*.xml", "*/build/test-results/**/*.xml"),
)
_CLOCK_TICK = 20_000_000  # file times lag the clock by up to a tick of the kernel's


class TestRun(NamedTuple):
    """`status` is the command's. `tests` is None if it gave no counts, and `checkpoint` unless it passed."""

    status: int
    tests: Tally | None
    checkpoint: Checkpoint | None = None

    @property
    def passed(self) -> bool:
        """A wrapper or a pipe can turn a failure into status 0."""
        return self.status == 0 and not (self.tests and self.tests.failed)

    def to_json(self) -> dict[str, Any]:
        saved = self.checkpoint.to_json() if self.checkpoint else {"created": False}
        return {**saved, "status": self.status, "tests": self.tests and self.tests._asdict()}


def passing_draft(history: History, command: str, tally: Tally | None, *, passed: bool) -> Draft | None:
    """Note a run's result, and give the checkpoint that it earns. Files that were seen to fail earn none."""
    if not passed:
        # One error alone, such as a syntax error, says nothing of how many tests there are.
        is_whole = tally is not None and tally.passed + tally.failed > 1
        count = tally.passed + tally.failed if tally and is_whole else None
        note_failure(history, FailedRun(_present_root(history), command, count))
        return None
    if failed_runs(history) and (
        failure := note_success(history, _present_root(history), command, tally.passed if tally else None)
    ):
        history.note(
            f"Not saved as {TESTS_PASSING}, because `{failure.command}` has failed on the same files"
        )
        return None
    return Draft(
        name=TESTS_PASSING,
        type="auto:test",
        trigger="tests-passed",
        tests=str(tally) if tally else "passing",
        extra=TEST_COMMAND.holding(command),
    )


def _present_root(history: History) -> bytes:
    entry = lineage.active(history)
    scan = Snapshot(history, entry and history.record(entry), dry=True).scan
    assert scan
    return scan.root


def run_tests(
    history: History, command: Sequence[str], junit: Sequence[str], on_output: OnOutput, *, terminal: bool
) -> TestRun:
    if not command:
        raise InputError("No test command was given", "Try `cas test -- pytest`")
    history.settings  # noqa: B018  # a broken file should stop us now, not after a long run
    began = time.time_ns() - _CLOCK_TICK
    status, streams = run_streaming(command, history.location.start, on_output, terminal=terminal)
    outputs = list(map(decode, streams))
    printed = read_tally("\n".join(outputs))
    reported = _from_files(history, junit, began)
    if junit and reported is None:
        history.note(f"The command wrote no JUnit XML to {', '.join(junit)}")
    if reported is None and (printed is None or printed.unit != "tests"):
        named = [
            word for text in command for word in re.split(r"""[\s='"<>;]""", text) if ".xml" in word[-4:]
        ]
        reported = _from_files(history, [*named, *_USUAL_REPORTS], began)
        reported = reported or _from_text(history, outputs[0], "The output")
    tally = reported._replace(coverage=printed and printed.coverage) if reported else printed
    return TestRun(status, tally)


def _from_text(history: History, text: str, source: str) -> Tally | None:
    try:
        return read_junit(text, source)
    except InputError as error:
        history.note(error.message)
        return None


def _matches(pattern: str, start: str) -> Iterator[str]:
    """`glob`, but `**` follows no link: between packages that link to each other it would never end."""
    names = pattern.replace(os.sep, "/").split("/")
    if "**" not in names:
        yield from (os.path.join(start, path) for path in glob(pattern, root_dir=start))
        return
    at = names.index("**")
    for top in _matches("/".join([*names[:at], os.curdir]), start):
        for folder, folders, _ in os.walk(top):
            folders[:] = [name for name in folders if not name.startswith(".")]
            yield from _matches("/".join(names[at + 1 :]) or "*", folder)


def _from_files(history: History, patterns: Iterable[str], began: int) -> Tally | None:
    """The sum of the JUnit files that this run wrote. One from an earlier run says nothing of it."""
    start = history.location.start
    paths: set[str] = set()
    for pattern in patterns:
        whole = os.path.join(start, pattern)
        found = _matches("**/*.xml", whole) if os.path.isdir(whole) else [whole, *_matches(pattern, start)]
        paths.update(map(os.path.realpath, found))
    tallies = []
    for path in sorted(paths):
        if os.path.isfile(path) and os.access(path, os.R_OK) and os.stat(path).st_mtime_ns >= began:
            with open(path, "rb") as file:
                tallies.append(
                    _from_text(history, decode(file.read()), history.location.relative(path) or path)
                )
    return added(filter(None, tallies))
