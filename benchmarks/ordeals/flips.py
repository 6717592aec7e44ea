"""Flipping one bit of a store at a time."""

from __future__ import annotations

import json
import random
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import cas
from benchmarks.ordeals.operation import repository, saved_files, write
from cas.session.status_line import cached_status_line
from cas.worktree.location import Location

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
        *(lambda hash=hash: (project.findings(hash), saved_files(project, hash)) for hash in hashes),
    ]


def flips(folder: Path, count: int, seed: int) -> Counter[str]:
    """Each answer must be right, or else an error that `verify` knows of."""
    chance = random.Random(seed)
    with cas.open(repository(folder)) as project:
        hashes = _history(project)
        report = _enter(folder, _STATES[3])
        right = [ask() for ask in _questions(project, hashes, report)]  # which also fills the cache
    path = folder / ".git/cas/store.db"
    whole = path.read_bytes()
    # Most of a small store is blank.
    used = [at for at in range(len(whole)) if any(whole[max(at - 4, 0) : at + 4])]
    outcomes: Counter[str] = Counter()
    for at in chance.sample(used, min(count, len(used))):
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
        outcomes["reported" if reported else "harmless"] += 1
    return outcomes
