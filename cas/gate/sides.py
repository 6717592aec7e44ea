"""The two sides of a check, however their audits came about, and what every check does with them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing
from copy import copy
from typing import TYPE_CHECKING, NamedTuple

from cas.errors import InputError
from cas.findings.model import Audit
from cas.gate.baseline import Found
from cas.gate.held_work import suggest_other_bases, with_held_work
from cas.gate.policy import Policy, changed_settings, read_policy
from cas.gate.request import Request
from cas.gate.strays import without_strays
from cas.gate.unseen import refuse_to_pass, sparse_edits, unparsed_edits
from cas.gate.verdict import Verdict
from cas.history.history import History
from cas.history.record import FilesRecord, Record, Series, series_of
from cas.history.totals import with_audits
from cas.save.files import ProjectFiles
from cas.save.reports import Reports
from cas.save.snapshot import Snapshot
from cas.settings import ACCEPTED
from cas.store import trees
from cas.store.batch import Batch
from cas.store.contents import CHUNKED_ABOVE
from cas.text import plural
from cas.worktree.commits import SUBMODULE, Blobs, commit_entries, take_in

if TYPE_CHECKING:
    from cas.gate.judging import Reaudit


class Checked(NamedTuple):
    """A verdict, and the whole reports behind it, which `create` can save."""

    verdict: Verdict
    reports: Reports


class Sides(NamedTuple):
    snapshot: Snapshot  # today's files and audits
    today: ProjectFiles
    earlier: ProjectFiles | None  # the base's files, if they are known
    found: Mapping[Series, Found]  # each tool's baseline
    nearest: Record  # what stands for the base when no tool has a baseline of its own
    dropped: Sequence[str] = ()  # the tools that only the base uses


def policy_for(request: Request, today: ProjectFiles, earlier: ProjectFiles | None) -> Policy:
    files = earlier if request.base_policy else today
    if files is None:
        raise InputError("--base-policy needs the base's settings, but its checkpoint holds no files")
    try:
        policy = read_policy(files)
    except InputError as error:
        raise InputError(f"At the base: {error.message}") if request.base_policy else error from None
    return policy.with_options(request.fail_on, tuple(request.forbid))


def under(history: History, policy: Policy) -> History:
    """The same working tree, with the files left out that the policy excludes or finds too large."""
    settings = history.settings._replace(exclude=policy.exclude, max_file_size=policy.max_file_size)
    if settings == history.settings:
        return history
    ruled = copy(history)
    ruled.settings = settings
    return ruled


def refuse_incomplete(audits: Sequence[Audit], request: Request) -> None:
    for audit in audits:
        if not audit.complete and not request.allow_incomplete:
            from cas.tools.runner import incomplete

            raise incomplete(audit)


def judge(history: History, request: Request, policy: Policy, sides: Sides, reaudit: Reaudit) -> Verdict:
    from cas.gate.judging import Judging  # it loads the matcher, which the tools' start need not wait for

    snapshot = sides.snapshot
    found = {series: without_strays(history, snapshot.batch, each) for series, each in sides.found.items()}
    if set(policy.forbid) - {"escalated"}:
        found = {series: with_files(history, snapshot.batch, each) for series, each in found.items()}
    for each in found.values():
        _vet(
            history,
            each,
            scoped=bool(snapshot.scope or snapshot.subfolder),
            allow_incomplete=request.allow_incomplete,
        )
    if request.base is None and request.start is None:
        found = with_held_work(history, found)
        if not request.git_base:
            suggest_other_bases(history, found)
    before = _combined(history, sides.nearest, found)
    after = snapshot.unsaved(before)
    dropped = {name.casefold() for name in sides.dropped}
    after = with_audits(
        snapshot.batch, after, (each for each in after.audits if each.series[0] not in dropped)
    )
    with closing(Blobs(history.git)) as committed:
        judging = Judging(history, snapshot.sources, committed, before, after, found)
        verdict = judging.verdict(policy, request.adopt, reaudit)
        if policy.budgets or any(
            files and files.names_in(ACCEPTED) for files in (sides.today, sides.earlier)
        ):
            from cas.gate.allowances import Evidence, allow

            parts = list(judging.parts.values())
            allow(
                history,
                verdict,
                Evidence(snapshot.batch, before, after, parts, sides.earlier, sides.today),
                policy.budgets,
                base_policy=request.base_policy,
                base_acceptances=request.start is not None,
            )
    if verdict.fates.unknown and set(policy.forbid) - {"escalated"}:
        gone = plural(verdict.fates.unknown, "finding")
        history.note(f"cas cannot tell how {gone} went, as in a notebook, so --forbid does not apply there")
    absent = snapshot.standing.absent if snapshot.standing else ()
    unseen = [*unparsed_edits(judging.parts.values(), verdict.files), *sparse_edits(history, found, absent)]
    if "unchecked" in policy.forbid:
        refuse_to_pass(history, verdict, unseen)
    else:
        for error in unseen:
            history.note(error.message)
    _refuse_comebacks(history, verdict, sides)
    verdict.dropped = sides.dropped
    if sides.earlier:
        verdict.settings = changed_settings(sides.earlier, sides.today)
    return verdict


def _refuse_comebacks(history: History, verdict: Verdict, sides: Sides) -> None:
    for audit in sides.snapshot.audits:
        found = sides.found.get(series_of(audit.tool, audit.category))
        if found and found.distance:
            from cas.gate.comebacks import comebacks

            refuse_to_pass(history, verdict, comebacks(history, verdict, audit, found, sides.today))


def with_files(history: History, batch: Batch, found: Found) -> Found:
    """Only the base's files tell how a finding went, so for a baseline that has none they come from git."""
    record = found.record
    if record.files:
        return found
    commit = record.git.commit if record.git and record.git.clean else None
    if not commit or not history.commit_of(commit):
        raise InputError(
            f"{record.id} holds no files, so cas cannot tell whether the change does what is forbidden",
            "Save the baseline without --no-files, or on a clean checkout",
        )
    wanted = {
        path: entry for path, entry in commit_entries(history.git, commit).items() if entry.mode != SUBMODULE
    }
    # A batch that writes nothing cannot hold a file that is cut into chunks.
    entries = {
        path: each for path, each in take_in(history.git, batch, wanted).items() if each.size <= CHUNKED_ABOVE
    }
    tree = trees.write_tree(batch, entries)
    return found._replace(record=record._replace(files=FilesRecord(tree.hash, len(entries), tree.size)))


def _vet(history: History, found: Found, *, scoped: bool, allow_incomplete: bool) -> None:
    record, audit = found.record, found.audit
    if audit.partial and not audit.complete and not allow_incomplete:
        raise InputError(
            f"There is no baseline for {audit.tool}: its only audit in {record.id} is incomplete",
            "Save a whole one with `cas create --audit REPORT`, or pass --allow-incomplete",
        )
    if audit.partial and not (scoped and audit.complete):
        history.note(f"{record.id} has only part of a {audit.tool} audit, so old findings may count as new")


def _combined(history: History, nearest: Record, found: Mapping[Series, Found]) -> Record:
    """One record with each tool's baseline. The tools that gave no report are carried."""
    main = min(found.values(), key=lambda each: each.distance or 0).record if found else nearest
    audits = {audit.series: audit for audit in main.audits}
    audits |= {each.audit.series: each.audit for each in found.values()}
    return with_audits(history.store, main, (audits[series] for series in sorted(audits)))
