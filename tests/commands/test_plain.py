from importlib import import_module

import pytest

from cas_cli import checking, comparing

QUICK = {"check": checking.plain_options, "diff": comparing.plain_options}


@pytest.mark.parametrize(
    "line",
    [
        "diff",
        "diff a --json b -p",
        "diff --patch a",
        "check",
        "check --tool a --base main --tool b --json --staged --base-policy --git-base",
    ],
)
def test_the_quick_way_in_reads_options_as_click_does(line):
    name, *words = line.split()
    command = import_module(f"cas_cli.commands.{name}").command
    usual, given = (command.make_context(name, list(arguments)).params for arguments in ([], words))
    quick = {key: tuple(value) if key == "tool" else value for key, value in QUICK[name](words).items()}
    assert usual | quick == given


@pytest.mark.parametrize(
    "line",
    ["diff a b c", "diff --all", "check ruff", "check -- ruff", "check --tool --", "check --base a --base b"],
)
def test_anything_unusual_goes_to_click(line):
    name, *words = line.split()
    assert QUICK[name](words) is None
