"""`cas findings`"""

from __future__ import annotations

from typing import Any

import click

import cas
from cas_cli import terminal
from cas_cli.display.findings import finding_lines
from cas_cli.documents import chosen_format, write_document
from cas_cli.filters import filter_options, path_option
from cas_cli.formats import format_options
from cas_cli.options import pass_project, path_goes, ref_or_option


@click.command("findings")
@ref_or_option
@filter_options
@path_option()
@click.option("--suppressed", is_flag=True, help="List the suppressed findings instead of the open ones.")
@format_options
@pass_project
@path_goes("cas findings --path")
def command(
    project: cas.Project, format: str | None, everything: bool, as_json: bool, **options: Any
) -> None:
    """List a checkpoint's findings.

    \b
      cas findings --rule F401 --path src
      cas findings --format sarif > findings.sarif
    """
    format = chosen_format(format, as_json)
    findings = project.findings(**options)
    if format == "json":
        terminal.echo_json([finding.to_json() for finding in findings])
    elif format == "text":
        terminal.echo(*finding_lines(findings, everything=everything))
    else:
        from cas.output.document import of_findings

        since_parent = project.diff(to=options["ref"]) if format == "sarif" else None
        write_document(format, of_findings(findings, since_parent, options["tool"]), everything=everything)
