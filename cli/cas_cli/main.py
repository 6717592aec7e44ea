"""The entry point. It imports nothing until it knows what the command needs.

Importing click takes as long as starting Python three times, so what runs at every prompt or tool call
is dispatched ahead of it. Anything unusual goes to click, which has the same commands.
"""

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_HELP = (["--help"], ["-h"])


def main() -> None:
    arguments = sys.argv[1:]
    # A command allocates many objects and few cycles: collecting would be a fifth of a large `create`.
    gc.set_threshold(200_000, 20, 20)
    status = None if "_CAS_COMPLETE" in os.environ else _ahead_of_click(arguments)
    if status is None:
        from cas_cli.app import run

        status = run(arguments)
    else:
        # These have flushed and closed all they had, and taking the interpreter apart takes 10 ms.
        os._exit(status)
    gc.freeze()  # spares the interpreter a last collection on its way out
    sys.exit(status)


def _split(arguments: list[str]) -> tuple[str | None, str | None, list[str]]:
    """The folder, the store, and the command's words."""
    given = {"--store": os.environ.get("CAS_STORE")}
    while arguments:
        word = arguments[0]
        if word in ("-C", "--store") and arguments[1:]:
            given[word], arguments = arguments[1], arguments[2:]
        elif word.startswith("--store="):
            given["--store"], arguments = word.removeprefix("--store="), arguments[1:]
        elif word.startswith("-C") and word[2:]:
            given["-C"], arguments = word[2:], arguments[1:]
        else:
            break
    return given.get("-C"), given["--store"] or None, arguments


def _ahead_of_click(arguments: list[str]) -> int | None:
    folder, store, words = _split(arguments)
    before = [word[:2] for word in arguments[: len(arguments) - len(words)]]
    while words[1:] and words[0].startswith("-") and "hook" in words and words[:1] not in _HELP:
        words = words[1:]  # a hook must not fail even on an option that cas does not have
    if words[:2] == ["hook", "run"] and words[2:] not in _HELP:
        from cas_cli.hooks.entry import run_hook

        return run_hook(words[2:], store, folder)
    command = _plain_command(store, words)
    if command is None or before.count("-C") > 1 or before.count("--") > 1:  # click refuses repeats
        return None
    try:
        os.chdir("." if folder is None else folder)
    except OSError:
        return None
    from cas_cli.failures import exit_status

    return exit_status(command)


def _plain_command(store: str | None, words: list[str]) -> "Callable[[], int | None] | None":
    if words == ["status", "--line"]:
        return lambda: _print_line(store)
    if words in (["list"], ["list", "--json"]):
        from cas_cli.display.listing import print_list

        return lambda: _in_project(store, print_list, {"as_json": "--json" in words})
    if words == ["trend"]:
        from cas_cli.display.trend import print_trend

        return lambda: _in_project(store, print_trend, {})
    command: Callable[..., int | None]
    match words[:1]:
        case ["create"]:
            from cas_cli import saving

            command, options = saving.save, saving.plain_options(words[1:])
        case ["diff"]:
            from cas_cli import comparing

            command, options = comparing.diff, comparing.plain_options(words[1:])
        case ["check"]:
            from cas_cli import checking

            if (given := checking.plain_options(words[1:])) is None:
                return None
            return lambda: checking.with_head_start(given, lambda: _in_project(store, checking.check, given))
        case _:
            return None
    return None if options is None else lambda: _in_project(store, command, options)


def _print_line(store: str | None) -> None:
    from cas_cli import terminal
    from cas_cli.display.line import status_line

    terminal.echo(status_line(".", store))


def _in_project(
    store: str | None, command: "Callable[..., int | None]", options: dict[str, object]
) -> int | None:
    from cas_cli.opening import LazyProject

    with LazyProject(store) as lazy:
        return command(lazy.project, **options)
