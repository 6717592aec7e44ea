"""Inputs that are large in one way, each at two sizes: no cost may grow faster than the job."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cas
from benchmarks.measuring import Row, cost, duration, run
from benchmarks.replay import Replay
from cas.findings.lines import Source
from cas.gate.accept.files import Acceptance
from cas.gate.accept.spots import Line

_TIMES = 4  # the larger size, to the smaller
_LINEAR = 1.25 * _TIMES  # a quadratic cost would give 16
_FAILING_IS_FINE = ("sh", "-c", '"$@"; test $? -le 1', "-")


class State(NamedTuple):
    """A project's files and findings, and the words that stand for ARGUMENTS in a command."""

    files: dict[str, str]
    findings: Sequence[cas.Finding]
    arguments: Sequence[str] = ()


def _finding(
    file: str, line: int, name: str, *, column: int = 1, rule: str = "R1", tool: str = "lint"
) -> cas.Finding:
    return cas.Finding(tool, rule, "error", f"`{name}` is wrong", file, (line, column, line, column + 1))


def _linted(files: dict[str, str], tools: Sequence[str] = ("lint",)) -> State:
    """Each tool finds fault with every line that calls `bad` and has no silencer."""
    findings = [
        _finding(file, number, line.split()[0], tool=tool)
        for file, text in files.items()
        for number, line in enumerate(text.splitlines(), 1)
        if "bad(" in line and "# noqa" not in line
        for tool in tools
    ]
    return State(files, findings)


def _module(name: object, count: int, edited: bool, indent: str = "") -> str:
    """Editing it repairs every tenth line, and moves all of them down."""
    calls = ("good" if edited and at % 10 == 0 else "bad" for at in range(count))
    lines = (f"{indent}value_{name}_{at} = {call}({at})\n" for at, call in enumerate(calls))
    return f"{indent}import os\n" * edited + "".join(lines)


def _modules(count: int, edited: bool) -> dict[str, str]:
    return {f"part{number}/code.py": _module(number, 4, edited) for number in range(count)}


def minified(size: int, edited: bool) -> State:
    names = [f"n{at:07}" for at in range(size) if not edited or at % 10]
    statements = [f"var {name}=window.call({name});" for name in names]
    width = len(statements[0])
    findings = [_finding("app.js", 1, name, column=1 + at * width) for at, name in enumerate(names)]
    return State({"app.js": "".join(statements)}, findings)


def path_arguments(size: int, edited: bool) -> State:
    files = _modules(size, edited)
    return _linted(files)._replace(arguments=list(files))


def tools(size: int, edited: bool) -> State:
    body = "".join(f"def sound_{at}():\n    return {at}\n" for at in range(500))
    files = {f"file{number}.py": _module(number, 10, edited) + body for number in range(50)}
    return _linted(files, [f"tool{number}" for number in range(size)])


def large_file(size: int, edited: bool) -> State:
    lines = "".join(f"{at:015}\n" for at in range(size * 64))
    return State({"data.txt": "one more\n" * edited + lines}, [])


def large_file_with_a_finding(size: int, edited: bool) -> State:
    return large_file(size, edited)._replace(findings=[_finding("data.txt", 5 + edited, "number")])


def huge_function(size: int, edited: bool) -> State:
    return _linted({"code.py": "def main():\n" + _module("a", size, edited, "    ")})


def functions(size: int, edited: bool) -> State:
    """Editing reverses their order and renames every tenth."""
    texts = [
        f"def {'other' if edited and at % 10 == 0 else 'work'}_{at}(x):\n    y = bad(x, {at})\n    return y\n"
        for at in range(size)
    ]
    return _linted({"code.py": "".join(reversed(texts) if edited else texts)})


def identical_lines(size: int, edited: bool) -> State:
    """The settings change too, so that the fate of each finding depends on what became of its line."""
    lines = ("y = good()\n" if edited and at % 10 == 0 else "x = bad()\n" for at in range(size))
    return _linted({"code.py": "".join(lines), "ruff.toml": f"line-length = {88 + edited}\n"})


def renames(size: int, edited: bool) -> State:
    folder = "new" if edited else "old"
    return _linted({f"{folder}/{at}.py": _module(at, 8, edited) for at in range(size)})


def identical_renames(size: int, edited: bool) -> State:
    folder = "new" if edited else "old"
    return _linted({f"{folder}/{at}/code.py": _module("a", 8, edited) for at in range(size)})


def silencers(size: int, edited: bool) -> State:
    return _linted({"code.py": "".join(f"v{at} = bad({at}){'  # noqa' * edited}\n" for at in range(size))})


def regions(size: int, edited: bool) -> State:
    """Each silencer covers one line until another comment ends it. Editing brings every other one."""
    region = "# pylint: disable=R1\nv{0} = bad({0})\n# pylint: enable=R1\n"
    texts = (region if edited or at % 2 else "v{0} = bad({0})\n" for at in range(size))
    files = {"code.py": "".join(text.format(at) for at, text in enumerate(texts))}
    return State(files, [] if edited else _linted(files, ["pylint"]).findings[::2])


