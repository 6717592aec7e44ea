"""Which commands audit a project: the one that was given, those of the settings, or those of its tools."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from cas.errors import InputError
from cas.log import info
from cas.settings import FILE_NAME, Auditor, Settings
from cas.tools.commands import tool_of, tool_run_by
from cas.tools.detect import Use, detect, find_program, install_command, program_folders
from cas.tools.linters import TOOLS, tool_named
from cas.tools.tool import Tool
from cas.worktree.location import Location


class Files(Protocol):
    """What it takes of a project's files to find its auditors."""

    @property
    def paths(self) -> list[str]: ...

    @property
    def settings(self) -> Settings: ...

    def read(self, path: str) -> bytes | None: ...


class Job(NamedTuple):
    """One auditor in one folder. In a monorepo a tool has several, whose findings add up to one audit."""

    auditor: Auditor  # a command that cas composed stops short of the paths to check
    program: str | None  # what to run for the command's first word; None if it is not installed
    folder: str = ""  # from the project's root
    source: str | None = None  # the file that shows that the project uses it
    use: Use | None = None  # what cas composed the command from; None for a user's own
    install: str = ""  # the command that installs the program, if cas composed the command

    @property
    def name(self) -> str:
        return self.auditor.name or tool_of(self.auditor.command)

    @property
    def tool(self) -> Tool | None:
        return self.use.tool if self.use else tool_run_by(self.auditor.command)

    @property
    def launch(self) -> tuple[str, ...] | None:
        """The words that start a known tool, if the command runs it directly and not through another."""
        tool, (first, *rest) = self.tool, self.auditor.command
        if tool is None or self.program is None:
            return None
        names = (tool.name, *tool.command[:1])
        name = os.path.basename(first).removesuffix(".exe").removesuffix(".cmd")
        if name.startswith("python") and rest[:1] == ["-m"] and rest[1:] and rest[1] in names:
            return (self.program, *rest[:2])
        return (self.program,) if name in names else None

    @property
    def whole_run(self) -> tuple[str, ...] | None:
        """What follows the command to have it check everything. None if it must be handed the files."""
        return self.use.tool.everything if self.use and not self.use.has_targets else ()

    def variables(self, root: str, inherited: Mapping[str, str]) -> dict[str, str]:
        """Its environment, in the copy of the project at `root`."""
        if not self.use:
            return dict(inherited)
        path = os.pathsep.join([*program_folders(root, self.folder), inherited.get("PATH", os.defpath)])
        return {**inherited, "PATH": path, **dict(self.use.tool.environment)}

    def is_installed(self, root: str) -> bool:
        program = self.program or ""
        return bool(
            shutil.which(os.path.join(root, self.folder, program) if os.path.dirname(program) else program)
        )

    def stays_in_its_folder(self, root: str) -> bool:
        """Whether it is certain to read only the copy of the project that it is started in."""
        for word in self.auditor.command[1:]:
            for path in (word, word.partition("=")[2]):
                whole = os.path.join(os.path.realpath(os.path.join(root, self.folder, path)), "")
                inside, holds = whole.startswith(root + os.sep), (root + os.sep).startswith(whole)
                if (inside or holds) if os.path.isabs(path) else (holds and not inside):
                    return False
        return self.launch is not None


class MissingToolsError(InputError):
    """The project uses tools that are not installed. `result` is what the others came to."""

    def __init__(self, jobs: Sequence[Job], result: Any = None) -> None:
        names = list(dict.fromkeys(job.name for job in jobs))
        uses = ", ".join(dict.fromkeys(f"{job.name} ({job.source})" for job in jobs))
        installs = "; ".join(dict.fromkeys(job.install for job in jobs if job.use))
        them, are = ("it", "is") if len(names) == 1 else ("them", "are")
        super().__init__(
            f"The project uses {uses}, which {are} not installed",
            f"Install {them} ({installs}). To go without, choose the others with --tool,"
            f" or list them under [audits] in {FILE_NAME}",
        )
        self.tools = names
        self.result = result


def by_name(jobs: Iterable[Job]) -> dict[str, list[Job]]:
    """Each tool's jobs, by the name of its series."""
    groups: dict[str, list[Job]] = {}
    for job in jobs:
        groups.setdefault(job.name.casefold(), []).append(job)
    return groups


def command_digest(jobs: Iterable[Job]) -> str:
    """What tells one tool's commands from others. A command may hold a token, so only this is stored."""
    from cas.store.objects import BLOB, hash_of, pack  # a head start need not wait for these

    commands = [
        (job.folder, os.path.basename(job.auditor.command[0]), job.auditor.command[1:], job.auditor.pattern)
        for job in jobs
    ]
    return hash_of(BLOB, pack(commands))[:8].hex()


