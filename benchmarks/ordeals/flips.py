"""Flipping one bit of a store at a time."""

from __future__ import annotations

import json
import random
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import cas
from benchmarks.ordeals.operation import repository, saved_files, write
from cas.session.status_line import cached_status_line
from cas.store.database import PAGE_SIZE
from cas.worktree.location import Location

_UPKEEP = (cas.Project.gc, cas.Project.create, partial(cas.Project.verify, repair=True))
_LEAF_KINDS = (10, 13)  # the first byte of such a page of an index, and of a table
_SETTINGS = '[[goals]]\nname = "none"\nrules = ["F401"]\n'
# A finding is repaired, one is silenced, and two are new. The last state is never saved.
_STATES = (
    "import abc\nimport os\nimport re\n",
    "import os\nimport re\n",
    "import os  # noqa: F401\nimport re\nimport sys\n",
    "import os  # noqa: F401\nimport re\nimport sys\nimport time\n",
)


def _enter(tree: Path, source: str) -> bytes:
    """Write a state of the project, and return what ruff would report of it."""
    write(tree, {"src/a.py": source})
    places = ((line, {"row": row, "column": 8}) for row, line in enumerate(source.splitlines(), 1))
    findings = [
        {"code": "F401", "message": line, "filename": "src/a.py", "location": at, "end_location": at}
        for line, at in places
        if "noqa" not in line
    ]
    return json.dumps(findings, indent=2).encode()


def _history(project: cas.Project) -> list[str]:
    """Packed and loose objects, and an agent's turn."""
    tree = Path(project.root)
    write(tree, {"cas.toml": _SETTINGS})
    first = project.create("first", audits=_enter(tree, _STATES[0]), at="2d")
    second = project.create(audits=_enter(tree, _STATES[1]), at="1d")
    project.gc()
    with project.session("one", "claude") as turns:
        turns.begin_turn()
        report = _enter(tree, _STATES[2])
        turns.end_turn()
    return [first.hash, second.hash, project.create(audits=report).hash]


def _questions(project: cas.Project, hashes: list[str], report: bytes) -> list[Callable[[], object]]:
    first, last = hashes[0], hashes[-1]
    return [
        lambda: vars(cached_status_line(Location(project.root)) or project.status_line()),
        lambda: [checkpoint.to_json() for checkpoint in project.list()],
        lambda: [checkpoint.id for checkpoint in project.list(session="one")],
        lambda: project.latest().id,
        lambda: project.show("first").id,
        lambda: project.status().to_json(),
        lambda: project.diff(first, last, patch=True).to_json(),
        lambda: project.check(audits=report).to_json(),
        lambda: [goal.to_json() for goal in project.goals()],
        lambda: project.next().to_json(),
        lambda: project.trend().to_json(),
        lambda: [blame.to_json() for blame in project.blame()],
        lambda: project.revert(session="one", dry_run=True).to_json(),
        *(partial(_contents, project, hash) for hash in hashes),
    ]


def _contents(project: cas.Project, hash: str) -> object:
    return project.findings(hash), saved_files(project, hash)


def _whole(project: cas.Project, hashes: list[str]) -> dict[str, object]:
    """The contents of those checkpoints that can be read."""
    found = {}
    for hash in hashes:
        with suppress(cas.CasError):
            found[hash] = _contents(project, hash)
    return found


def _check_upkeep(folder: Path, upkeep: Callable[[cas.Project], object], right: dict[str, object]) -> None:
    """Writing to a damaged store must not cost a checkpoint that was whole, nor bring back a wrong one.

    A write into a damaged page of SQLite's can hide other rows, which a repair must then find again.
    """
    with cas.open(folder) as project:
        before = _whole(project, list(right))
        with suppress(cas.CasError):
            upkeep(project)
    with cas.open(folder) as project:
        if not before.keys() <= _whole(project, list(right)).keys():
            project.verify(repair=True)
        after = _whole(project, list(right))
    assert before.items() <= after.items() <= right.items(), f"{upkeep} left {[*after]} of {[*before]}"


def _page_tables(store: bytes) -> list[int]:
    """The bytes that say where a page's rows lie. They are few, and each can affect many rows."""
    leaves = (at for at in range(0, len(store), PAGE_SIZE) if store[at] in _LEAF_KINDS)
    return [
        at for page in leaves for at in range(page, page + 8 + 2 * int.from_bytes(store[page + 3 : page + 5]))
    ]


def flips(folder: Path, count: int, seed: int) -> Counter[str]:
    """Each answer must be right, or else an error that `verify` knows of."""
    chance = random.Random(seed)
    with cas.open(repository(folder)) as project:
        hashes = _history(project)
        report = _enter(folder, _STATES[3])
        right = [ask() for ask in _questions(project, hashes, report)]  # which also fills the cache
        contents = _whole(project, hashes)
    path = folder / ".git/cas/store.db"
    whole = path.read_bytes()
    # Most of a small store is blank.
    used = [at for at in range(len(whole)) if any(whole[max(at - 4, 0) : at + 4])]
    outcomes: Counter[str] = Counter()
    for at in chance.choices(used, k=count - count // 4) + chance.choices(_page_tables(whole), k=count // 4):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :])
        errors = 0
        with cas.open(folder) as project:
            questions = _questions(project, hashes, report)
            for number, (ask, answer) in enumerate(zip(questions, right, strict=True)):
                try:
                    assert ask() == answer, f"byte {at} gave a wrong answer to question {number}"
                except cas.CasError:
                    errors += 1
            reported = True
            with suppress(cas.CasError):
                reported = not project.verify().ok
        assert reported or not errors, f"verify missed byte {at}"
        _check_upkeep(folder, chance.choice(_UPKEEP), contents)
        outcomes["reported" if reported else "harmless"] += 1
    return outcomes
