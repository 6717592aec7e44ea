"""`cas create`"""

from __future__ import annotations

from typing import Any

import click

import cas
from cas_cli.options import Count, json_option, pass_project, report_options
from cas_cli.saving import save


@click.command("create")
@click.argument("name", required=False)
@click.option("-m", "--message", help="A description of the checkpoint.")
@report_options
@click.option("--tool", metavar="NAME", help="The name to keep these findings under.")
@click.option("--drop-tool", metavar="NAME", multiple=True, help="Drop this tool's earlier findings.")
@click.option("--no-files", is_flag=True, help="Save findings and context, but no files.")
@click.option("--tag", "tags", multiple=True, help="A label to filter by. `prune` keeps tagged checkpoints.")
@click.option(
    "--type", metavar="TYPE", default="manual", help="The checkpoint's type, such as auto (default: manual)."
)
@click.option("--trigger", help="What caused this checkpoint, such as a script.")
@click.option("--phase", help="The phase of the work. Later checkpoints keep it.")
@click.option("--task", help="The task in hand. Later checkpoints keep it.")
@click.option("--decision", "decisions", multiple=True, help="A decision to add to the earlier ones.")
@click.option("--tokens", metavar="N", type=Count(0), help="The agent's token usage.")
@click.option("--tests", help="A summary of the test results.")
@click.option("--session", metavar="ID", help="The agent's session that it belongs to.")
@click.option("--at", metavar="TIME", help="Record it at this time instead of now.")
@click.option("--force", is_flag=True, help="Save even if the project is a home folder or /.")
@json_option
@pass_project
def command(project: cas.Project, **options: Any) -> None:
    """Save a checkpoint of the files, findings and context.

    It runs no linter: give reports with --audit, or use `cas audit`. A tool that gave no report keeps its
    last findings. If nothing has changed, it saves only when you give a name, a message, a tag or a report.
    With `--type auto`, it then saves nothing.

    \b
      ruff check --output-format json | cas create --audit -
      cas create async-io -m "Moved the loader to asyncio" --audit ruff.sarif
    """
    save(project, **options)
