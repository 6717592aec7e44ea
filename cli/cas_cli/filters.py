"""The options that choose findings."""

from __future__ import annotations

from functools import partial

import click

from cas.findings.model import SEVERITIES
from cas_cli.options import PATH, together

owner_option = click.option(
    "--owner",
    metavar="NAME",
    multiple=True,
    help="Only the findings that CODEOWNERS gives to this owner, or `unowned`.",
)
path_option = partial(
    click.option,
    "--path",
    metavar="PATH",
    type=PATH,
    multiple=True,
    help="Only in this file, folder or glob.",
)
filter_options = together(
    click.option("--tool", metavar="NAME", multiple=True, help="Only this tool's findings."),
    click.option("--rule", metavar="RULE", multiple=True, help="Only this rule's findings: F401, or 'ANN*'."),
    click.option(
        "--severity", type=click.Choice(SEVERITIES), multiple=True, help="Only findings of this severity."
    ),
    owner_option,
)
