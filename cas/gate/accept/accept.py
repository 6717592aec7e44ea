"""`accept`: writing acceptances, listing them, and removing those whose finding is gone."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from cas.errors import InputError, StoreError
from cas.files.atomic import write_shared
from cas.files.lock import locked
from cas.findings.model import RULE
from cas.gate.accept.accepted import Accepted, State, today
from cas.gate.accept.files import SILENCER, Acceptance, read_acceptances
from cas.gate.accept.following import Follower
from cas.gate.accept.spots import Spot
from cas.gate.standing import Standing
from cas.history.filters import rule_patterns
from cas.history.history import History
from cas.save.auditors import run_auditors
from cas.save.files import WorkingFiles
from cas.save.jobs import MissingToolsError, only_name
from cas.save.reports import Reports
from cas.save.snapshot import Snapshot
from cas.settings import ACCEPTED
from cas.store.database import LOCK_WAIT


class Wish(NamedTuple):
    """What `accept` was asked for. A finding about a whole file has no line, and the column is optional."""

    file: str
    line: int | None
    column: int | None
    rules: tuple[str, ...]
    reason: str
    until: date | None

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)


def wish_of(
    history: History, place: str, reason: str, rules: Sequence[str], until: date | str | None
) -> Wish:
    """Check the arguments before any auditor runs."""
    if not reason.strip() or "\0" in reason:
        raise InputError("An acceptance needs a reason", "Say why the finding may stay, with --reason TEXT")
    parts = re.fullmatch(r"(?s)(.+?)(?::(\d{1,15}))?(?::(\d{1,15}))?:?", place)
    if parts is None:
        raise InputError("There is no place to accept", "Give it as FILE:LINE")
    line, column = (int(part) if part else None for part in parts.groups()[1:])
    day = _day(until)
    if day and day < today():
        history.note(f"{day} has passed, so this acceptance is overdue already")
    file = history.location.inside(parts[1])
    return Wish(file, line, column, tuple(dict.fromkeys(rule_patterns(rules))), reason.strip(), day)


def _day(until: date | str | None) -> date | None:
    if not isinstance(until, str):
        return until.date() if isinstance(until, datetime) else until
    try:
        return date.fromisoformat(until.strip())
    except ValueError:
        raise InputError(f"{until!r} is not a date", "Write it as year-month-day: 2027-03-31") from None


def _standing(history: History, reports: Reports, tools: Sequence[str], *, audited: bool) -> Standing:
    """The working tree with fresh audits alone. Where only silencers matter, no auditor runs."""
    if reports.given:
        reports = reports._replace(tool=only_name(tools))
    elif audited:
        try:
            reports = run_auditors(history, (), reports, allow_incomplete=False, tools=tools)
        except MissingToolsError as error:
            if not (error.result and error.result.given):
                raise
            history.note(error.message)
            reports = error.result
    snapshot, files = Snapshot(history, None, reports, dry=True), WorkingFiles(history)
    return Standing(snapshot.batch, snapshot.unsaved(None), files.read, lambda: files.paths)


def accept(
    history: History, wish: Wish, reports: Reports, tools: Sequence[str], *, dry_run: bool
) -> list[Accepted]:
    """A finding that has an acceptance already gets a new text in that same file."""
    existing = read_acceptances(WorkingFiles(history))
    standing = _standing(history, reports, tools, audited=wish.rules != (SILENCER,))
    follower = Follower(standing)
    spots = _chosen(wish, follower, standing)
    rules = {spot.rule for spot in spots}
    paths = {
        found[0]: acceptance.path
        for acceptance in existing
        if acceptance.rule in rules and len(found := follower.follow(acceptance).spots) == 1
    }
    written = []
    for spot in spots:
        acceptance = follower.record(spot, Acceptance("", wish.reason, spot.rule, wish.until)).named()
        acceptance = acceptance._replace(path=paths.get(spot, acceptance.path))
        written.append(
            Accepted(acceptance, spot.subject, "overdue" if acceptance.is_overdue(today()) else "holds")
        )
    if not dry_run:
        _write(history.location.root, [accepted.acceptance for accepted in written])
    if history.location.git_dir and history.git.ask("check-ignore", "--", written[0].acceptance.path):
        history.note(f"git ignores {ACCEPTED}/, so this acceptance will not reach CI. Take that rule out")
    return written


def _write(root: str, acceptances: list[Acceptance]) -> None:
    """Writers take turns and share one temporary name, so the next one removes what a killed one left."""
    folder = os.path.join(root, ACCEPTED)
    os.makedirs(folder, exist_ok=True)
    with locked(folder, wait=LOCK_WAIT) as is_free:
        if not is_free:
            raise StoreError(f"Another process is still writing in {ACCEPTED}/", "Try again")
        for acceptance in acceptances:
            write_shared(os.path.join(root, acceptance.path), acceptance.encode())


def _chosen(wish: Wish, follower: Follower, standing: Standing) -> list[Spot]:
    """What stands at the place. Unless rules were named, that must be one thing alone."""
    file = wish.file or None
    if any(error.file == file for error in standing.parse_errors(standing.audits)):
        raise InputError(f"{wish.file} cannot be parsed, so its findings are unknown", "Mend it first")
    kinds = {(tool, row[RULE].id) for tool, path, row in standing.rows(standing.audits) if path == wish.file}
    in_file = [spot for kind in (*sorted(kinds), (None, SILENCER)) for spot in follower.spots_in(file, *kind)]
    here = [
        spot for spot in in_file if spot.number == (wish.line or 0) and wish.column in (None, spot.column)
    ]
    if not here:
        nearest = sorted({spot.number for spot in in_file}, key=lambda line: abs(line - (wish.line or 0)))[:5]
        lines = ", ".join(map(str, sorted(nearest)))
        hint = f"The nearest lines that have one: {lines}" if nearest else "`cas check` shows the places"
        raise InputError(f"There is no finding or silencer at {wish.place}", hint)
    chosen = [
        spot for spot in here if not wish.rules or {spot.rule, f"{spot.tool}/{spot.rule}"} & {*wish.rules}
    ]
    listed = ", ".join(f"{spot.rule} at column {spot.column}" if spot.column else spot.rule for spot in here)
    found = {name for spot in chosen for name in (spot.rule, f"{spot.tool}/{spot.rule}")}
    if missing := [rule for rule in wish.rules if rule not in found and "," not in rule]:
        raise InputError(f"There is no {missing[0]} at {wish.place}", f"It has {listed}")
    if len(chosen) > 1 and not wish.rules:
        raise InputError(f"{wish.place} has {listed}", "Choose with --rule, or with FILE:LINE:COLUMN")
    return chosen


def survey(history: History, reports: Reports, tools: Sequence[str]) -> list[Accepted]:
    """Every acceptance with its state, in the order of the code."""
    acceptances = read_acceptances(WorkingFiles(history))
    standing = _standing(history, reports, tools, audited=any(each.tool for each in acceptances))
    follower, found = Follower(standing), []
    for acceptance in acceptances:
        spots, _, changed = follower.follow(acceptance)
        state: State
        if not spots:
            state = "gone" if standing.has_seen(acceptance.tool, acceptance.file) else "unknown"
        else:
            state = "overdue" if acceptance.is_overdue(today()) else "changed" if changed else "holds"
        found.append(Accepted(acceptance, spots[0].subject if spots else None, state))
    return sorted(found, key=lambda accepted: (accepted.place[0] or "", accepted.place[1] or 0))


def prune(history: History, reports: Reports, tools: Sequence[str], *, dry_run: bool) -> list[Accepted]:
    gone = [accepted for accepted in survey(history, reports, tools) if accepted.state == "gone"]
    if gone and not dry_run:
        for accepted in gone:
            os.remove(os.path.join(history.location.root, accepted.acceptance.path))
        with suppress(OSError):  # it still holds others
            os.rmdir(os.path.join(history.location.root, ACCEPTED))
    return gone
