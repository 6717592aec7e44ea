"""What linters and test runners print."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import cas
from benchmarks.fuzz.target import Target, one_of
from benchmarks.measuring import run
from cas.readers.paths import relocate
from cas.text import decode
from cas.tools.junit import read_junit
from cas.tools.linters import TOOLS
from cas.tools.reading import read_output
from cas.tools.tallies import read_tally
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
    seeds += _ruffs(folder, "gitlab", "rdjson", "github", "sarif")
    amp = Sandbox(folder / "amp", git=False)
    effect_migrate_run(amp, 1, [1, 2])
    found = cas.Finding("lint", "R", "error", "bad", "a.py", (1, 1, 1, 2))
    seeds += [(amp.root / AMP / "audit.json").read_bytes(), json.dumps([found.to_json()]).encode()]
    return Target(read, seeds, ("cas.readers", "cas.tools.reading"))


def next_report(folder: Path) -> Target:
    """A save skips what is as in the report before. It must give what a store without that one gives."""
    seeds = _ruffs(folder, "json", "sarif", "concise")
    seeds += [done.stdout for done in recorded("eslint").values() if done.stdout.startswith(b"[")]

    def saved(store: Path, *reports: bytes) -> object:
        with cas.open(folder, store=store) as project:
            for report in reports[:-1]:
                project.create(audits=report, files=False)
            try:
                checkpoint = project.create(audits=reports[-1], files=False)
            except cas.InputError:
                return None
            fresh = [audit.tool or "" for audit in checkpoint.audits if audit.fresh]
            return [each for each in project.findings() if each.tool in fresh]

    def read(data: bytes) -> None:
        before = max(seeds, key=lambda seed: len(set(seed.split()) & set(data.split())))
        with TemporaryDirectory(dir=folder.parent) as stores:
            assert saved(Path(stores, "later"), before, data) == saved(Path(stores, "first"), data)

    return Target(read, seeds, ("cas.readers", "cas.save.section", "cas.save.reports"))


def tallies(folder: Path) -> Target:
    def read(data: bytes) -> None:
        str(read_tally(decode(data)))
        str(read_junit(decode(data), "The report"))

    seeds = [output.encode() for output in (_JUNIT, *(output for output, _ in CASES.values())) if output]
    return Target(read, seeds, ("cas.tools.tallies", "cas.tools.junit"))
