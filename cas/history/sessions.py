"""An agent's sessions and turns, as checkpoints record them in `extra`."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

from cas.errors import InputError
from cas.history.history import History
from cas.history.record import BACKFILL, SAFETY, Record
from cas.store.fields import Field

SESSION_START = "session-start"  # both the name and the trigger of a session's first checkpoint
SESSION_BASELINE = "session-baseline"
TURN_START = "turn-start"
TURN_END = "turn-end"
_SESSION = Field("session", tuple)
_TURN = Field("turn", tuple)
_BROUGHT = Field("brought", tuple)
_RECENT = 100


class Session(NamedTuple):
    """One conversation with an agent. `agent` is None if only `create --session` has named it."""

    agent: str | None
    id: str

    def as_extra(self) -> tuple[str, Any]:
        return _SESSION.name, tuple(self)


class Turn(NamedTuple):
    """What the checkpoint at a turn's end says of that turn.

    `start` is the hash of the checkpoint that held the files when the turn began. That is a `turn-start`
    checkpoint, or whichever one was active if there was nothing to save, and it may since have been pruned.
    """

    start: bytes
    began: int  # milliseconds since 1970, UTC
    edited: tuple[bytes, ...] = ()  # the paths that the agent's edit events named
    shared: bool = False  # someone else may have worked meanwhile, so only `edited` is surely the agent's

    def as_extra(self) -> tuple[str, Any]:
        return _TURN.name, tuple(self)


class Brought(NamedTuple):
    """What the end of a turn says if a pull, merge, rebase or switch brought other people's work into it."""

    start: bytes  # the hash of a checkpoint that has the turn's starting files with that work
    tangled: tuple[bytes, ...] = ()  # the paths in which that work and the agent's cannot be told apart

    def as_extra(self) -> tuple[str, Any]:
        return _BROUGHT.name, tuple(self)


def session_named(given: str | tuple[str | None, str] | None) -> Session | None:
    return None if given is None else Session(*given) if isinstance(given, tuple) else Session(None, given)


def session_of(record: Record) -> Session | None:
    match _SESSION.read(record.extra):
        case (str() | None as agent, str(id), *_):
            return Session(agent, id)
    return None


def turn_of(record: Record) -> Turn | None:
    """The turn that a checkpoint ends."""
    match _TURN.read(record.extra):
        case (bytes(start), int(began), tuple(edited), bool(shared), *_):
            return Turn(start, began, tuple(path for path in edited if isinstance(path, bytes)), shared)
    return None


def brought_into(end: Record) -> Brought | None:
    match _BROUGHT.read(end.extra):
        case (bytes(start), tuple(tangled), *_):
            return Brought(start, tuple(path for path in tangled if isinstance(path, bytes)))
    return None


def starts_turn(record: Record) -> bool:
    return record.trigger == TURN_START


def session_records(history: History, id: str) -> list[Record]:
    """The checkpoints of the session that has this id, or whose id alone begins so, newest first.

    The catalog knows nothing of sessions, so this reads every record. A damaged one is an error, since
    it may be a turn without which a revert would take back only part of the session.
    """
    entries = (entry for entry in history.catalog if entry.type not in (SAFETY, BACKFILL))
    by_id: dict[str, list[Record]] = {}
    with history.store.reading():
        for record in map(history.record, entries):
            if id and (session := session_of(record)) and session.id.startswith(id):
                by_id.setdefault(session.id, []).append(record)
    if id not in by_id and len(by_id) > 1:
        raise InputError(f"The session {id} could be {', '.join(sorted(by_id)[:10])}", "Use one of those")
    return by_id.get(id) or next(iter(by_id.values()), [])


def known_session(history: History, id: str | None) -> Session | None:
    """The session of this id, with its agent, if a recent checkpoint records it."""
    recent = history.readable(islice(history.catalog, _RECENT)) if id else ()
    return next((known for known in map(session_of, recent) if known and known.id == id), None)


def with_agent(history: History, session: Session) -> Session:
    return session if session.agent else known_session(history, session.id) or session


def turn_ends(records: Iterable[Record]) -> list[tuple[Turn, Record]]:
    """Each turn of one session with its last checkpoint, oldest first. A turn that was held ends again."""
    ends = ((turn_of(record), record) for record in sorted(records, key=lambda record: record.time))
    return list({turn.began: (turn, record) for turn, record in ends if turn}.values())


def is_shared(history: History, end: Record) -> bool:
    """Whether someone else worked in the tree during the turn that `end` ends, by all that is known now."""
    turn = turn_of(end)
    return turn is not None and (turn.shared or bool(overlapping_turns(history, end)))


def overlapping_turns(history: History, end: Record) -> list[Turn]:
    """The turns of other sessions that ran in the same working tree during the turn that `end` ends."""
    turn = turn_of(end)
    if turn is None:
        return []
    later = []
    for entry in history.catalog:
        if entry.time <= turn.began:
            break
        if entry.tree == end.tree and entry.type == "auto":
            later.append(entry)
    others = (turn_of(record) for record in history.readable(later) if session_of(record) != session_of(end))
    return [other for other in others if other and other.began < end.time]
