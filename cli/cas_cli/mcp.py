"""The MCP server. Its answers are the commands' text, cut short enough for an agent's context.

Each tool's docstring is what the agent reads of it.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable, Sequence
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

import cas
from cas.text import plural
from cas_cli.display import restore, revert
from cas_cli.display.batches import work_lines
from cas_cli.display.checkpoints import NO_CHECKPOINTS, detail_lines, list_lines, saved_lines
from cas_cli.display.findings import by_file, comparison_lines, patch_lines
from cas_cli.display.session import briefing_lines, within
from cas_cli.display.table import Rest
from cas_cli.display.verdicts import verdict_lines
from cas_cli.opening import open_project
from cas_cli.terminal import safe

_LONGEST_ANSWER = 6000
_LONGEST_NOTES = 1000
_KEPT_SHOWN = 10
_TOOLS = (
    "create",
    "list",
    "show",
    "diff",
    "check",
    "findings",
    "resume",
    "restore",
    "revert",
    "undo",
    "audit",
    "next",
)
_CHANGING_FILES = ("restore", "revert", "undo")
_INSTRUCTIONS = (
    "cas checkpoints this project's files, linter findings and work context. Call `resume` when you start,"
    " `create` at a milestone or before a risky change, and `check` before you finish. `revert` takes back"
    " one turn and keeps the rest. A ref is `latest`, an id,"
    " a name, any of those with ~N, or a git revision."
)
Severity = Literal["error", "warning", "info"]


class _Tools:
    def __init__(self, store: str | None) -> None:
        self._store = store

    def _answer(self, work: Callable[[cas.Project], Sequence[str]]) -> str:
        """Calls may run side by side on threads, so each opens the project for itself."""
        notes: builtins.list[str] = []
        try:
            with open_project(".", self._store, on_note=notes.append) as project:
                lines = work(project)
        except cas.CasError as error:
            raise ToolError(". ".join(filter(None, [error.message, error.hint]))[:_LONGEST_ANSWER]) from None
        except OSError as error:
            raise ToolError(str(error)) from None
        # No tool has the commands' --all.
        text = within(
            [line.without_flag if isinstance(line, Rest) else line for line in lines], _LONGEST_ANSWER
        )
        return f"{text}\n{within([f'Note: {safe(note)}' for note in notes], _LONGEST_NOTES)}".rstrip()

    def create(
        self,
        name: str | None = None,
        message: str | None = None,
        audits: Sequence[str] = (),
        tags: Sequence[str] = (),
        phase: str | None = None,
        task: str | None = None,
        decisions: Sequence[str] = (),
        tests: str | None = None,
        tokens: int | None = None,
    ) -> str:
        """Save a checkpoint of the files and context. `audits` are paths of linters' reports."""
        return self._answer(
            lambda project: saved_lines(
                project.create(
                    name,
                    message=message,
                    audits=audits,
                    tags=tags,
                    trigger="agent",
                    phase=phase,
                    task=task,
                    decisions=decisions,
                    tests=tests,
                    tokens=tokens,
                )
            )
        )

    def list(
        self,
        limit: int = 20,
        type: str | None = None,
        branch: str | None = None,
        since: str | None = None,
        session: str | None = None,
    ) -> str:
        """List checkpoints, newest first. `type` is manual, auto:test and so on; `since` a date, or 7d."""

        def work(project: cas.Project) -> Sequence[str]:
            found = project.list(
                limit=min(limit, 100), type=type or (), branch=branch, since=since, session=session
            )
            if not found.total:
                return ["No checkpoint matches" if type or branch or since or session else NO_CHECKPOINTS]
            rows = [row if len(row) <= 200 else row[:199] + "\u2026" for row in list_lines(found)]
            return [*rows, f"{len(found):,} of {plural(found.total, 'checkpoint')}"]

        return self._answer(work)

    def show(self, ref: str = "latest") -> str:
        """Describe one checkpoint: its git state, context and counts of findings."""
        return self._answer(lambda project: detail_lines(project.show(ref)))

    def diff(self, from_ref: str | None = None, to_ref: str | None = None, patch: bool = False) -> str:
        """New and fixed findings, and changed files and context. By default, `latest` against its parent."""

        def work(project: cas.Project) -> Sequence[str]:
            comparison = project.diff(from_ref, to_ref, patch=patch)
            *lines, counts = comparison_lines(comparison, everything=False)
            return [*lines, *patch_lines(comparison.patch or ""), counts]

        return self._answer(work)

    def check(
        self,
        audits: Sequence[str] = (),
        base: str | None = None,
        fail_on: Severity | None = None,
        git_base: bool = False,
    ) -> str:
        """Say whether the working tree has new findings against `base`, by default the active checkpoint.

        `audits` are paths of linters' reports. Without any, the project's auditors run. The base
        `session-start` judges all of this session's work, and `git_base` all of the branch's.
        """
        return self._answer(
            lambda project: verdict_lines(
                project.check(audits=audits, base=base, fail_on=fail_on, git_base=git_base), everything=False
            )
        )

    def findings(
        self,
        ref: str = "latest",
        tool: str | None = None,
        rule: str | None = None,
        severity: Severity | None = None,
        path: str | None = None,
        limit: int = 30,
        offset: int = 0,
        owner: str | None = None,
    ) -> str:
        """List a checkpoint's findings, a page at a time. `rule` and `path` may be globs."""

        def work(project: cas.Project) -> Sequence[str]:
            if limit < 1 or offset < 0:
                raise cas.InputError("`limit` counts from 1, and `offset` from 0")
            found = project.findings(
                ref,
                tool=tool or (),
                rule=rule or (),
                severity=severity or (),
                path=path or (),
                owner=owner or (),
            )
            page = found[offset : offset + min(limit, 100)]
            while True:  # a page is never cut, so that its offset skips nothing
                lines = by_file([("", finding) for finding in page])
                if len(page) < 2 or sum(len(line) + 1 for line in lines) < _LONGEST_ANSWER - 300:
                    break
                page.pop()
            end = offset + len(page)
            more = f": narrow them, or go on with offset={end}" if end < len(found) else ""
            return [*lines, f"{len(page):,} of {plural(len(found), 'finding')}{more}"]

        return self._answer(work)

    def resume(self, full: bool = False) -> str:
        """Say where the work stood. It is brief after a recent checkpoint, unless `full`."""

        return self._answer(lambda project: briefing_lines(project.resume(full=full)))

    def restore(
        self, ref: str, paths: Sequence[str] = (), context_only: bool = False, dry_run: bool = False
    ) -> str:
        """Put the files and context back as they were at a checkpoint, or only `paths`. All later work goes.

        A safety checkpoint is saved first, and `undo` takes it back. `dry_run` changes nothing.
        """
        return self._answer(
            lambda project: _restored_lines(
                project, project.restore(ref, paths, context_only=context_only, dry_run=dry_run)
            )
        )

    def revert(
        self,
        ref: str | None = None,
        paths: Sequence[str] = (),
        session: str | None = None,
        conflicts: Literal["stop", "markers"] = "stop",
        dry_run: bool = False,
    ) -> str:
        """Take back one turn or checkpoint, a range FROM..TO or a whole `session`, and keep every other edit.

        At a conflict no file changes, unless `conflicts` is markers. `undo` takes the revert back.
        """

        def work(project: cas.Project) -> Sequence[str]:
            done = project.revert(ref, paths, session=session, conflicts=conflicts, dry_run=dry_run)
            lines = revert.preview_lines(project, done, False) if dry_run else revert.done_lines(done, False)
            if done.conflicts and conflicts == "stop":
                raise ToolError(within(lines, _LONGEST_ANSWER))
            return [*_kept_lines(done), *lines]

        return self._answer(work)

    def undo(self, dry_run: bool = False) -> str:
        """Take back the last restore, revert or undo."""
        return self._answer(
            lambda project: _restored_lines(project, project.undo(dry_run=dry_run), is_undo=True)
        )

    def audit(self, name: str | None = None, message: str | None = None) -> str:
        """Run the project's auditors, and save a checkpoint with their findings."""
        return self._answer(lambda project: saved_lines(project.audit(name=name, message=message)))

    def next(
        self,
        goal: str | None = None,
        split: int = 1,
        rule: str | None = None,
        path: str | None = None,
        owner: str | None = None,
    ) -> str:
        """Say which findings to fix next, as `split` batches that share no file."""
        return self._answer(
            lambda project: work_lines(
                project.next(goal=goal, split=split, rule=rule or (), path=path or (), owner=owner or ()),
                everything=False,
            )
        )