def rules(size: int, edited: bool) -> State:
    """Editing turns every other rule off."""
    files, findings, _ = _linted(_modules(size // 4, False))
    ruled = [finding._replace(rule=f"R{at}") for at, finding in enumerate(findings)]
    return State(files, ruled[:: 1 + edited])


def owners(size: int, edited: bool) -> State:
    lines = (f"/part{at}/code.py @team{at}\n" for at in range(size))
    return _linted(_modules(size, edited) | {"CODEOWNERS": "".join(lines)})


def goals(size: int, edited: bool) -> State:
    """Each folder has its own."""
    tables = (
        f'[[goals]]\nname = "goal{at}"\npaths = ["part{at}"]\n[[budgets]]\nmax = 9\npaths = ["part{at}"]\n'
        for at in range(size)
    )
    return _linted(_modules(size, not edited) | {"cas.toml": "".join(tables)})


def acceptances(size: int, edited: bool) -> State:
    """They are all for one file, and editing brings one more finding of their rule."""
    text = _module("a", size, False)
    files, source = {"code.py": text + "more = bad()\n" * edited}, Source(text.encode())
    for finding in _linted({"code.py": text}).findings:
        number = finding.range[0] if finding.range and finding.range[0] else 0
        said = Acceptance("", "It is old", "R1", None, "lint", "error", finding.message, "code.py", number)
        acceptance = said._replace(code=Line("code.py", source, number).code).named()
        files[acceptance.path] = acceptance.encode().decode()
    return _linted(files)


def stale_acceptances(size: int, edited: bool) -> State:
    """Their lines have all been rewritten, and still have findings."""
    files = acceptances(size, edited).files
    return _linted(files | {"code.py": files["code.py"].replace("value_a", "other")})


def tags(size: int, edited: bool) -> State:
    return _linted(_modules(1, edited))._replace(arguments=[f"--tag=t{at}" for at in range(size)])


class Case(NamedTuple):
    """`what` has a place for the size. The commands run in order, on the edited state."""

    what: str
    state: Callable[[int, bool], State]
    size: int
    commands: Sequence[str] = ("check", "create", "blame --json")


LARGE_INPUTS = (
    Case("one minified line with {:,} findings", minified, 20_000),
    Case("{:,} path arguments", path_arguments, 5000, ("ls latest ARGUMENTS", "blame ARGUMENTS")),
    Case("{:,} tools with findings in 50 changed files", tools, 100),
    Case("one line put at the top of {:,} KiB", large_file, 31 << 10, ("create", "diff --patch")),
    Case(
        "one line put at the top of {:,} KiB that have a finding",
        large_file_with_a_finding,
        31 << 10,
        ("check", "create", "diff"),
    ),
)
MANY_OF_A_KIND = (
    Case("one function of {:,} lines", huge_function, 20_000),
    Case("{:,} functions put in another order", functions, 4000),
    Case("{:,} identical lines", identical_lines, 20_000),
    Case("{:,} files renamed and edited", renames, 2000),
    Case("{:,} identical files renamed and edited", identical_renames, 2000),
    Case("{:,} new silencers", silencers, 8000, ("check", "create", "diff")),
    Case("{:,} silenced regions in one file", regions, 4000, ("check", "create", "diff")),
    Case("{:,} rules, half of them turned off", rules, 8000, ("check", "create", "trend --by rule")),
    Case("{:,} owners", owners, 2000, ("create", "trend --by owner", "next")),
    Case("{:,} goals and budgets", goals, 500, ("check", "create", "goals")),
    Case("{:,} acceptances", acceptances, 1000, ("check", "accept --list")),
    Case("{:,} stale acceptances", stale_acceptances, 1000, ("check", "accept --list")),
    Case("{:,} tags", tags, 8000, ("create ARGUMENTS", "list ARGUMENTS")),
)


def _put(state: State, tree: Path) -> Path:
    """Make the tree hold just these files, and return the report of the findings."""
    for path in tree.iterdir():
        if path.is_dir() and path.name != ".git":
            shutil.rmtree(path)
    for name, text in state.files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)
    report = tree.with_name("report.json")
    report.write_text(json.dumps([finding.to_json() for finding in state.findings]))
    return report


def _costs(case: Case, size: int, folder: Path) -> Iterator[tuple[float, float]]:
    """The edit is saved and undone first, so that blame has findings that came back."""
    tree, before, edited = folder / "tree", case.state(size, False), case.state(size, True)
    run("git", "init", "-q", tree)
    for state in (edited, before):
        run("cas", "create", "--audit", _put(state, tree), cwd=tree)
    report = _put(edited, tree)
    for command in case.commands:
        words = command.removesuffix("ARGUMENTS").split()
        words += edited.arguments if command.endswith("ARGUMENTS") else ()
        words += ["--audit", str(report)] if words[0] in ("check", "create", "accept") else []
        yield cost(*(_FAILING_IS_FINE if words[0] == "check" else ()), "cas", *words, cwd=tree)


def rows(replay: Replay, cases: Sequence[Case]) -> Iterator[Row]:
    """Each figure is the ratio of the times or that of the peaks of memory, whichever is higher."""
    for case in cases:
        sizes = case.size // _TIMES, case.size
        costs = (_costs(case, size, replay.folder()) for size in sizes)
        for command, small, large in zip(case.commands, *costs, strict=True):
            what = f"`{command.removesuffix(' ARGUMENTS')}`: {case.what.format(sizes[1])}, to {sizes[0]:,}"
            seconds = f"{duration(large[0])} against {duration(small[0])}"
            peaks = f"peak memory {large[1] / small[1]:.1f}x: {large[1]:,.0f} against {small[1]:,.0f} MB"
            worst = max(large[0] / small[0], large[1] / small[1])
            yield Row(what, worst, "x", _LINEAR, detail=f"{seconds}; {peaks}")
        replay.tidy()


def large_inputs(replay: Replay) -> Iterator[Row]:
    return rows(replay, LARGE_INPUTS)


def many_of_a_kind(replay: Replay) -> Iterator[Row]:
    return rows(replay, MANY_OF_A_KIND)
