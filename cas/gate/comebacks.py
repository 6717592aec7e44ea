"""Findings that the base had lost since an older baseline, and that the change may bring back.

Such a baseline still has them, so they would pass as old. No audit of the base says that they were gone, but
its files tell that their lines were.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from cas.diff.sources import has_own_lines
from cas.errors import InputError
from cas.findings.lines import Source
from cas.findings.model import LINE, RULE, Audit, finding_of
from cas.gate.baseline import Found
from cas.gate.judging import is_severe_enough
from cas.gate.verdict import Verdict
from cas.history.history import History
from cas.save.files import CommitFiles, ProjectFiles
from cas.text import plural
from cas.worktree.commits import changes_between


def comebacks(
    history: History, verdict: Verdict, audit: Audit, found: Found, today: ProjectFiles
) -> Iterator[InputError]:
    """An error for each old finding on a line that the baseline has, the base lacks, and the change adds."""
    audited, base = found.record.git and found.record.git.commit, found.base.commit
    if not (found.distance and audited and base):
        return
    then, since = CommitFiles(history, audited), CommitFiles(history, base)
    new = set(verdict.new)
    for path in filter(has_own_lines, changes_between(history.git, audited, base)):
        rows = [row for row in audit.files.get(path, ()) if is_severe_enough(row, verdict.fail_on)]
        if not rows:
            continue
        between, last = (Source(files.read(path) or b"") for files in (since, today))
        if between.bare == last.bare:
            continue
        first = Source(then.read(path) or b"")
        returned = (Counter(first.bare) & Counter(last.bare)) - Counter(between.bare)
        for row in rows:
            is_old = not row[RULE].suppressed and finding_of(audit.tool, path, row) not in new
            is_back = last.text(row[LINE]) in returned and not between.mapped_to(last).backward(row[LINE])
            if is_old and is_back:
                yield InputError(
                    f"{row[RULE].id} at {path}:{row[LINE]} may be new: the change brings back a line that"
                    f" {found.base} lacks, and the baseline is {plural(found.distance, 'commit')} older",
                    f"Repair it, or save a baseline on a clean checkout of {base[:7]}",
                )
