"""What the tools may not have seen, so that a pass would say less than it seems to."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from cas.diff.comparison import FileChanges
from cas.errors import InputError
from cas.findings.model import RULE
from cas.gate.baseline import Found
from cas.gate.verdict import Verdict
from cas.history.history import History
from cas.history.record import Series
from cas.save.jobs import Job
from cas.text import path_text, plural
from cas.tools.detect import section_in
from cas.tools.linters import tool_named
from cas.tools.tool import Tool
from cas.worktree.commits import changes_between
from cas.worktree.location import is_under

if TYPE_CHECKING:
    from cas.diff.compare import SeriesChanges


def refuse_to_pass(history: History, verdict: Verdict, unknown: Iterable[InputError]) -> None:
    """A change that may hide a finding cannot pass. If it fails anyway, its verdict is worth more."""
    for error in unknown:
        if verdict.passed:
            raise error
        history.note(error.message)


def note_ignored_settings(history: History, tools: Sequence[Tool], ignored: Iterable[bytes]) -> list[str]:
    """Returns the tools' settings files that git ignores."""
    paths = sorted(map(path_text, ignored))
    obeyed = {path: tool for path in paths for tool in tools if section_in(tool, path) == ""}
    for path, tool in obeyed.items():
        history.note(f"{tool.name} obeys {path}, which git ignores, so its findings may differ in CI")
    return list(obeyed)


def note_outsiders(history: History, jobs: Sequence[Job], files: FileChanges) -> None:
    """In a monorepo the tools run only in the folders that have their settings, and code may be elsewhere."""
    folders = [(job.tool, job.folder) for job in jobs if job.tool and job.tool.suffixes]
    outsiders = [
        path
        for path in sorted({*files.added, *files.modified, *dict(files.renamed).values()})
        if (reaches := [is_under(path, folder) for tool, folder in folders if tool.reads(path)])
        and not any(reaches)
    ]
    if outsiders:
        count = plural(len(outsiders), "changed file")
        history.note(f"No tool runs in the folder of {count}, such as {outsiders[0]}")


def unparsed_edits(parts: Iterable[SeriesChanges], files: FileChanges) -> Iterator[InputError]:
    """An old parse error does not fail, but it hides what an edit brings to its file."""
    for part in parts:
        for old, new, pairs in part.matching.kept if part.new_audit else ():
            is_broken = any(new.rows[at][RULE].fatal for _, at in pairs)
            if is_broken and (new.path in files.modified if old.path == new.path else old.hash != new.hash):
                yield InputError(
                    f"{part.tool} still cannot parse {new.path}, so its edits are not checked",
                    "`unchecked` is forbidden, so mend that file first",
                )


def sparse_edits(
    history: History, found: Mapping[Series, Found], absent: Collection[bytes]
) -> Iterator[InputError]:
    """A branch may have changed files that its sparse checkout now leaves out. Those are `absent`."""
    tools = [tool_named(name) for name, _ in found]
    for base in {each.base.commit for each in found.values() if absent and each.base.commit}:
        changed = changes_between(history.git, base, "HEAD")
        unseen = sorted(changed.keys() & map(path_text, absent))
        if paths := [path for path in unseen if any(not tool or tool.reads(path) for tool in tools)]:
            count = plural(len(paths), "changed file")
            yield InputError(
                f"The sparse checkout leaves {count} unchecked, such as {paths[0]}",
                "`unchecked` is forbidden, so bring them in with `git sparse-checkout add`",
            )
