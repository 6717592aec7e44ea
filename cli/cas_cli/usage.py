"""click's usage errors in the words of every other error: one line, and a hint."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from copy import copy

import click

import cas

_OTHER_TOOLS_WORDS = {
    "help": "See `cas --help`, or `cas COMMAND --help`",
    "init": "None is needed: start with `cas check` or `cas audit`",
    "log": "Did you mean `cas list`?",
    "save": "Did you mean `cas create`?",
    "commit": "Did you mean `cas create`?",
    "checkpoint": "Did you mean `cas create`?",
    "checkout": "Did you mean `cas restore`?",
    "delete": "Did you mean `cas rm`?",
    "remove": "Did you mean `cas rm`?",
    "version": "Did you mean `cas --version`?",
}
_GLOBAL = {"-C": "-C DIR", "--store": "--store PATH", "-v": "-v", "--verbose": "-v"}


def _nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> list[str]:
    import difflib

    return difflib.get_close_matches(word, known, 1, cutoff)


def unknown_command(word: str, commands: Sequence[str]) -> cas.InputError:
    swapped = [name for name in commands if sorted(name) == sorted(word)]  # difflib counts a swap dearly
    near = swapped or _nearest(word, commands)
    hint = _OTHER_TOOLS_WORDS.get(word) or (f"Did you mean `cas {near[0]}`?" if near else "See `cas --help`")
    return cas.InputError(f"There is no command {word!r}", hint)


def refuse_repeats(command: click.Command, context: click.Context, arguments: list[str]) -> None:
    """click keeps only the last value of an option that takes one, and would drop the others in silence."""
    collecting = copy(command)
    collecting.params = list(map(copy, command.params))
    options = (each for each in collecting.params if isinstance(each, click.Option))
    single = [option for option in options if not (option.multiple or option.is_flag or option.count)]
    for option in single:
        option.multiple = True
    try:
        values = collecting.make_parser(context).parse_args([*arguments])[0]
    except click.UsageError as error:
        error.ctx = context  # click does not say which command's option lacks its value
        raise
    for option in single:
        given = list(dict.fromkeys(values.get(option.name or "") or ()))
        if len(given) > 1:
            raise given_twice(option.opts[-1], given[0], given[1])


def given_twice(name: str, first: object, second: object) -> cas.InputError:
    return cas.InputError(
        f"{name} was given as {first!r} and as {second!r}", "It takes one value: choose one"
    )


def reworded(error: click.UsageError) -> cas.InputError:
    context = error.ctx
    name = context.command_path if context else "cas"
    see = f"See `{name} --help`"
    if isinstance(error, click.NoSuchOption):
        return cas.InputError(f"`{name}` has no option {error.option_name}", _meant(error, name) or see)
    if isinstance(error, click.MissingParameter) and context and error.param:
        needed = error.param.make_metavar(context)
        if isinstance(error.param.type, click.Choice):
            return cas.InputError(f"`{name}` needs one of {', '.join(error.param.type.choices)}", see)
        if isinstance(error.param, click.Option):
            return cas.InputError(f"`{name}` needs {error.param.opts[-1]} {needed}", see)
        return cas.InputError(f"`{name}` needs a {needed.rstrip('.')}", f"Write `{_shape(context)}`. {see}")
    return cas.InputError(error.format_message().removesuffix("."), see)


def _shape(context: click.Context) -> str:
    """The command with its arguments, such as `cas cat REF PATH`."""
    return " ".join([context.command_path, *context.command.collect_usage_pieces(context)[1:]])


def _meant(error: click.NoSuchOption, name: str) -> str | None:
    option = error.option_name
    if option in _GLOBAL:
        return f"It goes before the command: `cas {_GLOBAL[option]}{name.removeprefix('cas')}`"
    if option == "--json" and name == "cas":
        return "It goes after the command: `cas list --json`"
    if error.ctx and option.removeprefix("--").upper() in re.findall(r"[A-Z]+", _shape(error.ctx)):
        return f"It is an argument here: `{_shape(error.ctx)}`"
    near = _nearest(option, error.possibilities or (), 0.7)
    return f"Did you mean {near[0]}?" if near else None
