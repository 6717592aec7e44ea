"""The output of `cas list`."""

from __future__ import annotations

from typing import Any

import cas
from cas.project.queries import USUAL_LIMIT
from cas_cli import terminal
from cas_cli.display.checkpoints import NO_CHECKPOINTS, age, list_lines
from cas_cli.display.table import rest, table


def print_list(project: cas.Project, as_json: bool = False, limit: int | None = None, **filters: Any) -> None:
    checkpoints = project.list(limit=limit, **filters)
    filtered = any(value for key, value in filters.items() if key not in ("all", "long"))
    if as_json:
        terminal.echo_json([checkpoint.to_json() for checkpoint in checkpoints])
    elif checkpoints:
        is_cut = limit is None and not filters.get("all") and len(checkpoints) == USUAL_LIMIT
        terminal.echo(
            *list_lines(checkpoints, long=filters.get("long", False)),
            *rest(checkpoints.total - USUAL_LIMIT if is_cut else 0),
        )
    elif limit != 0:
        terminal.echo("No checkpoint matches" if filtered else NO_CHECKPOINTS)
    # A plain `list` that has something to show starts no git process.
    if not as_json and limit != 0 and not filtered and (filters.get("all") or not checkpoints):
        _print_foreign_refs(project)


def _print_foreign_refs(project: cas.Project) -> None:
    refs = project.foreign_refs()
    rows = [((ref.commit[:8], "yellow"), ref.name, age(ref.timestamp), ref.subject) for ref in refs]
    if rows:
        terminal.echo("", "Other tools' checkpoints in git, which `cas restore COMMIT` restores:")
        terminal.echo(*table(rows, ("COMMIT", "REF", "AGE", "MESSAGE"), shrink=(3,), drop=(2,)))
