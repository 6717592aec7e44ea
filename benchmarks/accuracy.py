"""How often an old finding is called new, and a new one is missed. `referee` holds the truth."""

from __future__ import annotations

import json
import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

import cas
from benchmarks import referee
from benchmarks.measuring import ENVIRONMENT, Row, command, installed, interleaved, run
from benchmarks.referee import Key, Truth, key_of
from benchmarks.replay import Replay

# The Multitool needs seconds to start, so it is scored on a sample, and cas on the same one.
_SAMPLE_EVERY = 10
_TIMED_COMMITS = 15
_MULTITOOL = ("sarif-multitool", "match-results-forward")


class _Score:
    def __init__(self) -> None:
        self.totals: Counter[str] = Counter()

    def add(self, truth: Truth, called_new: list[Key]) -> None:
        wrong, missed = truth.score(called_new)
        self.totals.update(old=truth.old.total(), new=truth.new.total(), wrong=wrong, missed=missed)

    def rows(self, who: str, limits: tuple[float | None, float | None] = (None, None)) -> Iterator[Row]:
        kinds = (("old called new", "wrong", "old"), ("new missed", "missed", "new"))
        for (what, errors, of), limit in zip(kinds, limits, strict=True):
            count, total = self.totals[errors], self.totals[of]
            yield Row(
                f"{who}: {what}", 100 * count / max(total, 1), "%", limit, detail=f"{count:,} of {total:,}"
            )


def matching(replay: Replay) -> Iterator[Row]:
    scores = {name: _Score() for name in ("sources", "no files", "sample", "multitool")}
    undisputed = 0
    with_multitool = installed("sarif-multitool")
    with (
        cas.open(replay.source, store=replay.store(files=True)) as project,
        cas.open(replay.source, store=replay.store(files=False)) as bare,
    ):
        for turn, commits in enumerate(pairwise(replay.commits)):
            diffs = [
                referee.git_diff(replay.source, *commits, way) for way in ("myers", "patience", "histogram")
            ]
            paths = referee.changed_paths(diffs)
            sides = [project.findings(commit, path=paths) if paths else [] for commit in commits]
            if not sides[1]:
                continue
            keys = [list(map(key_of, side)) for side in sides]
            truth = referee.judge(diffs, *keys)
            called = list(map(key_of, project.diff(*commits).new))
            scores["sources"].add(truth, called)
            if missed := truth.new - Counter(called):
                readers = [partial(project.cat, commit) for commit in commits]
                undisputed += (missed - referee.disputed(missed, keys, readers)).total()
            scores["no files"].add(truth, list(map(key_of, bare.diff(*commits).new)))
            if with_multitool and turn % _SAMPLE_EVERY == 0:
                logs = [_with_snippets(project, *side) for side in zip(commits, sides, strict=True)]
                scores["sample"].add(truth, called)
                scores["multitool"].add(truth, _multitool(replay.folder(), *logs))
    yield from scores["sources"].rows("with sources", (0.005, 0.1))
    new = scores["sources"].totals["new"]
    yield Row(
        "with sources: new missed, where no definition of that name had the finding before",
        100 * undisputed / max(new, 1),
        "%",
        detail=f"{undisputed:,} of {new:,}",
    )
    yield from scores["no files"].rows("`--no-files`", (0.25, 1.5))
    if with_multitool:
        yield from scores["sample"].rows(f"with sources, every {_SAMPLE_EVERY}th commit")
        yield from scores["multitool"].rows("SARIF Multitool, the same commits")


def _with_snippets(project: cas.Project, commit: str, findings: list[cas.Finding]) -> dict[str, Any]:
    lines = {
        file: ["", *project.cat(commit, file).decode(errors="replace").split("\n"), ""]
        for file in {finding.file for finding in findings}
        if file
    }
    results = []
    for finding in findings:
        file, line, _, rule, message = key_of(finding)
        region = dict(
            zip(("startLine", "startColumn", "endLine", "endColumn"), finding.range or (), strict=True)
        )
        place = {
            "artifactLocation": {"uri": file},
            "region": region | {"snippet": {"text": lines[file][line]}},
        }
        results.append(
            {"ruleId": rule, "message": {"text": message}, "locations": [{"physicalLocation": place}]}
        )
    return {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "ruff"}}, "results": results}]}


