"""`cas push`"""

from __future__ import annotations

import click

import cas
from cas_cli.display.transfers import show_transfer
from cas_cli.options import complete_ref, json_option, pass_project


@click.command("push")
@click.argument("remote", required=False)
@click.argument("refs", metavar="[REF]...", nargs=-1, shell_complete=complete_ref)
@click.option("--repair", is_flag=True, help="Read all of the remote, and send again what is damaged.")
@click.option("--whole", is_flag=True, help="Send a git remote whole checkpoints, with files and notes.")
@json_option
@pass_project
def command(
    project: cas.Project, remote: str | None, refs: tuple[str, ...], repair: bool, whole: bool, as_json: bool
) -> None:
    """Send a remote the checkpoints that it lacks.

    REMOTE is the name of a git remote, git+URL, a folder, or an s3://, gs:// or az:// URL, by default
    `remote` in the settings. Safety and agent-turn checkpoints are not sent unless a REF names them.

    A git remote may be public, so it gets only the findings in tracked files of commits that it has.

    \b
      cas push origin
      cas push s3://team-bucket/app
      cas push /mnt/shared/app latest
    """
    show_transfer("push", project.push(remote, refs, repair=repair, whole=whole), as_json)
