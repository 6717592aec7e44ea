"""Inputs far larger than usual."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import cas
from benchmarks.large_trees import make_tree
from benchmarks.measuring import MB, Row, cost, interleaved, json_load, ratio, run, timed
from benchmarks.replay import Replay

_CHANGED_FILES = 100
_REGION = {"startLine": "%(line)d", "startColumn": 5, "endLine": "%(line)d", "endColumn": 9}
# A template, since indenting a million results one by one would take longer than all that is measured.
_RESULT = json.dumps(
    {
        "ruleId": "R%(rule)d",
        "level": "warning",
        "message": {"text": "The variable `name_%(number)d` is assigned to but is never used again"},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": "%(path)s"}, "region": _REGION}}],
    },
    indent=6,
).replace('"%(line)d"', "%(line)d")


def _first_save(replay: Replay, tree: Path, *options: object) -> tuple[float, float]:
    costs = [cost("cas", "--store", replay.folder(), "create", *options, cwd=tree) for _ in range(3)]
    return median(seconds for seconds, _ in costs), max(peak for _, peak in costs)


def _growth(what: str, usual: tuple[float, float], tenfold: tuple[float, float]) -> Iterator[Row]:
    yield Row(f"time at ten times {what}", tenfold[0] / usual[0], limit=12, detail=f"{tenfold[0]:.1f} s")
    yield Row("memory, likewise", tenfold[1] / usual[1], limit=12, detail=f"{tenfold[1]:.0f} MB")


def tenfold(replay: Replay) -> Iterator[Row]:
    tree = replay.clone()
    usual = replay.report(tree)
    findings = json.loads(usual.read_bytes())
    copies = [
        {**found, "filename": f"{found['filename']}.{copy}"} for copy in range(10) for found in findings
    ]
    larger = usual.with_name("larger.json")
    larger.write_text(json.dumps(copies, indent=2))
    costs = [_first_save(replay, tree, "--no-files", "--audit", report) for report in (usual, larger)]
    yield from _growth("the audit", *costs)
    costs = [_first_save(replay, make_tree(replay.folder(), count)) for count in (5000, 50_000)]
    yield from _growth("a tree of 5,000 files", *costs)


class _LargeAudit:
    """A repository of files with 100 findings each, one to an assignment, and their report in SARIF."""

    def __init__(self, replay: Replay, findings: int) -> None:
        self.tree, self.report = replay.folder(), replay.folder() / "large.sarif"
        self._count = findings
        self._numbers = [list(range(first, first + 100)) for first in range(0, findings, 100)]
        self._results = list(map(self._write, range(len(self._numbers))))
        self._write_report()
        run("git", "init", "-q", cwd=self.tree)
        run("git", "add", "-A", cwd=self.tree)
        run("git", "-c", "gc.auto=0", "commit", "-q", "-m", "Start", cwd=self.tree)

    def _write(self, file: int) -> str:
        """Write one file, and return its results."""
        path, lines, results = f"src/m{file // 50}/f{file}.py", [], []
        for at, number in enumerate(self._numbers[file]):
            if at % 10 == 0:
                lines.append(f"def step_{at // 10}(value):\n")
            lines.append(f"    name_{number} = value + {number % 7}\n")
            fields = {"path": path, "line": len(lines), "rule": number % 200, "number": number}
            results.append(_RESULT % fields)
        (self.tree / path).parent.mkdir(parents=True, exist_ok=True)
        (self.tree / path).write_text("".join(lines))
        return ",".join(results)

    def _write_report(self) -> None:
        with open(self.report, "w") as file:
            file.write('{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [')
            file.writelines("," * bool(at) + results for at, results in enumerate(self._results))
            file.write("]}]}")

    def change(self, turn: int) -> None:
        """Fix one finding and add another in each of 100 files, which moves the four between the two."""
        step = len(self._numbers) // _CHANGED_FILES
        for file in range(turn % step, len(self._numbers), step):
            del self._numbers[file][52]
            self._numbers[file].insert(56, self._count)
            self._count += 1
            self._results[file] = self._write(file)
        self._write_report()


def million_findings(replay: Replay, findings: int = 1_000_000) -> Iterator[Row]:
    audit = _LargeAudit(replay, findings)
    tree, given = audit.tree, ("--audit", audit.report)
    first, first_peak = cost("cas", "create", *given, cwd=tree)
    peaks = []

    def measured(*words: object) -> float:
        seconds, peak = cost("cas", *words, *given, cwd=tree)
        peaks.append(peak)
        return seconds

    def check(turn: int) -> float:
        audit.change(turn)
        return measured("check", "--fail-on", "error")

    def diff() -> None:
        with cas.open(tree) as project:
            newer, older = project.list(limit=2)
            found = project.diff(older.hash, newer.hash)
            assert (len(found.new), len(found.fixed)) == (_CHANGED_FILES, _CHANGED_FILES)
            assert newer.summary.total_findings == findings

    seconds = interleaved(
        3,
        {
            "check": check,
            "create": lambda turn: measured("create"),
            "diff": lambda turn: timed(diff),
            "json": lambda turn: json_load(audit.report),
        },
    )
    size = audit.report.stat().st_size / MB
    what = f"{findings:,} findings in {size:.0f} MB of SARIF, {_CHANGED_FILES} files changed"
    yield ratio(f"`cas create` of {what}, to `json.load`", seconds["create"], seconds["json"], 0.35)
    yield ratio("library `diff` of that change, likewise", seconds["diff"], seconds["json"], 0.01)
    yield ratio("`cas check` of it, likewise", seconds["check"], seconds["json"], 0.4)
    yield ratio("the first `cas create`, likewise", first, seconds["json"])
    for measure, peak in (("that `create` and `check`", max(peaks)), ("the first `create`", first_peak)):
        yield Row(
            f"peak memory of {measure}, to the report's size", peak / size, "x", 0.5, detail=f"{peak:.0f} MB"
        )
