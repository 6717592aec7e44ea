"""`cas view`"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import cas
from cas.settings import VIEWS
from cas.text import plural
from cas_cli import terminal
from cas_cli.options import complete_ref, json_option, output_option, pass_project
from cas_cli.terminal import safe

if TYPE_CHECKING:
    from cas.views.view import View


def _lines(view: View) -> list[str]:
    details = view.details
    if view.name == "git":
        lines = [f"Wrote {item['id']} as {item['ref']}" for item in details["refs"]] or ["Nothing to write"]
        others = [f"  {safe(ref)}" for ref in details["foreign"]]
        return [*lines, "Refs of other tools, which `cas restore` also takes:", *others] if others else lines
    if view.name == "ai-workspace":
        return [
            f"Wrote {safe(details['snapshotPath'])}",
            f"  Time      {details['timestamp']}",
            f"  Features  {details['activeFeatures']:,} active of {details['totalFeatures']:,}",
            f"  Git ref   {safe(details['gitRef'] or 'none')}",
            "  Context hash",
            f"    {details['contextHash']}",
        ]
    label, newest = (
        ("latest", details["latest"]) if view.name == "amp" else ("active", details["activeCheckpoint"])
    )
    parts = (
        f"Wrote {view.path}",
        plural(details["checkpoints"], "checkpoint"),
        newest and f"{label} {newest}",
    )
    return [safe("  ".join(filter(None, parts)))]


@click.command("view")
@click.argument("name", type=click.Choice(VIEWS), metavar="amp|status|ai-workspace|git")
@click.argument("refs", nargs=-1, metavar="[REF]...", shell_complete=complete_ref)
@click.option("--all", is_flag=True, help="amp, git: write every checkpoint.")
@output_option("PATH", "amp: the folder to write. status: the file.", alias="--out")
@click.option("--impl", metavar="NAME", help="ai-workspace: whose context folder to hash.")
@json_option
@pass_project
def command(project: cas.Project, as_json: bool, **options: Any) -> None:
    """Write the checkpoints in another tool's layout.

    amp is effect-migrate's folder, status is PopKit's STATUS.json, ai-workspace is Genesis's snapshots and
    events, and git is commits under refs/checkpoints/. Give a REF to write an older checkpoint too. To keep a
    view current after every change, name it in the settings: views = ["amp"].

    \b
      cas view amp
      cas view amp latest~30 -o /tmp/amp
      cas view ai-workspace --impl python
    """
    view = project.view(**options)
    if as_json:
        terminal.echo_json(view.to_json())
    else:
        terminal.echo(*_lines(view))