def _kept_lines(done: cas.Restored | cas.Reverted) -> list[str]:
    lines = [safe(f"Left {path} alone: {reason}") for path, reason in done.kept[:_KEPT_SHOWN]]
    more = len(done.kept) - len(lines)
    return [*lines, f"The same goes for {plural(more, 'more file')}"] if more else lines


def _restored_lines(project: cas.Project, done: cas.Restored, *, is_undo: bool = False) -> list[str]:
    if not done.dry_run:
        return [*_kept_lines(done), *restore.done_lines(done, False, is_undo=is_undo)]
    checkpoint = project.show(done.checkpoint) if done.checkpoint else None
    return [*_kept_lines(done), *restore.preview_lines(done, checkpoint, False)]


class _Server(MCPServer):
    """The SDK drops an argument that it does not know, so a misspelt `dry_run` would really restore."""

    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **named: Any) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := arguments.keys() - known.keys()):
                raise ToolError(f"{name} has no argument {min(unknown)[:100]!r}. It has: {', '.join(known)}")
        return await super().call_tool(name, arguments, *rest, **named)


def make_server(store: str | None) -> MCPServer:
    server = _Server("cas", instructions=_INSTRUCTIONS, version=cas.__version__, log_level="WARNING")
    tools = _Tools(store)
    for name in _TOOLS:
        hints = ToolAnnotations(
            read_only_hint=name
            not in ("create", "audit", "check", *_CHANGING_FILES),  # `check` may run the auditors
            destructive_hint=name in _CHANGING_FILES,
            open_world_hint=False,
        )
        server.tool(name, annotations=hints, structured_output=False)(getattr(tools, name))
    return server
