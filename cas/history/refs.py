"""Which checkpoint a REF means."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice
from typing import Literal

from cas.errors import AmbiguousRefError, InputError, UnknownRefError
from cas.history import lineage, times
from cas.history.catalog import Listed
from cas.history.checkpoint import earlier_audits
from cas.history.failed_tests import TESTS_PASSING, failed_runs
from cas.history.history import History
from cas.history.pages import ID_START
from cas.history.record import SAFETY, AuditRecord, Record, Series, read_record, short_id
from cas.history.sessions import SESSION_START, session_of

# A command that only shows may fall back on another working tree's checkpoints. One that acts never does.
Purpose = Literal["show", "act"]

_ID = r"(cp_)?([0-9a-fA-F]{6,64})"
_STAMP = r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(\.\d{3})?Z"
_STEPS = r"(?s)(.*?)((?:~\d{0,9}){0,50})"
_MAX_NAME = 200


def resolve(history: History, ref: str | None, purpose: Purpose = "show") -> Record:
    """The checkpoint that `ref` means; `latest` for None."""
    target = resolve_either(history, ref, purpose)
    return target if isinstance(target, Record) else standing_for(history, ref, target)


def standing_for(history: History, ref: str | None, commit: str) -> Record:
    """`at_commit`, for the git revision `ref`, which must have a checkpoint."""
    record = at_commit(history, commit)
    if record is None:
        raise InputError(
            f"No clean checkpoint was made at {ref} (commit {commit[:7]})",
            "Record past commits with `cas backfill`, or check it out and run `cas audit`",
        )
    return record


def unaudited(
    history: History, ref: str | None, record: Record, audits: Iterable[AuditRecord]
) -> set[Series]:
    """Those of `audits` whose tools did not audit the git revision `ref`, for which `record` stands.

    Their findings there are unknown, and must not read as none.
    """
    if any(not audit.tool for audit in record.audits):  # a clean report that stands for any tool
        return set()
    lacking = [audit for audit in audits if audit.tool and not record.audit(audit.series)]
    if not lacking:
        return set()
    problem = f"{ref} has no complete audit by {', '.join(sorted({audit.tool for audit in lacking}))}"
    if not record.audits:
        raise InputError(
            f"{problem}, so its findings are unknown",
            f"Audit a clean checkout of it, or use `cas backfill`. Its checkpoint is {record.id}",
        )
    history.note(f"{problem}, so those findings are left out")
    return {audit.series for audit in lacking}


def resolve_audited(history: History, ref: str | None) -> Record:
    """`resolve`, for asking about findings."""
    target = resolve_either(history, ref)
    if isinstance(target, Record):
        note_earlier_findings(history, target)
        return target
    record = standing_for(history, ref, target)
    unaudited(history, ref, record, read_record(history.store, record.hash).audits)
    return record


def note_earlier_findings(history: History, record: Record) -> None:
    if tools := sorted({audit.tool for audit in earlier_audits(record) if audit.tool}):
        history.note(
            f"The {', '.join(tools)} findings of {record.id} are carried over from an earlier audit, and"
            " files may have changed since. `cas check` shows how they stand"
        )


def resolve_either(history: History, ref: str | None, purpose: Purpose = "show") -> Record | str:
    """The checkpoint that `ref` means, or the commit if it is a git revision."""
    target = _locate(history, "latest" if ref is None else ref, purpose)
    return target if isinstance(target, str) else history.record(target)


def resolve_entry(history: History, ref: str) -> Listed:
    """`resolve` for acting on a checkpoint without reading it, which may be damaged."""
    target = _locate(history, ref, "act")
    return Listed.of(resolve(history, ref, "act")) if isinstance(target, str) else target


def _locate(history: History, ref: str, purpose: Purpose) -> Listed | str:
    if not isinstance(ref, str):
        raise InputError(f"A REF is text, not {type(ref).__name__}", "For a checkpoint, give its `id`")
    parts = re.fullmatch(_STEPS, ref) if len(ref) <= 1000 else None
    if parts is None or not parts[1]:
        raise _unknown(history, ref)
    base, steps = parts[1], sum(int(count or 1) for count in parts[2].split("~")[1:])
    entry = None if ref.startswith("git:") else _find(history, base, purpose)
    if entry is None:
        commit = history.commit_of(ref.removeprefix("git:"))
        if commit is None:
            raise _unknown(history, ref)
        return _viewed_as(history, commit) or commit
    line = list(islice(lineage.ancestry(history, entry), steps + 1)) if steps else [entry]
    if len(line) <= steps:
        count = len(line) - 1
        raise InputError(
            f"{ref} goes too far back: {base} has {count or 'no'} ancestor{'' if count == 1 else 's'}",
            "See `cas list`",
        )
    return line[-1]


def _find(history: History, base: str, purpose: Purpose) -> Listed | None:
    if base == "latest":
        return _latest(history, purpose)
    if spelled := re.fullmatch(_ID, base):
        found = _by_prefix(history, spelled[2].lower())
        may_be_git = not spelled[1] and len(spelled[2]) < 12
    elif re.fullmatch(_STAMP, base, re.ASCII):
        found, may_be_git = _by_stamp(history, base), False
    else:
        found, may_be_git = _by_name(history, base, purpose), True
    commit = history.commit_of(base) if found and may_be_git else None
    if len(found) > 1 or commit:
        candidates = [f"{short_id(entry.hash)} ({times.iso(entry.time)})" for entry in found[:10]]
        candidates += [f"git:{base} (commit {commit[:7]})"] if commit else []
        raise AmbiguousRefError(
            f"{base} is ambiguous: it could be {', '.join(candidates)}", "Use one of those"
        )
    return found[0] if found else None


def restored_instead(history: History, latest: Listed) -> Listed | None:
    """The active checkpoint, if a restore has made that another than the latest."""
    if history.tree_state.get("active", {}).get(history.branch_key) in (None, latest.hash):
        return None
    active = lineage.active(history)
    return None if active == latest else active


def _latest(history: History, purpose: Purpose) -> Listed:
    entry = lineage.latest(history) or (lineage.newest(history) if purpose == "show" else None)
    if entry is not None:
        if purpose == "show" and (active := restored_instead(history, entry)):
            history.note(
                f"{short_id(entry.hash)} is the latest checkpoint, but a restore has left it behind. The"
                f" active one is {short_id(active.hash)}{f' ({active.name})' if active.name else ''}"
            )
        return entry
    if any(entry.tree != lineage.SCRATCH for entry in history.catalog):  # `check`'s baselines do not count
        raise InputError(
            "This working tree has no checkpoint on this branch",
            "Name one from `cas list --all` by its id, or save one with `cas create`",
        )
    raise InputError(
        "There are no checkpoints yet", "Save one with `cas audit`, or `cas create` to run no linter"
    )


def _by_prefix(history: History, digits: str) -> list[Listed]:
    start = bytes.fromhex(digits[: len(digits) & ~1])
    if len(digits) == 64:
        return list(filter(None, [history.catalog.get(start)]))
    return history.catalog.mentioning(start[:ID_START], lambda entry: entry.hash.hex().startswith(digits))


def _by_stamp(history: History, stamp: str) -> list[Listed]:
    exact = history.catalog.mentioning(stamp.encode(), lambda entry: entry.stamp == stamp)
    return exact or [
        entry for entry in history.catalog if times.stamp(entry.time, exact="." in stamp) == stamp
    ]


def _by_name(history: History, name: str, purpose: Purpose) -> list[Listed]:
    named = history.catalog.mentioning(name.encode(errors="surrogatepass"), lambda entry: entry.name == name)
    own = [entry for entry in named if entry.tree == history.tree_id]
    if named and not own and purpose == "act":
        raise InputError(
            f"{name} was saved in another working tree",
            f"To use that one, give its id: {short_id(named[0].hash)}",
        )
    if name == SESSION_START and own:
        return [_session_start(history, own)]
    choices = own or named
    if name == TESTS_PASSING and (failed := {run.root for run in failed_runs(history)}):
        choices = [entry for entry in choices if history.record(entry).root not in failed]
        if named and not choices:
            raise InputError(
                f"Tests have since failed on the files of every {name}", "See `cas list --type auto:test`"
            )
    return ([entry for entry in choices if lineage.is_on_this_branch(history, entry)] or choices)[:1]


def _session_start(history: History, starts: list[Listed]) -> Listed:
    """That of the caller's session, else the newest, on whichever branch the session began."""
    if history.session is None:
        return starts[0]
    records = zip(starts, map(history.record, starts), strict=True)
    own = (
        entry for entry, record in records if (found := session_of(record)) and found.id == history.session
    )
    return next(own, starts[0])