def _composed(auditor: Auditor, use: Use, root: str) -> Job:
    command = (*use.tool.command, *use.options)
    program = find_program(command[0], root, use.folder)
    install = install_command(use.tool, root, use.folder)
    return Job(auditor._replace(command=command), program, use.folder, use.source or FILE_NAME, use, install)


def _own(auditor: Auditor, root: str, folder: str, source: str | None) -> Job:
    """A user's command runs what their shell would, and only then what the project's environment has."""
    first = auditor.command[0]
    is_found = os.path.dirname(first) or shutil.which(first)
    return Job(auditor, first if is_found else find_program(first, root, folder) or first, folder, source)


def jobs_in(files: Files, root: str, names: Iterable[str] = ()) -> list[Job]:
    """The auditors of the settings among `files`, else the tools that those use. `names` choose among them.

    Their programs are always today's, from the working tree at `root`.
    """
    wanted = {name.casefold() for name in names}
    if not files.settings.audits:
        tools = [tool for tool in TOOLS.values() if not wanted or tool.name.casefold() in wanted]
        return [
            _composed(Auditor(use.tool.name), use, root) for use in detect(files.paths, files.read, tools)
        ]
    auditors = [each for each in files.settings.audits if not wanted or each.name.casefold() in wanted]
    tools = [tool for each in auditors if not each.command and (tool := tool_named(each.name))]
    uses = detect(files.paths, files.read, tools) if tools else []
    source = FILE_NAME if files.read(FILE_NAME) is not None else "pyproject.toml"
    jobs = []
    for auditor in auditors:
        if auditor.command:
            jobs.append(_own(auditor, root, "", source))
            continue
        tool = tool_named(auditor.name)
        if tool is None or not tool.command:
            raise InputError(
                f"In {source}, `{auditor.name} = true` names a tool that cas has no command for",
                f'Give the command: {auditor.name} = "..."',
            )
        own = [use for use in uses if use.tool is tool] or [Use(tool, source=source)]
        jobs += [_composed(auditor, use, root) for use in own]
    return jobs


def composed_in(files: Files, like: Job, root: str) -> list[Job]:
    """The jobs that other files ask for of the tool that `like` runs, as far as they are installed.

    Without settings of that tool, it runs at the root with its defaults.
    """
    assert like.use
    uses = [use for use in detect(files.paths, files.read) if use.tool is like.use.tool]
    return [
        job for use in uses or [Use(like.use.tool)] if (job := _composed(like.auditor, use, root)).program
    ]


def judges_files_alone(jobs: Iterable[Job]) -> bool:
    """Whether cas can hand these jobs the changed files in the place of everything."""
    return all(job.use and job.use.tool.alone and not job.use.has_targets for job in jobs)


def choose_jobs(
    files: Files, location: Location, command: Sequence[str] = (), names: Sequence[str] = ()
) -> list[Job]:
    """What to run. `names` choose among the auditors, or else name the findings of `command`."""
    if command:
        known = (auditor for auditor in files.settings.audits if auditor.command == tuple(command))
        auditor = next(known, Auditor("", tuple(command)))  # one of the settings keeps its name and statuses
        auditor = auditor._replace(name=only_name(names) or auditor.name)
        return [_own(auditor, location.root, location.inside("."), None)]
    groups = by_name(jobs_in(files, location.root, names))
    if not groups.keys() >= {name.casefold() for name in names}:
        groups = by_name(jobs_in(files, location.root))  # for the error, which lists them all
    if not groups:
        raise InputError(
            "There is no linter to run: cas found no linter's settings, such as ruff.toml or tsconfig.json",
            "Give a command after `--`, such as `-- ruff check`, or put a line such as `ruff = true` under"
            f" [audits] in {FILE_NAME}",
        )
    for name in names:
        if name.casefold() not in groups:
            known_names = ", ".join(jobs[0].name for jobs in groups.values())
            raise InputError(f"The project has no auditor {name}", f"It has: {known_names}")
    jobs = [job for own in groups.values() for job in own]
    for job in jobs:
        info("%s is used, as %s shows. Its program is %s", job.name, job.source, job.program or "missing")
    return jobs


def only_name(names: Sequence[str]) -> str | None:
    if len(set(names)) > 1:
        raise InputError(
            f"--tool was given {' and '.join(names)}, but a command or a report has one name",
            "Give one. Without a command or a report, --tool chooses among the auditors and can be repeated",
        )
    return next(iter(names), None)


def installed(jobs: Sequence[Job]) -> tuple[list[Job], list[Job]]:
    """The jobs of the tools that are installed wherever they are used, and the jobs that lack a program."""
    missing = [job for job in jobs if job.program is None]
    lacking = {job.name for job in missing}
    ready = [job for job in jobs if job.name not in lacking]
    if not ready:
        raise MissingToolsError(missing)
    return ready, missing