def _multitool(folder: Path, before: dict[str, Any], after: dict[str, Any]) -> list[Key]:
    for name, log in (("before", before), ("after", after)):
        (folder / f"{name}.sarif").write_text(json.dumps(log))
    run(*_MULTITOOL, "after.sarif", "-r", "before.sarif", "-o", "out.sarif", cwd=folder)
    called = []
    for result in json.loads((folder / "out.sarif").read_bytes())["runs"][0]["results"]:
        if result["baselineState"] == "new":
            place = result["locations"][0]["physicalLocation"]
            start = (place["region"]["startLine"], place["region"].get("startColumn", 1))
            called.append(
                (place["artifactLocation"]["uri"], *start, result["ruleId"], result["message"]["text"])
            )
    return called


def against_an_earlier_release(replay: Replay) -> Iterator[Row]:
    """What matching by structure costs on neighbours. CAS_EARLIER names the `cas` of a release without it."""
    earlier = os.environ.get("CAS_EARLIER")
    if not earlier:
        return
    tree = replay.clone()
    stores = {"cas": replay.copy_of_store(files=True), earlier: replay.copy_of_store(files=True)}
    shares: dict[str, list[float]] = {"diff": [], "check": []}
    for old, new in list(pairwise(replay.commits))[:: -max(len(replay.commits) // _TIMED_COMMITS, 1)]:
        run("git", "reset", "-q", "--hard", new, cwd=tree)
        lines = {
            "diff": ("diff", old, new),
            "check": ("check", "--base", old, "--audit", replay.report(tree)),
        }
        for name, words in lines.items():
            both = {
                program: command(program, "--store", store, *words, cwd=tree, ok=(0, 1))
                for program, store in stores.items()
            }
            seconds = interleaved(3, both)
            parsed = _lines_parsed(tree, "--store", stores["cas"], *words)
            shares[name].append(seconds["cas"] / (1.1 * seconds[earlier] + 0.015 + 0.010 * parsed / 1000))
    for name, found in shares.items():
        yield Row(
            f"`cas {name}` on neighbours, to 1.1x the earlier release + 15 ms + 10 ms a 1,000 lines parsed",
            median(found),
            limit=1,
            detail=f"the median of {len(found)} commits; the worst {max(found):.2f}x",
        )


def _lines_parsed(tree: Path, *words: object) -> int:
    """The log has an entry for each text that the parser is given, be it a whole file or a piece of one."""
    log = subprocess.run(
        ["cas", "-vv", *map(str, words)], cwd=tree, env=ENVIRONMENT, capture_output=True
    ).stderr
    return sum(map(int, re.findall(rb"Parsing .*, (\d+) lines", log)))


def against_sarif_tools(replay: Replay) -> Iterator[Row]:
    tree = replay.clone()
    logs = []
    for commit in replay.commits[-2:]:
        run("git", "reset", "-q", "--hard", commit, cwd=tree)
        logs.append(replay.report(tree, format="sarif"))
        run("cas", "create", "--audit", logs[-1], cwd=tree)
    out = replay.folder() / "out"
    ours = {
        "diff": command("cas", "diff", cwd=tree),
        "check": command("cas", "check", "--base", "HEAD~1", "--audit", logs[1], cwd=tree, ok=(0, 1)),
    }
    peers = {}
    if installed("sarif-multitool"):
        peers["SARIF Multitool"] = command(
            *_MULTITOOL, logs[1], "-r", logs[0], "-o", out, "--log", "ForceOverwrite"
        )
    if installed("sarif"):
        peers["sarif-tools"] = command("sarif", "diff", *logs, ok=tuple(range(256)))
    seconds = interleaved(5, ours | peers)
    for peer in peers:
        for name, floor in (("diff", 25), ("check", 10)):
            yield Row(
                f"`cas {name}` is faster than {peer} on two SARIF files by",
                seconds[peer] / seconds[name],
                floor=floor if peer == "SARIF Multitool" else None,
                detail=f"{seconds[name] * 1000:.0f} ms against {seconds[peer]:.1f} s",
            )
