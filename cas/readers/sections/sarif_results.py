"""Sections of a SARIF log with one run: its results, by file."""

from __future__ import annotations

import msgspec
from msgspec.structs import replace

from cas.findings.model import Audit
from cas.readers import limits, sarif
from cas.readers.sarif_rules import Messages
from cas.readers.sarif_schema import Log, Result
from cas.readers.sections.json_lists import MARKER, ListLayout, as_list, with_marker
from cas.readers.sections.layout import Frame, NotSectionsError


class SarifLayout(ListLayout):
    def frame(self, head: bytes, tail: bytes) -> Frame:
        return _SarifFrame(head, tail)


class _SarifFrame:
    def __init__(self, head: bytes, tail: bytes) -> None:
        log = msgspec.json.decode(with_marker(head, tail), type=Log[msgspec.Raw], strict=False)
        runs = log.runs or []
        if [run.results for run in runs] != [[msgspec.Raw(MARKER)]]:
            raise NotSectionsError("its sections are not the results of its only run")
        run = replace(runs[0], results=[])
        (self._audit,) = sarif.audits_of(replace(log, runs=[run]))
        # Each category is a series of its own, and is cached apart.
        self.tool = f"{self._audit.tool}/{self._audit.category}"
        self._name = self._audit.tool  # the audit may be given another name before a section is decoded
        beside = Audit(self._name)
        self._results, self._warnings = sarif.Results(run, beside), beside.warnings
        self._room = limits.MAX_MESSAGES_LENGTH
        # The id of a run differs each time, and has no part in its findings.
        self.context = msgspec.json.encode(replace(run, automation_details=None))

    def read(self, section: memoryview) -> tuple[Audit, int]:
        """The number is how much of the limit on messages the section uses."""
        audit, messages = Audit(self._name), Messages(self._room)
        results = msgspec.json.decode(as_list(section), type=list[Result], strict=False)
        self._results.add(results, audit.files, messages)
        audit.warnings = self._warnings
        spent, self._room = self._room - messages.room, messages.room
        return audit, spent

    def finish(self, notes: list[int]) -> Audit:
        if sum(notes) > limits.MAX_MESSAGES_LENGTH:
            raise NotSectionsError("its messages are over their limit")
        self._room = limits.MAX_MESSAGES_LENGTH  # for sections that are decoded later
        return self._audit
