"""Options and arguments that several commands share."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from functools import wraps
from typing import Any, TypeVar

import click

import cas
from cas.errors import UnknownRefError
from cas_cli.opening import LazyProject
from cas_cli.usage import given_twice

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(readable=False)  # for the shell to complete: the library says what is wrong with a path


class Count(click.types.IntParamType):
    """A whole number. `click.IntRange` would write `x>=0` in the help and the errors."""

    def __init__(self, least: int) -> None:
        self._least = least

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        with suppress(ValueError):
            if int(value) >= self._least:
                return int(value)
        raise click.BadParameter(f"{value!r} is not a whole number of {self._least} or more", ctx, param)


class WithAlias(click.Option):
    """An option that also answers to a released spelling, which the help leaves out."""

    def __init__(self, spellings: Sequence[str], alias: str, **attributes: Any) -> None:
        super().__init__(spellings, **attributes)
        self.opts.insert(0, alias)  # errors name an option by its last spelling

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        shown = copy(self)
        shown.opts = self.opts[1:]
        return click.Option.get_help_record(shown, ctx)


def path_goes(example: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """When a file is given in the place of the REF, hint at `example` with the file at its end."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            try:
                return function(*args, **kwargs)
            except UnknownRefError as error:
                ref = kwargs["ref"]
                if ref and os.path.lexists(ref):
                    from shlex import quote

                    error.hint = f"For that path, run `{example} {quote(ref)}`"
                raise

        return wrapper

    return decorate


def pass_project(function: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the open project as its first argument. What it returns is the exit status."""

    @click.pass_obj
    @wraps(function)
    def wrapper(lazy: LazyProject, /, *args: Any, **kwargs: Any) -> Any:
        return function(lazy.project, *args, **kwargs)

    return wrapper


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def complete_ref(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    given = context.find_root().params
    try:
        with cas.open(given.get("folder") or ".", store=given.get("store")) as project:
            refs = [ref for saved in project.list(limit=50) for ref in (saved.name, saved.id) if ref]
    except cas.CasError:
        return []
    return [ref for ref in dict.fromkeys(["latest", *refs]) if ref.startswith(start)]


def ref_or_option(function: Callable[..., Any]) -> Callable[..., Any]:
    """The REF of a command that reads one checkpoint. It may follow `--ref` too, as it must for `blame`."""

    @ref_argument
    @click.option("--ref", "named_ref", metavar="REF", shell_complete=complete_ref, help="The same as REF.")
    @wraps(function)
    def wrapper(*args: Any, ref: str | None, named_ref: str | None, **kwargs: Any) -> Any:
        if ref is not None and named_ref not in (None, ref):
            raise given_twice("REF", ref, named_ref)
        return function(*args, ref=named_ref if ref is None else ref, **kwargs)

    return wrapper


def output_option(metavar: str, help: str, alias: str) -> Callable[[F], F]:
    return click.option("-o", "--output", cls=WithAlias, alias=alias, metavar=metavar, type=PATH, help=help)


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
all_option = click.option("--all", "everything", is_flag=True, help="Do not cut long lists short.")
ref_argument = click.argument("ref", required=False, shell_complete=complete_ref)
confirm_options = together(
    click.option("-y", "--yes", is_flag=True, help="Do not ask first."),
    click.option("-n", "--dry-run", is_flag=True, help="Only show what would happen."),
)
report_options = together(
    click.option(
        "--audit", "audits", metavar="FILE", type=PATH, multiple=True, help="A tool's report, or - for stdin."
    ),
    click.option("--audit-format", metavar="NAME", help="The reports' format, if cas cannot tell it."),
    click.option(
        "--scope",
        metavar="PATH",
        type=PATH,
        multiple=True,
        help="The tool looked only here, so keep its other findings.",
    ),
    click.option(
        "--strip-prefix", metavar="PATH", type=PATH, multiple=True, help="Take this off the reports' paths."
    ),
    click.option("--allow-empty", is_flag=True, help="Take an empty report as clean (with --tool)."),
)
