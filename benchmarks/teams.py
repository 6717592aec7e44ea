"""What a lead's commands cost: goals and next on a long history, and the report at a million findings."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

import cas
from benchmarks.measuring import MB, Row, command, cost, installed, interleaved, ratio, run, timed
from benchmarks.replay import Replay

_CHROMIUM = "chromium-headless-shell"
_CODEOWNERS = "* @all\n/tests/ @testing\n/docs/ @writers\n"
_GOALS = """
goals = [
    { name = "typed", rules = "ANN*", by = 2099-01-01 },
    { name = "tests", rules = "PT*", paths = "tests/" },
    { name = "documented", rules = "D1*", owners = "@all", target = 500 },
]
"""


def goals_and_next(replay: Replay) -> Iterator[Row]:
    tree = replay.clone()
    cas_ = ("cas", "--store", replay.copy_of_store(files=True))
    (tree / "CODEOWNERS").write_text(_CODEOWNERS)
    (tree / "cas.toml").write_text(_GOALS)
    lines = ("list", "goals", "next", "next --goal documented --split 4")
    contenders = {line: command(*cas_, *line.split(), cwd=tree) for line in lines}
    interleaved(1, contenders)
    seconds = interleaved(11, contenders)
    for line in lines[1:]:
        yield ratio(f"`cas {line}` once warm, to `cas list`", seconds[line], seconds["list"], 3)

    def one_more(turn: int) -> float:
        (tree / "added.py").write_text("import os\n" * (turn + 1))
        return timed(run, *cas_, "create", "--audit", replay.report(tree), cwd=tree)

    later = interleaved(5, {"create": one_more} | contenders)
    for line in lines[1:3]:
        yield ratio(f"the first `cas {line}` after a new audit, likewise", later[line], later["list"])


def large_project(tree: Path, count: int) -> None:
    """A hundred findings a file, each with its own message and line of source."""
    (tree / "CODEOWNERS").write_text("".join(f"/src/m{n}/ @team{n % 20}\n" for n in range(count // 5000)))
    findings = []
    for first in range(0, count, 100):
        file = tree / f"src/m{first // 5000}/f{first // 100}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"name_{first + line} = compute({line})\n" for line in range(100)))
        path = file.relative_to(tree).as_posix()
        findings += [
            cas.Finding(
                "lint", f"R{n % 200}", "warning", f"`name_{n}` is unused", path, (n % 100 + 1, 1, None, None)
            )
            for n in range(first, first + 100)
        ]
    with cas.open(tree) as project:
        project.create(audits=cas.Audit("lint", findings))


def million_in_the_report(replay: Replay, count: int = 1_000_000) -> Iterator[Row]:
    tree, path = replay.folder(), replay.folder() / "report.html"
    large_project(tree, count)
    seconds, peak = cost("cas", "report", "-o", path, cwd=tree)
    detail = f"written in {seconds:.0f} s, with {peak:,.0f} MB of memory"
    yield Row(f"the HTML report of {count:,} findings", path.stat().st_size / MB, "MB", detail=detail)
    if not installed(_CHROMIUM):
        return
    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which(_CHROMIUM), args=arguments)
        page = browser.new_context(offline=True).new_page()
        page.set_default_timeout(300_000)
        seconds = timed(page.goto, path.as_uri()) + timed(page.get_by_text(f"1 to 100 of {count:,}").wait_for)
        yield Row("opening it in Chromium", seconds, "s")
        yield Row("choosing a rule", timed(page.select_option, "#rule", "R199"), "s")
        yield Row("a first search", timed(page.fill, "#filter", f"name_{count - 1}"), "s")
        assert page.inner_text("#table .source") == f"name_{count - 1} = compute(99)"
