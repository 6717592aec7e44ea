"""Sections of a SARIF log with one run: its results, by file."""

from __future__ import annotations

import msgspec
from msgspec.structs import replace

from cas.findings.model import Audit
from cas.readers import limits, sarif
from cas.readers.sarif_rules import Messages
from cas.readers.sarif_schema import Log, Result
from cas.readers.sections.json_lists import ListLayout, as_list
from cas.readers.sections.layout import Frame, NotSectionsError

_MARKER = b'"cas:sections"'


class SarifLayout(ListLayout):
    _start = rb'"results":\s*+\[\s*+(?=\{)'

    def frame(self, head: bytes, tail: bytes) -> Frame:
        return _SarifFrame(head, tail)


class _SarifFrame:
    def __init__(self, head: bytes, tail: bytes) -> None:
        # A marker in place of the sections shows that they are the results of the only run, and all of them.
        marked = head + _MARKER + tail
        log = msgspec.json.decode(marked, type=Log[msgspec.Raw], strict=False)
        runs = log.runs or []
        if [run.results for run in runs] != [[msgspec.Raw(_MARKER)]] or marked.count(_MARKER) > 1:
            raise NotSectionsError("they are not the results of its only run")
        run = replace(runs[0], results=[])
        (self._audit,) = sarif.audits_of(replace(log, runs=[run]))
        self._results = sarif.Results(run, self._audit)
        self._room = limits.MAX_MESSAGES_LENGTH
        # The id of a run differs each time, and has no part in its findings.
        self.context = msgspec.json.encode(replace(run, automation_details=None))

    def read(self, section: memoryview) -> tuple[Audit, int]:
        """The number is how much of the limit on messages the section uses."""
        audit, messages = Audit(self._audit.tool), Messages(self._room)
        results = msgspec.json.decode(as_list(section), type=list[Result], strict=False)
        self._results.add(results, audit.files, messages)
        audit.warnings = self._audit.warnings
        spent, self._room = self._room - messages.room, messages.room
        return audit, spent

    def finish(self, notes: list[int]) -> Audit:
        if sum(notes) > limits.MAX_MESSAGES_LENGTH:
            raise NotSectionsError("its messages are over their limit")
        self._room = limits.MAX_MESSAGES_LENGTH  # for sections that are decoded later
        return self._audit
