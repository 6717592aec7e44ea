"""`cas accept`"""

from __future__ import annotations

from collections import Counter
from typing import Any

import click

import cas
from cas.text import plural
from cas_cli import terminal
from cas_cli.display import asking
from cas_cli.display.accept import accepted_lines
from cas_cli.options import confirm_options, json_option, pass_project, report_options
from cas_cli.saving import read_audits


@click.command("accept")
@click.argument("place", metavar="[FILE:LINE]", required=False)
@click.option("--reason", metavar="TEXT", help="Tell your reviewers why it may stay.")
@click.option(
    "--rule",
    "rules",
    metavar="RULE",
    multiple=True,
    help="The rule to accept if the line has several, or `silencer`.",
)
@click.option("--until", metavar="DATE", help="The last day on which it holds, such as 2027-03-31.")
@click.option("--list", "listing", is_flag=True, help="Show every acceptance and its state.")
@click.option("--prune", is_flag=True, help="Remove the acceptances whose finding is gone.")
@confirm_options
@click.option(
    "--tool", metavar="NAME", multiple=True, help="Run only this linter. With a report, name its findings."
)
@report_options
@json_option
@pass_project
def command(
    project: cas.Project,
    place: str | None,
    reason: str | None,
    rules: tuple[str, ...],
    until: str | None,
    listing: bool,
    prune: bool,
    yes: bool,
    dry_run: bool,
    audits: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Let one finding or silencer pass the gate.

    It runs the project's linters, and writes a small file into .cas-accepted/ for you to commit. The
    acceptance follows its finding when the code moves, but does not cover a copy of that code.

    \b
      cas accept app/loader.py:31 --reason "The plugin API needs this import"
      cas accept app/db.py:8 --rule S608 --reason "Old schema" --until 2027-03-31
      cas accept --list
    """
    if listing + prune + bool(place or reason or rules or until) != 1 or not (listing or prune or place):
        raise cas.InputError("Give either FILE:LINE with its --reason, or --list, or --prune")
    options["audits"] = read_audits(audits)
    if place:
        entries = project.accept(
            place, reason=reason or "", rule=rules, until=until, dry_run=dry_run, **options
        )
        summary = "Would accept" if dry_run else "Accepted"
        summary += f" {len(entries):,}." + " Commit the file with your change" * (not dry_run)
    elif listing:
        entries = project.acceptances(**options)
        states = Counter(accepted.state for accepted in entries if accepted.state != "holds")
        summary = ", ".join([plural(len(entries), "acceptance"), *(f"{n:,} {s}" for s, n in states.items())])
    else:
        if terminal.can_ask() and not (yes or dry_run or as_json) and not _confirmed(project, options):
            return
        entries = project.prune_acceptances(dry_run=dry_run, **options)
        summary = f"{'Would remove' if dry_run else 'Removed'} {plural(len(entries), 'acceptance')}"
    if as_json:
        terminal.echo_json([accepted.to_json() for accepted in entries])
    else:
        terminal.echo(*accepted_lines(entries, with_paths=True), summary)


def _confirmed(project: cas.Project, options: dict[str, Any]) -> bool:
    gone = project.prune_acceptances(dry_run=True, **options)
    terminal.echo(*accepted_lines(gone))
    if not gone or asking.confirm(f"Remove {plural(len(gone), 'acceptance')}?"):
        return True
    terminal.echo("Cancelled: nothing was changed")
    return False
