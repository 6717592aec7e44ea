"""Print the tables of docs/benchmarks.md: `python -m benchmarks CLONE [SECTION...]`."""

from __future__ import annotations

import compileall
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import cas
import cas_cli
from benchmarks import (
    accuracy,
    agents,
    endurance,
    formats,
    gate,
    git_remote,
    growth,
    large_trees,
    long_history,
    main_job,
    plumbing,
    scale,
    sharing,
    teams,
    upkeep,
)
from benchmarks.known_edits import rounds
from benchmarks.measuring import Row
from benchmarks.replay import Replay

SECTIONS: dict[str, tuple[Callable[[Replay], Iterator[Row]], ...]] = {
    "size": (main_job.sizes, long_history.collecting),
    "speed": (
        main_job.library,
        formats.same_findings,
        main_job.reading,
        main_job.commands,
        main_job.start_up,
    ),
    "gate": (gate.with_ruff, gate.with_mypy),
    "accuracy": (accuracy.matching,),
    "matching-cost": (accuracy.against_an_earlier_release,),
    "edits": (rounds.rows,),
    "peers": (accuracy.against_sarif_tools,),
    "trees": (large_trees.many_files, large_trees.one_large_file),
    "teams": (teams.goals_and_next, teams.million_in_the_report),
    "history": (long_history.analysis, long_history.blame_with_nothing_kept, long_history.ten_thousand),
    "agents": (agents.turns,),
    "sharing": (sharing.rows,),
    "git-remote": (git_remote.rows,),
    "upkeep": (upkeep.hundred_thousand, upkeep.many_branches, upkeep.commits_between),
    "growth": (growth.large_inputs, growth.many_of_a_kind),
    "plumbing": (plumbing.imports,),
    "scale": (scale.tenfold, scale.million_findings),
    "kills": (endurance.kills,),
    "reliability": (endurance.reliability,),
    "fuzzing": (endurance.fuzzing,),
}


@click.command()
@click.argument("clone", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--commits", default=1000, show_default=True, help="How many of the clone's commits to replay.")
@click.option("--scratch", type=click.Path(resolve_path=True, path_type=Path), help="Keep the replay here.")
def main(clone: Path, sections: tuple[str, ...], commits: int, scratch: Path | None) -> None:
    """Measure cas on the history of CLONE, a git clone of a Python project, which is only read."""
    for package in (cas, cas_cli):  # an installed copy has its bytecode
        compileall.compile_dir(package.__path__[0], quiet=1)
    with ExitStack() as stack:
        scratch = scratch or Path(stack.enter_context(TemporaryDirectory(prefix="cas-benchmarks-")))
        scratch.mkdir(parents=True, exist_ok=True)
        replay = Replay(clone, scratch, commits)
        stack.callback(replay.tidy)
        for name in sections or SECTIONS:
            print(
                f"\n## {name.capitalize()}\n\n| measure | figure | goal | detail |\n| --- | --- | --- | --- |"
            )
            for part in SECTIONS[name]:
                for row in part(replay):
                    print(row.markdown())
                    sys.stdout.flush()
                replay.tidy()


main()
