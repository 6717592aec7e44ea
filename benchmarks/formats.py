"""Saving the same findings from reports of several formats."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import cas
from benchmarks.main_job import ROUNDS
from benchmarks.measuring import Row, interleaved, ratio, run, timed
from benchmarks.replay import RUFF, Replay

_FINDINGS = 10_000


def _as_eslint(findings: list[dict[str, Any]]) -> bytes:
    """ruff's findings as ESLint would print them, less the source of each file."""
    files = []
    for path, own in groupby(findings, lambda found: found["filename"]):
        messages = [
            {
                "ruleId": found["code"],
                "severity": 2,
                "message": found["message"],
                "line": found["location"]["row"],
                "column": found["location"]["column"],
                "messageId": found["name"],
                "endLine": found["end_location"]["row"],
                "endColumn": found["end_location"]["column"],
            }
            for found in own
        ]
        counts = {"errorCount": len(messages), "fatalErrorCount": 0, "warningCount": 0}
        files.append({"filePath": path, "messages": messages, "suppressedMessages": [], **counts})
    return json.dumps(files, separators=(",", ":")).encode()


def reports_of(tree: Path) -> dict[str, bytes]:
    """The first findings of ruff in a tree, in each format."""
    own, sarif, concise = (run(*RUFF, way, cwd=tree, ok=(1,)) for way in ("json", "sarif", "concise"))
    findings, log = json.loads(own)[:_FINDINGS], json.loads(sarif)
    (sarif_run,) = log["runs"]
    del sarif_run["results"][_FINDINGS:]
    codes, driver = {found["code"] for found in findings}, sarif_run["tool"]["driver"]
    driver["rules"] = [rule for rule in driver["rules"] if rule["id"] in codes]
    lines = [*concise.splitlines()[: len(findings)], b"Found %d errors." % len(findings), b""]
    return {
        "ruff's JSON": json.dumps(findings, indent=2).encode(),
        "SARIF": json.dumps(log, indent=2).encode(),
        "ESLint's JSON": _as_eslint(findings),
        "text": b"\n".join(lines),
    }


def same_findings(replay: Replay) -> Iterator[Row]:
    tree, commits = replay.clone(), replay.commits[-ROUNDS - 1 :]

    def go(turn: int) -> Path:
        run("git", "reset", "-q", "--hard", commits[turn + 1], cwd=tree)
        return tree

    reports = {turn: reports_of(go(turn)) for turn in range(-1, len(commits) - 1)}

    def creating(format: str) -> Callable[[int], float]:
        store = replay.folder()

        def create(report: bytes) -> None:
            with cas.open(tree, store=store) as project:
                project.create(audits=[report], files=False)

        def take_turn(turn: int) -> float:
            go(turn)
            return timed(create, reports[turn][format])

        take_turn(-1)
        return take_turn

    seconds = interleaved(len(commits) - 1, {format: creating(format) for format in reports[-1]})
    usual = seconds.pop("ruff's JSON")
    for format, taken in seconds.items():
        yield ratio(f"library `create` from {format}, to the same from ruff's JSON", taken, usual, 1.3)
