"""What linters and test runners print."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

import cas
from benchmarks.fuzz.target import Target, one_of
from benchmarks.measuring import run
from cas.readers.paths import relocate
from cas.text import decode
from cas.tools.junit import read_junit
from cas.tools.linters import TOOLS
from cas.tools.reading import read_output
from cas.tools.tallies import read_tally
from tests.readers.test_sections import FILES, MESSAGES, ODD_TEXT, WRITERS, assert_same, by_sections
from tests.sandbox import Sandbox
from tests.tools.samples import SAMPLES, recorded
from tests.tools.test_tallies import CASES
from tests.views.layouts import AMP, effect_migrate_run

_PATTERN = (
    r"(?P<file>[^:]*):(?P<line>[^:]*):(?P<column>[^:]*): (?P<severity>\S*) (?P<rule>\S*)(?P<message>.*)"
)
_JUNIT = (
    '<testsuites><testsuite tests="2" failures="1"/>'
    '<testsuite><testcase name="a"><skipped/></testcase><testcase/></testsuite></testsuites>'
)


def _ruffs(folder: Path, *formats: str) -> list[bytes]:
    for name in "abc":
        (folder / f"{name}.py").write_text("import os\nimport re\n")
    return [
        run("ruff", "check", "--isolated", "--output-format", way, cwd=folder, ok=(1,)) for way in formats
    ]


def any_report(folder: Path) -> Target:
    """Every format, read as an unknown tool's, as a known one's, and by a user's pattern."""
    ways = [{"tool": tool, "status": 1} for tool in TOOLS.values()] + [{"pattern": _PATTERN}] * 3

    def read(data: bytes) -> None:
        for way in ({}, one_of(ways, data)):
            with suppress(cas.InputError):
                for audit in read_output(data, "The report", **way):
                    relocate(audit, str(folder), str(folder))

    runs = [done for tool in SAMPLES for done in recorded(tool).values()]
    seeds = [stream for done in runs for stream in (done.stdout, done.stderr) if stream]
    seeds += _ruffs(folder, "gitlab", "rdjson", "github", "sarif", "json-lines")
    amp = Sandbox(folder / "amp", git=False)
    effect_migrate_run(amp, 1, [1, 2])
    found = cas.Finding("lint", "R", "error", "bad", "a.py", (1, 1, 1, 2))
    seeds += [(amp.root / AMP / "audit.json").read_bytes(), json.dumps([found.to_json()]).encode()]
    return Target(read, seeds, ("cas.readers", "cas.tools.reading"))


def sections(folder: Path) -> Target:
    """A report is read by sections, after the seed that it is most like. A whole decode must agree."""
    usual = [(file, line, "F401", MESSAGES[line], 0) for file in FILES[:3] for line in (1, 2)]
    seeds = [write(usual, frame).encode() for write in WRITERS.values() for frame in (0, 2)]
    for variant in range(1, len(ODD_TEXT) + 1):
        findings = [*usual[:3], ("b.py", 3, "E501", "odd", variant), *usual[3:]]
        seeds += [WRITERS[kind](findings, 0).encode() for kind in ("concise", "full", "mypy text")]
    words = {seed: set(seed.split()) for seed in seeds}

    def read(data: bytes) -> None:
        own, known = set(data.split()), {}
        tool = one_of([None, None, TOOLS["ruff"], TOOLS["mypy"], TOOLS["pylint"]], data)
        by_sections(min(seeds, key=lambda seed: len(own ^ words[seed])), known, tool)
        if audit := by_sections(data, known, tool):
            assert_same(audit, data, tool)

    # A refusal can only come from the whole decode, of a report that was taken by sections.
    return Target(read, seeds, ("cas.readers",), refusal=())


def tallies(folder: Path) -> Target:
    def read(data: bytes) -> None:
        str(read_tally(decode(data)))
        str(read_junit(decode(data), "The report"))

    seeds = [output.encode() for output in (_JUNIT, *(output for output, _ in CASES.values())) if output]
    return Target(read, seeds, ("cas.tools.tallies", "cas.tools.junit"))
