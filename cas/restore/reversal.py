"""Which changes a revert takes back: those of a checkpoint, a turn, a range or a session."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from cas.errors import InputError, UnknownRefError
from cas.history import lineage, sessions
from cas.history.catalog import Listed
from cas.history.history import History
from cas.history.record import Record, short_id
from cas.history.refs import resolve_either
from cas.history.sessions import Turn
from cas.log import info

Side = Record | str  # a checkpoint that holds files, or a commit


class Step(NamedTuple):
    """The changes from one tree to another."""

    before: Side
    after: Side
    # For a turn during which someone else worked too: the files that its own edit events named, and theirs.
    own: frozenset[bytes] | None = None
    others: frozenset[bytes] = frozenset()
    tangled: frozenset[bytes] = frozenset()  # where the turn's edits are mixed with what git brought


class Reversal(NamedTuple):
    steps: tuple[Step, ...]  # newest first, which is the order to take them back in
    ref: str  # the same changes in ids, which keep their meaning when `latest` moves on; empty for a session
    session: str | None = None
    markers: bool = False

    @property
    def label(self) -> str:
        return f"session {self.session}" if self.session else self.ref

    @property
    def arguments(self) -> list[str]:
        """What to give `cas revert` to do this again."""
        which = ["--session", self.session] if self.session else [self.ref]
        return which + ["--conflicts", "markers"] * self.markers


def ref_of(side: Side) -> str:
    return side.id if isinstance(side, Record) else f"git:{side[:12]}"


def reversal_of_ref(history: History, ref: str) -> Reversal:
    """The changes that REF made, or those of the range FROM..TO."""
    try:
        after = _side(history, ref)
    except UnknownRefError:
        if ".." not in ref:  # a checkpoint's name may have two dots in it, so a range is the second guess
            raise
        return _range(history, ref)
    if isinstance(after, str):
        step = Step(_first_parent(history, after), after)
    elif turn := sessions.turn_of(after):
        step = _turn(history, turn, after)
    else:
        step = Step(_parent_with_files(history, after), after)
    info("Taking back the changes from %s to %s", ref_of(step.before), ref_of(after))
    return Reversal((step,), ref_of(after))


def reversal_of_session(history: History, id: str) -> Reversal:
    """Every turn of a session, and the checkpoints that `create --session` saved outside its turns."""
    records = sessions.session_records(history, id)
    session = sessions.session_of(records[0]) if records else None
    if session is None:
        raise InputError(f"No checkpoint belongs to the session {id!r}", "See `cas list --all`")
    turns = sessions.turn_ends(records)
    steps = {end.time: _turn(history, turn, end) for turn, end in turns}
    for record in records:
        if any(turn.began < record.time <= end.time for turn, end in turns):
            continue
        if record.type == "manual" and record.files:
            steps[record.time] = Step(_parent_with_files(history, record), record)
        elif sessions.starts_turn(record) and all(turn.start != record.hash for turn, _ in turns):
            history.note(f"The turn that began at {record.id} has no saved end, so its changes stay")
    if not steps:
        raise InputError(
            f"The session {session.id} has no finished turn",
            f"Name a range from `cas list --session {session.id}`",
        )
    return Reversal(tuple(steps[time] for time in sorted(steps, reverse=True)), "", session.id)


def _side(history: History, ref: str) -> Side:
    side = resolve_either(history, ref, "act")
    return side if isinstance(side, str) else _with_files(side)


def _with_files(record: Record) -> Record:
    if not record.files:
        raise InputError(f"{record.id} holds no files", "It was saved with --no-files, or imported")
    return record


def _range(history: History, text: str) -> Reversal:
    from_, _, to = text.partition("..")
    if not from_:
        raise InputError(f"The range {text} has no start", "Write it as FROM..TO")
    before, after = _side(history, from_), _side(history, to or "latest")
    if _is_later(history, before, after):
        raise InputError(
            f"{from_} comes after {to or 'latest'}", f"Put the earlier one first: {to or 'latest'}..{from_}"
        )
    return Reversal((Step(before, after),), f"{ref_of(before)}..{ref_of(after)}")


def _is_later(history: History, one: Side, other: Side) -> bool:
    if isinstance(one, Record) and isinstance(other, Record):
        return one.time > other.time
    return isinstance(one, str) and other in history.first_parents(one)[1:]


def _turn(history: History, turn: Turn, end: Record) -> Step:
    brought = sessions.brought_into(end)
    hash, tangled = brought or (turn.start, ())
    start = history.catalog.get(hash)
    if start is None:
        raise InputError(
            f"{end.id} ends a turn whose start, {short_id(hash)}, was pruned or removed",
            f"To take back all changes since an earlier checkpoint, give a range: FROM..{end.id}",
        )
    step = Step(_with_files(history.record(start)), _with_files(end), tangled=frozenset(tangled))
    if brought:
        history.note(
            f"The turn of {end.id} has a pull, merge, rebase or switch in it. What that brought stays"
        )
    if not sessions.is_shared(history, end):
        return step
    info("Someone else worked during the turn that %s ends, so only its edit events count", end.id)
    others = (path for other in sessions.overlapping_turns(history, end) for path in other.edited)
    return step._replace(own=frozenset(turn.edited), others=frozenset(others))


def _parent_with_files(history: History, record: Record) -> Record:
    # After a restore of a safety checkpoint the work went on from that one, although it is nobody's parent.
    previous = history.catalog.get(record.previous) if record.previous else None
    if previous and (found := history.record(previous)).files:
        return found
    earlier = map(history.record, islice(lineage.ancestry(history, Listed.of(record)), 1, None))
    parent = next((other for other in earlier if other.files), None)
    if parent is None:
        raise InputError(
            f"{record.id} is the first checkpoint with files, so there is nothing to compare it with",
            f"To take back its changes since a commit, give a range: HEAD..{record.id}",
        )
    if record.previous and not previous:
        history.note(f"The checkpoint before {record.id} is gone, so this covers all since {parent.id}")
    return parent


def _first_parent(history: History, commit: str) -> str:
    parent = history.commit_of(f"{commit}^")
    if parent is None:
        raise InputError(f"Commit {commit[:7]} has no parent here, so there is nothing to compare it with")
    return parent
