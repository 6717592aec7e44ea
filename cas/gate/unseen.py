"""Notes on where the tools may not have seen what they will see elsewhere, so that a pass says less."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from cas.history.history import History
from cas.text import path_text, plural
from cas.tools.detect import section_in
from cas.tools.tool import Tool


def note_ignored_settings(history: History, tools: Sequence[Tool], ignored: Iterable[bytes]) -> list[str]:
    """Returns the tools' settings files that git ignores."""
    paths = sorted(map(path_text, ignored))
    obeyed = {path: tool for path in paths for tool in tools if section_in(tool, path) == ""}
    for path, tool in obeyed.items():
        history.note(f"{tool.name} obeys {path}, which git ignores, so its findings may differ in CI")
    return list(obeyed)


def note_sparse_changes(history: History, tools: Sequence[Tool], base: str, absent: Collection[str]) -> None:
    """A branch may have changed files that its sparse checkout now leaves out."""
    changed = history.git.run("diff-tree", "-r", "-z", "--name-only", base, "HEAD").split(b"\0")
    unseen = set(absent).intersection(map(path_text, changed))
    if paths := sorted(path for path in unseen if not tools or any(tool.reads(path) for tool in tools)):
        history.note(
            f"The sparse checkout leaves {plural(len(paths), 'changed file')} unchecked, such as {paths[0]}"
        )
