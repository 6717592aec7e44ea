"""The fuzzer's starting points are sound: from inputs that are refused, it would try next to nothing."""

from contextlib import suppress

import pytest

import cas
from benchmarks.fuzz.reports import any_report
from benchmarks.fuzz.targets import TARGETS
from cas.readers.formats import FORMATS
from cas.tools.reading import read_output
from tests.sandbox import working_threads


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_reads_a_seed(name, tmp_path, tools_on_path):
    target, before = TARGETS[name](tmp_path), working_threads()
    target.read(target.seeds[-1 if name == "bundles" else 0])
    for thread in working_threads() - before:  # the MCP server's workers end a moment after it
        thread.join(10)


def test_every_report_format_has_a_seed(tmp_path, tools_on_path):
    seeded = set()
    for seed in any_report(tmp_path).seeds:
        with suppress(cas.InputError):
            seeded.update(audit.format for audit in read_output(seed, "A seed"))
    assert seeded == set(FORMATS)
