"""All that cas knows of one linter: how to find it, run it and read it, and how it is silenced."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from cas.readers.origin import Dialect
from cas.tools.silencer_forms import Form

# Python code that a type checker passes over: a function with no annotation, or a branch that it rules out.
Skipped = Literal["unannotated", "unreachable"]


class SettingsFile(NamedTuple):
    """A file that a tool takes its settings from."""

    name: str  # a glob, from the folder that the tool runs in
    section: str = ""  # in a file that tools share: a dotted TOML table, an INI section or a JSON member
    option: str = ""  # the option that names the file, for a tool that does not look for it by itself
    targets: tuple[str, ...] = ()  # the keys that say what to check. With one set, the tool is given no paths
    references: str = ""  # the option that takes each project which the file lists under `references`


class Tool(NamedTuple):
    """One linter. Patterns are kept as text, so that loading the records compiles nothing."""

    name: str

    # How to know it.
    programs: tuple[str, ...] = ()  # other commands that run it, such as `dmypy` or `cargo clippy`
    aliases: tuple[str, ...] = ()  # other names that its reports give it
    former_names: tuple[str, ...] = ()  # under which the first release filed its audits
    settings: tuple[SettingsFile, ...] = ()  # any of these shows that a project uses it; the first one wins
    also_reads: tuple[str, ...] = ()  # ignore files and others that steer it, but do not show that it is used
    nested_settings: bool = False  # one run covers the folders below that have settings of their own

    # How to run it.
    command: tuple[str, ...] = ()  # prints its best machine format, edits nothing and needs no network
    environment: tuple[tuple[str, str], ...] = ()  # what `command` needs for that
    fresh_cache: str = ""  # the variable that names its cache, if it must have an empty one for each run
    everything: tuple[str, ...] | None = (".",)  # the words for a whole run; None if it must be handed files
    suffixes: tuple[str, ...] = ()  # of the files that it checks; none for any file
    picks_more: str = ""  # a pattern for a setting, as key and value, that may have it check other files too
    alone: bool = False  # it judges each file alone, so a run on the changed files is enough
    with_files: tuple[str, ...] = ()  # options that keep its excludes in force for files that it is handed
    past_errors: tuple[str, ...] = ()  # words that make its errors warnings, if an error hides other findings
    no_edits: tuple[str, ...] = ()  # options that keep its settings from making it edit files
    version: tuple[str, ...] = ("--version",)  # what follows the program to print its version
    distribution: str = ""  # the Python package whose version is the program's, if that is slow to start
    install: str = ""
    download: str = ""  # the command that gets the project's packages, which `command` must find on disk
    fix: tuple[str, ...] = ()  # the command that applies its automatic fixes to the paths that follow
    fix_rules: tuple[str, ...] = ()  # options that aim `fix` at some rules, which follow each with commas

    # How to read it.
    dialect: Dialect | None = None  # how it words its plain text
    json_format: str | None = None  # the reader for its JSON, if a clean report does not show that
    flag: str = ""  # what to add to a command of the user's whose output cas cannot read
    statuses: Collection[int] = (1,)  # besides 0, those of a run that finished and found something
    streams: tuple[str, ...] = ("stdout",)  # where its report is
    may_be_silent: bool = True  # a clean run may print nothing
    silent_with_flag: bool = True  # and it may even when it is given `flag`
    passes_over: str = ""  # a pattern for its only word that it could not read a `file`, with a `message`
    # Rules that mean that it gave up on a file, each with a pattern that the message then starts with.
    unparsed: tuple[tuple[str, str], ...] = ()
    unresolved: tuple[str, ...] = ()  # rules that mean that it knows nothing of the types of an import
    stops: str = ""  # a pattern for the rules that end the whole run early
    may_stop: str = ""  # one for those that have ended it early if it reports nothing else

    # How its findings go.
    silencers: tuple[Form, ...] = ()
    steering: str = ""  # the lines of source that choose its checks without being suppressions
    skips: tuple[Skipped, ...] = ()
    far_rules: tuple[str, ...] = ("*",)  # globs of the rules whose findings an edit elsewhere can cure

    def reads(self, path: str) -> bool:
        return not self.suffixes or path.endswith(self.suffixes)


def own_files(names: str, option: str = "", targets: Sequence[str] = ()) -> tuple[SettingsFile, ...]:
    """Settings files that belong to one tool, from their names with spaces between them."""
    return tuple(SettingsFile(name, "", option, tuple(targets)) for name in names.split())


def sections(names: str, section: str, targets: Sequence[str] = ()) -> tuple[SettingsFile, ...]:
    """One section in each of these shared files."""
    return tuple(SettingsFile(name, section, "", tuple(targets)) for name in names.split())


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())