def _viewed_as(history: History, commit: str) -> Listed | None:
    """The checkpoint that the git view wrote as this commit."""
    if next(history.catalog.at(commit), None):
        return None
    message = history.git.ask("cat-file", "commit", commit) or ""
    trailer = re.search(r"^Checkpoint: ([0-9a-f]{64})$", message, re.MULTILINE)
    return history.catalog.get(bytes.fromhex(trailer[1])) if trailer else None


def at_commit(history: History, commit: str) -> Record | None:
    """The newest clean checkpoint at a commit, with each tool's newest complete audit of those very files."""
    clean = history.records(e for e in history.catalog.at(commit) if e.clean and e.type != SAFETY)
    audits: dict[Series, AuditRecord] = {}
    main = None
    for record in clean:
        for audit in record.audits:
            if audit.complete and audit.current and audit.series not in audits:
                audits[audit.series] = audit
                main = main or record
    main = main or next(iter(clean), None)
    if main is None:
        return None
    # A clean audit with no tool's name stands only for its own checkpoint.
    chosen = (audit for series, audit in sorted(audits.items()) if series[0] or audit in main.audits)
    from cas.history.totals import with_audits

    return with_audits(history.store, main, chosen)


def check_name(history: History, name: str, *, against_git: bool) -> None:
    """Refuse a name that a REF would not lead back to."""
    if not name.strip() or len(name) > _MAX_NAME or not name.isprintable():
        problem = f"is not one line of 1 to {_MAX_NAME} printable characters"
    elif re.fullmatch(f"latest|HEAD|(cp_|git:|-).*|.*~.*|{_ID}|{_STAMP}", name):
        problem = "would read as another kind of REF"
    elif against_git and history.commit_of(name):
        problem = "would read as a git revision"
    else:
        return
    raise InputError(f"The name {name[:_MAX_NAME]!r} {problem}", "Choose another, or use -m for a message")


def _unknown(history: History, ref: str) -> InputError:
    from difflib import get_close_matches

    history.check_git()
    ref = ref[:_MAX_NAME]
    near = get_close_matches(ref, {"latest", *(entry.name for entry in history.catalog if entry.name)}, 1)
    hint = f"Did you mean {near[0]}?" if near else "See `cas list --all`"
    return UnknownRefError(f"{ref!r} is not a checkpoint or a git revision", hint)
