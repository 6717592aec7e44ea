"""`cas stats`"""

from __future__ import annotations

import click

import cas
from cas.text import plural, size_text
from cas_cli import terminal
from cas_cli.display.checkpoints import field_lines
from cas_cli.display.table import table
from cas_cli.options import json_option, pass_project


@click.command("stats")
@json_option
@pass_project
def command(project: cas.Project, as_json: bool) -> None:
    """Show how large the store is, and what takes the space.

    \b
      cas stats --json
    """
    stats = project.stats()
    if as_json:
        terminal.echo_json(stats.to_json())
        return
    if not stats.bytes:
        terminal.echo(f"There is no store yet. `cas create` makes one at {terminal.safe(stats.path)}")
        return
    types = ", ".join(f"{count:,} {type}" for type, count in stats.types.items())
    fields = [
        ("Store", stats.path),
        ("On disk", size_text(stats.bytes)),
        ("Checkpoints", f"{stats.checkpoints:,}" + (f" ({types})" if types else "")),
        (
            "They hold",
            f"{size_text(stats.file_bytes)} of files and {plural(stats.findings, 'finding')} in all",
        ),
    ]
    rows = [
        [
            name,
            size_text(part.bytes),
            *([size_text(part.content_bytes), f"{part.objects:,}"] if part.objects else ["", ""]),
        ]
        for name, part in stats.parts.items()
    ]
    header = ("PART", "ON DISK", "UNCOMPRESSED", "OBJECTS")
    terminal.echo(*field_lines(fields), "", *table(rows, header, right=(1, 2, 3), indent=2))
